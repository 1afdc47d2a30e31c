/* expect: fast */
/* explain: assumed to be independent */
/* Calls that write: results through pointers, a tree that is built and freed, and scratch in an inner block. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct node {
  long value;
  struct node *left, *right;
} node;

#pragma amt recursion assume(independent)
static node *build(int low, int high) {
  if (low > high) return NULL;
  node *made = malloc(sizeof *made);
  int middle = (low + high) / 2;
  assert(made);
  made->value = middle;
  made->left = build(low, middle - 1);
  made->right = build(middle + 1, high);
  if (made->left) made->value += made->left->value % 7;
  return made;
}

static void die(const char *why) {
  fputs(why, stderr);
  exit(1);
}

#pragma amt recursion assume(independent)
static void add_up(const node *at, long *sum) {
  long left = 0, right = 0;
  if (!at) die("no tree");
  if (at->left) add_up(at->left, &left);
  if (at->right) add_up(at->right, &right);
  *sum = at->value + 3 * left % 1000003 + right;
}

#pragma amt recursion assume(independent)
static void release(node *at) {
  if (at->left) release(at->left);
  if (at->right) release(at->right);
  free(at);
}

/* The last call's argument is what the first leaves behind. */
#pragma amt recursion assume(independent)
static void mix(int n, unsigned seed, unsigned *out) {
  *out = seed * 69069u + 1;
  if (n > 0) {
    unsigned parts[3] = {0, 0, 0};
    mix(n - 1, seed + 1, &parts[0]);
    mix(n - 1, seed + 2, &parts[1]);
    mix(n - 2, parts[0], &parts[2]);
    *out = parts[1] ^ parts[2];
  }
}

int main(void) {
  node *root = build(1, 3000);
  long sum;
  unsigned mixed;
  add_up(root, &sum);
  release(root);
  mix(9, 5, &mixed);
  printf("%ld %u\n", sum, mixed);
  return 0;
}
