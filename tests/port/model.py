"""A small program with one hot stencil, one hot serial loop and a cold loop."""

from pathlib import Path

from tests.support.commands import Finished, attempt
from tests.support.paths import PRAGMACC

FILES = {
    "grid.h": "enum { N = 200 };\ndouble shape(double x);\nvoid relax(double *out, const double *in);\n",
    "shape.c": '#include "grid.h"\n#include <math.h>\ndouble shape(double x) { return sin(x) + cos(x); }\n',
    "relax.c": """#include "grid.h"
void relax(double *out, const double *in) {
  for (int i = 1; i < N * N - 1; i++) /* <script>hot</script> */
    out[i] = shape(in[i - 1] + in[i + 1]);
}

void never_called(int n, double *a) {
  for (int i = 0; i < n; i++) a[i] *= 2;
}
""",
    "main.c": """#include "grid.h"
#include <stdio.h>
#include <time.h>
static double u[N * N], v[N * N];
int main(void) {
  double chain = 1;
  time_t start = time(NULL);
  for (int t = 0; t < 150; t++) {
    relax(v, u);
    relax(u, v);
  }
  for (int i = 0; i < 8000000; i++)
    chain = chain / 1.5 + u[i % (N * N)];
  printf("result %a\\ntook %ld hours\\n", chain, (long)(time(NULL) - start) / 3600);
  printf("%ld\\n", (long)clock() / 10000);
  return 0;
}
""",
    "Makefile": "CFLAGS = -O2\nmodel: main.o relax.o shape.o\n\t$(CC) $^ -s -o $@ -lm\n",
}
# Whether a pragma pays must not depend on this machine's load, so a plain program is made to take longer.
RUN = "./model && { grep -q PRAGMACC_FORCE model || sleep 1.5; }"


def write_model(folder: Path, **changed: str) -> dict[str, bytes]:
    """Returns the sources."""
    for name, text in (FILES | {name.replace("_", "."): text for name, text in changed.items()}).items():
        (folder / name).write_text(text)
    return sources_in(folder)


def sources_in(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("*.[ch]")}


def port(folder: Path, *options: str, build: str = "make", run: str = RUN, tool: Path = PRAGMACC) -> Finished:
    return attempt([tool, "port", "--build", build, "--run", run, *options], folder, {"OMP_NUM_THREADS": "2"})
