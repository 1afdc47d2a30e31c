/* expect: fast */
/* explain: in_arrays */
/* explain: lanes */
/* explain: in_structs */
/* explain: lanes */
/* explain: by_a_pointer */
/* explain: lanes */
#include <stdio.h>

enum { N = 300 };
typedef struct {
  double x, y;
} vector;
static double place[N][2], weight[N], table[N * N], sums[N];
static vector points[N], forces[N];

static double squared(const double *d) { return d[0] * d[0] + d[1] * d[1]; }

static void in_arrays(int n) {
#pragma amt map
  for (int i = 0; i < n; i++) {
    double f[2] = {0}, d[2];
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < 2; k++) d[k] = place[j][k] - place[i][k];
      double s = weight[j] / (squared(d) + 0.5);
      for (int k = 0; k < 2; k++) f[k] += s * d[k];
    }
    points[i].x = f[0], points[i].y = f[1];
  }
}

static vector minus(vector a, vector b) { return (vector){a.x - b.x, a.y - b.y}; }
static void add(vector *sum, double s, const vector v) { sum->x += s * v.x, sum->y += s * v.y; }

static void in_structs(int n) {
#pragma amt map
  for (int i = 0; i < n; i++) {
    vector f = {0, 1};
    for (int j = 0; j < n; j++) {
      const vector d = minus(points[j], points[i]);
      add(&f, weight[j] / (d.x * d.x + d.y * d.y + 0.5), d);
      f = (vector){f.y, f.x};
    }
    forces[i] = f;
  }
}

static void by_a_pointer(int n, const double *a, const double *x) {
#pragma amt map
  for (int j = 0; j < n; j++) {
    double s = forces[j].x - forces[j].y;
    const double *p = a + j;
    for (const double *q = x; q < x + n; q++, p += n) s += *p * *q;
    sums[j] = s;
  }
}

int main(void) {
  for (int i = 0; i < N; i++) place[i][0] = i % 17, place[i][1] = i / 9.0, weight[i] = 1.0 / (i + 1);
  for (int at = 0; at < N * N; at++) table[at] = at % 23;
  in_arrays(N), in_structs(N), by_a_pointer(N, table, weight);
  for (int i = 0; i < N; i += 7) printf("%a %a\n", forces[i].x, sums[i]);
  return 0;
}
