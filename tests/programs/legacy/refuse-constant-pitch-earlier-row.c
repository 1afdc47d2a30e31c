/* expect: error */
/* mention: earlier iteration */
void sweep(int rows, int used, double *a) {
  #pragma amt map
  for (int j = 1; j < rows; j++)
    for (int i = 0; i < used; i++) a[j * 12 + i] = a[(j - 1) * 12 + i + 2]; /* here */
}
