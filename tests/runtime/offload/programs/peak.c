/* usage: peak PROGRAM [ARGUMENTS]. Prints the rank and the peak memory of the program, in kilobytes. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  struct rusage usage;
  int status;
  const char *rank = getenv("OMPI_COMM_WORLD_RANK");
  if (argc > 1 && fork() == 0) _exit(execv(argv[1], argv + 1));
  if (wait4(-1, &status, 0, &usage) < 0) return 1;
  fprintf(stderr, "peak %s %ld\n", rank ? rank : "0", usage.ru_maxrss);
  return status != 0;
}
