/* What the name in a `reduce` or `private` clause stands for in the loop. */
#include "analysis/reduce/reduce.h"
#include "ir/graph.h"
#include "ir/print.h"

enum { MAX_EXPANSIONS = 8 };

ReducedName name_of_lvalue(Arena *arena, const Node *lvalue) {
  return (ReducedName){node_text(arena, lvalue), node_root(lvalue)};
}

static const char *first_word(Arena *arena, const char *path) {
  path += strspn(path, "*( ");
  return arena_strndup(arena, path, strcspn(path, " .-[)+"));
}

/* One at file scope counts only if the loop uses it. */
static const Var *variable_named(const Unit *unit, const Node *site, Node *loop, const char *name) {
  const Var *local = variable_in_scope(unit, site, name);
  if (local && local->storage != STORAGE_FILE) return local;
  FOR_EACH_OF(node, nodes_under(unit->arena, loop))
    if (node->var && node->var->storage == STORAGE_FILE && same(node->var->name, name)) return node->var;
  return NULL;
}

/* NULL unless the word is a macro without parameters. `(p)` gives `p`, as the tree prints it. */
static const char *expanded(const Unit *unit, const char *path, const char *word) {
  const char *body = table_find_name(&unit->macros, word);
  if (!body || body[0] != ' ') return NULL;
  body += strspn(body, " ");
  size_t length = strlen(body);
  const char *rest = strstr(path, word) + strlen(word);
  if (length > 2 && body[0] == '(' && strchr(body, ')') == body + length - 1 && !(body[1] == '*' && rest[0]))
    body = arena_strndup(unit->arena, body + 1, length - 2);
  return format(unit->arena, "%s%s%s", path[0] == '*' ? "*" : "", body, rest);
}

ReducedName name_in_clause(const Unit *unit, const Node *site, Node *loop, const char *path) {
  const char *spelling = path;
  for (int i = 0; spelling && i < MAX_EXPANSIONS; i++) {
    const char *word = first_word(unit->arena, spelling);
    const Var *root = variable_named(unit, site, loop, word);
    const char *next = expanded(unit, spelling, word);
    if (root && (!next || node_mentions(loop, root))) return (ReducedName){spelling, root};
    spelling = next;
  }
  return (ReducedName){path};
}

/* The text after the path, or NULL if it starts otherwise. Spaces do not count. */
static const char *after_path(const char *text, const char *path) {
  for (; *path; path++) {
    text += strspn(text, " ");
    if (*path != ' ' && *text++ != *path) return NULL;
  }
  return text;
}

bool name_matches(Arena *arena, ReducedName name, const Node *lvalue, bool elements) {
  if (!name.root || node_root(lvalue) != name.root) return false;
  const char *rest = after_path(node_text(arena, lvalue), name.path);
  return rest && (elements ? rest[0] == '[' && lvalue->kind == NODE_INDEX : !rest[0]);
}
