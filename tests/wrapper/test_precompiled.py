"""Precompiled headers and -include files, with annotations and callees in them."""

import pytest

from tests.wrapper.project import ANNOTATED, MAIN, Project, need

COMMON = """\
#include <math.h>
#include <pragmacc.h>
#include "slope.h"
"""
SLOPE = "#pragma once\nstatic inline double slope(int i) { return 2 * i; }\n"
CALLER = ANNOTATED.replace("SLOPE * i", "slope(i)")
# With `extend` the statement that sets u also runs for the neighbours that b reads.
INLINE = """\
static double u[2][9][9], b[2][9][9];
static int list[__dace_defer];
static size_t list_size[1];
static inline void ramp(int n, double *out) {
#pragma sir vertical_region extend
  for (int k = 0; k < 2; k++)
    for (int j = 2; j < 7; j++)
      for (int i = 2; i < 7; i++) {
        u[k][j][i] = 500;
        b[k][j][i] = u[k][j][i + 1] + u[k][j][i - 1];
      }
  dace_write_size(list, n);
  out[5] = b[1][2][2] + 10 + list[n - 1];
}
"""
INLINE_MAIN = MAIN.replace('#include "ramp.h"', "#define COUNT 1000")

SPELLINGS = {
    "gcc-beside": ("gcc", "pch/common.h.gch", "-include pch/common.h -Winvalid-pch"),
    "gcc-elsewhere": ("gcc", "out/common.h.gch", "-Iout -fpch-preprocess -include common.h"),
    "clang-beside": ("clang-19", "pch/common.h.pch", "-include pch/common.h"),
    "clang-elsewhere": ("clang-19", "out/all.pch", "-include-pch out/all.pch"),
    "clang-forwarded": (
        "clang-19",
        "pch/common.h.pch",
        "-Xclang -include-pch -Xclang pch/common.h.pch -Xclang -include -Xclang pch/common.h",
    ),
}
STRICT = ("--pragmacc-strict", "-Wall", "-Werror")


def precompile(project: Project, spelling: str, header: str) -> list[str]:
    compiler, output, flags = SPELLINGS[spelling]
    need(compiler)
    project.env["PRAGMACC_CC"] = compiler
    project.write("pch/common.h", COMMON)
    project.write("pch/slope.h", header)
    (project.root / "out").mkdir()
    project.cc("-x", "c-header", "pch/common.h", "-o", output)
    return flags.split()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_callee_in_the_header(project: Project, spelling: str) -> None:
    flags = precompile(project, spelling, SLOPE)
    project.write("lib/ramp.c", CALLER)
    assert not project.cc(*STRICT, *flags, "lib/main.c", "lib/ramp.c", "-o", "app").stderr
    assert project.is_transformed()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_annotations_in_the_header(project: Project, spelling: str) -> None:
    flags = precompile(project, spelling, SLOPE + INLINE)
    project.write("main.c", INLINE_MAIN)
    assert not project.cc(*STRICT, *flags, "-MD", "main.c", "-o", "app").stderr
    assert project.is_transformed()


@pytest.mark.parametrize("spelling", ["gcc-elsewhere", "clang-elsewhere"])
def test_a_header_with_no_note(project: Project, spelling: str) -> None:
    flags = precompile(project, spelling, SLOPE)
    (project.root / f"{SPELLINGS[spelling][1]}.pragmacc").unlink()
    project.write("lib/ramp.c", CALLER)
    messages = project.cc(*flags, "lib/main.c", "lib/ramp.c", "-o", "app").stderr
    assert project.is_transformed() != ("warning" in messages)
    assert project.is_transformed() or spelling.startswith("gcc")


def test_an_included_file_that_other_sources_share_is_refused(project: Project) -> None:
    project.write("forced.h", "#include <pragmacc.h>\n" + INLINE)
    project.write("main.c", INLINE_MAIN)
    project.write("other.c", "")
    result = project.try_cc("-include", "forced.h", "main.c", "other.c")
    assert result.returncode == 1 and "-include" in result.stderr


BUILD_FILES = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app main.c)\n"
    "target_precompile_headers(app PRIVATE pch/common.h)\n",
    "meson.build": "project('app', 'c')\nexecutable('app', 'main.c', c_pch: 'pch/common.h')\n",
}


@pytest.mark.share(2)
@pytest.mark.usefixtures("compiler")
@pytest.mark.parametrize("setup", ["cmake -G Ninja -B build", "meson setup build"])
def test_a_build_system(project: Project, setup: str) -> None:
    need(setup.split()[0], "ninja")
    for name, text in BUILD_FILES.items():
        project.write(name, text)
    project.write("pch/common.h", COMMON)
    project.write("pch/slope.h", SLOPE + INLINE)
    project.write("main.c", '#include "pch/slope.h"\n' + INLINE_MAIN)
    project.must(*setup.split(), env={"CC": str(project.tool)})
    result = project.must("ninja", "-C", "build", env={"PRAGMACC_FLAGS": "--strict"})
    assert "warning" not in result.stdout
    assert project.is_transformed("build/app")
