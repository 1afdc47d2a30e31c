/* The uses of a call: a library function's by its signature, a small visible one's by its body. */
#include "plan/offload/resident/run.h"

enum { DEEPEST_CALL = 4 };

/* Beyond the C library's table, since only their arguments are known. */
static const struct {
  const char *names, *signature;
} more_functions[] = {
    {"qsort qsort_r", "vWiiF"},       {"realloc reallocarray", "pW"},
    {"bzero explicit_bzero", "vWi"},  {"sscanf", "irr"},
    {"strdup strndup strnlen", "pr"}, {"strtol strtoul strtoll strtoull strtod strtof strtold", "ire"},
};

/* As in ir/library.h; NULL unless it is known what the function does with its arguments. */
static const char *library_signature(const Function *function) {
  if (!function) return NULL;
  if (function->library) return function->library->signature;
  for (int i = 0; i < COUNT_OF(more_functions) && function->is_system; i++)
    if (word_in(function->name, more_functions[i].names)) return more_functions[i].signature;
  bool only_ends = function->is_system && function->is_noreturn;
  return only_ends ? "vppppp" : starts_with(function->name, "__sync_") ? "?e" : NULL;
}

static bool ends_program(const Function *function) {
  return function && !function->body &&
         word_in(function->name,
                 "exit _exit _Exit quick_exit execl execle execlp execv execve execvp execvpe");
}

bool has_own_text_to_edit(const Unit *unit, const Node *statement) {
  return has_own_text(statement) && unit_can_edit(unit, statement->begin.file);
}

bool can_be_followed(const Unit *unit, const Function *function) {
  const Node *body = function->body;
  return body && !function->problem && !function->is_inline_only && !function->is_system &&
         has_own_text_to_edit(unit, body) && strchr("{<", body->begin.file->text[body->begin.offset]);
}

bool may_launch(const Node *call) {
  const Function *callee = node_callee(call);
  if (library_signature(callee) || (callee && same(callee->name, RESIZE_FUNCTION))) return false;
  if (callee && callee->is_system && call_keeps_to(call, EFFECTS_OF_CONST)) return false;
  return call_effects(call) & (EFFECT_LAUNCHES | EFFECT_UNSEEN);
}

static Node *measured(AffineRun *run, Intrinsic function, Affine pointer) {
  return affine_is_invariant(pointer) ? CALL(run->arena, function, pointer.base) : NULL;
}

/* The length follows the pointer: as a size and a count before a stream, and after the value in memset. With
 * none, the pointer is a block of the heap. */
static Node *length_of(AffineRun *run, const char *signature, int position, Affines arguments) {
  const char *length = strchr(signature + position, CODE_INTEGER);
  if (!length) return measured(run, INTRINSIC_BLOCK_BYTES, arguments.items[position - 1]);
  int first = (int)(length - signature) - 1 + same(length, "ii"), end = first + 1 + same(length, "iiF");
  Affine bytes = end <= arguments.count ? affine_constant(run->arena, 1) : (Affine){0};
  for (int i = first; i < end && bytes.base; i++)
    bytes = affine_multiply(run->arena, bytes, arguments.items[i]);
  return affine_is_invariant(bytes) ? bytes.base : NULL;
}

/* Further arguments are strings to read and numbers to set, unless a format before them is scanned. */
static char code_of(const char *signature, int position, const Type *pointee) {
  bool is_text = pointee->kind == TYPE_INTEGER && pointee->size == 1;
  if (position < (int)strlen(signature)) return signature[position];
  if (is_text) return signature[strlen(signature) - 1] == CODE_READS ? CODE_WRITES : CODE_READS;
  return type_is_scalar(pointee) ? CODE_SETS_ELEMENT : CODE_POINTER;
}

static void call_library(AffineRun *run, Node *call, const char *signature, Affines arguments) {
  FOR_EACH(pointer, arguments) {
    int position = pointer_index + 1;
    const Type *type = KID(call, position)->type;
    if (type->kind != TYPE_POINTER) continue;
    switch (code_of(signature, position, type->base)) {
    case CODE_FORMAT:
    case CODE_READS: claim_bytes(run, pointer, measured(run, INTRINSIC_STRING_BYTES, pointer), false); break;
    case CODE_WRITES: claim_store(run, pointer, NULL, &type_char); break;
    case CODE_READS_BYTES:
      claim_bytes(run, pointer, length_of(run, signature, position, arguments), false);
      break;
    case CODE_WRITES_BYTES:
      claim_store(run, pointer, length_of(run, signature, position, arguments), &type_char);
      break;
    case CODE_SETS_ELEMENT: claim_pointee(run, pointer, type->base); break;
    default: break;
    }
  }
  run->done.has_called |= !node_callee(call)->library && starts_with(node_callee(call)->name, "qsort");
}

bool has_coarse_claim(const AffineRun *run, int first) {
  for (int i = first; i < run->done.claims.count; i++)
    if (run->done.claims.items[i].is_coarse) return true;
  return false;
}

/* A loop may lie under a condition, so outside a loop its uses are better claimed where it stands. */
static bool is_worth_inlining(const AffineRun *run, const Node *call, const Function *callee) {
  return has_known_body(callee) && run->inlined.count < DEEPEST_CALL && callee != run->writer &&
         !CONTAINS(run->inlined, callee) && call->kids.count - 1 == callee->parameters.count &&
         !may_launch(call) &&
         (run->loops > 0 || !node_contains_kind(callee->body, NODE_LOOP) ||
          !can_be_followed(run->unit, callee));
}

static Affine run_body(AffineRun *run, Node *body) {
  Nodes all = nodes_under(run->arena, body);
  int returns = 0;
  FOR_EACH(node, all) returns += node->kind == NODE_RETURN;
  if (returns == 0 || (returns == 1 && LAST(body->kids)->kind == NODE_RETURN)) return run_node(run, body);
  run_branch(run, body);
  return (Affine){0};
}

/* Returns false, with nothing done, if the callee had better say what it uses itself. */
static bool try_inlining(AffineRun *run, Function *callee, Affines arguments, Affine *result) {
  Progress before = run->done;
  FOR_EACH(parameter, callee->parameters) {
    PUSH_UNIQUE(run->arena, run->declared, parameter);
    bind_value(run, parameter, arguments.items[parameter_index], NULL);
  }
  PUSH(run->arena, run->inlined, callee);
  run_node(run, callee->prologue);
  *result = run_body(run, callee->body);
  run->inlined.count--;
  if (!has_coarse_claim(run, before.claims.count) || !can_be_followed(run->unit, callee)) return true;
  run->done = before;
  return false;
}

/* For code that is not visible, the user must write the moves. */
static void call_out(AffineRun *run, Node *call, int first_argument) {
  Function *callee = node_callee(call);
  if (callee && !callee->body && callee->is_system && call_keeps_to(call, EFFECTS_OF_CONST)) return;
  run->done.has_called = run->done.may_skip = true;
  if (may_launch(call)) {
    run->done.launches += run->loops > 0 ? 2 : 1;
    for (int i = first_argument; i < run->done.claims.count; i++)
      run->done.claims.items[i].is_argument = true;
  }
  if (!callee || !callee->body) return;
  if (can_be_followed(run->unit, callee))
    PUSH_UNIQUE(run->arena, run->done.callees, callee);
  else if (!callee->is_system || node_passes_pointer(call))
    claim_everything(run, true);
}

Affine run_call_node(AffineRun *run, Node *node) {
  Function *callee = node_callee(node);
  int first_argument = run->done.claims.count;
  Affine result = {0};
  run_node(run, KID(node, 0));
  Affines arguments = run_operands(run, node, 1);
  if (ends_program(callee) && run->branches == 0) claim_everything(run, false);
  run->done.reads_clock |= callee && callee->library && (callee->effects & EFFECT_READS_CLOCK);
  if (library_signature(callee))
    call_library(run, node, library_signature(callee), arguments);
  else if (is_worth_inlining(run, node, callee) && try_inlining(run, callee, arguments, &result))
    return result;
  else
    call_out(run, node, first_argument);
  return (Affine){0};
}
