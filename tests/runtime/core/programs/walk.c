double walk_elsewhere(int depth, int i) {
  volatile double row[120];
  for (int k = 0; k < 120; k++) row[k] = k + i;
  return depth == 0 ? i : walk_elsewhere(depth - 1, i) / 2 + row[depth % 120];
}
