#include "tests/unit/fixture.h"

#include "base/text.h"
#include "ir/walk.h"

SUITE_WITH_ARENA(effects);

static Type *function_type(Type *result, Type *parameter) {
  Type *type = NEW(arena, Type, TYPE_FUNCTION, .base = result, .has_prototype = parameter != NULL);
  if (parameter) PUSH(arena, type->parameters, parameter);
  return type;
}

Test(effects, a_declaration_is_the_librarys_only_with_its_type) {
  Type *real = function_type(&type_double, &type_double);
  cr_assert(library_function("sqrt", real, true));
  cr_assert(library_function("sqrt", function_type(&type_double, NULL), true));
  cr_assert_not(library_function("sqrt", function_type(&type_double, &type_int), true));
  cr_assert_not(library_function("sqrtf", real, false));
  cr_assert_not(library_function("div", function_type(&type_double, &type_int), false));
}

Test(effects, names_that_old_programs_define_need_a_system_header) {
  static const char *const names[] = {"round", "erf", "gamma", "y1"};
  Type *real = function_type(&type_double, &type_double);
  for (int i = 0; i < COUNT_OF(names); i++) {
    cr_assert(library_function(names[i], real, false), "%s", names[i]);
    cr_assert_not(library_function(names[i], real, true), "%s", names[i]);
  }
}

static Node *printf_call(Node *format_argument) {
  Type *text = type_pointer_to(arena, &type_char);
  Function *function = NEW(arena, Function, "printf", function_type(&type_int, text));
  function->library = library_function(function->name, function->type, false);
  function->effects = library_effects(function->library);
  return NODE(arena, NODE_CALL, &type_int, NEW(arena, Node, NODE_FUNCTION, .function = function),
              format_argument, node_var(arena, var_new(arena, "p", type_pointer_to(arena, &type_int))));
}

Test(effects, printf_writes_exactly_when_its_format_counts) {
  static const char *const harmless[] = {"n", "%%", "%%n", "%d", "%5.2f", "%s", "%%%%", "\\n", " ", "%1$ld"};
  static const char *const counting[] = {"%n", "%ln", "%hhn", "%1$n", "%zn"};
  for (int round = 0; round < 2000; round++) {
    Text format_text = {.arena = arena};
    bool counts = false;
    for (int pieces = random_below(6); pieces > 0; pieces--) {
      bool is_counting = random_below(8) == 0;
      text_add(&format_text, "%s", is_counting ? RANDOM_OF(counting) : RANDOM_OF(harmless));
      counts |= is_counting;
    }
    const char *literal = format(arena, "\"%s\"", text_string(&format_text));
    Node *call = printf_call(node_literal(arena, type_pointer_to(arena, &type_char), literal));
    cr_assert_eq(argument_use(call, 2).access, counts ? ARGUMENT_WRITTEN : ARGUMENT_READ, "%s", literal);
  }
}

Test(effects, a_format_in_a_variable_may_count) {
  Node *call = printf_call(node_var(arena, var_new(arena, "format", type_pointer_to(arena, &type_char))));
  cr_assert(call_effects(call) & EFFECT_WRITES_ARGUMENTS);
}
