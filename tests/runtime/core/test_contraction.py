"""Where the flags let a compiler fuse or reorder operations, the bits still depend on the data alone."""

import re
from pathlib import Path

import pytest

from tests.runtime.core.builds import FORCED, Build, profile
from tests.support.commands import run
from tests.support.paths import PRAGMACC
from tests.support.program import Program

pytestmark = pytest.mark.skipif(" fma " not in Path("/proc/cpuinfo").read_text(), reason="needs x86-64's FMA")

NATIVE = ["-O3", "-march=native"]
FAST = ["-O3", "-ffast-math", "-march=native"]
BUILDS = [
    pytest.param(Build(flags=NATIVE), id="gcc"),
    pytest.param(Build(flags=FAST), id="gcc-fast-math", marks=pytest.mark.share(4)),
    pytest.param(Build("clang-19", flags=NATIVE), id="clang", marks=pytest.mark.share(4)),
    pytest.param(Build("clang-19", flags=FAST), id="clang-fast-math", marks=pytest.mark.share(4)),
    pytest.param(Build(flags=NATIVE, is_rewritten=True), id="rewritten", marks=pytest.mark.share(4)),
    pytest.param(
        Build("clang-19", flags=FAST, is_rewritten=True), id="rewritten-clang", marks=pytest.mark.share(8)
    ),
]
SCHEDULES = [{"OMP_NUM_THREADS": count, **forced} for count in "127" for forced in ({}, FORCED)]


@pytest.mark.parametrize("build", BUILDS)
def test_bits_do_not_depend_on_threads_or_tiles(tmp_path: Path, build: Build) -> None:
    build.make(tmp_path, ["bits.c"])
    first, *others = (build.output(tmp_path, **schedule).splitlines() for schedule in SCHEDULES)
    assert others == [first] * len(others)


@pytest.mark.share(4)
@pytest.mark.parametrize("processor", ["-march=native", "-march=x86-64"])
def test_clang_that_fuses_despite_the_pragmas(tmp_path: Path, processor: str) -> None:
    build = Build("clang-19", flags=["-O2", "-ffp-contract=fast", processor], is_rewritten=True)
    build.make(tmp_path, ["bits.c"])
    run(["clang-19", *build.flags, "-DPRAGMACC_DISABLE", "bits.c", "-o", "plain", "-lm"], tmp_path)
    first, *others = (build.output(tmp_path, **schedule).splitlines() for schedule in SCHEDULES)
    assert others == [first] * len(others)
    plain = run(["./plain"], tmp_path).stdout.splitlines()
    assert {line.split()[0] for line in set(first) - set(plain)} <= {"dot"}


@pytest.mark.share(4)
@pytest.mark.parametrize("build", [each for each in BUILDS if "rewritten" not in str(each.id)])
def test_verify_raises_no_false_alarm(tmp_path: Path, build: Build) -> None:
    build.make(tmp_path, ["bits.c"], "--pragmacc-verify")
    assert "recursion" in build.output(tmp_path, **FORCED)


@pytest.mark.share(4)
@pytest.mark.parametrize("target", ["mpi", "cuda"])
def test_bits_do_not_depend_on_the_target(tmp_path: Path, target: str) -> None:
    build = Build(target=target, flags=NATIVE)
    build.make(tmp_path, ["bits.c"])
    there, here = (build.output(tmp_path, PRAGMACC_TARGET=name, **FORCED) for name in (target, "cpu"))
    differing = {line.split()[0] for line in set(there.splitlines()) - set(here.splitlines())}
    assert differing <= ({"dot"} if target == "cuda" else set())


TRIAD = """\
void triad(int n, double *a, const double *b, double s) {
#pragma amt map
  for (int i = 0; i < n; i++) a[i] += s * b[i];
}
"""


@pytest.mark.parametrize(
    ("flags", "fuses"), [([], True), (["-ffp-contract=off"], False), (["-std=c11"], False)], ids=str
)
def test_a_kernel_fuses_where_the_flags_allow_it(tmp_path: Path, flags: list[str], fuses: bool) -> None:
    Program(tmp_path, TRIAD).build("-O2", "-mavx2", "-mfma", *flags, "-c", output="main.o")
    listing = run(["objdump", "--disassemble", "main.o"], tmp_path).stdout
    assert bool(re.search(r"vfmadd\d+pd.*%ymm", listing)) == fuses


@pytest.mark.share(4)
@pytest.mark.parametrize("flags", [[], ["-ffast-math"]], ids=str)
def test_rewritten_kernels_run_where_clang_does_not_fuse_them(tmp_path: Path, flags: list[str]) -> None:
    (tmp_path / "main.c").write_text(TRIAD + "double a[99], b[99];\nint main(void) { triad(99, a, b, 2); }\n")
    run([PRAGMACC, "rewrite", "main.c", "--", *flags], tmp_path)
    run(["clang-19", *NATIVE, *flags, "main.c", "-o", "fast"], tmp_path)
    run(["./fast"], tmp_path, {**FORCED, "PRAGMACC_PROFILE": "profile.csv"})
    assert [row["task"].split(":")[0] for row in profile(tmp_path)] == ["triad"]


UNROLLED = """\
#include <math.h>
#include <stdio.h>
double out[64][12];
int main(void) {
#pragma amt map
  for (int i = 0; i < 64; i++)
    for (int k = 0; k < 12; k++) out[i][k] = i * cbrt(k + 20.0) + sinh(0.37 * k);
  for (int k = 0; k < 12; k++) printf("%a\\n", out[1][k]);
}
"""


@pytest.mark.parametrize("level", ["-O2", "-O3"])
def test_libm_is_folded_only_where_the_plain_build_folds_it(tmp_path: Path, level: str) -> None:
    program = Program(tmp_path, UNROLLED)
    program.build(level)
    assert program.fast_output() == program.plain_output(level)
