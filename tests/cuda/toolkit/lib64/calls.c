/* What every API call goes through: the lock, error state, injected failures and the log. */
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "standin.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static PER_HOST_THREAD cudaError_t last_error;
static cudaError_t lasting_error; /* a kernel's failure spoils the context for good */
static char detail[160];
static bool is_constructed;

void standin_fault(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("CUDA stand-in: ", stderr);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  if (standin_in_kernel)
    fprintf(stderr, " (block %u,%u,%u, thread %u,%u,%u)", blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x,
            threadIdx.y, threadIdx.z);
  fputc('\n', stderr);
  abort();
}

size_t standin_setting(const char *variable, size_t otherwise) {
  static const char units[] = "KMG";
  const char *text = getenv(variable);
  if (!text || !*text) return otherwise;
  char *end;
  size_t number = strtoull(text, &end, 10);
  if (!*end) return number;
  const char *unit = strchr(units, *end);
  if (end == text || !unit || end[1]) standin_fault("%s=%s is not a number", variable, text);
  return number << 10 * (unit - units + 1);
}

void standin_detail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(detail, sizeof detail, format, arguments);
  va_end(arguments);
}

static cudaError_t usual_failure(const char *name) {
  if (strstr(name, "Malloc")) return cudaErrorMemoryAllocation;
  if (strstr(name, "Launch")) return cudaErrorLaunchOutOfResources;
  return strstr(name, "Synchronize") ? cudaErrorLaunchFailure : cudaErrorUnknown;
}

/* CUDA_STANDIN_FAIL is FUNCTION:N[+][:CODE]. */
static cudaError_t injected_failure(const char *name) {
  static long calls;
  const char *request = getenv("CUDA_STANDIN_FAIL");
  if (!request || !*request) return cudaSuccess;
  size_t length = strcspn(request, ":");
  if (!request[length]) standin_fault("CUDA_STANDIN_FAIL=%s is not FUNCTION:N[+][:CODE]", request);
  bool named = strlen(name) == length && strncmp(request, name, length) == 0;
  if (!named && strncmp(request, "any:", 4) != 0) return cudaSuccess;
  char *rest;
  long first = strtol(request + length + 1, &rest, 10);
  calls++;
  if (calls < first || (calls > first && *rest != '+')) return cudaSuccess;
  const char *code = strchr(rest, ':');
  return code ? (cudaError_t)strtol(code + 1, NULL, 10) : usual_failure(name);
}

/* As with the real runtime, exit handlers that are older than the first call find it gone. */
static void shut_down(void) { lasting_error = cudaErrorCudartUnloading; }

/* The real library's has this priority. */
__attribute__((constructor(150))) static void construct(void) { is_constructed = true; }

cudaError_t standin_enter(const char *name) {
  if (standin_in_kernel) standin_fault("a kernel calls %s", name);
  if (!is_constructed) standin_fault("%s is called before the constructor of CUDA's library has run", name);
  pthread_mutex_lock(&lock);
  static bool has_started;
  if (!has_started) has_started = atexit(shut_down) == 0;
  detail[0] = '\0';
  if (standin_driver_version() < CUDART_VERSION) return cudaErrorInsufficientDriver;
  if (standin_device_count() == 0) return cudaErrorNoDevice;
  return lasting_error ? lasting_error : injected_failure(name);
}

static void log_call(const char *name, cudaError_t error) {
  const char *path = getenv("CUDA_STANDIN_LOG");
  FILE *file = path && *path ? fopen(path, "a") : NULL;
  if (!file) return;
  fprintf(file, "%s device=%d%s%s%s%s\n", name, standin_device, *detail ? " " : "", detail,
          error ? " error=" : "", error ? cudaGetErrorName(error) : "");
  fclose(file);
}

cudaError_t standin_leave(const char *name, cudaError_t error) {
  if (error) last_error = error;
  if (error == cudaErrorIllegalAddress || error == cudaErrorLaunchFailure) lasting_error = error;
  log_call(name, error);
  pthread_mutex_unlock(&lock);
  return error;
}

cudaError_t cudaPeekAtLastError(void) { return lasting_error ? lasting_error : last_error; }

cudaError_t cudaGetLastError(void) {
  cudaError_t error = cudaPeekAtLastError();
  last_error = cudaSuccess;
  return error;
}

#define NAME_CASE(name, number, text)                                                                        \
  case name: return #name;
#define TEXT_CASE(name, number, text)                                                                        \
  case name: return text;

const char *cudaGetErrorName(cudaError_t error) {
  switch (error) { STANDIN_ERRORS(NAME_CASE) }
  return "unrecognized error code";
}

const char *cudaGetErrorString(cudaError_t error) {
  switch (error) { STANDIN_ERRORS(TEXT_CASE) }
  return "unrecognized error code";
}
