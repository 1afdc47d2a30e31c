"""A task's variants reach the loops that it runs, and its spans hold theirs."""

import pytest

from tests.runtime.report.test_trace import assert_nested, holds, read_spans
from tests.runtime.tuning.tuned import TunedProgram
from tests.support.commands import run
from tests.support.program import FORCED

MAIN = """\
#include <stdio.h>
enum { N = 60000 };
static double a[N], b[N];
void far(int n, double *x);
static void near(int n, double *x) {
#pragma amt map name(near)
  for (int i = 0; i < n; i++) x[i] = 0.5 * x[i] + i;
}
int main(void) {
  for (int call = 0; call < 10; call++) {
#pragma casper graph name(both)
    {
#pragma casper task name(left) inout(a)
      near(N, a);
#pragma casper task name(right) inout(b)
      far(N, b);
    }
  }
  far(N, a);
  printf("%a %a\\n", a[77], b[78]);
  return 0;
}
"""
OTHER = """\
void far(int n, double *x) {
#pragma amt map name(far)
  for (int i = 0; i < n; i++) x[i] = 0.3 * x[i] + i;
}
"""
PARAMS = "[left 0]\n[left 1]\nunroll = 4\ntile = 60000\n[right 0]\n[right 2]\ntarget = serial\n"


@pytest.fixture(scope="module")
def program(tmp_path_factory: pytest.TempPathFactory) -> TunedProgram:
    built = TunedProgram(tmp_path_factory.mktemp("tasks"), MAIN, PARAMS)
    (built.folder / "other.c").write_text(OTHER)
    assert built.build("-O1", "--pragmacc-strict", "other.c").stderr == ""
    return built


def test_loops_in_any_file_take_their_tasks_variant(program: TunedProgram) -> None:
    program.choose("[left]\nvariant_id = 1\n[right]\nvariant_id = 2\n")
    output, rows = program.rows(OMP_NUM_THREADS="4")
    assert output == program.plain_output("other.c")
    found = {(row["task"], row["variant"]): (row["calls"], row["target"], row["threads"]) for row in rows}
    assert found["near", "1"] == found["left", "1"] == ("10", "cpu", "1")
    assert found["far", "2"] == found["right", "2"] == ("10", "serial", "1")
    assert found["far", "0"] == ("1", "cpu", "4")
    assert "_form0_" in run(["nm", "fast"], program.folder).stdout


def test_auto_times_tasks(program: TunedProgram) -> None:
    program.choose("variant_id = auto\n")
    output, rows = program.rows()
    assert output == program.plain_output("other.c")
    for task in ("left", "right"):
        assert sorted(int(row["calls"]) for row in rows if row["task"] == task) == [3, 7]


def test_the_trace_shows_tasks_and_the_threads_lent_to_them(program: TunedProgram) -> None:
    program.choose("")
    program.output(PRAGMACC_TRACE="trace.json", OMP_NUM_THREADS="4", **FORCED)
    spans = read_spans(program.folder / "trace.json")
    assert_nested(spans)

    def named(category: str, name: str) -> list[dict[str, object]]:
        return [span for span in spans if (span["cat"], span["name"]) == (category, name)]

    levels = named("graph", "both"), named("task", "left"), named("loop", "near")
    assert [len(level) for level in levels] == [10, 10, 10]
    assert all(holds(graph, task) and holds(task, loop) for graph, task, loop in zip(*levels, strict=True))
    assert len(named("thread", "near")) >= 20
    assert named("thread", "share") == []
