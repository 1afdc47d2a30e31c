plan_sources = files(
  'classify.c', 'cost.c', 'trees.c', 'gpu/device_code.c', 'gpu/device_errors.c', 'gpu/kernels.c',
  'gpu/panels.c', 'gpu/registers.c', 'group/fusion.c', 'group/groups.c', 'group/host_expressions.c',
  'group/host_statements.c', 'group/levels.c', 'group/obstacles.c', 'group/outlining.c', 'group/postponed.c',
  'group/unannotated.c', 'nest/boxes.c', 'nest/choose.c', 'nest/choose_lanes.c', 'nest/contraction.c',
  'nest/edges.c', 'nest/footprints.c', 'nest/forwarding.c', 'nest/jam.c', 'nest/lane_code.c', 'nest/lanes.c',
  'nest/launch.c', 'nest/lower.c', 'nest/parts.c', 'nest/vectors.c', 'nest/views.c', 'nest/wavefront.c',
  'offload/identity.c', 'offload/offload.c', 'offload/placement.c', 'offload/portability.c',
  'offload/resident/calls.c', 'offload/resident/groups.c', 'offload/resident/memory.c',
  'offload/resident/scopes.c', 'offload/resident/statements.c', 'offload/resident/uses.c',
  'offload/resident/values.c', 'tasks/batches.c', 'tasks/edges.c', 'tasks/lifted_calls.c', 'tasks/locals.c',
  'tasks/moving.c', 'tasks/recursion.c',
)
