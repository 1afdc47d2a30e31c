/* The kernels into which a loop's leaf is inlined, and the calls of the CUDA runtime.
 *
 * A leaf runs the iterations in a box. Its pointers hold host addresses, and each access adds the shift of
 * its view, which leads to the device's copy. */
#include <cuda_runtime.h>
#include <math.h>
#include <string.h>

typedef long pragmacc_int;
#ifndef _Bool
#define _Bool bool
#endif

#define PRAGMACC_DEVICE static __device__ __forceinline__

namespace {

/* What leaves use. */

struct pragmacc_window {
  long shift, low, bytes;
  int *has_strayed;
};

struct pragmacc_box {
  long first[3], count[3];
  long slot;
};

template <int views> struct pragmacc_shifts {
  long to[views];
};

template <class T> PRAGMACC_DEVICE T *pragmacc_at(T *address, long shift) { return (T *)((char *)address + shift); }

/* For data that the kernel does not change. */
template <class T> PRAGMACC_DEVICE T pragmacc_read(T *address, long shift) {
  return __ldg((const T *)pragmacc_at(address, shift));
}

PRAGMACC_DEVICE void *pragmacc_own(const void *address, long shift) { return (char *)address + shift; }

PRAGMACC_DEVICE pragmacc_window pragmacc_open_window(const pragmacc_domain &domain, int index, long slot) {
  const pragmacc_device_window &all = domain.windows[index];
  return {all.shift + slot * all.pitch, all.low, all.bytes, domain.has_strayed};
}

PRAGMACC_DEVICE bool pragmacc_is_inside(const void *address, const pragmacc_window *window) {
  return (unsigned long)((long)address - window->low) < (unsigned long)window->bytes;
}

/* The host then runs the loop again. */
PRAGMACC_DEVICE const pragmacc_window *pragmacc_stray(const pragmacc_window *window, const void *, long) {
  *window->has_strayed = 1;
  return nullptr;
}

PRAGMACC_DEVICE long pragmacc_min(long a, long b) { return a < b ? a : b; }
PRAGMACC_DEVICE long pragmacc_max(long a, long b) { return a > b ? a : b; }
PRAGMACC_DEVICE long pragmacc_trips(long bound, long step) { return bound < 0 ? 0 : bound / step + 1; }
PRAGMACC_DEVICE double pragmacc_neutral_zero() { return -0.0; }
#define PRAGMACC_HUGE(size) HUGE_VAL
#define PRAGMACC_NOTHING(otherwise) NAN

/* The C library's, where C++ or CUDA has another meaning or none. */
template <class T> PRAGMACC_DEVICE T pragmacc_fmin(T a, T b) { return a < b || b != b ? a : b; }
template <class T> PRAGMACC_DEVICE T pragmacc_fmax(T a, T b) { return a > b || b != b ? a : b; }
#define pragmacc_fminf pragmacc_fmin
#define pragmacc_fmaxf pragmacc_fmax
template <class T> PRAGMACC_DEVICE int pragmacc_isnan(T x) { return x != x; }
template <class T> PRAGMACC_DEVICE int pragmacc_isinf_sign(T x) { return (x == HUGE_VAL) - (x == -HUGE_VAL); }
template <class T> PRAGMACC_DEVICE int pragmacc_isfinite(T x) { return fabs((double)x) < HUGE_VAL; }
template <class T> PRAGMACC_DEVICE int pragmacc_signbit(T x) { return copysign(1.0, (double)x) < 0; }
PRAGMACC_DEVICE long pragmacc_expect(long value, long) { return value; }

/* The device has no errno, so errors are told from results: a NaN from numbers is a domain error, and an
 * infinity from finite numbers a range error, as is a zero from a function that can only underflow to it. */
template <class T> PRAGMACC_DEVICE T pragmacc_note_error(T result, T x, T y, bool underflows, int *error) {
  if (result != result && x == x && y == y) *error = PRAGMACC_DOMAIN_ERROR;
  if ((pragmacc_isinf_sign(result) || (underflows && result == 0)) && pragmacc_isfinite(x) && pragmacc_isfinite(y))
    *error = PRAGMACC_RANGE_ERROR;
  return result;
}

PRAGMACC_DEVICE void pragmacc_report(const pragmacc_domain &domain, const pragmacc_box &box, int error) {
  const unsigned long long point = (box.first[0] * domain.rows + box.first[1]) * domain.columns + box.first[2];
  if (error) atomicMax(domain.last_error, 2 * point + error);
}

PRAGMACC_DEVICE bool pragmacc_step(bool *flag, int by) { return *flag = *flag + by; }
PRAGMACC_DEVICE bool pragmacc_step_after(bool *flag, int by) {
  const bool before = *flag;
  pragmacc_step(flag, by);
  return before;
}
template <class T> PRAGMACC_DEVICE T &pragmacc_set(T &object, const T &value) {
  if (&object != &value) memcpy(&object, &value, sizeof value);
  return object;
}

/* Integer updates of a reduced section, in any order. */
template <class T, int size = sizeof(T), bool is_signed = (T)-1 < 0> struct pragmacc_word;
template <class T> struct pragmacc_word<T, 4, true> { typedef int type; typedef unsigned bits; };
template <class T> struct pragmacc_word<T, 4, false> { typedef unsigned type, bits; };
template <class T> struct pragmacc_word<T, 8, true> { typedef long long type; typedef unsigned long long bits; };
template <class T> struct pragmacc_word<T, 8, false> { typedef unsigned long long type, bits; };

#define PRAGMACC_ATOMIC(name, function, kind, sign)                                                          \
  template <class T, class V> PRAGMACC_DEVICE void pragmacc_atomic_##name(T *cell, V value) {                \
    typedef typename pragmacc_word<T>::kind word;                                                            \
    function((word *)cell, sign(word)(T) value);                                                             \
  }
PRAGMACC_ATOMIC(add, atomicAdd, bits, +)
PRAGMACC_ATOMIC(subtract, atomicAdd, bits, -)
PRAGMACC_ATOMIC(and, atomicAnd, bits, +)
PRAGMACC_ATOMIC(or, atomicOr, bits, +)
PRAGMACC_ATOMIC(xor, atomicXor, bits, +)
PRAGMACC_ATOMIC(min, atomicMin, type, +)
PRAGMACC_ATOMIC(max, atomicMax, type, +)

#define PRAGMACC_PANEL(name, sample) __shared__ pragmacc_panel<decltype(sample)> name

/* One operand of a product, for a block's rows or columns and a stretch of the ordered loop. The odd length
 * keeps a column out of one bank. */
template <class T> struct pragmacc_panel {
  T values[PRAGMACC_PANEL_SIDE][PRAGMACC_PANEL_SIDE + 1];

  /* Neighbouring threads load along whichever stride is shorter. */
  __device__ __forceinline__ void fill(long start, long shift, long across, long along, long first, long step,
                                       long steps) {
    const bool is_lengthwise = labs(along) <= labs(across);
    const int side = is_lengthwise ? threadIdx.y : threadIdx.x, ahead = is_lengthwise ? threadIdx.x : threadIdx.y;
    if (step + ahead < steps)
      values[side][ahead] = pragmacc_read((T *)(start + (first + side) * across + (step + ahead) * along), shift);
  }

  __device__ __forceinline__ T at(int side, long step) const { return values[side][step & (PRAGMACC_PANEL_SIDE - 1)]; }
};

#define PRAGMACC_LANES _Pragma("unroll 16")

/* Kernels. `Leaf` has the types `environment`, `shifts` and `partial`, and the function `run`. */

#define PRAGMACC_KERNEL(name)                                                                                \
  __global__ void name(const typename Leaf::environment environment, const typename Leaf::shifts shifts,     \
                       const pragmacc_domain domain)
#define PRAGMACC_RUN(box, partial) Leaf::run(&environment, shifts.to, domain, box, partial)

PRAGMACC_DEVICE pragmacc_box pragmacc_point(const pragmacc_domain &domain, long i, long j, long k) {
  return {{domain.first[0] + i, domain.first[1] + j, domain.first[2] + k}, {1, 1, 1}, 0};
}

/* Neighbours in x touch neighbouring elements. A thread's own points lie along the slowest axis, where they
 * share what they load; in one dimension they lie a block apart. */
template <class Leaf, int depth, int x, int y, int z, int repeat> PRAGMACC_KERNEL(pragmacc_points) {
  constexpr int slowest = depth == 1 ? x : depth == 2 ? y : z;
  const long step = depth == 1 ? blockDim.x : 1;
  long at[3];
  at[x] = (long)blockIdx.x * blockDim.x * (depth == 1 ? repeat : 1) + threadIdx.x;
  at[y] = ((long)blockIdx.y * blockDim.y + threadIdx.y) * (depth == 2 ? repeat : 1);
  at[z] = ((long)blockIdx.z * blockDim.z + threadIdx.z) * (depth == 3 ? repeat : 1);
  if (at[0] >= domain.count[0] || at[1] >= domain.count[1] || at[2] >= domain.count[2]) return;
  if (repeat == 1 || at[slowest] + (repeat - 1) * step < domain.count[slowest]) {
#pragma unroll
    for (int point = 0; point < repeat; point++, at[slowest] += step)
      PRAGMACC_RUN(pragmacc_point(domain, at[0], at[1], at[2]), 0);
  } else {
#pragma unroll 1
    for (; at[slowest] < domain.count[slowest]; at[slowest] += step)
      PRAGMACC_RUN(pragmacc_point(domain, at[0], at[1], at[2]), 0);
  }
}

template <class T> PRAGMACC_DEVICE T pragmacc_shuffle_down(const T &value, int gap) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  T shuffled;
  memcpy(words, &value, sizeof value);
#pragma unroll
  for (unsigned &word : words) word = __shfl_down_sync(0xffffffff, word, gap);
  memcpy(&shuffled, words, sizeof value);
  return shuffled;
}

/* Neighbours first, then neighbouring pairs, so the order of the first `lanes` values is kept. The first lane
 * gets the result. */
template <class Leaf> PRAGMACC_DEVICE void pragmacc_fold_warp(typename Leaf::partial &value, long lanes) {
  const int lane = threadIdx.x % PRAGMACC_WARP;
#pragma unroll
  for (int gap = 1; gap < PRAGMACC_WARP; gap *= 2) {
    const typename Leaf::partial later = pragmacc_shuffle_down(value, gap);
    if (lane + gap < lanes) Leaf::combine(&value, &later);
  }
}

/* Takes a value from the first lane of each of the first `warps` warps. */
template <class Leaf>
PRAGMACC_DEVICE void pragmacc_fold_block(const typename Leaf::partial &value, long warps,
                                         typename Leaf::partial *result) {
  __shared__ typename Leaf::partial of_warp[PRAGMACC_FOLDING_THREADS / PRAGMACC_WARP];
  if (threadIdx.x % PRAGMACC_WARP == 0) of_warp[threadIdx.x / PRAGMACC_WARP] = value;
  __syncthreads();
  if (threadIdx.x != 0) return;
  typename Leaf::partial total = value;
  for (int warp = 1; warp < warps; warp++) Leaf::combine(&total, &of_warp[warp]);
  *result = total;
}

/* Moves on through the inner loops, and from their ends to the next outer iteration. */
template <int depth> PRAGMACC_DEVICE void pragmacc_advance(long *at, const pragmacc_domain &domain, long points) {
  at[depth - 1] += points;
#pragma unroll
  for (int loop = depth - 1; loop > 0; loop--)
    if (at[loop] >= domain.count[loop]) {
      at[loop - 1] += at[loop] / domain.count[loop];
      at[loop] %= domain.count[loop];
    }
}

/* The first phase of a reduction. A warp takes `rounds` runs of neighbouring points. If the order of values
 * matters, it folds each run; else each lane first combines its own. */
template <class Leaf, int depth, bool commutes> PRAGMACC_KERNEL(pragmacc_folding) {
  const long lane = threadIdx.x % PRAGMACC_WARP, for_warp = domain.rounds * PRAGMACC_WARP;
  const long outer = blockIdx.x / (unsigned)domain.blocks * domain.unit;
  const long start = blockIdx.x % (unsigned)domain.blocks * domain.rounds * PRAGMACC_FOLDING_THREADS;
  const long in_block = pragmacc_min(
      pragmacc_min(domain.unit, domain.count[0] - outer) * domain.count[1] * domain.count[2] - start,
      domain.rounds * PRAGMACC_FOLDING_THREADS);
  const long before = threadIdx.x / PRAGMACC_WARP * for_warp, own = pragmacc_min(in_block - before, for_warp);
  long at[3] = {outer, 0, 0};
  typename Leaf::partial total = {}, next = {};
  pragmacc_advance<depth>(at, domain, start + before + lane);
  if (lane < own) PRAGMACC_RUN(pragmacc_point(domain, at[0], at[1], at[2]), &total);
  if (!commutes) pragmacc_fold_warp<Leaf>(total, own);
#pragma unroll 4
  for (long done = PRAGMACC_WARP; done + (commutes ? lane : 0) < own; done += PRAGMACC_WARP) {
    pragmacc_advance<depth>(at, domain, PRAGMACC_WARP);
    if (done + lane < own) PRAGMACC_RUN(pragmacc_point(domain, at[0], at[1], at[2]), &next);
    if (!commutes) pragmacc_fold_warp<Leaf>(next, own - done);
    Leaf::combine(&total, &next);
  }
  if (commutes) pragmacc_fold_warp<Leaf>(total, own);
  pragmacc_fold_block<Leaf>(total, (in_block + for_warp - 1) / for_warp,
                            (typename Leaf::partial *)domain.partials + domain.first_slot + blockIdx.x);
}

/* The second phase: one block, whose threads take `unit` of the count[0] partial results each. */
template <class Leaf> PRAGMACC_KERNEL(pragmacc_fold) {
  typename Leaf::partial *partials = (typename Leaf::partial *)domain.partials, total = {};
  const long first = threadIdx.x * domain.unit, threads = (domain.count[0] + domain.unit - 1) / domain.unit;
  if (first < domain.count[0]) total = partials[first];
  for (long i = first + 1; i < pragmacc_min(first + domain.unit, domain.count[0]); i++)
    Leaf::combine(&total, &partials[i]);
  pragmacc_fold_warp<Leaf>(total, threads - threadIdx.x / PRAGMACC_WARP * PRAGMACC_WARP);
  pragmacc_fold_block<Leaf>(total, (threads + PRAGMACC_WARP - 1) / PRAGMACC_WARP, partials);
}

/* The original of each private array has the view of the same number. */
template <class Leaf, int windows> PRAGMACC_KERNEL(pragmacc_chunks) {
  const long chunk = (long)blockIdx.x * blockDim.x + threadIdx.x, first = chunk * domain.unit;
  if (first >= domain.count[0]) return;
  const pragmacc_box box = {{domain.first[0] + first, 0, 0},
                            {pragmacc_min(domain.unit, domain.count[0] - first), domain.count[1], domain.count[2]},
                            domain.first_slot + chunk};
#pragma unroll
  for (int i = 0; i < windows; i++) {
    const pragmacc_window own = pragmacc_open_window(domain, i, box.slot);
    if (domain.windows[i].copies_in)
      memcpy((void *)(own.low + own.shift), (void *)(own.low + shifts.to[i]), own.bytes);
  }
  PRAGMACC_RUN(box, (typename Leaf::partial *)domain.partials + box.slot);
}

/* A tile is a strip of rows, a thread each, by `width` skewed columns. Each row trails the one above by a
 * step. */
template <class Leaf> PRAGMACC_KERNEL(pragmacc_wave) {
  const long strip = domain.first_strip + blockIdx.x, row = strip * blockDim.x + threadIdx.x;
  const long left = (domain.diagonal - strip) * domain.width - row * domain.skew;
  typename Leaf::partial unused;
  for (long step = -(long)threadIdx.x; step + threadIdx.x < domain.width + blockDim.x - 1; step++) {
    const pragmacc_box box = {{row, left + step, 0}, {1, 1, domain.count[2]}, 0};
    if (step >= 0 && step < domain.width && row < domain.count[0] && box.first[1] >= 0 &&
        box.first[1] < domain.count[1])
      PRAGMACC_RUN(box, &unused);
    __syncthreads();
  }
}

/* The host's side. */

/* An error that is not sticky must not reach the program's own cudaGetLastError. */
const char *pragmacc_checked(cudaError_t status) {
  if (status == cudaSuccess) return 0;
  cudaGetLastError();
  return cudaGetErrorString(status);
}

template <class Kernel, Kernel *kernel>
const char *pragmacc_launch(const unsigned *grid, const unsigned *block, void **arguments) {
  return pragmacc_checked(cudaLaunchKernel(kernel, dim3(grid[0], grid[1], grid[2]),
                                           dim3(block[0], block[1], block[2]), arguments, 0, 0));
}
#define PRAGMACC_LAUNCHER(Leaf, ...)                                                                         \
  pragmacc_launch<void(Leaf::environment, Leaf::shifts, pragmacc_domain), __VA_ARGS__>

const char *pragmacc_count_devices(int *devices, int *selected) {
  const char *error = pragmacc_checked(cudaGetDeviceCount(devices));
  return error || *devices == 0 ? error : pragmacc_checked(cudaGetDevice(selected));
}

const char *pragmacc_select(int device) { return pragmacc_checked(cudaSetDevice(device)); }

const char *pragmacc_free_bytes(long *bytes) {
  size_t unused = 0, total = 0;
  const char *error = pragmacc_checked(cudaMemGetInfo(&unused, &total));
  *bytes = (long)unused;
  return error;
}

const char *pragmacc_allocate(void **memory, long bytes) { return pragmacc_checked(cudaMalloc(memory, bytes)); }
const char *pragmacc_release(void *memory) { return pragmacc_checked(cudaFree(memory)); }

const char *pragmacc_copy(long to, long to_pitch, long from, long from_pitch, long width, long rows,
                          int direction) {
  const cudaMemcpyKind kind = direction == PRAGMACC_TO_DEVICE ? cudaMemcpyHostToDevice
                              : direction == PRAGMACC_TO_HOST ? cudaMemcpyDeviceToHost
                                                              : cudaMemcpyDeviceToDevice;
  return pragmacc_checked(rows == 1
                              ? cudaMemcpy((void *)to, (void *)from, width, kind)
                              : cudaMemcpy2D((void *)to, to_pitch, (void *)from, from_pitch, width, rows, kind));
}

const char *pragmacc_clear(void *memory, long bytes) { return pragmacc_checked(cudaMemset(memory, 0, bytes)); }
const char *pragmacc_finish() { return pragmacc_checked(cudaDeviceSynchronize()); }

__global__ void pragmacc_multiply_add(double *error, double x, double minus_square) { *error = x * x + minus_square; }

const char *pragmacc_probe(void *memory) {
  double x = 1 + 1.0 / (1 << 30), minus_square = -(1 + 1.0 / (1 << 29));
  void *arguments[] = {&memory, &x, &minus_square};
  return pragmacc_checked(cudaLaunchKernel(pragmacc_multiply_add, dim3(1), dim3(1), arguments, 0, 0));
}

const pragmacc_device_driver pragmacc_driver = {pragmacc_count_devices, pragmacc_select,  pragmacc_free_bytes,
                                                pragmacc_allocate,      pragmacc_release, pragmacc_copy,
                                                pragmacc_clear,         pragmacc_finish, pragmacc_probe};

} // namespace
