/* The -f and -m flags of gcc and clang that leave the meaning of C alone, or that only widen what the user
 * allows. Generated code is compiled under them too.
 *
 * A name stands for the flag, its `no-` form and any `=value`. A final `*` matches any ending. */
#include "front/flags.h"

static const char f_flags[] =
    /* Optimisation. */
    "addrsig aggressive-loop-optimizations align-* allocation-dce allow-store-data-races argument-* "
    "auto-inc-dec avoid-store-forwarding bit-tests branch-* btr-bb-exclusive caller-saves check-data-deps "
    "code-hoisting combine-stack-adjustments compare-elim conserve-stack cprop-registers crossjumping cse-* "
    "dce defer-pop delayed-branch delete-dead-exceptions delete-null-pointer-checks devirtualize* dse "
    "disable-* discard-value-names early-inlining expensive-optimizations experimental-new-pass-manager "
    "ext-dce finite-loops fold-* "
    "force-addr forward-propagate function-cse gcse* global-isel graphite* guess-branch-probability "
    "hoist-adjacent-loads if-conversion* indirect-inlining inline* ipa-* ira-* isolate-erroneous-paths-* "
    "ivopts jump-tables late-combine-instructions legacy-pass-manager lifetime-dse limit-function-alignment "
    "live-* loop-* lra-remat malloc-dce merge-* min-function-alignment modulo-sched* move-loop-* "
    "omit-frame-pointer optimize-* partial-inlining peel-loops peephole* predictive-commoning "
    "prefetch-loop-arrays printf-return-value ree regmove rename-registers reorder-* reroll-loops rerun-* "
    "reschedule-modulo-scheduled-loops sched* section-anchors see sel-sched-* selective-scheduling* "
    "shrink-wrap* simd-cost-model slp-vectorize* split-* ssa-* stdarg-opt store-merging strength-reduce "
    "strict-aliasing strict-enums strict-flex-arrays strict-return strict-volatile-bitfields "
    "struct-path-tbaa pointer-tbaa thread-jumps toplevel-reorder tracer tree-* unconstrained-commons "
    "unit-at-a-time unreachable-traps unroll-* unsafe-loop-optimizations unswitch-loops "
    "variable-expansion-in-unroller vect-cost-model vectorize veclib version-loops-for-strides vpt web "
    "whole-program* wrapv-pointer zee "
    /* Floating point. */
    "approx-func associative-math complex-arithmetic cx-fortran-rules cx-limited-range cx-method "
    "denormal-fp-math* excess-precision fast-math finite-math-only float-store fp-contract "
    "fp-exception-behavior fp-int-builtin-inexact fp-model honor-infinities honor-nans math-errno "
    "permitted-flt-eval-methods protect-parens reciprocal-math rounding-math signed-zeros trapping-math "
    "unsafe-math-optimizations imf-* "
    /* Messages, debugging and reports. */
    "analyzer* ansi-escape-codes callgraph-info canon-prefix-map caret-diagnostics* checking "
    "color-diagnostics compare-debug* crash-diagnostics* debug-* diagnostics-* dump-* dwarf* eliminate-* "
    "emit-* error-limit file-* ident large-source-files limit-debug-info macro-backtrace-limit "
    "macro-prefix-map max-errors max-include-depth mem-report* message-length opt-info* "
    "optimization-record-* proc-stat-report random-seed record-* report-bug save-optimization-record show-* "
    "spell-checking* standalone-debug syntax-only system-debug tabstop time-* track-macro-expansion "
    "var-tracking* verbose-asm working-directory "
    /* Sanitizers, coverage, profiles and hardening. */
    "asan-shadow-offset auto-profile* bounds-check cf-protection condition-coverage coverage-* cs-profile-* "
    "hardcfr-* harden* memory-profile* patchable-function-entry path-coverage* profile* pseudo-probe-* "
    "sanitize* stack-* strub test-coverage trap-function trivial-auto-var-init* xray-* zero-call-used-regs "
    "zero-init-padding-bits "
    /* Objects and linking. */
    "PIC PIE asynchronous-unwind-tables basic-block-* binutils-version data-sections "
    "direct-access-external-data embed-bitcode* emulated-tls exceptions fat-lto-objects function-sections "
    "gnu-unique integrated-* keep-* linker-output lto* non-call-exceptions offload* pic pie plt "
    "semantic-interposition separate-named-sections sync-libcalls thin-link-* thinlto-* tls-model "
    "trampoline* unique-* unwind-tables use-init-array use-ld use-linker-plugin visibility* "
    "zero-initialized-in-bss "
    /* Reading the source. What libclang cannot parse is kept in any case. */
    "allow-parameterless-variadic-functions bracket-depth canonical-system-headers dollars-in-identifiers "
    "extended-identifiers gnuc-version lax-vector-conversions openacc* openmp* iopenmp pch-* permissive "
    "signed-bitfields "
    /* For other languages, on a shared command line. */
    "abi-version aligned-* allow-argument-mismatch backtrace char8_t check-new concepts* constexpr-* "
    "coroutines cxx-exceptions elide-* implicit-* nothrow-opt operator-names rtti* sized-deallocation "
    "template-* threadsafe-statics use-cxa-atexit";

static const char m_flags[] =
    /* Processors and their instructions. */
    "64 arch tune* cpu 3dnow* 80387 abm adx aes amx-* apx* avx* bmi* cldemote clflushopt clwb clzero "
    "cmpccxadd crc crc32 cx16 enqcmd evex512 f16c fma fma4 fsgsbase fxsr gfni hard-float hle hreset invpcid "
    "kl lwp lzcnt mmx movbe movdir* movrs mpx mwait* pclmul pconfig pku popcnt prefetch* prfchw ptwrite "
    "raoint rdpid rdpru rdrnd rdseed rtm sahf serialize sgx sha* shstk sm3 sm4 sse* ssse3 tbm tsxldtrk uintr "
    "usermsr vaes vpclmulqdq waitpkg wbnoinvd widekl xop xsave* altivec vsx power* htm sve-vector-bits "
    "little-endian outline* fix-* "
    /* Tuning. */
    "8bit-idiv accumulate-outgoing-args align-branch* align-data align-functions align-jumps align-loops "
    "align-stringops branch* cld daz-ftz dispatch-scheduler fancy-math-387 fused-madd gather ieee-fp "
    "inline-* llvm low-precision-* memcpy-strategy memset-strategy move-max omit-leaf-frame-pointer "
    "partial-vector-fp-math prefer-* push-args recip relax* scatter skip-rax-setup store-max strict-align "
    "stringop-strategy stv unroll-only-small-loops veclibabi vzeroupper "
    /* Objects, profiles and hardening. */
    "asm cet* cmodel direct-extern-access fentry* force-* function-return glibc harden-sls "
    "incoming-stack-boundary incremental-linker-compatible indirect-branch* instrument-return "
    "large-data-threshold lvi-* manual-endbr musl needed nop-mcount preferred-stack-boundary record-* "
    "red-zone retpoline* shared-* sign-return-address speculative-load-hardening stack* tls-* "
    "128bit-long-double";

/* Only with these values. */
static const char whole_flags[] =
    "-mfpmath=sse -mabi=sysv -mabi=lp64 -mlong-double-80 -mpc80 -mno-ms-bitfields -fexec-charset=UTF-8 "
    "-fexec-charset=utf-8 -fexec-charset=UTF8 -fexec-charset=utf8 -finput-charset=UTF-8 "
    "-finput-charset=utf-8 -finput-charset=UTF8 -finput-charset=utf8 -fsso-struct=native -fplugin=annobin "
    "-fplugin=gcc-annobin -ffp-eval-method=source -fno-trapv -fno-signaling-nans -fno-pack-struct "
    "-fno-single-precision-constant -fno-unsigned-bitfields -fno-plan9-extensions -fno-instrument-functions "
    "-fp-model -fp-model=precise -fp-model=strict -fp-model=fast -fma -ftz -fno-blocks -fno-modules "
    "-fno-gnu-tm -fno-ms-compatibility";

/* Their other forms are harmless. */
static const char exceptions[] = "-fno-signed-bitfields -mno-sse -mno-sse2 -mno-80387 -mno-ieee-fp";

bool flag_matches(const char *name, const char *patterns) {
  size_t length = strcspn(name, "=");
  for (const char *pattern = patterns; *pattern; pattern += *pattern == ' ') {
    size_t size = strcspn(pattern, " ");
    if (pattern[size - 1] == '*' ? strncmp(name, pattern, size - 1) == 0
                                 : size == length && strncmp(name, pattern, size) == 0)
      return true;
    pattern += size;
  }
  return false;
}

bool flag_is_harmless(const char *flag) {
  if (word_in(flag, whole_flags) || starts_with(flag, "-fplugin-arg-annobin")) return true;
  if (word_in(flag, exceptions) || !(starts_with(flag, "-f") || starts_with(flag, "-m"))) return false;
  const char *name = flag + strlen("-f");
  if (starts_with(name, "no-")) name += strlen("no-");
  return flag_matches(name, flag[1] == 'f' ? f_flags : m_flags);
}
