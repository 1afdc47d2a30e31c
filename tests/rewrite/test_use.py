"""The ways to run `pragmacc rewrite`, and to build what it writes."""

import json
import re

import pytest

from tests.support.outputs import take_profile
from tests.wrapper.project import ANNOTATED, HEADER, MAIN, SOURCES, Project, need

RAMP = "lib/ramp.c"
INLINE_RAMP = ANNOTATED.replace('#include "ramp.h"\n', "").replace("void ramp", "static inline void ramp")
HEADER_WITH_LOOP = f'#pragma once\n#include "count.h"\n{INLINE_RAMP}'
STRICT = [
    *[
        "-pedantic-errors",
        "-Wall",
        "-Wextra",
        "-Wshadow",
        "-Wconversion",
        "-Wcast-qual",
        "-Wundef",
        "-Werror",
    ],
    *[
        "-Wmissing-prototypes",
        "-Wstrict-prototypes",
        "-Wdeclaration-after-statement",
        "-Wfloat-equal",
        "-Wvla",
    ],
]
OLD_C = """\
#define _POSIX_C_SOURCE 1
#include <stdio.h>
#define size 300
static double least[size], rows, visit = 2;
static int index, time, schedule;
int main(void) {
  int i;
#pragma amt map reduce(+: rows)
  for (i = 0; i < size; i++) { least[i] = i * visit + index + time + schedule; rows += least[i]; }
  printf("%.0f %d\\n", rows, fileno(stdout));
  return 0;
}
"""


def builds_transformed(project: Project, *words: str, prints: int = 1010) -> bool:
    project.must("gcc", "-fopenmp", "-Wall", "-Werror", *words, "-o", "app")
    return project.is_transformed(prints=prints)


def edit(project: Project, name: str, old: str, new: str) -> None:
    assert old.encode() in project.read(name)
    project.write(name, project.read(name).decode().replace(old, new))


@pytest.mark.parametrize(
    "flags",
    [
        "-std=gnu89 -O0 -fsanitize=address,undefined",
        "-std=c89 -O2 -fopenmp",
        "-std=c17 -O2 -flto -D_FORTIFY_SOURCE=2 -Dcapacity=3",
    ],
)
def test_no_warnings_and_no_clashes(project: Project, compiler: str, flags: str) -> None:
    project.write("old.c", OLD_C)
    project.cc("rewrite", "--strict", "old.c", "--", "-std=c89")
    lto_linker = ["-c"] if "-flto" in flags and compiler != "gcc" else []
    assert (
        project.must(
            compiler, *STRICT, "-fno-builtin-index", "-fno-builtin-time", *flags.split(), *lto_linker, "old.c"
        ).stderr
        == ""
    )
    if not lto_linker:
        assert project.must("./a.out", env={"PRAGMACC_PROFILE": "p.csv"}).stdout == "89700 1\n"
        assert [row.task for row in take_profile(project.root / "p.csv")] == ["main:8"]


def test_files_share_one_runtime(project: Project) -> None:
    project.write("far/again.c", ANNOTATED.replace("void ramp", "void again"))
    project.write(
        "lib/main.c", MAIN.replace("  ramp(", "  void again(int, double *);\n  again(9, values);\n  ramp(")
    )
    project.cc("rewrite", *SOURCES, "far/again.c", "--", "-Ilib")
    assert builds_transformed(project, "-Ilib", *SOURCES, "far/again.c")
    assert [row.threads for row in take_profile(project.root / "profile.csv")] == [2, 2]
    assert len(re.findall(r" V pragmacc_skips_small_loops_", project.must("nm", "app").stdout)) == 1


def test_rewritten_files_may_include_each_other(project: Project) -> None:
    project.write("lib/again.c", ANNOTATED.replace("void ramp", "void again"))
    project.write("lib/ramp.h", f"#pragma once\n{HEADER}")
    project.cc("rewrite", RAMP, "lib/again.c")
    project.write("lib/all.c", '#include "again.c"\n#include "ramp.c"\n#include "main.c"\n')
    assert builds_transformed(project, "lib/all.c")


def test_another_version_of_the_runtime_gives_the_original_loops(project: Project) -> None:
    project.cc("rewrite", RAMP)
    edit(project, "lib/pragmacc_rt.h", "#define PRAGMACC_RUNTIME_", "#define PRAGMACC_RUNTIME_0")
    assert not builds_transformed(project, *SOURCES)
    assert "'lib/pragmacc_rt.h' is stale" in project.try_cc("rewrite", "--check", RAMP).stderr


def test_an_edit_is_noticed_and_kept(project: Project) -> None:
    assert project.try_cc("rewrite", "--check", RAMP).returncode == 1
    assert not project.has("lib/pragmacc_rt.h")
    project.cc("rewrite", RAMP)
    edit(project, RAMP, "i + COUNT;", "i + COUNT + 1;")
    assert "'lib/ramp.c' is stale" in project.try_cc("rewrite", "--check", RAMP).stderr
    project.cc(*SOURCES, "-Wall", "-Werror", "-o", "app")
    assert project.is_transformed(prints=1011)
    project.cc("rewrite", RAMP)
    assert builds_transformed(project, *SOURCES, prints=1011)
    project.cc("restore", RAMP)
    assert project.read(RAMP).decode() == ANNOTATED.replace("COUNT;", "COUNT + 1;")


def test_a_loop_may_lose_its_pragma(project: Project) -> None:
    project.cc("rewrite", RAMP)
    edit(project, RAMP, "#pragma amt map\n", "")
    edit(project, RAMP, "i + COUNT;", "i + COUNT + 1;")
    project.cc(*SOURCES, "-o", "app")
    assert not project.is_transformed(prints=1011)
    project.cc("rewrite", RAMP)
    assert b"pragmacc" not in project.read(RAMP)


def test_messages_name_the_lines_of_the_rewritten_file(project: Project) -> None:
    project.cc("rewrite", RAMP)
    edit(project, RAMP, "i + COUNT;", "i + out[i - 1];")
    text = project.read(RAMP).decode()
    line = text[: text.index("out[i - 1]")].count("\n") + 1
    assert project.try_cc("rewrite", RAMP).stderr.startswith(f"{RAMP}:{line}:")


def test_the_text_does_not_depend_on_how_the_file_is_named(project: Project) -> None:
    project.cc("rewrite", project.root / RAMP)
    project.must("sh", "-c", f"cd lib && {project.tool} rewrite --check ramp.c -- -O3 -g")


def test_a_diff_changes_nothing_and_applies(project: Project) -> None:
    need("patch")
    diff = project.cc("rewrite", "--diff", RAMP).stdout
    assert project.read(RAMP).decode() == ANNOTATED
    project.must("patch", "-p1", stdin=diff)
    assert project.cc("rewrite", "--diff", "--check", RAMP).stdout == ""


def put_loop_in_header(project: Project) -> None:
    project.write("inc/ramp.h", HEADER_WITH_LOOP)
    project.write("inc/count.h", "#define COUNT 1000\n")
    project.write("one.c", MAIN)
    project.write("two.c", MAIN.replace("[5]", "[6]"))


def test_a_header_serves_several_sources(project: Project) -> None:
    put_loop_in_header(project)
    assert project.cc("rewrite", "one.c", "two.c", "--", "-Iinc").stderr == ""
    project.cc("rewrite", "--check", "two.c", "--", "-Iinc")
    assert builds_transformed(project, "-Iinc", "one.c")
    assert builds_transformed(project, "-Iinc", "two.c", prints=1012)
    edit(project, "inc/ramp.h", "i + COUNT;", "i + COUNT + 1;")
    project.cc("rewrite", "one.c", "--", "-Iinc")
    assert builds_transformed(project, "-Iinc", "one.c", prints=1011)
    assert not builds_transformed(project, "-Iinc", "two.c", prints=1013)
    project.cc("restore", "one.c", "inc/ramp.h")
    assert project.read("one.c").decode() == MAIN
    assert project.read("inc/ramp.h").decode() == HEADER_WITH_LOOP.replace("COUNT;", "COUNT + 1;")


def test_a_loop_in_a_file_that_a_function_includes(project: Project) -> None:
    head, _, loop = ANNOTATED.removesuffix("}\n").partition("{\n")
    project.write("lib/loop.inc", loop)
    project.write(RAMP, f'{head}{{\n#include "loop.inc"\n}}\n')
    project.cc("rewrite", "--strict", RAMP)
    assert builds_transformed(project, *SOURCES)


def test_output_keeps_places_and_leaves_sources_alone(project: Project) -> None:
    put_loop_in_header(project)
    edit(project, "inc/ramp.h", "i + COUNT;", "i + COUNT + __LINE__ - 8;")
    project.write(
        "one.c", f"#include <pragmacc.h>\n{MAIN}_Static_assert(__LINE__ == 10, __FILE__);\n#warning here\n"
    )
    before = {name: project.read(name) for name in project.files()}
    (project.root / "gen").mkdir()
    project.cc("rewrite", "--strict", "one.c", "-o", "gen/one.c", "--", "-Iinc")
    assert {name: project.read(name) for name in before} == before
    assert project.must("gcc", "-Igen", "gen/one.c", "-o", "app").stderr.startswith("one.c:11:2: warning")
    assert project.is_transformed()
    assert "was written by -o" in project.try_cc("rewrite", "gen/one.c").stderr


def test_output_of_a_file_with_no_annotation(project: Project) -> None:
    project.cc("rewrite", "lib/main.c", "-o", "main.c")
    project.cc("rewrite", RAMP, "-o", "ramp.c")
    assert builds_transformed(project, "-Ilib", "main.c", "ramp.c")


def test_flags_from_a_database(project: Project) -> None:
    project.write(RAMP, ANNOTATED.replace('"ramp.h"', "<ramp.h>").replace("SLOPE * i", "STEEP * i"))
    commands = [
        {
            "directory": str(project.root / "build"),
            "file": f"../{name}",
            "command": f"{cc} -I../lib -DSTEEP=2 -c ../{name}",
        }
        for name, cc in zip(SOURCES, ("pragmacc", "gcc"), strict=True)
    ]
    project.write("build/compile_commands.json", json.dumps(commands))
    project.cc("rewrite", "-p", "build")
    project.cc("rewrite", "--check", RAMP, "-p", "build")
    assert builds_transformed(project, "-Ilib", "-DSTEEP=2", *SOURCES)
    assert "has no command for 'lib/ramp.h'" in project.try_cc("rewrite", "lib/ramp.h", "-p", "build").stderr


def test_verify(project: Project) -> None:
    project.write(RAMP, ANNOTATED)
    project.cc("rewrite", "--verify", RAMP)
    assert b"pragmacc_verify" in project.read(RAMP)
    assert builds_transformed(project, *SOURCES)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rewrite", "no file given"),
        ("restore", "no file given"),
        ("rewrite absent.c", "cannot read 'absent.c'"),
        ("restore lib", "it is not a regular file"),
        ("rewrite lib/ramp.c -O2", "compiler flags go after '--'"),
        ("rewrite lib/ramp.c -o", "'-o' needs a value"),
        ("rewrite lib/ramp.c lib/main.c -o x.c", "exactly one source"),
        ("rewrite lib/ramp.c -o lib/ramp.h", "would overwrite the source"),
        ("rewrite lib/ramp.c -o absent/x.c", "cannot write 'absent/x.c'"),
        ("rewrite lib/ramp.c -p lib", "cannot read 'lib/compile_commands.json'"),
    ],
)
def test_a_bad_line_is_explained(project: Project, line: str, message: str) -> None:
    result = project.try_cc(*line.split())
    assert result.returncode == 1
    assert message in result.stderr
    assert project.files() == {*SOURCES, "lib/ramp.h"}


@pytest.mark.parametrize(("flags", "is_fast"), [(["-fopenmp"], True), ([], False)])
def test_a_loop_with_openmp_clauses_needs_openmp(project: Project, flags: list[str], is_fast: bool) -> None:
    edit(project, RAMP, "#pragma amt map\n", "#pragma omp parallel for\n#pragma amt map\n")
    project.cc("rewrite", "--strict", RAMP)
    project.must("gcc", *flags, *SOURCES, "-o", "app")
    assert project.is_transformed() == is_fast


def test_a_dormant_directive_need_not_be_valid(project: Project) -> None:
    countdown = "void down(int n, int *a) {\n#pragma omp parallel for\n  for (; n--;) a[n] = n;\n}\n"
    project.write(RAMP, ANNOTATED + countdown)
    project.cc("rewrite", "--strict", RAMP)
    project.must("gcc", *SOURCES, "-o", "app")
    assert project.is_transformed()
