/* expect: fast */
#include <stdio.h>

enum { N = 333 };
static int label[N];
static double score[N], one_hot[8];

int main(void) {
  for (int i = 0; i < N; i++) label[i] = i * 7919 % 1001;
  #pragma amt map
  for (int i = 0; i < N; i++) {
    for (int c = 0; c < 8; c++) one_hot[c] = 0;
    one_hot[label[i] & 7] = i;
    score[i] = one_hot[3] + 2 * one_hot[5];
  }
  double sum = 0;
  for (int i = 0; i < N; i++) sum += score[i] * i + one_hot[i % 8];
  printf("%a\n", sum);
  return 0;
}
