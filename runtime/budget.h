/* How much memory the program may take. */
#ifndef PRAGMACC_BUDGET_H
#define PRAGMACC_BUDGET_H

#include "internal.h"

/* The bytes in PRAGMACC_MEMORY, or 0 if it is not set. A bad value ends the program. */
pragmacc_int pragmacc_users_memory(void);
/* The host's available RAM, within the limits of the cgroup and of `ulimit -v`. /proc and /sys are looked for
 * under `root`, which is empty for this machine's own. */
pragmacc_int pragmacc_available_memory(const char *root);
/* Gives the free bytes of the GPU that the program's loops are for. NULL if they are for none. */
typedef pragmacc_int pragmacc_gauge(void);
extern pragmacc_gauge *pragmacc_device_gauge;
/* What `dace fit` may fill. */
pragmacc_int pragmacc_memory_budget(void);

#endif
