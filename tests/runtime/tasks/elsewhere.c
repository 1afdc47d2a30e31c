/* Functions whose bodies a graph cannot see. Those that only wait are declared const, so that they add no edges. */
#include <stdlib.h>
#include <time.h>

unsigned dawdle(int microseconds);
int meet(int place, int party);
void hidden_blend(unsigned *to, const unsigned *from, int n, unsigned salt);
void hidden_add(unsigned *total, const unsigned *from, int n);

/* Only once on each thread in a row, since a loop may ask in every iteration. */
unsigned dawdle(int microseconds) {
  static __thread int last;
  struct timespec nap = {0, 1000L * microseconds};
  if (microseconds != last && getenv("DAWDLE")) nanosleep(&nap, NULL);
  last = microseconds;
  return 0;
}

/* Whether `party` callers come to be at this place together. It gives up only after long enough to be sure. */
int meet(int place, int party) {
  static int arrivals[64];
  struct timespec nap = {0, 1000000};
  int ticket = __atomic_fetch_add(&arrivals[place], 1, __ATOMIC_SEQ_CST) / party;
  for (int naps = 0; naps < 20000; naps++) {
    if (__atomic_load_n(&arrivals[place], __ATOMIC_SEQ_CST) >= (ticket + 1) * party) return 1;
    nanosleep(&nap, NULL);
  }
  return 0;
}

void hidden_blend(unsigned *to, const unsigned *from, int n, unsigned salt) {
  for (int i = 0; i < n; i++) to[i] = to[i] * 17 + from[i] + salt;
}

void hidden_add(unsigned *total, const unsigned *from, int n) {
  for (int i = 0; i < n; i++) *total = *total * 3 + from[i];
}
