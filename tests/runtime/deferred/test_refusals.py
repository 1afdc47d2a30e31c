"""Each misuse of a deferred array is an error at the token that `@` marks, and nothing else is said first."""

from pathlib import Path

import pytest

from tests.support.commands import attempt
from tests.support.outputs import diagnostics
from tests.support.paths import PRAGMACC

GRID = "static int g[3][__dace_defer];\nstatic size_t g_size[2] = {3, 0};\n"
ROW = "static int r[__dace_defer];\nstatic size_t r_size[1];\n"
TAKES = "void take(int a[3][__dace_defer], const size_t a_size[2]);\n"


def function(body: str, before: str = GRID + ROW) -> str:
    return f"{before}int f(int n) {{\n{body}\nreturn n;\n}}\n"


def fitting(clause: str, block: str) -> str:
    return function(f"#pragma dace fit{clause}\n{block}")


REFUSALS = {
    "no-size-array": ("int @a[3][__dace_defer];", "add 'size_t a_size[2] = {3, 0};'"),
    "no-size-array-but-read": (
        function("n = dace_read_size(a, 0);", "static int @a[__dace_defer];\n"),
        "beside it",
    ),
    "no-size-parameter": ("void f(int @a[3][__dace_defer]);", "add 'const size_t a_size[2]'"),
    "size-in-another-scope": (function("int @a[__dace_defer];", "size_t a_size[1];\n"), "beside it"),
    "size-type": ("int a[__dace_defer]; int @a_size[1];", "must be an array of size_t"),
    "size-length": ("int a[__dace_defer]; size_t @a_size[2];", "one entry for each dimension, 1 in all"),
    "size-not-zero": ("int a[__dace_defer]; size_t @a_size[1] = {4};", "must start with 0 for dimension 0"),
    "size-not-extent": ("int a[3][__dace_defer]; size_t @a_size[2] = {4, 0};", "must hold 3 for dimension 0"),
    "size-const": ("int a[__dace_defer]; const size_t @a_size[1] = {0};", "cannot be const"),
    "size-storage": (function("static int a[__dace_defer]; size_t @a_size[1] = {0};"), "same storage class"),
    "size-not-set": (function("int a[__dace_defer]; size_t @a_size[1];"), "needs an initialiser"),
    "initialiser": ("int @a[__dace_defer] = {1}; size_t a_size[1];", "cannot have an initialiser"),
    "member": ("struct s { int @a[__dace_defer]; };", "struct member 'a'"),
    "member-by-typedef": ("typedef int row[__dace_defer]; struct s { row @a; };", "struct member 'a'"),
    "seven-dimensions": (
        "int @a[1][1][1][1][1][1][__dace_defer]; size_t a_size[7];",
        "more than 6 dimensions",
    ),
    "thread-local": ("__thread int @a[__dace_defer]; __thread size_t a_size[1];", "thread-local"),
    "shrinking-extent": ("int a[@100 - __dace_defer]; size_t a_size[1];", "does not grow"),
    "call-in-extent": (
        function("int a[@f(n) * __dace_defer]; size_t a_size[1] = {0};"),
        "only integer operators",
    ),
    "other-declaration": (f"{ROW}extern int @r[];", "each of its declarations"),
    "as-a-value": (function("n = @__dace_defer;"), "no value outside a dimension"),
    "in-a-cast": (function("(void)(int (*)[@__dace_defer])0;"), "no value outside a dimension"),
    "pointer-to-rows": (function("int (*@p)[__dace_defer];"), "rows of a deferred length"),
    "sizeof-array": (
        function("n = @sizeof r / sizeof *r;"),
        "sizeof cannot measure a deferred extent of 'r'",
    ),
    "sizeof-row": (function("n = @sizeof(g[0]);"), "sizeof cannot measure a deferred extent of 'g'"),
    "sizeof-type": (function("n = sizeof(int[@__dace_defer]);"), "sizeof cannot measure"),
    "typeof": (function("__typeof__(@g[0]) copy;"), "type depends on a deferred extent"),
    "address": (function("void *p = @&r;"), "leave out the '&'"),
    "static-pointer": (f"{ROW}int *p = @r;", "cannot initialise a static variable"),
    "cast": (function("n = ((int *)@g)[4];"), "cast would depend on the deferred pitch of 'g'"),
    "decay": (function("__builtin_memset(@g, 0, 12);"), "pointer would depend on the deferred pitch of 'g'"),
    "address-of-row": (function("void *p = &@g[1];"), "deferred pitch of 'g'"),
    "fixed-argument": (function("int b[3][24]; take(@b, g_size);", GRID + TAKES), "not a deferred array"),
    "other-rows": (
        function("take(@b, b_size);", f"{TAKES}int b[3][2 * __dace_defer - 24]; size_t b_size[2] = {{3}};\n"),
        "would reshape 'b'",
    ),
    "other-sizes": (function("take(g, @r_size);", GRID + ROW + TAKES), "its own size array, 'g_size'"),
    "too-few-values": (function("@dace_write_size(g, 4);"), "takes 2 values for it, not 1"),
    "too-many-values": (function("@dace_write_size(r, 4, 5);"), "takes 1 value for it, not 2"),
    "pointer-as-value": (function("dace_write_size(r, @&n);"), "not a number"),
    "not-an-array": (function("dace_write_size(@n, 4);"), "name of a deferred array"),
    "resized-parameter": (
        "void f(int a[__dace_defer], const size_t a_size[1]) { @dace_write_size(a, 4); }",
        "'a' is a parameter",
    ),
    "store": (function("@g_size[1] = 4;"), "only 'dace_write_size(g, ...)'"),
    "increment": (function("(*@r_size)++;"), "only 'dace_write_size(r, ...)'"),
    "store-by-pointer": (function("size_t *p = &@r_size[0];"), "make it a pointer to const"),
    "store-by-call": (function("__builtin_memset(@r_size, 0, 8);"), "make it a pointer to const"),
    "resize-in-map": (
        function("#pragma amt map\nfor (int i = 0; i < n; i++) @dace_write_size(r, i);"),
        "inside an iteration of 'amt map'",
    ),
    "resize-by-call": (
        function(
            "#pragma amt reduce assume(independent)\nfor (int i = 0; i < 9; i++) n += grow(i);",
            f"{ROW}static int grow(int i) {{ @dace_write_size(r, i); return i; }}\n",
        ),
        "reached through this call",
    ),
    "resize-between-rows": (
        function(
            "#pragma amt stencil\nfor (int j = 0; j < 3; j++) {\n@dace_write_size(g, 3, n);\n"
            "for (int i = 0; i < n; i++) g[j][i] = 1;\n}"
        ),
        "inside an iteration of 'amt stencil'",
    ),
    "resize-in-recursion": (
        f"{ROW}#pragma amt recursion\n"
        "int f(int n) { @dace_write_size(r, n); return n ? f(n - 1) + f(n / 2) : 0; }",
        "inside an iteration of 'amt recursion'",
    ),
    "private-in-openmp": (function("#pragma omp parallel private(@r)\n;"), "cannot apply 'private'"),
    "fit-without-rule": (fitting("(n@)", "{ dace_write_size(r, n); }"), "expected ','"),
    "fit-unknown-rule": (fitting("(n, @pow3)", "{ dace_write_size(r, n); }"), "did you mean 'pow2'"),
    "fit-zero-step": (fitting("(n, step(@0))", "{ dace_write_size(r, n); }"), "positive whole number"),
    "fit-fixed-dimension": (
        fitting("(@n, pow2)", "{ dace_write_size(g, n, 4); }"),
        "sizes a deferred dimension",
    ),
    "fit-floating": (
        function("double x = 1;\n#pragma dace fit(@x, pow2)\n{ dace_write_size(r, x); }"),
        "integer variable",
    ),
    "fit-effect": (fitting("(n, pow2)", "{ dace_write_size(r, @n++); }"), "cannot change 'n'"),
    "fit-output": (
        fitting("(n, pow2)", '{ dace_write_size(r, n); @__builtin_puts(""); }'),
        "may have effects",
    ),
    "fit-jump": (fitting("(n, pow2)", "{ dace_write_size(r, n); @return 0; }"), "cannot jump"),
    "unparsed-use": (function("int inner(void) @{ return r[0]; }"), "libclang cannot parse"),
}


@pytest.mark.parametrize(("text", "message"), REFUSALS.values(), ids=REFUSALS)
def test_refusal(text: str, message: str, tmp_path: Path) -> None:
    source = f"#include <pragmacc.h>\n{text}\n"
    (tmp_path / "bad.c").write_text(source.replace("@", ""))
    before = source[: source.index("@")].split("\n")
    finished = attempt([PRAGMACC, "gcc", "-fopenmp", "-c", "bad.c"], tmp_path)
    found = diagnostics(finished.stderr)
    assert finished.status == 1 and found, finished
    assert (found[0].severity, found[0].line, found[0].column) == (
        "error",
        len(before),
        len(before[-1]) + 1,
    ), finished
    assert any(message in each.text for each in found), finished
    assert not (tmp_path / "bad.o").exists()


def test_the_compiler_reports_its_own_errors(tmp_path: Path) -> None:
    (tmp_path / "bad.c").write_text("#include <pragmacc.h>\n" + function("r[0] = unknown;"))
    finished = attempt([PRAGMACC, "gcc", "-c", "bad.c"], tmp_path)
    assert finished.status == 1
    assert "'unknown' undeclared" in finished.stderr and "libclang" not in finished.stderr


def test_no_fixed_capacity_in_silence(tmp_path: Path) -> None:
    (tmp_path / "main.c").write_text(f"#include <pragmacc.h>\n{ROW}")
    finished = attempt([PRAGMACC, "gcc", "-nostdlib", "main.c"], tmp_path)
    assert finished.status == 1
    assert "main.c:2:1: error: the deferred arrays of 'main.c' cannot be transformed" in finished.stderr
