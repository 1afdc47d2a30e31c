#include "analysis/effects/effects.h"
#include "analysis/queries.h"

#include <math.h>

/* C allows these to set errno, and no library does. */
#define SETS_NOTHING "lrint llrint lround llround logb significand"
#define ROUNDS_AND_SETS_NOTHING "atan tanh asinh cbrt"
#define SETS_DOMAIN "sqrt acos asin acosh cos sin tan sincos fmod remainder drem ilogb"
#define SETS_RANGE                                                                                           \
  "exp exp2 exp10 pow10 expm1 cosh sinh hypot cabs atan2 carg ldexp scalbn scalbln erf erfc fdim nextafter " \
  "nexttoward lgamma gamma lgamma_r"
#define IS_EXACT "sqrt fmod remainder drem ilogb ldexp scalbn scalbln fdim nextafter nexttoward"

typedef struct {
  Arena *arena;
  bool has_math_errno;
  Table visited;
} Summariser;

static bool is_constant(Node *node, double *value) {
  int64_t integer;
  char *end;
  node = node_without_implicit_casts(node);
  if (node_constant(node, &integer)) {
    *value = (double)integer;
    return true;
  }
  if (node->kind != NODE_LITERAL || node->type->kind != TYPE_FLOATING) return false;
  *value = strtod(node->text, &end);
  return end > node->text && !end[strspn(end, "fFlL")];
}

/* A domain error needs a negative base and a fractional exponent. */
static unsigned errors_of_power(const Node *call) {
  double base, exponent;
  bool is_fixed = is_constant(KID(call, 2), &exponent);
  if (is_fixed && exponent == 2) return CALLS_SQUARE;
  bool is_whole = type_is_integer(node_without_implicit_casts(KID(call, 2))->type) ||
                  (is_fixed && fabs(exponent) < INT32_MAX && exponent == (int)exponent);
  if (is_whole || (is_constant(KID(call, 1), &base) && base > 0)) return CALLS_SET_RANGE;
  return is_fixed && exponent > 0 && exponent < 1 ? CALLS_SET_DOMAIN : CALLS_SET_ANY;
}

static unsigned errors_of_libm(const Node *call, const char *name) {
  if (is_math_function(name, ROUNDS_AND_SETS_NOTHING)) return 0;
  if (is_math_function(name, SETS_DOMAIN)) return CALLS_SET_DOMAIN;
  if (is_math_function(name, SETS_RANGE)) return CALLS_SET_RANGE;
  return is_math_function(name, "pow") && call->kids.count == 3 ? errors_of_power(call) : CALLS_SET_ANY;
}

static unsigned summarise_libm(const Summariser *summariser, const Node *call, const Function *callee) {
  if (!(call_effects(call) & EFFECT_SETS_ERRNO) || is_math_function(callee->name, SETS_NOTHING)) return 0;
  unsigned errors = errors_of_libm(call, callee->name);
  bool rounds = errors != CALLS_SQUARE && !is_math_function(callee->name, IS_EXACT);
  return (summariser->has_math_errno || !is_library_math(callee) ? errors : 0) | (rounds ? CALLS_ROUND : 0);
}

static unsigned summarise(Summariser *summariser, Node *code);

static unsigned summarise_call(Summariser *summariser, const Node *call) {
  const Function *callee = node_callee(call);
  if (KID(call, 0)->kind == NODE_INTRINSIC) return 0;
  if (callee && callee->library && call_keeps_to(call, EFFECTS_OF_MATH | EFFECTS_ON_ARGUMENTS))
    return summarise_libm(summariser, call, callee);
  if (callee && (callee->is_noreturn || (callee->library && !(call_effects(call) & EFFECT_SETS_ERRNO))))
    return CALLS_GO_DEEP;
  if (!callee || !has_known_body(callee)) {
    bool only_reads = call_keeps_to(call, EFFECTS_OF_PURE) && !call_keeps_to(call, EFFECTS_OF_CONST);
    return CALLS_GO_DEEP | CALLS_SET_ANY | (only_reads ? CALLS_READ_UNSEEN : 0);
  }
  unsigned inner = is_first_visit(summariser->arena, &summariser->visited, callee)
                       ? summarise(summariser, callee->body)
                       : 0;
  return CALLS_GO_DEEP | inner;
}

static unsigned summarise(Summariser *summariser, Node *code) {
  unsigned summary = 0;
  FOR_EACH_OF(node, nodes_under(summariser->arena, code))
    if (node->kind == NODE_CALL) summary |= summarise_call(summariser, node);
  return summary;
}

unsigned summarise_calls(Arena *arena, Node *code, bool has_math_errno) {
  return summarise(&(Summariser){arena, has_math_errno}, code);
}
