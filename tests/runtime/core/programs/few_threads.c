/* Preloaded, it stands for `ulimit -u` or a cgroup's limit: at most MOST_THREADS exist beside the first. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

static int alive;

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument) {
  __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
  if (alive >= atoi(getenv("MOST_THREADS"))) return EAGAIN;
  alive++;
  return create(thread, attributes, run, argument);
}

int pthread_join(pthread_t thread, void **result) {
  __typeof__(pthread_join) *join = dlsym(RTLD_NEXT, "pthread_join");
  alive--;
  return join(thread, result);
}
