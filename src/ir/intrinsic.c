#include "base/text.h"
#include "ir/tree.h"

enum { NOT_CALLED = -1, ANY_ARITY = -2 };

/* The last two are the type of the first argument, and what that points to. */
typedef enum { RESULT_VOID, RESULT_INT, RESULT_INDEX, RESULT_FIRST, RESULT_POINTEE } Result;

static const struct {
  const char *spelling;
  Result result;
  int arity;
} intrinsics[] = {
#define INTRINSIC(name, ...) {__VA_ARGS__},
#include "ir/intrinsics.def"
#undef INTRINSIC
};

Node *node_intrinsic(Arena *arena, Intrinsic intrinsic, int value) {
  Result result = intrinsics[intrinsic].result;
  return NEW(arena, Node, .kind = NODE_INTRINSIC, .intrinsic = intrinsic, .value = value,
             .type = result == RESULT_INDEX ? &type_index
                     : result == RESULT_INT ? &type_int
                                            : &type_void);
}

Node *node_intrinsic_call(Arena *arena, Node *call, Intrinsic intrinsic) {
  Result result = intrinsics[intrinsic].result;
  KID(call, 0) = node_intrinsic(arena, intrinsic, 0);
  call->type = result == RESULT_FIRST     ? KID(call, 1)->type
               : result == RESULT_POINTEE ? KID(call, 1)->type->base
                                          : KID(call, 0)->type;
  return call;
}

bool node_is_intrinsic_call(const Node *node, Intrinsic intrinsic) {
  return node->kind == NODE_CALL && KID(node, 0)->kind == NODE_INTRINSIC &&
         KID(node, 0)->intrinsic == intrinsic;
}

bool intrinsic_takes(Intrinsic intrinsic, int arguments) {
  return intrinsics[intrinsic].arity == ANY_ARITY || intrinsics[intrinsic].arity == arguments;
}

const char *intrinsic_text(Arena *arena, const Node *node) {
  return format(arena, intrinsics[node->intrinsic].spelling, (int)node->value);
}
