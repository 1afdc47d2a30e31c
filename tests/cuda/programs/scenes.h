/* Each program holds several scenes, and its first argument names the one to run. */
#include <stdio.h>

#define REQUIRE(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define CHECK(call) REQUIRE((call) == cudaSuccess)
#define SCENE(name) \
  if (strcmp(argv[1], #name) == 0) return name(), 0

template <class... Parameters, class... Arguments>
static cudaError_t launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, Arguments... arguments) {
  void *pointers[] = {&arguments..., NULL};
  return cudaLaunchKernel(kernel, grid, block, pointers, 0, 0);
}

template <class T> static T *allocate(size_t count) {
  T *device;
  CHECK(cudaMalloc(&device, count * sizeof(T)));
  return device;
}

template <class T> static T fetch(const T *device) {
  T value;
  CHECK(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}
