/* expect: error */
/* diagnostic: 12:29: error: under 'extend', each statement runs over the whole plane, so none can jump past another; use an 'if' */
/* diagnostic: 8:3: note: the pragma is here */
/* A point cannot skip the later statements. */
double a[6][20][24], b[6][20][24], c[6][20][24];

void kernel(void) {
  #pragma sir vertical_region extend
  for (int k = 1; k < 6; k++)
    for (int j = 1; j < 19; j++)
      for (int i = 1; i < 23; i++) {
        if (c[k][j][i] > 0) continue;
        a[k][j][i] = 1;
      }
}
