/* Functions that read or write memory from another file. A program gets it as an object or as a source. */
#include "harness.h"

static double number_at(const void *at, int size) {
  return size == sizeof(float) ? *(const float *)at : *(const double *)at;
}

double peek_const(const void *at, int size, int ticket) { return number_at(at, size) + ticket % 2; }

double peek_pure(const void *at, int size) { return number_at(at, size); }

double peek_watched(long index) {
  return number_at(watched.memory + index % watched.count * watched.size, watched.size);
}

void fill(double *work, int count, double first) {
  int i;
  for (i = 0; i < count; i++) work[i] = first + i;
}
