/* Variables and functions, and what their declarations say of effects. Variable-length arrays are flattened
 * here: each level's size becomes a variable. */
#include "front/context.h"
#include "ir/walk.h"

void declare_identifiers(Front *front, CXCursor declaration) {
  if (!clang_isDeclaration(declaration.kind)) return;
  const char *name = cursor_name(front, declaration);
  table_put_name(front->arena, &front->unit->identifiers, name, name);
  if (declaration.kind != CXCursor_EnumDecl && declaration.kind != CXCursor_StructDecl) return;
  FOR_EACH_OF(member, cursor_children(front, declaration)) declare_identifiers(front, member);
}

/* With a declaration that generated code can repeat, a block's `extern` is like any variable at file scope.
 */
static void lift_extern(Front *front, Var *var, CXType type) {
  const char *spelling = type_spelling(front, clang_getCanonicalType(type));
  const Type *element = var->type;
  while (element->base && element->kind != TYPE_FUNCTION && element->kind != TYPE_COMPLEX)
    element = element->base;
  if (!element->name || element->kind == TYPE_FUNCTION || strstr(spelling, "enum ") || strchr(spelling, ':'))
    return;
  var->storage = STORAGE_FILE;
  var->owner = NULL;
  var->declaration = format(front->arena, "extern %s__typeof__(%s) %s",
                            var->is_thread_local ? "__thread " : "", spelling, var->name);
}

/* Generated code may declare a local array itself, and a variable-length one can have no initialiser. */
static Type *type_of_variable(Front *front, CXCursor definition, bool is_local) {
  Type *type = cursor_type(front, definition);
  bool is_initialised = type_is_array(type) && has_initializer(definition);
  if (!is_local || (!is_initialised && clang_getCursorLinkage(definition) != CXLinkage_External))
    type = sized_type(front, definition);
  return definition.kind == CXCursor_ParmDecl ? decayed(front, type) : type;
}

/* libclang takes a tentative definition for none, so that is told by the lack of `extern`. */
static bool is_placed_by_linker(Front *front, CXCursor declaration, const char *name) {
  if (table_find_name(&front->marks.placed, name)) return true;
  if (!clang_Cursor_isNull(clang_getCursorDefinition(declaration))) return false;
  return front->flags.has_common_symbols || !table_find_pointer(&front->file_scope, entity_key(declaration));
}

static bool is_threadprivate(const Front *front, const char *name) {
  return front->unit->has_openmp &&
         ANY(seen, front->seen->pragmas,
             starts_with(seen.text, "omp") && has_word(seen.text, "threadprivate") &&
                 has_word(seen.text, name));
}

Var *variable_of(Front *front, CXCursor declaration) {
  Var *var = entity_find(front, declaration);
  bool is_external = !var && clang_getCursorLinkage(declaration) == CXLinkage_External;
  if (is_external) var = table_find_name(&front->externals, cursor_name(front, declaration));
  if (var) return var;
  CXCursor definition = definition_if_any(declaration);
  CXType type = clang_getCursorType(definition);
  bool is_parameter = declaration.kind == CXCursor_ParmDecl;
  bool is_local = is_parameter || is_inside_function(clang_getCanonicalCursor(declaration));
  bool persists = clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1;
  var = var_new(front->arena, cursor_name(front, declaration), type_of_variable(front, definition, is_local));
  var->at = cursor_location(front, declaration);
  var->storage = !is_local ? STORAGE_FILE : persists ? STORAGE_STATIC_LOCAL : STORAGE_AUTOMATIC;
  var->owner = is_local ? front->function : NULL;
  var->is_parameter = is_parameter;
  var->is_const = !is_parameter && is_const_type(type);
  var->is_restrict = clang_isRestrictQualifiedType(clang_getCanonicalType(type));
  var->is_register = clang_Cursor_getStorageClass(declaration) == CX_SC_Register;
  var->is_external = is_external;
  var->is_imported = is_external && is_placed_by_linker(front, declaration, var->name);
  var->is_thread_local =
      clang_getCursorTLSKind(declaration) != CXTLS_None || (persists && is_threadprivate(front, var->name));
  if (is_external && is_local) lift_extern(front, var, type);
  adopt_deferred(front, declaration, var);
  if (is_external) table_put_name(front->arena, &front->externals, var->name, var);
  entity_put(front, declaration, var);
  return var;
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
  if (has_initializer(declaration))
    clang_visitChildren(declaration, note_reference, &(InitializerReader){front, declaration});
  if (is_in_system_header(declaration) && same(cursor_name(front, declaration), "signgam"))
    front->unit->signgam = variable_of(front, declaration);
}

Node *times_rows(Arena *arena, Node *extent, const Type *row) {
  if (row->kind != TYPE_VLA) return extent;
  return row->count ? node_binary(arena, OP_MUL, &type_index, extent, node_copy(arena, row->count)) : NULL;
}

/* libclang lists extents last first. */
bool bind_extents(Front *front, Type *type, Cursors cursors) {
  if (!type || type->kind == TYPE_FUNCTION) return true;
  bool has_extent = type_is_array(type) && type->length >= 0;
  bool is_written = has_extent && cursors.count > 0;
  CXCursor extent = is_written ? cursors.items[--cursors.count] : clang_getNullCursor();
  if (!bind_extents(front, type->base, cursors)) return false;
  if (type->kind != TYPE_VLA || !has_extent) return true;
  if (!is_written) return false;
  Node *length = node_convert(front->arena, &type_index, convert_expression(front, extent));
  type->count = times_rows(front->arena, length, type->base);
  return !node_has_effects(front->arena, type->count);
}

const char *count_spelling(Arena *arena, const Type *level, const char *object) {
  const char *element = object;
  for (; level->kind == TYPE_VLA; level = level->base) element = format(arena, "*%s", element);
  return format(arena, "sizeof(%s) / sizeof(%s)", object, element);
}

void declare_level_pitches(Front *front, CXCursor declaration, const Var *var, Type *level,
                           const char *object, bool is_bound, Node *sequence) {
  for (; level && level->kind != TYPE_FUNCTION; level = level->base) {
    if (level->kind == TYPE_VLA) {
      Var *pitch = var_new(front->arena, format(front->arena, "%s_pitch", var->name), &type_index);
      pitch->owner = var->owner;
      pitch->spelling = count_spelling(front->arena, level, object);
      Node *count = is_bound && level->count ? level->count
                                             : unsupported(front, declaration, "this variable-length type");
      PUSH(front->arena, sequence->kids, node_declare(front->arena, pitch, count));
      level->count = node_var(front->arena, pitch);
    }
    object = format(front->arena, "*%s", object);
  }
}

/* A leaf takes a pitch that is declared outside its loop from sizeof, which no later assignment to the
 * extent's operands can falsify. */
static void declare_pitches(Front *front, CXCursor declaration, Var *var, Node *sequence) {
  CXType written = clang_getCursorType(declaration);
  Cursors extents = cursor_operands(front, declaration);
  if (has_initializer(declaration) && extents.count > 0) extents.count--;
  bool is_decayed = var->is_parameter && type_is_array(convert_type(front, written));
  if (is_decayed && clang_getCanonicalType(written).kind != CXType_IncompleteArray && extents.count > 0)
    extents.count--;
  bool is_bound = !strstr(type_spelling(front, written), "typeof") && bind_extents(front, var->type, extents);
  declare_level_pitches(front, declaration, var, var->type, var->name, is_bound, sequence);
}

bool lacks_counts(const Type *type) {
  return type && ((type->kind == TYPE_VLA && !type->count) || lacks_counts(type->base));
}

/* libclang evaluates no attribute, so a page stands in for whatever is not a plain number. */
static int64_t asked_alignment(Front *front, CXCursor declaration) {
  enum { PAGE = 4096 };
  int64_t most = clang_Type_getAlignOf(clang_getCursorType(declaration));
  if (!has_attribute(front, declaration, "aligned _Alignas alignas")) return most;
  Tokens words = tokens_at(front->arena, take_string(front, clang_getCursorPrettyPrinted(declaration, NULL)),
                           (Location){0});
  FOR_EACH(word, words) {
    if (!word_in(word.text, "aligned _Alignas alignas")) continue;
    const Token *rest = &words.items[word_index + 1];
    bool is_number = word_index + 3 < words.count && rest[1].kind == TOKEN_NUMBER && token_is(rest[2], ")");
    int64_t asked = is_number ? strtoll(rest[1].text, NULL, 10) : PAGE;
    if (asked > most) most = asked;
  }
  return most;
}

/* A scalar may have braces too, and in C23 they may be empty. */
static Node *braced_value(Front *front, CXCursor declaration, Type *type, Node *list) {
  if (type->kind == TYPE_VLA) return unsupported(front, declaration, "a variable-length array's initialiser");
  if (!type_is_scalar(type) || list->kids.count > 1) return list;
  return node_convert(front->arena, type,
                      list->kids.count == 1 ? KID(list, 0) : node_integer(front->arena, &type_int, 0));
}

void convert_declaration(Front *front, CXCursor declaration, Node *sequence) {
  Var *var = variable_of(front, declaration);
  if (var->storage == STORAGE_FILE || convert_deferred_declaration(front, declaration, var, sequence)) return;
  if (lacks_counts(var->type)) declare_pitches(front, declaration, var, sequence);
  if (var->is_parameter) return;
  CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
  Node *value = clang_Cursor_isNull(initializer) ? NULL : convert_expression(front, initializer);
  if (value && value->kind == NODE_INITIALIZER) value = braced_value(front, declaration, var->type, value);
  var->alignment = asked_alignment(front, declaration);
  var->is_aligned = var->alignment > var->type->alignment;
  var->has_cleanup = has_attribute(front, declaration, "cleanup");
  if (var->has_cleanup) value = unsupported(front, declaration, "the cleanup attribute");
  Node *node = node_declare(front->arena, var, value);
  if (var->type->kind == TYPE_VLA) KID(node, 1) = node_copy(front->arena, var->type->count);
  node->at = var->at;
  PUSH(front->arena, sequence->kids, node);
}

void convert_typedef(Front *front, CXCursor declaration, Node *sequence) {
  if (!lacks_counts(convert_type(front, clang_getTypedefDeclUnderlyingType(declaration)))) return;
  FOR_EACH_OF(extent, cursor_operands(front, declaration))
    PUSH(front->arena, sequence->kids, convert_expression(front, extent));
}

static uint64_t find_const_parameters(CXType type) {
  uint64_t found = 0;
  for (int i = 0; i < clang_getNumArgTypes(type) && i < 64; i++)
    if (clang_isConstQualifiedType(clang_getPointeeType(clang_getArgType(type, (unsigned)i))))
      found |= (uint64_t)1 << i;
  return found;
}

/* Whether it is the C library's, and the effects that follow from that. Those of bodies are summarised later,
 * from their trees. */
static void identify_function(CXCursor declaration, Function *function) {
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
  function->const_parameters = find_const_parameters(canonical_type(declaration));
  function->is_noreturn = function->effects & EFFECT_ENDS_PROGRAM;
}

/* For each of its declarations. A const function is taken to read what its pointers lead to, though the
 * attribute promises more. */
static void read_effect_attributes(Front *front, CXCursor declaration, Function *function) {
  function->is_noreturn |= has_attribute(front, declaration, "noreturn _Noreturn") ||
                           strstr(type_spelling(front, clang_getCursorType(declaration)), "((noreturn))");
  if (function->is_noreturn) function->effects |= EFFECT_ENDS_PROGRAM;
  if (function->library || function->is_noreturn) return;
  if (has_attribute(front, declaration, "pure")) function->ruled_out |= ~(Effects)EFFECTS_OF_PURE;
  if (has_attribute(front, declaration, "const"))
    function->ruled_out |= ~(Effects)(EFFECTS_OF_CONST | EFFECT_READS_ARGUMENTS);
  function->effects &= ~function->ruled_out;
}

Function *function_of(Front *front, CXCursor declaration) {
  Function *function = entity_find(front, declaration);
  if (!function) {
    CXCursor definition = clang_getCursorDefinition(declaration);
    function = NEW(front->arena, Function, .name = cursor_name(front, declaration),
                   .type = cursor_type(front, declaration),
                   .at_file_scope = table_find_pointer(&front->file_scope, entity_key(declaration)),
                   .is_external = clang_getCursorLinkage(declaration) == CXLinkage_External);
    entity_put(front, declaration, function);
    identify_function(declaration, function);
    if (!clang_Cursor_isNull(definition) && !function->library)
      PUSH(front->arena, front->pending, definition);
  }
  read_effect_attributes(front, declaration, function);
  return function;
}

static const char *definition_problem(Front *front, const Function *function, CXCursor definition) {
  if (front->problem) return front->problem;
  FOR_EACH(error, front->errors)
    if (function_holds(function, error->at))
      return format(front->arena, "libclang cannot parse line %d of '%s': %s", position_of(error->at).line,
                    function->name, error->message);
  const char *unmodelled = unmodelled_in_function(front, definition);
  return unmodelled ? format(front->arena, "pragmacc cannot analyse %s", unmodelled) : NULL;
}

static void convert_body(Front *front, Function *function, CXCursor definition) {
  front->function = function;
  function->begin = begin_of(front, definition);
  function->end = end_of(front, definition);
  function->problem = definition_problem(front, function, definition);
  function->is_weak = table_find_name(&front->marks.weak, function->name);
  function->is_inline_only =
      clang_Cursor_isFunctionInlined(definition) && clang_getCursorLinkage(definition) == CXLinkage_External;
  function->prologue = NODE(front->arena, NODE_SEQUENCE, NULL);
  for (int i = 0; i < clang_Cursor_getNumArguments(definition); i++) {
    CXCursor parameter = clang_Cursor_getArgument(definition, (unsigned)i);
    PUSH(front->arena, function->parameters, variable_of(front, parameter));
    declare_identifiers(front, parameter);
    convert_declaration(front, parameter, function->prologue);
  }
  FOR_EACH_OF(child, cursor_children(front, definition))
    if (child.kind == CXCursor_CompoundStmt) function->body = convert_statement(front, child);
  if (function->body) mark_shared_macros(function->body);
}

void convert_pending_bodies(Front *front) {
  FOR_EACH(definition, front->pending) convert_body(front, entity_find(front, definition), definition);
}
