/* What is asked of the C compiler: inlining, warnings, instruction sets, and the rounding of kernels.
 *
 * The runtime is C89 with GNU extensions, and needs only libc and OpenMP. Its headers include no system
 * header, because generated code needs them before the user's own feature macros. */
#ifndef PRAGMACC_COMPILER_H
#define PRAGMACC_COMPILER_H

/* Under -ffast-math clang fuses despite any pragma, unless the wrapper has told it not to. */
#if defined(__clang__) && defined(__FAST_MATH__) && defined(__AVX2__) && !defined(__PRAGMACC__)
#define PRAGMACC_UNFUSED __attribute__((__target__("no-fma")))
#else
#define PRAGMACC_UNFUSED
#endif

#ifndef PRAGMACC_INLINE /* under gcov these must stay out of the user's functions */
#define PRAGMACC_INLINE static __inline__ __attribute__((__always_inline__, __unused__)) PRAGMACC_UNFUSED
#endif

/* A section of their own tells these variables from the program's. */
#define PRAGMACC_THREAD_LOCAL __thread __attribute__((__section__("pragmacc_thread_locals")))

#define PRAGMACC_AS_ANALYSED 1

/* Around a call site, which captures a loop's variables whether or not they have been set. */
#if defined(__clang__)
#define PRAGMACC_IGNORE_UNSET _Pragma("GCC diagnostic ignored \"-Wuninitialized\"")
#else
#define PRAGMACC_IGNORE_UNSET                                                                                \
  _Pragma("GCC diagnostic ignored \"-Wuninitialized\"")                                                      \
      _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"")
#endif
#define PRAGMACC_QUIET                                                                                       \
  _Pragma("GCC diagnostic push")                                                                             \
      PRAGMACC_IGNORE_UNSET _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")
#define PRAGMACC_LOUD _Pragma("GCC diagnostic pop")

/* Vector code. A kernel is inlined into one leaf for each instruction set. Its bits must not depend on which
 * copy of a loop an iteration falls into, so the compiler may neither fuse nor reorder its operations. */

#if !defined(__x86_64__) || defined(__FMA__) || defined(__FMA4__) || defined(__AVX512F__)
#define PRAGMACC_HAS_FMA 1
#else
#define PRAGMACC_HAS_FMA 0
#endif
#if defined(__FAST_MATH__) || (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0)
#define PRAGMACC_REORDERS 1
#else
#define PRAGMACC_REORDERS 0
#endif
/* Whether the original loop surely gives the kernel's bits. */
#define PRAGMACC_ROUNDS_AS_WRITTEN (!PRAGMACC_HAS_FMA && !PRAGMACC_REORDERS)

#if defined(__clang__)
#define PRAGMACC_IVDEP
#define PRAGMACC_LANES _Pragma("clang loop unroll(disable)")
#define PRAGMACC_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define PRAGMACC_IVDEP _Pragma("GCC ivdep")
#define PRAGMACC_LANES
#define PRAGMACC_INDEPENDENT PRAGMACC_IVDEP
#endif

/* gcc would unroll a short loop whole, and then vectorise the one around it. */
#if defined(__clang__)
#define PRAGMACC_SHORT
#define PRAGMACC_REGISTERS
#else
#define PRAGMACC_SHORT _Pragma("GCC unroll 2")
#define PRAGMACC_REGISTERS PRAGMACC_IVDEP PRAGMACC_SHORT
#endif
#define PRAGMACC_ROLLED _Pragma("GCC unroll 1")

#if PRAGMACC_REORDERS
#define PRAGMACC_IN_ORDER                                                                                    \
  "fp-contract=off", "no-unsafe-math-optimizations", "no-associative-math", "no-reciprocal-math",            \
      "signed-zeros"
#else
#define PRAGMACC_IN_ORDER "fp-contract=off"
#endif

/* The loop distribution of gcc 12 can reorder dependent stores. */
#if defined(__clang__) || !defined(__OPTIMIZE__)
#define PRAGMACC_OPTIONS(...) PRAGMACC_UNFUSED
#else
#define PRAGMACC_OPTIONS(...)                                                                                \
  __attribute__((__optimize__("no-split-paths", "no-tree-loop-distribution", PRAGMACC_IN_ORDER, __VA_ARGS__)))
#endif
/* For a function that is no kernel, but has several versions. */
#if defined(__clang__) || !defined(__OPTIMIZE__) || PRAGMACC_ROUNDS_AS_WRITTEN
#define PRAGMACC_SAME_BITS(...) PRAGMACC_UNFUSED
#else
#define PRAGMACC_SAME_BITS(...) __attribute__((__optimize__(PRAGMACC_IN_ORDER, __VA_ARGS__)))
#endif

/* Options that only some flags call for. The vector versions of libm round differently from the scalar ones.
 * gcc fuses alternating sums even with contraction off. A callee's bits may change when it is inlined. */
#define PRAGMACC_NO_OPTION "fp-contract=off"
/* A register tile has no registers to spare, and the loops around it are not worth copying. If
 * gcc 12 moves its sums by memcpy, in halves, it keeps them in memory throughout. */
#define PRAGMACC_TILED "no-loop-unroll-and-jam", "no-unswitch-loops", "no-split-loops", PRAGMACC_ONE_PASS
#define PRAGMACC_ONE_PASS "no-tree-loop-distribute-patterns"
#ifdef __FAST_MATH__
#define PRAGMACC_SCALAR_LIBM "no-tree-vectorize"
#else
#define PRAGMACC_SCALAR_LIBM "tree-vectorize"
#endif
#if defined(__x86_64__) && PRAGMACC_HAS_FMA
#define PRAGMACC_ALTERNATES "no-tree-vectorize"
#else
#define PRAGMACC_ALTERNATES PRAGMACC_NO_OPTION
#endif
#if __GNUC__ >= 12 && !defined(__clang__)
#define PRAGMACC_ROUNDED __builtin_assoc_barrier
#define PRAGMACC_SHIELDED PRAGMACC_NO_OPTION
#else
#define PRAGMACC_ROUNDED
#define PRAGMACC_SHIELDED PRAGMACC_ALTERNATES
#endif
#if PRAGMACC_ROUNDS_AS_WRITTEN
#define PRAGMACC_WHOLE_CALLEES PRAGMACC_NO_OPTION
#else
#define PRAGMACC_WHOLE_CALLEES "no-inline"
#endif

/* clang takes these at the start of a block. PRAGMACC_COMPARABLE does the same for the rest of a file. */
#if defined(__clang__) && PRAGMACC_REORDERS
#define PRAGMACC_AS_WRITTEN _Pragma("float_control(precise, on)") _Pragma("clang fp contract(off)")
#elif defined(__clang__) && __clang_major__ >= 11
#define PRAGMACC_AS_WRITTEN _Pragma("clang fp contract(off) reassociate(off)")
#elif defined(__clang__)
#define PRAGMACC_AS_WRITTEN _Pragma("clang fp contract(off)")
#else
#define PRAGMACC_AS_WRITTEN
#endif
#if defined(__clang__) && __clang_major__ >= 12 && !PRAGMACC_REORDERS
#define PRAGMACC_EXACT_FLAGS _Pragma("clang fp exceptions(strict)")
#else
#define PRAGMACC_EXACT_FLAGS
#endif
#if defined(__clang__) || !defined(__OPTIMIZE__) || PRAGMACC_ROUNDS_AS_WRITTEN
#define PRAGMACC_COMPARABLE PRAGMACC_AS_WRITTEN
#elif PRAGMACC_REORDERS
/* In one pragma, because gcc 12 drops a second one in the same macro. */
#define PRAGMACC_COMPARABLE                                                                                  \
  _Pragma("GCC optimize(\"fp-contract=off,no-unsafe-math-optimizations,no-associative-math,\
no-reciprocal-math,signed-zeros,no-tree-vectorize\")")
#else
#define PRAGMACC_COMPARABLE _Pragma("GCC optimize(\"fp-contract=off,no-tree-vectorize\")")
#endif

/* The bytes of a vector under the user's flags. A leaf passes its own to the kernel. */
#ifdef __AVX__
#define PRAGMACC_VECTOR 32
#else
#define PRAGMACC_VECTOR 16
#endif
#define PRAGMACC_LEAF(name, kernel, attributes, vector)                                                      \
  static attributes void name(const void *pcc_env, const pragmacc_box *pcc_box, void *pcc_partial) {         \
    kernel(pcc_env, *pcc_box, pcc_partial, vector);                                                          \
  }
#define PRAGMACC_KERNEL_HEAD(kernel, id, options)                                                            \
  PRAGMACC_INLINE options void kernel(const struct pragmacc_environment##id *__restrict pcc_env,             \
                                      const pragmacc_box pcc_box, void *pcc_partial, const int pcc_vector)
/* Starts a kernel's definition. `widest` is the last instruction set to get a leaf: BASELINE, AVX2 or AVX512.
 */
#define PRAGMACC_KERNEL(id, widest, ...)                                                                     \
  PRAGMACC_KERNEL_HEAD(pragmacc_kernel##id, id, PRAGMACC_OPTIONS(__VA_ARGS__));                              \
  PRAGMACC_UP_TO_##widest(pragmacc_kernel##id, PRAGMACC_OPTIONS(__VA_ARGS__))                                \
      PRAGMACC_KERNEL_HEAD(pragmacc_kernel##id, id, PRAGMACC_OPTIONS(__VA_ARGS__))
#define PRAGMACC_LEAVES(id, widest) {PRAGMACC_LIST_##widest(pragmacc_kernel##id)}
#define PRAGMACC_UP_TO_BASELINE(kernel, options)                                                             \
  PRAGMACC_LEAF(kernel##_baseline, kernel, options, PRAGMACC_VECTOR)
#define PRAGMACC_UP_TO_AVX2(kernel, options)                                                                 \
  PRAGMACC_UP_TO_BASELINE(kernel, options) PRAGMACC_AVX2(kernel, options)
/* Under -march=native gcc prefers half the width. */
#if defined(__AVX512F__) && !defined(__clang__) && defined(__OPTIMIZE__)
#define PRAGMACC_UP_TO_AVX512(kernel, options)                                                               \
  PRAGMACC_LEAF(kernel##_baseline, kernel, options __attribute__((__target__("prefer-vector-width=512"))), 64)
#else
#define PRAGMACC_UP_TO_AVX512(kernel, options)                                                               \
  PRAGMACC_UP_TO_AVX2(kernel, options) PRAGMACC_AVX512(kernel, options)
#endif
#define PRAGMACC_LIST_BASELINE(kernel) kernel##_baseline
#define PRAGMACC_LIST_AVX2(kernel) kernel##_baseline, PRAGMACC_IF_WIDER(kernel##_avx2)
#define PRAGMACC_LIST_AVX512(kernel) PRAGMACC_LIST_AVX2(kernel), PRAGMACC_IF_WIDER(kernel##_avx512)
#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__AVX2__)
#define PRAGMACC_AVX2(kernel, options)                                                                       \
  PRAGMACC_LEAF(kernel##_avx2, kernel, options __attribute__((__target__("avx2"))), 32)
#define PRAGMACC_AVX512(kernel, options)                                                                     \
  PRAGMACC_LEAF(kernel##_avx512, kernel,                                                                     \
                options __attribute__((__target__("avx512f,avx512vl,avx512dq,avx512bw"))), 64)
#define PRAGMACC_IF_WIDER(leaf) leaf
#else
#define PRAGMACC_AVX2(kernel, options)
#define PRAGMACC_AVX512(kernel, options)
#define PRAGMACC_IF_WIDER(leaf) 0
#endif

/* The leaves of variants. clang takes a vector size for each loop, and gcc a width for the function. */
#define PRAGMACC_SAY(text) _Pragma(#text)
#define PRAGMACC_ANY_WIDTH ""
#if defined(__clang__)
#define PRAGMACC_UNROLL(times) PRAGMACC_SAY(clang loop unroll_count(times))
#define PRAGMACC_INTERLEAVE(times) PRAGMACC_SAY(clang loop interleave_count(times))
#define PRAGMACC_VECTOR_SIZE(lanes) PRAGMACC_SAY(clang loop vectorize_width(lanes))
#define PRAGMACC_WIDTH(bits) ""
#else
#define PRAGMACC_UNROLL(times) PRAGMACC_SAY(GCC unroll times)
#define PRAGMACC_INTERLEAVE(times) PRAGMACC_UNROLL(times)
#define PRAGMACC_VECTOR_SIZE(lanes)
#define PRAGMACC_WIDTH(bits) ",prefer-vector-width=" #bits
#endif

#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__AVX2__)
#define PRAGMACC_FORMED_BASE(name, kernel, options, width)                                                   \
  PRAGMACC_LEAF(name, kernel, options, PRAGMACC_VECTOR)
#define PRAGMACC_FORMED_AVX2(name, kernel, options, width)                                                   \
  PRAGMACC_LEAF(name, kernel, options __attribute__((__target__("avx2" width))), 32)
#define PRAGMACC_FORMED_AVX512(name, kernel, options, width)                                                 \
  PRAGMACC_LEAF(name, kernel,                                                                                \
                options __attribute__((__target__("avx512f,avx512vl,avx512dq,avx512bw" width))), 32)
#else
#if defined(__AVX2__)
#define PRAGMACC_FORMED_BASE(name, kernel, options, width)                                                   \
  PRAGMACC_LEAF(name, kernel, options __attribute__((__target__("avx2" width))), 32)
#else
#define PRAGMACC_FORMED_BASE(name, kernel, options, width)                                                   \
  PRAGMACC_LEAF(name, kernel, options, PRAGMACC_VECTOR)
#endif
#define PRAGMACC_FORMED_AVX2(name, kernel, options, width)
#define PRAGMACC_FORMED_AVX512(name, kernel, options, width)
#endif

/* fmin and fmax, in a form that vectorises. */
#define PRAGMACC_EXTREMUM(name, type, op)                                                                    \
  PRAGMACC_INLINE type name(type a, type b) { return ((a op b) | (b != b)) ? a : b; }
PRAGMACC_EXTREMUM(pragmacc_fmin, double, <)
PRAGMACC_EXTREMUM(pragmacc_fmax, double, >)
PRAGMACC_EXTREMUM(pragmacc_fminf, float, <)
PRAGMACC_EXTREMUM(pragmacc_fmaxf, float, >)

/* Square roots that set no errno, and so vectorise. gcc has a second name for the function, which can be
 * declared const without changing the program's own; clang sees that a magnitude has no error. */
#if !defined(__clang__) && __GNUC__ >= 8 && defined(__OPTIMIZE__) &&                                         \
    (defined(__x86_64__) || defined(__aarch64__))
__extension__ extern __typeof__(__builtin_sqrtf64) __builtin_sqrtf64 __attribute__((__const__));
__extension__ extern __typeof__(__builtin_sqrtf32) __builtin_sqrtf32 __attribute__((__const__));
#define PRAGMACC_QUIET_ROOT(x, suffix, bits) __builtin_sqrtf##bits(x)
#else
#define PRAGMACC_QUIET_ROOT(x, suffix, bits)                                                                 \
  __builtin_copysign##suffix(                                                                                \
      __builtin_sqrt##suffix(__builtin_fabs##suffix(x)) + (x < 0 ? __builtin_nan##suffix("") : 0), x)
#endif
#define PRAGMACC_ROOT(type, value, was_negative, suffix, bits)                                               \
  __extension__({                                                                                            \
    type pcc_square = value;                                                                                 \
    was_negative |= pcc_square < 0;                                                                          \
    (type) PRAGMACC_QUIET_ROOT(pcc_square, suffix, bits);                                                    \
  })
#define PRAGMACC_SQRT(value, was_negative) PRAGMACC_ROOT(double, value, was_negative, , 64)
#define PRAGMACC_SQRTF(value, was_negative) PRAGMACC_ROOT(float, value, was_negative, f, 32)
void pragmacc_set_domain_error(void);

/* The zero that changes no sum: -0, but +0 when rounding downward. */
PRAGMACC_INLINE double pragmacc_neutral_zero(void) {
  volatile double one = 1, zero = one - one;
  return -zero;
}

/* Identities of minima and maxima. Under -ffinite-math-only they must be finite. */
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#define PRAGMACC_HUGE(size) ((size) == 4 ? __FLT_MAX__ : (size) == 8 ? __DBL_MAX__ : __LDBL_MAX__)
#define PRAGMACC_NOTHING(otherwise) (otherwise)
#else
#define PRAGMACC_HUGE(size) __builtin_inf()
#define PRAGMACC_NOTHING(otherwise) __builtin_nan("")
#endif

#endif
