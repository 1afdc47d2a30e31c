"""Which pragma `suggest` picks, on which loop, and what it says of the others."""

import re
from pathlib import Path

from tests.wrapper.project import Project

LOOPS = (Path(__file__).parent / "loops.c").read_text()
OMP_REGION = """\
void f(int n, double *a, double *b) {
#pragma omp parallel
  {
#pragma omp for
    for (int i = 0; i < n; i++) a[i] = i;
#pragma omp for
    for (int i = 0; i < n; i++) b[i] = %s;
  }
}
"""


def verdicts(report: str) -> dict[int, str]:
    return {int(line): text for line, text in re.findall(r"^\S+\.c:(\d+):\d+: (.*)", report, re.MULTILINE)}


def test_each_loop_gets_its_verdict(project: Project) -> None:
    project.write("loops.c", LOOPS)
    wanted = {
        number: line.split("// => ")[1]
        for number, line in enumerate(LOOPS.splitlines(), 1)
        if "// => " in line
    }
    said = verdicts(project.cc("suggest", "loops.c").stdout)
    cut = {
        line: text if "#pragma" in wanted.get(line, "#pragma") else text[: len(wanted[line])]
        for line, text in said.items()
    }
    assert cut == wanted
    assert project.read("loops.c").decode() == LOOPS


def test_what_is_inserted_compiles_strictly_and_is_final(project: Project) -> None:
    project.write("loops.c", LOOPS)
    inserted = len(re.findall(r"=> \w+: #pragma", LOOPS))
    assert (
        f"\n{inserted} pragmas inserted, 1 more with --reductions;"
        in project.cc("suggest", "--apply", "loops.c").stdout
    )
    assert b"reduce(+: sum)\n  for" not in project.read("loops.c")
    assert "\n0 pragmas inserted" in project.cc("suggest", "--apply", "loops.c").stdout
    assert "\n1 pragma inserted" in project.cc("suggest", "--apply", "--reductions", "loops.c").stdout
    assert b"#pragma amt reduce(+: sum)\n  for" in project.read("loops.c")
    assert project.cc("explain", "--strict", "loops.c").stderr == ""


def test_a_dependence_names_both_accesses(project: Project) -> None:
    project.write("a.c", "void f(int n, int *a) {\n  for (int i = 1; i < n; i++)\n    a[i] = a[i - 1];\n}\n")
    assert project.cc("suggest", "a.c").stdout == (
        "a.c:2:3: stays serial:\n"
        "  a.c:3:12: 'a[i - 1]' is read here after an earlier iteration of 'i' has written it\n"
        "  a.c:3:5: it is written here, as 'a[i]'\n"
        "0 pragmas to insert with --apply; 1 other loop left as written\n"
    )


def test_the_loops_of_a_live_region_are_annotated_one_by_one(project: Project) -> None:
    project.write("a.c", OMP_REGION % "b[i - 1]")
    assert "1 pragma to insert" in project.cc("suggest", "a.c", "--", "-fopenmp").stdout
    assert "1 pragma to insert" in project.cc("suggest", "a.c").stdout
    project.write("a.c", OMP_REGION % "i")
    assert "2 pragmas inserted" in project.cc("suggest", "--apply", "a.c", "--", "-fopenmp").stdout
    project.cc("--pragmacc-strict", "-fopenmp", "-c", "a.c")
    for compiler in ("gcc", "clang-19"):
        project.must(compiler, "-fopenmp", "-c", "a.c")
