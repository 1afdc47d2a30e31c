"""Timings choose how each loop runs, and no bit of any result depends on them."""

import math
from pathlib import Path

import pytest

from tests.support.commands import run
from tests.support.outputs import agree
from tests.support.paths import PRAGMACC
from tests.support.program import FORCED, Program

MIXTURE = Path(__file__).with_name("mixture.c").read_text()

SHIFT = """#include <stdio.h>
static double a[40001];
static void shift(int n, double *to, const double *from) {
#pragma amt map name(shift)
  for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}
int main(void) {
  for (int call = 0; call < 300; call++) shift(40000, a + 1, a), fflush(stdout);
  printf("%g\\n", a[40000]);
}
"""
SPARSE = """#include <stdio.h>
static double bins[100000];
int main(void) {
  for (int i = 0; i < 100000; i++) bins[i] = 1.0 / (i + 1);
#pragma amt reduce(+: bins) name(deposit)
  for (int i = 0; i < 2000; i++) bins[i * i % 7 * 14000] += 0.1 * i;
  printf("%a\\n", bins[14000]);
}
"""


@pytest.mark.parametrize("flags", ["-O2 -ffp-contract=off", "-O3 -march=native"])
def test_every_choice_gives_the_same_bits(tmp_path: Path, flags: str) -> None:
    program = Program(tmp_path, MIXTURE)
    run([PRAGMACC, "gcc", "--pragmacc-strict", *flags.split(), "main.c", "-o", "fast", "-lm"], tmp_path)
    want = program.output(**FORCED)
    assert program.output() == want
    for seed in range(1, 21):
        assert program.output(PRAGMACC_CHOICE_SEED=str(seed), OMP_NUM_THREADS=str(1 + seed % 5)) == want, seed


def test_the_choices_vary_and_give_the_plain_builds_answer(tmp_path: Path) -> None:
    program = Program(tmp_path, MIXTURE)
    program.build("-O2", "--pragmacc-strict")
    output, rows = program.profiled(PRAGMACC_CHOICE_SEED="1", OMP_NUM_THREADS="3")
    assert agree(output, program.plain_output("-O2"), 1e-12)
    (search,) = (row for name, row in rows.items() if name.startswith("exceeds:"))
    assert 0 < int(search["originals"]) < int(search["calls"]) and search["threads"] == "3"
    (dot,) = (row for name, row in rows.items() if name.startswith("dot:"))
    assert dot["originals"] == "0"


def test_a_bad_seed_is_refused(tmp_path: Path) -> None:
    program = Program(tmp_path, SHIFT)
    program.build("-O2")
    finished = program.attempt(PRAGMACC_CHOICE_SEED="often")
    assert finished.status == 1 and "PRAGMACC_CHOICE_SEED=often" in finished.stderr


def test_a_call_counts_as_a_fallback_even_if_its_guard_is_not_tried_again(tmp_path: Path) -> None:
    program = Program(tmp_path, SHIFT)
    program.build("-O2")
    output, rows = program.profiled()
    assert output == program.plain_output()
    row = rows["shift"]
    assert (row["calls"], row["fallbacks"], row["originals"]) == ("300", "300", "0")
    assert float(row["guard_s"]) > 0 and math.isclose(float(row["fallback_s"]), float(row["elapsed_s"]))


@pytest.mark.parametrize("variables", [{}, FORCED])
def test_a_few_terms_for_a_large_section_are_added_by_the_original_loop(
    tmp_path: Path, variables: dict[str, str]
) -> None:
    program = Program(tmp_path, SPARSE)
    program.build("-O2")
    output, rows = program.profiled(**variables)
    assert output == program.plain_output()
    assert (rows["deposit"]["originals"], rows["deposit"]["fallbacks"]) == ("1", "0")


ORDERED_ROWS = """#include <stdio.h>
static double a[300][500];
static double row_sum(int i) {
  double sum = 0;
#pragma amt reduce(+: sum) ordered
  for (int j = 0; j < 500; j++) sum += (a[i][j] + j) / (i + 3);
  return sum;
}
int main(void) {
  double total = 0;
#pragma amt reduce(+: total) ordered name(rows)
  for (int i = 0; i < 300; i++) total += row_sum(i);
  printf("%a\\n", total);
}
"""


@pytest.mark.parametrize(("threads", "originals"), [("1", "1"), ("2", "0")])
def test_one_thread_does_not_log_the_terms_of_a_first_call(
    tmp_path: Path, threads: str, originals: str
) -> None:
    program = Program(tmp_path, ORDERED_ROWS)
    program.build("-O2")
    output, rows = program.profiled(OMP_NUM_THREADS=threads)
    assert output == program.plain_output()
    assert (rows["rows"]["originals"], rows["rows"]["fallbacks"]) == (originals, "0")
