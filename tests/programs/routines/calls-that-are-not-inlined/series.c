long base = 3;
static long first = 1;
long never_defined(int) __attribute__((const));

static long count(int n) { return n < 2 ? 1 : count(n - 1) + count(n - 2); }

long paths(n)
int n;
{
  if (0) return never_defined(n);
  return count(n) * first + base;
}
