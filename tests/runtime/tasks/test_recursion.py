"""`amt recursion` at run time: random programs, the cut-off, stacks and clauses."""

from pathlib import Path

import pytest

from tests.runtime.tasks.recursions import recursive_program
from tests.support.commands import run
from tests.support.program import FORCED, Program

FUNCTIONS = 24
COUNTING = """#include <stdio.h>
#pragma amt recursion name(count) CLAUSES
static long count(int n) { return n < 2 ? 1 : count(n - 1) + count(n - 2); }
int main(void) {
  volatile int n = SIZE;
  printf("%ld\\n", count(n));
  return 0;
}
"""


def counting(folder: Path, size: int, clauses: str = "", *flags: str) -> Program:
    program = Program(folder, COUNTING.replace("CLAUSES", clauses).replace("SIZE", str(size)))
    program.build("-O2", "--pragmacc-strict", *flags)
    return program


@pytest.mark.parametrize("seed", range(3))
def test_random_recursions_print_what_the_plain_build_prints(
    seed: int, compiler: str, tmp_path: Path
) -> None:
    program = Program(tmp_path, recursive_program(seed, FUNCTIONS), compiler)
    program.build("-O1", "-w")
    want = program.plain_output("-O1")
    assert program.output() == want
    output, rows = program.profiled(OMP_NUM_THREADS="5", **FORCED)
    assert output == want
    assert sum(int(row["threads"]) > 1 for row in rows.values()) >= FUNCTIONS // 4


def test_a_tiny_call_starts_no_thread(tmp_path: Path) -> None:
    _, rows = counting(tmp_path, 1).profiled()
    assert (rows["count"]["calls"], rows["count"]["threads"]) == ("1", "1")


def test_a_long_call_takes_threads_unforced(tmp_path: Path) -> None:
    output, rows = counting(tmp_path, 39).profiled()
    assert (output, rows["count"]["calls"], rows["count"]["threads"]) == ("102334155\n", "1", "2")


def test_the_threads_clause_overrides_the_environment(tmp_path: Path) -> None:
    _, rows = counting(tmp_path, 25, "threads(2)").profiled(OMP_NUM_THREADS="1", **FORCED)
    assert rows["count"]["threads"] == "2"


def test_the_serial_target_keeps_its_row(tmp_path: Path) -> None:
    program = counting(tmp_path, 25, "target(serial)")
    output, rows = program.profiled(**FORCED)
    assert (rows["count"]["target"], rows["count"]["threads"]) == ("serial", "1")
    assert output == program.output() == "121393\n"


def test_work_is_found_at_the_end_of_a_long_spine(tmp_path: Path) -> None:
    """No cut-off by depth would reach it. Each leaf notes the thread that ran it."""
    source = """#include <stdio.h>
#include <unistd.h>
static _Thread_local char mark;
static char *seen[256];
static void note(int leaf) { seen[leaf] = &mark; usleep(2000); }
void (*visit)(int) = note;
#pragma amt recursion assume(independent)
static void walk(int spine, int first, int count) {
  if (count == 1) visit(first);
  if (count <= 1) return;
  int left = spine == 0 ? count / 2 : spine % 2 * count;
  walk(spine - (spine > 0), first, left);
  walk(spine - (spine > 0), first + left, count - left);
}
int main(void) {
  walk(100, 0, 256);
  for (int i = 0; i < 256; i++) printf("%p\\n", (void *)seen[i]);
  return 0;
}
"""
    program = Program(tmp_path, source)
    program.build("-O2", "--pragmacc-strict")
    threads = set(program.output(OMP_NUM_THREADS="16").split())
    assert len(threads) >= 8
    assert "(nil)" not in threads


@pytest.mark.parametrize(("level", "length"), [("-O0", 100_000), ("-O2", 60_000)])
@pytest.mark.parametrize("forced", ["0", "1"])
def test_deep_recursion_outlasts_a_small_worker_stack(
    level: str, length: int, forced: str, tmp_path: Path
) -> None:
    source = f"""#include <stdio.h>
#pragma amt recursion
static double chains(int left, int right) {{
  if (left + right == 0) return 1;
  if (left && right) return chains(left, 0) / chains(0, right);
  return left ? chains(left - 1, 0) * 0.5 + chains(0, 0) : chains(0, 0) + 0.25 * chains(0, right - 1);
}}
int main(void) {{
  printf("%a\\n", chains({length}, {length}));
  return 0;
}}
"""
    program = Program(tmp_path, source)
    program.build(level, "--pragmacc-strict")
    assert program.output(OMP_STACKSIZE="64K", PRAGMACC_FORCE=forced) == program.plain_output(level)


def test_without_room_for_stacks_it_falls_back(tmp_path: Path) -> None:
    counting(tmp_path, 25)
    env = {"OMP_NUM_THREADS": "2", "PRAGMACC_PROFILE": "profile.csv", **FORCED}
    assert run(["sh", "-c", "ulimit -v 16000 && exec ./fast"], tmp_path, env).stdout == "121393\n"
    assert ",1,1,cpu,1,0," in (tmp_path / "profile.csv").read_text()


def test_inside_a_parallel_region_it_runs_on_the_calling_thread(tmp_path: Path) -> None:
    region = """long sum = 0;
#pragma omp parallel num_threads(3) reduction(+ : sum)
  sum += count(n);
  printf("%ld\\n", sum);"""
    source = COUNTING.replace("CLAUSES", "").replace("SIZE", "25")
    program = Program(tmp_path, source.replace('printf("%ld\\n", count(n));', region))
    program.build("-O2", "-fopenmp", "--pragmacc-strict")
    output, rows = program.profiled(**FORCED)
    assert (output, rows["count"]["calls"], rows["count"]["threads"]) == (f"{3 * 121393}\n", "3", "1")
