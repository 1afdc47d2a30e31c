ir_sources = files(
  'clause_inputs.c', 'condition.c', 'deferred.c', 'effects.c', 'foreign.c', 'formula.c', 'graph.c',
  'identity.c', 'library.c', 'liveness.c', 'nests.c', 'outcome.c', 'pattern.c', 'pitches.c', 'polynomial.c',
  'print_expression.c', 'print_statement.c', 'print_type.c', 'recursion.c', 'symbol.c', 'symbolic_node.c',
  'tree.c', 'type.c', 'unit.c', 'variants.c', 'walk.c',
)
