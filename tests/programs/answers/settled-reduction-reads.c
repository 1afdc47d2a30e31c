/* expect: fallback */
/* The serial loop stops reading where the result is settled, so the memory beyond need not exist. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { N = 400000, READABLE = 10 };
struct limits { int most; };
static int value[N], index_of[N];

/* Unreadable memory follows the elements, and then readable memory again. */
static int *before_a_hole(void) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *start = mmap(NULL, 2 * page + sizeof value, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start + page, sizeof value / 2 / page * page, PROT_NONE);
  return (int *)(start + page) - READABLE;
}

__attribute__((noinline)) static void run(const int *label, const struct limits *limits, int valid) {
  int high = -1, at = -1, allowed = -1, same = 1, far = 0;
  #pragma amt reduce(max: high)
  for (int i = 0; i < N; i++)
    if (value[i] > high) { high = value[i]; at = label[i]; }
  #pragma amt reduce(max: allowed)
  for (int i = 0; i < N; i++)
    if (value[i] > allowed && label[i] == 0) allowed = value[i];
  #pragma amt reduce(&&: same)
  for (int i = 0; i < N; i++) same = same && label[i] == value[i];
  #pragma amt reduce(||: far)
  for (int i = 0; i < N; i++) far = far || label[index_of[i]] < value[i];
  #pragma amt reduce(&&: valid)
  for (int i = 0; i < N; i++) valid = valid && value[i] < limits->most;
  printf("%d %d %d %d %d %d\n", high, at, allowed, same, far, valid);
}

int main(void) {
  struct limits *volatile none = NULL;
  for (int i = 0; i < N; i++) value[i] = i < READABLE ? i : 0, index_of[i] = i;
  run(before_a_hole(), none, 0);
  return 0;
}
