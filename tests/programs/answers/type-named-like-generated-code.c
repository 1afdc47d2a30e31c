/* expect: kept */
/* mention: 'pcc_box' */
/* Generated code renames variables, but must spell types and functions as they are. */
#include <stdio.h>

typedef struct { double low, high; } pcc_box;
static pcc_box boxes[300];

int main(void) {
  #pragma amt map
  for (int i = 0; i < 300; i++) {
    pcc_box box = {i, 2 * i};
    boxes[i] = box;
  }
  printf("%a\n", boxes[299].high);
  return 0;
}
