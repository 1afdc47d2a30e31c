/* What a call may do to resident data. */
#include "plan/offload/resident/resident.h"

#include <string.h>

/* Beyond the C library's table, since only their arguments are known. */
static const struct {
  const char *names, *signature;
} more_functions[] = {
    {"qsort qsort_r", "vWiiF"},       {"realloc reallocarray", "pW"},
    {"bzero explicit_bzero", "vWi"},  {"sscanf", "irr"},
    {"strdup strndup strnlen", "pr"}, {"strtol strtoul strtoll strtoull strtod strtof strtold", "ire"},
};

const char *library_signature(const Function *function) {
  if (!function || function->library) return function ? function->library->signature : NULL;
  for (int i = 0; i < COUNT_OF(more_functions) && function->is_system; i++)
    if (word_in(function->name, more_functions[i].names)) return more_functions[i].signature;
  bool only_ends = function->is_system && function->is_noreturn;
  return only_ends ? "vppppp" : starts_with(function->name, "__sync_") ? "?e" : NULL;
}

bool ends_program(const Function *function) {
  return function && !function->body &&
         word_in(function->name,
                 "exit _exit _Exit quick_exit execl execle execlp execv execve execvp execvpe");
}

bool has_own_text_to_edit(const Unit *unit, const Node *statement) {
  return has_own_text(statement) && unit_can_edit(unit, statement->begin.file);
}

bool can_be_followed(const Unit *unit, const Function *function) {
  const Node *body = function->body;
  return body && !function->problem && !function->is_inline_only && !function->is_system &&
         has_own_text_to_edit(unit, body) && strchr("{<", body->begin.file->text[body->begin.offset]);
}

bool may_launch(const Node *call) {
  const Function *callee = node_callee(call);
  if (library_signature(callee) || (callee && same(callee->name, RESIZE_FUNCTION))) return false;
  if (callee && callee->is_system && call_keeps_to(call, EFFECTS_OF_CONST)) return false;
  return call_effects(call) & (EFFECT_LAUNCHES | EFFECT_UNSEEN);
}

/* A table of functions at file scope is in no tree, so the text is searched for names that are not called. */
static void add_uncalled_names(Arena *arena, SourceFile *file, Table *names) {
  Lexer lexer = {arena, file, 0};
  Token before = lexer_next(&lexer);
  for (Token token; before.kind != TOKEN_END; before = token) {
    token = lexer_next(&lexer);
    if (before.kind == TOKEN_NAME && !token_is(token, "(")) table_put_name(arena, names, before.text, file);
  }
}

Functions callable_from_outside(Unit *unit) {
  Arena *arena = unit->arena;
  VEC(SourceFile *) files = {0};
  Table uncalled = {0};
  Functions entries = {0};
  PUSH(arena, files, unit->main);
  FOR_EACH(function, unit->functions)
    if (function->begin.file) PUSH_UNIQUE(arena, files, function->begin.file);
  FOR_EACH(file, files) add_uncalled_names(arena, file, &uncalled);
  FOR_EACH(function, unit->functions)
    if ((function->is_external || table_find_name(&uncalled, function->name)) &&
        !same(function->name, "main") && can_be_followed(unit, function))
      PUSH(arena, entries, function);
  return entries;
}
