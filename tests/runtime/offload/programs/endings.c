/* usage: endings HOW. Says what it does at each point of its life, and ends in the way that HOW names. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 3000 };
static double a[N];

static void say(const char *what) {
  if (write(STDOUT_FILENO, what, strlen(what)) < 0) abort();
}

static void sweep(void) {
#pragma amt map
  for (int i = 0; i < N; i++) a[i] = 0.5 * a[i] + i;
}

static void report(void) {
  printf("%.17g\n", a[N - 1]);
  fflush(stdout);
}

static void before_libraries(void) { say("preinit\n"); }
static void (*preinit)(void) __attribute__((used, section(".preinit_array"))) = before_libraries;
__attribute__((constructor(101))) static void first(void) { say("constructor\n"); }

__attribute__((destructor(101))) static void last(void) {
  sweep();
  report();
}

static void *end_program(void *unused) {
  usleep(50000);
  _exit(0);
  return unused;
}

static void *leave_program(void *unused) { exit(unused != NULL); }

static void *outlive(void *main_thread) {
  pthread_join(*(pthread_t *)main_thread, NULL);
  sweep();
  return NULL;
}

static void on_alarm(int number) { _exit(number != SIGALRM); }

static void wait_for_signal(void) {
  sigset_t set;
  int number = 0;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  sigprocmask(SIG_BLOCK, &set, NULL);
  kill(getpid(), SIGUSR1);
  sigwait(&set, &number);
}

#define HOW(name) (strcmp(argv[1], name) == 0)

int main(int argc, char **argv) {
  static pthread_t main_thread, other;
  int number = 0, first_errno = errno;
  printf("%d %d %s\n", first_errno, rand(), strstr(argv[0], program_invocation_short_name) ? "named" : "?");
  if (HOW("input") && scanf("%d", &number) == 1) printf("read %d\n", number);
  atexit(report);
  at_quick_exit(report);
  sweep();
  report();
  if (HOW("_exit")) _exit(0);
  if (HOW("_Exit")) _Exit(5);
  if (HOW("quick_exit")) quick_exit(0);
  if (HOW("signal")) raise(SIGTERM);
  if (HOW("sigwait")) wait_for_signal();
  if (HOW("execlp")) execlp("echo", "echo", "replaced", (char *)NULL);
  if (HOW("execle")) execle("/bin/sh", "sh", "-c", "exit $S", (char *)NULL, (char *[]){"S=6", NULL});
  if (HOW("execvpe")) execvpe("sh", (char *[]){"sh", "-c", "echo $S", NULL}, (char *[]){"S=6", NULL});
  if (HOW("failed search")) printf("%d\n", execvp("no such program", argv) < 0 ? errno : 0);
  if (HOW("script")) {
    FILE *script = fopen("script", "w");
    fputs("echo \"$@\"\n", script);
    fchmod(fileno(script), 0700);
    fclose(script);
    setenv("PATH", "/nowhere::/bin", 1);
    execlp("script", "script", "one", "two", (char *)NULL);
  }
  if (HOW("failed exec")) execv("/", argv);
  if (HOW("system")) printf("%d\n", system("echo child; exit 3"));
  if (HOW("fork") && (fork() == 0 ? (sweep(), exit(0), 0) : wait(NULL) < 0)) return 1;
  if (HOW("vfork") && (vfork() == 0 ? (_exit(0), 0) : wait(NULL) < 0)) return 1;
  if (HOW("thread's exit")) pthread_create(&other, NULL, leave_program, NULL), pthread_join(other, NULL);
  if (HOW("pthread_exit")) {
    main_thread = pthread_self();
    pthread_create(&other, NULL, outlive, &main_thread);
    pthread_exit(NULL);
  }
  if (HOW("thread's _exit")) pthread_create(&other, NULL, end_program, NULL);
  if (HOW("handler's _exit")) {
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
  }
  while (strstr(argv[1], "'s _exit")) sweep();
  sweep();
  return argc > 2 ? atoi(argv[2]) : 0;
}
