"""Threads never end a program that would have run: stacks, limits, signals, fork and unloading."""

import os
from pathlib import Path

import pytest

from tests.runtime.core.builds import FORCED, PROGRAMS, Build, plain_output, profile
from tests.support.commands import SAME_BITS, run
from tests.support.paths import PRAGMACC
from tests.support.program import Program
from tests.wrapper.project import need

HOST = ["patterns.c", "host.c"]
BUILDS = [
    pytest.param(Build(), id="gcc"),
    pytest.param(Build(is_rewritten=True), id="rewritten", marks=pytest.mark.share(4)),
    pytest.param(Build("clang-19", is_rewritten=True), id="libomp", marks=pytest.mark.share(4)),
]
WATCHED = {**FORCED, "OMP_NUM_THREADS": "3", "PRAGMACC_PROFILE": "profile.csv", "OMP_WAIT_POLICY": "passive"}


def limited(folder: Path, limits: str, *arguments: str, **variables: str) -> str:
    command = ["sh", "-c", f'{limits} && exec ./fast "$@"', "sh", *arguments]
    return run(command, folder, WATCHED | variables).stdout


def threads_by_task(folder: Path) -> dict[str, int]:
    """The most for any pattern of each function."""
    rows = sorted(profile(folder), key=lambda row: int(row["threads"]))
    return {row["task"].split(":")[0]: int(row["threads"]) for row in rows}


@pytest.mark.parametrize(
    "build", [*BUILDS, pytest.param(Build(flags=["-O0"]), id="unoptimised", marks=pytest.mark.share(4))]
)
def test_workers_have_the_callers_stack(tmp_path: Path, build: Build) -> None:
    sources = ["deep.c", "walk.c"]
    build.make(tmp_path, sources, *SAME_BITS)
    expected = plain_output(tmp_path, sources, flags=("-O2", *SAME_BITS))
    for limits in ("ulimit -s 8192", "ulimit -s $(ulimit -Hs)"):
        assert limited(tmp_path, limits, OMP_STACKSIZE="64K") == expected
        assert min(threads_by_task(tmp_path)[task] for task in ("unseen_callee", "large_array", "group")) == 3
    assert limited(tmp_path, "ulimit -s $(ulimit -Hs) && ulimit -v 300000") == expected


@pytest.fixture(scope="module", params=BUILDS)
def host(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("host")
    request.param.make(folder, HOST, *SAME_BITS)
    plain_output(folder, HOST, flags=("-O2", *SAME_BITS))
    return folder


def plain(folder: Path, action: str) -> str:
    return run(["./plain", action], folder).stdout


@pytest.mark.parametrize("action", ["thread", "fork", "signal", "last thread", "exit handler"])
def test_the_program_goes_on_as_it_would_without_workers(host: Path, action: str) -> None:
    assert limited(host, "true", action) == plain(host, action)
    assert threads_by_task(host)["run_patterns"] > 1


@pytest.mark.parametrize("stack", ["8192", "$(ulimit -Hs)"])
def test_workers_leave_the_program_its_address_space(host: Path, stack: str) -> None:
    limits = f"ulimit -s {stack} && ulimit -v 200000"
    assert limited(host, limits, "memory", OMP_NUM_THREADS="64") == plain(host, "memory")
    assert max(threads_by_task(host).values()) > 1


@pytest.mark.parametrize(("most", "threads"), [(0, 1), (1, 1), (6, 4)])
def test_loops_run_on_the_threads_that_can_be_had(host: Path, most: int, threads: int) -> None:
    run(["cc", "-shared", "-fPIC", "few_threads.c", "-o", "few.so", "-ldl"], host)
    action = "thread" if most else ""
    variables = {"LD_PRELOAD": "./few.so", "MOST_THREADS": str(most), "OMP_NUM_THREADS": "16"}
    assert limited(host, "true", action, **variables) == plain(host, action)
    assert max(threads_by_task(host).values()) == threads


@pytest.mark.parametrize("build", BUILDS)
def test_a_plugin_can_be_unloaded_and_loaded_afresh(tmp_path: Path, build: Build) -> None:
    run(["cc", PROGRAMS / "loader.c", "-o", "fast", "-ldl", "-pthread"], tmp_path)
    run(["cc", "-w", *SAME_BITS, "-shared", "-fPIC", PROGRAMS / "patterns.c", "-o", "plugin.so"], tmp_path)
    expected = build.output(tmp_path)
    build.make(tmp_path, ["patterns.c"], *SAME_BITS, "-shared", "-fPIC", output="plugin.so")
    assert build.output(tmp_path, OMP_WAIT_POLICY="active", **FORCED) == expected
    assert build.output(tmp_path, PRAGMACC_TRACE="trace.json", **WATCHED) == expected
    assert max(threads_by_task(tmp_path).values()) == 3


PLACES = """\
#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#ifdef _OPENMP
#include <omp.h>
#define WHERE omp_get_thread_num()
#else
#define WHERE sched_getcpu()
#endif
static int where(void) { return WHERE; }
int (*volatile ask)(void) = where;
int main(void) {
  int found[2];
  int (*const here)(void) = ask;
#pragma omp parallel
  ;
#pragma amt map assume(independent) threads(2)
  for (int i = 0; i < 2; i++) found[i] = here();
  printf("%d\\n", found[0] != found[1]);
}
"""


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two processors")
def test_bound_workers_get_places_of_their_own(tmp_path: Path) -> None:
    program = Program(tmp_path, PLACES)
    program.build("-O2", "--pragmacc-strict")
    assert program.output(OMP_PROC_BIND="true", OMP_PLACES="threads", **FORCED) == "1\n"


def test_a_file_with_parallel_regions_runs_its_loops_on_their_threads(tmp_path: Path) -> None:
    program = Program(tmp_path, PLACES)
    program.build("-O2", "-fopenmp", "--pragmacc-strict")
    assert program.output() == "1\n"


VECTORISED = """#include <pthread.h>
#include <stdio.h>
double a[4000];
int main(void) {
#pragma amt map threads(3)
  for (int i = 0; i < 4000; i++) a[i] = i;
#pragma omp simd
  for (int i = 0; i < 4000; i++) a[i] *= 2;
  printf("%g\\n", a[7]);
  pthread_exit(NULL);
}
"""


def test_simd_directives_start_no_openmp_threads(tmp_path: Path) -> None:
    """Those of libomp would outlive main."""
    need("clang-19")
    (tmp_path / "main.c").write_text(VECTORISED)
    run([PRAGMACC, "clang-19", "--pragmacc-strict", "-fopenmp", "main.c", "-o", "fast"], tmp_path)
    assert run(["timeout", "20", "./fast"], tmp_path, WATCHED).stdout == "14\n"
    assert threads_by_task(tmp_path)["main"] == 3


NUMBERED = """#include <stdio.h>
int where(void);
static int seen[4000];
int main(void) {
#pragma amt map assume(independent) threads(3)
  for (int i = 0; i < 4000; i++) seen[i] = where();
  int mask = 0;
  for (int i = 0; i < 4000; i++) mask |= 1 << seen[i];
  printf("%d\\n", mask);
}
"""


def test_code_in_another_file_can_tell_the_threads_apart(tmp_path: Path) -> None:
    program = Program(tmp_path, NUMBERED)
    (tmp_path / "where.c").write_text("#include <omp.h>\nint where(void) { return omp_get_thread_num(); }\n")
    program.build("--pragmacc-strict", "-fopenmp", "where.c")
    assert program.output(OMP_NUM_THREADS="3") == "7\n"
