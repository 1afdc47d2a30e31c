/* expect: abort */
/* skip: asan */
/* mention: depth[i] > 0 */
/* Later iterations would divide by zero, or never end, before the failed assertion could speak. */
#include <assert.h>

enum { N = 300000 };
static double depth[N], speed[N];
static int levels[N];

int main(void) {
  for (int i = 0; i < N; i++) depth[i] = i != N / 3, levels[i] = i < N / 3 ? 2 : i < N / 4 * 3 ? 0 : -1;
#pragma amt map
  for (int i = 0; i < N; i++) {
    assert(depth[i] > 0);
    double v = 100 / levels[i];
    for (double t = levels[i]; t < 10; t *= 2) v += t;
    speed[i] = v;
  }
  return speed[5] < 0;
}
