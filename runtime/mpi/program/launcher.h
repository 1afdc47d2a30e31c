/* What the start and the end of a rank share. They are linked into the program, and need no MPI. */
#ifndef PRAGMACC_LAUNCHER_H
#define PRAGMACC_LAUNCHER_H

#include "network.h"

#include <stdlib.h>

#define PRAGMACC_UNUSED __attribute__((unused))
/* Each file that has this target brings a copy, and the linker keeps one. */
#define PRAGMACC_ONCE __attribute__((weak))
/* A program that rank 0 starts inherits the launcher's variables, but is no rank. */
#define PRAGMACC_RANK_MARK "PRAGMACC_HAS_RANKS"

/* The rank that the launcher's variables give, or -1. */
static __inline__ long pragmacc_launched_rank(void) {
  static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",    "PMI_ID",
                                      "MV2_COMM_WORLD_RANK",  "MPIRUN_RANK", "ALPS_APP_PE", "PALS_RANKID"};
  unsigned i;
  for (i = 0; i < sizeof names / sizeof *names; i++) {
    const char *value = getenv(names[i]);
    if (value) return strtol(value, NULL, 10);
  }
  return -1;
}

/* Some launchers say only how to reach them. */
static __inline__ int pragmacc_is_launched(void) {
  return !getenv(PRAGMACC_RANK_MARK) && (pragmacc_launched_rank() >= 0 || getenv("PMI_PORT") ||
                                         getenv("PMI_FD") || getenv("PMI_SIZE") || getenv("PMIX_NAMESPACE"));
}

/* endings.c: on rank 0, makes every way of ending call `stop` first. */
void pragmacc_watch_endings(pragmacc_stopper *stop, void (*end_job)(void));

#endif
