/* expect: error */
/* diagnostic: 14:22: error: widening has no end: for 'a[k][j - 1][i]', each level needs a wider plane on the one before */
/* diagnostic: 13:9: note: it is written here, as 'a[k][j][i]' */
/* diagnostic: 9:3: note: without 'extend', every level keeps the bounds that its nest has */
/* The cycle runs through two statements. */
double a[6][20][24], b[6][20][24], c[6][20][24];

void kernel(void) {
  #pragma sir vertical_region extend
  for (int k = 1; k < 6; k++)
    for (int j = 1; j < 19; j++)
      for (int i = 1; i < 23; i++) {
        a[k][j][i] = b[k - 1][j][i];
        b[k][j][i] = a[k][j - 1][i];
      }
}
