/* expect: fast */
/* Each update changes state in one operand that no other operand uses, so its order does not matter. */
#define _XOPEN_SOURCE 600
#include <stdio.h>
#include <stdlib.h>

enum { N = 4000 };
typedef struct {
  double x;
  unsigned seed;
} Particle;

static Particle particles[N];
static unsigned seeds[N];
static unsigned char pixels[N][3];
static unsigned short states[N][3];
static double spread[N];
static long sides[2], shades[256], channels[3];

static double uniform(unsigned *seed) { return (*seed = *seed * 69069u + 1) / 4294967296.0; }
static double skewed(double u, double v) { return u - 2 * v; }

static void walk(Particle *p) {
#pragma amt map
  for (int i = 0; i < N; i++) p[i].x += uniform(&p[i].seed);
}

int main(void) {
  double sum = 0;
  long hash = 0;
  for (int i = 0; i < N; i++) {
    particles[i].seed = seeds[i] = (unsigned)i;
    for (int c = 0; c < 3; c++) pixels[i][c] = (unsigned char)(i * (c + 3)), states[i][c] = (unsigned short)(i + c);
  }
  walk(particles);
#pragma amt map
  for (int i = 0; i < N; i++) spread[i] = skewed(erand48(states[i]), erand48(states[i]));
#pragma amt reduce(+: sides[0:2])
  for (int i = 0; i < N; i++) sides[rand_r(&seeds[i]) % 2] += 1;
#pragma amt reduce(+: shades[0:256], channels[0:3])
  for (int i = 0; i < N; i++) {
    const unsigned char *pixel = pixels[i];
    long *channel = channels;
    for (int c = 0; c < 3; c++) *channel++ += pixel[c];
    for (int c = 0; c < 3; c++) shades[*pixel++]++;
  }
  for (int i = 0; i < N; i++) sum += (particles[i].x + spread[i]) * (i % 7), hash += seeds[i] % 101;
  for (int i = 0; i < 256; i++) hash += shades[i] * i;
  printf("%.17g %ld %ld %ld %ld\n", sum, hash, sides[0], channels[0], channels[2]);
  return 0;
}
