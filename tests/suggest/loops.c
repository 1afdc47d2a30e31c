/* Each `=>` gives the start of what `suggest` says of the loop on its line. It says nothing of the others. */
#include <math.h>
#include <stdio.h>

#define EACH_CELL(j, i) for (int j = 0; j < ny; j++) for (int i = 0; i < nx; i++)
double unseen(double);

void maps(int nx, int ny, double *a, const double *b, double v[3], double (*parts)[1000]) {
  for (int i = 0; i < nx; i++) a[i] = i; // => proven: #pragma amt map
  for (int j = 0; j < ny; j++) // => guarded: #pragma amt map
    for (int i = 1; i < nx; i++) a[i + nx * j] = a[i - 1 + nx * j] + b[i];
  for (int i = 0; i < nx; i++) a[i] = b[2 * i] * b[2 * i + 1]; // => guarded: #pragma amt map
  EACH_CELL(j, i) a[i + nx * j] = 0; // => guarded: #pragma amt map
  for (int d = 0; d < 3; d++) v[d] = 0; // => proven, but too short to gain: #pragma amt map
  if (nx > 9) for (int i = 0; i < nx; i++) a[i] = 1; // => proven, but needs a line of its own: #pragma amt map
  for (int c = 0; c < 2; c++) {
    parts[c][0] = 0;
    for (int i = 1; i < nx; i++) parts[c][i] = c; // => guarded: #pragma amt map
    for (int i = 1; i < nx; i++) parts[c][i] += i; // => guarded: #pragma amt map
  }
}

void repetitions(int n, int steps, double *x, const double *v) {
  for (int run = 0; run < steps; run++)
    for (int i = 0; i < n; i++) x[i] = 2 * v[i]; // => guarded: #pragma amt map
  for (int t = 0; t < steps; t++)
    for (int i = 0; i < n; i++) x[i] += v[i]; // => guarded: #pragma amt map
}

int histogram[256];

double reductions(int n, const double *a, const unsigned char *pixels) {
  double sum = 0, top = 0;
  long count = 0;
  int at = 0;
  for (int i = 0; i < n; i++) // => proven, changes rounding (needs --reductions): #pragma amt reduce(+: sum)
    sum += a[i];
  for (int i = 0; i < n; i++) { // => proven: #pragma amt reduce(+: count) reduce(max: top)
    count += a[i] > 0;
    top = fmax(top, a[i]);
  }
  for (int i = 0; i < n; i++) // => proven: #pragma amt reduce(max: top)
    if (a[i] > top) top = a[i], at = i;
  for (int i = 0; i < n; i++) histogram[pixels[i]]++; // => guarded: #pragma amt reduce(+: histogram)
  return sum + top + count + at;
}

void stencils(int n, int steps, double u[n][n], double v[n][n], double *p, double *q) {
  for (int t = 0; t < steps; t++) { // => guarded: #pragma amt stencil
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) v[j][i] = u[j - 1][i] + u[j + 1][i] + u[j][i - 1] + u[j][i + 1];
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) u[j][i] = v[j][i];
  }
  while (steps-- > 0) { // => guarded: #pragma amt stencil
    for (int i = 0; i < n; i++) q[i] = p[(i + 1) % n] - p[i];
    double *old = p;
    p = q, q = old;
  }
  for (double change = 1; change > 1e-6;) { // => stays serial
    change = 0;
    for (int i = 1; i < n - 1; i++) { // => guarded: #pragma amt stencil reduce(max: change)
      q[i] = p[i - 1] + p[i + 1];
      change = fmax(change, fabs(q[i] - p[i]));
    }
    for (int i = 1; i < n - 1; i++) p[i] = q[i]; // => guarded: #pragma amt map
  }
}

void parity(int n, int steps, double u[2][n][n]) {
  for (int t = 0; t < steps; t++) // => guarded: #pragma amt stencil
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) u[(t + 1) % 2][j][i] = u[t % 2][j - 1][i] + u[t % 2][j][i + 1];
}

void in_order(int n, double c[n][n][n], double a[n][n], int h[n][n], const int *weight, double *x) {
  for (int k = 1; k < n; k++) // => guarded: #pragma sir vertical_region
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++) c[k][j][i] += c[k - 1][j][i];
  for (int k = 1; k < n; k++) // => guarded: #pragma amt dp
    for (int i = 1; i < n; i++) h[k][i] = h[k - 1][i - 1] + h[k - 1][i] + weight[k];
  for (int j = 1; j < n; j++) // => guarded: #pragma amt dp
    for (int i = 1; i < n; i++) a[j][i] = a[j - 1][i] + a[j][i - 1];
  for (int j = 0; j < n; j++) // => guarded: #pragma amt dp
    for (int i = 0; i < j; i++) x[j] -= a[j][i] * x[i];
  for (int k = 0; k < n; k++) // => stays serial
    for (int j = 0; j < n; j++) // => guarded: #pragma amt dp
      for (int i = 0; i < n; i++)
        if (h[j][k] + h[k][i] < h[j][i]) h[j][i] = h[j][k] + h[k][i];
}

void rows(int n, double *x, double *y) {
  for (int k = 1; k < n; k++) { // => stays serial
    double sum = 0;
    for (int i = 0; i < k; i++) sum = sum / 2 + x[i]; // => stays serial
    for (int i = 0; i < k; i++) x[i] += sum * y[i]; // => guarded, but gains little
    x[k] = sum;
  }
}

void edges(int n, int m, int depth, double u[n][m], double c[n][n][n], double levels[2][n][m], double *sent) {
  for (int i = 0; i < m; i++) u[0][i] = u[n - 2][i]; // => guarded, but only moves data at an edge
  for (int j = 0; j < n; j++) u[j][0] = -u[j][1]; // => guarded, but only moves data at an edge
  for (int k = 0; k < n; k++) // => guarded, but only moves data at an edge
    for (int j = 0; j < n; j++) c[k][j][0] = c[k][j][n - 2];
  for (int j = 2 - depth; j < n + depth; j++) // => guarded, but only moves data at an edge
    for (int i = 0; i < depth; i++) sent[j * depth + i] = u[j][i];
  for (int j = 0; j < n; j++) // => guarded: #pragma amt map
    for (int i = 0; i < m; i++) levels[0][j][i] = levels[1][j][i];
  for (int i = 0; i < 13; i++) sent[i] = i; // => proven, but too short to gain
}

static int nearest(int k, const double *centres, const double *point) {
  int best = 0;
  double least = 1e300;
  for (int c = 0; c < k; c++) // => proven, but is a search for one element
    if (fabs(centres[c] - *point) < least) least = fabs(centres[c] - *point), best = c;
  return best;
}

void cluster(int n, int k, int dim, const double *centres, double (*points)[dim], double (*totals)[dim], int *labels) {
  for (int p = 0; p < n; p++) { // => guarded: #pragma amt reduce(+: totals) ordered
    int c = labels[p] = nearest(k, centres, points[p]);
    for (int f = 0; f < dim; f++) totals[c][f] += points[p][f];
  }
}

void obstacles(int n, double *a, const int *to) {
  for (int i = 1; i < n; i++) a[i] += a[i - 1]; // => stays serial
  for (int i = 0; i < n; i++) a[to[i]] = i; // => guarded: #pragma amt map
  int used = 0, width = to[0];
  for (int i = 0; i < n; i++) if (i % width) a[used++] = i; // => stays serial
  for (int i = 0; i < n; i++) a[i] = unseen(a[i]); // => stays serial
  for (int i = 0; i < n; i++) printf("%g\n", a[i]); // => stays serial
  while (n-- > 0) a[n] = 0; // => stays serial: only a 'for' loop
  while (getchar() != '\n') continue;
  do {
    a[0] = 0;
  } while (0);
}

static void sweep(int n, double *row) {
#pragma amt map
  for (int i = 0; i < n; i++) row[i] = 0;
}

void annotated(int n, double a[n][n]) {
#pragma amt map
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[j][i] = 0;
  for (int j = 0; j < n; j++) sweep(n, a[j]);
  for (int j = 0; j < n; j++) {
#pragma amt map
    for (int i = 0; i < n; i++) a[j][i] = 1;
    for (int i = 0; i < n; i++) a[j][i] *= 2; // => proven: #pragma amt map
  }
}
