/* What declarations say of effects. Those of bodies are summarised later, from their trees. */
#include "front/context.h"

#include <string.h>

static bool is_in_system_header(CXCursor cursor) {
  return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

static uint64_t find_const_parameters(CXType type) {
  uint64_t found = 0;
  for (int i = 0; i < clang_getNumArgTypes(type) && i < 64; i++)
    if (clang_isConstQualifiedType(clang_getPointeeType(clang_getArgType(type, (unsigned)i))))
      found |= (uint64_t)1 << i;
  return found;
}

void identify_function(CXCursor declaration, Function *function) {
  CXCursor definition = clang_getCursorDefinition(declaration);
  bool is_users = !clang_Cursor_isNull(definition) && !is_in_system_header(definition);
  function->is_system = !is_users && (is_in_system_header(declaration) ||
                                      is_in_system_header(clang_getCanonicalCursor(declaration)));
  /* For a call with no declaration, the compiler supplies the library's if it knows one. */
  bool is_supplied =
      !function->at_file_scope && !is_inside_function(declaration) && function->type->has_prototype;
  if (!is_users)
    function->library =
        library_function(function->name, function->type, !function->is_system && !is_supplied);
  function->effects = function->library ? library_effects(function->library) : EFFECTS_OF_UNKNOWN;
  function->const_parameters =
      find_const_parameters(clang_getCanonicalType(clang_getCursorType(declaration)));
  function->is_noreturn = function->effects & EFFECT_ENDS_PROGRAM;
}

/* A const function is taken to read what its pointers lead to, though the attribute promises more. */
void read_effect_attributes(Front *front, CXCursor declaration, Function *function) {
  function->is_noreturn |=
      has_attribute(front, declaration, "noreturn _Noreturn") ||
      strstr(take_string(front, clang_getTypeSpelling(clang_getCursorType(declaration))), "((noreturn))");
  if (function->is_noreturn) function->effects |= EFFECT_ENDS_PROGRAM;
  if (function->library || function->is_noreturn) return;
  if (has_attribute(front, declaration, "pure")) function->ruled_out |= ~(Effects)EFFECTS_OF_PURE;
  if (has_attribute(front, declaration, "const"))
    function->ruled_out |= ~(Effects)(EFFECTS_OF_CONST | EFFECT_READS_ARGUMENTS);
  function->effects &= ~function->ruled_out;
}

typedef struct {
  Front *front;
  CXCursor variable;
} InitializerReader;

static void note_linked(Front *front, CXCursor cursor) {
  const char *name = cursor_name(front, cursor);
  table_put_name(front->arena, &front->unit->names_in_initializers, name, name);
}

static enum CXChildVisitResult note_reference(CXCursor cursor, CXCursor parent, CXClientData data) {
  (void)parent;
  const InitializerReader *reader = data;
  if (cursor.kind == CXCursor_DeclRefExpr &&
      clang_getCursorReferenced(cursor).kind != CXCursor_EnumConstantDecl) {
    note_linked(reader->front, cursor);
    note_linked(reader->front, reader->variable);
  }
  return cursor.kind == CXCursor_UnaryExpr ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

void note_global(Front *front, CXCursor declaration) {
  if (!clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(declaration)))
    clang_visitChildren(declaration, note_reference, &(InitializerReader){front, declaration});
  if (is_in_system_header(declaration) && same(cursor_name(front, declaration), "signgam"))
    front->unit->signgam = variable_of(front, declaration);
}
