/* expect: abort */
/* mention: name the whole section */
/* skip: serial */
/* A loop that works in place cannot be run again, so an update outside its section that it also reads ends it. */
enum { N = 30000 };
static double x[N], weights[8];

static void count(double *hist, const double *watched) {
#pragma amt reduce(+: hist[0:4])
  for (int i = 0; i < N; i++) {
    hist[(int)(x[i] * 8)] += 1;
    x[i] += *watched;
  }
}

int main(void) {
  for (int i = 0; i < N; i++) x[i] = i % 8 / 8.0;
  count(weights, weights + 6);
  return 0;
}
