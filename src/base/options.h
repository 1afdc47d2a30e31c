/* What the user asked of pragmacc itself, as opposed to the real compiler. */
#pragma once

#include "base/arena.h"

typedef enum { TARGET_CPU, TARGET_SERIAL, TARGET_CUDA, TARGET_MPI, TARGET_MPI_CUDA } Target;

#define TARGET_NAMES "cpu, serial, cuda, mpi and mpi+cuda"

/* A bit for it, and for each target whose code it needs. */
static inline unsigned target_bits(Target target) {
  return 1U << target | (target == TARGET_MPI_CUDA ? 1U << TARGET_MPI | 1U << TARGET_CUDA : 0);
}

typedef struct {
  Target target;
  bool strict, verify;
  const char *keep;         /* folder that receives the generated sources, or NULL */
  const char *tuned_params; /* the file of variants, or NULL */
  const char *nvcc_flags;   /* words for nvcc, or NULL */
  const char *dump;         /* the pass whose result is printed, or NULL */
} Options;

const char *target_name(Target target);
bool target_from_name(const char *name, Target *target);
