/* The devices: how many, which one is chosen, and their figures, which are those of a data-centre GPU. */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "standin.h"

PER_HOST_THREAD int standin_device;

static const int attributes[] = {
    [cudaDevAttrMaxThreadsPerBlock] = MAX_THREADS,
    [cudaDevAttrMaxBlockDimX] = MAX_THREADS,
    [cudaDevAttrMaxBlockDimY] = MAX_THREADS,
    [cudaDevAttrMaxBlockDimZ] = MAX_BLOCK_Z,
    [cudaDevAttrMaxGridDimX] = INT_MAX,
    [cudaDevAttrMaxGridDimY] = MAX_GRID_YZ,
    [cudaDevAttrMaxGridDimZ] = MAX_GRID_YZ,
    [cudaDevAttrMaxSharedMemoryPerBlock] = MAX_SHARED,
    [cudaDevAttrWarpSize] = WARP,
    [cudaDevAttrMaxPitch] = INT_MAX,
    [cudaDevAttrClockRate] = 1400000,
    [cudaDevAttrMultiProcessorCount] = 108,
    [cudaDevAttrMemoryClockRate] = 1200000,
    [cudaDevAttrGlobalMemoryBusWidth] = 5120,
    [cudaDevAttrMaxThreadsPerMultiProcessor] = 2048,
    [cudaDevAttrComputeCapabilityMajor] = 8,
    [cudaDevAttrSingleToDoublePrecisionPerfRatio] = 2,
};

int standin_device_count(void) { return (int)standin_setting("CUDA_STANDIN_DEVICES", 1); }

size_t standin_capacity(void) { return standin_setting("CUDA_STANDIN_MEMORY", (size_t)4 << 30); }

int standin_driver_version(void) { return (int)standin_setting("CUDA_STANDIN_DRIVER", CUDART_VERSION); }

static int cache_bytes(void) { return (int)standin_setting("CUDA_STANDIN_CACHE", 40 << 20); }

/* Ranks on one host see the same devices. */
static cudaUUID_t identity_of(int device) {
  char host[HOST_NAME_MAX + 1] = "";
  unsigned hash = 0;
  cudaUUID_t uuid = {""};
  gethostname(host, sizeof host - 1);
  for (const char *each = host; *each; each++) hash = hash * 31 + (unsigned char)*each;
  snprintf(uuid.bytes, sizeof uuid.bytes, "%x-%x", hash, (unsigned char)device);
  return uuid;
}

static bool exists(int device) { return device >= 0 && device < standin_device_count(); }

static cudaError_t store(int *place, int value) {
  if (!place) return cudaErrorInvalidValue;
  *place = value;
  return cudaSuccess;
}

static cudaError_t get_attribute(int *value, enum cudaDeviceAttr attribute, int device) {
  if (!exists(device)) return cudaErrorInvalidDevice;
  if (attribute >= sizeof attributes / sizeof *attributes) return cudaErrorInvalidValue;
  return store(value, attribute == cudaDevAttrL2CacheSize ? cache_bytes() : attributes[attribute]);
}

static cudaError_t get_properties(struct cudaDeviceProp *properties, int device) {
  if (!exists(device)) return cudaErrorInvalidDevice;
  *properties = (struct cudaDeviceProp){
      .name = "CPU stand-in",
      .uuid = identity_of(device),
      .totalGlobalMem = standin_capacity(),
      .sharedMemPerBlock = MAX_SHARED,
      .memPitch = INT_MAX,
      .warpSize = WARP,
      .maxThreadsPerBlock = MAX_THREADS,
      .maxThreadsDim = {MAX_THREADS, MAX_THREADS, MAX_BLOCK_Z},
      .maxGridSize = {INT_MAX, MAX_GRID_YZ, MAX_GRID_YZ},
      .major = attributes[cudaDevAttrComputeCapabilityMajor],
      .multiProcessorCount = attributes[cudaDevAttrMultiProcessorCount],
      .memoryBusWidth = attributes[cudaDevAttrGlobalMemoryBusWidth],
      .l2CacheSize = cache_bytes(),
      .maxThreadsPerMultiProcessor = attributes[cudaDevAttrMaxThreadsPerMultiProcessor],
  };
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) { API_CALL(__func__, store(count, standin_device_count())); }

cudaError_t cudaGetDevice(int *device) { API_CALL(__func__, store(device, standin_device)); }

cudaError_t cudaSetDevice(int device) {
  API_CALL(__func__, exists(device) ? store(&standin_device, device) : cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
  API_CALL(__func__, get_attribute(value, attribute, device));
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
  API_CALL(__func__, get_properties(properties, device));
}

/* It works whatever else fails. */
cudaError_t cudaDriverGetVersion(int *version) { return store(version, standin_driver_version()); }
