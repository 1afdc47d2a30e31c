/* expect: error */
/* mention: cell[i + 1].high */
/* A store to one bit-field rewrites its neighbour, which another iteration sets. */
struct flags { unsigned low : 3, high : 5; } cell[2001];

int main(void) {
  #pragma amt map
  for (int i = 0; i < 2000; i++) {
    cell[i].low = i; /* here */
    cell[i + 1].high = i;
  }
  return cell[7].low;
}
