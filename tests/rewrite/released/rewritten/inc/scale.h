#ifndef SCALE_H
#define SCALE_H
#define POINTS 200

static inline double mean(double a, double b) { return (a + b) / 2; }

static inline void scale(int n, double *values, double factor) {
  /* pragmacc:begin v1 ac8caa7b */
  /* amt map scale: proven
   *   variant   0: defaults
   *   variant   1: threads=2 tile=16 unroll=2
   *   loop      i, i < n: parallel, vector
   *   updates   values[0 .. n - 1]
   * Generated from the code below, which runs if a guard fails or its macros differ.
   * After editing that code, run `pragmacc rewrite` again. */
#if defined(PRAGMACC_HAS_scale_a9b762af_1)
#define PRAGMACC_USES_scale_a9b762af_1
  {
    struct pragmacc_environment_scale_a9b762af_1 pragmacc_env_scale_a9b762af_1;
    PRAGMACC_QUIET
    pragmacc_env_scale_a9b762af_1.pcc_in_n = n;
    pragmacc_env_scale_a9b762af_1.pcc_in_values = (void *)values;
    pragmacc_env_scale_a9b762af_1.pcc_in_factor = factor;
    if (pragmacc_loop_scale_a9b762af_1(&pragmacc_env_scale_a9b762af_1)) {
    } else {
      PRAGMACC_LOUD
#endif
  /* pragmacc:end v1 ac8caa7b */
#pragma amt map name(scale)
  for (int i = 0; i < n; i++) values[i] *= factor;
  /* pragmacc:begin v1 c4174bb5 */
#if defined(PRAGMACC_USES_scale_a9b762af_1)
    }
  }
#endif
  /* pragmacc:end v1 c4174bb5 */
}

void diffuse(int steps, double *now, double *next);
double logged(int count);
#endif
