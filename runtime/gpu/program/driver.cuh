/* The calls of the CUDA runtime. */

/* nvcc defines this at the end of the file, as the constructor that registers its kernels. */
static void __sti____cudaRegisterAll(void);
extern "C" {
__attribute__((weak, visibility("hidden"))) int pragmacc_cudart_is_constructed;
}

namespace {

/* cudart's own constructor has the priority 150, so the linker puts it between these two. */
typedef void pragmacc_constructor();
void pragmacc_no_constructor() {}
pragmacc_constructor *pragmacc_before_cudart __attribute__((used, section(".init_array.00149"))) = pragmacc_no_constructor;
pragmacc_constructor *pragmacc_after_cudart __attribute__((used, section(".init_array.00151"))) = pragmacc_no_constructor;

void pragmacc_load() {
  static bool is_loaded;
  pragmacc_constructor **volatile first = &pragmacc_before_cudart, **volatile last = &pragmacc_after_cudart;
  for (pragmacc_constructor **each = first; each < last && !pragmacc_cudart_is_constructed; each++) (*each)();
  if (!is_loaded) __sti____cudaRegisterAll();
  pragmacc_cudart_is_constructed = is_loaded = true;
}

/* An error that is not sticky must not reach the program's own cudaGetLastError. */
const char *pragmacc_checked(cudaError_t status) {
  if (status == cudaSuccess) return 0;
  cudaGetLastError();
  return cudaGetErrorString(status);
}

template <class Kernel, Kernel *kernel>
const char *pragmacc_launch(const unsigned *grid, const unsigned *block, void **arguments, void *stream) {
  return pragmacc_checked(cudaLaunchKernel(kernel, dim3(grid[0], grid[1], grid[2]), dim3(block[0], block[1], block[2]),
                                           arguments, 0, (cudaStream_t)stream));
}
#define PRAGMACC_LAUNCHER(Leaf, ...)                                                                         \
  pragmacc_launch<void(Leaf::environment, Leaf::shifts, pragmacc_domain), __VA_ARGS__>

const char *pragmacc_count_devices(int *devices) { return pragmacc_checked(cudaGetDeviceCount(devices)); }

/* The version is 0 if there is no driver. Within one major version, an older driver will do. */
int pragmacc_has_old_driver() {
  int version = 0;
  return !pragmacc_checked(cudaDriverGetVersion(&version)) && version > 0 && version / 1000 < CUDART_VERSION / 1000;
}

const char *pragmacc_identify(int device, unsigned long *identity) {
  cudaDeviceProp properties = {};
  const char *error = pragmacc_checked(cudaGetDeviceProperties(&properties, device));
  *identity = 0;
  for (const char byte : properties.uuid.bytes) *identity = *identity * 0x100000001b3UL + (unsigned char)byte;
  return error;
}

const char *pragmacc_selected(int *device) { return pragmacc_checked(cudaGetDevice(device)); }
const char *pragmacc_select(int device) { return pragmacc_checked(cudaSetDevice(device)); }

const char *pragmacc_cache_bytes(int device, long *bytes) {
  int size = 0;
  const char *error = pragmacc_checked(cudaDeviceGetAttribute(&size, cudaDevAttrL2CacheSize, device));
  *bytes = size;
  return error;
}

const char *pragmacc_free_bytes(long *bytes) {
  size_t unused = 0, total = 0;
  const char *error = pragmacc_checked(cudaMemGetInfo(&unused, &total));
  *bytes = (long)unused;
  return error;
}

const char *pragmacc_allocate(void **memory, long bytes) { return pragmacc_checked(cudaMalloc(memory, bytes)); }
const char *pragmacc_release(void *memory) { return pragmacc_checked(cudaFree(memory)); }
const char *pragmacc_allocate_pinned(void **memory, long bytes) { return pragmacc_checked(cudaMallocHost(memory, bytes)); }

const char *pragmacc_open_stream(void **stream) {
  return pragmacc_checked(cudaStreamCreateWithFlags((cudaStream_t *)stream, cudaStreamNonBlocking));
}

const char *pragmacc_finish(void *stream) { return pragmacc_checked(cudaStreamSynchronize((cudaStream_t)stream)); }

const char *pragmacc_open_event(void **event) {
  return pragmacc_checked(cudaEventCreateWithFlags((cudaEvent_t *)event, cudaEventDisableTiming));
}

const char *pragmacc_record(void *event, void *stream) {
  return pragmacc_checked(cudaEventRecord((cudaEvent_t)event, (cudaStream_t)stream));
}

const char *pragmacc_await(void *event) { return pragmacc_checked(cudaEventSynchronize((cudaEvent_t)event)); }

const char *pragmacc_copy(long to, long to_pitch, long from, long from_pitch, long width, long rows, int direction,
                          void *stream) {
  const cudaMemcpyKind kind = direction == PRAGMACC_TO_DEVICE ? cudaMemcpyHostToDevice
                              : direction == PRAGMACC_TO_HOST ? cudaMemcpyDeviceToHost
                                                              : cudaMemcpyDeviceToDevice;
  return pragmacc_checked(rows == 1 ? cudaMemcpyAsync((void *)to, (void *)from, width, kind, (cudaStream_t)stream)
                                    : cudaMemcpy2DAsync((void *)to, to_pitch, (void *)from, from_pitch, width, rows, kind,
                                                        (cudaStream_t)stream));
}

template <class Word> PRAGMACC_DEVICE void pragmacc_copy_words(char *to, const char *from, unsigned bytes) {
  for (unsigned i = threadIdx.x; i < bytes / sizeof(Word); i += PRAGMACC_WARP) ((Word *)to)[i] = ((const Word *)from)[i];
}

/* A warp for each run. */
__global__ void pragmacc_run_copier(const pragmacc_staged_run *runs, long count, char *buffer, int direction) {
  const long number = (long)blockIdx.x * blockDim.y + threadIdx.y;
  if (number >= count) return;
  const pragmacc_staged_run run = runs[number];
  char *to = direction == PRAGMACC_TO_DEVICE ? (char *)run.address : buffer + run.offset;
  const char *from = direction == PRAGMACC_TO_DEVICE ? buffer + run.offset : (char *)run.address;
  if ((run.offset | run.bytes) % sizeof(long) == 0)
    pragmacc_copy_words<long>(to, from, run.bytes);
  else if ((run.offset | run.bytes) % sizeof(int) == 0)
    pragmacc_copy_words<int>(to, from, run.bytes);
  else
    pragmacc_copy_words<char>(to, from, run.bytes);
}

const char *pragmacc_copy_runs(const pragmacc_staged_run *runs, long count, char *buffer, int direction, void *stream) {
  const unsigned warps = 4;
  void *arguments[] = {&runs, &count, &buffer, &direction};
  return pragmacc_checked(cudaLaunchKernel(pragmacc_run_copier, dim3((count + warps - 1) / warps),
                                           dim3(PRAGMACC_WARP, warps), arguments, 0, (cudaStream_t)stream));
}

const char *pragmacc_clear(void *memory, long bytes, void *stream) {
  return pragmacc_checked(cudaMemsetAsync(memory, 0, bytes, (cudaStream_t)stream));
}

const char *pragmacc_start_graph(void *stream) {
  return pragmacc_checked(cudaStreamBeginCapture((cudaStream_t)stream, cudaStreamCaptureModeThreadLocal));
}

const char *pragmacc_end_graph(void *stream, void **graph) {
  cudaGraph_t captured;
  const char *error = pragmacc_checked(cudaStreamEndCapture((cudaStream_t)stream, &captured));
  if (error) return error;
  error = pragmacc_checked(cudaGraphInstantiateWithFlags((cudaGraphExec_t *)graph, captured, 0));
  pragmacc_checked(cudaGraphDestroy(captured));
  return error;
}

const char *pragmacc_launch_graph(void *graph, void *stream) {
  return pragmacc_checked(cudaGraphLaunch((cudaGraphExec_t)graph, (cudaStream_t)stream));
}

const char *pragmacc_free_graph(void *graph) { return pragmacc_checked(cudaGraphExecDestroy((cudaGraphExec_t)graph)); }

__global__ void pragmacc_multiply_add(double *error, double x, double minus_square) { *error = x * x + minus_square; }

const char *pragmacc_probe(void *memory, void *stream) {
  double x = 1 + 1.0 / (1 << 30), minus_square = -(1 + 1.0 / (1 << 29));
  void *arguments[] = {&memory, &x, &minus_square};
  return pragmacc_checked(cudaLaunchKernel(pragmacc_multiply_add, dim3(1), dim3(1), arguments, 0, (cudaStream_t)stream));
}

const pragmacc_device_driver pragmacc_driver = {
    pragmacc_load,        pragmacc_count_devices, pragmacc_has_old_driver, pragmacc_identify,        pragmacc_selected,
    pragmacc_select,      pragmacc_cache_bytes,   pragmacc_free_bytes,     pragmacc_allocate,        pragmacc_release,
    pragmacc_allocate_pinned, pragmacc_open_stream, pragmacc_finish,       pragmacc_open_event,      pragmacc_record,
    pragmacc_await,       pragmacc_copy,          pragmacc_copy_runs,      pragmacc_clear,           pragmacc_start_graph,
    pragmacc_end_graph,   pragmacc_launch_graph,  pragmacc_free_graph,     pragmacc_probe};

} // namespace
