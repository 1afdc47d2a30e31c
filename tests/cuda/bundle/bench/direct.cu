/* A thread a point, a kernel a loop nest, and every temporary in global memory. */
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>

#include "direct.h"

enum { DOT_THREADS = 256, DOT_BLOCKS = 1024 };

static void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(1);
}

struct Field {
  double *data;
  size_t bytes;

  Field(long count, const double *host = NULL) : bytes(count * sizeof(double)) {
    check(cudaMalloc(&data, bytes));
    check(host ? cudaMemcpy(data, host, bytes, cudaMemcpyHostToDevice) : cudaMemset(data, 0, bytes));
  }
  Field(const Field &) = delete;
  ~Field() { check(cudaFree(data)); }
  void copy_to(double *host) const { check(cudaMemcpy(host, data, bytes, cudaMemcpyDeviceToHost)); }
};

template <class Kernel, class... Arguments>
static void launch(Kernel kernel, dim3 grid, dim3 block, Arguments... arguments) {
  void *pointers[] = {&arguments...};
  check(cudaLaunchKernel(kernel, grid, block, pointers, 0, 0));
}

template <class Kernel, class... Arguments> static void sweep(Kernel kernel, Size size, Arguments... arguments) {
  launch(kernel, dim3((size.nx + 31) / 32, (size.ny + 7) / 8, size.nz), dim3(32, 8), size, arguments...);
}

template <class Step> static double best_round(Size size, Step step) {
  double best = INFINITY;
  for (int round = 0; round < ROUNDS; round++) {
    double start = device_time();
    for (int repeat = 0; repeat < size.repeats; repeat++) step();
    best = fmin(best, device_time() - start);
  }
  return best;
}

const char *device_name(void) {
  static cudaDeviceProp properties;
  check(cudaGetDeviceProperties(&properties, 0));
  return properties.name;
}

double device_time(void) {
  timespec now;
  check(cudaDeviceSynchronize());
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

unsigned long hash_of(const void *data, long bytes, unsigned long hash) {
  for (unsigned long word; bytes > 0; hash = (hash ^ word) * 0x100000001b3UL + (hash >> 32))
    memcpy(&word, (const char *)data + (bytes -= sizeof word), sizeof word);
  return hash;
}

/* The thread's element, or -1 if it lies within the margins, given for the low and high end of i and of j. */
__device__ static int point(Size size, int left, int right, int front, int back) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < left || i >= size.nx - right || j < front || j >= size.ny - back) return -1;
  return (blockIdx.z * size.ny + j) * size.nx + i;
}

double direct_copy(Size size) {
  Field from(size_points(size)), to(size_points(size));
  return best_round(size, [&] { check(cudaMemcpyAsync(to.data, from.data, to.bytes, cudaMemcpyDeviceToDevice)); });
}

double direct_round_trip(Size size, int is_pinned) {
  Field device(size_points(size));
  double *host = NULL;
  if (is_pinned) check(cudaMallocHost(&host, device.bytes));
  else host = (double *)malloc(device.bytes);
  memset(host, 0, device.bytes);
  double seconds = best_round(size, [&] {
    check(cudaMemcpy(device.data, host, device.bytes, cudaMemcpyHostToDevice));
    device.copy_to(host);
  });
  if (is_pinned) check(cudaFreeHost(host));
  else free(host);
  return seconds;
}

__global__ void relax(Size size, const double *__restrict__ a, double *__restrict__ b) {
  int p = point(size, 1, 1, 1, 1);
  if (p >= 0) b[p] = 0.2 * (a[p] + a[p - 1] + a[p + 1] + a[p - size.nx] + a[p + size.nx]);
}

double direct_jacobi2d(Size size, double *host_a, const double *host_b) {
  Field a(size_points(size), host_a), b(size_points(size), host_b);
  double seconds = best_round(size, [&] {
    sweep(relax, size, a.data, b.data);
    sweep(relax, size, b.data, a.data);
  });
  a.copy_to(host_a);
  return seconds;
}

__global__ void conduct(Size size, double c0, double c1, const double *__restrict__ u, double *__restrict__ v) {
  int p = point(size, 1, 1, 1, 1), plane = size.nx * size.ny;
  if (p < 0 || blockIdx.z == 0 || blockIdx.z == size.nz - 1U) return;
  v[p] = c0 * u[p] + c1 * (u[p - 1] + u[p + 1] + u[p - size.nx] + u[p + size.nx] + u[p - plane] + u[p + plane]);
}

double direct_heat3d(Size size, double c0, double c1, double *host_u) {
  Field u(size_points(size), host_u), v(size_points(size), host_u);
  double seconds = best_round(size, [&] {
    sweep(conduct, size, c0, c1, u.data, v.data);
    sweep(conduct, size, c0, c1, v.data, u.data);
  });
  u.copy_to(host_u);
  return seconds;
}

__global__ void laplacian(Size size, const double *__restrict__ in, double *__restrict__ lap) {
  int p = point(size, 1, 1, 1, 1);
  if (p >= 0) lap[p] = 4.0 * in[p] - (in[p - 1] + in[p + 1] + in[p - size.nx] + in[p + size.nx]);
}

__global__ void limited_flux(Size size, bool along_j, const double *__restrict__ in, const double *__restrict__ lap,
                             double *__restrict__ flux) {
  int p = point(size, 1 + along_j, 2, 2 - along_j, 2), next = p + (along_j ? size.nx : 1);
  if (p < 0) return;
  double f = lap[next] - lap[p];
  flux[p] = f * (in[next] - in[p]) > 0.0 ? 0.0 : f;
}

__global__ void diffuse(Size size, const double *__restrict__ in, const double *__restrict__ coeff,
                        const double *__restrict__ flx, const double *__restrict__ fly, double *__restrict__ out) {
  int p = point(size, 2, 2, 2, 2);
  if (p >= 0) out[p] = in[p] - coeff[p] * (flx[p] - flx[p - 1] + fly[p] - fly[p - size.nx]);
}

double direct_hdiff(Size size, const double *host_in, const double *host_coeff, double *host_out) {
  long count = size_points(size);
  Field in(count, host_in), coeff(count, host_coeff), out(count, host_out), lap(count), flx(count), fly(count);
  double seconds = best_round(size, [&] {
    sweep(laplacian, size, in.data, lap.data);
    sweep(limited_flux, size, false, in.data, lap.data, flx.data);
    sweep(limited_flux, size, true, in.data, lap.data, fly.data);
    sweep(diffuse, size, in.data, coeff.data, flx.data, fly.data, out.data);
  });
  out.copy_to(host_out);
  return seconds;
}

/* A thread for each column. */
__global__ void solve_columns(Size size, double dtr, const double *__restrict__ u, const double *__restrict__ w,
                              double *__restrict__ tens, double *__restrict__ ccol, double *__restrict__ dcol) {
  int p = point(size, 0, 0, 0, 0), plane = size.nx * size.ny;
  if (p < 0) return;
  double c = 0.25 * w[p + plane], d = dtr * u[p] + tens[p] - c * (u[p + plane] - u[p]), m = 1.0 / (dtr - c), a;
  ccol[p] = c * m;
  dcol[p] = d * m;
  for (int k = 1; k < size.nz - 1; k++) {
    p += plane;
    a = -0.25 * w[p];
    c = 0.25 * w[p + plane];
    d = dtr * u[p] + tens[p] - a * (u[p - plane] - u[p]) - c * (u[p + plane] - u[p]);
    m = 1.0 / (dtr - a - c - a * ccol[p - plane]);
    ccol[p] = c * m;
    dcol[p] = (d - a * dcol[p - plane]) * m;
  }
  p += plane;
  a = -0.25 * w[p];
  d = dtr * u[p] + tens[p] - a * (u[p - plane] - u[p]);
  m = 1.0 / (dtr - a - a * ccol[p - plane]);
  dcol[p] = (d - a * dcol[p - plane]) * m;
  tens[p] = dtr * (dcol[p] - u[p]);
  for (int k = size.nz - 2; k >= 0; k--) {
    p -= plane;
    dcol[p] -= ccol[p] * dcol[p + plane];
    tens[p] = dtr * (dcol[p] - u[p]);
  }
}

double direct_vadv(Size size, double dtr, const double *host_u, const double *host_w, double *host_tens) {
  long count = size_points(size);
  Field u(count, host_u), w(count, host_w), tens(count, host_tens), ccol(count), dcol(count);
  double seconds = best_round(size, [&] {
    launch(solve_columns, dim3((size.nx + 31) / 32, (size.ny + 7) / 8), dim3(32, 8), size, dtr, u.data, w.data,
           tens.data, ccol.data, dcol.data);
  });
  tens.copy_to(host_tens);
  return seconds;
}

__global__ void multiply(Size size, const double *__restrict__ a, const double *__restrict__ b,
                         double *__restrict__ c) {
  int p = point(size, 0, 0, 0, 0), n = size.nx;
  if (p < 0) return;
  double sum = 0;
  for (int k = 0; k < n; k++) sum += a[p / n * n + k] * b[k * n + p % n];
  c[p] = sum;
}

double direct_gemm(Size size, const double *host_a, const double *host_b, double *host_c) {
  long count = size_points(size);
  Field a(count, host_a), b(count, host_b), c(count);
  double seconds = best_round(size, [&] { sweep(multiply, size, a.data, b.data, c.data); });
  c.copy_to(host_c);
  return seconds;
}

/* It is loaded here, so that the other benchmarks run without it. */
double library_gemm(Size size, const double *host_a, const double *host_b) {
  typedef int Create(void **handle);
  typedef int Product(void *handle, int, int, int m, int n, int k, const double *alpha, const double *a, int,
                      const double *b, int, const double *beta, double *c, int);
  void *library = dlopen("libcublas.so.13", RTLD_NOW), *handle;
  if (!library || ((Create *)dlsym(library, "cublasCreate_v2"))(&handle) != 0) return INFINITY;
  Product *product = (Product *)dlsym(library, "cublasDgemm_v2");
  const double one = 1, zero = 0;
  int n = size.nx;
  Field a(size_points(size), host_a), b(size_points(size), host_b), c(size_points(size));
  return best_round(size, [&] { product(handle, 0, 0, n, n, n, &one, b.data, n, a.data, n, &zero, c.data, n); });
}

__global__ void sum_products(int n, const double *__restrict__ x, const double *__restrict__ y, double *partials) {
  __shared__ double sums[DOT_THREADS];
  double sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += x[i] * y[i];
  sums[threadIdx.x] = sum;
  for (unsigned half = DOT_THREADS / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) partials[blockIdx.x] = sums[0];
}

double direct_dot(Size size, const double *host_x, const double *host_y, double *result) {
  int blocks = min((size.nx + DOT_THREADS - 1) / DOT_THREADS, (int)DOT_BLOCKS);
  Field x(size.nx, host_x), y(size.nx, host_y), partials(blocks);
  return best_round(size, [&] {
    double sums[DOT_BLOCKS];
    launch(sum_products, blocks, DOT_THREADS, size.nx, x.data, y.data, partials.data);
    partials.copy_to(sums);
    *result = 0;
    for (int block = 0; block < blocks; block++) *result += sums[block];
  });
}
