/* expect: fast */
/* cflags: -Wall -Wextra -Wshadow -Werror */
#include <stdio.h>

static double pcc_env = 2, pcc_arrays[600], pcc_result;
#define pcc_threads 3

static double run(double *pcc_box, int pcc_trips) {
  double pcc_env_1 = 5, pcc_partial = 0, pcc_left = 0;
  int pcc_lane;
  #pragma amt reduce(+: pcc_partial, pcc_result) threads(pcc_threads)
  for (pcc_lane = 0; pcc_lane < pcc_trips; pcc_lane++) {
    double pcc_given = pcc_lane * pcc_env + pcc_env_1;
    pcc_box[pcc_lane] = pcc_left = pcc_given;
    pcc_partial += pcc_given;
    pcc_result += 1;
  }
  return pcc_partial + pcc_left + pcc_lane;
}

int main(void) {
  double sum = run(pcc_arrays, 600);
  printf("%a %a %a\n", sum, pcc_arrays[599], pcc_result);
  return 0;
}
