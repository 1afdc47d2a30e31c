void fill(double *to, int count, double from) {
  for (int k = 0; k < count; k++) to[k] = from * k;
}
