"""Halide's and UFL's parameters, C++ tasks, and all that can go wrong with a kernel."""

import shutil
from pathlib import Path

import pytest

from tests.support.commands import Finished, attempt, run
from tests.support.outputs import diagnostics, take_profile
from tests.support.paths import PRAGMACC
from tests.support.program import Program

SHIFT = r"""
#include <stdio.h>
#pragma casper kernel halide("shift.cpp", shift) in(from[0:h][0:w]) out(to[1:h - 1][1:2])
void shift(double (*to)[4], int *first, const short *from, int h, int w, double gain, long by);

int main(int argc, char **argv) {
  short from[12] = {7, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  double to[3][4] = {{0}};
  int first = 0;
#pragma casper graph
  {
#pragma casper task name(move) in(from) out(to)
    shift(to, &first, from, 3, 4, 0.5, argc);
  }
  printf("%d %g %g %g %g %g\n", first, to[0][1], to[1][0], to[1][1], to[2][2], to[2][3]);
}
"""


def refusal(folder: Path, source: str, *flags: str, **env: str) -> Finished:
    (folder / "main.c").write_text(source)
    finished = attempt([PRAGMACC, *flags, "-c", "main.c"], folder, env)
    assert finished.status == 1, str(finished)
    assert not (folder / "main.o").exists()
    return finished


def test_halide(tmp_path: Path) -> None:
    """One test, so that ccache compiles the generator once."""
    shutil.copy(Path(__file__).with_name("shift.cpp"), tmp_path)
    cached = {"CXX": "ccache g++", "CCACHE_DIR": str(tmp_path / "cache"), "CCACHE_NOHASHDIR": "1"}
    (tmp_path / "main.c").write_text(SHIFT)
    run([PRAGMACC, "main.c", "-o", "shift"], tmp_path, cached)
    watched = {"OMP_NUM_THREADS": "3", "PRAGMACC_PROFILE": "profile.csv"}
    assert run(["./shift"], tmp_path, watched).stdout == "7 0 0 4 7.5 0\n"
    assert {row.task: row.threads for row in take_profile(tmp_path / "profile.csv")} == {
        "shift:3": 2,
        "move": 2,
    }
    failed = attempt(["./shift", "too far"], tmp_path)
    assert failed.status == 1
    assert failed.stderr.startswith(
        "pragmacc: task 'move': the Halide kernel 'shift' failed: Input buffer source"
    )

    start = "main.c:3:1: error: the Halide kernel 'shift' cannot be built: "
    wrong_type = refusal(tmp_path, SHIFT.replace("short", "int"), **cached)
    assert wrong_type.stderr == f"{start}the generator's 'source' holds int16, but 'from' holds int\n"
    (tmp_path / "tuned.ini").write_text("[shift 0]\nlanes = 4\n")
    wrong_key = refusal(tmp_path, SHIFT, "--pragmacc-tuned-params=tuned.ini", **cached)
    assert wrong_key.stderr.startswith(f"{start}Generator shift has no GeneratorParam named: lanes")


FORMS = """
from ufl import *
element = FiniteElement("Lagrange", triangle, 1)
f, k, v = Coefficient(element), Constant(triangle), TestFunction(element)
flux = k * f * v * ds
both = f * v * ds + f * v * dx
"""
FLUX = r"""
#include <stdio.h>
#pragma casper kernel ufl("forms.py", flux)
void flux(float b[3], const float *f, float k, const float corners[3][3], int facet);
#pragma casper kernel ufl("forms.py", flux)
void as_ufcx(double *A, const double *w, const double *c, const double *x, int *facet, unsigned char *p);

int main(void) {
  float b[3] = {100}, f[3] = {1, 1, 1}, corners[3][3] = {{0, 0}, {3, 0}, {0, 4}};
  double A[3] = {0}, w[3] = {1, 1, 1}, c = 2, x[9] = {0, 0, 0, 3, 0, 0, 0, 4, 0};
  int facet = 2;
  flux(b, f, 2, corners, 0);
  as_ufcx(A, w, &c, x, &facet, NULL);
  printf("%.3f %.3f %.3f, %.3f %.3f %.3f\n", b[0], b[1], b[2], A[0], A[1], A[2]);
}
"""


def test_a_facet_integral(tmp_path: Path) -> None:
    (tmp_path / "forms.py").write_text(FORMS)
    program = Program(tmp_path, FLUX)
    program.build("-w")
    assert program.output().replace("-0.000", "0.000") == "100.000 5.000 5.000, 3.000 3.000 0.000\n"


TOOL_ERRORS = {
    "no form": (
        'ufl("forms.py", flow)',
        "void f(double b[3]);",
        "has no form named 'flow'; it has: flux, both",
    ),
    "two integrals": ('ufl("forms.py", both)', "void f(double b[3]);", "'both' has 2 kinds of integral"),
    "count": (
        'ufl("forms.py", flux)',
        "void f(double b[3]);",
        "the form takes the element tensor, the coeff",
    ),
    "size": (
        'ufl("forms.py", flux)',
        "void f(double b[3], double *w, double k, double x[6], int facet);",
        "'x' stands for the coordinates (three for each node), so it must have 9 elements, not 6",
    ),
    "syntax": ('python("broken.py", f)', "void f(void);", "SyntaxError"),
    "undefined": ('python("empty.py", g)', "void f(void);", "'empty.py' defines no 'g'"),
}


@pytest.mark.parametrize(("clause", "prototype", "message"), TOOL_ERRORS.values(), ids=list(TOOL_ERRORS))
def test_error_of_a_tool(clause: str, prototype: str, message: str, tmp_path: Path) -> None:
    for name, text in {"forms.py": FORMS, "broken.py": "def f(:\n", "empty.py": ""}.items():
        (tmp_path / name).write_text(text)
    errors = refusal(tmp_path, f"#pragma casper kernel {clause}\n{prototype}\n").stderr
    assert errors.startswith("main.c:1:1: error: the ")
    assert "kernel 'f' cannot be built: " in errors
    assert message in errors


NO_TOOLS = {"HALIDE_ROOT": "/nonexistent", "PRAGMACC_PYTHON": "false-python"}


@pytest.mark.parametrize("language", ["halide", "python", "ufl"])
def test_a_missing_toolchain(language: str, tmp_path: Path) -> None:
    (tmp_path / "kernel").touch()
    head = f'#pragma casper kernel {language}("kernel", f)\nvoid f(double x[1])'
    assert "main.c:1:1: error: " in refusal(tmp_path, f"{head};", **NO_TOOLS).stderr
    source = f"{head} {{ x[0] = 7; }}\nint main(void) {{ double x[1]; f(x); return (int)x[0]; }}\n"
    assert "kernel 'f' cannot be built" in refusal(tmp_path, source, "--pragmacc-strict", **NO_TOOLS).stderr
    (warning,) = diagnostics(run([PRAGMACC, "main.c"], tmp_path, NO_TOOLS).stderr)
    assert (warning.line, warning.severity) == (1, "warning")
    assert "kernel 'f' runs its C body" in warning.text
    assert attempt(["./a.out"], tmp_path, {"PRAGMACC_PROFILE": "profile.csv"}).status == 7
    assert "\nf:1,1," in (tmp_path / "profile.csv").read_text()


PYTHON = 'python("k.py", f)'
REFUSALS = {
    "no language": ("", "void f(void);", "expected halide("),
    "two languages": (f'{PYTHON} ufl("k.py", a)', "void f(void);", "a kernel has one language"),
    "no quotes": ("python(k, f)", "void f(void);", "expected a file's name in quotes"),
    "no file": ('python("lost.py", f)', "void f(void);", "the Python kernel 'f' has no file 'lost.py'"),
    "variable": (PYTHON, "int f;", "must stand directly above a function's prototype or definition"),
    "variadic": (PYTHON, "void f(int n, ...);", "needs a prototype with a fixed list of parameters"),
    "two declarators": (PYTHON, "void f(void), g(void);", "needs a declaration of its own"),
    "unnamed": (PYTHON, "void f(int);", "needs a name"),
    "no extent": (PYTHON, "void f(const float *x);", "or add 'in(x[0:n])' to the pragma"),
    "rows": (PYTHON, "void f(float **rows);", "cannot be described without a copy"),
    "struct": (PYTHON, "void f(struct point p);", "is no number, array of numbers or handle"),
    "section": (f"{PYTHON} in(f[0:2])", "void f(float *x);", "'f' is not a parameter"),
    "window": (f"{PYTHON} in(x[0:2][1:2])", "void f(float *x);", "only the first range may skip elements"),
    "result": ('halide("k.py", f)', "int f(float x[2]);", "must return void"),
}


@pytest.mark.parametrize(("clauses", "prototype", "message"), REFUSALS.values(), ids=list(REFUSALS))
def test_refusal(clauses: str, prototype: str, message: str, tmp_path: Path) -> None:
    (tmp_path / "k.py").touch()
    source = f"struct point {{ int x; }};\n#pragma casper kernel {clauses}\n{prototype}\n"
    (error,) = diagnostics(refusal(tmp_path, source).stderr)
    assert error.line in (2, 3)
    assert message in error.text


@pytest.mark.parametrize(
    ("language", "setting", "message"),
    [
        ("python", "tile = 4", "has no key 'tile'"),
        ("python", "target = c", "has no C body"),
        ("halide", "target = host-cuda", "the processor's own memory"),
        ("halide", "threads = none", "takes from 1 to 4096 threads"),
    ],
)
def test_a_bad_variant(language: str, setting: str, message: str, tmp_path: Path) -> None:
    (tmp_path / "k").touch()
    (tmp_path / "tuned.ini").write_text(f"[f 0]\n{setting}\n")
    source = f'#pragma casper kernel {language}("k", f)\nvoid f(float x[2]);\n'
    (error,) = diagnostics(refusal(tmp_path, source, "--pragmacc-tuned-params=tuned.ini").stderr)
    assert (error.file, error.line) == ("tuned.ini", 2)
    assert message in error.text


SORTER = '#include <algorithm>\nextern "C" void sort(int *x, int n) { std::stable_sort(x, x + n); }\n'
SORTING = r"""
#include <stdio.h>
void sort(int *x, int n);
int main(void) {
  int x[6] = {3, 1, 2, 9, 8, 7};
#pragma casper graph name(halves)
  {
#pragma casper task inout(x[0:3])
    sort(x, 3);
#pragma casper task inout(x[3:3])
    sort(x + 3, 3);
  }
  for (int i = 0; i < 6; i++) printf("%d", x[i]);
}
"""


def test_tasks_in_cxx(tmp_path: Path) -> None:
    program = Program(tmp_path, SORTING)
    (tmp_path / "sort.cpp").write_text(SORTER)
    program.build("--pragmacc-strict", "-c", output="main.o")
    run([PRAGMACC, "g++", "main.o", "sort.cpp", "-o", "fast"], tmp_path)
    output, rows = program.profiled()
    assert (output, rows["halves"]["threads"]) == ("123789", "2")
