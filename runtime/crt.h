/* crt.ini, which says what variants run. */
#ifndef PRAGMACC_CRT_H
#define PRAGMACC_CRT_H

#include "internal.h"

enum { PRAGMACC_AUTO = -1 };

/* One line `variant_id = ...`. */
typedef struct {
  const char *name; /* empty for all */
  int id, line, is_used;
} pragmacc_rule;

typedef struct {
  pragmacc_rule *rules;
  int count;
  /* If it is malformed: where, a format with at most one %s, and the word for that. */
  int line;
  const char *problem, *word;
} pragmacc_crt;

/* crt_syntax.c. The text is followed by a zero byte, and is cut up into the names. Returns 0 if it is
 * malformed. The rules are the caller's to free. */
int pragmacc_parse_crt(char *text, pragmacc_int length, pragmacc_crt *crt);

/* crt.c. A bad file, or an id that is not there, ends the program. */
/* The index of the variant to run, or PRAGMACC_AUTO. */
int pragmacc_choose_variant(const pragmacc_variants *variants);
/* An id for all may be that of any name, so this must wait until the program has offered them. */
void pragmacc_check_common_id(void);

#endif
