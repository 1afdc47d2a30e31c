/* Follows a task into the functions that it calls, and notes the variables that it uses. A pointer is
 * followed only from where it is taken, through parameters and variables that nothing else sets. */
#include "analysis/graph/graph.h"
#include "analysis/passes.h"
#include "ir/foreign.h"
#include "ir/print.h"
#include "ir/recursion.h"

typedef enum { PLACE_UNKNOWN, PLACE_OWN, PLACE_NAMED } PlaceKind;

typedef struct {
  PlaceKind kind;
  Var *var;
  int64_t offset;
  const Type *type; /* of what lies there; NULL if the offset is not known */
  bool is_element;
} Place;

typedef struct {
  const Unit *unit;
  Arena *arena;
  TaskEffects effects;
  Table followed; /* functions, each with where its parameters point */
} Walk;

/* The task's statement, or one call. */
typedef struct {
  Walk *walk;
  Node *body;
  bool is_call;
  Table declared, targets;
} Frame;

static void walk_node(Frame *frame, Node *node);
static Place target_of(Frame *frame, Node *pointer);

static void give_reason(const char **reason, const char *text) {
  if (!*reason) *reason = text;
}

static Place anywhere_in(Place place) { return (Place){place.kind, place.var, .is_element = true}; }

/* `how` lacks only the place. */
static void use(Frame *frame, Place place, const Node *node, Touch how) {
  Walk *walk = frame->walk;
  const char **reason = how.by_library ? &walk->effects.why_unknown : &walk->effects.why_unnamed;
  if (place.kind == PLACE_UNKNOWN && !*reason)
    *reason =
        format(walk->arena, "it cannot be told which memory '%s' reaches", node_text(walk->arena, node));
  if (place.kind != PLACE_NAMED || place.var->is_const) return;
  how.var = place.var;
  if (place.type && place.type->size > 0) {
    how.offset = place.offset;
    how.size = place.type->size;
  }
  add_touch(walk->arena, &walk->effects.touches, how);
}

/* Code that is not followed may use a scalar, and nothing more, through its address. */
static void use_from(Frame *frame, Place place, const Node *pointer, Touch how) {
  bool is_scalar = place.type && type_is_scalar(place.type) && !place.is_element;
  use(frame, is_scalar ? place : anywhere_in(place), pointer, how);
}

/* A static of a callee can be compared only by its name, which a pointer to it would not have. */
static void escape(Frame *frame, Place place, const Node *pointer) {
  if (place.kind != PLACE_NAMED || place.var->is_const) return;
  use_from(frame, place, pointer, (Touch){.is_write = true, .is_supposed = true});
  if (place.var->storage == STORAGE_STATIC_LOCAL && frame->is_call)
    give_reason(&frame->walk->effects.why_unknown,
                format(frame->walk->arena, "the address of the static '%s' is handed on", place.var->name));
}

static Place place_of_variable(Frame *frame, Var *var) {
  bool is_own =
      var->storage == STORAGE_AUTOMATIC && (frame->is_call || table_find_pointer(&frame->declared, var));
  if (var->is_thread_local)
    give_reason(&frame->walk->effects.why_tied,
                format(frame->walk->arena, "'%s' is thread-local", var->name));
  return is_own || var->is_size ? (Place){PLACE_OWN} : (Place){PLACE_NAMED, var, 0, var->type};
}

static Place place_of_element(Frame *frame, Node *element) {
  Place place = target_of(frame, KID(element, 0));
  int64_t index = 0;
  for (int i = 1; i < element->kids.count; i++) walk_node(frame, KID(element, i));
  if (!place.type || !node_constant(KID(element, 1), &index) || index < 0 || index > INT32_MAX ||
      element->type->size > INT32_MAX)
    return anywhere_in(place);
  return (Place){place.kind, place.var, place.offset + index * element->type->size, element->type,
                 place.is_element || index > 0};
}

static Place place_of(Frame *frame, Node *lvalue) {
  if (lvalue->kind == NODE_VAR) return place_of_variable(frame, lvalue->var);
  if (lvalue->kind == NODE_INDEX) return place_of_element(frame, lvalue);
  if (lvalue->kind == NODE_UNARY && lvalue->op >= OP_REAL) return place_of(frame, KID(lvalue, 0));
  if (lvalue->kind == NODE_CAST && lvalue->type->kind == TYPE_VLA)
    return anywhere_in(target_of(frame, KID(lvalue, 0)));
  if (lvalue->kind != NODE_MEMBER) {
    walk_node(frame, lvalue);
    return (Place){PLACE_OWN};
  }
  Place place = place_of(frame, KID(lvalue, 0));
  if (!place.type || lvalue->field->bit_width >= 0) return place;
  return (Place){place.kind, place.var, place.offset + lvalue->field->bit_offset / 8, lvalue->type,
                 place.is_element};
}

static Place target_of(Frame *frame, Node *pointer) {
  Node *addressed = node_addressed(pointer);
  if (addressed) {
    Place place = place_of(frame, addressed);
    place.is_element |= type_is_array(addressed->type);
    return place;
  }
  bool moves = pointer->kind == NODE_BINARY && (pointer->op == OP_ADD || pointer->op == OP_SUB);
  if ((moves || pointer->kind == NODE_CAST) && KID(pointer, 0)->type->kind == TYPE_POINTER) {
    for (int i = 1; i < pointer->kids.count; i++) walk_node(frame, KID(pointer, i));
    Place place = target_of(frame, KID(pointer, 0));
    return moves ? anywhere_in(place) : place;
  }
  const Var *var = pointer->kind == NODE_INCREMENT ? KID(pointer, 0)->var : pointer->var;
  const Place *target = var ? table_find_pointer(&frame->targets, var) : NULL;
  if (target) return *target;
  if (pointer->kind == NODE_LITERAL || node_constant(node_without_casts(pointer), &(int64_t){0}))
    return (Place){PLACE_OWN};
  walk_node(frame, pointer->kind == NODE_CAST ? KID(pointer, 0) : pointer);
  return (Place){PLACE_UNKNOWN};
}

static bool is_set_again(const Node *node, const Var *var) {
  if (!node) return false;
  if (ANY(kid, node->kids, is_set_again(kid, var))) return true;
  return is_plain_assignment(node) && KID(node, 0)->var == var;
}

/* Returns whether the variable points there for all its life. */
static bool bind(Frame *frame, const Var *var, Place target) {
  if (target.kind == PLACE_UNKNOWN || var->type->kind != TYPE_POINTER || var->address_taken ||
      var->storage != STORAGE_AUTOMATIC || is_set_again(frame->body, var))
    return false;
  if (target.is_element || node_assigns(frame->body, var)) target = anywhere_in(target);
  table_put_pointer(frame->walk->arena, &frame->targets, var,
                    arena_copy(frame->walk->arena, &target, sizeof target));
  return true;
}

static void walk_declaration(Frame *frame, Node *declaration) {
  Node *value = KID(declaration, 0);
  table_put_pointer(frame->walk->arena, &frame->declared, declaration->var, declaration);
  for (int i = 1; i < declaration->kids.count; i++) walk_node(frame, KID(declaration, i));
  if (!value || value->type->kind != TYPE_POINTER) {
    walk_node(frame, value);
    return;
  }
  Place target = target_of(frame, value);
  if (!bind(frame, declaration->var, target)) escape(frame, target, value);
}

static void check_openmp(Walk *walk, const Function *function) {
  FOR_EACH(pragma, walk->unit->pragmas)
    if (pragma->function == function && needs_own_team(walk->unit, pragma) &&
        (pragma_has_word(pragma, "parallel") || pragma_has_word(pragma, "for")))
      give_reason(&walk->effects.why_tied, format(walk->arena, "'%s' uses an OpenMP team", function->name));
}

/* `call` is NULL where only the function's address is taken. */
static void follow(Frame *caller, Function *function, Node *call) {
  Walk *walk = caller->walk;
  Frame frame = {walk, function->body, .is_call = true};
  Text key = {.arena = walk->arena};
  text_add(&key, "%p", (void *)function);
  for (int i = 1; call && i < call->kids.count; i++) {
    Node *argument = KID(call, i);
    if (argument->type->kind != TYPE_POINTER) {
      walk_node(caller, argument);
      continue;
    }
    Place target = target_of(caller, argument);
    const Var *parameter = i <= function->parameters.count ? function->parameters.items[i - 1] : NULL;
    if (!parameter || !bind(&frame, parameter, target)) {
      escape(caller, target, argument);
      continue;
    }
    const Place *bound = table_find_pointer(&frame.targets, parameter);
    text_add(&key, " %d %p %lld %p", i, (void *)bound->var, (long long)bound->offset,
             (const void *)bound->type);
  }
  if (table_find_name(&walk->followed, key.data)) return;
  table_put_name(walk->arena, &walk->followed, key.data, function);
  check_openmp(walk, function);
  walk_node(&frame, function->prologue);
  walk_node(&frame, function->body);
}

/* Whether it uses no memory of the program's but signgam and what its arguments point to. */
static bool keeps_to_arguments(const Node *call) {
  const Function *callee = node_callee(call);
  return is_contained_kernel(callee) ||
         (callee && callee->library && (callee->effects & EFFECT_SETS_SIGNGAM)) ||
         !(call_effects(call) & (EFFECTS_ON_MEMORY | EFFECT_ENDS_PROGRAM | EFFECT_READS_CLOCK));
}

static void pass_argument(Frame *frame, const Node *call, int position) {
  Node *argument = KID(call, position);
  if (argument->type->kind != TYPE_POINTER) {
    walk_node(frame, argument);
    return;
  }
  Place target = target_of(frame, argument);
  const ForeignKernel *kernel = node_callee(call) ? node_callee(call)->kernel : NULL;
  ArgumentUse how = argument_use(call, position);
  /* As in `memset(&s.first, 0, sizeof s)`, a length may go past the member that is pointed to. */
  if (how.extent == EXTENT_LENGTH) target = anywhere_in(target);
  if (kernel && position <= kernel->prototype->parameters.count) {
    const KernelParameter *parameter = kernel->prototype->parameters.items[position - 1];
    if (parameter->passing == PASS_ARRAY) target = anywhere_in(target);
    if (parameter->passing != PASS_BY_VALUE)
      use_from(frame, target, argument, (Touch){.is_write = !parameter->is_const});
  } else if (!keeps_to_arguments(call)) {
    escape(frame, target, argument);
  } else if (how.access != ARGUMENT_UNUSED) {
    use_from(frame, target, argument,
             (Touch){.is_write = how.access == ARGUMENT_WRITTEN, .by_library = !has_known_extents(call)});
  }
}

static const char *why_call_is_unknown(Arena *arena, const Node *call) {
  const Function *function = node_callee(call);
  if (function && function->is_noreturn) return format(arena, "'%s' may end the program", function->name);
  if (function && function->library && call_stream(call))
    return format(arena, "the stream of '%s' may be one in the program's memory", function->name);
  return why_opaque(arena, function);
}

/* Python may print, and its modules have state. An unknown function may use a stream that it is given. */
static bool does_input_or_output(const Node *call) {
  const Function *function = node_callee(call);
  if (function && function->kernel) return !is_contained_kernel(function);
  for (int i = 1; i < call->kids.count; i++) {
    const Type *type = KID(call, i)->type;
    if (type->kind == TYPE_POINTER && type->base->name && same(type->base->name, "struct _IO_FILE"))
      return true;
  }
  return call_effects(call) & (EFFECT_INPUT_OUTPUT | EFFECT_ENDS_PROGRAM);
}

static void walk_call(Frame *frame, Node *call) {
  Walk *walk = frame->walk;
  Function *function = node_callee(call);
  Effects effects = call_effects(call);
  /* The runtime hands errno on from task to task, so a message may print it. */
  if (function && function->library && (effects & EFFECTS_OF_THREAD) && !(effects & EFFECT_INPUT_OUTPUT))
    give_reason(&walk->effects.why_tied, effects & EFFECT_USES_ERRNO
                                             ? "it uses 'errno'"
                                             : format(walk->arena, "it calls '%s'", function->name));
  if (!has_known_body(function) && !keeps_to_arguments(call))
    give_reason(&walk->effects.why_unknown, why_call_is_unknown(walk->arena, call));
  if (function && function->body && !function->kernel) {
    follow(frame, function, call);
    return;
  }
  if (!function) walk_node(frame, KID(call, 0));
  if (walk->unit->names_signgam && (effects & EFFECT_SETS_SIGNGAM))
    use(frame, place_of_variable(frame, walk->unit->signgam), call, (Touch){.is_write = true});
  walk->effects.does_input_or_output |= does_input_or_output(call);
  walk->effects.uses_hidden_state |= effects & EFFECT_HIDDEN_STATE;
  for (int i = 1; i < call->kids.count; i++) pass_argument(frame, call, i);
}

static void walk_access(Frame *frame, Node *lvalue, bool is_write) {
  Place place = place_of(frame, lvalue);
  if (lvalue->type->is_volatile && place.kind != PLACE_OWN)
    give_reason(&frame->walk->effects.why_unknown, "it uses a volatile object");
  use(frame, place, lvalue, (Touch){.is_write = is_write});
}

/* It may write any operand. */
static void walk_unsupported(Frame *frame, Node *node) {
  Walk *walk = frame->walk;
  give_reason(&walk->effects.why_unknown, format(walk->arena, "pragmacc cannot analyse %s", node->text));
  FOR_EACH(kid, node->kids) {
    walk_node(frame, kid);
    if (kid->kind == NODE_VAR && same(node->text, "'asm'")) walk_access(frame, kid, true);
  }
}

static bool only_compares(const Node *node) {
  return node->kind == NODE_BINARY && node->op != OP_COMMA && node->type->kind != TYPE_POINTER;
}

static void walk_operands(Frame *frame, Node *node) {
  FOR_EACH(kid, node->kids) {
    if (kid && kid == node_target(node))
      walk_access(frame, kid, true);
    else if (kid && kid->type && kid->type->kind == TYPE_POINTER && only_compares(node))
      target_of(frame, kid);
    else
      walk_node(frame, kid);
  }
}

static void walk_node(Frame *frame, Node *node) {
  if (!node) return;
  bool is_bound = node->kind == NODE_VAR && table_find_pointer(&frame->targets, node->var);
  if (is_bound || node_addressed(node))
    escape(frame, target_of(frame, node), node);
  else if (node->kind == NODE_VAR || node->kind == NODE_INDEX || node->kind == NODE_MEMBER)
    walk_access(frame, node, false);
  else if (node->kind == NODE_DECLARE)
    walk_declaration(frame, node);
  else if (node->kind == NODE_CALL)
    walk_call(frame, node);
  else if (node->kind == NODE_UNSUPPORTED)
    walk_unsupported(frame, node);
  else if (node->kind == NODE_FUNCTION && node->function->body)
    follow(frame, node->function, NULL);
  else
    walk_operands(frame, node);
}

TaskEffects effects_of_task(const Unit *unit, Node *statement) {
  Walk walk = {unit, unit->arena};
  walk_node(&(Frame){&walk, statement}, statement);
  return walk.effects;
}
