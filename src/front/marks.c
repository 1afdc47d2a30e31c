/* Splits the preprocessed unit into declarations, just finely enough to tell which names an attribute may
 * belong to. An attribute marks every name of its declaration, the struct around a member, and the function
 * around a statement. Marking too many names only keeps a loop. */
#include "front/compiler_pragmas.h"

#define ASM_KEYWORDS "asm __asm __asm__"
#define KEYWORDS_WITH_OPERAND                                                                                \
  "typeof __typeof __typeof__ typeof_unqual __typeof_unqual __typeof_unqual__ _Alignas alignas _Atomic "     \
  "_BitInt _Static_assert static_assert"

typedef enum { IN_FILE, IN_RECORD, IN_BLOCK } Scope;

/* A declaration or a statement. */
typedef struct {
  Strings names, tags, enumerators;
  int declarator; /* the index in `names` at which the latest starts */
  const Mark *mark, *alias;
  bool is_typedef, is_global, is_weak, is_placed, is_static, is_system;
  bool is_old_style; /* declarations of parameters stand between it and its body */
  bool has_width, is_aligned;
} Declaration;

typedef struct {
  Arena *arena;
  const Preprocessed *seen;
  Marks marks;
  PragmaState pragmas;
  int line; /* the next to be split into tokens */
  Tokens tokens;
  int at;
  bool is_system;
  int blocks;         /* around the current token */
  const Mark *inside; /* found in the body of the current function */
} Scanner;

static const Mark *wider(const Mark *a, const Mark *b) { return !a || (b && b->reach > a->reach) ? b : a; }

static void add_mark(const Scanner *scanner, Declaration *own, MarkReach reach, const char *what) {
  own->mark = wider(own->mark, NEW(scanner->arena, Mark, reach, what));
}

void mark_name(Arena *arena, Table *table, const char *name, const Mark *mark) {
  table_put_name(arena, table, name, wider(table_find_name(table, name), mark));
}

void mark_symbol(Arena *arena, Marks *marks, const char *name, const char *symbol) {
  table_put_name(arena, &marks->symbols, name, symbol);
  PUSH(arena, marks->shared, name);
  PUSH(arena, marks->shared, symbol);
  if (!table_find_name(&marks->symbol_owners, symbol))
    table_put_name(arena, &marks->symbol_owners, symbol, name);
}

static Token without_digraph(Token token) {
  static const char *const digraphs[][2] = {{"<:", "["}, {":>", "]"}, {"<%", "{"}, {"%>", "}"}};
  for (int i = 0; i < COUNT_OF(digraphs) && token.kind == TOKEN_PUNCTUATOR && token.text[1]; i++)
    if (token_is(token, digraphs[i][0])) token.text = digraphs[i][1];
  return token;
}

/* A pragma takes effect when the token after it is first looked at. */
static void read_line(Scanner *scanner) {
  SeenLine line = scanner->seen->lines.items[scanner->line++];
  Lexer lexer = {scanner->arena, source_new(scanner->arena, "", line.text, (int)strlen(line.text)), 0};
  Tokens tokens = lexer_rest_of_line(&lexer);
  if (line.text[0] == '#') {
    Tokens words = {tokens.items + 2, tokens.count - 2};
    scanner->inside = wider(scanner->inside, follow_pragma(&scanner->pragmas, words, scanner->blocks > 0));
    return;
  }
  scanner->is_system = line.is_system;
  FOR_EACH(token, tokens) {
    PUSH(scanner->arena, scanner->tokens, without_digraph(token));
    scanner->marks.has_float_n_types |=
        !line.is_system && word_in(token.text, "_Float32 _Float64 _Float32x _Float64x _Float128");
  }
}

static Token peek(Scanner *scanner, int ahead) {
  if (scanner->at == scanner->tokens.count) scanner->at = scanner->tokens.count = 0;
  while (scanner->at + ahead >= scanner->tokens.count && scanner->line < scanner->seen->lines.count)
    read_line(scanner);
  return scanner->at + ahead < scanner->tokens.count ? scanner->tokens.items[scanner->at + ahead]
                                                     : (Token){TOKEN_END, ""};
}

static Token take(Scanner *scanner) {
  Token token = peek(scanner, 0);
  scanner->at += token.kind != TOKEN_END;
  return token;
}

static bool sees(Scanner *scanner, const char *text) { return token_is(peek(scanner, 0), text); }

static bool accept(Scanner *scanner, const char *text) { return sees(scanner, text) && take(scanner).text; }

static bool is_one_of(Token token, const char *characters) {
  return token.kind == TOKEN_PUNCTUATOR && !token.text[1] && strchr(characters, token.text[0]);
}

static bool sees_attributes(Scanner *scanner) {
  Token token = peek(scanner, 0);
  return token.text[0] == '_' ? word_in(token.text, "__attribute__ __attribute __declspec")
                              : token_is(token, "[") && token_is(peek(scanner, 1), "[");
}

static AttributeKind note_attribute(const Scanner *scanner, const char *name, Declaration *own) {
  AttributeKind kind = attribute_kind(name);
  const char *what = kind == ATTRIBUTE_HARMLESS ? NULL : format(scanner->arena, "the attribute '%s'", name);
  if (kind == ATTRIBUTE_UNKNOWN) add_mark(scanner, own, REACH_LAYOUT, what);
  if (kind == ATTRIBUTE_OPTIONS) add_mark(scanner, own, REACH_BODY, what);
  if (kind == ATTRIBUTE_ACCESS) add_mark(scanner, own, REACH_USES, what);
  if (kind == ATTRIBUTE_ALIAS) own->alias = NEW(scanner->arena, Mark, REACH_USES, what);
  own->is_aligned |= same(name, "aligned");
  own->is_weak |= kind == ATTRIBUTE_WEAK;
  own->is_placed |= kind == ATTRIBUTE_PLACEMENT;
  return kind;
}

/* The text of adjacent string literals. */
static const char *read_strings(Scanner *scanner) {
  Text text = {.arena = scanner->arena};
  while (peek(scanner, 0).kind == TOKEN_STRING) {
    const char *literal = take(scanner).text;
    text_add(&text, "%.*s", (int)strlen(literal) - 2, literal + 1);
  }
  return text_string(&text);
}

/* `name` or `vendor::name`, from the token after `first`. */
static const char *scoped_name(Scanner *scanner, Token first) {
  const char *name = attribute_name(scanner->arena, first.text);
  if (!accept(scanner, ":")) return name;
  take(scanner);
  const char *inner = attribute_name(scanner->arena, take(scanner).text);
  return word_in(name, "gnu clang _Clang") ? inner : format(scanner->arena, "%s::%s", name, inner);
}

/* Reads the lists that come next. Returns one of their attributes that changes a layout, or NULL. */
static const char *read_attributes(Scanner *scanner, Declaration *own) {
  const char *layout = NULL;
  while (sees_attributes(scanner)) {
    int depth = 0, level = sees(scanner, "__declspec") ? 1 : 2;
    if (!sees(scanner, "[")) take(scanner);
    do {
      if (own->alias && peek(scanner, 0).kind == TOKEN_STRING)
        PUSH(scanner->arena, scanner->marks.shared, read_strings(scanner));
      Token token = take(scanner);
      depth += is_one_of(token, "([") - is_one_of(token, ")]");
      if (token.kind == TOKEN_END) return layout;
      if (token.kind != TOKEN_NAME || depth != level) continue;
      const char *name = scoped_name(scanner, token);
      if (note_attribute(scanner, name, own) == ATTRIBUTE_LAYOUT) layout = name;
    } while (depth > 0);
  }
  return layout;
}

static void read_declarations(Scanner *scanner, Scope scope, Declaration *holder);
static void read_tag(Scanner *scanner, Declaration *own);

static void read_block(Scanner *scanner) {
  scanner->blocks++;
  read_declarations(scanner, IN_BLOCK, &(Declaration){0});
  scanner->blocks--;
}

static bool sees_tag(Scanner *scanner) {
  return peek(scanner, 0).kind == TOKEN_NAME && word_in(peek(scanner, 0).text, "struct union enum");
}

/* Text that declares no name of its own, up to one of `ends` or a bracket that it did not open. */
static void read_operand(Scanner *scanner, Declaration *own, const char *ends) {
  for (int depth = 0;;) {
    read_attributes(scanner, own);
    Token token = peek(scanner, 0);
    if (token.kind == TOKEN_END || (depth == 0 && (is_one_of(token, ends) || is_one_of(token, ")]}"))))
      return;
    if (sees_tag(scanner)) {
      read_tag(scanner, own);
      continue;
    }
    take(scanner);
    depth += is_one_of(token, "([{") - is_one_of(token, ")]}");
    if (token_is(token, "(") && accept(scanner, "{")) read_block(scanner);
  }
}

/* From after the opening bracket to after the closing one. */
static void read_group(Scanner *scanner, Declaration *own) {
  if (accept(scanner, "{")) read_block(scanner);
  read_operand(scanner, own, "");
  take(scanner);
}

static void read_members(Scanner *scanner, Declaration *own, bool is_enum) {
  Declaration members = {0};
  const PragmaState *pragmas = &scanner->pragmas;
  const Mark *storage = pragmas->current[SETTING_STORAGE];
  int packing_changes = pragmas->packing_changes;
  read_declarations(scanner, IN_RECORD, &members);
  own->mark = wider(own->mark, members.mark);
  if (is_enum) {
    PUSH_ALL(scanner->arena, own->enumerators, members.names);
    return;
  }
  own->mark = wider(own->mark, wider(storage, pragmas->current[SETTING_STORAGE]));
  if (pragmas->packing_changes != packing_changes && !is_clang(scanner->seen))
    add_mark(scanner, own, REACH_LAYOUT, "'#pragma pack' between members");
}

/* gcc ignores the layout that a declaration without a body asks for, and the alignment of an enum. */
static void read_tag(Scanner *scanner, Declaration *own) {
  bool is_enum = token_is(take(scanner), "enum");
  bool has_attributes = sees_attributes(scanner);
  const char *layout = read_attributes(scanner, own);
  const char *tag = peek(scanner, 0).kind == TOKEN_NAME ? take(scanner).text : NULL;
  if (is_enum && sees(scanner, ":") && peek(scanner, 1).kind == TOKEN_NAME) read_operand(scanner, own, "{;,");
  bool has_body = accept(scanner, "{");
  if (tag && (has_body || has_attributes || sees(scanner, ";"))) PUSH(scanner->arena, own->tags, tag);
  if (has_body) read_members(scanner, own, is_enum);
  if (has_body) read_attributes(scanner, own);
  if (is_clang(scanner->seen)) return;
  if (layout && !has_body)
    add_mark(scanner, own, REACH_LAYOUT,
             format(scanner->arena, "the attribute '%s' on a declaration without members", layout));
  if (is_enum && has_body && own->is_aligned)
    add_mark(scanner, own, REACH_LAYOUT, "the attribute 'aligned' on an enum");
}

/* `.set a, b` makes a second name. */
static void mark_assembly(Scanner *scanner, const char *code) {
  static const Mark mark = {REACH_USES, "the 'asm' at file scope"};
  char *rest = arena_strdup(scanner->arena, code);
  for (char *escape = rest; (escape = strchr(escape, '\\')) && escape[1];) memset(escape, ' ', 2);
  for (char *word; (word = strsep(&rest, " \t,;:=+-()"));) {
    mark_name(scanner->arena, &scanner->marks.aliases, word, &mark);
    PUSH(scanner->arena, scanner->marks.shared, word);
  }
}

/* The C library renames its own functions, but not to mean others. */
static void read_asm(Scanner *scanner, Declaration *own, Scope scope) {
  static const Mark local = {REACH_BODY, "the assembler name of a static variable"};
  if (!accept(scanner, "(")) return;
  const char *text = read_strings(scanner);
  read_group(scanner, own);
  if (scope == IN_FILE && own->names.count == 0) mark_assembly(scanner, text);
  if (scope == IN_BLOCK && own->is_static) own->mark = wider(own->mark, &local);
  for (int i = own->names.count - 1; i >= own->declarator && own->is_global && !own->is_system; i--)
    mark_symbol(scanner->arena, &scanner->marks, own->names.items[i], text + (text[0] == '*'));
}

/* After a name or a closing parenthesis. `T (*p)`, `T (x)` and `T (f)(int)` are no parameter lists; a lone
 * name in parentheses is taken for both. */
static void read_parameters(Scanner *scanner, Declaration *own, Scope scope) {
  if (!sees(scanner, "(") || is_one_of(peek(scanner, 1), "*(")) return;
  take(scanner);
  bool starts_with_name = peek(scanner, 0).kind == TOKEN_NAME;
  if (starts_with_name && is_one_of(peek(scanner, 1), ")[("))
    PUSH(scanner->arena, own->names, peek(scanner, 0).text);
  bool may_list_names = starts_with_name && is_one_of(peek(scanner, 1), ",)");
  read_group(scanner, own);
  own->is_old_style |= scope == IN_FILE && may_list_names && peek(scanner, 0).kind == TOKEN_NAME &&
                       !sees_attributes(scanner) && !word_in(peek(scanner, 0).text, ASM_KEYWORDS);
}

/* A name that another or a star follows is a specifier. */
static void read_name(Scanner *scanner, Declaration *own, Scope scope, const char *name) {
  if (word_in(name, KEYWORDS_WITH_OPERAND) && accept(scanner, "(")) {
    read_group(scanner, own);
    return;
  }
  own->is_typedef |= same(name, "typedef");
  own->is_static |= same(name, "static");
  read_attributes(scanner, own);
  Token next = peek(scanner, 0);
  if (token_is(next, "*") || (next.kind == TOKEN_NAME && !word_in(next.text, ASM_KEYWORDS))) return;
  PUSH(scanner->arena, own->names, name);
  read_parameters(scanner, own, scope);
}

static void read_body(Scanner *scanner, Declaration *own) {
  scanner->inside = NULL;
  read_block(scanner);
  if (scanner->inside) add_mark(scanner, own, REACH_BODY, scanner->inside->what);
  FOR_EACH(name, own->names)
    if (!own->is_system) PUSH(scanner->arena, scanner->pragmas.functions, name);
}

/* Returns whether the declaration goes on. */
static bool read_punctuator(Scanner *scanner, Declaration *own, Scope scope, Token token) {
  if (token_is(token, "{") && scope == IN_FILE) read_body(scanner, own);
  if (token_is(token, "{") && scope != IN_FILE) read_block(scanner);
  if (token_is(token, "(") && accept(scanner, "{")) read_block(scanner);
  if (token_is(token, ")")) read_parameters(scanner, own, scope);
  if (token_is(token, "[")) read_group(scanner, own);
  if (token_is(token, ",")) own->declarator = own->names.count;
  if (token_is(token, "=") || (token_is(token, ":") && scope == IN_RECORD)) read_operand(scanner, own, ",;");
  own->has_width |= token_is(token, ":") && scope == IN_RECORD;
  return !token_is(token, "{") && (!token_is(token, ";") || own->is_old_style);
}

static void read_declaration(Scanner *scanner, Declaration *own, Scope scope) {
  const Mark *const *settings = scanner->pragmas.current;
  own->is_global = scope == IN_FILE;
  own->is_system = scanner->is_system;
  if (scope == IN_FILE)
    own->mark =
        wider(settings[SETTING_ATTRIBUTES], wider(settings[SETTING_OPTIONS], settings[SETTING_FLOATING]));
  for (bool goes_on = true; goes_on;) {
    read_attributes(scanner, own);
    if (peek(scanner, 0).kind == TOKEN_END || sees(scanner, "}")) return;
    if (sees_tag(scanner)) {
      read_tag(scanner, own);
      continue;
    }
    Token token = take(scanner);
    own->is_system &= scanner->is_system;
    own->is_global |= token_is(token, "extern");
    if (token.kind != TOKEN_NAME)
      goes_on = read_punctuator(scanner, own, scope, token);
    else if (word_in(token.text, ASM_KEYWORDS))
      read_asm(scanner, own, scope);
    else
      read_name(scanner, own, scope, token.text);
  }
}

static void record_names(Scanner *scanner, const Declaration *own) {
  Arena *arena = scanner->arena;
  Marks *marks = &scanner->marks;
  FOR_EACH(name, own->names) {
    if (own->mark && own->is_global)
      mark_name(arena, own->is_typedef ? &marks->typedefs : &marks->objects, name, own->mark);
    if (own->alias) mark_name(arena, &marks->aliases, name, own->alias);
    if (own->alias || own->is_placed) PUSH(arena, marks->shared, name);
    if (own->is_weak) table_put_name(arena, &marks->weak, name, name);
    if (own->is_placed) table_put_name(arena, &marks->placed, name, name);
  }
}

static void record_types(Scanner *scanner, const Declaration *own) {
  if (!own->mark || own->mark->reach == REACH_BODY) return;
  FOR_EACH(tag, own->tags) mark_name(scanner->arena, &scanner->marks.tags, tag, own->mark);
  FOR_EACH(name, own->enumerators) mark_name(scanner->arena, &scanner->marks.objects, name, own->mark);
}

/* Up to after a closing brace. The names and marks of members go to `holder`. */
static void read_declarations(Scanner *scanner, Scope scope, Declaration *holder) {
  while (peek(scanner, 0).kind != TOKEN_END && !accept(scanner, "}")) {
    Declaration own = {0};
    read_declaration(scanner, &own, scope);
    if (own.has_width && own.is_aligned && !is_clang(scanner->seen))
      add_mark(scanner, &own, REACH_LAYOUT, "the attribute 'aligned' on a bit-field");
    record_types(scanner, &own);
    if (scope != IN_RECORD) record_names(scanner, &own);
    if (scope == IN_BLOCK) scanner->inside = wider(scanner->inside, own.mark);
    if (scope != IN_RECORD) continue;
    holder->mark = wider(holder->mark, own.mark);
    PUSH_ALL(scanner->arena, holder->names, own.names);
  }
}

Marks find_marks(Arena *arena, const Preprocessed *seen) {
  Scanner scanner = {arena, seen, .pragmas = {arena, seen, &scanner.marks}};
  while (peek(&scanner, 0).kind != TOKEN_END) read_declarations(&scanner, IN_FILE, &(Declaration){0});
  finish_pragmas(&scanner.pragmas);
  return scanner.marks;
}
