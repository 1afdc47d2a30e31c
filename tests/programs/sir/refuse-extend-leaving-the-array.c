/* expect: error */
/* diagnostic: 14:22: error: widening takes 'c[k][j][i + 1]' out of its array: 'i + 1' would be 24 */
/* diagnostic: 15:22: note: the statement is widened for 'a[k][j][i + 1]' */
/* diagnostic: 13:7: note: narrow this loop, or give the array a wider halo */
/* diagnostic: 10:3: note: the pragma is here */
/* The widened statement would read column 24. */
double a[6][20][24], b[6][20][24], c[6][20][24];

void kernel(void) {
  #pragma sir vertical_region extend
  for (int k = 1; k < 6; k++)
    for (int j = 1; j < 19; j++)
      for (int i = 1; i < 23; i++) {
        a[k][j][i] = c[k][j][i + 1];
        b[k][j][i] = a[k][j][i + 1];
      }
}
