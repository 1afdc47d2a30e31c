/* expect: error */
/* mention: not known here */
/* The first nest cannot know how far the second will read. */
double a[6][24], b[6][24];

void kernel(int n) {
  #pragma sir vertical_region extend
  for (int k = 0; k < 6; k++) {
    for (int i = 1; i < n; i++) a[k][i] = 1; /* here */
    n--;
    for (int i = 1; i < n; i++) b[k][i] = a[k][i + 1];
  }
}
