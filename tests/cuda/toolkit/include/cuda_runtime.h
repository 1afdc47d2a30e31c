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
  static constexpr size_t count = sizeof...(Parameters);

  // Of a parameter among the others. That of `count` is their end.
  static constexpr size_t offset(size_t index) {
    const size_t sizes[] = {sizeof(Parameters)..., 0}, alignments[] = {alignof(Parameters)..., 1};
    size_t at = 0;
    for (size_t i = 0; i < index; i++)
      at = (at + sizes[i] + alignments[i + 1] - 1) / alignments[i + 1] * alignments[i + 1];
    return at;
  }

  template <size_t Index> static constexpr size_t offset_of = offset(Index);

  template <size_t... Index> struct caller {
    static void pack(char *parameters, void **arguments) {
      (memcpy(parameters + offset_of<Index>, arguments[Index], sizeof(Parameters)), ...);
    }

    // The parameters are in host memory, which only this function may read for a thread.
    STANDIN_UNCHECKED static void call(const standin_kernel *kernel) {
      ((void (*)(Parameters...))kernel->function)(*(Parameters *)(kernel->parameters + offset_of<Index>)...);
    }
  };
};

template <class Signature, size_t Count, size_t... Index>
struct caller_of : caller_of<Signature, Count - 1, Count - 1, Index...> {};
template <class Signature, size_t... Index>
struct caller_of<Signature, 0, Index...> : Signature::template caller<Index...> {};

// bin/nvcc gives the sections these names, and the linker marks their ends.
extern "C" __attribute__((weak, visibility("hidden"))) const char __start_standin_data[],
    __stop_standin_data[], __start_standin_bss[], __stop_standin_bss[], __start_standin_rodata[],
    __stop_standin_rodata[];

static bool is_registered;

} // namespace standin

// nvcc gives each file a constructor of this name.
__attribute__((constructor)) static void __sti____cudaRegisterAll() {
  using namespace standin;
  standin_add_statics(__start_standin_data, __stop_standin_data);
  standin_add_statics(__start_standin_bss, __stop_standin_bss);
  standin_add_statics(__start_standin_rodata, __stop_standin_rodata);
  is_registered = true;
}

template <class... Parameters>
static cudaError_t cudaLaunchKernel(void (*function)(Parameters...), dim3 grid, dim3 block, void **arguments,
                                    size_t shared_bytes = 0, cudaStream_t stream = 0) {
  using signature = standin::signature<Parameters...>;
  using caller = standin::caller_of<signature, signature::count>;
  constexpr size_t bytes = signature::offset(signature::count);
  char parameters[bytes + 1];
  caller::pack(parameters, arguments);
  standin_kernel kernel = {caller::call, (void (*)())function, parameters, bytes, standin::is_registered};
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
