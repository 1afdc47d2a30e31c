/* What the leaves of a generated .cu file use.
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

struct pragmacc_window {
  long shift, low, bytes;
  int *has_strayed;
};

struct pragmacc_box {
  long first[3], count[3];
  long slot;
  /* A thread's points follow each other along one loop. This one is `step` from the first, at `origin`. */
  int step;
  long origin;
};

template <int views> struct pragmacc_shifts {
  long to[views];
};

template <class T> PRAGMACC_DEVICE T *pragmacc_at(T *address, long shift) { return (T *)((char *)address + shift); }

/* For data that the kernel does not change. */
template <class T> PRAGMACC_DEVICE T pragmacc_read(T *address, long shift) {
  return __ldg((const T *)pragmacc_at(address, shift));
}
template <class T> PRAGMACC_DEVICE T *pragmacc_read(T *const *address, long shift) {
  return (T *)pragmacc_read((const long *)address, shift);
}
template <class T> PRAGMACC_DEVICE T *pragmacc_read(T **address, long shift) {
  return (T *)pragmacc_read((const long *)address, shift);
}

/* Hides how a row's address came about. nvcc would take the sum apart, and then no longer see that neighbouring
 * points load the same elements. */
PRAGMACC_DEVICE char *pragmacc_row(char *address) {
#ifdef __CUDA_ARCH__
  asm("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
#endif
  return address;
}

PRAGMACC_DEVICE void *pragmacc_own(const void *address, long shift) { return (char *)address + shift; }

PRAGMACC_DEVICE pragmacc_window pragmacc_open_window(const pragmacc_domain &domain, int index, long slot) {
  const pragmacc_device_window &all = domain.windows[index];
  if (all.spread) slot = (blockIdx.x + blockIdx.y * gridDim.x + blockIdx.z * gridDim.y) & all.spread;
  return {all.shift + slot * all.pitch, all.low, all.bytes, &domain.report->has_strayed};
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
  if (error) atomicMax(&domain.report->last_error, 2 * point + error);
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

/* nvcc 13 crashes on a member of a statement expression, but not on one of a function's result. */
template <class T> PRAGMACC_DEVICE T pragmacc_copy_of(T value) { return value; }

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

/* A thread's way into a log. Its points are consecutive ones. */
struct pragmacc_log_cursor {
  const pragmacc_device_log &log;
  pragmacc_device_report *report;
  unsigned point, count;
};

PRAGMACC_DEVICE pragmacc_log_cursor pragmacc_open_log(const pragmacc_domain &domain, int index, const pragmacc_box &box) {
  const long point = (box.first[0] * domain.rows + box.first[1]) * domain.columns + box.first[2];
  return {domain.logs[index], domain.report, (unsigned)point - 1, 0};
}

PRAGMACC_DEVICE void pragmacc_next_point(pragmacc_log_cursor *cursor) {
  cursor->point++;
  cursor->count = 0;
}

/* Returns the term's slot, counted from 1; or 0, and the host then runs the kernel again with larger logs. */
template <class T> PRAGMACC_DEVICE unsigned pragmacc_store_term(pragmacc_log_cursor *cursor, T term) {
  const unsigned slot = cursor->point * cursor->log.capacity + cursor->count++;
  if (cursor->count > cursor->log.capacity) {
    atomicMax(&cursor->report->most_terms, cursor->count);
    return 0;
  }
  ((T *)cursor->log.terms)[slot] = term;
  return slot + 1;
}

template <class T> PRAGMACC_DEVICE void pragmacc_log_term(pragmacc_log_cursor *cursor, T term) {
  if (pragmacc_store_term(cursor, term)) cursor->log.heads[cursor->point] = cursor->count;
}

template <class Element, class T>
PRAGMACC_DEVICE void pragmacc_log_update(pragmacc_log_cursor *cursor, Element *element, T term) {
  const unsigned long offset = (long)element - cursor->log.low;
  if (offset >= (unsigned long)cursor->log.bytes) {
    cursor->report->has_strayed = 1;
    return;
  }
  const unsigned slot = pragmacc_store_term(cursor, term);
  if (slot) cursor->log.links[slot - 1] = atomicExch(&cursor->log.heads[offset / sizeof(Element)], slot);
}

#define PRAGMACC_PANEL(name, sample) __shared__ pragmacc_panel<decltype(sample)> name

/* One operand of a product, for a block's rows or columns and a stretch of the ordered loop. The odd length
 * keeps a column out of one bank. */
template <class T> struct pragmacc_panel {
  T values[PRAGMACC_PANEL_STEPS][PRAGMACC_PANEL_SIDE + 1];

  /* Neighbouring threads load along whichever stride is shorter. */
  __device__ __forceinline__ void fill(const char *start, long across, long along, long steps) {
    const bool is_lengthwise = labs(along) <= labs(across);
    const int side = is_lengthwise ? threadIdx.y : threadIdx.x, step = is_lengthwise ? threadIdx.x : threadIdx.y;
    if (step >= steps) return;
#pragma unroll
    for (int at = side; at < side + PRAGMACC_PANEL_SIDE; at += PRAGMACC_PANEL_THREADS)
      values[step][at] = __ldg((const T *)(start + at * across + step * along));
  }

  __device__ __forceinline__ T at(int side, int step) const { return values[step][side]; }
};

#define PRAGMACC_LANES _Pragma("unroll 16")

} // namespace
