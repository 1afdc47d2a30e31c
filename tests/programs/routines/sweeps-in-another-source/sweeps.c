enum { N = 64 };
static double one[N][N], two[N][N];
static double (*now)[N] = one, (*next)[N] = two;
static struct {
  double decay;
  int steps;
} state = {0.99, 0};

void start(void) {
  for (int c = 0; c < N * N; c++) one[c / N][c % N] = c % 23;
}

void smooth(double weight) {
#pragma amt stencil
  for (int j = 1; j < N - 1; j++)
    for (int i = 1; i < N - 1; i++)
      next[j][i] = weight * (now[j - 1][i] + now[j + 1][i] + now[j][i - 1] + now[j][i + 1]);
}

void damp(void) {
#pragma amt map
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++) next[j][i] *= state.decay;
}

void swap(void) {
  double(*old)[N] = now;
  now = next;
  next = old;
  state.steps++;
}

double probe(int j, int i) { return now[j][i] + state.steps; }
