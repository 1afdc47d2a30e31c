/* One pattern of each kind that starts threads. */
enum { N = 64 };

static double a[N][N], b[N][N];
static int order[N], calls;

#pragma amt recursion
static long paths(int n) { return n < 2 ? 1 : paths(n - 1) + paths(n - 2); }

static void add(double *row, double value) {
  for (int j = 0; j < N; j++) row[j] += value;
}

double run_patterns(void) {
  for (int i = 0; i < N; i++) order[i] = i * 5 % N;
#pragma amt map
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = order[order[i]] + j;
#pragma amt stencil
  for (int step = 0; step < 4; step++) {
    for (int i = 1; i < N - 1; i++)
      for (int j = 0; j < N; j++) b[i][j] = (a[i - 1][j] + a[i + 1][j]) / 2;
    for (int i = 1; i < N - 1; i++)
      for (int j = 0; j < N; j++) a[i][j] = b[i][j];
  }
#pragma amt dp
  for (int i = 1; i < N; i++)
    for (int j = 1; j < N; j++) a[i][j] = (a[i - 1][j] + a[i][j - 1]) / 2;
#pragma casper graph
  {
#pragma casper task
    add(a[N - 1], 1);
#pragma casper task
    add(b[N - 2], 2);
  }
  return a[N - 1][N - 1] + b[N - 2][1] + (double)paths(15) + 1000 * ++calls;
}
