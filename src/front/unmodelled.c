/* Finds the code that depends on something that is not modelled. A declaration inherits the marks of the
 * types and names that it is written with, so a value has no way round them. */
#include "front/context.h"

#include <limits.h>

static const Mark clean = {0};

static const Mark *mark_of(Front *front, CXCursor declaration);

static const Mark *mark_for(Front *front, MarkReach reach, const char *what, const char *name) {
  return NEW(front->arena, Mark, reach, name[0] ? format(front->arena, "%s of '%s'", what, name) : what);
}

static const Mark *named_mark(Front *front, const Table *table, CXCursor declaration) {
  const char *name = table->count > 0 ? cursor_name(front, declaration) : "";
  const Mark *mark = table_find_name(table, name);
  return mark && mark->reach > REACH_BODY ? mark_for(front, mark->reach, mark->what, name) : NULL;
}

static bool is_tag(CXCursor cursor) {
  return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl ||
         cursor.kind == CXCursor_EnumDecl;
}

static const Mark *mark_of_reference(Front *front, CXCursor reference) {
  CXCursor target = clang_getCursorReferenced(reference);
  const Mark *mark = clang_isDeclaration(target.kind) ? mark_of(front, target) : NULL;
  return mark || target.kind != CXCursor_FieldDecl ? mark
                                                   : mark_of(front, clang_getCursorSemanticParent(target));
}

typedef struct {
  Front *front;
  CXCursor skipped;
  const Mark *found;
} Search;

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
  Search *search = data;
  Front *front = search->front;
  if (clang_equalCursors(cursor, search->skipped) ||
      (parent.kind == CXCursor_FunctionDecl && cursor.kind == CXCursor_CompoundStmt))
    return CXChildVisit_Continue;
  if (is_tag(cursor)) search->found = mark_of(front, cursor);
  if (is_reference(cursor)) search->found = mark_of_reference(front, cursor);
  if (!search->found && is_reference(cursor) && is_wide_bit_field(front, clang_getCursorReferenced(cursor)))
    search->found = mark_for(front, REACH_LAYOUT, "gcc's type", cursor_name(front, cursor));
  return search->found ? CXChildVisit_Break : is_tag(cursor) ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

/* That of anything that its text names, apart from `skipped` and a function's body. */
static const Mark *mark_under(Front *front, CXCursor cursor, CXCursor skipped) {
  Search search = {front, skipped};
  clang_visitChildren(cursor, visit, &search);
  return search.found;
}

static CXType element_type(CXType type) {
  type = clang_getCanonicalType(type);
  return is_array_type(type) ? element_type(clang_getArrayElementType(type)) : type;
}

static int64_t alignment_change(CXType type) {
  return clang_Type_getAlignOf(type) - clang_Type_getAlignOf(clang_getCanonicalType(type));
}

/* clang pads an atomic struct to a power of two, and places a bit-field by other rules if its type has an
 * alignment of its own. */
static const Mark *disputed_layout(Front *front, CXCursor declaration) {
  CXType type = clang_getCursorType(declaration), element = element_type(type);
  if (is_clang(front->seen)) return NULL;
  bool is_padded = element.kind == CXType_Atomic &&
                   clang_Type_getSizeOf(element) != clang_Type_getSizeOf(clang_Type_getValueType(element));
  return is_padded || (clang_Cursor_isBitField(declaration) && alignment_change(type) != 0)
             ? mark_for(front, REACH_LAYOUT, "gcc's layout", cursor_name(front, declaration))
             : NULL;
}

static const Mark *mark_of_members(Front *front, CXCursor tag) {
  FOR_EACH_OF(member, cursor_children(front, clang_getCursorDefinition(tag))) {
    bool is_part = clang_Cursor_isAnonymousRecordDecl(member) ||
                   (member.kind == CXCursor_FieldDecl &&
                    element_type(clang_getCursorType(member)).kind != CXType_Pointer);
    if (!is_part && tag.kind != CXCursor_EnumDecl) continue;
    const Mark *mark = tag.kind == CXCursor_EnumDecl ? mark_under(front, member, clang_getNullCursor())
                                                     : mark_of(front, member);
    if (mark && mark->reach == REACH_LAYOUT) return mark;
  }
  return NULL;
}

static bool has_value_beyond_int(Front *front, CXCursor enumeration) {
  FOR_EACH_OF(member, cursor_children(front, enumeration)) {
    long long value = member.kind == CXCursor_EnumConstantDecl ? clang_getEnumConstantDeclValue(member) : 0;
    if (value < INT_MIN || value > INT_MAX || (value < 0 && canonical_type(member).kind != CXType_Int))
      return true;
  }
  return false;
}

/* If a value is beyond int, newer compilers give every enumerator the enum's type. libclang may not. */
static const Mark *mark_of_enumerator(Front *front, CXCursor enumerator) {
  bool is_new = is_clang(front->seen) ? predefined_number(front->seen, "__clang_major__", 0) >= 20 &&
                                            predefined_number(front->seen, "__STDC_VERSION__", 0) > 201710
                                      : predefined_number(front->seen, "__GNUC__", 0) >= 13;
  CXCursor parent = clang_getCursorSemanticParent(enumerator);
  if (is_new && canonical_type(enumerator).kind == CXType_Int && has_value_beyond_int(front, parent))
    return NEW(front->arena, Mark, REACH_USES,
               format(front->arena, "the type of '%s', whose enum has a value beyond int",
                      cursor_name(front, enumerator)));
  return mark_of(front, parent);
}

static bool is_inferred(CXType type) {
  return type.kind == CXType_Auto || (type.kind == CXType_Pointer && is_inferred(clang_getPointeeType(type)));
}

static const Mark *inherited_mark(Front *front, CXCursor declaration) {
  if (is_tag(declaration)) return mark_of_members(front, declaration);
  if (declaration.kind == CXCursor_EnumConstantDecl) return mark_of_enumerator(front, declaration);
  CXType type = clang_getCursorType(declaration);
  const Mark *mark = disputed_layout(front, declaration);
  if (mark) return mark;
  /* Generated code has no typedefs, and would take the values for aligned. */
  if (declaration.kind == CXCursor_TypedefDecl && alignment_change(type) < 0)
    return mark_for(front, REACH_USES, "the lowered alignment", cursor_name(front, declaration));
  return mark_under(front, declaration,
                    is_inferred(type) ? clang_getNullCursor()
                                      : clang_Cursor_getVarDeclInitializer(declaration));
}

/* The mark of a member or of a local variable is on the struct or the function around it. */
static const Mark *own_mark(Front *front, CXCursor declaration) {
  if (is_tag(declaration)) return named_mark(front, &front->marks.tags, declaration);
  if (declaration.kind == CXCursor_TypedefDecl) return named_mark(front, &front->marks.typedefs, declaration);
  bool is_global =
      declaration.kind == CXCursor_EnumConstantDecl ||
      (declaration.kind != CXCursor_FieldDecl && clang_getCursorLinkage(declaration) > CXLinkage_NoLinkage);
  return is_global ? named_mark(front, &front->marks.objects, declaration) : NULL;
}

static const Mark *mark_of(Front *front, CXCursor declaration) {
  const void *key = declaration.data[0];
  const Mark *mark = table_find_pointer(&front->declaration_marks, key);
  if (!mark) {
    table_put_pointer(front->arena, &front->declaration_marks, key, &clean);
    mark = own_mark(front, declaration);
    if (!mark) mark = inherited_mark(front, declaration);
    if (mark) table_put_pointer(front->arena, &front->declaration_marks, key, mark);
  }
  return mark == &clean ? NULL : mark;
}

/* Of the names of one object, at most one may be used. So different names still mean different objects, and
 * a loop that needs no second name stays fast. */
static const char *second_name(Front *front, CXCursor declaration) {
  const Marks *marks = &front->marks;
  const char *name = cursor_name(front, declaration), *symbol = table_find_name(&marks->symbols, name);
  const char *owner = table_find_name(&marks->symbol_owners, symbol ? symbol : name);
  const Mark *alias = table_find_name(&marks->aliases, name);
  if (declaration.kind == CXCursor_FunctionDecl) {
    /* Without a body, its name might be taken for the library's. */
    if (!clang_Cursor_isNull(clang_getCursorDefinition(declaration))) return NULL;
    return alias    ? format(front->arena, "%s of '%s'", alias->what, name)
           : symbol ? format(front->arena, "the assembler name of '%s'", name)
                    : NULL;
  }
  if (!alias && symbol) alias = table_find_name(&marks->aliases, symbol);
  if (alias) return format(front->arena, "'%s', to which %s may give another's memory", name, alias->what);
  if (owner && !same(owner, name))
    return format(front->arena, "'%s', which has the assembler name of '%s'", name, owner);
  if (symbol && clang_Cursor_getStorageClass(declaration) == CX_SC_Register)
    return format(front->arena, "the global register variable '%s'", name);
  return table_find_name(&marks->weak, name) ? format(front->arena, "the weak variable '%s'", name) : NULL;
}

/* clang gives a function of the library its type even if nothing declares it. In a strict dialect gcc does
 * so only for those of that standard, and takes the others to return int. */
static bool has_guessed_type(Front *front, CXCursor function) {
  return !is_clang(front->seen) && predefined_number(front->seen, "__STRICT_ANSI__", 0) &&
         clang_getCursorType(function).kind == CXType_FunctionProto && !is_inside_function(function) &&
         !table_find_pointer(&front->file_scope, entity_key(function)) &&
         !starts_with(cursor_name(front, function), "__");
}

static const char *unmodelled_name(Front *front, CXCursor use) {
  CXCursor target = clang_getCursorReferenced(use);
  /* A function's own marks are the problem of its body. */
  if (target.kind == CXCursor_FunctionDecl && front->function &&
      entity_find(front, target) == front->function)
    return NULL;
  const Mark *mark = mark_of_reference(front, use);
  if (mark) return mark->what;
  if (target.kind == CXCursor_FunctionDecl && has_guessed_type(front, target))
    return format(front->arena, "'%s', which this dialect does not declare", cursor_name(front, target));
  bool has_symbol = (target.kind == CXCursor_VarDecl || target.kind == CXCursor_FunctionDecl) &&
                    clang_getCursorLinkage(target) > CXLinkage_NoLinkage;
  return has_symbol ? second_name(front, target) : NULL;
}

/* For `_Generic` and the built-in that compares types. libclang takes gcc's _Float32 for float. */
static const char *unmodelled_type_test(Front *front, CXCursor test, const char *keyword) {
  if (front->marks.has_float_n_types && !is_clang(front->seen))
    return format(front->arena, "'%s' in a file that uses _Float32 or its like", keyword);
  Cursors operands = cursor_operands(front, test);
  return operands.count > 0 && has_type_of_bit_field(front, operands.items[0])
             ? format(front->arena, "'%s' of a bit-field", keyword)
             : NULL;
}

const char *unmodelled_use(Front *front, CXCursor cursor) {
  if (is_reference(cursor)) return unmodelled_name(front, cursor);
  if (cursor.kind == CXCursor_GenericSelectionExpr) return unmodelled_type_test(front, cursor, "_Generic");
  /* What is left is a type that is written before an operand, and what libclang has measured. */
  bool has_operand = cursor.kind == CXCursor_CStyleCastExpr || cursor.kind == CXCursor_CompoundLiteralExpr;
  if (!has_operand && cursor.kind != CXCursor_UnaryExpr) return NULL;
  Cursors operands = has_operand ? cursor_operands(front, cursor) : (Cursors){0};
  const Mark *mark = mark_under(front, cursor, operands.count > 0 ? LAST(operands) : clang_getNullCursor());
  return mark && (has_operand || mark->reach == REACH_LAYOUT) ? mark->what : NULL;
}

const char *unmodelled_constant(Front *front, CXCursor cursor, const char *builtin) {
  const Mark *mark = mark_under(front, cursor, clang_getNullCursor());
  if (mark) return mark->what;
  return same(builtin, "__builtin_types_compatible_p") ? unmodelled_type_test(front, cursor, builtin) : NULL;
}

const char *unmodelled_in_function(Front *front, CXCursor definition) {
  const char *name = cursor_name(front, definition);
  const Mark *mark = table_find_name(&front->marks.objects, name);
  if (mark) return format(front->arena, "%s in '%s'", mark->what, name);
  FOR_EACH_OF(child, cursor_children(front, definition)) {
    const Mark *result = child.kind == CXCursor_TypeRef ? mark_of_reference(front, child) : NULL;
    if (result && result->reach == REACH_LAYOUT) return result->what;
  }
  return NULL;
}
