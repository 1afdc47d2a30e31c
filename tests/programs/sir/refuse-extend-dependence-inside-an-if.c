/* expect: error */
/* diagnostic: 16:24: error: 'a[k][j][i + 1]' is read here, and another point writes it in the same 'if', which 'extend' runs as one statement */
/* diagnostic: 15:11: note: it is written here, as 'a[k][j][i]' */
/* diagnostic: 14:9: note: split this statement in two, or write to a second array */
/* diagnostic: 10:3: note: the pragma is here */
/* An if is one statement. */
double a[6][20][24], b[6][20][24], c[6][20][24];

void kernel(void) {
  #pragma sir vertical_region extend
  for (int k = 1; k < 6; k++)
    for (int j = 1; j < 19; j++)
      for (int i = 1; i < 23; i++) {
        if (c[k][j][i] > 0) {
          a[k][j][i] = 1;
          b[k][j][i] = a[k][j][i + 1];
        }
      }
}
