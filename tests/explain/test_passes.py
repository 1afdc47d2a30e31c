"""`--dump` shows a pass under every verb, and the guards of many arrays take one line."""

import pytest

from tests.wrapper.conftest import compiler, project
from tests.wrapper.project import Project

__all__ = ["compiler", "project"]

RAMP = "lib/ramp.c"


def test_every_verb_gives_the_same_dump(project: Project) -> None:
    dump = project.cc("explain", "--dump=classify", RAMP).stdout
    assert "out[" in dump
    assert project.cc("--pragmacc-dump=classify", "-c", RAMP).stderr == dump
    assert "out[" in project.cc("rewrite", "--dump=classify", RAMP).stderr


@pytest.mark.parametrize("verb", ["explain", "rewrite"])
def test_an_unknown_pass_gets_the_list(project: Project, verb: str) -> None:
    result = project.try_cc(verb, "--dump=optimise", RAMP)
    assert result.returncode == 1
    assert "there is no pass 'optimise'; --dump takes one of: " in result.stderr
    assert "classify, groups, schedule" in result.stderr


def test_arrays_that_must_all_be_apart_share_a_line(project: Project) -> None:
    names = "abcdefghpq"
    parameters = ", ".join(f"double *{name}" for name in names)
    stores = " ".join(f"{name}[i + {offset}] = i;" for offset, name in enumerate(names))
    loop = f"#pragma amt map\n  for (int i = 0; i < n; i++) {{ {stores} }}"
    project.write("ten.c", f"void ten(int n, {parameters}) {{\n{loop}\n}}\n")
    lines = [line for line in project.cc("explain", "ten.c").stdout.splitlines() if "apart" in line]
    assert len(lines) == 1 and "a, b, c, d, e, f, g, h, p and q are" in lines[0], lines
