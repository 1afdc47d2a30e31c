/* An image is made in C, blurred by Halide while C finds its edges, and measured in Python.
 * usage: pipeline [SIDE] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int clamp(int i, int n) { return i < 0 ? 0 : i >= n ? n - 1 : i; }

/* Whole grey levels, so that every order of summing gives the same blur. */
static void load(int h, int w, float image[h][w]) {
#pragma amt map
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) image[y][x] = (float)((x / 16 + y / 16) % 2 * 160 + (x * 7 + y * 13) % 96);
}

static float across(int w, const float row[w], int x) {
  return row[clamp(x - 1, w)] + 2 * row[x] + row[clamp(x + 1, w)];
}

/* The body is the reference, and the last variant. */
#pragma casper kernel halide("blur.cpp", blur) name(blur)
static void blur(int h, int w, float image[h][w], float soft[h][w]) {
#pragma amt stencil
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      soft[y][x] = (across(w, image[clamp(y - 1, h)], x) + 2 * across(w, image[y], x) +
                    across(w, image[clamp(y + 1, h)], x)) /
                   16;
}

static long count_edges(int h, int w, float image[h][w]) {
  long edges = 0;
#pragma amt reduce(+ : edges)
  for (int y = 0; y < h; y++)
    for (int x = 1; x < w; x++) edges += fabsf(image[y][x] - image[y][x - 1]) > 100;
  return edges;
}

#pragma casper kernel python("stats.py", measure) in(soft)
void *measure(int h, int w, float soft[h][w], double *mean, double *deviation);

#pragma casper kernel python("stats.py", report)
void report(const char *title, void *histogram);

int main(int argc, char **argv) {
  int h = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 2000, w = h + 3;
  if (h < 1 || h > 30000) return fputs("usage: pipeline [SIDE]\n", stderr), 2;
  float(*image)[w] = malloc((size_t)h * sizeof *image), (*soft)[w] = malloc((size_t)h * sizeof *soft);
  double mean = 0, deviation = 0;
  long edges = 0;
  void *histogram = NULL;
  if (!image || !soft) abort();
  /* clang-format off */
#pragma casper graph name(frame)
  {
#pragma casper task name(load) out(image[0:h])
    load(h, w, image);
#pragma casper task name(blur) in(image[0:h]) out(soft[0:h])
    blur(h, w, image, soft);
#pragma casper task name(edges) in(image[0:h])
    edges = count_edges(h, w, image);
#pragma casper task name(measure) in(soft[0:h])
    histogram = measure(h, w, soft, &mean, &deviation);
#pragma casper task name(report) in(histogram)
    report("grey levels", histogram);
  }
  /* clang-format on */
  printf("%ld edges, mean %.6f, deviation %.6f\n", edges, mean, deviation);
  free(image);
  free(soft);
  return 0;
}
