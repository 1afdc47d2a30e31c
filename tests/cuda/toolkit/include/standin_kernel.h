/* What the templates of the stand-in's headers call in its library. */
#ifndef STANDIN_KERNEL_H
#define STANDIN_KERNEL_H

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C" {
#endif

struct standin_kernel {
  void (*call)(const struct standin_kernel *kernel); /* runs one thread */
  void (*function)(void);
  char *parameters;
  size_t parameter_bytes;
  int is_registered; /* its file's constructor has run */
};

cudaError_t standin_launch(const struct standin_kernel *kernel, const dim3 *grid, const dim3 *block,
                           size_t shared_bytes, cudaStream_t stream);

/* Lets kernels use the static data of a .cu file. */
void standin_add_statics(const char *start, const char *end);

/* Waits for the block, and counts the threads whose vote is not zero. */
int standin_sync_block(int vote);
void standin_sync_warp(unsigned mask);
/* Waits for the lanes of the mask, and returns what the source lane offered. */
unsigned long long standin_shuffle(unsigned mask, unsigned long long offer, int source_lane);
int standin_lane(void);

/* Checks the address. No other thread runs until this one waits, so plain code is atomic. */
void standin_atomic_access(void *address, size_t bytes);

#ifdef __cplusplus
}
#endif
#endif
