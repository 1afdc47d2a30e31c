/* expect: same */
/* Tasks wait for what a memory stream, a format that is no literal, scanf and lgamma write. */
#include <math.h>
#include <stdio.h>

static long slow(long n) {
  long k = 0;
  for (long i = 0; i < n; i++) k += i * i % 7;
  return k;
}

int main(int argc, char **argv) {
  char memory[64] = "", text[32], first = 0;
  const char *format = argc > 5 ? argv[1] : "%ld%n";
  int width = 0, seen = 0, parsed = 0, copy = 0, sign = 0;
  double size = 0;
  FILE *stream = fmemopen(memory, sizeof memory, "w");
#pragma casper graph
  {
#pragma casper task
    fprintf(stream, "%ld", slow(3000000)), fflush(stream);
#pragma casper task
    first = memory[0];
#pragma casper task
    sprintf(text, format, slow(3000000), &width);
#pragma casper task
    seen = width;
#pragma casper task
    sscanf(slow(3000000) ? "41" : "", "%d", &parsed);
#pragma casper task
    copy = parsed;
#pragma casper task
    size = lgamma(-0.5 + (slow(3000000) < 0));
#pragma casper task
    sign = signgam;
  }
  fclose(stream);
  printf("%d %d %d %g %d\n", first, seen, copy, size, sign);
  return 0;
}
