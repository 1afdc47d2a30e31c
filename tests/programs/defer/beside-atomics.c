/* expect: fast */
/* gcc's <stdatomic.h> is not written for libclang, and a deferred array has no fallback. */
#include <pragmacc.h>
#include <stdatomic.h>
#include <stdio.h>

static int queue[__dace_defer];
static size_t queue_size[1];
static atomic_int tail;

int main(void) {
  int expected = 2;
  dace_write_size(queue, 200);
  atomic_store(&tail, 1);
  queue[atomic_fetch_add(&tail, 1)] = 3;
  atomic_compare_exchange_strong(&tail, &expected, 7);
#pragma amt map
  for (int i = 0; i < 200; i++) queue[i] += i;
  printf("%d %d\n", queue[1], queue[atomic_load(&tail)]);
  return 0;
}
