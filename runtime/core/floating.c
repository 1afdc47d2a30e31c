/* The floating-point mode, which workers take from the caller, and the status flags. <fenv.h> would need
 * libm, which a program need not link. */
#include "core.h"

int pragmacc_rounds_to_nearest(void) {
  volatile float tiny = 1e-30F;
  return 1 + tiny == 1 - tiny;
}

/* Half of the least normal number is one that a GPU keeps. */
int pragmacc_keeps_subnormals(void) {
  volatile float least = __FLT_MIN__, half = least / 2;
  return half + half == least;
}

/* Under -ffp-contract=fast, clang fuses whatever a kernel's pragmas say, and no macro tells of that flag. In
 * a rewritten file, these probes are compiled as its kernels are. */
#define PRAGMACC_PROBE_FUSION(answer)                                                                        \
  PRAGMACC_AS_WRITTEN                                                                                        \
  volatile double one = 1, step = 1.0 / (1L << 30), above = one + step, below = one - step, rest;            \
  unsigned flags = pragmacc_get_floating_flags();                                                            \
  rest = above * below - one;                                                                                \
  pragmacc_set_floating_flags(flags);                                                                        \
  answer = rest == -step * step

#ifdef __clang__
/* Inlined, it would get its caller's instructions. */
static __attribute__((__noinline__)) PRAGMACC_UNFUSED int probe_fusion(void) {
  int is_fused;
  {
    PRAGMACC_PROBE_FUSION(is_fused);
  }
  return is_fused;
}

int pragmacc_kernels_are_fused(void) { return probe_fusion(); }
#else
int pragmacc_kernels_are_fused(void) { return 0; }
#endif

#if defined(__clang__) && defined(__x86_64__)
__attribute__((__target__("avx512f"))) int pragmacc_avx512_kernels_are_fused(void) {
  static int known = -1; /* each rewritten file has its own */
  int is_fused = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (is_fused < 0) {
    PRAGMACC_PROBE_FUSION(is_fused);
    __atomic_store_n(&known, is_fused, __ATOMIC_RELAXED);
  }
  return is_fused;
}
#else
int pragmacc_avx512_kernels_are_fused(void) { return 0; }
#endif

#if defined(__x86_64__)

enum { SSE_FLAGS = 0x3f, SSE_MASKS = 0x1f80, X87_MASKS = 0x3f };

int pragmacc_get_floating_mode(pragmacc_floating_mode *mode) {
  unsigned short x87;
  __asm__ volatile("fnstcw %0" : "=m"(x87));
  mode->control[0] = __builtin_ia32_stmxcsr() & ~(unsigned)SSE_FLAGS;
  mode->control[1] = x87;
  return (mode->control[0] & SSE_MASKS) == SSE_MASKS && (x87 & X87_MASKS) == X87_MASKS;
}

void pragmacc_set_floating_mode(const pragmacc_floating_mode *mode) {
  unsigned short x87 = (unsigned short)mode->control[1];
  __builtin_ia32_ldmxcsr(mode->control[0] | (__builtin_ia32_stmxcsr() & SSE_FLAGS));
  __asm__ volatile("fldcw %0" : : "m"(x87));
}

static unsigned x87_flags(void) {
  unsigned short status;
  __asm__ volatile("fnstsw %0" : "=a"(status));
  return status & (unsigned)SSE_FLAGS;
}

/* The two units number their flags alike, and <fenv.h> takes a flag as raised if either has it. */
unsigned pragmacc_get_floating_flags(void) { return (__builtin_ia32_stmxcsr() & SSE_FLAGS) | x87_flags(); }

void pragmacc_set_floating_flags(unsigned flags) {
  if (pragmacc_get_floating_flags() == flags) return;
  if (x87_flags() & ~flags) __asm__ volatile("fnclex");
  __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~(unsigned)SSE_FLAGS) | flags);
}

#elif defined(__aarch64__)

enum { TRAP_ENABLES = 0x9f00 };

unsigned pragmacc_get_floating_flags(void) {
  unsigned long flags;
  __asm__ volatile("mrs %0, fpsr" : "=r"(flags));
  return (unsigned)flags;
}

void pragmacc_set_floating_flags(unsigned flags) {
  __asm__ volatile("msr fpsr, %0" : : "r"((unsigned long)flags));
}

int pragmacc_get_floating_mode(pragmacc_floating_mode *mode) {
  unsigned long control;
  __asm__ volatile("mrs %0, fpcr" : "=r"(control));
  mode->control[0] = (unsigned)control;
  mode->control[1] = 0;
  return (mode->control[0] & TRAP_ENABLES) == 0;
}

void pragmacc_set_floating_mode(const pragmacc_floating_mode *mode) {
  __asm__ volatile("msr fpcr, %0" : : "r"((unsigned long)mode->control[0]));
}

#else

/* Elsewhere loops run in parallel only while rounding is to nearest. */
int pragmacc_get_floating_mode(pragmacc_floating_mode *mode) {
  mode->control[0] = mode->control[1] = 0;
  return pragmacc_rounds_to_nearest();
}

void pragmacc_set_floating_mode(const pragmacc_floating_mode *mode) { (void)mode; }
unsigned pragmacc_get_floating_flags(void) { return 0; }
void pragmacc_set_floating_flags(unsigned flags) { (void)flags; }

#endif
