"""The plain code of a time loop fetches what it touches, and no more."""

from pathlib import Path

import pytest

from tests.runtime.offload.built import FLAGS, FORCE, RELAX, Built, build
from tests.support.commands import run
from tests.support.paths import PRAGMACC
from tests.support.remote import TARGET_VARIABLES, mpirun

FIELD_BYTES = 16 * 1000 * 8


def test_sources_edges_and_called_reductions_leave_fields_away(tmp_path: Path) -> None:
    built = build(tmp_path, "cuda", RELAX.with_name("stations.c"))
    built.check(2, 3, **FORCE)
    few = built.bytes_moved()
    built.check(12, 3, **FORCE)
    assert built.bytes_moved() - few < FIELD_BYTES / 4
    built.check(3, 100, **FORCE)  # a long serial loop changes over to its plain form
    assert "cuda" in built.targets()
    built.check(3, 100)


SWEEPS = """
double relax(int n, double *u, double *v) {
  for (int t = 0; t < 20; t++) {
#pragma amt stencil
    for (int i = 1; i < n - 1; i++) v[i] = 0.4 * (u[i - 1] + u[i + 1]) + 1;
    u[0] += v[n / 2];
#pragma amt map
    for (int i = 1; i < n - 1; i++) u[i] = v[i];
  }
  return u[1] + u[n / 2];
}
"""
TASKS = """
#include <stdio.h>
double relax(int n, double *u, double *v);
static double u[3][700], v[3][700], sums[3];
int main(void) {
  for (int round = 0; round < 8; round++) {
#pragma casper graph
    {
#pragma casper task inout(u[0][0:700], v[0][0:700], sums[0:1])
      sums[0] += relax(700, u[0], v[0]);
#pragma casper task inout(u[1][0:700], v[1][0:700], sums[1:1])
      sums[1] += relax(500, u[1], v[1]);
#pragma casper task inout(u[2][0:700], v[2][0:700], sums[2:1])
      sums[2] += relax(300, u[2], v[2]);
    }
  }
  return printf("%a %a %a\\n", sums[0], sums[1], sums[2]) < 0;
}
"""


@pytest.mark.parametrize("target", ["cuda", "mpi"])
def test_concurrent_tasks_call_loops_of_another_file(tmp_path: Path, target: str) -> None:
    (tmp_path / "sweeps.c").write_text(SWEEPS)
    (tmp_path / "tasks.c").write_text(TASKS)
    env = TARGET_VARIABLES[target]
    run([PRAGMACC, f"--pragmacc-target={target}", *FLAGS, "-c", "sweeps.c"], tmp_path, env)
    run([PRAGMACC, "--pragmacc-strict", *FLAGS, "tasks.c", "sweeps.o", "-o", "fast"], tmp_path, env)
    run(["cc", *FLAGS, "-w", "tasks.c", "sweeps.c", "-o", "plain"], tmp_path)
    built = Built(tmp_path, target)
    launcher = mpirun(2) if target == "mpi" else []
    built.check(launcher=launcher, OMP_NUM_THREADS="3", OMP_WAIT_POLICY="passive", **FORCE)
    assert target in built.targets("relax")
