#include "ir/openmp.h"

#include "ir/walk.h"

#include <limits.h>

#define STAND_ALONE "barrier flush taskwait taskyield threadprivate declare cancel cancellation"

static int name_end(const Pragma *pragma) {
  int end = 2;
  while (end < pragma->tokens.count &&
         word_in(pragma->tokens.items[end].text, "for simd sections master masked loop taskloop"))
    end++;
  return end;
}

const char *openmp_name(Arena *arena, const Pragma *pragma) {
  Strings words = {0};
  if (!pragma_is(pragma, "omp") || pragma->tokens.count < 2) return "";
  for (int i = 1; i < name_end(pragma); i++) PUSH(arena, words, pragma->tokens.items[i].text);
  return join(arena, words, " ");
}

bool openmp_is(Arena *arena, const Pragma *pragma, const char *name) {
  const char *found = openmp_name(arena, pragma);
  return same(found, name) || same(found, format(arena, "%s simd", name));
}

bool openmp_starts_with(const Pragma *pragma, const char *words) {
  return pragma_is(pragma, "omp") && pragma->tokens.count > 1 && word_in(pragma->tokens.items[1].text, words);
}

bool openmp_involves_team(const Pragma *pragma) {
  return pragma_is(pragma, "omp") && pragma->tokens.count > 1 && !openmp_starts_with(pragma, "simd declare");
}

static int nesting(Token token) { return word_in(token.text, "( [") - word_in(token.text, ") ]"); }

/* A colon ends the modifiers, except in `linear` and `aligned`, where it ends the list. */
static Strings listed_variables(Arena *arena, const OpenmpClause *clause) {
  Strings names = {0};
  int depth = 0;
  FOR_EACH(token, clause->arguments) {
    if (depth == 0 && token_is(token, ":") && word_in(clause->name, "linear aligned")) break;
    if (depth == 0 && token_is(token, ":")) names.count = 0;
    if (depth == 0 && token.kind == TOKEN_NAME) PUSH(arena, names, token.text);
    depth += nesting(token);
  }
  return names;
}

/* clause: NAME ["(" ... ")"] */
OpenmpClauses openmp_clauses(Arena *arena, const Pragma *pragma) {
  OpenmpClauses clauses = {0};
  const Token *tokens = pragma->tokens.items;
  int count = pragma_is(pragma, "omp") ? pragma->tokens.count : 0;
  for (int at = name_end(pragma), end; at < count; at = end) {
    end = at + 1;
    if (tokens[at].kind != TOKEN_NAME) continue;
    OpenmpClause *clause = NEW(arena, OpenmpClause, tokens[at].text);
    for (int depth = 0; end < count && (depth > 0 || (end == at + 1 && token_is(tokens[end], "("))); end++) {
      bool is_inside = depth > 0;
      depth += nesting(tokens[end]);
      if (is_inside && depth > 0) PUSH(arena, clause->arguments, tokens[end]);
    }
    clause->text = tokens_text(arena, tokens + at, end - at);
    clause->variables = listed_variables(arena, clause);
    PUSH(arena, clauses, clause);
  }
  return clauses;
}

const OpenmpClause *openmp_clause(Arena *arena, const Pragma *pragma, const char *names) {
  return FIND(clause, openmp_clauses(arena, pragma), word_in(clause->name, names));
}

Strings openmp_variables(Arena *arena, const Pragma *pragma, const char *names) {
  Strings variables = {0};
  FOR_EACH_OF(clause, openmp_clauses(arena, pragma))
    if (word_in(clause->name, names)) PUSH_ALL(arena, variables, clause->variables);
  return variables;
}

const char *openmp_clause_text(Arena *arena, const Pragma *pragma, const char *names) {
  Text text = {.arena = arena};
  FOR_EACH_OF(clause, openmp_clauses(arena, pragma))
    if (word_in(clause->name, names)) text_add(&text, " %s", clause->text);
  return text_string(&text);
}

/* A depth that is no plain number may be any. */
Nodes openmp_bound_loops(Arena *arena, const Pragma *pragma) {
  Nodes loops = {0};
  long count = pragma_is(pragma, "omp") &&
               ANY(token, pragma->tokens, word_in(token.text, "for simd loop taskloop distribute"));
  FOR_EACH_OF(clause, openmp_clauses(arena, pragma)) {
    if (!word_in(clause->name, "collapse ordered") || clause->arguments.count == 0) continue;
    long given = clause->arguments.count == 1 ? strtol(clause->arguments.items[0].text, NULL, 0) : 0;
    if (given <= 0 || given > count) count = given > 0 ? given : LONG_MAX;
  }
  for (Node *loop = pragma->statement; loop && loop->kind == NODE_LOOP && loops.count < count;
       loop = node_sole_statement(KID(loop, LOOP_BODY)))
    PUSH(arena, loops, loop);
  return loops;
}

bool openmp_privatises(Arena *arena, const Pragma *pragma, const Var *var) {
  return ANY(loop, openmp_bound_loops(arena, pragma), node_assigns(KID(loop, LOOP_STEP), var)) ||
         strings_contain(openmp_variables(arena, pragma, OPENMP_PRIVATE_CLAUSES), var->name);
}

bool openmp_encloses(Arena *arena, const Pragma *pragma, const Node *node) {
  return node->owner == pragma->function && openmp_name(arena, pragma)[0] &&
         !openmp_starts_with(pragma, STAND_ALONE) && node_contains(pragma->statement, node);
}

/* With no region in its function, each thread has called that by itself. */
bool openmp_is_private(const Unit *unit, const Node *statement, const Var *var) {
  Arena *arena = unit->arena;
  bool is_private = var->storage == STORAGE_AUTOMATIC;
  FOR_EACH(pragma, unit->pragmas) {
    if (!openmp_encloses(arena, pragma, statement)) continue;
    if (openmp_starts_with(pragma, "parallel teams")) {
      const OpenmpClause *fallback = openmp_clause(arena, pragma, "default");
      is_private = (var->storage == STORAGE_AUTOMATIC &&
                    CONTAINS(declared_variables(arena, pragma->statement), (Var *)var)) ||
                   (fallback && strstr(fallback->text, "private") &&
                    !strings_contain(openmp_variables(arena, pragma, "shared"), var->name));
    }
    is_private |= openmp_privatises(arena, pragma, var);
  }
  return is_private || var->is_thread_local;
}

bool pragma_lies_in(const Pragma *pragma, const Node *statement) {
  return pragma->at.file == statement->begin.file && pragma->at.offset > statement->begin.offset &&
         pragma->at.offset < statement->end.offset;
}
