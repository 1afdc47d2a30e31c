/* expect: same */
/* skip: rewrite */
/* The wrapper expands the uses of macros that an array's name could not pass through. */
#include <pragmacc.h>
#include <stdio.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINT(value) printf(#value " = %d\n", value)
#define REPORT(value) PRINT(value)
#define SIZES(array) array##_size
#define COLUMNS(array) (int)SIZES(array)[1]
#define WORK(name, n)           \
  int name[2][__dace_defer];    \
  size_t name##_size[2] = {2};  \
  dace_write_size(name, 2, n)

static int count[2][__dace_defer];
static size_t count_size[2] = {2, 0};

int main(void) {
  struct { int count; } other = {4};
  WORK(work, 9);
  dace_write_size(count, 2, 5);
  work[1][8] = count[1][4] = 6;
  printf("%d\n", MAX(other.count, count[1][4]));
  REPORT(count[1][4] + work[1][8]);
  printf("%d\n", COLUMNS(count));
  return 0;
}
