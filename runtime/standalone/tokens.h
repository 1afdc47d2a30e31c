/* Just enough of C's tokens to tell an edit of code from one of comments or white space. */
#ifndef PRAGMACC_TOKENS_H
#define PRAGMACC_TOKENS_H

#include "../pragmacc_rt.h"

/* The kind of a single punctuator is its character. */
enum { PRAGMACC_NO_TOKEN, PRAGMACC_NAME, PRAGMACC_LITERAL, PRAGMACC_PUNCTUATOR_PAIR };

typedef struct {
  int kind;
  const char *begin, *end;
  unsigned long hash;
  int starts_line;
  int follows_site; /* a generated block that opens or closes a call site stands before it */
} pragmacc_token;

PRAGMACC_INLINE unsigned long pragmacc_mix(unsigned long hash, unsigned long value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15UL;
  return (hash ^ hash >> 29) + 1;
}

PRAGMACC_INLINE int pragmacc_is_plain_letter(int c) {
  return ((c | 32) >= 'a' && (c | 32) <= 'z') || (c >= '0' && c <= '9') || c == '_';
}

/* The first token from `at` on. */
void pragmacc_read_token(const char *at, const char *end, pragmacc_token *token);

#endif
