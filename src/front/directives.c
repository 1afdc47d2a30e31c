/* Finds each pragma that the real compiler saw in the user's text, and the statement below it. */
#include "front/context.h"

/* A `#pragma` line, or a `_Pragma` or a macro that may give one. */
typedef struct {
  Pragma pragma;
  int first_line, last_line;
  bool in_parentheses;
  int inclusion; /* the one in which it was matched, or 0 */
} PragmaCandidate;

typedef VEC(PragmaCandidate *) Candidates;

static PragmaCandidate *candidate_new(Front *front, Location at, int end, Tokens tokens, bool is_operator) {
  return NEW(front->arena, PragmaCandidate,
             .pragma = {.tokens = tokens, .at = at, .end = end, .is_operator = is_operator},
             .first_line = position_of(at).line, .last_line = position_of((Location){at.file, end}).line);
}

static Candidates *scan_file(Front *front, SourceFile *file) {
  Candidates *found = NEW(front->arena, Candidates, 0);
  Lexer lexer = {front->arena, file, 0};
  int depth = 0;
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
    depth += token_is(token, "(") - (depth > 0 && token_is(token, ")"));
    if (token_starts_directive(token)) {
      Tokens line = lexer_rest_of_line(&lexer);
      if (line.count == 0 || !token_is(line.items[0], "pragma")) continue;
      Tokens words = {line.items + 1, line.count - 1, line.count - 1};
      PUSH(front->arena, *found, candidate_new(front, token.at, lexer.offset, words, false));
    } else if (token.kind == TOKEN_NAME && table_find_name(&front->seen->pragma_macros, token.text)) {
      Lexer use = lexer;
      lexer_skip_arguments(&use);
      PUSH(front->arena, *found, candidate_new(front, token.at, use.offset, (Tokens){0}, true));
    } else {
      continue;
    }
    LAST(*found)->in_parentheses = depth > 0;
  }
  return found;
}

/* Where several share the line, they are taken in order; one macro may give several pragmas. */
static PragmaCandidate *match(const Candidates *candidates, SeenPragma seen) {
  PragmaCandidate *again = NULL;
  FOR_EACH(candidate, *candidates) {
    if (seen.line < candidate->first_line || seen.line > candidate->last_line) continue;
    if (candidate->inclusion != seen.inclusion) return candidate;
    again = candidate;
  }
  return again;
}

/* Only directives, skipped text and macros that give no code may stand between a pragma and its statement. */
static void find_target(Front *front, Pragma *pragma) {
  Lexer lexer = {front->arena, pragma->at.file, pragma->is_operator ? pragma->at.offset : pragma->end};
  for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
    pragma->declared = pragma_is_routine(pragma) ? function_declared_at(front, token.at) : NULL;
    if (pragma->declared) return;
    pragma->statement = place_find(&front->statements, token.at);
    pragma->above_function = place_find(&front->function_starts, token.at);
    pragma->prototype = prototype_at(front, pragma, token.at);
    if (pragma->statement || pragma->above_function || pragma->prototype) return;
    if (token_starts_directive(token))
      lexer_rest_of_line(&lexer);
    else if (token_is(token, "_Pragma") || table_find_name(&front->seen->macros, token.text))
      lexer_skip_arguments(&lexer);
    else if (!is_skipped(front, token.at))
      return;
  }
}

static const char *placement_problem(const Front *front, const Pragma *pragma,
                                     const PragmaCandidate *candidate) {
  if (front->problem) return front->problem;
  if (pragma->function && pragma->function->problem) return pragma->function->problem;
  bool gives_body = pragma->statement && pragma->statement == pragma->statement->owner->body;
  if (pragma->prototype) return NULL;
  if (pragma->is_operator && (pragma->above_function || gives_body)) return "its function comes from a macro";
  if (pragma->statement) return NULL;
  if (is_skipped(front, pragma->at)) return "libclang skips this part of the file, which the compiler reads";
  return candidate->in_parentheses && pragma->function ? "it stands in the argument of a macro" : NULL;
}

static void add_pragma(Front *front, PragmaCandidate *candidate, SeenPragma seen) {
  if (candidate->inclusion && candidate->inclusion != seen.inclusion) {
    FOR_EACH(earlier, front->unit->pragmas)
      if (earlier->at.file == candidate->pragma.at.file)
        earlier->problem = "its file is included more than once, and one text cannot serve each meaning";
    return;
  }
  Pragma *pragma = arena_copy(front->arena, &candidate->pragma, sizeof *pragma);
  candidate->inclusion = seen.inclusion;
  if (pragma->is_operator) pragma->tokens = tokens_at(front->arena, seen.text, pragma->at);
  find_target(front, pragma);
  pragma->function = pragma->statement ? pragma->statement->owner : function_at(front, pragma->at);
  pragma->problem = placement_problem(front, pragma, candidate);
  if (pragma->statement) PUSH(front->arena, pragma->statement->pragmas, pragma);
  PUSH(front->arena, front->unit->pragmas, pragma);
}

void locate_pragmas(Front *front) {
  Table scanned = {0};
  FOR_EACH(seen, front->seen->pragmas) {
    bool is_ours = seen_pragma_is_ours(seen);
    if (seen.file->is_system && !is_ours) continue;
    SourceFile *file = source_at_path(front, seen.file->path);
    Candidates *candidates = file ? table_find_pointer(&scanned, file) : NULL;
    if (file && !candidates)
      table_put_pointer(front->arena, &scanned, file, candidates = scan_file(front, file));
    PragmaCandidate *candidate = candidates ? match(candidates, seen) : NULL;
    if (candidate)
      add_pragma(front, candidate, seen);
    else if (is_ours)
      report_unreachable(front->unit, seen, "pragmacc cannot find it in the text");
  }
}
