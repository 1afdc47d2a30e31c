/* expect: abort */
/* mention: name the whole section */
/* skip: serial */
/* A large loop that works in place is not undone, so an update outside its section that it also reads ends it. */
enum { N = 3000000 };
static long double x[N];
static double weights[8];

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
