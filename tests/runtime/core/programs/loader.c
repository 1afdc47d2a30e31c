/* Loads a plugin, calls it from this thread and from another that outlives it, and unloads it, many times. */
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_barrier_t meeting;
static double (*run_patterns)(void), result;

static void *call_and_linger(void *unused) {
  result = run_patterns();
  pthread_barrier_wait(&meeting);
  pthread_barrier_wait(&meeting);
  return unused;
}

static void load_and_unload(void) {
  pthread_t other;
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  if (!plugin) exit(2);
  *(void **)&run_patterns = dlsym(plugin, "run_patterns");
  printf("%.17g\n", run_patterns());
  pthread_create(&other, NULL, call_and_linger, NULL);
  pthread_barrier_wait(&meeting);
  dlclose(plugin);
  pthread_barrier_wait(&meeting);
  pthread_join(other, NULL);
  printf("%.17g\n", result);
}

/* A joined thread may stay listed for a moment. */
static int count_threads(void) {
  int count = 0;
  for (int attempt = 0; attempt < 1000 && count != 1; attempt++, usleep(1000)) {
    DIR *tasks = opendir("/proc/self/task");
    for (count = -2; readdir(tasks);) count++;
    closedir(tasks);
  }
  return count;
}

int main(void) {
  int status = -1;
  pthread_barrier_init(&meeting, NULL, 2);
  for (int round = 0; round < 4; round++) load_and_unload();
  printf("threads %d\n", count_threads());
  if (fork() == 0) _exit(0);
  wait(&status);
  return status;
}
