/* expect: error */
/* diagnostic: 11:7: error: under 'extend', a nest must be a rectangle, but this bound depends on 'j' */
/* diagnostic: 8:3: note: the pragma is here */
/* Only a rectangle can be widened. */
double a[6][20][24], b[6][20][24], c[6][20][24];

void kernel(void) {
  #pragma sir vertical_region extend
  for (int k = 1; k < 6; k++)
    for (int j = 1; j < 19; j++)
      for (int i = 1; i < j; i++) {
        a[k][j][i] = 1;
      }
}
