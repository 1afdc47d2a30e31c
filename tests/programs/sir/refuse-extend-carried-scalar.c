/* expect: error */
/* diagnostic: 14:9: error: 'total' carries a value from one iteration to the next, so 'sir vertical_region' does not hold */
/* diagnostic: 14:9: note: an earlier iteration writes 'total' here */
/* diagnostic: 10:37: note: add 'reduce(+: total)' for what the loop accumulates */
/* A sum needs its clause. */
double a[6][20][24], b[6][20][24], c[6][20][24];
double total;

void kernel(void) {
  #pragma sir vertical_region extend
  for (int k = 1; k < 6; k++)
    for (int j = 1; j < 19; j++)
      for (int i = 1; i < 23; i++) {
        total += a[k][j][i];
      }
}
