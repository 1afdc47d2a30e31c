"""A file is rewritten once and built with other macros. It must print what its original prints with them."""

from dataclasses import dataclass, field

import pytest

from tests.support.commands import SAME_BITS
from tests.support.outputs import take_profile
from tests.wrapper.project import Project

PROLOGUE = """\
#include <math.h>
#include <stdio.h>
#ifndef N
#define N 40
#endif
static double sum;
static inline void see(double value) { sum = sum * 1.0009765625 + value; }
"""
VECTOR = "static double a[200];\n"
SEE_VECTOR = "for (int k = 0; k < 200; k++) see(a[k]);"
LOOP = "#pragma amt map\nfor (int i = 0; i < 100; i++)"


@dataclass(frozen=True)
class Case:
    declarations: str
    body: str
    fast: list[str] = field(default_factory=list)  # flags under which the generated code must run
    original: list[str] = field(default_factory=list)  # and those under which it must not
    rewritten_with: str = ""
    files: dict[str, str] = field(default_factory=dict)

    @property
    def source(self) -> str:
        return f'{PROLOGUE}{self.declarations}\nint main(void) {{\n{self.body}\nprintf("%a\\n", sum);\n}}\n'


def default(name: str, body: str, parameters: str = "") -> str:
    return f"#ifndef {name}\n#define {name}{parameters} {body}\n#endif\n"


def on_vector(declarations: str, statement: str, **more: list[str]) -> Case:
    body = f"{LOOP}\n{statement}\n{SEE_VECTOR}"
    return Case(VECTOR + declarations, body, more.get("fast", []), more.get("original", []))


SEE_GRID = "for (int j = 0; j < N; j++) for (int i = 0; i < N; i++) see(g[j][i]);"
NEST = "#pragma amt map\nfor (int j = 0; j < N; j++) for (int i = 0; i < N; i++)"
FILL_GRID = f"{NEST} g[j][i] = j - i * 3;\n{SEE_GRID}"

CASES = {
    "size in a value": on_vector(
        "",
        "a[i] = 2 * N * i + 1000 / N + sin(1.0 / (N));",
        fast=["-DN=7", "-DN=(7+1)"],
        original=["-DN=7+1", "-DN=2*3", "-DN=9%5", "-DN=2.5", "-DN=7u"],
    ),
    "size from the command line": Case(
        VECTOR, f"{LOOP} a[i] = i % M;\n{SEE_VECTOR}", ["-DM=3", "-DM=11"], ["-DM=3L"], "-DM=7"
    ),
    "size that cuts a flat loop into rows": Case(
        VECTOR, f"{LOOP} a[i] = i % M;\n{SEE_VECTOR}", original=["-DM=3"], rewritten_with="-DM=5"
    ),
    "long size": on_vector(default("BIG", "(1L << 33)"), "a[i] = BIG + i;", fast=["-DBIG=5000000000"]),
    "size chosen by a conditional": on_vector(
        "#ifdef LARGE\n#define M 90\n#else\n#define M 9\n#endif", "a[i] = i / M;", fast=["-DLARGE"]
    ),
    "file-scope grid": Case("static double g[N][N + 1];", FILL_GRID, ["-DN=13", "-DN=57"]),
    "local grid": Case("", f"double g[N][N];\n{FILL_GRID}", ["-DN=13"]),
    "typedef of a row": Case("typedef double row[N];\nstatic row g[N];", FILL_GRID, ["-DN=13"]),
    "enumerator": Case("enum { W = N + 2 };\nstatic double g[W][W];", FILL_GRID, ["-DN=13"]),
    "cast and choice of rows": Case(
        "static double p[N * N], q[N * N];",
        "double (*g)[N] = (double (*)[N])q, (*h)[N] = (double (*)[N])p;\n"
        f"{NEST} g[j][i] = (j & 1 ? h : (double (*)[N])p)[j][i] + i * j;\n{SEE_GRID}",
        ["-DN=13"],
    ),
    "parameter and callee": Case(
        "static double g[N][N], h[N][N];\n"
        "static double at(double m[][N], int j, int i) { return m[j][i] + j; }\n"
        "static void step(double to[N][N], double from[N][N]) {\n#pragma amt map\n"
        "for (int j = 0; j < N; j++) for (int i = 0; i < N; i++) to[j][i] = at(from, i, j) + i;\n}",
        f"step(h, g); step(g, h);\n{SEE_GRID}",
        ["-DN=13"],
    ),
    "time loop that swaps pointers at file scope": Case(
        "static double p[N][N], q[N][N], (*g)[N] = p, (*h)[N] = q;",
        f"for (int t = 0; t < 5; t++) {{\n{NEST} h[j][i] = g[j][i] / 2 + i * t + j;\n"
        f"for (int i = 0; i < N; i++) h[1][i] = t;\ndouble (*was)[N] = g; g = h; h = was;\n}}\n{SEE_GRID}",
        ["-DN=13"],
    ),
    "pointer at file scope that steps": Case(
        "static double p[N + 5][N], (*g)[N] = p;",
        f"for (int t = 0; t < 5; t++) {{\n{NEST} g[j][i] += i * t + j;\ng += 1;\n}}\n{SEE_GRID}",
        original=["-DN=13"],
    ),
    "conditional between fused loops": Case(
        VECTOR,
        f"for (int t = 0; t < 3; t++) {{\n{LOOP} a[i] += t;\n#ifdef POKE\na[7] = 0;\n#endif\n"
        f"{LOOP} a[i] *= 3;\n}}\n{SEE_VECTOR}",
        ["-DPOKE"],
    ),
    "sizeof an array": on_vector(
        "static int t[N][3];", "a[i] = i + sizeof t / sizeof t[0] + t[1][1];", fast=["-DN=13"]
    ),
    "sizeof a type": on_vector("", "a[i] = i + sizeof(char[N]);", original=["-DN=13"]),
    "typeof an array": on_vector(
        "static int t[N];\nstatic __typeof__(t) u[2];", "a[i] = i + sizeof u + t[1];", original=["-DN=13"]
    ),
    "array in a struct": Case(
        "static struct { double before[N], a[200]; } s;",
        f"{LOOP} s.a[i] = i;\ndouble *a = s.a;\n{SEE_VECTOR}",
        original=["-DN=13"],
    ),
    "case label": on_vector(
        "", "switch (i) { case N: a[i] = 1; break; default: a[i] = 2; }", original=["-DN=13"]
    ),
    "only the size that analysis needs is fixed": Case(
        VECTOR + default("STRIDE", "2"),
        f"#pragma amt map\nfor (int i = 0; i < N; i += STRIDE) a[i] = i;\n{SEE_VECTOR}",
        ["-DN=77"],
    ),
    "element type": Case(
        default("REAL", "double") + "typedef REAL real;\nstatic real a[200];",
        f"{LOOP} a[i] = (real)i / 3;\n{SEE_VECTOR}",
        original=["-DREAL=float", "-DREAL=long"],
    ),
    "type chosen by a conditional": Case(
        "#ifdef SINGLE\ntypedef float real;\n#else\ntypedef double real;\n#endif\nstatic real a[200];",
        f"{LOOP} a[i] = i / 3.0;\n{SEE_VECTOR}",
        original=["-DSINGLE"],
    ),
    "type from another header": Case(
        '#include "kinds.h"\nstatic real a[200];',
        f"{LOOP} a[i] = i / 3.0;\n{SEE_VECTOR}",
        ["-Idouble"],
        ["-Isingle"],
        "-Idouble",
        {"double/kinds.h": "typedef double real;\n", "single/kinds.h": "typedef float real;\n"},
    ),
    "index macro": on_vector(
        default("AT", "(2 * (i))", "(i)"), "a[AT(i)] = i;", original=["-DAT(i)=((i)/2)"]
    ),
    "macro within a macro": on_vector(
        default("HALF", "0.5") + "#define MEAN(x, y) (HALF * ((x) + (y)))",
        "a[i] = MEAN(i, 3);",
        original=["-DHALF=0.25"],
    ),
    "pasted name": on_vector(
        default("SCALE_x", "0.5") + "#define SCALE(axis) SCALE_##axis",
        "a[i] = i * SCALE(x);",
        original=["-DSCALE_x=3.0"],
    ),
    "variadic macro": on_vector(
        default("CALL", "f(__VA_ARGS__)", "(f, ...)"), "a[i] = CALL(pow, i, 2);", original=["-DCALL(f,...)=1"]
    ),
    "macro that names itself": on_vector("static int w = 2;\n#define w (w + 1)", "a[i] = i * w;"),
    "macro that is gone by the loop": on_vector(
        "#ifdef TRIPLE\n#define F 3.0\n#else\n#define F 2.0\n#endif\n"
        "static double f(int i) { return F * i; }\n#undef F",
        "a[i] = f(i);",
        original=["-DTRIPLE"],
    ),
    "name that becomes a macro": on_vector(
        "#ifdef ROUND\n#define fmax(x, y) rint(x)\n#endif", "a[i] = fmax(i / 3.0, 4);", original=["-DROUND"]
    ),
    "conditional in the loop": on_vector(
        "",
        "{\n#if N > 20\na[i] = 1;\n#elif defined(X)\na[i] = 2;\n#endif\n}",
        fast=["-DN=30", "-DX"],
        original=["-DN=9"],
    ),
    "conditional in a callee": on_vector(
        "static double f(int i) {\n#ifdef LIMIT\nif (i > 9) return 9;\n#endif\nreturn i;\n}",
        "a[i] = f(i);",
        original=["-DLIMIT"],
    ),
    "conditional member": Case(
        VECTOR + "static struct {\n#ifndef LEAN\ndouble w;\n#endif\nint n; } s;",
        f"{LOOP} {{\n#ifndef LEAN\na[i] = s.w + i;\n#endif\n}}\n{SEE_VECTOR} see(s.n);",
        original=["-DLEAN"],
    ),
    "counter read under a conditional": Case(
        VECTOR,
        "int i = -1;\n#pragma amt map\nfor (i = 0; i < 100; i++) a[i] = i;\n"
        f"#ifdef TRACE\nsee(i);\n#endif\n{SEE_VECTOR}\n"
        "#ifdef VERBOSE\nsee(1);\n#endif",
        ["-DVERBOSE"],
        ["-DTRACE"],
    ),
    "name hidden under a conditional": Case(
        VECTOR,
        f"#ifdef OWN\nfloat a[200] = {{0}};\n#endif\n{LOOP} a[i] = i / 3.0;\n{SEE_VECTOR}",
        original=["-DOWN"],
    ),
    "scalar read by a macro": Case(
        VECTOR + default("LOG", "", "(x)"),
        f"double t = 0;\n{LOOP} a[i] = t = i;\nLOG(t);\n{SEE_VECTOR}",
        original=["-DLOG(x)=see(x)"],
    ),
    "pragma or OpenMP": Case(
        VECTOR,
        "#ifdef BY_HAND\n#pragma omp parallel for\n#else\n#pragma amt map\n#endif\n"
        f"for (int i = 0; i < 100; i++) a[i] = i;\n{SEE_VECTOR}",
        original=["-DBY_HAND"],
    ),
    "function that is left out": Case(
        f"#ifndef LEAN\n{VECTOR}static void f(void) {{\n{LOOP} a[i] = i;\n{SEE_VECTOR}\n}}\n#endif",
        "#ifndef LEAN\nf();\n#endif",
        original=["-DLEAN", "-DPRAGMACC_DISABLE"],
    ),
    "sign of char": on_vector("", "a[i] = (char)(i * 2);", original=["-funsigned-char"]),
    "recursion": Case(
        "#pragma amt recursion\nstatic long f(int n) { return n < 2 ? N : f(n - 1) + f(n - 2); }",
        "see(f(12));",
        ["-DN=3"],
        ["-DN=2.5"],
    ),
}


def takes_fast_path(project: Project, compiler: str, flags: list[str]) -> bool:
    common = [compiler, "-O1", "-fopenmp", *SAME_BITS, *flags]
    project.must(*common, "-w", "original.c", "-o", "plain", "-lm")
    project.must(*common, "-Werror=unused-function", "main.c", "-o", "fast", "-lm")
    env = {"PRAGMACC_FORCE": "1", "PRAGMACC_PROFILE": "profile.csv", "OMP_WAIT_POLICY": "passive"}
    assert project.must("./fast", env=env).stdout == project.must("./plain").stdout, flags
    rows = take_profile(project.root / "profile.csv")
    return bool(rows) and not any(row.fallbacks for row in rows)


def check(project: Project, case: Case, compiler: str) -> None:
    for name, text in {"main.c": case.source, "original.c": case.source, **case.files}.items():
        project.write(name, text)
    project.cc("rewrite", "--strict", "main.c", "--", *case.rewritten_with.split())
    for flag in [case.rewritten_with, *case.fast]:
        assert takes_fast_path(project, compiler, flag.split()), flag
    for flag in case.original:
        assert not takes_fast_path(project, compiler, flag.split()), flag


@pytest.mark.share(2)
@pytest.mark.parametrize("name", CASES)
def test_other_macros(project: Project, name: str) -> None:
    check(project, CASES[name], "gcc")


@pytest.mark.parametrize("name", ["file-scope grid", "macro within a macro", "pasted name", "variadic macro"])
def test_another_compiler(project: Project, name: str) -> None:
    check(project, CASES[name], "clang-19")


@pytest.mark.parametrize(
    ("declarations", "statement", "reason"),
    [
        ("", "a[i] = __LINE__;", "it uses __LINE__"),
        (
            default("F", "2.0") + "static double f(int i) { return F * i; }\n#undef F",
            "a[i] = f(i);",
            "-D may change the macro 'F'",
        ),
        (
            "#ifdef X\ntypedef float T;\n#else\ntypedef double T;\n#endif\n#undef X",
            "a[i] = (T)i / 3;",
            "changes before the loop",
        ),
    ],
)
def test_a_loop_that_cannot_be_checked_is_kept(
    project: Project, declarations: str, statement: str, reason: str
) -> None:
    project.write("main.c", on_vector(declarations, statement).source)
    assert project.try_cc("rewrite", "--strict", "main.c").returncode == 1
    warning = project.cc("rewrite", "main.c").stderr
    assert "warning: 'amt map' has no effect" in warning
    assert reason in warning
    assert b"PRAGMACC_USES" not in project.read("main.c")
