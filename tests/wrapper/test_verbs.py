"""pragmacc's own verbs and options."""

import re

import pytest

from tests.wrapper.project import Project


def test_no_arguments_give_the_usage(project: Project) -> None:
    result = project.try_cc()
    assert result.returncode == 1
    assert result.stderr.startswith("usage: pragmacc")


def test_help_and_version(project: Project) -> None:
    assert "PRAGMACC_FLAGS" in project.cc("help").stdout
    assert re.fullmatch(r"pragmacc \d+\.\d+\.\d+\n", project.cc("version").stdout)


def test_header_and_cflags_serve_a_plain_compiler(project: Project) -> None:
    strict = ["gcc", "-Wall", "-Werror", "-include", "pragmacc.h", "-c", "lib/ramp.c"]
    project.must(*strict, *project.cc("cflags").stdout.split())
    project.write("pragmacc.h", project.cc("header").stdout)
    project.must(*strict)


def test_a_verb_notices_a_full_disk(project: Project) -> None:
    result = project.run("sh", "-c", '"$0" header >/dev/full', project.tool)
    assert result.returncode == 1
    assert "No space left" in result.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tune", "'--build' is missing"),
        ("explain", "no file given"),
        ("explain absent.c", "cannot read 'absent.c'"),
        ("explain lib/ramp.c lib/main.c", "one file at a time"),
        ("explain lib/ramp.c -O2", "compiler flags go after '--'"),
        ("explian lib/ramp.c", "did you mean 'explain'?"),
        ("--pragmacc-target=gpu -c lib/ramp.c", "unknown target 'gpu'"),
        ("--pragmacc-strcit -c lib/ramp.c", "did you mean '--pragmacc-strict'?"),
        ("--pragmacc-strict=yes -c lib/ramp.c", "takes no value"),
        ("--pragmacc-keep -c lib/ramp.c", "needs a value"),
    ],
)
def test_a_bad_line_is_explained(project: Project, line: str, message: str) -> None:
    result = project.try_cc(*line.split())
    assert result.returncode == 1
    assert message in result.stderr
    assert not project.has("ramp.o")


def test_a_bad_variable_is_named(project: Project) -> None:
    result = project.try_cc("-c", "lib/main.c", env={"PRAGMACC_FLAGS": "--strict -O2"})
    assert result.returncode == 1
    assert "PRAGMACC_FLAGS cannot hold '-O2'" in result.stderr


def test_the_line_overrides_the_variable(project: Project) -> None:
    project.mock_engine('echo "$@" >request; exit 3')
    flags = {"PRAGMACC_FLAGS": "--target=cuda --pragmacc-verify --strict"}
    project.cc("--pragmacc-target=serial", "-c", "lib/ramp.c", env=flags)
    assert b" --target=serial --strict --verify " in project.read("request")


def test_explain_passes_on_the_flags_that_bear_on_parsing(project: Project) -> None:
    project.mock_engine('echo "$@"')
    words = project.cc("explain", "lib/ramp.c", "--", "-DSLOPE=3", "-c", "-MD", "-o", "x.o", "-lm").stdout
    assert words.startswith("explain lib/ramp.c --target=cpu --cc=gcc -- -DSLOPE=3 -D__PRAGMACC__ -idirafter")


def test_explain_names_the_pattern(project: Project) -> None:
    assert "map" in project.cc("explain", "lib/ramp.c").stdout
