"""The tree of a floating-point sum follows its length alone, and leaves short sums to the original loop."""

from pathlib import Path

import pytest

from tests.runtime.offload.built import FORCE, build
from tests.support.commands import run
from tests.support.program import FORCED, Program
from tests.support.remote import mpirun

SHORT_SUMS = Path(__file__).with_name("short_sums.c")

FEW_LONG_CALLS = """#include <stdio.h>
__attribute__((const)) double paths(int n);
double paths(int n) { return n < 2 ? 0.1 : paths(n - 1) + paths(n - 2); }
int main(void) {
  double s = 0, each[8];
#pragma amt map name(each)
  for (int i = 0; i < 8; i++) each[i] = paths(20 + i);
#pragma amt reduce(+: s) name(sum)
  for (int i = 0; i < 8; i++) s += paths(20 + i);
  printf("%.9g %a\\n", s, each[7]);
}
"""


def test_a_short_sum_has_the_same_bits_whichever_code_runs(tmp_path: Path) -> None:
    program = Program(tmp_path, SHORT_SUMS.read_text())
    program.build("-O2", "--pragmacc-strict")
    want = program.output()
    assert want.splitlines()[0] == program.plain_output("-O2").splitlines()[0]
    for threads in "13":
        assert program.output(OMP_NUM_THREADS=threads, **FORCED) == want
        assert program.output(OMP_NUM_THREADS=threads, PRAGMACC_CHOICE_SEED=threads) == want


@pytest.mark.parametrize("target", ["cuda", "mpi"])
def test_other_targets_add_in_the_same_order(tmp_path: Path, target: str) -> None:
    built = build(tmp_path, target, SHORT_SUMS)
    got = built.check(launcher=mpirun(3) if target == "mpi" else (), **FORCE).stdout
    assert target in built.targets("dot")
    assert got == run(["./fast"], tmp_path, {"PRAGMACC_TARGET": "cpu"}).stdout


def test_a_few_calls_of_a_const_function_are_shared_among_threads(tmp_path: Path) -> None:
    program = Program(tmp_path, FEW_LONG_CALLS)
    program.build("-O2", "--pragmacc-strict")
    output, rows = program.profiled()
    assert output == program.plain_output("-O2")
    assert (rows["each"]["threads"], rows["sum"]["threads"]) == ("2", "2")
