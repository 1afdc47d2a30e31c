"""Deferred arrays across files and headers, under the wrapper and rewritten."""

from pathlib import Path

import pytest

from tests.support.commands import attempt, run
from tests.support.paths import PRAGMACC, ROOT

FILES = {
    "include/mesh.h": """#ifndef MESH_H
#define MESH_H
#include <pragmacc.h>
#ifndef HALO
#define HALO 1
#endif
#ifndef LEVELS
#define LEVELS 2
#endif
#ifndef REAL
#define REAL double
#endif
#define ROW (__dace_defer + 2 * HALO)
extern REAL mesh[LEVELS][__dace_defer][ROW];
extern size_t mesh_size[3];
void refine(int n);
REAL last(REAL plane[__dace_defer][ROW], const size_t plane_size[2]);
#endif
""",
    "include/other.h": "struct other { int mesh; };\n",
    "mesh.c": """#include "mesh.h"
REAL mesh[LEVELS][__dace_defer][ROW];
size_t mesh_size[3] = {LEVELS, 0, 0};
void refine(int n) { dace_write_size(mesh, LEVELS, n, n + 1); }
REAL last(REAL plane[__dace_defer][ROW], const size_t plane_size[2]) {
  return plane[plane_size[0] - 1][plane_size[1] + 2 * HALO - 1] + plane[1][0];
}
""",
    "main.c": """#include "mesh.h"
#include "other.h"
#include <stdio.h>
int main(void) {
  for (int n = 10; n <= 30; n += 10) {
#pragma casper graph
    {
#pragma casper task out(mesh)
      refine(n);
#pragma casper task inout(mesh)
#pragma amt map
      for (int k = 0; k < LEVELS; k++)
        for (int j = 0; j < n; j++)
          for (int i = 0; i < n + 1 + 2 * HALO; i++) mesh[k][j][i] += (REAL)(k + j) / (i + 3);
    }
  }
  printf("%.17g\\n", (double)last(mesh[LEVELS - 1], mesh_size + 1));
  return 0;
}
""",
}
SOURCES = ["main.c", "mesh.c"]
FLAGS = ["-Iinclude", "-Wall", "-Wextra", "-Werror"]
PLAIN = ["gcc", *FLAGS, f"-I{ROOT}/include"]


def write_project(folder: Path) -> Path:
    (folder / "include").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return folder


def output_of(folder: Path, *command: str | Path) -> str:
    run([*command, "-o", "program"], folder)
    return run(["./program"], folder, {"PRAGMACC_FORCE": "1"}).stdout


@pytest.fixture(scope="module")
def original(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return write_project(tmp_path_factory.mktemp("original"))


@pytest.fixture(scope="module")
def rewritten(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = write_project(tmp_path_factory.mktemp("rewritten"))
    run([PRAGMACC, "rewrite", "--strict", *SOURCES, "--", "-Iinclude"], folder)
    return folder


def test_objects_link_only_with_their_own_kind(original: Path) -> None:
    run([PRAGMACC, "gcc", "--pragmacc-strict", *FLAGS, "-O1", "-c", *SOURCES], original)
    assert output_of(original, PRAGMACC, "gcc", "main.o", "mesh.o") == output_of(original, *PLAIN, *SOURCES)
    mixed = (
        attempt([*PLAIN, "-c", "mesh.c"], original),
        attempt([PRAGMACC, "gcc", "main.o", "mesh.o"], original),
    )
    assert [each.status for each in mixed] == [0, 1]
    assert "pragmacc_deferred_mesh" in mixed[1].stderr and "pragmacc_deferred_last" in mixed[1].stderr


@pytest.mark.parametrize("macros", ["-fopenmp", "-DHALO=3 -DLEVELS=5 -DREAL=float", "-DPRAGMACC_DISABLE"])
def test_a_rewritten_project_builds_with_other_macros(original: Path, rewritten: Path, macros: str) -> None:
    flags = macros.split()
    assert output_of(rewritten, "gcc", *FLAGS, "-I.", *flags, *SOURCES) == output_of(
        original, *PLAIN, *flags, *SOURCES
    )


def test_a_formula_that_has_changed_stops_the_compile(rewritten: Path) -> None:
    finished = attempt(["gcc", *FLAGS, "-I.", "-DHALO=1+1", "-c", "mesh.c"], rewritten)
    assert finished.status == 1 and "a deferred dimension has changed" in finished.stderr


def test_the_wrapper_takes_a_rewritten_project(original: Path, rewritten: Path) -> None:
    assert output_of(rewritten, PRAGMACC, "gcc", *FLAGS, *SOURCES) == output_of(original, *PLAIN, *SOURCES)


def test_restoring(tmp_path: Path) -> None:
    write_project(tmp_path)
    run([PRAGMACC, "rewrite", "mesh.c", "--", "-Iinclude"], tmp_path)
    run([PRAGMACC, "rewrite", *SOURCES, "--", "-Iinclude"], tmp_path)
    run([PRAGMACC, "rewrite", "--check", "mesh.c", "--", "-Iinclude"], tmp_path)
    assert [name for name, text in FILES.items() if (tmp_path / name).read_text() == text] == [
        "include/other.h"
    ]
    run([PRAGMACC, "restore", *FILES], tmp_path)
    assert all((tmp_path / name).read_text() == text for name, text in FILES.items())


COMMON = {
    "common.h": """#include <pragmacc.h>
#ifndef EXTERN
#define EXTERN extern
#endif
EXTERN int u[__dace_defer][__dace_defer + 1], v[__dace_defer];
EXTERN size_t u_size[2], v_size[1];
void fill(void);
""",
    "owner.c": """#define EXTERN
#include "common.h"
void fill(void) { dace_write_size(u, 3, 4); u[2][4] = 5; }
""",
    "user.c": """#include "common.h"
#include <stdio.h>
int main(void) { fill(); dace_write_size(u, 4, 9); printf("%d %d\\n", u[2][4], (int)u_size[1]); }
""",
}


def test_a_header_that_defines_its_arrays_in_one_source(tmp_path: Path) -> None:
    for name, text in COMMON.items():
        (tmp_path / name).write_text(text)
    assert run([PRAGMACC, "rewrite", "user.c", "owner.c"], tmp_path).stderr == ""
    run([PRAGMACC, "rewrite", "--check", "owner.c"], tmp_path)
    assert output_of(tmp_path, "gcc", *FLAGS, "-I.", "user.c", "owner.c") == "5 9\n"


def test_a_macro_that_only_the_wrapper_can_expand_is_refused(tmp_path: Path) -> None:
    source = ROOT / "tests/programs/defer/inside-macros.c"
    finished = attempt([PRAGMACC, "rewrite", source, "-o", "out.c"], tmp_path)
    assert finished.status == 1 and not (tmp_path / "out.c").exists()
    assert all(
        f"without the macro '{name}'" in finished.stderr for name in ("WORK", "MAX", "REPORT", "COLUMNS")
    )


@pytest.mark.parametrize(
    "line", ["rewrite --check main.c -- -isystem include", "gcc -Iinclude -include mesh.h -c main.c main.c"]
)
def test_a_header_that_cannot_be_edited_is_refused(original: Path, line: str) -> None:
    finished = attempt([PRAGMACC, *line.split()], original)
    assert finished.status == 1 and "mesh.h:14:13: error: the deferred array 'mesh'" in finished.stderr
