/* pragmacc:begin v1 f1b10edb */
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
#if defined(PRAGMACC_RUNTIME_917bef30) && !defined(PRAGMACC_HAS_diffuse_1)
#define PRAGMACC_HAS_diffuse_1
PRAGMACC_QUIET
struct pragmacc_environment_diffuse_1 {
  pragmacc_int pragmacc_threads, pragmacc_tile;
  struct pragmacc_queue *pragmacc_waiting;
  int pcc_in_POINTS;
  void *pcc_in_next;
  void *pcc_in_now;
};
static __inline__ int pragmacc_loop_diffuse_1(struct pragmacc_environment_diffuse_1 *);
PRAGMACC_LOUD
#endif
#if defined(PRAGMACC_RUNTIME_917bef30) && !defined(PRAGMACC_HAS_diffuse_2)
#define PRAGMACC_HAS_diffuse_2
PRAGMACC_QUIET
struct pragmacc_environment_diffuse_2 {
  pragmacc_int pragmacc_threads, pragmacc_tile;
  struct pragmacc_queue *pragmacc_waiting;
  int pcc_in_POINTS;
  void *pcc_in_now;
  void *pcc_in_next;
};
static __inline__ int pragmacc_loop_diffuse_2(struct pragmacc_environment_diffuse_2 *);
PRAGMACC_LOUD
#endif
#if defined(PRAGMACC_RUNTIME_917bef30) && !defined(PRAGMACC_HAS_diffuse_3)
#define PRAGMACC_HAS_diffuse_3
PRAGMACC_QUIET
struct pragmacc_environment_diffuse_3 {
  pragmacc_int pragmacc_threads, pragmacc_tile;
  pragmacc_int pragmacc_time_tile, pragmacc_tiles[PRAGMACC_AXES];
  int pcc_in_steps;
  void *pcc_in_next;
  void *pcc_in_now;
};
static __inline__ int pragmacc_loop_diffuse_3(struct pragmacc_environment_diffuse_3 *);
PRAGMACC_LOUD
#endif
/* pragmacc:end v1 f1b10edb */
#include "scale.h"

void diffuse(int steps, double *now, double *next) {
  /* pragmacc:begin v1 ed0f9942 */
  /* group smooth+back: tiled in time
   *   stage     smooth (line 6), tiles cut i
   *   stage     back (line 8), tiles cut i
   *   tiles     sized for the caches at run time
   * Generated from the code below, which runs if a guard fails or its macros differ.
   * After editing that code, run `pragmacc rewrite` again. */
#if defined(PRAGMACC_HAS_diffuse_3) && defined(POINTS)
#define PRAGMACC_USES_diffuse_3
  {
    struct pragmacc_environment_diffuse_3 pragmacc_env_diffuse_3;
    PRAGMACC_QUIET
    pragmacc_env_diffuse_3.pcc_in_steps = steps;
    pragmacc_env_diffuse_3.pcc_in_next = (void *)next;
    pragmacc_env_diffuse_3.pcc_in_now = (void *)now;
    if (PRAGMACC_IS_SIZE(POINTS, int) &&
        pragmacc_loop_diffuse_3(&pragmacc_env_diffuse_3)) {
    } else {
      PRAGMACC_LOUD
#endif
  /* pragmacc:end v1 ed0f9942 */
  for (int t = 0; t < steps; t++) {
    /* pragmacc:begin v1 598358b8 */
    /* amt stencil smooth: guarded
     *   loop      i, i < POINTS - 1: parallel, vector
     *   reads     now[0 .. POINTS - 1]
     *   writes    next[1 .. POINTS - 2]
     *   inlines   mean
     *   guard     next and now are apart
     * Generated from the code below, which runs if a guard fails or its macros differ.
     * After editing that code, run `pragmacc rewrite` again. */
#if defined(PRAGMACC_HAS_diffuse_1) && defined(POINTS)
#define PRAGMACC_USES_diffuse_1
    {
      struct pragmacc_environment_diffuse_1 pragmacc_env_diffuse_1;
      PRAGMACC_QUIET
      pragmacc_env_diffuse_1.pcc_in_next = (void *)next;
      pragmacc_env_diffuse_1.pcc_in_now = (void *)now;
      pragmacc_env_diffuse_1.pragmacc_waiting = 0;
      if (PRAGMACC_IS_SIZE(POINTS, int) &&
          pragmacc_loop_diffuse_1(&pragmacc_env_diffuse_1)) {
      } else {
        PRAGMACC_LOUD
#endif
    /* pragmacc:end v1 598358b8 */
#pragma amt stencil name(smooth)
    for (int i = 1; i < POINTS - 1; i++) next[i] = mean(now[i - 1], now[i + 1]);
    /* pragmacc:begin v1 aaa21960 */
#if defined(PRAGMACC_USES_diffuse_1)
      }
    }
#endif
    /* pragmacc:end v1 aaa21960 */
    /* pragmacc:begin v1 162b5b85 */
    /* amt map back: guarded
     *   loop      i, i < POINTS - 1: parallel, vector
     *   reads     next[1 .. POINTS - 2]
     *   writes    now[1 .. POINTS - 2]
     *   guard     now and next are the same or apart
     * Generated from the code below, which runs if a guard fails or its macros differ.
     * After editing that code, run `pragmacc rewrite` again. */
#if defined(PRAGMACC_HAS_diffuse_2) && defined(POINTS)
#define PRAGMACC_USES_diffuse_2
    {
      struct pragmacc_environment_diffuse_2 pragmacc_env_diffuse_2;
      PRAGMACC_QUIET
      pragmacc_env_diffuse_2.pcc_in_now = (void *)now;
      pragmacc_env_diffuse_2.pcc_in_next = (void *)next;
      pragmacc_env_diffuse_2.pragmacc_waiting = 0;
      if (PRAGMACC_IS_SIZE(POINTS, int) &&
          pragmacc_loop_diffuse_2(&pragmacc_env_diffuse_2)) {
      } else {
        PRAGMACC_LOUD
#endif
    /* pragmacc:end v1 162b5b85 */
#pragma amt map name(back)
    for (int i = 1; i < POINTS - 1; i++) now[i] = next[i];
    /* pragmacc:begin v1 1a96339f */
#if defined(PRAGMACC_USES_diffuse_2)
      }
    }
#endif
    /* pragmacc:end v1 1a96339f */
  }
  /* pragmacc:begin v1 a70f9166 */
#if defined(PRAGMACC_USES_diffuse_3)
    }
  }
#endif
  /* pragmacc:end v1 a70f9166 */
}
/* pragmacc:begin v1 16b88958 */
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

#if defined(PRAGMACC_USES_diffuse_1) || defined(PRAGMACC_USES_diffuse_3)
#undef PRAGMACC_USES_diffuse_1
PRAGMACC_QUIET
enum { pragmacc_size_POINTS_diffuse_1 = PRAGMACC_SIZE(POINTS) };
#define PCC_POINTS ((int)pragmacc_size_POINTS_diffuse_1)
/* smooth: amt stencil, guarded */
PRAGMACC_INLINE PRAGMACC_BRANCHLESS void pragmacc_kernel_diffuse_1(const void *pcc_environment, const pragmacc_box *pcc_given, void *pcc_partial) {
  PRAGMACC_AS_WRITTEN
  const struct pragmacc_environment_diffuse_1 *pcc_env = pcc_environment;
  const pragmacc_box pcc_box = *pcc_given;
  double *next = (double *)pcc_env->pcc_in_next;
  double *now = (double *)pcc_env->pcc_in_now;
  {
    int i = 1;
    i += (unsigned long)pcc_box.first[0];
    pragmacc_int left = pcc_box.count[0];
    PRAGMACC_INDEPENDENT
    for (; left >= 1; left -= 1, i++) {
      next[i] = __extension__({ /* mean */
        double a = now[i - 1];
        double b = now[i + 1];
        (a + b) / (double)2;
      });
    }
  }
}

PRAGMACC_BASELINE(pragmacc_kernel_diffuse_1, PRAGMACC_BRANCHLESS)
PRAGMACC_AVX2(pragmacc_kernel_diffuse_1, PRAGMACC_BRANCHLESS)
PRAGMACC_AVX512(pragmacc_kernel_diffuse_1, PRAGMACC_BRANCHLESS)
static pragmacc_site pragmacc_site_diffuse_1 = {
  "smooth", {pragmacc_kernel_diffuse_1_baseline, PRAGMACC_IF_WIDER(pragmacc_kernel_diffuse_1_avx2), PRAGMACC_IF_WIDER(pragmacc_kernel_diffuse_1_avx512)},
  0, 0,
  0, 0, 0
};
PRAGMACC_INLINE double pragmacc_work_diffuse_1(const struct pragmacc_environment_diffuse_1 *pcc_env) {
  double *next = (double *)pcc_env->pcc_in_next;
  double *now = (double *)pcc_env->pcc_in_now;
  pragmacc_int pcc_2_POINTS = (pragmacc_int)(PCC_POINTS);
  pragmacc_int pcc_trips = pragmacc_trips(pcc_2_POINTS - 3, 1);
  if (pcc_trips == 0) return 0;
  return (double)pcc_trips * (11);
}

static __attribute__((__noinline__)) int pragmacc_launch_diffuse_1(struct pragmacc_environment_diffuse_1 *pcc_env) {
  double *next = (double *)pcc_env->pcc_in_next;
  double *now = (double *)pcc_env->pcc_in_now;
  pragmacc_int pcc_2_POINTS = (pragmacc_int)(PCC_POINTS);
  pragmacc_int pcc_trips = pragmacc_trips(pcc_2_POINTS - 3, 1);
  pragmacc_need(PRAGMACC_HOST_RUNS);
  if (pcc_trips == 0) return 0;
  pragmacc_array pcc_arrays[2];
  pragmacc_int pcc_5_next = (pragmacc_int)(next);
  pragmacc_describe(&pcc_arrays[0], pcc_5_next, 0, 8, PRAGMACC_WRITTEN);
  pragmacc_add_dimension(&pcc_arrays[0], 8);
  if (pcc_2_POINTS - 3 >= 0) pragmacc_touch(&pcc_arrays[0], 1, pcc_2_POINTS - 2);
  if (!pragmacc_measure(&pcc_arrays[0])) return pragmacc_fall_back(&pragmacc_site_diffuse_1);
  pragmacc_int pcc_3_now = (pragmacc_int)(now);
  pragmacc_describe(&pcc_arrays[1], pcc_3_now, 0, 8, 0);
  pragmacc_add_dimension(&pcc_arrays[1], 8);
  if (pcc_2_POINTS - 3 >= 0) pragmacc_touch(&pcc_arrays[1], 0, pcc_2_POINTS - 1);
  if (!pragmacc_measure(&pcc_arrays[1])) return pragmacc_fall_back(&pragmacc_site_diffuse_1);
  static const pragmacc_pair pcc_pairs[] = {{0, 1, 0}};
  if (!pragmacc_are_apart(pcc_arrays, 2, pcc_pairs + 0, 1)) return pragmacc_fall_back(&pragmacc_site_diffuse_1);
  pragmacc_launch pcc_launch = {pcc_env, 0, {pcc_trips, 1}, pragmacc_work_diffuse_1(pcc_env), 1,
    0, 0, 0, 0, 0};
  pragmacc_pick pcc_pick = pragmacc_vary(&pragmacc_site_diffuse_1, &pcc_launch, pcc_env->pragmacc_waiting);
  if (pcc_env->pragmacc_waiting) {
    if (pragmacc_start_entry(pcc_env->pragmacc_waiting, pcc_launch.work)) {
      pragmacc_array pcc_whole, pcc_near;
      pragmacc_add_sweep(pcc_env->pragmacc_waiting, pcc_launch.work / 1, pragmacc_trips(pcc_2_POINTS - 3, 1), 1, 1);
      pragmacc_describe(&pcc_whole, pcc_3_now, 0, 8, 0);
      pragmacc_add_dimension(&pcc_whole, 8);
      if (pcc_2_POINTS - 3 >= 0) pragmacc_touch(&pcc_whole, 0, pcc_2_POINTS - 1);
      pragmacc_describe(&pcc_near, pcc_3_now, 0, 8, 0);
      pragmacc_add_dimension(&pcc_near, 8);
      pragmacc_follow_loop(&pcc_near, 0, 1);
      if (pcc_2_POINTS - 3 >= 0) pragmacc_touch(&pcc_near, 0, 2);
      pragmacc_add_use(pcc_env->pragmacc_waiting, &pcc_whole, &pcc_near, PRAGMACC_FLOATING_DATA, -1);
      pragmacc_describe(&pcc_whole, pcc_5_next, 0, 8, PRAGMACC_WRITTEN);
      pragmacc_add_dimension(&pcc_whole, 8);
      if (pcc_2_POINTS - 3 >= 0) pragmacc_touch(&pcc_whole, 1, pcc_2_POINTS - 2);
      pragmacc_describe(&pcc_near, pcc_5_next, 0, 8, PRAGMACC_WRITTEN);
      pragmacc_add_dimension(&pcc_near, 8);
      pragmacc_follow_loop(&pcc_near, 0, 1);
      if (pcc_2_POINTS - 3 >= 0) pragmacc_touch(&pcc_near, 1, 1);
      pragmacc_add_use(pcc_env->pragmacc_waiting, &pcc_whole, &pcc_near, PRAGMACC_WRITTEN | PRAGMACC_FLOATING_DATA, -1);
      if (pragmacc_end_entry(pcc_env->pragmacc_waiting, pcc_pick.site, &pcc_launch, sizeof *pcc_env, 0)) {
        return 1;
      }
    }
    if (!pragmacc_end_pick(&pcc_pick, pragmacc_run(pcc_pick.site, &pcc_launch))) return 0;
    return 1;
  }
  if (!pragmacc_end_pick(&pcc_pick, pragmacc_run(pcc_pick.site, &pcc_launch))) return 0;
  return 1;
}

static __inline__ int pragmacc_stage_diffuse_1(pragmacc_queue *pcc_queue, int pcc_in_POINTS, const void *pcc_in_next, const void *pcc_in_now) {
  struct pragmacc_environment_diffuse_1 pcc_own, *pcc_env = &pcc_own;
  pcc_env->pcc_in_POINTS = pcc_in_POINTS;
  pcc_env->pcc_in_next = (void *)pcc_in_next;
  pcc_env->pcc_in_now = (void *)pcc_in_now;
  pcc_env->pragmacc_waiting = pcc_queue;
  pcc_env->pragmacc_threads = pcc_queue->threads;
  pcc_env->pragmacc_tile = pcc_queue->tile[0];
  if (!pcc_queue->is_waiting && pragmacc_is_small(pragmacc_work_diffuse_1(pcc_env), 900)) return 0;
  if (pragmacc_launch_diffuse_1(pcc_env)) return 1;
  pragmacc_pause(pcc_queue);
  return 0;
}

static __inline__ int pragmacc_loop_diffuse_1(struct pragmacc_environment_diffuse_1 *pragmacc_env) {
  pragmacc_env->pcc_in_POINTS = PCC_POINTS;
  {
    struct pragmacc_environment_diffuse_1 *pcc_env = pragmacc_env;
    if (pragmacc_is_small(pragmacc_work_diffuse_1(pcc_env), 900)) return 0;
    if (!pragmacc_launch_diffuse_1(pcc_env)) return 0;
  }
  return 1;
}

#undef PCC_POINTS
PRAGMACC_LOUD
#elif defined(PRAGMACC_HAS_diffuse_1)
PRAGMACC_UNUSED_SITE
#endif

#if defined(PRAGMACC_USES_diffuse_2) || defined(PRAGMACC_USES_diffuse_3)
#undef PRAGMACC_USES_diffuse_2
PRAGMACC_QUIET
enum { pragmacc_size_POINTS_diffuse_2 = PRAGMACC_SIZE(POINTS) };
#define PCC_POINTS ((int)pragmacc_size_POINTS_diffuse_2)
/* back: amt map, guarded */
PRAGMACC_INLINE PRAGMACC_BRANCHLESS void pragmacc_kernel_diffuse_2(const void *pcc_environment, const pragmacc_box *pcc_given, void *pcc_partial) {
  PRAGMACC_AS_WRITTEN
  const struct pragmacc_environment_diffuse_2 *pcc_env = pcc_environment;
  const pragmacc_box pcc_box = *pcc_given;
  double *now = (double *)pcc_env->pcc_in_now;
  double *next = (double *)pcc_env->pcc_in_next;
  {
    int i = 1;
    i += (unsigned long)pcc_box.first[0];
    pragmacc_int left = pcc_box.count[0];
    PRAGMACC_INDEPENDENT
    for (; left >= 1; left -= 1, i++) {
      now[i] = next[i];
    }
  }
}

PRAGMACC_BASELINE(pragmacc_kernel_diffuse_2, PRAGMACC_BRANCHLESS)
PRAGMACC_AVX2(pragmacc_kernel_diffuse_2, PRAGMACC_BRANCHLESS)
PRAGMACC_AVX512(pragmacc_kernel_diffuse_2, PRAGMACC_BRANCHLESS)
static pragmacc_site pragmacc_site_diffuse_2 = {
  "back", {pragmacc_kernel_diffuse_2_baseline, PRAGMACC_IF_WIDER(pragmacc_kernel_diffuse_2_avx2), PRAGMACC_IF_WIDER(pragmacc_kernel_diffuse_2_avx512)},
  0, 0,
  0, 0, 0
};
PRAGMACC_INLINE double pragmacc_work_diffuse_2(const struct pragmacc_environment_diffuse_2 *pcc_env) {
  double *now = (double *)pcc_env->pcc_in_now;
  double *next = (double *)pcc_env->pcc_in_next;
  pragmacc_int pcc_2_POINTS = (pragmacc_int)(PCC_POINTS);
  pragmacc_int pcc_trips = pragmacc_trips(pcc_2_POINTS - 3, 1);
  if (pcc_trips == 0) return 0;
  return (double)pcc_trips * (3);
}

static __attribute__((__noinline__)) int pragmacc_launch_diffuse_2(struct pragmacc_environment_diffuse_2 *pcc_env) {
  double *now = (double *)pcc_env->pcc_in_now;
  double *next = (double *)pcc_env->pcc_in_next;
  pragmacc_int pcc_2_POINTS = (pragmacc_int)(PCC_POINTS);
  pragmacc_int pcc_trips = pragmacc_trips(pcc_2_POINTS - 3, 1);
  pragmacc_need(PRAGMACC_HOST_RUNS);
  if (pcc_trips == 0) return 0;
  pragmacc_array pcc_arrays[2];
  pragmacc_int pcc_4_now = (pragmacc_int)(now);
  pragmacc_describe(&pcc_arrays[0], pcc_4_now, 0, 8, PRAGMACC_WRITTEN);
  pragmacc_add_dimension(&pcc_arrays[0], 8);
  if (pcc_2_POINTS - 3 >= 0) pragmacc_touch(&pcc_arrays[0], 1, pcc_2_POINTS - 2);
  if (!pragmacc_measure(&pcc_arrays[0])) return pragmacc_fall_back(&pragmacc_site_diffuse_2);
  pragmacc_int pcc_3_next = (pragmacc_int)(next);
  pragmacc_describe(&pcc_arrays[1], pcc_3_next, 0, 8, 0);
  pragmacc_add_dimension(&pcc_arrays[1], 8);
  if (pcc_2_POINTS - 3 >= 0) pragmacc_touch(&pcc_arrays[1], 1, pcc_2_POINTS - 2);
  if (!pragmacc_measure(&pcc_arrays[1])) return pragmacc_fall_back(&pragmacc_site_diffuse_2);
  static const pragmacc_pair pcc_pairs[] = {{0, 1, 1}};
  if (!pragmacc_are_apart(pcc_arrays, 2, pcc_pairs + 0, 1)) return pragmacc_fall_back(&pragmacc_site_diffuse_2);
  pragmacc_launch pcc_launch = {pcc_env, 0, {pcc_trips, 1}, pragmacc_work_diffuse_2(pcc_env), 1,
    0, 0, 0, 0, 0};
  pragmacc_pick pcc_pick = pragmacc_vary(&pragmacc_site_diffuse_2, &pcc_launch, pcc_env->pragmacc_waiting);
  if (pcc_env->pragmacc_waiting) {
    if (pragmacc_start_entry(pcc_env->pragmacc_waiting, pcc_launch.work)) {
      pragmacc_array pcc_whole, pcc_near;
      pragmacc_add_sweep(pcc_env->pragmacc_waiting, pcc_launch.work / 1, pragmacc_trips(pcc_2_POINTS - 3, 1), 1, 1);
      pragmacc_describe(&pcc_whole, pcc_3_next, 0, 8, 0);
      pragmacc_add_dimension(&pcc_whole, 8);
      if (pcc_2_POINTS - 3 >= 0) pragmacc_touch(&pcc_whole, 1, pcc_2_POINTS - 2);
      pragmacc_describe(&pcc_near, pcc_3_next, 0, 8, 0);
      pragmacc_add_dimension(&pcc_near, 8);
      pragmacc_follow_loop(&pcc_near, 0, 1);
      if (pcc_2_POINTS - 3 >= 0) pragmacc_touch(&pcc_near, 1, 1);
      pragmacc_add_use(pcc_env->pragmacc_waiting, &pcc_whole, &pcc_near, PRAGMACC_FLOATING_DATA, -1);
      pragmacc_describe(&pcc_whole, pcc_4_now, 0, 8, PRAGMACC_WRITTEN);
      pragmacc_add_dimension(&pcc_whole, 8);
      if (pcc_2_POINTS - 3 >= 0) pragmacc_touch(&pcc_whole, 1, pcc_2_POINTS - 2);
      pragmacc_describe(&pcc_near, pcc_4_now, 0, 8, PRAGMACC_WRITTEN);
      pragmacc_add_dimension(&pcc_near, 8);
      pragmacc_follow_loop(&pcc_near, 0, 1);
      if (pcc_2_POINTS - 3 >= 0) pragmacc_touch(&pcc_near, 1, 1);
      pragmacc_add_use(pcc_env->pragmacc_waiting, &pcc_whole, &pcc_near, PRAGMACC_WRITTEN | PRAGMACC_FLOATING_DATA, -1);
      if (pragmacc_end_entry(pcc_env->pragmacc_waiting, pcc_pick.site, &pcc_launch, sizeof *pcc_env, 0)) {
        return 1;
      }
    }
    if (!pragmacc_end_pick(&pcc_pick, pragmacc_run(pcc_pick.site, &pcc_launch))) return 0;
    return 1;
  }
  if (!pragmacc_end_pick(&pcc_pick, pragmacc_run(pcc_pick.site, &pcc_launch))) return 0;
  return 1;
}

static __inline__ int pragmacc_stage_diffuse_2(pragmacc_queue *pcc_queue, int pcc_in_POINTS, const void *pcc_in_now, const void *pcc_in_next) {
  struct pragmacc_environment_diffuse_2 pcc_own, *pcc_env = &pcc_own;
  pcc_env->pcc_in_POINTS = pcc_in_POINTS;
  pcc_env->pcc_in_now = (void *)pcc_in_now;
  pcc_env->pcc_in_next = (void *)pcc_in_next;
  pcc_env->pragmacc_waiting = pcc_queue;
  pcc_env->pragmacc_threads = pcc_queue->threads;
  pcc_env->pragmacc_tile = pcc_queue->tile[0];
  if (!pcc_queue->is_waiting && pragmacc_is_small(pragmacc_work_diffuse_2(pcc_env), 900)) return 0;
  if (pragmacc_launch_diffuse_2(pcc_env)) return 1;
  pragmacc_pause(pcc_queue);
  return 0;
}

static __inline__ int pragmacc_loop_diffuse_2(struct pragmacc_environment_diffuse_2 *pragmacc_env) {
  pragmacc_env->pcc_in_POINTS = PCC_POINTS;
  {
    struct pragmacc_environment_diffuse_2 *pcc_env = pragmacc_env;
    if (pragmacc_is_small(pragmacc_work_diffuse_2(pcc_env), 900)) return 0;
    if (!pragmacc_launch_diffuse_2(pcc_env)) return 0;
  }
  return 1;
}

#undef PCC_POINTS
PRAGMACC_LOUD
#elif defined(PRAGMACC_HAS_diffuse_2)
PRAGMACC_UNUSED_SITE
#endif

#if defined(PRAGMACC_USES_diffuse_3)
#undef PRAGMACC_USES_diffuse_3
PRAGMACC_QUIET
enum { pragmacc_size_POINTS_diffuse_3 = PRAGMACC_SIZE(POINTS) };
#define PCC_POINTS ((int)pragmacc_size_POINTS_diffuse_3)
/* smooth+back: group, proven */
static __inline__ int pragmacc_loop_diffuse_3(struct pragmacc_environment_diffuse_3 *pcc_env) {
  static pragmacc_site pcc_site = {.name = "smooth+back", .kind = "group"};
  pragmacc_queue pcc_own_queue = {&pcc_site, 0, 0, {0, 0, 0}, 0, 0, 0}, *pcc_queue = &pcc_own_queue;
  int steps = pcc_env->pcc_in_steps;
  double *next = (double *)pcc_env->pcc_in_next;
  double *now = (double *)pcc_env->pcc_in_now;
  pragmacc_member pcc_members[] = {
    {0, 0}
  };
  pragmacc_tuning pcc_tuning;
  pragmacc_start_tuning(pcc_queue, &pcc_tuning, pcc_members);
  {
    {
      {
        int t = 0;
        for (; t < steps; t++) {
          {
            if (!pragmacc_stage_diffuse_1(pcc_queue, PCC_POINTS, next, now)) {
              {
                int i = 1;
                for (; i < PCC_POINTS - 1; i++) {
                  next[i] = mean(now[i - 1], now[i + 1]);
                }
              }
            }
            if (!pragmacc_stage_diffuse_2(pcc_queue, PCC_POINTS, now, next)) {
              {
                int i_2 = 1;
                for (; i_2 < PCC_POINTS - 1; i_2++) {
                  now[i_2] = next[i_2];
                }
              }
            }
          }
          pragmacc_end_step(pcc_queue);
        }
      }
    }
    pragmacc_close(pcc_queue);
  }
  pragmacc_end_pick(&pcc_tuning.trial, 1);
  return 1;
}

#undef PCC_POINTS
PRAGMACC_LOUD
#elif defined(PRAGMACC_HAS_diffuse_3)
PRAGMACC_UNUSED_SITE
#endif
/* pragmacc:end v1 16b88958 */
