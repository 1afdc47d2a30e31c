static double table[8];
int bias;

void fill_table(void) {
  for (int k = 0; k < 8; k++) table[k] = k * k + 1;
}

double look_up(int k) { return table[k]; }
long add_biased(long a, long b) { return (a + b) % bias; }
