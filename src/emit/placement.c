/* The code for resident scopes, for moves, and around annotated code that runs as it is written. The user's
 * macros apply to the sections, which the real compiler evaluates. */
#include "emit/emitter.h"
#include "ir/offload.h"
#include "ir/walk.h"

/* Calls `function` for each row of the section, so the rows may lie behind pointers. */
static void emit_section(Text *out, const Section *section, const char *function,
                         const char *last_arguments) {
  if (section->ranges.count == 0) {
    text_add(out, "%sPRAGMACC_WHOLE(%s)%s); ", function, section->path, last_arguments);
    return;
  }
  const char *row = format(out->arena, "(%s)", section->path);
  for (int d = 0; d < section->ranges.count - 1; d++) {
    SectionRange range = section->ranges.items[d];
    text_add(out, "{ pragmacc_int pragmacc_row_%d; ", d);
    text_add(out, "for (pragmacc_row_%d = 0; pragmacc_row_%d < (pragmacc_int)(%s); pragmacc_row_%d++) ", d, d,
             range.count, d);
    row = format(out->arena, "%s[(pragmacc_int)(%s) + pragmacc_row_%d]", row, range.first, d);
  }
  SectionRange last = LAST(section->ranges);
  text_add(out, "if ((pragmacc_int)(%s) > 0) %s&%s[%s], (pragmacc_int)(%s) * (pragmacc_int)sizeof %s[0]%s); ",
           last.count, function, row, last.first, last.count, row, last_arguments);
  for (int d = 1; d < section->ranges.count; d++) text_add(out, "} ");
}

static bool is_temporary(const Directive *directive, const char *path) {
  return ANY(section, directive->temporaries, section.ranges.count == 0 && same(section.path, path));
}

static void emit_scope(const Construct *construct, int id, Text *out) {
  const char *reside = format(out->arena, "pragmacc_reside(&pragmacc_scope_%d, ", id);
  text_add(out, "{ PRAGMACC_QUIET PRAGMACC_RESIDENT_SCOPE(pragmacc_scope_%d); PRAGMACC_LOUD ", id);
  text_add(out, "if (" AS_ANALYSED " && 1) { ");
  FOR_EACH(section, construct->directive->residents) {
    emit_section(out, &section, reside, is_temporary(construct->directive, section.path) ? ", 1" : ", 0");
    if (section.is_whole_deferred)
      text_add(out, "pragmacc_reside_as_resized(&pragmacc_scope_%d, %s_size); ", id, section.path);
  }
  text_add(out, "} ");
}

static void emit_moves(const Directive *directive, Text *out) {
  text_add(out, "if (" AS_ANALYSED " && 1) { ");
  FOR_EACH(section, directive->to_host)
    emit_section(out, &section, "pragmacc_claim(", ", PRAGMACC_HOST_READS");
  FOR_EACH(section, directive->to_device) emit_section(out, &section, "pragmacc_discard(", "");
  FOR_EACH(section, directive->entered) {
    emit_section(out, &section, "pragmacc_enter(", "");
    if (section.is_whole_deferred) text_add(out, "pragmacc_enter_as_resized(%s_size); ", section.path);
  }
  FOR_EACH(section, directive->exited) {
    if (section.is_whole_deferred) text_add(out, "pragmacc_exit_as_resized(%s_size); ", section.path);
    emit_section(out, &section, "pragmacc_exit(", "");
  }
  text_add(out, "} else { pragmacc_end_residence(); } ");
}

static bool is_in_block(const Construct *construct, const Node *statement) {
  FOR_EACH_OF(node, nodes_under(construct->unit->arena, construct->pragma->function->body))
    if (CONTAINS(node->kids, statement))
      return node->kind == NODE_BLOCK || node->kind == NODE_SEQUENCE || node->kind == NODE_VALUE_BLOCK;
  return true;
}

/* Before the body of an `if` or a loop, the two share a block. Before a declaration it is one too, for C89.
 * Returns the statement that it encloses, or NULL. */
static const Node *emit_move(const Construct *construct, int id, Text *out) {
  const Node *next = construct->pragma->statement;
  bool encloses = next && !is_in_block(construct, next);
  bool declares = next && (next->kind == NODE_DECLARE || next->kind == NODE_SEQUENCE) && !encloses &&
                  next->begin.file && next->begin.file->text[next->begin.offset] != ';';
  if (declares) text_add(out, "int pragmacc_moved_%d __attribute__((__unused__)) = __extension__({ ", id);
  if (encloses) text_add(out, "{ ");
  emit_moves(construct->directive, out);
  if (declares) text_add(out, "0; }); ");
  return encloses ? next : NULL;
}

Span emit_placement(const Construct *construct, Generated *generated, Edits *edits) {
  Arena *arena = construct->unit->arena;
  Text opening = {.arena = arena};
  int id = ++generated->count;
  const Node *enclosed = construct->placement->statement;
  Location begin = placement_kind(construct) == PLACEMENT_MOVES ? construct->pragma->at
                                                                : statement_insertion_point(enclosed);
  text_add(&opening, "%s\n", line_directive(arena, construct->directive->at));
  if (placement_kind(construct) == PLACEMENT_MOVES) enclosed = emit_move(construct, id, &opening);
  if (placement_kind(construct) == PLACEMENT_RESIDES) emit_scope(construct, id, &opening);
  if (placement_kind(construct) == PLACEMENT_ON_HOST)
    text_add(&opening, "{ PRAGMACC_ON_HOST(pragmacc_scope_%d); (void)(" AS_ANALYSED " && 1); ", id);
  text_add(&opening, "\n");
  PUSH(arena, *edits, (Edit){begin, begin.offset, text_string(&opening), true});
  if (enclosed) PUSH(arena, *edits, (Edit){enclosed->end, enclosed->end.offset, "}\n"});
  return (Span){begin, enclosed ? enclosed->end.offset : construct->pragma->end};
}
