/* The benchmark kernels as one would first write them in CUDA. Arrays are the host's, and hold the results
 * afterwards. Each function repeats its kernel for every round, and returns the best round's seconds. */
#ifndef DIRECT_H
#define DIRECT_H

#ifdef __cplusplus
extern "C" {
#endif

enum { ROUNDS = 4 };

typedef struct {
  int nx, ny, nz, repeats;
} Size;

static inline long size_points(Size size) { return (long)size.nx * size.ny * size.nz; }

const char *device_name(void);
/* Waits for the device, and then reads a clock. */
double device_time(void);
/* Of a whole number of words, going on from an earlier hash. */
unsigned long hash_of(const void *data, long bytes, unsigned long hash);

double direct_copy(Size size);
double direct_jacobi2d(Size size, double *a, const double *b);
double direct_heat3d(Size size, double c0, double c1, double *u);
double direct_hdiff(Size size, const double *in, const double *coeff, double *out);
double direct_vadv(Size size, double dtr, const double *u, const double *w, double *tens);
double direct_dot(Size size, const double *x, const double *y, double *result);
double direct_gemm(Size size, const double *a, const double *b, double *c);
/* Infinite if there is no cuBLAS. */
double library_gemm(Size size, const double *a, const double *b);
/* To the device and back. */
double direct_round_trip(Size size, int is_pinned);

#ifdef __cplusplus
}
#endif
#endif
