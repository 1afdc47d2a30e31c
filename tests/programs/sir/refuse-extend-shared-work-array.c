/* expect: error */
/* diagnostic: 16:9: error: this statement needs a 'work' for each point, but all share one; declare it inside the nest */
/* diagnostic: 14:9: note: this statement sets it, over the whole plane */
/* diagnostic: 10:3: note: the pragma is here */
/* All points share an array from outside. */
double a[6][20][24], b[6][20][24], c[6][20][24];
double work[2];

void kernel(void) {
  #pragma sir vertical_region extend
  for (int k = 1; k < 6; k++)
    for (int j = 1; j < 19; j++)
      for (int i = 1; i < 23; i++) {
        work[0] = c[k][j][i];
        a[k][j][i] = work[0];
        b[k][j][i] = a[k][j][i - 1] + work[0];
      }
}
