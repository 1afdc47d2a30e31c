"""Seeded `omp for` loops: each iteration runs once, and under a static schedule on the thread that OpenMP
gives it."""

import os
import random
from pathlib import Path

import pytest

from tests.support.commands import run
from tests.support.paths import PRAGMACC

SEEDS = range(*map(int, os.environ.get("SHARING_SEEDS", "0:4").split(":")))
LOOPS = 12
SCHEDULES = ["", "static", "static, 1", "static, chunk", "dynamic", "monotonic: dynamic, chunk", "guided"]
PROGRAM = """#include <omp.h>
#include <stdio.h>
#include <string.h>
static int owners[24][24][24];
{functions}
int main(void) {{
  long (*const loops[])(int, int) = {{{names}}};
  for (int l = 0; l < {count}; l++)
    for (int size = 0; size < 22; size += 3) {{
      unsigned hash = 0;
      memset(owners, 0, sizeof owners);
      long result = loops[l](size, 1 + size % 5);
      for (int c = 0; c < 24 * 24 * 24; c++) hash = hash * 31 + owners[c / 576][c / 24 % 24][c % 24];
      printf("%d %d %u %ld\\n", l, size, hash, result);
    }}
}}
"""


def header(draw: random.Random, counter: str, is_dynamic: bool) -> str:
    """Under a dynamic schedule, gcc 12 skips a loop whose unsigned counter descends."""
    descending = "long" if is_dynamic else "unsigned"
    step = draw.choice([1, 1, 2, 3])
    low = draw.choice([1, 2, 3])
    return draw.choice(
        [
            f"for (int {counter} = {low}; {counter} < size; {counter} += {step})",
            f"for (long {counter} = {low}; size >= {counter}; {counter}++)",
            f"for (int {counter} = size; {counter} > {low}; {counter} -= {step})",
            f"for ({descending} {counter} = size; {counter} >= {low}; --{counter})",
            f"for (int {counter} = 0; {counter} != size; {counter}++)",
        ]
    )


def function(draw: random.Random, name: str) -> str:
    depth = draw.choice([1, 2, 3])
    schedule = draw.choice(SCHEDULES)
    clauses = f"collapse({draw.randint(1, depth)}) reduction(+: sum) {draw.choice(['', 'nowait'])}"
    clauses += f" schedule({schedule})" if schedule else ""
    is_dynamic = "dynamic" in schedule or "guided" in schedule
    mark = "1" if is_dynamic else "thread + 1"
    headers = " ".join(header(draw, counter, is_dynamic) for counter in "kji"[:depth])
    element = "".join(f"[{counter if level < depth else 0}]" for level, counter in enumerate("kji"))
    return f"""static long {name}(int size, int chunk) {{
  long sum = 1;
#pragma omp parallel
  {{
    int thread = omp_get_thread_num();
#pragma omp for {clauses}
#pragma amt reduce(+: sum)
    {headers} owners{element} += {mark}, sum += k;
  }}
  return sum;
}}
"""


@pytest.mark.parametrize("seed", SEEDS)
def test_iterations_go_where_openmp_puts_them(seed: int, tmp_path: Path) -> None:
    draw = random.Random(seed)
    names = [f"loop_{number}" for number in range(LOOPS)]
    functions = "".join(function(draw, name) for name in names)
    (tmp_path / "main.c").write_text(PROGRAM.format(functions=functions, names=", ".join(names), count=LOOPS))
    line = [["gcc", "clang-19"][seed % 2], "-O1", "-fopenmp", "main.c", "-o"]
    run([*line, "plain"], tmp_path)
    run([PRAGMACC, *line, "fast", "--pragmacc-strict"], tmp_path)
    for threads in "1", "3", "7":
        settings = {"OMP_NUM_THREADS": threads, "OMP_WAIT_POLICY": "passive"}
        wanted = run(["./plain"], tmp_path, settings).stdout.splitlines()
        for more in {}, {"PRAGMACC_FORCE": "1"}:
            assert run(["./fast"], tmp_path, settings | more).stdout.splitlines() == wanted
