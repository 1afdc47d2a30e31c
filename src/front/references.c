/* What each name in the project's text refers to. */
#include "front/context.h"

typedef struct {
  Front *front;
  Table declared;     /* by libclang's node */
  Location list, end; /* of the declaration whose declarators are being visited, and of the last of them */
  int specifiers_end;
} Visitor;

/* The real compiler, not libclang, decides which files are system headers. */
static bool is_system(Front *front, CXCursor cursor) {
  Location at = expansion_of(front, clang_getCursorLocation(cursor));
  return !CONTAINS(front->unit->origins.files, at.file);
}

static const char *type_fact(Front *front, CXCursor declaration, const char *name) {
  const Type *type = cursor_type(front, declaration);
  if (type->kind == TYPE_RECORD && type->size > 0)
    return format(front->arena, "sizeof(%s) == %lld", name, (long long)type->size);
  bool is_enumeration = canonical_type(declaration).kind == CXType_Enum;
  if (is_enumeration || type->is_volatile || !(type_is_integer(type) || type_is_floating(type))) return NULL;
  return format(front->arena, "PRAGMACC_HAS_TYPE(%s, %s)", name, type->name);
}

static const char *fact_about(Front *front, CXCursor declaration, const char *name) {
  if (is_inside_function(declaration) || !name[0] || strchr(name, '(')) return NULL;
  switch (declaration.kind) {
  case CXCursor_TypedefDecl: return type_fact(front, declaration, name);
  case CXCursor_StructDecl:
  case CXCursor_UnionDecl:
    return type_fact(front, declaration, type_spelling(front, clang_getCursorType(declaration)));
  case CXCursor_EnumConstantDecl:
    return format(front->arena, "%s == %lld", name, clang_getEnumConstantDeclValue(declaration));
  default: return NULL;
  }
}

/* An array may take its length from its initialiser. */
static void set_initialiser_apart(Front *front, CXCursor declaration, Declared *declared) {
  CXCursor initialiser = clang_Cursor_getVarDeclInitializer(declaration);
  if (clang_Cursor_isNull(initialiser) || type_is_array(cursor_type(front, declaration))) return;
  Span *whole = &declared->text.items[0];
  Location begin = begin_of(front, initialiser);
  if (begin.file != whole->begin.file || begin.offset <= whole->begin.offset) return;
  declared->initialiser = (Span){begin, whole->end};
  whole->end = begin.offset;
}

static Declared *declared_by(Visitor *visitor, CXCursor declaration) {
  Front *front = visitor->front;
  Declared *declared = table_find_pointer(&visitor->declared, declaration.data[0]);
  if (declared) return declared;
  declared = NEW(front->arena, Declared, .name = cursor_name(front, declaration));
  declared->fact = fact_about(front, declaration, declared->name);
  declared->fact_is_complete = declared->fact && starts_with(declared->fact, "PRAGMACC_HAS_TYPE");
  declared->is_at_file_scope = !is_inside_function(declaration);
  PUSH(front->arena, declared->text, cursor_span(front, declaration));
  if (declaration.kind == CXCursor_VarDecl) set_initialiser_apart(front, declaration, declared);
  table_put_pointer(front->arena, &visitor->declared, declaration.data[0], declared);
  return declared;
}

/* In `int n = count(), i;` the text of `i` leaves out what lies between the type and its own declarator. */
static void separate_declarator(Visitor *visitor, CXCursor variable) {
  Front *front = visitor->front;
  Declared *declared = declared_by(visitor, clang_getCursorReferenced(variable));
  Span own = declared->text.items[0];
  Location name = cursor_location(front, variable);
  if (own.begin.file != visitor->list.file || own.begin.offset != visitor->list.offset) {
    visitor->list = own.begin;
    visitor->specifiers_end = name.file == own.begin.file ? name.offset : own.end;
  } else if (visitor->specifiers_end < visitor->end.offset && visitor->end.offset < own.end) {
    declared->text.items[0].end = visitor->specifiers_end;
    PUSH(front->arena, declared->text, (Span){{own.begin.file, visitor->end.offset}, own.end});
  }
  visitor->end = end_of(front, variable);
}

static const char *mention_of(Front *front, CXCursor named, const char *name) {
  CXCursor record = named.kind == CXCursor_FieldDecl ? clang_getCursorSemanticParent(named) : named;
  if (named.kind == CXCursor_VarDecl || named.kind == CXCursor_ParmDecl) {
    const Type *type = cursor_type(front, named);
    return type->kind != TYPE_VOID && (type->kind != TYPE_RECORD || type->size > 0) ? name : NULL;
  }
  if (named.kind == CXCursor_FunctionDecl || named.kind == CXCursor_EnumConstantDecl) return name;
  if (named.kind != CXCursor_FieldDecl || is_inside_function(record)) return NULL;
  const char *type = type_spelling(front, clang_getCursorType(record));
  return strpbrk(type, "(:") ? NULL : format(front->arena, "((%s *)0)->%s", type, name);
}

static void add_reference(Visitor *visitor, CXCursor use, CXCursor target) {
  Front *front = visitor->front;
  Reference reference = {.at = cursor_location(front, use),
                         .is_folded = !is_symbolic(front, use),
                         .is_function = target.kind == CXCursor_FunctionDecl};
  CXCursor named = clang_getCursorReferenced(use);
  reference.name = cursor_name(front, named);
  reference.mention = reference.name[0] ? mention_of(front, named, reference.name) : NULL;
  if (is_system(front, target))
    reference.library_name = cursor_name(front, target);
  else
    reference.declared = declared_by(visitor, target);
  PUSH(front->arena, front->unit->origins.references, reference);
}

static void add_name(Visitor *visitor, CXCursor use) {
  CXCursor target = clang_getCursorReferenced(use);
  if (!clang_isDeclaration(target.kind)) return;
  if (target.kind == CXCursor_FieldDecl) target = clang_getCursorSemanticParent(target);
  target = definition_if_any(target);
  if (target.kind != CXCursor_EnumConstantDecl || !is_symbolic(visitor->front, use)) {
    add_reference(visitor, use, target);
    /* Its value may follow from those before it. */
    if (target.kind == CXCursor_EnumConstantDecl)
      add_reference(visitor, use, clang_getCursorSemanticParent(target));
    return;
  }
  Front *front = visitor->front;
  Declared *valueless = NEW(front->arena, Declared, .text = declared_by(visitor, target)->text,
                            .name = cursor_name(front, target));
  PUSH(front->arena, front->unit->origins.references,
       (Reference){valueless, .at = cursor_location(front, use)});
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
  Visitor *visitor = data;
  Front *front = visitor->front;
  if (parent.kind == CXCursor_TranslationUnit &&
      (clang_isPreprocessing(cursor.kind) || is_system(front, cursor)))
    return CXChildVisit_Continue;
  const Size *size = size_at(front, cursor);
  if (size) {
    PUSH(front->arena, front->unit->origins.references,
         (Reference){
             .size = size, .at = cursor_location(front, cursor), .is_folded = !is_symbolic(front, cursor)});
    return CXChildVisit_Continue;
  }
  if (cursor.kind == CXCursor_VarDecl) separate_declarator(visitor, cursor);
  if (is_reference(cursor)) add_name(visitor, cursor);
  return CXChildVisit_Recurse;
}

/* A guarded header that is entered twice is skipped the second time, and libclang does not say when. */
static bool is_ever_compiled(Front *front, Span span) {
  FOR_EACH(seen, front->seen->files) {
    if (seen->is_system || seen->inclusions < 2 || source_at_path(front, seen->path) != span.begin.file)
      continue;
    FOR_EACH(line, seen->active_lines)
      if (line > physical_line(span.begin) && line < physical_line((Location){span.begin.file, span.end}))
        return true;
  }
  return false;
}

static void note_file(Front *front, const SeenFile *seen) {
  const SourceFile *file = seen->is_system ? NULL : source_at_path(front, seen->path);
  if (!file) return;
  PUSH_UNIQUE(front->arena, front->unit->origins.files, file);
  for (int i = 1; i < seen->active_lines.count && seen->inclusions > 1; i++)
    if (seen->active_lines.items[i] <= seen->active_lines.items[0])
      PUSH_UNIQUE(front->arena, front->unit->origins.repeated, file);
}

void collect_origins(Front *front) {
  Origins *origins = &front->unit->origins;
  FOR_EACH(seen, front->seen->files) note_file(front, seen);
  clang_visitChildren(clang_getTranslationUnitCursor(front->clang), visit, &(Visitor){front});
  origins->outer_macros = front->seen->outer_macros;
  FOR_EACH(span, front->skipped)
    if (!is_ever_compiled(front, span)) PUSH(front->arena, origins->skipped, span);
}
