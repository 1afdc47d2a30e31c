/* Calls a Python function. CPython is loaded at the first call, so the program links nothing of it; caller.py
 * does the rest, and hands back a function that takes the interpreter's lock. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "binding.h"

#include <dlfcn.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From embed.py. */
extern const char python_library[], python_executable[], python_program[];

/* All kernels of a program share the interpreter. */
__attribute__((weak)) pthread_mutex_t pragmacc_python_lock = PTHREAD_MUTEX_INITIALIZER;

/* caller.py knows this layout. */
static struct {
  const parameter *parameters;
  const char *(*call)(void *const *data, const axis *axes, const char *types);
  void (*finish)(void);
} link = {parameters, NULL, NULL};

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((weak)) void __lsan_enable(void), __lsan_disable(void);

static const char *problem = "its binding did not start";
static void *library;

#define API(result, name, ...) ((result(*)(__VA_ARGS__))dlsym(library, name))

/* Python would change the locale, and take the program's signals. */
static void initialise(void) {
  char *locale = strdup(setlocale(LC_CTYPE, NULL));
  void *name = API(void *, "Py_DecodeLocale", const char *, size_t *)(python_executable, NULL);
  API(void, "Py_SetProgramName", void *)(name);
  API(void, "Py_InitializeEx", int)(0);
  API(void *, "PyEval_SaveThread", void)();
  if (locale) setlocale(LC_CTYPE, locale);
  free(locale);
}

static void run_program(void) {
  char command[160];
  snprintf(command, sizeof command, "exec(__import__('ctypes').string_at(%lu), {'LINK': %lu})",
           (unsigned long)python_program, (unsigned long)&link);
  int state = API(int, "PyGILState_Ensure", void)();
  API(int, "PyRun_SimpleString", const char *)(command);
  API(void, "PyGILState_Release", int)(state);
}

/* The program may have an interpreter already. Extension modules look for its symbols among the global ones.
 */
static void start(void) {
  pthread_mutex_lock(&pragmacc_python_lock);
  library = dlopen(dlsym(RTLD_DEFAULT, "Py_IsInitialized") ? NULL : python_library, RTLD_NOW | RTLD_GLOBAL);
  if (!library) problem = strdup(failure("cannot load Python: %s", dlerror()));
  if (library && !API(int, "Py_IsInitialized", void)()) initialise();
  if (library) run_program();
  pthread_mutex_unlock(&pragmacc_python_lock);
}

/* Python keeps its objects where a leak checker does not look. */
static void watch_leaks(int is_on) {
  if (__lsan_enable) (is_on ? __lsan_enable : __lsan_disable)();
}

/* After the program's own exit handlers, which may call kernels. */
__attribute__((destructor)) static void finish(void) {
  if (!link.finish) return;
  fflush(stdout);
  watch_leaks(0);
  link.finish();
  watch_leaks(1);
}

const char *check_kernel(void) { return NULL; }

/* Both languages buffer their output. */
const char *run_kernel(int variant, void *const *data, const axis *axes, const char *types, sharer *share) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  (void)variant;
  (void)share;
  fflush(stdout);
  watch_leaks(0);
  pthread_once(&once, start);
  const char *result = link.call ? link.call(data, axes, types) : problem;
  watch_leaks(1);
  return result;
}
