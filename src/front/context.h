/* State that the front end's files share. */
#pragma once

#include "front/flags.h"
#include "front/front.h"
#include "front/marks.h"

#include <clang-c/Index.h>

typedef VEC(CXCursor) Cursors;

/* The declarations that have a deferred dimension; see deferred/survey.h. */
typedef struct {
  VEC(struct Shape *) all;
  Table shapes;      /* by the declaration's own node */
  Table entities;    /* the first shape of each variable */
  Table size_arrays; /* the shape that each belongs to, by entity */
  Table markers;     /* the uses of __dace_defer that are in a dimension */
} DeferredSurvey;

typedef struct {
  Arena *arena;
  Unit *unit;
  const Preprocessed *seen;
  const Rereading *rereading; /* NULL unless the unit is to be rewritten */
  Substitutes substitutes;
  Flags flags;
  Marks marks;
  CXTranslationUnit clang;
  const char *problem;        /* why no tree of this unit can be trusted, or NULL */
  const char *branch_problem; /* the same, if the two preprocessors take different branches */
  Cursors top_level;
  Spans skipped; /* by conditional directives */
  VEC(Diagnostic *) errors;

  Table files, files_by_identity, compiler_names;
  Table types, entities, labels, file_scope; /* by libclang's own nodes */
  Table declaration_marks;                   /* the same; see unmodelled.c */
  Table externals;                           /* variables with external linkage, by name */
  Table statements, function_starts;         /* by place */
  Table prototypes;                          /* cursors by place; see prototypes.c */
  Table sizes, size_names, symbolic;         /* see sizes.c */
  Table operand_macros;                      /* their names, by the spelling of their first token */
  DeferredSurvey survey;
  Table leading_extents; /* by the variable of each deferred array */
  Table records;         /* the variable that describes each to the runtime */
  Cursors pending;       /* definitions whose bodies are still to be converted */
  Function *function;    /* being converted */
  int depth;
} Front;

/* cursors.c */
const char *take_string(Front *front, CXString string);
const char *cursor_name(Front *front, CXCursor cursor);
Location cursor_location(Front *front, CXCursor cursor);
bool is_in_system_header(CXCursor cursor);
CXType canonical_type(CXCursor cursor);
const char *type_spelling(Front *front, CXType type);
bool is_array_type(CXType type);
/* An array is const if its elements are. */
bool is_const_type(CXType type);
bool has_initializer(CXCursor declaration);
CXCursor definition_if_any(CXCursor declaration);
bool names_typedef(CXCursor cursor);
bool is_reference(CXCursor cursor);
Cursors cursor_children(Front *front, CXCursor cursor);
Cursors cursor_operands(Front *front, CXCursor cursor);
/* What was recorded for this declaration, through any of its redeclarations. */
void *entity_find(const Front *front, CXCursor declaration);
void entity_put(Front *front, CXCursor declaration, const void *entity);
const void *entity_key(CXCursor declaration);
bool is_inside_function(CXCursor declaration);
bool has_attribute(Front *front, CXCursor declaration, const char *names);
/* The token as it is written, inside a macro's definition too; empty if it cannot be had. */
const char *spelled_token(Front *front, CXSourceLocation location);

/* places.c */
void places_start(Front *front);
SourceFile *source_of(Front *front, CXFile file);
SourceFile *source_at_path(Front *front, const char *path);
/* In a macro's argument, the argument; elsewhere in a macro, its use. */
Location location_of(Front *front, CXSourceLocation location);
/* Where the outermost macro around it is used. */
Location expansion_of(Front *front, CXSourceLocation location);
/* Where it is written, inside a macro's definition too. There is no file on the command line. */
Location spelling_of(Front *front, CXSourceLocation location);
Lexer spelling_lexer(Front *front, CXCursor cursor);
/* The first byte and the end of the cursor's text, macro uses included whole. */
Location begin_of(Front *front, CXCursor cursor);
Location end_of(Front *front, CXCursor cursor);
/* The token, or the whole use of the macro that gives it. */
Span expansion_span(Front *front, CXSourceLocation location);
Span cursor_span(Front *front, CXCursor cursor);
void *place_find(const Table *table, Location at);
void place_put(Arena *arena, Table *table, Location at, const void *value);
bool is_skipped(const Front *front, Location at);
bool function_holds(const Function *function, Location at);
Function *function_at(const Front *front, Location at);

/* parse.c */
bool parse_source(Front *front, CXIndex index, const char *source, Strings command);

/* dialects.c. Flags for libclang. */
Strings dialect_flags(Arena *arena, const Preprocessed *seen);
/* A dialect in which text that parses has the same meaning; empty if there is none. */
Strings older_dialect_flags(Arena *arena, const Preprocessed *seen);
/* NULL unless the file is gcc's <stdatomic.h>. */
const Substitute *readable_atomics_header(Arena *arena, const SeenFile *file);

/* unmodelled.c. Each returns what pragmacc cannot analyse there, or NULL. */
const char *unmodelled_use(Front *front, CXCursor cursor);
/* For what libclang evaluates: a built-in, or with an empty name a `case`. */
const char *unmodelled_constant(Front *front, CXCursor cursor, const char *builtin);
const char *unmodelled_in_function(Front *front, CXCursor definition);

/* bit_fields.c. All concern gcc alone. */
bool is_wide_bit_field(const Front *front, CXCursor declaration);
bool has_type_of_bit_field(Front *front, CXCursor expression);
/* What pragmacc cannot analyse in this operator, or NULL. */
const char *disputed_bit_field(Front *front, const Node *node);

/* types.c */
Type *convert_type(Front *front, CXType type);
Type *cursor_type(Front *front, CXCursor cursor);
/* As a value or a parameter has it: arrays and functions become pointers. */
Type *decayed(Front *front, Type *type);
Type *value_type(Front *front, CXCursor cursor);

/* declarations.c */
void declare_identifiers(Front *front, CXCursor declaration);
Var *variable_of(Front *front, CXCursor declaration);
Function *function_of(Front *front, CXCursor declaration);
/* What the effect summaries need of a variable at file scope. */
void note_global(Front *front, CXCursor declaration);
/* Appends the declaration of the variable and of its pitches. */
void convert_declaration(Front *front, CXCursor declaration, Node *sequence);
/* Appends the extents that a variable-length type evaluates. */
void convert_typedef(Front *front, CXCursor declaration, Node *sequence);
/* C text for the elements of a variable-length level, of which `object` is one. */
const char *count_spelling(Arena *arena, const Type *level, const char *object);
/* Appends the pitches of `level` and those below it. Unless `is_bound`, only a call site can know them. */
void declare_level_pitches(Front *front, CXCursor declaration, const Var *var, Type *level,
                           const char *object, bool is_bound, Node *sequence);
bool lacks_counts(const Type *type);
/* The fixed-size elements in so many rows; NULL if a row's count is not known. */
Node *times_rows(Arena *arena, Node *extent, const Type *row);
/* Gives the variable-length levels of `type` their counts from the extents written in `cursors`. */
bool bind_extents(Front *front, Type *type, Cursors cursors);
void convert_pending_bodies(Front *front);

/* expressions.c, literals.c, statements.c */
Node *convert_expression(Front *front, CXCursor cursor);
Operator binary_operator(enum CXBinaryOperatorKind kind);
Node *convert_literal(Front *front, CXCursor cursor);
/* NULL unless it is an integer constant. */
Node *convert_constant(Front *front, CXCursor cursor);
Node *convert_statement(Front *front, CXCursor cursor);
Node *unsupported(Front *front, CXCursor cursor, const char *what);
/* Enters a level of the tree; false past the limit. */
bool descend(Front *front);
void mark_shared_macros(Node *body);

/* generic.c */
Node *convert_generic(Front *front, CXCursor cursor, Cursors operands);

/* sizes.c */
void note_macro_definition(Front *front, CXCursor definition);
void mark_symbolic(Front *front, CXCursor cursor);
bool is_symbolic(const Front *front, CXCursor cursor);
/* In a unit that is to be rewritten, the macro of one operand that the cursor is; else NULL. */
const char *operand_macro_at(Front *front, CXCursor cursor);
/* These three return NULL if the cursor has nothing to do with sizes. */
const Size *size_at(Front *front, CXCursor cursor);
Node *convert_size_macro(Front *front, CXCursor cursor);
Node *convert_sized_enumerator(Front *front, CXCursor use);
bool measures_sized_array(Front *front, CXCursor size, Cursors operands);
/* The type of a declaration or a cast. */
Type *sized_type(Front *front, CXCursor owner);

/* deferred/survey.c. It comes before any tree is made. */
void survey_deferred(Front *front);

/* deferred/trees.c. Each does nothing, or returns false or NULL, unless a deferred array is concerned. */
void adopt_deferred(Front *front, CXCursor declaration, Var *var);
bool convert_deferred_declaration(Front *front, CXCursor declaration, Var *var, Node *sequence);
Node *convert_resize(Front *front, CXCursor call, Cursors operands);

/* references.c */
void collect_origins(Front *front);

/* expansions.c. The files in which a macro hides a loop from edits, with those uses expanded. */
Substitutes expand_buried_pragmas(const Unit *unit, Preprocessed *seen);

/* prototypes.c */
/* Records the declarations at file scope that no tree may mention, but a pragma may. */
void note_declarations(Front *front);
/* The one whose declaration or definition starts here, or NULL. */
Function *function_declared_at(Front *front, Location at);
/* That of a function whose declaration starts here, below a casper pragma; else NULL. */
struct Prototype *prototype_at(Front *front, const Pragma *pragma, Location at);

/* directives.c */
void locate_pragmas(Front *front);

/* front.c */
/* Deferred arrays have no fallback, so what would keep loops refuses them. */
void distrust_deferred(Front *front, Location at, const char *why);
void report_unreachable(Unit *unit, SeenPragma seen, const char *why);
