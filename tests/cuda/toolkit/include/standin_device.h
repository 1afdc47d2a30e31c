/* CUDA's keywords, indices, barriers, shuffles and atomics. */
#ifndef STANDIN_DEVICE_H
#define STANDIN_DEVICE_H

#include "standin_kernel.h"

#define __global__
#define __device__
#define __host__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
// One block runs at a time, on the host thread that launched it.
#define __shared__ thread_local

#define STANDIN_UNCHECKED __attribute__((no_sanitize("thread"), noinline))

// Constant as any one thread sees them: the library sets them at each switch.
extern "C" const uint3 threadIdx, blockIdx, blockDim, gridDim;
constexpr int warpSize = 32;

inline void __syncthreads() { standin_sync_block(0); }
inline int __syncthreads_count(int vote) { return standin_sync_block(vote); }
inline int __syncthreads_or(int vote) { return standin_sync_block(vote) != 0; }
inline int __syncthreads_and(int vote) { return standin_sync_block(!vote) == 0; }
inline void __syncwarp(unsigned mask = ~0U) { standin_sync_warp(mask); }
inline void __threadfence() { __asm__ volatile("" ::: "memory"); }
inline void __threadfence_block() { __threadfence(); }
template <class T> inline T __ldg(const T *address) { return *address; }
template <class T> inline T __ldcg(const T *address) { return *address; }

namespace standin {

// A lane whose source lies outside its group of `width` lanes keeps its own value.
template <class T> inline T shuffle(unsigned mask, T value, int source, int width) {
  int lane = standin_lane(), first = lane & -width;
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  bits = standin_shuffle(mask, bits, source >= first && source < first + width ? source : lane);
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

} // namespace standin

// Overloads and not templates, so that the types are converted or refused as CUDA's are.
#define STANDIN_SHUFFLES(T)                                                                                  \
  inline T __shfl_sync(unsigned mask, T value, int lane, int width = warpSize) {                             \
    return standin::shuffle(mask, value, (standin_lane() & -width) + (lane & (width - 1)), width);           \
  }                                                                                                          \
  inline T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {                    \
    return standin::shuffle(mask, value, standin_lane() - (int)delta, width);                                \
  }                                                                                                          \
  inline T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {                  \
    return standin::shuffle(mask, value, standin_lane() + (int)delta, width);                                \
  }                                                                                                          \
  inline T __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {                         \
    int source = standin_lane() ^ bits; /* may be in an earlier group */                                     \
    return standin::shuffle(mask, value, source, source < standin_lane() ? warpSize : width);                \
  }
STANDIN_SHUFFLES(int)
STANDIN_SHUFFLES(unsigned)
STANDIN_SHUFFLES(long)
STANDIN_SHUFFLES(unsigned long)
STANDIN_SHUFFLES(long long)
STANDIN_SHUFFLES(unsigned long long)
STANDIN_SHUFFLES(float)
STANDIN_SHUFFLES(double)

#define STANDIN_ATOMIC(T, name, result, ...)                                                                 \
  STANDIN_UNCHECKED inline T name(T *address, ##__VA_ARGS__, T value) {                                      \
    standin_atomic_access(address, sizeof(T));                                                               \
    T old = *address;                                                                                        \
    *address = (result);                                                                                     \
    return old;                                                                                              \
  }
#define STANDIN_BIT_ATOMICS(T)                                                                               \
  STANDIN_ATOMIC(T, atomicMin, value < old ? value : old)                                                    \
  STANDIN_ATOMIC(T, atomicMax, value > old ? value : old)                                                    \
  STANDIN_ATOMIC(T, atomicAnd, (old) & (value))                                                              \
  STANDIN_ATOMIC(T, atomicOr, old | value)                                                                   \
  STANDIN_ATOMIC(T, atomicXor, old ^ value)
#define STANDIN_INTEGER_ATOMICS(T)                                                                           \
  STANDIN_BIT_ATOMICS(T)                                                                                     \
  STANDIN_ATOMIC(T, atomicAdd, (T)((unsigned long long)old + value))                                         \
  STANDIN_ATOMIC(T, atomicExch, value)                                                                       \
  STANDIN_ATOMIC(T, atomicCAS, old == expected ? value : old, T expected)
STANDIN_INTEGER_ATOMICS(int)
STANDIN_INTEGER_ATOMICS(unsigned)
STANDIN_INTEGER_ATOMICS(unsigned long long)
STANDIN_BIT_ATOMICS(long long)
STANDIN_ATOMIC(unsigned, atomicInc, old >= value ? 0 : old + 1)
STANDIN_ATOMIC(float, atomicExch, value)
STANDIN_ATOMIC(float, atomicAdd, old + value)
STANDIN_ATOMIC(double, atomicAdd, old + value)

#endif
