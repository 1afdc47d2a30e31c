/* What the start and the end of a rank share. They are linked into the program, and need no MPI. */
#ifndef PRAGMACC_LAUNCHER_H
#define PRAGMACC_LAUNCHER_H

#include "network.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PRAGMACC_UNUSED __attribute__((unused))
/* Each file that has this target brings a copy, and the linker keeps one. */
#define PRAGMACC_ONCE __attribute__((weak))
/* A program that rank 0 starts inherits the launcher's variables, but is no rank. */
#define PRAGMACC_RANK_MARK "PRAGMACC_HAS_RANKS"

/* The rank that the launcher's variables give, or -1. It serves where MPI cannot be asked: in a program that
 * is not linked with it, and before the constructors of shared libraries. */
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

/* Starting MPI alone takes long, and some libraries end the program if they cannot. But MPI too learns of a
 * launcher only through variables, so it is asked if there is any of their families. */
static __inline__ int pragmacc_is_launched(void) {
  static const char *const families[] = {"PMI_",       "PMI2_",    "PMIX_NAMESPACE", "PMIX_SERVER",
                                         "OMPI_COMM_", "MPIRUN_",  "MPI_LOCAL",      "MPIEXEC_PORT",
                                         "FLUX_PMI",   "PALS_APID"};
  char **variable;
  unsigned i;
  if (getenv(PRAGMACC_RANK_MARK)) return 0;
  for (variable = environ; variable && *variable; variable++)
    for (i = 0; i < sizeof families / sizeof *families; i++)
      if (strncmp(*variable, families[i], strlen(families[i])) == 0) return 1;
  return pragmacc_launched_rank() >= 0;
}

/* endings.c: on rank 0, makes every way of ending call `stop` first. */
void pragmacc_watch_endings(pragmacc_stopper *stop, void (*end_job)(void));

#endif
