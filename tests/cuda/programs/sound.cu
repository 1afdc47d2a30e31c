/* Correct CUDA, which must run to its end on the stand-in as on a GPU. */
#include <pthread.h>

#include "scenes.h"

struct Shape {
  char tag;
  long pitch[2];
};

__constant__ int weights[3] = {1, 1000, 1000000};

__global__ void number_points(Shape shape, char tag, long *__restrict__ out) {
  long at[3] = {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
  long *point = &out[at[0] + at[1] * shape.pitch[0] + at[2] * shape.pitch[1]];
  for (int axis = 0; axis < shape.tag - tag; axis++) *point += at[axis] * weights[axis];
}

static void every_thread_runs_once() {
  enum { X = 7 * 33, Y = 20 * 5, Z = 30 * 3 };
  long *device = allocate<long>(X * Y * Z), *host = (long *)malloc(sizeof(long[X * Y * Z]));
  CHECK(cudaMemset(device, 0, sizeof(long[X * Y * Z])));
  CHECK(launch(number_points, dim3(7, 20, 30), dim3(33, 5, 3), Shape{'d', {X, X * Y}}, 'a', device));
  CHECK(cudaMemcpy(host, device, sizeof(long[X * Y * Z]), cudaMemcpyDeviceToHost));
  for (long i = 0; i < X * Y * Z; i++) REQUIRE(host[i] == i % X + i / X % Y * 1000 + i / X / Y * 1000000);
  free(host);
}

template <class T> __device__ __forceinline__ T warp_sum(T value) {
  for (int step = warpSize / 2; step; step /= 2) value += __shfl_down_sync(~0U, value, step);
  return value;
}

template <class T> __global__ void __launch_bounds__(1024) sum_numbers(T *total) {
  static __shared__ T partial[32];
  T sum = warp_sum<T>(blockIdx.x * blockDim.x + threadIdx.x);
  if (threadIdx.x % warpSize == 0) partial[threadIdx.x / warpSize] = sum;
  __syncthreads();
  if (threadIdx.x >= warpSize) return;
  sum = warp_sum(threadIdx.x < blockDim.x / warpSize ? partial[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

static void *reduce_with(void *threads) {
  double *total = allocate<double>(1), count = 9.0 * (size_t)threads;
  for (int round = 0; round < 5; round++) {
    CHECK(cudaMemset(total, 0, sizeof *total));
    CHECK(launch(sum_numbers<double>, 9, (size_t)threads, total));
    REQUIRE(fetch(total) == count * (count - 1) / 2);
  }
  CHECK(cudaFree(total));
  return NULL;
}

static void reductions_from_several_host_threads() {
  pthread_t threads[4];
  for (size_t i = 0; i < 4; i++) pthread_create(&threads[i], NULL, reduce_with, (void *)(1024 - 320 * i));
  for (pthread_t thread : threads) pthread_join(thread, NULL);
}

__global__ void exchange(int *wrong) {
  __shared__ int cells[64], arrivals;
  int self = threadIdx.x, lane = self % 32, errors = 0;
  errors += __shfl_sync(~0U, self, 11, 8) != self / 8 * 8 + 3;
  errors += __shfl_up_sync(~0U, self, 3) != (lane < 3 ? self : self - 3);
  errors += __shfl_down_sync(~0U, self * 0.5f, 2, 16) != (lane % 16 > 13 ? self : self + 2) * 0.5f;
  errors += __shfl_xor_sync(~0U, (long)self << 40, 5) != (long)(self ^ 5) << 40;
  if (lane < 16) errors += __shfl_sync(0xffff, self, 1) != self - lane + 1;
  else errors += __shfl_sync(0xffff0000, self, 17) != self - lane + 17;
  cells[self] = self;
  if (self == 0) arrivals = 0;
  __syncwarp();
  errors += cells[self ^ 1] != (self ^ 1);
  errors += __syncthreads_count(self % 4 == 0) != 16;
  atomicAdd(&arrivals, 1);
  __syncthreads();
  atomicAdd(wrong, errors + (arrivals != 64));
}

static void shuffles_and_barriers() {
  int *wrong = allocate<int>(1);
  CHECK(cudaMemset(wrong, 0, sizeof *wrong));
  CHECK(launch(exchange, 3, 64, wrong));
  REQUIRE(fetch(wrong) == 0);
}

struct Tallies {
  int least, most, all, any, odd, winners, owner, swapped, swapped_out;
};

__global__ void tally(Tallies *t) {
  int value = threadIdx.x + 1;
  atomicMin(&t->least, value), atomicMax(&t->most, value);
  atomicAnd(&t->all, value | 64), atomicOr(&t->any, value), atomicXor(&t->odd, value);
  if (atomicCAS(&t->owner, 0, value) == 0) atomicAdd(&t->winners, 1);
  atomicAdd(&t->swapped_out, atomicExch(&t->swapped, value));
  __threadfence();
}

static void atomics() {
  Tallies t = {99, 0, -1}, *device = allocate<Tallies>(1);
  CHECK(cudaMemcpy(device, &t, sizeof t, cudaMemcpyHostToDevice));
  CHECK(launch(tally, 1, 40, device));
  t = fetch(device);
  REQUIRE(t.least == 1 && t.most == 40 && t.all == 64 && t.any == 63 && t.odd == 40);
  REQUIRE(t.winners == 1 && t.swapped + t.swapped_out == 820);
}

__global__ void calculate(double *out, float two, double near_one) {
  out[0] = sqrt(two), out[1] = sqrt((double)two), out[2] = pow(two, 0.5f), out[3] = max(two + 0.0, 2.1);
  out[4] = near_one * near_one - __ldg(&out[5]);
}

static void overloads_and_rounding() {
  double *out = allocate<double>(6), one = 1;
  CHECK(cudaMemcpy(out + 5, &one, sizeof one, cudaMemcpyHostToDevice));
  CHECK(launch(calculate, 1, 1, out, 2.0f, 1 + 0x1p-30));
  REQUIRE(fetch(out) == (float)M_SQRT2 && fetch(out + 1) == M_SQRT2 && fetch(out + 2) == (float)fetch(out + 2));
  REQUIRE(fetch(out + 3) == 2.1);
  puts(fetch(out + 4) == 0x1p-29 ? "rounded twice" : "contracted");
}

static void copies_streams_and_events() {
  char grid[] = "abcdefghijkl", *device = allocate<char>(6);
  cudaStream_t stream;
  cudaEvent_t start, end;
  float milliseconds = -1;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&end));
  CHECK(cudaEventRecord(start, stream));
  CHECK(cudaMemcpy2D(device, 2, grid + 1, 4, 2, 3, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpyAsync(grid, device, 6, cudaMemcpyDefault, stream));
  CHECK(cudaEventRecord(end, stream));
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaEventElapsedTime(&milliseconds, start, end));
  REQUIRE(strcmp(grid, "bcfgjkghijkl") == 0 && milliseconds >= 0);
  REQUIRE(cudaMemcpy2D(device, 1, grid, 4, 2, 3, cudaMemcpyHostToDevice) == cudaErrorInvalidPitchValue);
  CHECK(cudaStreamDestroy(stream));
}

__global__ void add(int *cell, const int *pinned, int more) { *cell += *pinned + more; }

static void graphs_and_waits_between_streams() {
  int *cell = allocate<int>(1), *pinned, more = 10;
  void *arguments[] = {&cell, &pinned, &more};
  cudaStream_t first, second;
  cudaEvent_t done;
  cudaGraph_t graph;
  cudaGraphExec_t step;
  CHECK(cudaMallocHost(&pinned, sizeof(int[2])));
  CHECK(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
  CHECK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  CHECK(cudaEventCreateWithFlags(&done, cudaEventDisableTiming));
  pinned[0] = 1;
  CHECK(cudaMemsetAsync(cell, 0, sizeof *cell, first));
  CHECK(cudaStreamBeginCapture(first, cudaStreamCaptureModeThreadLocal));
  for (; more <= 100; more *= 10) CHECK(cudaLaunchKernel(add, 1, 1, arguments, 0, first));
  CHECK(cudaStreamEndCapture(first, &graph));
  CHECK(cudaGraphInstantiateWithFlags(&step, graph, 0));
  CHECK(cudaGraphDestroy(graph));
  for (int round = 0; round < 3; round++) CHECK(cudaGraphLaunch(step, first));
  CHECK(cudaGraphExecDestroy(step));
  CHECK(cudaEventRecord(done, first));
  CHECK(cudaStreamWaitEvent(second, done));
  CHECK(cudaMemcpyAsync(pinned + 1, cell, sizeof *cell, cudaMemcpyDeviceToHost, second));
  CHECK(cudaStreamSynchronize(second));
  REQUIRE(pinned[1] == 3 * 112);
  CHECK(cudaFreeHost(pinned));
}

__global__ void idle() {}

static void launch_limits() {
  const dim3 grids[] = {dim3(0), dim3(1, 65536), dim3(1, 1, 65536), dim3(1U << 31)};
  const dim3 blocks[] = {dim3(1, 0), dim3(1025), dim3(32, 33), dim3(1, 1, 65), dim3(65536, 65536)};
  for (dim3 grid : grids) REQUIRE(launch(idle, grid, 1) == cudaErrorInvalidConfiguration);
  for (dim3 block : blocks) REQUIRE(launch(idle, 1, block) == cudaErrorInvalidConfiguration);
  REQUIRE(cudaGetLastError() == cudaErrorInvalidConfiguration);
  CHECK(cudaGetLastError());
  CHECK(launch(idle, dim3(1, 65535), 1));
  CHECK(launch(idle, 1, dim3(4, 4, 64)));
}

int main(int, char **argv) {
  SCENE(every_thread_runs_once);
  SCENE(reductions_from_several_host_threads);
  SCENE(shuffles_and_barriers);
  SCENE(atomics);
  SCENE(overloads_and_rounding);
  SCENE(copies_streams_and_events);
  SCENE(graphs_and_waits_between_streams);
  SCENE(launch_limits);
  return 2;
}
