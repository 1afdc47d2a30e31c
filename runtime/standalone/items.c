#include "standalone.h"

#include <string.h>

enum { MOST_CONDITIONALS = 64 };

typedef struct {
  int braces, parentheses;
  unsigned long conditions; /* a hash of the conditional directives in force */
} Nesting;

typedef struct {
  const pragmacc_file *file;
  pragmacc_item_entry *entries;
  long count;
  pragmacc_token token, before[3]; /* the next, and those of the item's code that came last */
  Nesting nesting, outer[MOST_CONDITIONALS];
  int conditionals;
  pragmacc_item_entry item; /* its `begin` is NULL between items */
  long first_entry;
  int has_name, is_enumeration, has_parameters, is_old_style, is_function;
} Scanner;

static int is_listed(const char *name, long length, const char *names) {
  while (*names) {
    long own = 0;
    while (names[own] && names[own] != ' ') own++;
    if (own == length && memcmp(names, name, (size_t)length) == 0) return 1;
    names += own + (names[own] == ' ');
  }
  return 0;
}

static int is_one_of(const pragmacc_token *token, const char *words) {
  return token->kind == PRAGMACC_NAME && is_listed(token->begin, token->end - token->begin, words);
}

static int is_punctuator(const pragmacc_token *token, const char *characters) {
  return token->kind > ' ' && strchr(characters, token->kind);
}

static void advance(Scanner *scanner) {
  pragmacc_read_token(scanner->token.end, scanner->file->text + scanner->file->length, &scanner->token);
}

/* A name is cut at the first character that generated code could not quote as it is. */
static void add_entry(Scanner *scanner, pragmacc_item_entry entry, const char *name, const char *name_end) {
  entry.name = name;
  entry.name_length = 0;
  while (!scanner->file->is_whole && name + entry.name_length < name_end &&
         pragmacc_is_plain_letter(name[entry.name_length]))
    entry.name_length++;
  if (scanner->entries) scanner->entries[scanner->count] = entry;
  scanner->count++;
}

/* Items. */

static void open_item(Scanner *scanner, const char *begin) {
  if (scanner->item.begin) return;
  memset(&scanner->item, 0, sizeof scanner->item);
  memset(scanner->before, 0, sizeof scanner->before);
  scanner->item.begin = begin;
  scanner->item.hash = scanner->nesting.conditions;
  scanner->first_entry = scanner->count;
  scanner->has_name = scanner->is_enumeration = scanner->has_parameters = 0;
  scanner->is_old_style = scanner->is_function = 0;
}

static void close_item(Scanner *scanner, const char *end) {
  long i;
  if (!scanner->has_name) add_entry(scanner, scanner->item, end, end);
  for (i = scanner->first_entry; scanner->entries && i < scanner->count; i++) {
    pragmacc_item_entry *entry = &scanner->entries[i];
    if (entry->is_directive) continue;
    entry->end = end;
    entry->hash = scanner->item.hash;
    entry->layout = scanner->item.layout;
    entry->is_definition = scanner->item.is_definition;
  }
  scanner->item.begin = NULL;
}

static void add_name(Scanner *scanner, const pragmacc_token *name) {
  add_entry(scanner, scanner->item, name->begin, name->end);
  scanner->has_name = 1;
}

/* Whether the name before the token stands where a declarator, a tag or an enumerator would. */
static int follows_declared_name(const Scanner *scanner) {
  const pragmacc_token *token = &scanner->token, *before = scanner->before;
  if (scanner->nesting.braces > 0)
    return scanner->nesting.braces == 1 && scanner->is_enumeration && !scanner->is_function &&
           is_punctuator(&before[1], "{,");
  if (scanner->nesting.parentheses > 0)
    return scanner->nesting.parentheses == 1 && before[1].kind == '*' && before[2].kind == '(';
  return is_punctuator(token, "([=,;{") || (token->kind == PRAGMACC_NAME && token->begin[0] == '_');
}

/* In `f(a) int a; { ... }` a semicolon does not end the item. */
static void note_head(Scanner *scanner) {
  const pragmacc_token *token = &scanner->token, *before = scanner->before;
  scanner->is_enumeration |= is_one_of(token, "enum");
  scanner->item.is_definition |= is_punctuator(token, "={");
  scanner->is_old_style |= scanner->has_parameters && before[1].kind == ')' &&
                           before[0].kind == PRAGMACC_NAME && before[0].begin[0] != '_' &&
                           !is_punctuator(token, ";(=,");
  if (token->kind == '(')
    scanner->has_parameters = before[0].kind == PRAGMACC_NAME && *before[0].begin != '_';
  if (token->kind == '{') scanner->is_function = before[0].kind == ')' || scanner->is_old_style;
}

/* Returns whether the token ends its item. The braces of `extern "C"` each do. */
static int follow_nesting(Scanner *scanner) {
  Nesting *nesting = &scanner->nesting;
  switch (scanner->token.kind) {
  case '(': nesting->parentheses++; return 0;
  case ')': nesting->parentheses -= nesting->parentheses > 0; return 0;
  case '{':
    if (nesting->braces == 0 && scanner->before[0].kind == PRAGMACC_LITERAL) return 1;
    nesting->braces++;
    return 0;
  case '}':
    if (nesting->braces == 0) return 1;
    nesting->braces--;
    return nesting->braces == 0 && scanner->is_function;
  case ';': return nesting->braces == 0 && nesting->parentheses == 0 && !scanner->is_old_style;
  default: return 0;
  }
}

static void read_code(Scanner *scanner) {
  const pragmacc_token *token = &scanner->token;
  if (!scanner->item.begin && token->kind == ';') return;
  open_item(scanner, token->begin);
  scanner->item.hash = pragmacc_mix(scanner->item.hash, token->hash);
  if (scanner->before[0].kind == PRAGMACC_NAME && follows_declared_name(scanner))
    add_name(scanner, &scanner->before[0]);
  if (is_one_of(token, scanner->file->mentions)) add_entry(scanner, scanner->item, token->begin, token->end);
  if (scanner->nesting.braces == 0 && scanner->nesting.parentheses == 0) note_head(scanner);
  if (follow_nesting(scanner)) close_item(scanner, token->end);
  scanner->before[2] = scanner->before[1];
  scanner->before[1] = scanner->before[0];
  scanner->before[0] = *token;
}

/* Directives. */

typedef struct {
  pragmacc_item_entry entry;
  pragmacc_token words[3], last; /* those after the `#` */
} Directive;

static void read_directive_line(Scanner *scanner, Directive *directive) {
  const pragmacc_token *token = &scanner->token;
  int count = 0;
  memset(directive, 0, sizeof *directive);
  directive->entry.begin = token->begin;
  directive->entry.is_directive = 1;
  directive->entry.hash = scanner->nesting.conditions;
  directive->last = *token;
  for (advance(scanner); token->kind != PRAGMACC_NO_TOKEN && !token->starts_line; advance(scanner), count++) {
    int opens_parameters = count == 2 && token->kind == '(' && token->begin == directive->last.end &&
                           is_one_of(&directive->words[0], "define");
    directive->entry.hash = pragmacc_mix(directive->entry.hash, token->hash + (unsigned)opens_parameters);
    if (count < 3) directive->words[count] = *token;
    directive->last = *token;
  }
  directive->entry.end = directive->last.end;
}

/* Each branch starts at the depth that the first did, since they often repeat a function's head. */
static void follow_conditional(Scanner *scanner, const Directive *directive) {
  const pragmacc_token *word = &directive->words[0];
  int opens = is_one_of(word, "if ifdef ifndef"), closes = is_one_of(word, "endif");
  Nesting *outer;
  scanner->conditionals += opens;
  outer = scanner->conditionals > 0 && scanner->conditionals <= MOST_CONDITIONALS
              ? &scanner->outer[scanner->conditionals - 1]
              : NULL;
  if (outer && opens) *outer = scanner->nesting;
  if (outer && !closes) scanner->nesting = *outer;
  scanner->nesting.conditions = outer && closes ? outer->conditions : directive->entry.hash;
  scanner->conditionals -= closes && scanner->conditionals > 0;
}

/* An #include has the name of its file, without folders and suffix. <fenv.h> bears on all code, since it
 * lets the program read the status flags. */
static void add_include(Scanner *scanner, const Directive *directive) {
  const char *name = directive->words[1].begin, *at;
  if (!name) return;
  for (at = name; at + 1 < directive->entry.end; at++)
    if (*at == '/' || *at == '"' || *at == '<') name = at + 1;
  add_entry(scanner, directive->entry, name,
            is_one_of(&directive->words[2], "fenv") ? name : directive->entry.end);
}

/* An annotation is part of the item below it. Most other pragmas set a state for all that follows. */
static void add_pragma(Scanner *scanner, const Directive *directive) {
  if (scanner->item.begin || is_one_of(&directive->words[1], "once message") ||
      is_one_of(&directive->words[2], "diagnostic"))
    return;
  if (is_one_of(&directive->words[1], "amt sir dace casper"))
    open_item(scanner, directive->entry.begin);
  else
    add_entry(scanner, directive->entry, directive->entry.end, directive->entry.end);
}

/* An #undef lets a macro change between the places where it is used, and checked, and read as a size. */
static void read_directive(Scanner *scanner) {
  Directive directive;
  const pragmacc_token *word = &directive.words[0], *name = &directive.words[1];
  read_directive_line(scanner, &directive);
  if (is_one_of(word, "if ifdef ifndef elif elifdef elifndef else endif"))
    follow_conditional(scanner, &directive);
  if (is_one_of(word, "include include_next import")) add_include(scanner, &directive);
  if (is_one_of(word, "pragma")) add_pragma(scanner, &directive);
  if (is_one_of(word, "define undef") && name->begin)
    add_entry(scanner, directive.entry, name->begin, is_one_of(word, "undef") ? name->begin : name->end);
  if (scanner->item.begin) scanner->item.hash = pragmacc_mix(scanner->item.hash, directive.entry.hash);
}

long pragmacc_list_entries(const pragmacc_file *file, pragmacc_item_entry *entries) {
  Scanner scanner;
  memset(&scanner, 0, sizeof scanner);
  scanner.file = file;
  scanner.entries = entries;
  scanner.token.end = file->text + (file->length >= 3 && memcmp(file->text, "\357\273\277", 3) == 0 ? 3 : 0);
  advance(&scanner);
  scanner.token.starts_line = 1;
  while (scanner.token.kind != PRAGMACC_NO_TOKEN) {
    if (scanner.token.follows_site && scanner.item.begin)
      scanner.item.layout = pragmacc_mix(scanner.item.layout, scanner.item.hash);
    if (scanner.token.kind == '#' && scanner.token.starts_line) {
      read_directive(&scanner);
    } else {
      read_code(&scanner);
      advance(&scanner);
    }
  }
  if (scanner.item.begin) close_item(&scanner, file->text + file->length);
  return scanner.count;
}

int pragmacc_entry_bears_on(const pragmacc_item_entry *entry, const char *names) {
  return entry->name_length == 0 || is_listed(entry->name, entry->name_length, names);
}

unsigned long pragmacc_fingerprint(const pragmacc_item_entry *entries, long count, const char *names,
                                   int has_layout) {
  unsigned long hash = 0;
  long i;
  for (i = 0; i < count; i++)
    if (pragmacc_entry_bears_on(&entries[i], names))
      hash = pragmacc_mix(pragmacc_mix(hash, entries[i].hash), has_layout ? entries[i].layout : 0);
  return hash;
}
