/* expect: error */
/* diagnostic: 12:39: error: 'sum' cannot be both private and reduced */
/* diagnostic: 11:39: error: 'sum' carries a value from one iteration to the next, so 'amt map' does not hold */
/* diagnostic: 11:39: note: an earlier iteration writes 'sum' here */
/* diagnostic: 10:1: note: the pragma is here */
/* The clause is a promise about what cannot be decided, and does not outweigh what the source shows. */
double total(int n, const double *a) {
  double sum = 0;
  int i;
#pragma amt map private(sum)
  for (i = 0; i < n; i++) /* here */  sum += a[i];
#pragma amt reduce(+: sum)    private(sum)
  for (i = 0; i < n; i++) sum += a[i];
  return sum;
}
