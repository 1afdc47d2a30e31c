/* The code around the original loop, which calls the generated code in its place. The user's macros apply to
 * the expressions of clauses, and to nothing else here. */
#include "emit/emitter.h"
#include "ir/walk.h"

static bool has_clause_values(const Construct *construct) {
  if (ANY(array, construct->launch->nest->arrays, array_needs_ends(array))) return true;
  return construct->directive->threads || construct->directive->tile.count > 0 ||
         (construct->launch->offload && construct->directive->block.count > 0);
}

void emit_trip_counter(Emitter *emitter, Text *declarations) {
  if (!has_clause_values(emitter->construct) || !construct_has_call_site(emitter->construct)) return;
  int id = emitter->id;
  const char *head =
      format(emitter->arena,
             "static __inline__ int pragmacc_has_trips_%d(struct pragmacc_environment_%d *pcc_env)", id, id);
  text_line(declarations, "struct pragmacc_environment_%d;", id);
  text_line(declarations, "%s;", head);
  LINE(emitter, "%s {", head);
  if (emitter->construct->stage.is_queued) LINE(emitter, "pragmacc_group *pcc_group = 0;");
  if (file_scope_capture(emitter)) LINE(emitter, "%s", file_scope_capture(emitter));
  start_body(emitter, FAILURE_ASSUMES_TRIPS);
  const char *trips = emit_own_trips(emitter);
  LINE(emitter, "return %s > 0;", trips);
  end_body(emitter);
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
  LINE(emitter, "if (%s && (%s)) {", path_exists(emitter->arena, section->path), section->path);
  LINE(emitter, "%s[0] = (void *)((%s)%s + (%s));", ends, section->path, text_string(&first), row.first);
  LINE(emitter, "%s[1] = (void *)((%s)%s + (%s) + (%s));", ends, section->path, text_string(&last), row.first,
       row.count);
  LINE(emitter, "}");
}

static void emit_clause_values(Emitter *emitter, const char *env) {
  const Directive *directive = emitter->construct->directive;
  bool is_group = emitter->construct->group;
  if (directive->threads) LINE(emitter, "%s.pragmacc_threads = (%s);", env, directive->threads);
  if (directive->time_tile && is_group)
    LINE(emitter, "%s.pragmacc_time_tile = (%s);", env, directive->time_tile);
  FOR_EACH(size, directive->tile)
    if (size_index < (is_group ? BOX_SIDES : 1))
      LINE(emitter, "%s.pragmacc_tile[%d] = (%s);", env, size_index, size);
  for (int side = 0;
       side < BOX_SIDES && directive->block.count > 0 && unit_has_remote_target(emitter->construct->unit);
       side++)
    LINE(emitter, "%s.pragmacc_block[%d] = (%s);", env, side,
         side < directive->block.count ? directive->block.items[side] : "1");
}

/* They may follow pointers that are valid only if the loop has iterations. */
static void emit_loop_clauses(Emitter *emitter, const char *env) {
  if (!has_clause_values(emitter->construct)) return;
  LINE(emitter, "if (" AS_ANALYSED " && pragmacc_has_trips_%d(&%s)) {", emitter->id, env);
  emit_clause_values(emitter, env);
  FOR_EACH(array, emitter->nest->arrays)
    if (array_needs_ends(array))
      emit_section_ends(emitter, format(emitter->arena, "%s.pragmacc_section_%d", env, array_index),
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

const char *print_at_site(Arena *arena, const Node *value) {
  Node *copy = node_copy(arena, value);
  FOR_EACH_OF(node, nodes_under(arena, copy)) {
    const Var *var = node->var;
    if (var)
      *node =
          *node_literal(arena, node->type, var->spelling ? format(arena, "(%s)", var->spelling) : var->name);
  }
  return print_expression(&(Printer){.arena = arena}, copy);
}

/* Generated functions have a stand-in for each size macro. Here the macro itself is in force. */
const char *with_size_macros(const Unit *unit, const char *lines) {
  Text out = {.arena = unit->arena};
  const char *text = without_users_macros(unit, lines);
  for (const char *at; (at = strstr(text, SIZE_PREFIX)); text = at + strlen(SIZE_PREFIX)) {
    bool is_size = ANY(size, unit->origins.sizes, starts_with(at + strlen(SIZE_PREFIX), size->name));
    text_add(&out, "%.*s%s", (int)(at - text), text, is_size ? "" : SIZE_PREFIX);
  }
  text_add(&out, "%s", text);
  return text_string(&out);
}

static bool holds_annotation(Arena *arena, Node *site) {
  return ANY(node, nodes_under(arena, site), node != site && node->pragmas.count > 0);
}

/* Loops that the original calls must leave nothing on a device. Where a rewritten loop is not as it was
 * analysed, nothing has fetched what it touches. */
const char *before_original(Emitter *emitter) {
  if (!unit_has_remote_target(emitter->construct->unit)) return "";
  bool may_nest = !emitter->construct->group && (node_contains_kind(emitter->construct->site, NODE_CALL) ||
                                                 holds_annotation(emitter->arena, emitter->construct->site));
  return format(emitter->arena, "%s if (!(" AS_ANALYSED " && 1)) pragmacc_end_residence();",
                may_nest ? format(emitter->arena, " PRAGMACC_ON_HOST(pragmacc_on_host_%d);", emitter->id)
                         : "");
}

/* Up to the brace before the original loop. */
static void emit_call(Emitter *emitter) {
  Text copies = {.arena = emitter->arena}, *out = redirect(emitter, &copies);
  emit_site_copies(emitter, false);
  redirect(emitter, out);
  if (copies.length)
    LINE(emitter, "if (" AS_ANALYSED " && PRAGMACC_RUN(_%d)) { %s} else {", emitter->id, copies.data);
  else
    LINE(emitter, "if (!(" AS_ANALYSED " && PRAGMACC_RUN(_%d))) {", emitter->id);
}

const char *call_site(Emitter *emitter) {
  const Unit *unit = emitter->construct->unit;
  Location pragma = emitter->construct->directive->at;
  Text text = {.arena = emitter->arena};
  redirect(emitter, &text);
  bool is_quiet = emitter->construct->sharing;
  LINE(emitter, "{ %sPRAGMACC_CAPTURE(_%d, %s);", is_quiet ? "" : "PRAGMACC_QUIET ", emitter->id,
       site_environment(emitter));
  const char *captures = without_users_macros(unit, take_line(emitter, pragma));
  (emitter->construct->group ? emit_clause_values : emit_loop_clauses)(
      emitter, format(emitter->arena, "pragmacc_env_%d", emitter->id));
  const char *clauses = text.length ? take_line(emitter, pragma) : "";
  emit_call(emitter);
  LINE(emitter, "%s%s", before_original(emitter), is_quiet ? "" : " PRAGMACC_LOUD");
  const char *call = without_users_macros(unit, take_line(emitter, pragma));
  redirect(emitter, NULL);
  return format(emitter->arena, "%s%s%s", captures, clauses, call);
}

/* Under --verify, what the original loop has left is compared with the results of the fast code. */
static void emit_comparison(Emitter *emitter) {
  LINE(emitter, "PRAGMACC_QUIET if (pragmacc_env_%d.pcc_check) {", emitter->id);
  emit_site_copies(emitter, true);
  LINE(emitter, "pragmacc_finish_check(&pragmacc_env_%d.pcc_check);", emitter->id);
  emit_site_copies(emitter, false);
  LINE(emitter, "} PRAGMACC_LOUD");
}

const char *site_end(Emitter *emitter) {
  Text text = {.arena = emitter->arena, .indent = 2};
  redirect(emitter, &text);
  if (emitter->construct->unit->options.verify && !emitter->construct->group) emit_comparison(emitter);
  if (emitter->launch && !emitter->construct->sharing)
    LINE(emitter, "} PRAGMACC_END(_%d); }", emitter->id);
  else
    LINE(emitter, "}}");
  redirect(emitter, NULL);
  return without_users_macros(emitter->construct->unit, text.data);
}
