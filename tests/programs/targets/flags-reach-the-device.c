/* Flags that change the meaning of C have that meaning on every target. */
/* expect: fast */
/* targets: cuda mpi */
/* cflags: -funsigned-char -fwrapv -fshort-enums -fshort-wchar */
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#define N 999
enum shade { DARK, LIGHT = 200 };
static struct cell {
  enum shade shade;
  char mark;
  wchar_t letter;
} cells[N];
static int near_top[N], rises[N], stepped[N], doubled[N], negated[N], values[N];

static int exceeds(int x) { return x + 1 > x; }

int main(void) {
  char most = 0;
  for (int i = 0; i < N; i++) {
    cells[i] = (struct cell){i % 2 ? LIGHT : DARK, (char)(i * 7), (wchar_t)(60000 + i)};
    near_top[i] = INT_MAX - i % 3;
  }
#pragma amt map
  for (int i = 0; i < N; i++) {
    int x = near_top[i], y = x, before = y++, z = x;
    z += 2;
    values[i] = cells[i].shade + cells[i].mark + cells[i].letter + (char)200;
    rises[i] = exceeds(x);
    stepped[i] = (y > before) + 2 * (z > x);
    doubled[i] = x * 2 / 2;
    negated[i] = -(x + 1) < 0 && x + 1 < 0;
  }
#pragma amt reduce(max : most)
  for (int i = 0; i < N; i++)
    if (cells[i].mark > most) most = cells[i].mark;
  for (int i = 20; i < 26; i++)
    printf("%d %d %d %d %d %d\n", values[i], rises[i], stepped[i], doubled[i], negated[i], most);
  return 0;
}
