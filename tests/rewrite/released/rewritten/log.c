/* pragmacc:begin v1 45bd6d8a */
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#endif
#if !defined(__PRAGMACC__) && !defined(PRAGMACC_DISABLE)
#include "pragmacc_rt.h"
#endif
#ifdef PRAGMACC_RUNTIME_917bef30
#define PRAGMACC_DEFERS
#undef __dace_defer
#undef dace_read_size
#undef dace_write_size
#define __dace_defer 24L
#define dace_read_size PRAGMACC_READ_SIZE
#define dace_write_size PRAGMACC_WRITE_SIZE
#endif
#if defined(PRAGMACC_RUNTIME_917bef30) && !defined(PRAGMACC_HAS_logged_1)
#define PRAGMACC_HAS_logged_1
PRAGMACC_QUIET
struct pragmacc_environment_logged_1 {
  pragmacc_int pragmacc_threads, pragmacc_tile;
  int pcc_in_count;
  void *pcc_in_entries;
  pragmacc_int pcc_in___entries_dim1_size;
};
static __inline__ int pragmacc_loop_logged_1(struct pragmacc_environment_logged_1 *);
PRAGMACC_LOUD
#endif
/* pragmacc:end v1 45bd6d8a */
#include <pragmacc.h>

/* pragmacc:begin v1 cd813f97 */
#ifdef PRAGMACC_DEFERS
#undef entries
#define entries (*entries)
#endif
/* pragmacc:end v1 cd813f97 */
static double entries[2][__dace_defer];
/* pragmacc:begin v1 a0f27caa split */
#ifdef PRAGMACC_DEFERS
#undef entries
static pragmacc_deferred pragmacc_record__entries[1];
static long __entries_dim0_size;
static long __entries_dim1_size;
#define entries PRAGMACC_VIEW(entries, ***entries, [__entries_dim1_size])
#endif
/* pragmacc:end v1 a0f27caa */
 static size_t entries_size[2] = {2, 0};
/* pragmacc:begin v1 325fefc2 */
#ifdef PRAGMACC_DEFERS
#undef entries
PRAGMACC_START_AT_LOAD(entries, 0, 3, 2, PRAGMACC_IF_AS_DECLARED((long)(sizeof **entries / sizeof ***entries) == (__dace_defer), (long)sizeof ***entries),
    "#;$;", &__entries_dim0_size, &__entries_dim1_size, (long)(sizeof *entries / sizeof **entries))
#define entries PRAGMACC_VIEW(entries, ***entries, [__entries_dim1_size])
#endif
/* pragmacc:end v1 325fefc2 */

double logged(int count) {
  dace_write_size(entries, 2, count);
  if (count > 0) 
  /* pragmacc:begin v1 48df2fb8 split */
  /* amt map fill: proven
   *   loop      i, i < count: parallel, vector
   *   writes    entries[__entries_dim1_size .. count + __entries_dim1_size - 1]
   * Generated from the code below, which runs if a guard fails or its macros differ.
   * After editing that code, run `pragmacc rewrite` again. */
#if defined(PRAGMACC_HAS_logged_1) && !defined(ptrdiff_t)
#define PRAGMACC_USES_logged_1
  {
    struct pragmacc_environment_logged_1 pragmacc_env_logged_1;
    PRAGMACC_QUIET
    pragmacc_env_logged_1.pcc_in_count = count;
    if (pragmacc_loop_logged_1(&pragmacc_env_logged_1)) {
    } else {
      PRAGMACC_LOUD
#endif
  /* pragmacc:end v1 48df2fb8 */
_Pragma("amt map name(fill)") for (int i = 0; i < count; i++) entries[1][i] = i;
  /* pragmacc:begin v1 86577924 */
#if defined(PRAGMACC_USES_logged_1)
    }
  }
#endif
  /* pragmacc:end v1 86577924 */
  return entries[1][count - 1];
}
/* pragmacc:begin v1 81974107 last */
#if defined(PRAGMACC_USES_logged_1)
#undef PRAGMACC_USES_logged_1
PRAGMACC_QUIET
#pragma push_macro("entries")
#undef entries
/* fill: amt map, proven */
PRAGMACC_INLINE PRAGMACC_BRANCHLESS void pragmacc_kernel_logged_1(const void *pcc_environment, const pragmacc_box *pcc_given, void *pcc_partial) {
  PRAGMACC_AS_WRITTEN
  const struct pragmacc_environment_logged_1 *pcc_env = pcc_environment;
  const pragmacc_box pcc_box = *pcc_given;
  int count = pcc_env->pcc_in_count;
  double *entries = (double *)pcc_env->pcc_in_entries;
  pragmacc_int __entries_dim1_size = pcc_env->pcc_in___entries_dim1_size;
  {
    int i = 0;
    i += (unsigned long)pcc_box.first[0];
    pragmacc_int left = pcc_box.count[0];
    PRAGMACC_INDEPENDENT
    for (; left >= 1; left -= 1, i++) {
      ((double *)entries + (pragmacc_int)1 * __entries_dim1_size)[i] = (double)i;
    }
  }
}

PRAGMACC_BASELINE(pragmacc_kernel_logged_1, PRAGMACC_BRANCHLESS)
PRAGMACC_AVX2(pragmacc_kernel_logged_1, PRAGMACC_BRANCHLESS)
PRAGMACC_AVX512(pragmacc_kernel_logged_1, PRAGMACC_BRANCHLESS)
static pragmacc_site pragmacc_site_logged_1 = {
  "fill", {pragmacc_kernel_logged_1_baseline, PRAGMACC_IF_WIDER(pragmacc_kernel_logged_1_avx2), PRAGMACC_IF_WIDER(pragmacc_kernel_logged_1_avx512)},
  0, 0,
  0, 0, 0
};
PRAGMACC_INLINE double pragmacc_work_logged_1(const struct pragmacc_environment_logged_1 *pcc_env) {
  int count = pcc_env->pcc_in_count;
  double *entries = (double *)pcc_env->pcc_in_entries;
  pragmacc_int __entries_dim1_size = pcc_env->pcc_in___entries_dim1_size;
  pragmacc_int pcc_2_count = (pragmacc_int)(count);
  pragmacc_int pcc_trips = pragmacc_trips(pcc_2_count - 1, 1);
  if (pcc_trips == 0) return 0;
  return (double)pcc_trips * (3);
}

static __attribute__((__noinline__)) int pragmacc_launch_logged_1(struct pragmacc_environment_logged_1 *pcc_env) {
  int count = pcc_env->pcc_in_count;
  double *entries = (double *)pcc_env->pcc_in_entries;
  pragmacc_int __entries_dim1_size = pcc_env->pcc_in___entries_dim1_size;
  pragmacc_int pcc_2_count = (pragmacc_int)(count);
  pragmacc_int pcc_trips = pragmacc_trips(pcc_2_count - 1, 1);
  pragmacc_need(PRAGMACC_HOST_RUNS);
  if (pcc_trips == 0) return 0;
  pragmacc_launch pcc_launch = {pcc_env, 0, {pcc_trips, 1}, pragmacc_work_logged_1(pcc_env), 1,
    0, 0, 0, 0, 0};
  pragmacc_pick pcc_pick = pragmacc_vary(&pragmacc_site_logged_1, &pcc_launch, 0);
  if (!pragmacc_end_pick(&pcc_pick, pragmacc_run(pcc_pick.site, &pcc_launch))) return 0;
  return 1;
}

static __inline__ int pragmacc_loop_logged_1(struct pragmacc_environment_logged_1 *pragmacc_env) {
  pragmacc_env->pcc_in_entries = (void *)entries;
  pragmacc_env->pcc_in___entries_dim1_size = __entries_dim1_size;
  {
    struct pragmacc_environment_logged_1 *pcc_env = pragmacc_env;
    if (pragmacc_is_small(pragmacc_work_logged_1(pcc_env), 600)) return 0;
    if (!pragmacc_launch_logged_1(pcc_env)) return 0;
  }
  return 1;
}

#pragma pop_macro("entries")
PRAGMACC_LOUD
#elif defined(PRAGMACC_HAS_logged_1)
PRAGMACC_UNUSED_SITE
#endif
/* pragmacc:end v1 81974107 */
