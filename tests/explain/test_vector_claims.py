"""What `explain` calls a vector loop is one in gcc's own report."""

import json
import platform
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from tests.fuzz.spellings.speller import generate
from tests.support.commands import run
from tests.support.paths import PRAGMACC, ROOT

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the claims are about AVX2")

# A copy or a fill becomes a call of the library's vector code.
REPORTED = re.compile(r"loops\.c:(\d+):\d+: optimized: (?:loop vectorized|.* [1-9] library calls)")
HEAD = """\
#include <math.h>
double f(int n, unsigned count, double *a, const double *b, const int *at, float *x, double c[n][n]) {
  double s = 0;
"""
EACH = "for (int i = 1; i < n - 1; i++)"
VECTOR = {
    "triad": f"amt map\n{EACH} a[i] = b[i] * 2 + b[i + 1];",
    "select": f"amt map\n{EACH} {{ double v = b[i]; a[i] = v > 0 ? v : 2 * v; }}",
    "square root": f"amt map\n{EACH} a[i] = sqrt(b[i]);",
    "float square root": f"amt map\n{EACH} x[i] = sqrtf(x[i]) + fabsf(x[i]);",
    "maximum": f"amt map\n{EACH} a[i] = fmax(a[i], b[i]);",
    "unsigned counter": "amt map\nfor (unsigned i = 0; i < count; i++) a[i] += b[i];",
    "clamp": f"amt map\n{EACH} a[i] = b[i > 1 ? i - 1 : 1];",
    "sum": f"amt reduce\n{EACH} s += a[i] * b[i];",
    "columns": f"amt map\n{EACH}\nfor (int k = 1; k < n; k++) c[k][i] += c[k - 1][i];",
    "product": f"amt map\n{EACH}\nfor (int j = 0; j < n; j++)\n"
    "for (int k = 0; k < n; k++) c[i][j] += a[i * n + k] * b[k * n + j];",
}
SCALAR = {
    "library call": f"amt map\n{EACH} a[i] = exp(b[i]);",
    "integer division": f"amt map\n{EACH} a[i] = n / (at[i] | 1);",
    "long double": f"amt map\n{EACH} a[i] = b[i] * 0.1L;",
    "carried scalar": f"amt dp\n{EACH} {{ double left = c[i][0];\n"
    "for (int j = 1; j < n; j++) c[i][j] = left = left * c[i - 1][j] + c[i - 1][j - 1]; }",
}


def facts_in(nodes: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for node in nodes:
        yield from node["facts"]
        yield from facts_in(node["nests"])


def claimed_and_reported(source: str, folder: Path, *flags: str) -> tuple[set[int], set[int]]:
    (folder / "loops.c").write_text(source)
    explained = run([PRAGMACC, "explain", "--json", "loops.c", "--", "-O2", *flags], folder).stdout
    claimed = {fact["line"] for fact in facts_in(json.loads(explained)["nodes"]) if fact.get("vector")}
    report = run([PRAGMACC, "gcc", "-O2", *flags, "-c", "loops.c", "-fopt-info-optimized"], folder).stderr
    return claimed, set(map(int, REPORTED.findall(report)))


@pytest.mark.parametrize("name", [*VECTOR, *SCALAR])
def test_a_kind_of_loop_is_vector_code_just_if_explain_says_so(name: str, tmp_path: Path) -> None:
    source = f"{HEAD}#pragma {(VECTOR | SCALAR)[name]}\n  return s;\n}}\n"
    claimed, reported = claimed_and_reported(source, tmp_path)
    assert claimed <= reported
    assert bool(claimed) == bool(reported) == (name in VECTOR)


@pytest.mark.parametrize("seed", range(3))
def test_no_claim_about_a_random_nest_is_false(seed: int, tmp_path: Path) -> None:
    include = f"-I{ROOT / 'tests/fuzz/spellings'}"
    claimed, reported = claimed_and_reported(generate(seed)[0], tmp_path, include)
    assert claimed
    assert claimed <= reported


BLOCKS = """\
void f(int steps, int n, double a[n][n][4][4], double b[n][n][4]) {
  for (int t = 0; t < steps; t++) {
#pragma amt map
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int r = 0; r < 4; r++)
          for (int c = 0; c < 4; c++) a[i][j][r][c] += b[i][j][r] * b[i][j][c];
  }
}
"""


def test_tiles_leave_a_small_block_whole(tmp_path: Path) -> None:
    """With a length that a tile decides, its loops would be neither unrolled nor vectorised."""
    (tmp_path / "loops.c").write_text(BLOCKS)
    assert "tiles cut i, j\n" in run([PRAGMACC, "explain", "loops.c"], tmp_path).stdout


BLOCK_PRODUCT = """\
#define LESS(r, x) - a[r][0] * x(0) - a[r][1] * x(1) - a[r][2] * x(2) - a[r][3] * x(3) - a[r][4] * x(4)
#define VECTOR(k) y[p - 1][i][k]
#define COLUMN(k) m[p - 1][i][2][k][j]
#define ROW(r) c[r][j] = c[r][j] LESS(r, COLUMN);
double m[9][900][3][5][5], y[9][900][5];
void f(int p, int n) {
#pragma amt map
  for (int i = 0; i < n; i++) {
    double (*a)[5] = m[p][i][0], (*c)[5] = m[p][i][1];
    for (int r = 0; r < 5; r++) y[p][i][r] = y[p][i][r] LESS(r, VECTOR);
    for (int j = 0; j < 5; j++) { ROW(0) ROW(1) ROW(2) ROW(3) ROW(4) }
  }
}
"""


def test_a_product_of_small_blocks_is_vector_code_after_another_use_of_its_factor(tmp_path: Path) -> None:
    assert 11 in claimed_and_reported(BLOCK_PRODUCT, tmp_path)[1]
