"""What a compiler writes beside its output describes the user's files."""

import os
import re

import pytest

from tests.wrapper.project import ANNOTATED, SOURCES, Project, need
from tests.wrapper.test_precompiled import INLINE, INLINE_MAIN

REPORTS = {
    "gcc": "-save-temps=obj -fstack-usage -fcallgraph-info -fopt-info-all=notes -aux-info out/prototypes "
    "-g -gsplit-dwarf -fprofile-generate",
    "clang-19": "-save-temps=obj -fstack-usage -ftime-trace -ftime-trace-granularity=0 -MJ entry "
    "--serialize-diagnostics out/messages -g -gsplit-dwarf -fprofile-generate",
}


def test_no_file_names_the_temporary_folder(project: Project, compiler: str) -> None:
    (project.root / "out").mkdir()
    project.cc("-O1", *REPORTS[compiler].split(), "-c", "lib/ramp.c", "-o", "out/unit.o")
    assert len(project.files()) > 10
    assert [name for name in project.files() if bytes(project.temp) in project.read(name)] == []


@pytest.mark.parametrize("option", ["-MJ out/entry.json", "-MJout/entry.json", "-gen-cdb-fragment-path out"])
def test_a_database_entry_is_that_of_a_direct_compile(project: Project, option: str) -> None:
    need("clang-19")
    (project.root / "out").mkdir()
    line = ["-O2", "-MD", *option.split(), "-c", "lib/ramp.c"]
    entries = []
    for command in (
        ["clang-19", *line, *project.cc("cflags").stdout.split()],
        [project.tool, "clang-19", *line],
    ):
        project.must(*command)
        [entry] = (project.root / "out").iterdir()
        entries.append(re.sub(r'"-(I|idirafter)", "[^"]*", ', "", entry.read_text()))
        entry.unlink()
    assert entries[0] == entries[1]


@pytest.mark.parametrize("flag", ["-flto", "-fsanitize=address"])
def test_clangs_objects_are_reproducible(project: Project, flag: str) -> None:
    need("clang-19")
    for name in ("one.o", "two.o"):
        project.cc("clang-19", flag, "-c", "lib/ramp.c", "-o", name)
    assert project.read("one.o") == project.read("two.o")


def test_the_macros_that_name_the_file(project: Project, compiler: str) -> None:
    shows = '#include <stdio.h>\nint main(void) { puts(__BASE_FILE__ " " __TIMESTAMP__); }\n'
    os.utime(project.write("lib/ramp.c", ANNOTATED + shows), (1e9, 1e9))
    project.write("empty.c", "")
    project.cc("lib/ramp.c", "empty.c", "-o", "app")
    project.must(compiler, "lib/ramp.c", "-o", "plain")
    assert project.must("./app").stdout == project.must("./plain").stdout


def coverage_report(project: Project, *command: str) -> str:
    need("gcov")
    for old in project.root.glob("*.gcda"):
        old.unlink()
    project.must(*command, "--coverage", "-o", "app")
    assert project.must("./app", env={"PRAGMACC_FORCE": "1"}).stdout == "1010\n"
    result = project.must("gcov", "-t", "-b", *sorted(project.root.glob("*.gcda")))
    assert not result.stderr
    return result.stdout


def test_coverage_is_that_of_the_plain_build(project: Project) -> None:
    wrapped = coverage_report(project, str(project.tool), "--pragmacc-strict", "-Wall", "-Werror", *SOURCES)
    assert wrapped == coverage_report(project, "gcc", *SOURCES)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_coverage_keeps_the_meaning_of_extend_and_deferred_arrays(project: Project, level: str) -> None:
    loop = "#pragma amt map\nfor (int i = 0; i < 5; i++)\nvalues[i] = i;\nprintf"
    project.write("main.c", "#include <pragmacc.h>\n" + INLINE + INLINE_MAIN.replace("printf", loop))
    report = coverage_report(project, str(project.tool), level, "-Wall", "-Werror", "main.c")
    assert "#####" not in report and re.findall(r"Source:(.*)", report) == ["main.c"]


def test_a_profile_fits_the_next_build(project: Project) -> None:
    line = ("-O2", "-Wall", "-Werror", *SOURCES, "-o", "app")
    project.cc("-fprofile-generate", *line)
    assert project.is_transformed()
    assert not project.cc("-fprofile-use", *line).stderr
    assert project.is_transformed()
