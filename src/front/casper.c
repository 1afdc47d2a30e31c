/* What only `casper` pragmas need of the declarations at file scope. */
#include "front/context.h"

bool has_casper_pragma(const Front *front) {
  FOR_EACH(seen, front->seen->pragmas)
    if (starts_with(seen.text, "casper")) return true;
  return false;
}

void note_casper_declaration(Front *front, CXCursor declaration) {
  if (declaration.kind != CXCursor_VarDecl) return;
  Var *var = variable_of(front, declaration);
  table_put_name(front->arena, &front->unit->globals, var->name, var);
}
