"""A loop inlines a body from another file only while that very body is linked."""

from pathlib import Path

import pytest

from tests.support.commands import SAME_BITS, attempt, run
from tests.support.outputs import take_profile
from tests.support.paths import PRAGMACC

FILES = {
    "gas.h": '#pragma amt routine("gas.c")\ndouble pressure(double rho);\n',
    "gas.c": """#include "gas.h"
#ifndef POWER
#define POWER rho
#endif
static double factor = 0.4;
double squared(double rho) { return rho * POWER; }
double pressure(double rho) { return factor * squared(rho); }
void set_factor(double value) { factor = value; }
""",
    "main.c": """#include "gas.h"
#include <stdio.h>
void set_factor(double);
static double p[3000];
int main(void) {
  set_factor(0.7);
#pragma amt map
  for (int i = 0; i < 3000; i++) p[i] = pressure(i);
  printf("%a %a\\n", p[7], p[2999]);
}
""",
    "other.c": "static int calls;\ndouble NAME(double rho) { return rho + calls++; }\n",
}
FORCED = {"OMP_NUM_THREADS": "2", "PRAGMACC_FORCE": "1", "PRAGMACC_PROFILE": "profile.csv"}
LIBRARY = "$CC -fPIC -shared gas.c -o libgas.so && $CC main.c {} -L. -lgas -Wl,-rpath,."
# The commands, and whether the loop may use its kernel.
BUILDS = {
    "apart": ("$CC -c gas.c && $CC main.c gas.o", True),
    "clang": ("PRAGMACC_CC=clang-19 $CC -c gas.c && $CC main.c gas.o", None),
    "lto": ("$CC -flto -c gas.c && $CC -flto main.c gas.o", True),
    "archive": ("$CC -c gas.c && ar rc gas.a gas.o && $CC main.c gas.a -Wl,--gc-sections", True),
    "library": (LIBRARY.format(""), True),
    "other macros": ("$CC -DPOWER=3 -c gas.c && $CC main.c gas.o", False),
    "other arithmetic": ("$CC -fwrapv -c gas.c && $CC main.c gas.o", False),
    "plain compiler": ("cc -w -c gas.c && $CC main.c gas.o", False),
    "stale": ("$CC -c main.c && sed -i 's/factor \\* /factor + /' gas.c && $CC main.o gas.c", False),
    "interposed": (LIBRARY.format("other.c -DNAME=pressure"), False),
    "callee interposed": (LIBRARY.format("other.c -DNAME=squared"), False),
    "wrapped": ("$CC -DNAME=__wrap_pressure main.c gas.c other.c -Wl,--wrap=pressure", False),
}


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).write_text(text)


@pytest.mark.parametrize("name", BUILDS)
def test_the_linked_body_decides(name: str, tmp_path: Path) -> None:
    line, is_fast = BUILDS[name]
    outputs = []
    for compiler in "cc -w", f"{PRAGMACC} --pragmacc-strict":
        write_files(tmp_path, FILES)
        run(["sh", "-c", line], tmp_path, {"CC": " ".join([compiler, "-O2", *SAME_BITS])})
        outputs.append(run(["./a.out"], tmp_path, FORCED).stdout)
    assert outputs[0] == outputs[1]
    (row,) = take_profile(tmp_path / "profile.csv")
    assert is_fast is None or (row.threads, row.fallbacks) == ((2, 0) if is_fast else (1, 1))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gas.c", "air.c", "gas.h:1:21: error: there is no file 'air.c'"),
        ("gas.c", "other.c", "gas.h:1:21: error: 'other.c' does not define 'pressure'"),
        ("\ndouble", "\nint absent(void);\ndouble", "gas.h:1:21: error: 'gas.c' does not define 'absent'"),
        ("\ndouble", "\nint cells;\ndouble", "gas.h:1:1: error: 'amt routine' must stand directly above"),
        ('("gas.c")', "", "error: expected '('"),
        ('")', '") threads(2)', "error: expected the end of the pragma"),
    ],
)
def test_a_wrong_line_is_a_located_error(old: str, new: str, message: str, tmp_path: Path) -> None:
    write_files(tmp_path, FILES | {"gas.h": FILES["gas.h"].replace(old, new)})
    built = attempt([PRAGMACC, "-c", "main.c"], tmp_path)
    assert built.status == 1 and message in built.stderr, str(built)
    assert not (tmp_path / "main.o").exists()


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("static double", "static __thread double", "it uses the thread-local variable 'factor'"),
        ("double pressure", "__attribute__((weak)) double pressure", "it is weak"),
        ("#ifndef", "#include <absent.h>\n#ifndef", "'gas.c' does not compile with this file's flags"),
        ('#include "gas.h"', "#define double float", "its definition has other parameters"),
    ],
)
def test_a_body_that_cannot_serve_keeps_the_loop(old: str, new: str, reason: str, tmp_path: Path) -> None:
    write_files(tmp_path, FILES | {"gas.c": FILES["gas.c"].replace(old, new)})
    built = run([PRAGMACC, "-c", "main.c"], tmp_path)
    assert "main.c:8:" in built.stderr and reason in built.stderr, str(built)


def test_the_file_and_its_headers_are_dependencies(tmp_path: Path) -> None:
    write_files(tmp_path, FILES | {"gas.c": '#include "units.h"\n' + FILES["gas.c"], "units.h": "\n"})
    run([PRAGMACC, "-MMD", "-MP", "-c", "main.c"], tmp_path)
    assert {"gas.c", "units.h", "gas.c:"} <= set((tmp_path / "main.d").read_text().split())


def test_a_source_that_no_loop_needs_is_compiled_as_ever(tmp_path: Path) -> None:
    write_files(tmp_path, FILES)
    run(["gcc", "-O2", "-c", "other.c", "-o", "plain.o"], tmp_path, {})
    run([PRAGMACC, "gcc", "-O2", "-c", "main.c", "other.c", "gas.c"], tmp_path)
    assert (tmp_path / "other.o").read_bytes() == (tmp_path / "plain.o").read_bytes()


def test_a_rewritten_body_follows_its_macros(tmp_path: Path) -> None:
    write_files(tmp_path, FILES)
    run([PRAGMACC, "rewrite", "--strict", "main.c", "gas.c"], tmp_path)
    for flags, fallbacks in ([], 0), (["-DPOWER=3"], 1):
        run(["gcc", "-fopenmp", *flags, "main.c", "gas.c", "-o", "fast"], tmp_path)
        run(["gcc", "-DPRAGMACC_DISABLE", *flags, "main.c", "gas.c", "-o", "plain"], tmp_path)
        assert run(["./fast"], tmp_path, FORCED).stdout == run(["./plain"], tmp_path).stdout
        assert [row.fallbacks for row in take_profile(tmp_path / "profile.csv")] == [fallbacks]
    run([PRAGMACC, "restore", "main.c", "gas.c"], tmp_path)
    assert (tmp_path / "gas.c").read_text() == FILES["gas.c"]


@pytest.mark.parametrize(("is_named", "severity"), [(True, "error"), (False, "warning")])
def test_only_a_named_body_can_refuse_a_loop(is_named: bool, severity: str, tmp_path: Path) -> None:
    header = FILES["gas.h"] if is_named else "double pressure(double rho);\n"
    write_files(
        tmp_path, FILES | {"gas.h": header, "gas.c": FILES["gas.c"].replace("factor * sq", "factor += sq")}
    )
    built = attempt([PRAGMACC, "main.c", "gas.c"], tmp_path)
    assert built.status == is_named and f": {severity}: " in built.stderr, str(built)
    assert "note: the loop calls 'pressure' here" in built.stderr
