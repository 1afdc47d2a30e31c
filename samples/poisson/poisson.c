/* Poisson's equation on the unit square, with zero on its boundary. FFCx compiles the element kernels;
 * annotated C loops assemble them and solve by conjugate gradients. Each square of the mesh is two triangles.
 * usage: poisson [FINEST] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#pragma casper kernel ufl("forms.py", stiffness)
void stiffness(double matrix[3][3], const double corners[9]);

#pragma casper kernel ufl("forms.py", load)
void load(double vector[3], const double corners[9]);

#pragma casper kernel ufl("forms.py", error)
void squared_error(double sum[1], const double values[3], const double corners[9]);

/* The corners of a square's two triangles, as steps in x and y. */
static const int step_x[2][3] = {{0, 1, 1}, {0, 0, 1}}, step_y[2][3] = {{0, 0, 1}, {0, 1, 1}};

static void find_corners(int n, int j, int i, int half, double corners[9]) {
  for (long k = 0; k < 3; k++) {
    corners[3 * k] = (double)(i + step_x[half][k]) / n;
    corners[3 * k + 1] = (double)(j + step_y[half][k]) / n;
    corners[3 * k + 2] = 0;
  }
}

static void *zeros(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory) abort();
  return memory;
}

static void element_matrices(int n, double matrices[n][n][2][3][3]) {
#pragma amt map name(element_matrices)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      for (int half = 0; half < 2; half++) {
        double corners[9];
        find_corners(n, j, i, half, corners);
        stiffness(matrices[j][i][half], corners);
      }
}

static void element_vectors(int n, double vectors[n][n][2][3]) {
#pragma amt map name(element_vectors)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      for (int half = 0; half < 2; half++) {
        double corners[9];
        find_corners(n, j, i, half, corners);
        load(vectors[j][i][half], corners);
      }
}

/* Each inner node gathers from its six triangles, so no two write one row. A row is a 3 x 3 stencil. */
static void assemble(int n, double matrices[n][n][2][3][3], double vectors[n][n][2][3],
                     double a[n + 1][n + 1][3][3], double b[n + 1][n + 1]) {
#pragma amt map name(assemble)
  for (int j = 1; j < n; j++)
    for (int i = 1; i < n; i++)
      for (int half = 0; half < 2; half++)
        for (int own = 0; own < 3; own++) {
          int x = step_x[half][own] ? 1 : 0, y = step_y[half][own] ? 1 : 0;
          b[j][i] += vectors[j - y][i - x][half][own];
          for (int other = 0; other < 3; other++)
            a[j][i][(step_y[half][other] ? 2 : 1) - y][(step_x[half][other] ? 2 : 1) - x] +=
                matrices[j - y][i - x][half][own][other];
        }
}

static double dot(int n, double x[n + 1][n + 1], double y[n + 1][n + 1]) {
  double sum = 0;
#pragma amt reduce(+ : sum) name(dot)
  for (int j = 1; j < n; j++)
    for (int i = 1; i < n; i++) sum += x[j][i] * y[j][i];
  return sum;
}

static void multiply(int n, double a[n + 1][n + 1][3][3], double x[n + 1][n + 1], double y[n + 1][n + 1]) {
#pragma amt stencil name(multiply)
  for (int j = 1; j < n; j++)
    for (int i = 1; i < n; i++) {
      double sum = 0;
      for (int dy = 0; dy < 3; dy++)
        for (int dx = 0; dx < 3; dx++) sum += a[j][i][dy][dx] * x[j + dy - 1][i + dx - 1];
      y[j][i] = sum;
    }
}

/* y = p * x + q * y */
static void combine(int n, double p, double x[n + 1][n + 1], double q, double y[n + 1][n + 1]) {
#pragma amt map name(combine)
  for (int j = 1; j < n; j++)
    for (int i = 1; i < n; i++) y[j][i] = p * x[j][i] + q * y[j][i];
}

/* The right-hand side becomes the residual. Returns the number of iterations. */
static int solve(int n, double a[n + 1][n + 1][3][3], double r[n + 1][n + 1], double u[n + 1][n + 1]) {
  double(*p)[n + 1] = zeros((size_t)n + 1, sizeof *p), (*ap)[n + 1] = zeros((size_t)n + 1, sizeof *ap);
  double rr = dot(n, r, r), goal = 1e-20 * rr, beta = 0;
  int iterations = 0;
  for (; rr > goal; iterations++) {
    combine(n, 1, r, beta, p);
    multiply(n, a, p, ap);
    double alpha = rr / dot(n, p, ap), before = rr;
    combine(n, alpha, p, 1, u);
    combine(n, -alpha, ap, 1, r);
    rr = dot(n, r, r);
    beta = rr / before;
  }
  free(p);
  free(ap);
  return iterations;
}

static double error_of(int n, double u[n + 1][n + 1]) {
  double total = 0;
#pragma amt reduce(+ : total) name(error)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      for (int half = 0; half < 2; half++) {
        double corners[9], values[3], sum[1] = {0};
        find_corners(n, j, i, half, corners);
        for (int k = 0; k < 3; k++)
          values[k] = u[j + (step_y[half][k] ? 1 : 0)][i + (step_x[half][k] ? 1 : 0)];
        squared_error(sum, values, corners);
        total += sum[0];
      }
  return sqrt(total);
}

static void run(int n) {
  size_t rows = (size_t)n + 1;
  double(*matrices)[n][2][3][3] = zeros(rows, sizeof *matrices),
  (*vectors)[n][2][3] = zeros(rows, sizeof *vectors);
  double(*a)[n + 1][3][3] = zeros(rows, sizeof *a), (*b)[n + 1] = zeros(rows, sizeof *b);
  double(*u)[n + 1] = zeros(rows, sizeof *u);
  /* clang-format off */
#pragma casper graph name(set_up)
  {
#pragma casper task name(matrices) inout(matrices[0:n])
    element_matrices(n, matrices);
#pragma casper task name(vectors) inout(vectors[0:n])
    element_vectors(n, vectors);
#pragma casper task name(system) in(matrices[0:n], vectors[0:n]) inout(a[0:rows], b[0:rows])
    assemble(n, matrices, vectors, a, b);
  }
  /* clang-format on */
  int iterations = solve(n, a, b, u);
  printf("%4d squares a side: %4d iterations, error %.4e\n", n, iterations, error_of(n, u));
  free(matrices);
  free(vectors);
  free(a);
  free(b);
  free(u);
}

int main(int argc, char **argv) {
  long finest = argc > 1 ? strtol(argv[1], NULL, 10) : 256;
  for (int n = 8; n <= finest && n <= 8192; n *= 2) run(n);
  return 0;
}
