/* The files that go with generated C. */
#pragma once

#define CUDA_HEADER "pragmacc_cuda.cuh"
#define MPI_FILE "pragmacc_mpi.c"
/* Generated C refers to its auxiliary units by names that start so. */
#define KERNELS_SYMBOL "pragmacc_kernels_"
#define NETWORK_SYMBOL "pragmacc_mpi_3"
#define START_SYMBOL "pragmacc_start_mpi"
#define BINDING_SYMBOL "pragmacc_binding_"
