"""The environment variables that a built program reads, and the profile that it writes."""

import pytest

from tests.support.program import FORCED, Program

SOURCE = """\
#include <stdio.h>
enum { LARGE = 1 << 19, SMALL = 100 };
double a[LARGE + 1], b[LARGE];
void unnamed(int n, double *to, const double *from) {
#pragma amt map /* unnamed */
  for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}
void named(int large, int small, int team) {
#pragma amt map name(large)
  for (int i = 0; i < large; i++) a[i] = 0.5 * i;
  puts("between");
#pragma amt map name(small)
  for (int i = 0; i < small; i++) b[i] = a[i] + 1;
  puts("between");
#pragma amt map name(team) threads(team + 1)
  for (int i = 0; i < large; i++) b[i] += a[i];
  puts("between");
#pragma amt map name(alone) target(serial)
  for (int i = 0; i < large; i++) a[i] += b[i];
}
void unused(int n) {
#pragma amt map name(unused)
  for (int i = 0; i < n; i++) a[i] = 0;
}
int main(void) {
  named(LARGE, SMALL, 2);
  unnamed(LARGE, b, a);
  unnamed(LARGE, a, a);
  unnamed(LARGE, a + 1, a);
  printf("%g %g\\n", a[LARGE], b[SMALL - 1]);
  return 0;
}
"""
OUTPUT = "between\n" * 3 + "524290 150.5\n"
ADDED_COLUMNS = "guard_s,fallback_s,originals,shares"


@pytest.fixture(scope="module")
def program(tmp_path_factory: pytest.TempPathFactory) -> Program:
    built = Program(tmp_path_factory.mktemp("variables"), SOURCE)
    built.build("-O2", "--pragmacc-strict")
    return built


def column(program: Program, name: str, **variables: str) -> dict[str, str]:
    output, rows = program.profiled(**variables)
    assert output == OUTPUT
    return {task.partition(":")[0]: row[name] for task, row in rows.items()}


def test_the_profile_has_a_header_and_a_row_for_each_loop_that_ran(program: Program) -> None:
    program.profiled()
    header, *rows = (program.folder / "profile.csv").read_text().splitlines()
    assert header == "task,variant,elapsed_s,calls,fallbacks,target,threads,bytes_moved," + ADDED_COLUMNS
    unnamed = f"unnamed:{program.line_of('/* unnamed */')}"
    assert [row.split(",")[0] for row in rows] == ["large", "small", "team", "alone", unnamed]
    assert {row.count(",") for row in rows} == {header.count(",")}


def test_calls_and_fallbacks_are_counted(program: Program) -> None:
    once = ["large", "small", "team", "alone"]
    assert column(program, "calls") == {**dict.fromkeys(once, "1"), "unnamed": "3"}
    assert column(program, "fallbacks") == {**dict.fromkeys(once, "0"), "unnamed": "1"}


def test_time_passes_and_no_bytes_move(program: Program) -> None:
    assert float(column(program, "elapsed_s")["large"]) > 0
    assert set(column(program, "bytes_moved").values()) == {"0"}


@pytest.mark.parametrize("threads", ["1", "4"])
def test_threads_follow_size_and_clauses(program: Program, threads: str) -> None:
    expected = {"large": threads, "small": "1", "team": "3", "alone": "1", "unnamed": threads}
    assert column(program, "threads", OMP_NUM_THREADS=threads) == expected


@pytest.mark.parametrize(("force", "threads"), [("1", "2"), ("0", "1"), ("", "1")])
def test_only_force_spreads_a_small_loop(program: Program, force: str, threads: str) -> None:
    assert column(program, "threads", PRAGMACC_FORCE=force)["small"] == threads


def test_the_cpu_target_leaves_a_serial_clause_alone(program: Program) -> None:
    targets = column(program, "target", PRAGMACC_TARGET="cpu")
    assert targets.pop("alone") == "serial"
    assert set(targets.values()) == {"cpu"}


def test_the_serial_target_overrides_force_and_clauses(program: Program) -> None:
    assert set(column(program, "target", PRAGMACC_TARGET="serial", **FORCED).values()) == {"serial"}
    assert set(column(program, "threads", PRAGMACC_TARGET="serial", **FORCED).values()) == {"1"}


@pytest.mark.parametrize(
    ("name", "value", "why"),
    [
        ("PRAGMACC_TARGET", "gpu", "expected cpu, serial, cuda, mpi or mpi+cuda"),
        ("PRAGMACC_TARGET", "cuda", "no loop of this program was built for that target"),
        ("PRAGMACC_FORCE", "yes", "expected 0 or 1"),
        ("PRAGMACC_FORCE", "10", "expected 0 or 1"),
    ],
)
def test_a_bad_value_stops_the_program_at_once(program: Program, name: str, value: str, why: str) -> None:
    finished = program.attempt(**{name: value})
    assert (finished.status, finished.stdout, finished.stderr) == (
        1,
        "",
        f"pragmacc: {name}={value}: {why}\n",
    )


def test_a_profile_that_cannot_be_written_is_reported(program: Program) -> None:
    finished = program.attempt(PRAGMACC_PROFILE="absent/profile.csv")
    assert (finished.status, finished.stdout) == (0, OUTPUT)
    assert finished.stderr.startswith("pragmacc: PRAGMACC_PROFILE: cannot write ")
    assert "absent/profile.csv" in finished.stderr
