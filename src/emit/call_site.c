/* The code around the original loop, which calls the generated code in its place. The user's macros apply to
 * the expressions of clauses, and to nothing else here. */
#include "emit/emitter.h"
#include "ir/walk.h"

#include <string.h>

static bool has_clause_values(const Construct *construct) {
  FOR_EACH(array, construct->launch->nest->arrays)
    if (array_needs_ends(array)) return true;
  return construct->directive->threads || construct->directive->tile.count > 0 ||
         (construct->launch->offload && construct->directive->block.count > 0);
}

void emit_trip_counter(Emitter *emitter, Text *declarations) {
  if (!has_clause_values(emitter->construct) || !construct_has_call_site(emitter->construct)) return;
  int id = emitter->id;
  const char *head = format(
      emitter->arena,
      "static __inline__ double pragmacc_count_%d(struct pragmacc_environment_%d *pragmacc_env)", id, id);
  text_line(declarations, "struct pragmacc_environment_%d;", id);
  text_line(declarations, "%s;", head);
  start_function(emitter, true);
  LINE(emitter, "%s {", head);
  emit_capture(emitter, "pragmacc_env->", true);
  LINE(emitter, "{");
  LINE(emitter, "const struct pragmacc_environment_%d *pcc_env = pragmacc_env;", id);
  emit_unpack(emitter, false);
  LINE(emitter, "return (double)%s;", emit_trips(emitter, emitter->nest->loops.items[0]));
  LINE(emitter, "}");
  LINE(emitter, "}");
}

/* `a && a->b` for `a->b->c`. */
static const char *path_exists(Arena *arena, const char *path) {
  Strings tests = {0};
  const char *start = path + (path[0] == '*');
  for (const char *arrow = start; (arrow = strstr(arrow, "->")); arrow++)
    PUSH(arena, tests, arena_strndup(arena, start, (size_t)(arrow - start)));
  if (start != path) PUSH(arena, tests, start);
  return tests.count ? join(arena, tests, " && ") : "1";
}

static void emit_section_ends(Emitter *emitter, const char *ends, const Section *section) {
  Text first = {.arena = emitter->arena}, last = {.arena = emitter->arena};
  for (int d = 0; d < section->ranges.count - 1; d++) {
    text_add(&first, "[%s]", section->ranges.items[d].first);
    text_add(&last, "[(%s) + (%s) - 1]", section->ranges.items[d].first, section->ranges.items[d].count);
  }
  SectionRange row = LAST(section->ranges);
  LINE(emitter, "%s[0] = %s[1] = 0;", ends, ends);
  LINE(emitter, "if (%s && (%s)) {", path_exists(emitter->arena, section->path), section->path);
  LINE(emitter, "%s[0] = (void *)((%s)%s + (%s));", ends, section->path, text_string(&first), row.first);
  LINE(emitter, "%s[1] = (void *)((%s)%s + (%s) + (%s));", ends, section->path, text_string(&last), row.first,
       row.count);
  LINE(emitter, "}");
}

static void emit_block_clause(Emitter *emitter, const char *env) {
  Strings sizes = emitter->construct->directive->block;
  for (int side = 0; side < BOX_SIDES && sizes.count > 0 && unit_has_remote_target(emitter->construct->unit);
       side++)
    LINE(emitter, "%spragmacc_block[%d] = (%s);", env, side, side < sizes.count ? sizes.items[side] : "1");
}

static void emit_group_clauses(Emitter *emitter, const char *env) {
  const Directive *directive = emitter->construct->directive;
  if (directive->threads) LINE(emitter, "%spragmacc_threads = (%s);", env, directive->threads);
  if (directive->time_tile) LINE(emitter, "%spragmacc_time_tile = (%s);", env, directive->time_tile);
  FOR_EACH(size, directive->tile)
    if (size_index < BOX_SIDES) LINE(emitter, "%spragmacc_tiles[%d] = (%s);", env, size_index, size);
  emit_block_clause(emitter, env);
}

/* They may follow pointers that are valid only if the loop has iterations. */
static void emit_clause_values(Emitter *emitter, const char *env) {
  const Directive *directive = emitter->construct->directive;
  if (!has_clause_values(emitter->construct)) return;
  LINE(emitter, "if (" AS_ANALYSED " && pragmacc_count_%d(&pragmacc_env_%d) > 0) {", emitter->id,
       emitter->id);
  if (directive->threads) LINE(emitter, "%spragmacc_threads = (%s);", env, directive->threads);
  if (directive->tile.count) LINE(emitter, "%spragmacc_tile = (%s);", env, directive->tile.items[0]);
  emit_block_clause(emitter, env);
  FOR_EACH(array, emitter->nest->arrays)
    if (array_needs_ends(array))
      emit_section_ends(emitter, format(emitter->arena, "%spragmacc_section_%d", env, array_index),
                        array_section(array));
  LINE(emitter, "}");
}

const char *take_line(Emitter *emitter, Location at) {
  Text *text = emitter->out;
  for (size_t i = 0; i < text->length; i++)
    if (text->data[i] == '\n') text->data[i] = ' ';
  const char *line =
      format(emitter->arena, "%s\n%s\n", line_directive(emitter->arena, at), text_string(text));
  *text = (Text){.arena = emitter->arena};
  return line;
}

static bool holds_annotation(Arena *arena, Node *site) {
  Nodes all = nodes_under(arena, site);
  FOR_EACH(node, all)
    if (node != site && node->pragmas.count > 0) return true;
  return false;
}

/* Loops that the original calls must leave nothing away. Where a rewritten loop is not as it was analysed,
 * nothing has fetched what it touches. */
static const char *before_original(Emitter *emitter) {
  bool may_nest = !emitter->construct->group && (node_contains_kind(emitter->construct->site, NODE_CALL) ||
                                                 holds_annotation(emitter->arena, emitter->construct->site));
  return format(emitter->arena, "%s if (!(" AS_ANALYSED " && 1)) pragmacc_end_residence();",
                may_nest ? format(emitter->arena, " PRAGMACC_AT_HOME(pragmacc_home_%d);", emitter->id) : "");
}

const char *call_site(Emitter *emitter) {
  const Unit *unit = emitter->construct->unit;
  Location pragma = emitter->construct->directive->at;
  Text text = {.arena = emitter->arena};
  const char *env = format(emitter->arena, "pragmacc_env_%d.", emitter->id);
  emitter->out = &text;
  LINE(emitter, "{ struct pragmacc_environment_%d pragmacc_env_%d; PRAGMACC_QUIET", emitter->id, emitter->id);
  emit_capture(emitter, env, false);
  if (unit->options.verify) LINE(emitter, "%spcc_check = 0;", env);
  if (emitter->construct->stage.is_queued) LINE(emitter, "%spragmacc_waiting = 0;", env);
  const char *captures = without_users_macros(unit, take_line(emitter, pragma));
  (emitter->construct->group ? emit_group_clauses : emit_clause_values)(emitter, env);
  const char *clauses = text.length ? take_line(emitter, pragma) : "";
  LINE(emitter, "if (" AS_ANALYSED " && pragmacc_loop_%d(&pragmacc_env_%d)) {", emitter->id, emitter->id);
  emit_release(emitter, env, false);
  LINE(emitter, "} else {%s PRAGMACC_LOUD", unit_has_remote_target(unit) ? before_original(emitter) : "");
  const char *call = without_users_macros(unit, take_line(emitter, pragma));
  emitter->out = NULL;
  return format(emitter->arena, "%s%s%s", captures, clauses, call);
}

const char *site_end(Emitter *emitter) {
  Text text = {.arena = emitter->arena, .indent = 2};
  emitter->out = &text;
  if (emitter->construct->unit->options.verify && !emitter->construct->group) emit_verification_call(emitter);
  LINE(emitter, "}}");
  emitter->out = NULL;
  return without_users_macros(emitter->construct->unit, text.data);
}
