/* The calls around a plain statement that may use resident data. They stand in the user's text, so variables
 * keep the user's names, and sizes are the user's macros. */
#include "emit/emitter.h"
#include "ir/offload.h"
#include "ir/walk.h"

static void emit_calls(const Construct *construct, Text *out) {
  Text calls = {.arena = out->arena};
  FOR_EACH(call, construct->placement->host_uses->calls)
    text_add(&calls, "%s;\n", print_at_site(out->arena, call));
  text_add(out, "PRAGMACC_QUIET if (" AS_ANALYSED " && 1) { if (%s) {\n",
           construct->placement->host_uses->pins ? "pragmacc_is_residing()" : "pragmacc_has_device_data()");
  text_add(out, "%s", with_size_macros(construct->unit, calls.data));
  text_add(out, "} } else if (pragmacc_is_residing()) { pragmacc_end_residence(); } PRAGMACC_LOUD ");
}

static bool starts_with_declaration(const Node *statement) {
  if (statement->kind != NODE_SEQUENCE) return statement->kind == NODE_DECLARE;
  return statement->kids.count == 0 || starts_with_declaration(KID(statement, 0));
}

/* Braces would end the life of what the statement declares. */
static bool declares(const Node *statement) {
  return ANY(kid, statement->kids, statement->kind == NODE_SEQUENCE && declares(kid)) ||
         statement->kind == NODE_DECLARE;
}

/* C89 has no statement before a declaration, so there the code is an initialiser. */
static void emit_as_declaration(Text *out, const char *name, const char *code, const char *value) {
  text_add(out, "pragmacc_int %s __attribute__((__unused__)) = __extension__({ %s %s; }); ", name, code,
           value);
}

static void emit_around(const Construct *construct, int id, Text *before, Text *after) {
  Arena *arena = before->arena;
  const HostCalls *uses = construct->placement->host_uses;
  const char *first = format(arena, "pragmacc_pin_%d", id),
             *unpin = format(arena, "pragmacc_unpin(%s);", first);
  bool is_braced = !uses->in_block || !declares(construct->placement->statement);
  Text calls = {.arena = arena};
  emit_calls(construct, &calls);
  if (is_braced) text_add(before, "{ ");
  if (uses->releases_pins) emit_as_declaration(before, first, "", "pragmacc_next_pin()");
  if (starts_with_declaration(construct->placement->statement))
    emit_as_declaration(before, format(arena, "pragmacc_uses_%d", id), calls.data, "0");
  else
    text_add(before, "%s", calls.data);
  if (uses->releases_pins && !is_braced &&
      starts_with_declaration(LAST(construct->placement->statement->kids)))
    emit_as_declaration(after, format(arena, "pragmacc_unpinned_%d", id), unpin, "0");
  else if (uses->releases_pins)
    text_add(after, "%s ", unpin);
  if (is_braced) text_add(after, "}");
}

Span emit_following(const Construct *construct, Generated *generated, Edits *edits) {
  Arena *arena = construct->unit->arena;
  const Node *statement = construct->placement->statement;
  Location begin = statement_insertion_point(statement);
  Text before = {.arena = arena}, after = {.arena = arena};
  int id = ++generated->count;
  if (construct->placement->host_uses->is_after) {
    text_add(&before, "{ (void)(" AS_ANALYSED " && 1); ");
    emit_calls(construct, &after);
    text_add(&after, "}");
  } else {
    emit_around(construct, id, &before, &after);
  }
  const char *line = line_directive(arena, statement->begin);
  PUSH(arena, *edits, (Edit){begin, begin.offset, format(arena, "%s\n%s\n", line, before.data), true});
  if (after.length > 0)
    PUSH(arena, *edits,
         (Edit){statement->end, statement->end.offset, format(arena, "%s\n", after.data),
                !same(after.data, "}")});
  return (Span){begin, statement->end.offset};
}
