/* expect: abort */
/* mention: name the whole section */
/* skip: serial rewrite */
/* Stores that only `assume` vouches for cannot be undone, so a lost update ends the program. */
enum { N = 300000 };
static double x[N], weights[8];

static void count(double *hist, const double *watched, double *moved) {
#pragma amt reduce(+: hist[0:4]) assume(independent)
  for (int i = 0; i < N; i++) {
    hist[(int)(x[i] * 8)] += 1;
    moved[(int)(x[i] * 8) + i / 8 * 8] += *watched;
  }
}

int main(void) {
  static double moved[N];
  for (int i = 0; i < N; i++) x[i] = i % 8 / 8.0;
  count(weights, weights + 6, moved);
  return 0;
}
