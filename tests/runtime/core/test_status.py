"""errno and the floating-point flags are left as the serial program leaves them."""

from pathlib import Path

import pytest

from tests.runtime.core.builds import FORCED, Build, plain_output, profile
from tests.support.commands import SAME_BITS
from tests.support.program import Program

ERRORS = ["errors.c", "read_errors.c"]
BUILDS = [
    pytest.param(Build(), id="gcc"),
    pytest.param(Build("clang-19"), id="clang", marks=pytest.mark.share(2)),
    pytest.param(Build(flags=["-O0"]), id="unoptimised", marks=pytest.mark.share(4)),
    pytest.param(Build(is_rewritten=True), id="rewritten", marks=pytest.mark.share(4)),
    pytest.param(Build(target="cuda"), id="cuda", marks=pytest.mark.share(2)),
    pytest.param(Build(target="mpi"), id="mpi", marks=pytest.mark.share(2)),
]


def check_against_plain(folder: Path, build: Build, sources: list[str]) -> None:
    trials = "60" if build.target == "cpu" else "25"
    build.make(folder, sources, *SAME_BITS)
    expected = plain_output(folder, sources, trials, flags=("-O2", *SAME_BITS)).splitlines()
    assert build.output(folder, trials, PRAGMACC_PROFILE="profile.csv", **FORCED).splitlines() == expected
    if build.target == "cpu":
        assert build.output(folder, trials, OMP_NUM_THREADS="1", **FORCED).splitlines() == expected
        assert build.output(folder, trials).splitlines() == expected


def tasks_on(folder: Path, target: str) -> set[str]:
    """The functions whose loops ran there on more than one thread."""
    rows = [row for row in profile(folder) if row["target"] == target and int(row["threads"]) > 1]
    return {row["task"].split(":")[0] for row in rows}


@pytest.mark.parametrize("build", BUILDS)
def test_errno_is_the_last_that_the_serial_program_sets(tmp_path: Path, build: Build) -> None:
    check_against_plain(tmp_path, build, ERRORS)
    everywhere = {"roots", "logarithms", "by_columns", "two_nests_in_a_row", "maximum", "time_loop"}
    on_host = {"settled_early", "wavefront", "unseen_callee", "halves"} if build.target == "cpu" else set()
    assert tasks_on(tmp_path, build.target) >= everywhere | on_host


@pytest.mark.parametrize("build", BUILDS)
def test_flags_are_those_that_the_serial_program_raises(tmp_path: Path, build: Build) -> None:
    check_against_plain(tmp_path, build, ["flags.c"])
    where = "mpi" if build.target == "mpi" else "cpu"
    assert tasks_on(tmp_path, where) >= {"division", "guarded_division", "maximum", "between_sweeps"}


KEPT = {
    "errno": ("y[i] = log(x[i]) + (errno == EDOM);", "it uses 'errno'"),
    "flags": ("y[i] = 1 / x[i] + fetestexcept(FE_DIVBYZERO);", "'fetestexcept' may use the state of"),
    "rounding": ("{ fesetround(FE_UPWARD); y[i] = x[i] / 3; }", "'fesetround' may use the state of"),
    "speculation": ("{ y[i] = 0; any = any || log(x[i]) > 1; }", "this may set errno in iterations where"),
}


@pytest.mark.parametrize(("statement", "reason"), KEPT.values(), ids=KEPT)
def test_a_loop_that_could_tell_is_kept(tmp_path: Path, statement: str, reason: str) -> None:
    source = f"""\
#include <errno.h>
#include <fenv.h>
#include <math.h>
double x[100], y[100];
int f(int any) {{
#pragma amt map assume(independent){" reduce(||: any)" if "any" in statement else ""}
  for (int i = 0; i < 100; i++) {statement}
  return any;
}}
"""
    assert reason in Program(tmp_path, source).build("-O2", "-c").stderr


TWO_ERRORS = """\
#include <math.h>
double x[99][99], y[99][99];
void f(void) {
#pragma amt map
  for (int j = 0; j < 99; j++)
    for (int i = 0; i < 99; i++) y[i][j] = log(x[i][j]);
}
"""


@pytest.mark.parametrize(
    ("more", "flags", "is_reordered"),
    [("", [], False), ("", ["-fno-math-errno"], True), ("int main(void) { f(); }\n", [], True)],
    ids=["a caller may read it", "no math errno", "nothing reads it"],
)
def test_calls_keep_their_order_only_where_errno_can_tell(
    tmp_path: Path, more: str, flags: list[str], is_reordered: bool
) -> None:
    explanation = Program(tmp_path, TWO_ERRORS + more).explanation(*flags)
    assert (explanation.index("i < 99") < explanation.index("j < 99")) == is_reordered


FIRST_LOOP = """#include <errno.h>
#include <stdio.h>
static double x[400000];
int main(void) {
  errno = 0;
#pragma amt map
  for (int i = 0; i < 400000; i++) x[i] = i / 3.0;
  int error = errno;
  printf("%d %g\\n", error, x[3]);
}
"""


def test_the_start_of_the_openmp_library_leaves_errno_alone(tmp_path: Path) -> None:
    (tmp_path / "first.c").write_text(FIRST_LOOP)
    build = Build("clang-19", is_rewritten=True)
    build.make(tmp_path, ["first.c"])
    assert build.output(tmp_path, LANG="C.UTF-8", OMP_NUM_THREADS="2") == "0 1\n"
