/* The mapping tree as a Graphviz graph: a box for each construct and group, and the arrays between them. */
#include "explain/explanation.h"

/* Graphviz cannot read a longer string, and a box this wide would hide the rest. */
enum { LONGEST_LINE = 120 };

typedef struct {
  Text *out;
  Explanations all;
  Strings arrays; /* a place in it is an id */
  Text edges;     /* outside all clusters, since an edge would draw its ends into one */
} Drawing;

/* Backslashes and entities have a meaning in labels. */
static const char *escaped(Arena *arena, const char *bytes) {
  Text text = {.arena = arena};
  int width = 0;
  for (const char *at = as_utf8(arena, bytes); *at; at++) {
    if ((*at & 0xC0) != 0x80 && ++width > LONGEST_LINE) return format(arena, "%s...", text_string(&text));
    if (strchr("\"\\", *at)) text_add(&text, "\\");
    text_append(&text, (unsigned char)*at < ' ' ? " " : at, 1);
    if (*at == '&') text_add(&text, "amp;");
  }
  return text_string(&text);
}

static const char *colour(const Explanation *each) {
  static const char *const by_outcome[] = {"palegreen", "lightcyan", "khaki", "lightpink"};
  if (each->construct->group) return "lavender";
  return each->construct->remark ? "whitesmoke" : by_outcome[each->construct->verdict->outcome];
}

static bool is_at_file_scope(const Array *array) {
  while (array->parent) array = array->parent;
  const Var *var = array->var ? array->var : array->root && array->root->node ? array->root->node->var : NULL;
  return var && var->storage == STORAGE_FILE;
}

static int array_id(Drawing *drawing, const Explanation *user, const Array *array) {
  Arena *arena = user->arena;
  const Function *function = explanation_function(user);
  const char *title = array_title(arena, array);
  const char *key = format(arena, "%s %s", function && !is_at_file_scope(array) ? function->name : "", title);
  FOR_EACH(known, drawing->arrays)
    if (same(known, key)) return known_index;
  text_line(drawing->out, "a%d [shape=ellipse, style=solid, label=\"%s\"];", drawing->arrays.count,
            escaped(arena, title));
  PUSH(arena, drawing->arrays, key);
  return drawing->arrays.count - 1;
}

static void draw_links(Drawing *drawing, const Explanation *each, const Fact *fact) {
  int id = INDEX_OF(drawing->all, each), other = fact->other ? explanation_id(drawing->all, fact->other) : -1;
  if (other >= 0)
    text_line(&drawing->edges, "n%d -> n%d [style=%s, label=\"%s\"];", other, id,
              each->construct->group ? "dashed" : "bold", fact->label);
  if (!fact->array) return;
  int array = array_id(drawing, each, fact->array);
  if (fact->reads) text_line(&drawing->edges, "a%d -> n%d;", array, id);
  if (fact->writes) text_line(&drawing->edges, "n%d -> a%d;", id, array);
}

/* One string a line, which DOT joins. */
static void draw_node(Drawing *drawing, const Explanation *each) {
  Arena *arena = each->arena;
  Text *out = drawing->out;
  int id = INDEX_OF(drawing->all, each);
  Position at = position_of(each->at);
  text_line(out, "n%d [fillcolor=%s, label=\"%s %s: %s\\l\"", id, colour(each), each->title,
            escaped(arena, each->construct->name), escaped(arena, each->state));
  text_line(out, "  + \"%s:%d\\l\"", escaped(arena, at.name), at.line);
  FOR_EACH(fact, each->facts)
    text_line(out, "  + \"%-9s %*s%s\\l\"", fact->label, 2 * fact->depth, "", escaped(arena, fact->text));
  text_line(out, "];");
  FOR_EACH(fact, each->facts) draw_links(drawing, each, fact);
  FOR_EACH(nest, each->nests)
    text_line(&drawing->edges, "n%d -> n%d [style=dotted, label=\"nest\"];", id,
              INDEX_OF(drawing->all, nest));
}

static void draw_function(Drawing *drawing, const Function *function) {
  Text *out = drawing->out;
  if (function) {
    text_line(out, "subgraph cluster_%d {", function->order);
    text_line(out, "label=\"%s\";", escaped(out->arena, function->name));
  }
  FOR_EACH(each, drawing->all)
    if (explanation_function(each) == function) draw_node(drawing, each);
  if (function) text_line(out, "}");
}

void explanations_print_dot(Explanations explanations, const char *source, Text *out) {
  Arena *arena = out->arena;
  Drawing drawing = {out, explanations_flattened(arena, explanations),
                     .edges = {.arena = arena, .indent = 1}};
  VEC(const Function *) functions = {0};
  FOR_EACH(each, drawing.all) PUSH_UNIQUE(arena, functions, explanation_function(each));
  text_line(out, "digraph mapping {");
  text_line(out, "label=\"%s\";", escaped(arena, source));
  text_line(out, "node [shape=box, style=filled, fontname=monospace, fontsize=10];");
  FOR_EACH(function, functions) draw_function(&drawing, function);
  text_add(out, "%s", text_string(&drawing.edges));
  text_line(out, "}");
}
