/* Cuts a C file into items, which are its declarations, function definitions and directives, and hashes
 * their tokens. `pragmacc rewrite` and the rewritten program both run this code, and compare the results.
 *
 * No macro is expanded, so the cuts are a guess. A poor guess is still safe: both sides make the same one,
 * and the rewriter watches a whole file where a declaration does not come out as one item. */
#ifndef PRAGMACC_ITEMS_H
#define PRAGMACC_ITEMS_H

/* An item has one entry for each name that it may declare. */
typedef struct {
  const char *name;
  long name_length;        /* 0 if the item may bear on any code */
  const char *begin, *end; /* the item's text */
  unsigned long hash;      /* of its tokens, and of the conditional directives that it stands under */
  unsigned long layout;    /* of the places among those tokens where call sites stand */
  int is_directive;
  int is_definition; /* it has braces or an initialiser */
} pragmacc_item_entry;

typedef struct {
  const char *text;
  long length;
  int is_whole;         /* all its items bear on any code */
  const char *mentions; /* names that give an entry to every item that holds one */
} pragmacc_file;

/* Returns the number of entries, and stores them unless `entries` is NULL. Generated blocks are skipped. */
long pragmacc_list_entries(const pragmacc_file *file, pragmacc_item_entry *entries);
/* Lists of names are separated by spaces. */
int pragmacc_entry_bears_on(const pragmacc_item_entry *entry, const char *names);
unsigned long pragmacc_fingerprint(const pragmacc_item_entry *entries, long count, const char *names,
                                   int has_layout);

#endif
