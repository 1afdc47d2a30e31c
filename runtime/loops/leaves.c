/* Calls a leaf so that what it does to errno and the flags is logged. */
#include "loops.h"

pragmacc_leaf *pragmacc_find_best_leaf(pragmacc_site *site) {
  int level = pragmacc_get_settings()->vector_level;
  if (level == 2 && pragmacc_avx512_kernels_are_fused()) level--;
  while (!site->leaves[level]) level--;
  __atomic_store_n(&site->best_leaf, site->leaves[level], __ATOMIC_RELAXED);
  return site->leaves[level];
}

void pragmacc_visit_leaf(const pragmacc_kernel_call *call, const pragmacc_box *box, void *partial) {
  pragmacc_position position;
  pragmacc_visit visit;
  int axis;
  position.at[0] = call->launch;
  for (axis = 0; axis < PRAGMACC_AXES; axis++) position.at[axis + 1] = box->first[axis];
  pragmacc_start_visit(&visit, call->flags & PRAGMACC_ALL_STATUS, call->log->first);
  call->leaf(call->environment, box, partial);
  pragmacc_log_status(call->log, pragmacc_end_visit(&visit), &position);
}

void pragmacc_call_leaf_by_rows(const pragmacc_kernel_call *call, const pragmacc_box *box,
                                const pragmacc_int *trips) {
  int cuts_inner = box->count[2] < trips[2];
  pragmacc_box row;
  if (!cuts_inner && box->count[1] >= trips[1]) {
    pragmacc_call_leaf(call, box, 0);
    return;
  }
  row = *box;
  row.count[0] = 1;
  if (cuts_inner) row.count[1] = 1;
  for (; row.first[0] < box->first[0] + box->count[0]; row.first[0]++)
    for (row.first[1] = box->first[1]; row.first[1] < box->first[1] + box->count[1];
         row.first[1] += row.count[1])
      pragmacc_visit_leaf(call, &row, 0);
}
