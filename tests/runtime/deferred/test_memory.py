"""What resizes cost, and how a program ends that asks for too much, with pragmacc and without."""

from pathlib import Path

import pytest

from tests.support.commands import SANITIZE, attempt, run
from tests.support.paths import ROOT
from tests.support.program import Program

HEADERS = "#include <pragmacc.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <sys/resource.h>\n"

GROWTH = """
static float pairs[__dace_defer][2];
static size_t pairs_size[2] = {0, 2};

int main(void) {
  long moves = 0, wrong = 0;
  const void *base = pairs;
  for (long n = 1; n <= 10000000; n++) {
    dace_write_size(pairs, n, 2);
    wrong += pairs[n - 1][0] != 0;
    pairs[n - 1][0] = 1;
    moves += base != pairs;
    base = pairs;
  }
  for (long n = 70000; n > 0; n--) {
    dace_write_size(pairs, n - 1, 2);
    dace_write_size(pairs, n, 2);
    wrong += pairs[n - 1][0] != 0 || (n > 1 && pairs[n - 2][0] != 1);
    moves += base != pairs;
    base = pairs;
  }
  printf("%ld %ld\\n", moves, wrong);
}
"""

SPARSE = """
#include <sys/prctl.h>
static double field[__dace_defer][__dace_defer];
static size_t field_size[2];

static void scratch(int n) {
  char work[__dace_defer];
  size_t work_size[1] = {0};
  dace_write_size(work, n);
  for (int i = 0; i < n; i += 4096) work[i] = 1;
}

int main(void) {
  char line[200];
  long peak = -1; /* getrusage would count the process that has started this one too */
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  dace_write_size(field, 4000, 4000);
  field[0][0] = field[3999][3999] = 1;
  dace_write_size(field, 4000, 5000);
  dace_write_size(field, 20000, 5000);
  field[19999][0] = 1;
  dace_write_size(field, 9000, 5000);
  dace_write_size(field, 20000, 5000);
  for (int call = 0; call < 50; call++) scratch(2 << 20);
  for (FILE *status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status);)
    sscanf(line, "VmHWM: %ld", &peak);
  printf("%g %g %g %ld\\n", field[0][0], field[3999][3999], field[19999][0], peak >> 10);
}
"""

ASKING = """
static double cube[__dace_defer][3][4 * __dace_defer];
static size_t cube_size[3] = {0, 3, 0};

int main(void) {
  dace_write_size(cube, atol(getenv("PLANES")), 3, atol(getenv("WIDTH")));
  printf("%zu\\n", cube_size[0]);
}
"""


def test_steps_of_one_never_move_the_array(tmp_path: Path) -> None:
    program = Program(tmp_path, HEADERS + GROWTH)
    program.build("-O2")
    moves, wrong = map(int, program.output().split())
    assert (moves, wrong) == (0, 0)


def test_untouched_pages_take_no_memory_and_scopes_free_theirs(tmp_path: Path) -> None:
    program = Program(tmp_path, HEADERS + SPARSE)
    program.build("-O1")
    *elements, megabytes = program.output().split()
    assert elements == ["1", "1", "0"]
    assert 0 < int(megabytes) < 64


def test_a_leak_checker_sees_the_pointers_in_a_large_array(tmp_path: Path) -> None:
    text = "void *held[__dace_defer]; size_t held_size[1];\n"
    text += "int main(void) { for (int n = 1; n < 99999; n++) "
    text += "dace_write_size(held, n), held[n - 1] = malloc(9); }"
    program = Program(tmp_path, HEADERS + text)
    program.build(*SANITIZE)
    assert program.output() == ""


@pytest.fixture(scope="module")
def asking(tmp_path_factory: pytest.TempPathFactory) -> Program:
    program = Program(tmp_path_factory.mktemp("asking"), HEADERS + ASKING)
    program.build()
    run(["gcc", f"-I{ROOT}/include", "main.c", "-o", "plain"], program.folder)
    return program


@pytest.mark.parametrize(
    ("planes", "width", "problem"),
    [
        (2, -1, "a size is negative"),
        (1 << 32, 1 << 32, "its size in bytes overflows"),
        (1, 1 << 62, "its size in bytes overflows"),  # 4 * __dace_defer alone wraps to 0
        (0, 1 << 60, "its size in bytes overflows"),
        (1 << 25, 1 << 25, f"there is no memory for {96 << 50} bytes"),
    ],
)
def test_an_impossible_size_ends_the_program(asking: Program, planes: int, width: int, problem: str) -> None:
    finished = asking.attempt(PLANES=str(planes), WIDTH=str(width))
    place = f"main.c:{asking.line_of('dace_write_size')}"
    assert (finished.status, finished.stdout) == (1, "")
    assert (
        finished.stderr == f"{place}: error: 'cube' cannot take the size [{planes}][3][{width}]: {problem}\n"
    )


@pytest.mark.parametrize(("planes", "message"), [(256, ""), (257, "DACE_DEFER_CAPACITY"), (-1, "negative")])
def test_the_plain_build_stops_past_its_capacity(asking: Program, planes: int, message: str) -> None:
    finished = attempt(["./plain"], asking.folder, {"PLANES": str(planes), "WIDTH": "256"})
    assert (finished.status, finished.stdout) == ((1, "") if message else (0, "256\n"))
    assert not message or (
        message in finished.stderr and f"'cube' cannot take the size {planes}" in finished.stderr
    )


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_the_plain_build_names_the_capacity_that_cannot_link(compiler: str, tmp_path: Path) -> None:
    shape = "[2]" + "[__dace_defer]" * 3
    text = "".join(f"float a{i}{shape}; size_t a{i}_size[4] = {{2}};\n" for i in range(20))
    uses = "".join(f"dace_write_size(a{i}, 2, 1, 1, 1); a{i}[1][0][0][0] = 1;\n" for i in range(20))
    (tmp_path / "main.c").write_text(f"{HEADERS}{text}int main(void) {{\n{uses}{uses}return 0; }}\n")
    command = [compiler, f"-I{ROOT}/include", "-std=c89", "-pedantic", "main.c"]
    finished = attempt(command, tmp_path)
    assert finished.status == 1 and "define DACE_DEFER_CAPACITY as less" in finished.stderr
    assert run([*command, "-DDACE_DEFER_CAPACITY=230"], tmp_path).stderr == ""


@pytest.mark.parametrize("value", ["lots", "-1", "1.5G", "4KB"])
def test_a_bad_budget_is_named(asking: Program, value: str) -> None:
    finished = asking.attempt(PLANES="1", WIDTH="1", PRAGMACC_MEMORY=value)
    assert finished.status == 1 and f"PRAGMACC_MEMORY={value}" in finished.stderr


def test_fit_stays_within_the_limit_on_addresses(tmp_path: Path) -> None:
    text = "char a[__dace_defer]; size_t a_size[1];\nint main(void) {\nlong n = 1 << 20;\n"
    text += '#pragma dace fit(n, step(1 << 20))\n{ dace_write_size(a, n); }\nprintf("%ld", n >> 20);\n}'
    Program(tmp_path, HEADERS + text).build()
    finished = run(["sh", "-c", "ulimit -v 409600; ./fast"], tmp_path, {"OMP_NUM_THREADS": "1"})
    assert 250 < int(finished.stdout) < 320
