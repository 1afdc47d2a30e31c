/* Runs the patterns, and then does what its argument names. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

double run_patterns(void);

/* glibc takes it out of each thread's stack. */
__thread char large_thread_local[3 << 20];

static void *report(void *unused) {
  printf("%.17g\n", run_patterns());
  return unused;
}

static void on_another_thread(void) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, report, NULL) != 0 || pthread_join(thread, NULL) != 0) puts("no thread");
}

static void in_a_child(void) {
  int status = -1;
  fflush(stdout);
  if (fork() == 0) exit(report(NULL) != NULL);
  wait(&status);
  printf("child %d\n", status);
}

/* If a worker took the signal, it would end the program. */
static void wait_for_signal(void) {
  sigset_t set;
  int number = 0;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  sigprocmask(SIG_BLOCK, &set, NULL);
  kill(getpid(), SIGUSR1);
  sigwait(&set, &number);
  printf("signal %d\n", number);
}

static void take_memory(void) {
  void *volatile memory = malloc(150 << 20);
  puts(memory ? "memory" : "no memory");
  free(memory);
}

static void at_exit(void) { report(NULL); }

int main(int argc, char **argv) {
  const char *action = argc > 1 ? argv[1] : "";
  if (!strcmp(action, "exit handler")) atexit(at_exit);
  report(NULL);
  if (!strcmp(action, "thread")) on_another_thread();
  if (!strcmp(action, "fork")) in_a_child();
  if (!strcmp(action, "signal")) wait_for_signal();
  if (!strcmp(action, "memory")) take_memory();
  if (!strcmp(action, "last thread")) pthread_exit(NULL);
  return large_thread_local[0];
}
