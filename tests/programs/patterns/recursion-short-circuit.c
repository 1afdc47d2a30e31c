/* expect: fast */
/* A call that its test rules out would follow a null pointer or never end. */
#include <stdio.h>

typedef struct node {
  int value;
  struct node *left, *right;
} node;

static node nodes[2000];

#pragma amt recursion
static long total(const node *at) {
  return at->value + (at->left ? total(at->left) : 0) + (at->right ? total(at->right) : 0);
}

#pragma amt recursion
static int odd_sides(const node *at) {
  return (at->left && odd_sides(at->left) % 2) + (!at->right || odd_sides(at->right) == 1) + at->value % 2;
}

/* The third call needs the first two. */
#pragma amt recursion
static unsigned chained(int n, unsigned seed) {
  if (n <= 0) return seed * 2654435761u >> 7;
  unsigned a = chained(n - 1, seed + 1);
  unsigned b = chained(n - 2, seed + 2);
  return a % 3 && chained(n - 2, a ^ b) % 2 ? a + b : a - b;
}

int main(void) {
  for (int i = 0; i < 2000; i++)
    nodes[i] = (node){i * 37 % 101, 2 * i + 1 < 2000 ? &nodes[2 * i + 1] : NULL,
                      2 * i + 2 < 1500 ? &nodes[2 * i + 2] : NULL};
  printf("%ld %d %u\n", total(nodes), odd_sides(nodes), chained(14, 1));
  return 0;
}
