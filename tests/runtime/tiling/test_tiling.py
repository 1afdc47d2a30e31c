"""Time loops are tiled, and temporaries shrink, at sizes where the planner decides that for itself."""

from pathlib import Path

import pytest

from tests.support.commands import run
from tests.support.program import Program

# It claims to be const, so that it may stand in a sweep, but notes how far the steps overlap.
WITNESS = """
int latest, overlap;
double witness(int t, double value) {
  if (t > latest) latest = t;
  if (latest - t > overlap) overlap = latest - t;
  return value;
}
"""

TIME_LOOP = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
enum { STEPS = 6 };
extern int overlap;
double witness(int t, double value) __attribute__((const));
#define EACH_POINT for (int j = 1; j < n - 1; j++) for (int i = 1; i < n - 1; i++)
#define AT(u, j, i) (u)[(j) * n + (i)]
#define MEAN(u) witness(t, (AT(u, j - 1, i) + AT(u, j + 1, i) + AT(u, j, i - 1) + AT(u, j, i + 1)) / 4)

static inline void exchange(double **x, double **y) { double *held = *x; *x = *y; *y = held; }

static inline void relax(int t, int n, double *to, const double *from) {
  #pragma amt stencil
  EACH_POINT AT(to, j, i) = MEAN(from);
}

static inline void *rows_of(double *u, int n) {
  void **rows = malloc(n * sizeof *rows);
  for (int j = 0; j < n; j++) rows[j] = u + j * n;
  return rows;
}

int main(int argc, char **argv) {
  int n = 1023 + argc, t = 0;
  double *a = calloc(2 * n * n, sizeof *a), *b = a + n * n, history[STEPS] = {0};
  TIME_LOOP
  printf("%d %g\\n", overlap, history[1]);
}
"""

SWEEP = "\n#pragma amt stencil\nEACH_POINT AT(b, j, i) = MEAN(a);\n"
SWAP = "{ double *held = a; a = b; b = held; }"


def counted(step: str) -> str:
    return f"for (t = 0; t < STEPS; t++) {{ {step} }}"


TILED = {
    "two sweeps": counted(f"{SWEEP}#pragma amt stencil\nEACH_POINT AT(a, j, i) = MEAN(b);"),
    "swap": counted(SWEEP + SWAP),
    "swap by a helper": counted(f"{SWEEP}exchange(&a, &b);"),
    "while": f"while (t < STEPS) {{ {SWEEP}{SWAP} t++; }}",
    "do": f"do {{ {SWEEP}{SWAP} }} while (++t < STEPS);",
    "parity": "double (*u)[n][n] = (void *)a;\n"
    + counted(
        "\n#pragma amt stencil\n"
        "EACH_POINT u[(t + 1) % 2][j][i] = witness(t, u[t % 2][j - 1][i] + u[t % 2][j + 1][i]);"
    ),
    "copy-back nest": counted(f"{SWEEP}EACH_POINT AT(a, j, i) = AT(b, j, i);"),
    "memcpy": counted(f"{SWEEP}memcpy(a, b, n * n * sizeof *a);"),
    "memcpy in one dimension": counted(
        "\n#pragma amt stencil\nfor (int i = 1; i < n * n - 1; i++) b[i] = witness(t, a[i - 1] + a[i + 1]);\n"
        "memcpy(a, b, n * n * sizeof *a);"
    ),
    "boundary loops": counted(
        SWEEP
        + "for (int i = 0; i < n; i++) { AT(b, 0, i) = AT(b, 1, i); AT(b, n - 1, i) = AT(b, n - 2, i); }\n"
        + "for (int j = 0; j < n; j++) { AT(b, j, 0) = AT(b, j, 1); AT(b, j, n - 1) = t; }\n"
        + SWAP
    ),
    "periodic copies": counted(
        SWEEP
        + "for (int i = 1; i < n - 1; i++) AT(b, 0, i) = AT(b, n - 2, i), AT(b, n - 1, i) = AT(b, 1, i);\n"
        + "for (int j = 1; j < n - 1; j++) AT(b, j, 0) = AT(b, j, n - 2), AT(b, j, n - 1) = AT(b, j, 1);\n"
        + "AT(b, 0, 0) = AT(b, n - 2, n - 2), AT(b, n - 1, n - 1) = AT(b, 1, 1);\n"
        + SWAP
    ),
    "periodic subscripts": counted(
        "\n#pragma amt stencil\nfor (int j = 0; j < n; j++) for (int i = 0; i < n; i++)\n"
        "AT(b, j, i) = witness(t, AT(a, (j + 1) % n, (i + n - 1) % n)"
        " + AT(a, j ? j - 1 : n - 1, (i + 1) % n));\n" + SWAP
    ),
    "private array": "double *row = malloc(n * sizeof *row);\n"
    + counted(
        "\n#pragma amt map\nfor (int j = 1; j < n - 1; j++) {\n"
        "for (int i = 1; i < n - 1; i++) row[i] = MEAN(a);\n"
        "for (int i = 1; i < n - 1; i++) AT(b, j, i) = row[n - 1 - i];\n}\n" + SWAP
    ),
    "scope with a temporary": "double *c = calloc(n * n, sizeof *c);\n"
    + counted(
        "\n#pragma amt pipeline temporary(c)\n{\n#pragma amt stencil\nEACH_POINT AT(c, j, i) = MEAN(a);\n"
        "#pragma amt stencil\nEACH_POINT AT(b, j, i) = MEAN(c);\n}\n" + SWAP
    ),
    "source term": counted(f"{SWEEP}AT(b, n / 2, n / 2) += t;{SWAP}"),
    "another function": counted("relax(t, n, b, a); relax(t, n, a, b);"),
    "reduction": counted(
        "double sum = 0;\n#pragma amt stencil reduce(+: sum)\n"
        f"EACH_POINT {{ AT(b, j, i) = MEAN(a); sum += AT(b, j, i); }}\nhistory[t] = sum;{SWAP}"
    ),
    "integers": "int **u = rows_of(a, n), **v = rows_of(b, n);\n"
    + counted(
        "\n#pragma amt stencil\nEACH_POINT v[j][i] = witness(t, u[j - 1][i] ^ u[j + 1][i]);\n"
        "int **held = u; u = v; v = held;"
    ),
    "row pointers": "double **u = rows_of(a, n), **v = rows_of(b, n);\n"
    + counted(
        "\n#pragma amt stencil\nEACH_POINT v[j][i] = witness(t, u[j - 1][i] + u[j + 1][i]);\n"
        "double **held = u; u = v; v = held;"
    ),
}

STEP_BY_STEP = {
    "output": (counted(f'{SWEEP}{SWAP} fprintf(stdout, " ");'), "because   of input or output by 'fprintf'"),
    "convergence": (
        counted(
            "double most = 0;\n#pragma amt stencil reduce(max: most)\n"
            "EACH_POINT { AT(b, j, i) = MEAN(a); if (AT(b, j, i) > most) most = AT(b, j, i); }\n"
            f"if (most > 1) break;{SWAP}"
        ),
        "barrier   before the use of 'most', which a loop computes",
    ),
}


def overlap_of_steps(loop: str, folder: Path) -> tuple[int, str]:
    """On one thread, with what `explain` says."""
    program = Program(folder, TIME_LOOP.replace("TIME_LOOP", loop))
    (folder / "witness.c").write_text(WITNESS)
    run(["gcc", "-c", "witness.c"], folder)
    program.build("-O1", "--pragmacc-strict", "witness.o")
    return int(program.output(OMP_NUM_THREADS="1").split()[0]), program.explanation()


@pytest.mark.parametrize("form", TILED)
def test_later_steps_start_before_earlier_ones_end(form: str, tmp_path: Path) -> None:
    overlap, explanation = overlap_of_steps(TILED[form], tmp_path)
    assert ": tiled in time" in explanation
    assert overlap >= 2, explanation


@pytest.mark.parametrize("form", STEP_BY_STEP)
def test_explain_says_what_stops_the_tiling(form: str, tmp_path: Path) -> None:
    loop, reason = STEP_BY_STEP[form]
    overlap, explanation = overlap_of_steps(loop, tmp_path)
    assert overlap == 0
    assert reason in explanation


PIPELINE = """
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <sys/mman.h>
enum { N = 1024, PAGE = 4096, BYTES = N * N * sizeof(double) };
static double in[N][N], out[N][N];
static unsigned char is_resident[BYTES / PAGE];

int main(void) {
  double (*slope)[N] = mmap(0, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), sum = 0;
  int pages = 0;
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++) in[j][i] = i * j % 17;
  #pragma amt pipeline temporary(slope)
  {
    #pragma amt stencil
    for (int j = 0; j < N - 1; j++)
      for (int i = 0; i < N - 1; i++) slope[j][i] = in[j + 1][i] - in[j][i + 1];
    #pragma amt stencil
    for (int j = 1; j < N - 1; j++)
      for (int i = 1; i < N - 1; i++) out[j][i] = slope[j - 1][i] * slope[j][i - 1];
  }
  if (mincore(slope, BYTES, is_resident) != 0) return 1;
  for (int page = 0; page < BYTES / PAGE; page++) pages += is_resident[page] & 1;
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++) sum += out[j][i];
  printf("%a %d\\n", sum, pages);
}
"""


@pytest.mark.parametrize("threads", ["1", "3"])
def test_a_temporary_is_never_touched(threads: str, tmp_path: Path) -> None:
    program = Program(tmp_path, PIPELINE)
    result, pages = program.plain_output("-O2").split()
    assert int(pages) > 2000
    program.build("-O2")
    assert program.output(OMP_NUM_THREADS=threads).split() == [result, "0"]
