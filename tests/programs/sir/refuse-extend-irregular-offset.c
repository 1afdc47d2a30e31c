/* expect: error */
/* diagnostic: 15:22: error: 'extend' needs 'a[k][j][order[i]]' to lie at a fixed offset from the point that writes it */
/* diagnostic: 14:9: note: it is written here, as 'a[k][j][i]' */
/* diagnostic: 10:3: note: the pragma is here */
/* No box covers a read that an index array steers. */
double a[6][20][24], b[6][20][24], c[6][20][24];
int order[24];

void kernel(void) {
  #pragma sir vertical_region extend
  for (int k = 1; k < 6; k++)
    for (int j = 1; j < 19; j++)
      for (int i = 1; i < 23; i++) {
        a[k][j][i] = 1;
        b[k][j][i] = a[k][j][order[i]];
      }
}
