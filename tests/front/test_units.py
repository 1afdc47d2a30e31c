"""Flags and pragmas that bear on a whole file, and what is not modelled in the other constructs."""

import platform
import shlex
from pathlib import Path

import pytest

from tests.front.sheet import script
from tests.support.commands import attempt, run
from tests.support.paths import PRAGMACC
from tests.support.program import FORCED, Program

LOOP = """#include <stdio.h>
static double a[99];
static void fill(void) {
  int i;
#pragma amt map
  for (i = 0; i < 99; i++) a[i] = VALUE;
}
int main(void) { fill(); printf("%.17g\\n", a[3]); return 0; }
"""
ON_X86 = platform.machine() == "x86_64"


def loop(value: str = "i * 0.1") -> str:
    return LOOP.replace("VALUE", value)


def warnings(folder: Path, text: str, compiler: str, *flags: str) -> str:
    (folder / "main.c").write_text(text)
    return run([PRAGMACC, "explain", "main.c", "--", *flags], folder, {"PRAGMACC_CC": compiler}).stderr


COMMON = (
    "-O3 -g -pipe -march=native -mtune=native -fstack-protector-strong -fstack-clash-protection "
    "-fPIC -fno-plt "
    "-D_FORTIFY_SOURCE=2 -ffile-prefix-map=/a=. -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -flto "
    "-ffunction-sections -fdata-sections -fvisibility=hidden -fdiagnostics-color=never -fno-strict-aliasing "
    "-ftree-vectorize -funroll-loops -fno-math-errno -fopenmp-simd -fsanitize=undefined "
    "-fexceptions -pthread "
    "-fasynchronous-unwind-tables -ftrivial-auto-var-init=pattern -fno-common -frounding-math -trigraphs "
    "-fexec-charset=UTF-8 -ffreestanding -fms-extensions '-DFLAGS=-m32 -ftrapv' -I -fsso-struct"
)
OWN = {
    "gcc": "--param=ssp-buffer-size=4 --param max-unroll-times=4 -ffat-lto-objects -fgraphite-identity "
    "-fipa-pta -fcx-limited-range -fexcess-precision=standard -fopenacc -ftrapv -fno-trapv",
    "clang-19": "-Xclang -fno-pch-timestamp -mllvm -force-vector-width=4 -fveclib=libmvec",
}


@pytest.mark.parametrize("compiler", OWN)
def test_usual_flags_keep_nothing(compiler: str, tmp_path: Path) -> None:
    assert warnings(tmp_path, loop(), compiler, *shlex.split(f"{COMMON} {OWN[compiler]}")) == ""


@pytest.mark.parametrize("is_hidden", [False, True])
@pytest.mark.parametrize(
    ("compiler", "flag"),
    [
        ("gcc", "-fsso-struct=big-endian"),
        ("gcc", "-fsingle-precision-constant"),
        ("gcc", "-funsigned-bitfields"),
        ("gcc", "-fexec-charset=IBM1047"),
        ("gcc", "-fcond-mismatch"),
        ("gcc", "-fpack-struct"),
        ("clang-19", "-fpack-struct"),
        ("clang-19", "-ftrapv"),
        *([("gcc", "-mfpmath=387"), ("clang-19", "-mlong-double-64")] if ON_X86 else []),
    ],
)
def test_other_flags_keep_loops(compiler: str, flag: str, is_hidden: bool, tmp_path: Path) -> None:
    command, flags = (script(tmp_path, compiler, flag), []) if is_hidden else (compiler, [flag])
    assert f"has no effect: '{flag}" in warnings(tmp_path, loop(), command, *flags)


@pytest.mark.parametrize(
    ("compiler", "before", "after", "word"),
    [
        ("gcc", "#pragma pack(1)", "", "pack"),
        ("gcc", "#define ONE 1\n#pragma pack(push, ONE)\n#pragma pack(pop)", "", "pack"),
        ("gcc", "", '#pragma GCC optimize("fast-math")', "optimize"),
        ("gcc", "", "#pragma scalar_storage_order big-endian", "scalar_storage_order"),
        ("gcc", "#pragma STDC FLOAT_CONST_DECIMAL64 OFF", "", "DECIMAL64"),
        ("gcc", "#if __has_builtin(__builtin_readcyclecounter)\n#define N 1\n#endif", "", "reads line 2"),
        ("clang-19", "#pragma clang fp reassociate(on)", "", "reassociate"),
        ("clang-19", "#pragma STDC FP_CONTRACT OFF", "#pragma STDC FP_CONTRACT ON", "FP_CONTRACT"),
        ("clang-19", "#pragma float_control(precise, off, push)", "#pragma float_control(pop)", "precise"),
        ("gcc", '#pragma GCC optimize("Os")\n#pragma GCC visibility push(hidden)\n#pragma scop', "", ""),
        ("clang-19", "#pragma STDC FP_CONTRACT OFF", "", ""),
    ],
)
def test_compilers_pragmas(compiler: str, before: str, after: str, word: str, tmp_path: Path) -> None:
    said = warnings(tmp_path, f"{before}\n{loop()}{after}\n", compiler)
    assert word in said.partition("has no effect")[2] if word else said == ""


def test_branch_that_only_the_compiler_takes(tmp_path: Path) -> None:
    (tmp_path / "config.h").write_text("#define HAS(x) __has_attribute(x)\n")
    test = '#include "config.h"\n#if HAS(scalar_storage_order)\n#define K 2\n#else\n#define K 3\n#endif\n'
    assert "libclang skips line 3" in warnings(tmp_path, test + loop("K"), "gcc")


def test_skipped_block_at_the_end_of_a_file_with_tests(tmp_path: Path) -> None:
    text = "#if __has_include(<stdio.h>)\n#endif\n" + loop() + "#if 0\nint a;\nint b;\nint c;\n#endif\n"
    assert warnings(tmp_path, text, "gcc") == ""


def test_library_headers_keep_nothing(tmp_path: Path) -> None:
    names = [
        "stdlib",
        "string",
        "math",
        "complex",
        "pthread",
        "signal",
        "sys/socket",
        "unistd",
        "time",
        "omp",
    ]
    text = "".join(f"#include <{name}.h>\n" for name in [*names, *(["immintrin"] if ON_X86 else [])])
    text += loop("sqrt(i) + isnan(a[i]) + abs(i) + creal(I * i)")
    assert warnings(tmp_path, text, "gcc", "-O2", "-D_GNU_SOURCE", "-D_FORTIFY_SOURCE=2") == ""


def test_function_that_c89_does_not_declare(tmp_path: Path) -> None:
    program = Program(tmp_path, "#include <math.h>\n" + loop("fmax(i, 2.5)"))
    assert "'fmax', which this dialect does not declare" in program.build("-std=c89", "-w").stderr


def test_auto_is_still_int_in_a_draft_of_c23(tmp_path: Path) -> None:
    program = Program(tmp_path, loop("k * i").replace("int i;", "int i; auto k = 3.5;"))
    program.build("-std=gnu2x", "-w")
    assert program.output(**FORCED) == program.plain_output("-std=gnu2x")


def test_file_beside_the_source_is_found(tmp_path: Path) -> None:
    (tmp_path / "local.h").write_text("")
    test = '#if __has_include("local.h")\n#define K 2\n#else\n#define K 3\n#endif\n'
    program = Program(tmp_path, test + loop().replace("a[3]", "a[K]"))
    program.build()
    assert program.fast_output() == program.plain_output()


def test_digit_separator_in_a_clause(tmp_path: Path) -> None:
    program = Program(tmp_path, loop().replace("amt map", "amt map tile(1'0) threads(0b1'0)"))
    program.build("-std=gnu2x", "--pragmacc-strict")
    assert program.fast_output() == program.plain_output("-std=gnu2x")


OTHER_CONSTRUCTS = """#include <stdio.h>
#define N 3000
struct __attribute__((scalar_storage_order("big-endian"))) big { int step, cells[N]; } big = {3};
long a[N], b[N], total;
extern long a_[N] __attribute__((alias("a"))), total_ __attribute__((alias("total")));

#pragma amt recursion
static long count(int n, struct big *p) { return n < 2 ? p->step : count(n - 1, p) + count(n - 2, p); }

int main(void) {
  for (int t = 0; t < 9; t++) {
#pragma amt map
    for (int i = 0; i < N; i++) a[i] += i;
    a_[t] = big.step + a_[N - 1], big.cells[t] = a_[t];
#pragma amt map
    for (int i = 0; i < N; i++) b[i] += a[N - 1 - i];
  }
#pragma amt reduce(+ : total_)
  for (int i = 0; i < N; i++) total_ += b[i];
#pragma amt reduce(+ : total)
  for (int i = 0; i < N; i++) total += total_ % 7;
#pragma amt reduce(+ : big.step)
  for (int i = 0; i < N; i++) big.step += i % 2;
#pragma casper graph
  {
#pragma casper task
    for (int i = 0; i < 99999; i++) a[i % N] += i;
#pragma casper task
    b[0] = a_[5] + big.step;
#pragma casper task
    a[5] = 0;
  }
  printf("%ld %ld %ld %ld %d\\n", b[0], b[N - 1], total, count(15, &big), big.cells[8]);
}
"""


def test_groups_reductions_recursion_and_tasks(tmp_path: Path) -> None:
    program = Program(tmp_path, OTHER_CONSTRUCTS)
    said = program.build("-O1", "-w").stderr
    assert "'amt recursion' has no effect: pragmacc cannot analyse the attribute" in said
    assert program.output(**FORCED) == program.plain_output("-O1")


DEFERRED = """#include <math.h>
#include <pragmacc.h>
#include <stdio.h>
struct __attribute__((scalar_storage_order("big-endian"))) big { int x; };
static struct big A[__dace_defer];
static size_t A_size[1] = {0};

int main(void) {
  dace_write_size(A, 9);
#pragma amt map
  for (int i = 0; i < 9; i++) A[i].x = i;
  printf("%d\\n", A[3].x);
}
"""


def test_deferred_array_of_a_type_that_is_not_modelled(tmp_path: Path) -> None:
    program = Program(tmp_path, DEFERRED)
    assert "scalar_storage_order" in program.build("-w").stderr
    assert program.output(**FORCED) == "3\n"
    refused = attempt([PRAGMACC, "gcc", "-fpack-struct", "-c", "main.c"], tmp_path)
    assert refused.status == 1
    assert "the deferred arrays cannot be transformed: '-fpack-struct'" in refused.stderr
