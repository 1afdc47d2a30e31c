struct grid { double row[8]; };

void fill(double *to, int from) {
  for (int k = 0; k < 8; k++) to[k] = from + k;
}

void fill_grid(struct grid *g, int from) { fill(g->row, from); }
