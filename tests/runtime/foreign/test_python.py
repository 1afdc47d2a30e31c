"""Python kernels in one program of two files, which share a pragma through their header."""

import shutil
from pathlib import Path

import pytest

from tests.support.commands import attempt, run
from tests.support.paths import PRAGMACC

HERE = Path(__file__).parent
FLAGS = ["-O2", "-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror"]
OTHER = '#include "python_calls.h"\nint count_from_elsewhere(void) { return count(); }\n'
OUTPUT = """from C
[[2, 3], [4, 5]] True 2 2 'caf\\xe9' True 18446744073709551615 0.25
{} (2, 2)
0 0.5 11.5 0
not copied
-2 1 6
7 1 2 {}
"""


def copy_sources(folder: Path) -> Path:
    sources = folder / "it's here"
    sources.mkdir()
    for name in ("python_calls.c", "python_calls.h", "calls.py"):
        shutil.copy(HERE / name, sources)
    (sources / "other.c").write_text(OTHER)
    return sources


@pytest.fixture(scope="module")
def built(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Object by object, with a leak checker. The program no longer has its Python file."""
    folder = tmp_path_factory.mktemp("python")
    sources = copy_sources(folder)
    for name in ("python_calls.c", "other.c"):
        run([PRAGMACC, *FLAGS, "-MD", "-c", f"{sources.name}/{name}"], folder)
    run([PRAGMACC, "-fsanitize=leak", "python_calls.o", "other.o", "-o", "calls"], folder)
    shutil.rmtree(sources)
    return folder


def test_values_go_across(built: Path) -> None:
    assert run(["./calls"], built, {"OMP_NUM_THREADS": "3"}).stdout == OUTPUT.format("d", 42)
    assert "calls.py" in (built / "other.d").read_text()
    (built / "body.ini").write_text("[twice]\nvariant_id = 1\n")
    assert run(["./calls"], built, {"PRAGMACC_CRT": "body.ini"}).stdout == OUTPUT.format("d", 1042)
    for how, words in {
        "divide": ["ZeroDivisionError", "1 // data[0]"],
        "write": ["read-only"],
        "overflow": ["300 does not fit"],
        "stale": ["has been overwritten"],
    }.items():
        failed = attempt(["./calls", how], built)
        assert failed.status == 1
        assert failed.stderr.startswith("pragmacc: task 'doomed': the Python kernel 'fail' failed: ")
        assert all(word in failed.stderr for word in words), failed.stderr


def test_a_rewritten_program_builds_with_another_type(tmp_path: Path) -> None:
    sources = copy_sources(tmp_path)
    original = (sources / "python_calls.c").read_bytes()
    run([PRAGMACC, "rewrite", "--strict", "python_calls.c", "other.c"], sources)
    run([PRAGMACC, "rewrite", "--check", "python_calls.c", "other.c"], sources)
    moved = sources.rename(tmp_path / "moved")
    for stem in ("python_calls", "other"):
        run(["sh", f"moved/{stem}.kernels.sh"], tmp_path)
    inputs = ["python_calls.c", "other.c", "python_calls.kernels.o", "other.kernels.o"]
    run(["clang-19", *FLAGS[1:], "-fopenmp", "-DREAL=float", *inputs, "-o", "calls"], moved)
    assert run(["./calls"], moved).stdout == OUTPUT.format("f", 42)
    run([PRAGMACC, "restore", "python_calls.c"], moved)
    assert (moved / "python_calls.c").read_bytes() == original


DEFERRED = r"""
#include <pragmacc.h>
#include <stdio.h>
#define NMAX __dace_defer
static int cube[NMAX][2][NMAX + 1], row[2 * NMAX];
static size_t cube_size[3] = {0, 2, 0}, row_size[1];
#pragma casper kernel python("shapes.py", last)
int of_row(const int a[2 * NMAX], const size_t a_size[1]);
#pragma casper kernel python("shapes.py", last)
int of_cube(int a[NMAX][2][NMAX + 1], const size_t a_size[3]) { return a[a_size[0] - 1][1][a_size[2]]; }
#pragma casper kernel python("shapes.py", last) in(a[0:1][1:2])
int of_window(int a[2][NMAX + 1], const size_t a_size[2]);
int main(void) {
  dace_write_size(row, 20);
  dace_write_size(cube, 3, 2, 4);
  row[39] = 5, cube[2][1][4] = 6, cube[1][0][2] = 7;
  printf("%d\n", of_row(row, row_size));
  printf("%d\n", of_cube(cube, cube_size));
  printf("%d\n", of_window(cube[1], cube_size + 1));
}
"""


def test_a_deferred_array_goes_across_at_its_size(tmp_path: Path) -> None:
    (tmp_path / "main.c").write_text(DEFERRED)
    (tmp_path / "shapes.py").write_text("def last(a):\n    print(a.shape)\n    return a[(-1,) * a.ndim]\n")
    run([PRAGMACC, *FLAGS, "main.c", "-o", "shapes"], tmp_path)
    assert run(["./shapes"], tmp_path).stdout == "(40,)\n5\n(3, 2, 5)\n6\n(1, 2)\n7\n"
