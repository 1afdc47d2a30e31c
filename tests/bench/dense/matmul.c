/* matmul: C gains A B. usage: matmul [n] */
#include "bench.h"
#ifdef BLAS
#include <cblas.h>
#endif

void multiply(int n, double c[n][n], double a[n][n], double b[n][n])
{
#ifdef BLAS
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a[0], n, b[0], n, 1, c[0], n);
#else
#pragma amt map
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i][j] += a[i][k] * b[k][j];
#endif
}

int main(int argc, char **argv)
{
    int n = argument(argc, argv, 1, 1200);
    void *c = randoms(n * n), *a = randoms(n * n), *b = randoms(n * n);
    double start = now();
    multiply(n, c, a, b);
    report_time(start);
    show_sum(c, n * n);
    show_hash(c, n * n * sizeof(double));
}
