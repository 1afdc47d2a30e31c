ir_sources = files(
  'clause_inputs.c', 'condition.c', 'construct.c', 'deferred.c', 'device_library.c', 'effects.c', 'foreign.c',
  'formula.c', 'graph.c', 'identity.c', 'intrinsic.c', 'library.c', 'liveness.c', 'nest.c', 'nest_copy.c',
  'nest_forms.c', 'openmp.c', 'pitches.c', 'polynomial.c', 'print_expression.c', 'print_statement.c', 'print_type.c',
  'recursion.c', 'routine.c', 'schedule.c', 'symbol.c', 'symbolic_node.c', 'symbolic_text.c', 'tree.c', 'type.c', 'unit.c',
  'slice/expressions.c', 'slice/lookahead.c', 'slice/slice.c', 'slice/statements.c', 'slice/uses.c',
  'variants.c', 'verdict.c', 'walk.c',
)
