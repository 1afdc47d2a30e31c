/* C types, with typedefs, enums and all qualifiers but volatile resolved. */
#pragma once

#include "base/vec.h"

typedef struct Type Type;
typedef struct Node Node;

typedef enum {
  TYPE_VOID,
  TYPE_BOOL,
  TYPE_INTEGER,
  TYPE_FLOATING,
  TYPE_COMPLEX,
  TYPE_POINTER,
  TYPE_ARRAY,
  TYPE_VLA, /* arithmetic on pointers to one counts in its fixed-size elements: pitches are explicit in the
               tree */
  TYPE_RECORD,
  TYPE_FUNCTION,
  TYPE_UNSUPPORTED,
} TypeKind;

typedef struct {
  const char *name; /* empty for an anonymous member */
  Type *type;
  const Type *record;
  int64_t bit_offset;
  int bit_width; /* -1 unless a bit-field */
} Field;

struct Type {
  TypeKind kind;
  const char *name; /* its C spelling; NULL for derived types and for records that file scope cannot name */
  int64_t size, alignment;
  bool is_unsigned, is_volatile, is_union;
  bool is_variadic, has_prototype;
  bool has_special_layout; /* a record whose members alone do not give its offsets and size */
  Type *base;              /* pointee, element or result */
  int64_t length;          /* TYPE_ARRAY, and a level of a size macro; -1 if unknown */
  Node *count;             /* TYPE_VLA: its fixed-size elements */
  VEC(Field *) fields;
  VEC(Type *) parameters;
};

extern Type type_void, type_char, type_int, type_double;
/* Wide enough for any subscript; generated code counts in it. */
extern Type type_index;

Type *type_pointer_to(Arena *arena, Type *base);
/* The unsigned integer type of this size. */
Type *type_unsigned(int64_t size);
/* The type without its variable-length dimensions. */
Type *type_fixed_element(Type *type);
/* What arithmetic on this pointer counts in. */
Type *type_pointee(const Type *pointer);

bool type_is_integer(const Type *type);
bool type_is_floating(const Type *type); /* real or complex */
bool type_is_array(const Type *type);
/* Whether it has a variable-length level that C has as a fixed one, of a size macro. */
bool type_has_sized_level(const Type *type);
bool type_is_scalar(const Type *type);
/* Whether it is a pointer, or has one among its members or elements. */
bool type_holds_pointer(const Type *type);
/* Whether CUDA C++ has it, or lays out a record with the same members alike. Pointers are not followed. */
bool type_is_portable(const Type *type);
bool type_equal(const Type *a, const Type *b);
/* Whether every value of the arithmetic type `from` is also one of `to`. */
bool type_holds(const Type *to, const Type *from);
/* The limits of an integer type, cut to those of int64_t. */
int64_t type_minimum(const Type *type);
int64_t type_maximum(const Type *type);
static inline int64_t rounded_up(int64_t size, int64_t unit) { return (size + unit - 1) / unit * unit; }
