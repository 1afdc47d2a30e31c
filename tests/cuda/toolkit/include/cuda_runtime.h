/* The stand-in's version of the header that nvcc includes by itself. */
#ifndef STANDIN_CUDA_RUNTIME_H
#define STANDIN_CUDA_RUNTIME_H

#include "cuda_runtime_api.h"

#if defined __cplusplus && defined __CUDACC__
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "standin_device.h"
#include "standin_math.h"

namespace standin {

template <class... Parameters> struct signature {
  template <size_t... Index> struct caller {
    // The arguments are in host memory, which only this function may read for a thread.
    STANDIN_UNCHECKED static void call(const standin_kernel *kernel) {
      ((void (*)(Parameters...))kernel->function)(*(Parameters *)kernel->arguments[Index]...);
    }
  };

  static size_t bytes() {
    const size_t sizes[] = {0, sizeof(Parameters)...}, alignments[] = {1, alignof(Parameters)...};
    size_t total = 0;
    for (size_t i = 0; i <= sizeof...(Parameters); i++)
      total = (total + alignments[i] - 1) / alignments[i] * alignments[i] + sizes[i];
    return total;
  }
};

template <class Signature, size_t Count, size_t... Index>
struct caller_of : caller_of<Signature, Count - 1, Count - 1, Index...> {};
template <class Signature, size_t... Index>
struct caller_of<Signature, 0, Index...> : Signature::template caller<Index...> {};

// bin/nvcc gives the sections these names, and the linker marks their ends.
#define STANDIN_SECTION(name)                                                                                \
  extern "C" __attribute__((weak, visibility("hidden"))) const char __start_##name[], __stop_##name[];       \
  __attribute__((constructor(101))) static void add_##name() {                                               \
    standin_add_statics(__start_##name, __stop_##name);                                                      \
  }
STANDIN_SECTION(standin_data)
STANDIN_SECTION(standin_bss)
STANDIN_SECTION(standin_rodata)

} // namespace standin

template <class... Parameters>
static cudaError_t cudaLaunchKernel(void (*function)(Parameters...), dim3 grid, dim3 block, void **arguments,
                                    size_t shared_bytes = 0, cudaStream_t stream = 0) {
  using signature = standin::signature<Parameters...>;
  standin_kernel kernel = {standin::caller_of<signature, sizeof...(Parameters)>::call, (void (*)())function,
                           arguments, signature::bytes()};
  return standin_launch(&kernel, &grid, &block, shared_bytes, stream);
}

template <class T> static cudaError_t cudaMalloc(T **pointer, size_t bytes) {
  return cudaMalloc((void **)(void *)pointer, bytes);
}

template <class T> static cudaError_t cudaMallocHost(T **pointer, size_t bytes) {
  return cudaMallocHost((void **)(void *)pointer, bytes);
}
#endif
#endif
