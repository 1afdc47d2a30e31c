/* pragmacc:begin v1 6625f035 */
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#endif
#if !defined(__PRAGMACC__) && !defined(PRAGMACC_DISABLE)
#include "pragmacc_rt.h"
#endif
#if defined(PRAGMACC_RUNTIME_917bef30) && !defined(PRAGMACC_HAS_scale_a9b762af_1)
#define PRAGMACC_HAS_scale_a9b762af_1
PRAGMACC_QUIET
struct pragmacc_environment_scale_a9b762af_1 {
  pragmacc_int pragmacc_threads, pragmacc_tile;
  int pcc_in_n;
  void *pcc_in_values;
  double pcc_in_factor;
};
static __inline__ int pragmacc_loop_scale_a9b762af_1(struct pragmacc_environment_scale_a9b762af_1 *);
PRAGMACC_LOUD
#endif
/* pragmacc:end v1 6625f035 */
#include "scale.h"
#include <stdio.h>

static double now[POINTS], next[POINTS];

int main(void) {
	int i;
	for (i = 0; i < POINTS; i++) now[i] = i % 7;
	scale(POINTS, now, 16);
	diffuse(4, now, next);
	printf("%g %g\n", now[100], logged(30));
	return 0;
}
/* pragmacc:begin v1 898a407c */
#if defined(PRAGMACC_USES_scale_a9b762af_1)
#undef PRAGMACC_USES_scale_a9b762af_1
PRAGMACC_QUIET
/* scale: amt map, proven */
PRAGMACC_INLINE PRAGMACC_BRANCHLESS void pragmacc_kernel_scale_a9b762af_1(const void *pcc_environment, const pragmacc_box *pcc_given, void *pcc_partial) {
  PRAGMACC_AS_WRITTEN
  const struct pragmacc_environment_scale_a9b762af_1 *pcc_env = pcc_environment;
  const pragmacc_box pcc_box = *pcc_given;
  int n = pcc_env->pcc_in_n;
  double *values = (double *)pcc_env->pcc_in_values;
  double factor = pcc_env->pcc_in_factor;
  {
    int i = 0;
    i += (unsigned long)pcc_box.first[0];
    pragmacc_int left = pcc_box.count[0];
    PRAGMACC_INDEPENDENT
    for (; left >= 1; left -= 1, i++) {
      values[i] *= factor;
    }
  }
}

PRAGMACC_BASELINE(pragmacc_kernel_scale_a9b762af_1, PRAGMACC_BRANCHLESS)
PRAGMACC_AVX2(pragmacc_kernel_scale_a9b762af_1, PRAGMACC_BRANCHLESS)
PRAGMACC_AVX512(pragmacc_kernel_scale_a9b762af_1, PRAGMACC_BRANCHLESS)
static pragmacc_site pragmacc_site_scale_a9b762af_1 = {
  "scale", {pragmacc_kernel_scale_a9b762af_1_baseline, PRAGMACC_IF_WIDER(pragmacc_kernel_scale_a9b762af_1_avx2), PRAGMACC_IF_WIDER(pragmacc_kernel_scale_a9b762af_1_avx512)},
  0, 0,
  0, 0, 0
};
PRAGMACC_INLINE PRAGMACC_BRANCHLESS void pragmacc_kernel_scale_a9b762af_1_form0(const void *pcc_environment, const pragmacc_box *pcc_given, void *pcc_partial) {
  PRAGMACC_AS_WRITTEN
  const struct pragmacc_environment_scale_a9b762af_1 *pcc_env = pcc_environment;
  const pragmacc_box pcc_box = *pcc_given;
  int n = pcc_env->pcc_in_n;
  double *values = (double *)pcc_env->pcc_in_values;
  double factor = pcc_env->pcc_in_factor;
  {
    int i = 0;
    i += (unsigned long)pcc_box.first[0];
    pragmacc_int left = pcc_box.count[0];
    PRAGMACC_INTERLEAVE(2)
    PRAGMACC_INDEPENDENT
    for (; left >= 1; left -= 1, i++) {
      values[i] *= factor;
    }
  }
}

PRAGMACC_FORMED_BASE(pragmacc_kernel_scale_a9b762af_1_form0_BASE, pragmacc_kernel_scale_a9b762af_1_form0, PRAGMACC_BRANCHLESS, PRAGMACC_ANY_WIDTH)
PRAGMACC_FORMED_AVX2(pragmacc_kernel_scale_a9b762af_1_form0_AVX2, pragmacc_kernel_scale_a9b762af_1_form0, PRAGMACC_BRANCHLESS, PRAGMACC_ANY_WIDTH)
PRAGMACC_FORMED_AVX512(pragmacc_kernel_scale_a9b762af_1_form0_AVX512, pragmacc_kernel_scale_a9b762af_1_form0, PRAGMACC_BRANCHLESS, PRAGMACC_ANY_WIDTH)
static const pragmacc_form pragmacc_forms_scale_a9b762af_1[] = {
  {0, 2, {pragmacc_kernel_scale_a9b762af_1_form0_BASE, PRAGMACC_IF_WIDER(pragmacc_kernel_scale_a9b762af_1_form0_AVX2), PRAGMACC_IF_WIDER(pragmacc_kernel_scale_a9b762af_1_form0_AVX512)}},
};
static const pragmacc_variant pragmacc_variants_scale_a9b762af_1_list[] = {
  {0, 0, 0, 0, 0, 0, {0, 0, 0}, {0, 0, 0}},
  {1, 0, 0, 2, 2, 0, {16, 0, 0}, {0, 0, 0}},
};
static pragmacc_variants pragmacc_variants_scale_a9b762af_1 = {"scale", pragmacc_variants_scale_a9b762af_1_list, 2, pragmacc_forms_scale_a9b762af_1, 1};
static __attribute__((__constructor__)) void pragmacc_variants_scale_a9b762af_1_offer(void) {
  pragmacc_offer_variants(&pragmacc_variants_scale_a9b762af_1, &pragmacc_site_scale_a9b762af_1);
}

PRAGMACC_INLINE double pragmacc_work_scale_a9b762af_1(const struct pragmacc_environment_scale_a9b762af_1 *pcc_env) {
  int n = pcc_env->pcc_in_n;
  double *values = (double *)pcc_env->pcc_in_values;
  double factor = pcc_env->pcc_in_factor;
  pragmacc_int pcc_2_n = (pragmacc_int)(n);
  pragmacc_int pcc_trips = pragmacc_trips(pcc_2_n - 1, 1);
  if (pcc_trips == 0) return 0;
  return (double)pcc_trips * (2);
}

static __attribute__((__noinline__)) int pragmacc_launch_scale_a9b762af_1(struct pragmacc_environment_scale_a9b762af_1 *pcc_env) {
  int n = pcc_env->pcc_in_n;
  double *values = (double *)pcc_env->pcc_in_values;
  double factor = pcc_env->pcc_in_factor;
  pragmacc_int pcc_2_n = (pragmacc_int)(n);
  pragmacc_int pcc_trips = pragmacc_trips(pcc_2_n - 1, 1);
  pragmacc_need(PRAGMACC_HOST_RUNS);
  if (pcc_trips == 0) return 0;
  pragmacc_launch pcc_launch = {pcc_env, 0, {pcc_trips, 1}, pragmacc_work_scale_a9b762af_1(pcc_env), 1,
    0, 0, 0, 0, 0};
  pragmacc_pick pcc_pick = pragmacc_vary(&pragmacc_site_scale_a9b762af_1, &pcc_launch, 0);
  if (!pragmacc_end_pick(&pcc_pick, pragmacc_run(pcc_pick.site, &pcc_launch))) return 0;
  return 1;
}

static __inline__ int pragmacc_loop_scale_a9b762af_1(struct pragmacc_environment_scale_a9b762af_1 *pragmacc_env) {
  {
    struct pragmacc_environment_scale_a9b762af_1 *pcc_env = pragmacc_env;
    if (pragmacc_is_small(pragmacc_work_scale_a9b762af_1(pcc_env), 600)) return 0;
    if (!pragmacc_launch_scale_a9b762af_1(pcc_env)) return 0;
  }
  return 1;
}

PRAGMACC_LOUD
#elif defined(PRAGMACC_HAS_scale_a9b762af_1)
PRAGMACC_UNUSED_SITE
#endif
/* pragmacc:end v1 898a407c */
