/* The CUDA toolkit and MPI, which are found when they are needed. */
#pragma once

#include "base/text.h"

/* From CUDA_HOME, else from PATH; NULL if it is not there. */
const char *find_nvcc(Arena *arena);
/* What a link needs. Empty if the toolchain is missing. */
Strings cuda_link_words(Arena *arena);
Strings mpi_link_words(Arena *arena);
/* The command of MPI's C compiler: MPICC, else mpicc. */
const char *mpi_compiler(void);
