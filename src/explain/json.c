/* The mapping tree as JSON. docs/explain.schema.json is its schema. */
#include "explain/explanation.h"

#include <jansson.h>

/* It rises when a key goes or changes its meaning, not when one is added. */
enum { SCHEMA_VERSION = 1 };

static json_t *string(Arena *arena, const char *text) {
  return text ? json_string(as_utf8(arena, text)) : json_null();
}

static json_t *place(Arena *arena, Location at) {
  if (!at.file) return json_null();
  Position position = position_of(at);
  return json_pack("{so si si}", "file", string(arena, position.name), "line", position.line, "column",
                   position.column);
}

static json_t *diagnostic_json(Arena *arena, const Diagnostic *diagnostic) {
  static const char *const severities[] = {"note", "warning", "error"};
  if (!diagnostic) return json_null();
  json_t *notes = json_array();
  FOR_EACH(note, diagnostic->notes) json_array_append_new(notes, diagnostic_json(arena, note));
  return json_pack("{ss so so so so}", "severity", severities[diagnostic->severity], "place",
                   place(arena, diagnostic->at), "message", string(arena, diagnostic->message), "fix",
                   string(arena, diagnostic->fix), "notes", notes);
}

static json_t *detail_json(Arena *arena, Detail detail) {
  if (detail.kind == DETAIL_TEXT) return string(arena, detail.text);
  if (detail.kind == DETAIL_NUMBER) return json_integer(detail.number);
  if (detail.kind == DETAIL_FLAG) return json_boolean(detail.number);
  json_t *list = json_array();
  FOR_EACH(item, detail.list) json_array_append_new(list, string(arena, item));
  return list;
}

static json_t *fact_json(Arena *arena, Explanations all, const Fact *fact) {
  json_t *object = json_pack("{ss so}", "label", fact->label, "text", string(arena, fact->text));
  FOR_EACH(detail, fact->details) json_object_set_new(object, detail.key, detail_json(arena, detail));
  int other = fact->other ? explanation_id(all, fact->other) : -1;
  if (other >= 0) json_object_set_new(object, "node", json_integer(other));
  return object;
}

static const char *outcome_of(const Construct *construct) {
  bool has_no_code = construct->group || (construct->remark && construct->delegates.count == 0);
  return has_no_code ? NULL : outcome_name(construct_outcome(construct));
}

static json_t *nodes_json(Arena *arena, Explanations all, Explanations explanations);

static json_t *node_json(Arena *arena, Explanations all, const Explanation *each) {
  const Construct *construct = each->construct;
  const Function *function = explanation_function(each);
  json_t *node = json_pack("{si ss}", "id", INDEX_OF(all, each), "kind", each->kind), *facts = json_array();
  FOR_EACH(fact, each->facts) json_array_append_new(facts, fact_json(arena, all, fact));
  json_object_set_new(
      node, "pragma",
      string(arena, word_in(each->kind, "pattern nest") ? construct->directive->title : NULL));
  json_object_set_new(node, "name", string(arena, construct->name));
  json_object_set_new(node, "function", string(arena, function ? function->name : NULL));
  json_object_set_new(node, "place", place(arena, each->at));
  json_object_set_new(node, "target", string(arena, target_name(construct->directive->target)));
  json_object_set_new(node, "outcome", string(arena, outcome_of(construct)));
  json_object_set_new(node, "state", string(arena, each->state));
  json_object_set_new(node, "reason", diagnostic_json(arena, each->problem));
  json_object_set_new(node, "facts", facts);
  json_object_set_new(node, "nests", nodes_json(arena, all, each->nests));
  return node;
}

static json_t *nodes_json(Arena *arena, Explanations all, Explanations explanations) {
  json_t *nodes = json_array();
  FOR_EACH(each, explanations) json_array_append_new(nodes, node_json(arena, all, each));
  return nodes;
}

static int append(const char *bytes, size_t length, void *out) {
  text_append(out, bytes, length);
  return 0;
}

void explanations_print_json(Explanations explanations, const Unit *unit, const char *source, Text *out) {
  Arena *arena = out->arena;
  json_t *diagnostics = json_array();
  FOR_EACH(diagnostic, unit->diagnostics.all)
    json_array_append_new(diagnostics, diagnostic_json(arena, diagnostic));
  json_t *root = json_pack("{si so so so}", "version", SCHEMA_VERSION, "file", string(arena, source), "nodes",
                           nodes_json(arena, explanations_flattened(arena, explanations), explanations),
                           "diagnostics", diagnostics);
  if (json_dump_callback(root, append, out, JSON_INDENT(2)) != 0)
    internal_error("the explanation is not JSON");
  text_add(out, "\n");
  json_decref(root);
}
