/* Only rank 0 may run any of the program, so the other ranks leave before its first constructor: to serve
 * rank 0, or for good if no loop was built for them. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "launcher.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* A static program has no libraries to prepare, and must not be made to link the loader. */
#pragma weak dladdr
#pragma weak dlopen
#pragma weak dlsym

/* Each file that was transformed for this target defines it. It returns only on rank 0, or without MPI. */
extern void pragmacc_start_mpi(void) __attribute__((weak));

/* The runtime has started MPI before the program could, and only one rank runs the program. */
#define REFUSE(function, parameters)                                                                         \
  int function parameters;                                                                                   \
  PRAGMACC_ONCE int function parameters {                                                                    \
    fputs("pragmacc: error: this program calls MPI itself, so it cannot have the target mpi; build it for "  \
          "cpu or cuda with PRAGMACC_CC=mpicc\n",                                                            \
          stderr);                                                                                           \
    exit(1);                                                                                                 \
  }
REFUSE(MPI_Init, (PRAGMACC_UNUSED int *argc, PRAGMACC_UNUSED char ***argv))
REFUSE(MPI_Init_thread, (PRAGMACC_UNUSED int *argc, PRAGMACC_UNUSED char ***argv,
                         PRAGMACC_UNUSED int required, PRAGMACC_UNUSED int *provided))

static void part_ranks(void) {
  int saved_errno = errno;
  if (pragmacc_start_mpi) pragmacc_start_mpi();
  if (pragmacc_is_launched()) {
    if (pragmacc_launched_rank() > 0) _exit(0);
    setenv(PRAGMACC_RANK_MARK, "1", 1);
  }
  errno = saved_errno;
}

/* The first of a program's or a library's constructors. */
static void (*first_constructor)(void) __attribute__((used, section(".init_array.00000"))) = part_ranks;

/* Only a program may have a function that runs before the constructors of all libraries. */
#if defined(PRAGMACC_STARTS_PROGRAM) || !defined(__PIC__) || defined(__PIE__)

/* Opening a library runs its constructors, and those of the libraries that it needs. */
static void prepare_library_of(const char *function) {
  Dl_info found;
  void *address = dlsym && dladdr && dlopen ? dlsym(RTLD_NEXT, function) : NULL;
  if (address && dladdr(address, &found)) dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
}

/* Rank 0 starts MPI later, from the constructor: glibc cannot go on from here once MPI has loaded its
 * plugins. The C library has not set `environ` yet. */
static void start_early(PRAGMACC_UNUSED int argc, PRAGMACC_UNUSED char **argv, char **variables) {
  if (!environ) environ = variables;
  if (!pragmacc_is_launched() || pragmacc_launched_rank() <= 0) return;
  prepare_library_of("setenv");
  prepare_library_of("omp_get_max_threads");
  prepare_library_of("PMPI_Init_thread");
  prepare_library_of("cudaLaunchKernel");
  part_ranks();
}

static void (*before_libraries)(int, char **, char **)
    __attribute__((used, section(".preinit_array"))) = start_early;

#endif

#ifdef PRAGMACC_STARTS_PROGRAM

/* This file is also an archive, which is named in the links of programs and of shared libraries alike. Only a
 * program refers to __libc_start_main, so the linker's --wrap of that name brings it into programs alone. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
typedef int main_starter(void *, void *, void *, void *, void *, void *, void *);
main_starter __real___libc_start_main, __wrap___libc_start_main;

int __wrap___libc_start_main(void *a, void *b, void *c, void *d, void *e, void *f, void *g) {
  return __real___libc_start_main(a, b, c, d, e, f, g);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

#endif
