#include "analysis/reduce/reduced_names.h"

#include "ir/print.h"
#include "ir/walk.h"

#include <string.h>

enum { MAX_EXPANSIONS = 8 };

ReducedName name_of_lvalue(Arena *arena, const Node *lvalue) {
  return (ReducedName){node_text(arena, lvalue), node_root(lvalue)};
}

static const char *first_word(Arena *arena, const char *path) {
  path += strspn(path, "*( ");
  return arena_strndup(arena, path, strcspn(path, " .-[)+"));
}

/* The last variable of that name that is declared on the way to the statement. */
static const Var *declared_before(const Node *node, const Node *statement, const char *name,
                                  const Var *outer) {
  if (node->kind == NODE_DECLARE && same(node->var->name, name)) outer = node->var;
  if (node == statement) return outer;
  FOR_EACH(kid, node->kids) {
    bool is_around = node_contains(kid, statement);
    if (is_around || (kid && (kid->kind == NODE_SEQUENCE || kid->kind == NODE_DECLARE)))
      outer = declared_before(kid, statement, name, outer);
    if (is_around) break;
  }
  return outer;
}

static const Var *variable_named(const Unit *unit, const Node *site, Node *loop, const char *name) {
  const Function *function = site->owner;
  const Var *local = NULL;
  FOR_EACH(parameter, function->parameters)
    if (same(parameter->name, name)) local = parameter;
  local = declared_before(function->body, site, name, local);
  if (local) return local;
  Nodes all = nodes_under(unit->arena, loop);
  FOR_EACH(node, all)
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
