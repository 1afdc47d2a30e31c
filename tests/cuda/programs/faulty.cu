/* Mistakes that a code generator could make. Each either ends the program or prints a wrong value. */
#include "scenes.h"

enum { N = 100 };
static_assert(N * sizeof(double) % 256 != 0, "an overrun stays within the last page");

__global__ void copy(double *to, const double *from, int shift) { to[threadIdx.x] = from[(int)threadIdx.x + shift]; }

static void run_copy(double *to, const double *from, int shift = 0, int count = N) {
  CHECK(launch(copy, 1, count, to, from, shift));
}

static void missing_transfer() {
  double *to = allocate<double>(N);
  run_copy(to, allocate<double>(N));
  printf("%g\n", fetch(to));
}

static void host_reads_device() { printf("%g\n", allocate<double>(N)[3]); }

static void host_writes_device_after_a_kernel() {
  double *to = allocate<double>(N);
  run_copy(to, allocate<double>(N));
  to[0] = 1;
}

static void kernel_reads_host_heap() { run_copy(allocate<double>(N), (double *)calloc(N, sizeof(double))); }

static void kernel_writes_host_stack() {
  double cells[N];
  run_copy(cells, allocate<double>(N));
}

static void kernel_reads_host_data() { run_copy(allocate<double>(N), (const double *)stdin, 0, 1); }
static void write_past_the_end() { run_copy(allocate<double>(N - 1), allocate<double>(N)); }
static void read_before_the_start() { run_copy(allocate<double>(N), allocate<double>(N), -1); }
static void misaligned() { run_copy(allocate<double>(N), (double *)(allocate<int>(4 * N) + 1)); }

static void use_after_free() {
  double *from = allocate<double>(N);
  CHECK(cudaFree(from));
  run_copy(allocate<double>(N), from);
}

static void other_device() {
  double *from = allocate<double>(N);
  CHECK(cudaSetDevice(1));
  run_copy(allocate<double>(N), from);
}

static void copy_too_long() {
  double cells[N + 1] = {};
  cudaMemcpy(allocate<double>(N), cells, sizeof cells, cudaMemcpyHostToDevice);
}

static void copy_the_wrong_way() {
  double cells[N] = {};
  cudaMemcpy(allocate<double>(N), cells, sizeof cells, cudaMemcpyDeviceToHost);
}

static void free_twice() {
  double *cells = allocate<double>(N);
  cudaFree(cells);
  cudaFree(cells);
}

__global__ void rotate(double *out, int barrier_left_out) {
  __shared__ double cells[N];
  for (int round = 0; round < 2; round++) {
    cells[threadIdx.x] = threadIdx.x + round;
    if (barrier_left_out != 1) __syncthreads();
    out[threadIdx.x] = cells[(threadIdx.x + 1) % N];
    if (barrier_left_out != 2) __syncthreads();
  }
}

static void no_barrier_before_reading() { launch(rotate, 1, N, allocate<double>(N), 1); }
static void no_barrier_before_writing_again() { launch(rotate, 1, N, allocate<double>(N), 2); }

static void shared_memory_never_written() {
  double *out = allocate<double>(N);
  CHECK(launch(rotate, 1, N, out, 0));
  CHECK(launch(rotate, 1, N - 1, out, 0));
  printf("%g\n", fetch(out + N - 2));
}

__global__ void follow(int *cells, int step) {
  int at = 1 + blockIdx.x + threadIdx.x;
  cells[at] = cells[at + step] + 1;
}

/* The longest chain is N only if each runs after its neighbour. */
static void counts_on_an_order() {
  int *cells = allocate<int>(N + 2);
  for (int blocks = 1; blocks <= N; blocks += N - 1)
    for (int step = -1; step <= 1; step += 2) {
      CHECK(cudaMemset(cells, 0, sizeof(int[N + 2])));
      CHECK(launch(follow, blocks, N / blocks, cells, step));
      printf("%d\n", fetch(cells + (step < 0 ? N : 1)));
    }
}

__global__ void diverge() {
  if (threadIdx.x == 0) __syncthreads();
  else __syncwarp();
}

static void deadlock() { launch(diverge, 1, 32); }

struct Queue {
  cudaStream_t stream;
  double *pinned, *device = allocate<double>(N);

  Queue() {
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaMallocHost(&pinned, sizeof(double[N])));
    CHECK(cudaMemset(device, 0, sizeof(double[N])));
  }
};

static void no_wait_for_a_download() {
  Queue queue;
  CHECK(cudaMemcpyAsync(queue.pinned, queue.device, sizeof(double[N]), cudaMemcpyDeviceToHost, queue.stream));
  printf("%g\n", queue.pinned[0]);
}

static void no_wait_for_an_upload() {
  Queue queue;
  queue.pinned[0] = 1;
  CHECK(cudaMemcpyAsync(queue.device, queue.pinned, sizeof(double), cudaMemcpyHostToDevice, queue.stream));
  queue.pinned[0] = 1e308;
  CHECK(cudaStreamSynchronize(queue.stream));
  printf("%g\n", fetch(queue.device));
}

static void no_wait_for_another_stream() {
  Queue first, second;
  double *cells = allocate<double>(N);
  CHECK(cudaMemsetAsync(cells, 0, sizeof(double[N]), first.stream));
  CHECK(cudaMemcpyAsync(second.pinned, cells, sizeof(double), cudaMemcpyDeviceToHost, second.stream));
  CHECK(cudaStreamSynchronize(second.stream));
  printf("%g\n", second.pinned[0]);
}

static void wait_in_a_capture() {
  Queue queue;
  CHECK(cudaStreamBeginCapture(queue.stream, cudaStreamCaptureModeThreadLocal));
  cudaStreamSynchronize(queue.stream);
}

/* The C library gives constructors the program's arguments. */
__attribute__((constructor(120))) static void before_main(int, char **argv) {
  if (strcmp(argv[1], "call_from_an_early_constructor") == 0) cudaSetDevice(0);
}

static void call_after_the_shutdown() {
  atexit([] { printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize())); });
  CHECK(cudaDeviceSynchronize());
}

struct Large {
  char bytes[4096];
};

__global__ void take(Large) {}
__global__ void take_more(Large, char) {}

static void large_parameters() { printf("%d %d\n", launch(take, 1, 1, Large{}), launch(take_more, 1, 1, Large{}, 'a')); }

/* Not a mistake: it shows what the environment has arranged. */
static void survey() {
  int count = 0;
  size_t available = 0, total = 0;
  void *pointer;
  printf("count %d,", cudaGetDeviceCount(&count));
  printf(" set %d, malloc", cudaSetDevice(count - 1));
  for (int i = 0; i < 3; i++) printf(" %d", cudaMalloc(&pointer, 400));
  printf(", sync %d,", cudaDeviceSynchronize());
  printf(" info %d", cudaMemGetInfo(&available, &total));
  printf(": %d devices, %zu of %zu\n", count, available, total);
}

int main(int, char **argv) {
  SCENE(missing_transfer);
  SCENE(host_reads_device);
  SCENE(host_writes_device_after_a_kernel);
  SCENE(kernel_reads_host_heap);
  SCENE(kernel_writes_host_stack);
  SCENE(kernel_reads_host_data);
  SCENE(write_past_the_end);
  SCENE(read_before_the_start);
  SCENE(misaligned);
  SCENE(use_after_free);
  SCENE(other_device);
  SCENE(copy_too_long);
  SCENE(copy_the_wrong_way);
  SCENE(free_twice);
  SCENE(no_barrier_before_reading);
  SCENE(no_barrier_before_writing_again);
  SCENE(shared_memory_never_written);
  SCENE(counts_on_an_order);
  SCENE(deadlock);
  SCENE(no_wait_for_a_download);
  SCENE(no_wait_for_an_upload);
  SCENE(no_wait_for_another_stream);
  SCENE(wait_in_a_capture);
  SCENE(call_after_the_shutdown);
  SCENE(large_parameters);
  SCENE(survey);
  return 2;
}
