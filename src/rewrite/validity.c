#include "ir/walk.h"
#include "rewrite/inquiry.h"

void require_defined(Inquiry *inquiry, const char *name, bool is_defined) {
  strings_push_unique(inquiry->arena, &inquiry->result.conditions,
                      format(inquiry->arena, "%sdefined(%s)", is_defined ? "" : "!", name));
}

void cannot_check(Inquiry *inquiry, Location at, const char *reason) {
  if (!inquiry->result.problem)
    inquiry->result.problem = diagnostic_new(inquiry->arena, SEVERITY_WARNING, at, reason);
}

bool is_first_time(Inquiry *inquiry, Table *table, const char *key) {
  if (table_find_name(table, key)) return false;
  table_put_name(inquiry->arena, table, key, key);
  return true;
}

static void follow_span(Inquiry *inquiry, Span span, bool is_folded);

static bool is_hidden(const Inquiry *inquiry, const char *name) {
  const Function *function = inquiry->subject.function;
  if (ANY(array, inquiry->outline->unit->deferrals.arrays, same(array->name, name))) return true;
  if (ANY(parameter, function->parameters, same(parameter->name, name))) return true;
  return ANY(node, nodes_under(inquiry->arena, function->body),
             node->kind == NODE_DECLARE && same(node->var->name, name));
}

/* A header that only chooses a type may be another one in each build. */
static void follow_declared(Inquiry *inquiry, const Declared *declared, bool is_folded) {
  Span first = declared->text.items[0];
  bool has_fact = declared->fact && outline_order(inquiry->outline, first.begin) < inquiry->site &&
                  !is_hidden(inquiry, declared->name);
  if (has_fact) strings_push_unique(inquiry->arena, &inquiry->facts, declared->fact);
  if (has_fact && declared->fact_is_complete && first.begin.file != inquiry->outline->unit->main)
    PUSH(inquiry->arena, inquiry->result.settled, first);
  strings_push_unique(inquiry->arena, &inquiry->result.declared, declared->name);
  FOR_EACH(span, declared->text) follow_span(inquiry, span, is_folded);
  if (is_folded && declared->initialiser.begin.file) follow_span(inquiry, declared->initialiser, true);
}

static void note_if_visible(Inquiry *inquiry, Reference reference) {
  const Declared *declared = reference.declared;
  if (!reference.mention || outline_order(inquiry->outline, declared->text.items[0].begin) >= inquiry->site ||
      table_find_name(&inquiry->outline->unit->macros, reference.name))
    return;
  if (ANY(array, inquiry->outline->unit->deferrals.arrays, same(array->name, reference.name))) return;
  bool is_named_here =
      span_holds(inquiry->subject.statements, reference.at) && same(reference.mention, reference.name);
  if (is_named_here || (declared->is_at_file_scope && !is_hidden(inquiry, declared->name)))
    PUSH(inquiry->arena, inquiry->result.visible, reference);
}

static void follow_reference(Inquiry *inquiry, Reference reference, bool is_folded) {
  is_folded |= reference.is_folded;
  if (reference.declared) follow_declared(inquiry, reference.declared, is_folded);
  if (reference.declared) note_if_visible(inquiry, reference);
  if (reference.size && !is_folded) PUSH_UNIQUE(inquiry->arena, inquiry->result.sizes, reference.size);
  if (reference.size && is_folded)
    examine_name(inquiry, reference.size->name,
                 (MacroUse){reference.at, outline_order(inquiry->outline, reference.at), true});
  const char *library = reference.library_name;
  if (!library || library[0] == '_' || strchr(library, ' ') || !library[0]) return;
  if (!table_find_name(&inquiry->outline->unit->macros, library)) require_defined(inquiry, library, false);
  if (reference.is_function) strings_push_unique(inquiry->arena, &inquiry->result.unchecked, library);
}

static void follow_include(Inquiry *inquiry, Location at, bool is_folded) {
  FOR_EACH(include, inquiry->outline->unit->includes)
    if (include.at.file == at.file && include.at.offset == at.offset)
      follow_span(inquiry, (Span){{include.included, 0}, include.included->length}, is_folded);
}

/* Such a character's value depends on the sign of `char`. */
static bool may_be_negative(const char *literal) {
  for (const char *at = literal; *at; at++)
    if ((unsigned char)*at >= 128 || (at[0] == '\\' && at[1] && strchr("x23u", at[1]))) return true;
  return false;
}

static void follow_tokens(Inquiry *inquiry, Span span, bool is_folded) {
  Outline *outline = inquiry->outline;
  Lexer lexer = {inquiry->arena, span.begin.file, span.begin.offset};
  MacroUse use = {.order = outline_order(outline, span.begin), .is_folded = is_folded};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END && token.at.offset < span.end;) {
    use.at = token.at;
    if (word_in(token.text, "# %:")) {
      lexer_rest_of_line(&lexer);
      follow_include(inquiry, token.at, is_folded);
      use.order = outline_order(outline, (Location){lexer.file, lexer.offset});
    } else if (token.kind == TOKEN_NAME && !outline_is_skipped(outline, token.at)) {
      examine_name(inquiry, token.text, use);
    } else if (token.kind == TOKEN_STRING && may_be_negative(token.text)) {
      examine_name(inquiry, "char", use);
    }
  }
}

/* Also where its file comes from: `#include CONFIG`. */
static void require_compiled(Inquiry *inquiry, Span span) {
  Outline *outline = inquiry->outline;
  if (CONTAINS(outline->unit->origins.repeated, span.begin.file))
    cannot_check(inquiry, span.begin,
                 "this text is included more than once, so a rewritten file cannot check its macros");
  require_replay(inquiry, outline_branch(outline, span.begin));
  FOR_EACH(conditional, outline->conditionals)
    if (spans_overlap(conditional->text, span)) require_replay(inquiry, conditional->branches.items[0]);
  for (const Include *include = outline_include(outline, span.begin.file); include;
       include = outline_include(outline, include->at.file)) {
    Tokens line = lexer_rest_of_line(&(Lexer){inquiry->arena, include->at.file, include->at.offset + 1});
    if (line.count > 1 && line.items[1].kind == TOKEN_NAME)
      examine_name(inquiry, line.items[1].text,
                   (MacroUse){include->at, outline_order(outline, include->at), true});
  }
}

static void follow_span(Inquiry *inquiry, Span span, bool is_folded) {
  const char *key =
      format(inquiry->arena, "%p %d %d %d", (void *)span.begin.file, span.begin.offset, span.end, is_folded);
  if (!CONTAINS(inquiry->outline->unit->origins.files, span.begin.file) ||
      !is_first_time(inquiry, &inquiry->followed, key))
    return;
  PUSH(inquiry->arena, inquiry->result.text, span);
  require_compiled(inquiry, span);
  follow_tokens(inquiry, span, is_folded);
  FOR_EACH(reference, inquiry->outline->unit->origins.references)
    if (span_holds(span, reference.at)) follow_reference(inquiry, reference, is_folded);
}

/* OpenMP's clauses were taken at their word, and without it they say nothing. */
static void follow_openmp(Inquiry *inquiry) {
  FOR_EACH(pragma, inquiry->outline->unit->pragmas) {
    bool is_only_simd = pragma->tokens.count > 1 && token_is(pragma->tokens.items[1], "simd");
    if (!pragma_is(pragma, "omp") || is_only_simd) continue;
    FOR_EACH(span, inquiry->result.text)
      if (span_holds(span, pragma->at)) require_defined(inquiry, "_OPENMP", true);
  }
}

Validity validity_of(Outline *outline, Subject subject) {
  Inquiry inquiry = {outline, outline->arena, subject, outline_order(outline, subject.statements.begin)};
  if (!CONTAINS(outline->unit->origins.files, subject.statements.begin.file))
    cannot_check(&inquiry, subject.statements.begin, "its file is a system header, which is not rewritten");
  follow_tokens(&inquiry, subject.statements, false);
  Table names = inquiry.words;
  inquiry.words = inquiry.examined = (Table){0};
  follow_span(&inquiry, subject.statements, false);
  follow_span(&inquiry, (Span){subject.pragma, subject.pragma.offset + 1}, false);
  follow_span(&inquiry, subject.exported, false);
  follow_openmp(&inquiry);
  if (inquiry.pastes) examine_pasted_names(&inquiry);
  FOR_EACH(size, inquiry.result.sizes) examine_size(&inquiry, size);
  examine_surroundings(&inquiry, &names);
  examine_searches(&inquiry);
  FOR_EACH(fact, inquiry.facts) strings_push_unique(inquiry.arena, &inquiry.result.checks, fact);
  strings_push_unique(inquiry.arena, &inquiry.result.declared, subject.function->name);
  return inquiry.result;
}

bool validity_decides(const Validity *validity, Span span) {
  return ANY(settled, validity->settled,
             settled.begin.file == span.begin.file && settled.begin.offset == span.begin.offset);
}

static void add_missing(Arena *arena, Strings *strings, Strings more) {
  FOR_EACH(string, more) strings_push_unique(arena, strings, string);
}

void validity_require(Arena *arena, Validity *validity, const Validity *other) {
  if (!validity->problem) validity->problem = other->problem;
  add_missing(arena, &validity->conditions, other->conditions);
  add_missing(arena, &validity->checks, other->checks);
  add_missing(arena, &validity->declared, other->declared);
  add_missing(arena, &validity->unchecked, other->unchecked);
  PUSH_ALL(arena, validity->searched, other->searched);
  PUSH_ALL(arena, validity->text, other->text);
  PUSH_ALL(arena, validity->settled, other->settled);
}
