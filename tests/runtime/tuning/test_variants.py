"""What each key does, for each kind of thing that takes variants."""

import platform
import re
from pathlib import Path

import pytest

from tests.runtime.tuning.tuned import HERE, SMALL, Row, TunedProgram
from tests.support.commands import SAME_BITS, run
from tests.support.paths import PRAGMACC
from tests.support.program import FORCED, Program
from tests.wrapper.project import need

KINDS = (HERE / "kinds.c").read_text()
NAMES = {"scale", "dot", "there+back", "chain", "seidel", "product", "fib"}
STRICT = ["-O2", "-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror"]


@pytest.fixture(scope="module")
def untuned_output(tmp_path_factory: pytest.TempPathFactory) -> str:
    """All but the floating sum is also the plain build's."""
    program = Program(tmp_path_factory.mktemp("untuned"), KINDS)
    program.build("-O1")
    hashes = [re.findall(r"^[uvw] .*", text, re.M) for text in (program.output(), program.plain_output())]
    assert hashes[0] == hashes[1] != []
    return program.output()


def build_kinds(folder: Path, way: str) -> TunedProgram:
    program = TunedProgram(
        folder, KINDS, (HERE / "kinds.ini").read_text(), "clang-19" if way == "clang" else "gcc"
    )
    need(program.compiler)
    if way == "rewrite":
        run([PRAGMACC, "rewrite", "--strict", "--tuned-params=params.ini", "main.c"], folder)
        run(["gcc", *SAME_BITS, *STRICT, "-fopenmp", "main.c", "-o", "fast"], folder)
    else:
        assert program.build("--pragmacc-strict", *STRICT).stderr == ""
    return program


def column(rows: list[Row], name: str, *, without: str = "") -> set[str]:
    return {row[name] for row in rows if row["task"] != without}


@pytest.mark.parametrize("way", ["gcc", "clang", "rewrite"])
def test_every_kind_runs_every_variant_with_the_same_bits(
    tmp_path: Path, untuned_output: str, way: str
) -> None:
    program = build_kinds(tmp_path, way)
    for variant, target, threads in [("0", "cpu", "2"), ("1", "cpu", "3"), ("2", "serial", "1")]:
        program.choose(f"variant_id = {variant}\n")
        output, rows = program.rows(**FORCED)
        assert output == program.output() == untuned_output
        assert sorted(row["task"] for row in rows) == sorted(NAMES)
        assert [column(rows, key) for key in ("variant", "target", "fallbacks")] == [
            {variant},
            {target},
            {"0"},
        ]
        assert column(rows, "threads", without="fib") == {threads}
    program.choose("variant_id = auto\n")
    output, rows = program.rows()
    assert output == untuned_output
    assert {(row["task"], row["variant"]) for row in rows} == {(name, id_) for name in NAMES for id_ in "012"}
    calls = {name: sum(int(row["calls"]) for row in rows if row["task"] == name) for name in NAMES}
    assert calls == dict.fromkeys(NAMES, 12) | {"there+back": 400}


TIME_LOOP = """\
static double a[300][300], b[300][300];
int main(void) {
#pragma amt pipeline name(steps)
  for (int t = 0; t < 12; t++) {
#pragma amt stencil name(there)
    for (int j = 1; j < 299; j++)
      for (int i = 1; i < 299; i++) b[j][i] = a[j - 1][i] + a[j + 1][i];
    BETWEEN;
#pragma amt stencil name(back)
    for (int j = 1; j < 299; j++)
      for (int i = 1; i < 299; i++) a[j][i] = b[j][i - 1] + b[j][i + 1];
  }
  return 0;
}
"""


def summary(program: TunedProgram, crt: str) -> set[tuple[str, ...]]:
    program.choose(crt)
    return {(row["task"], row["variant"], row["threads"]) for row in program.rows()[1]}


def drains(program: TunedProgram) -> int:
    program.output(PRAGMACC_TRACE="trace.json")
    return (program.folder / "trace.json").read_text().count('"cat":"group"')


def test_a_group_takes_keys_from_its_loops(tmp_path: Path) -> None:
    params = "[there 0]\n[there 4]\nthreads = 3\n[back 0]\n[back 7]\nthreads = 4\ntime_tile = 3\n"
    program = TunedProgram(tmp_path, TIME_LOOP, params)
    program.build("-DBETWEEN=")
    assert (summary(program, ""), drains(program)) == ({("steps", "0", "2")}, 1)
    assert (summary(program, "[back]\nvariant_id = 7\n"), drains(program)) == ({("steps", "0", "4")}, 4)
    assert summary(program, "variant_id = 7\n[there]\nvariant_id = 4\n") == {("steps", "4", "3")}


def test_a_pipeline_that_forms_no_group_hands_its_variants_to_its_loops(tmp_path: Path) -> None:
    program = TunedProgram(
        tmp_path, "int puts(const char *);\n" + TIME_LOOP, "[steps 0]\n[steps 1]\nthreads = 3\n"
    )
    program.build('-DBETWEEN=puts("")')
    assert summary(program, "[steps]\nvariant_id = 1\n") == {("there", "1", "3"), ("back", "1", "3")}


def test_a_variant_overrides_clauses_and_the_command_line(tmp_path: Path) -> None:
    params = "[fill 3]\n[fill 5]\ntarget = cpu\n[fill 8]\ntarget = cpu\nthreads = 3\n"
    params += "[fill 9]\ntarget = cpu\ntile = 50000\n"
    program = TunedProgram(tmp_path, SMALL.replace("name(fill)", "name(fill) threads(4)"), params)
    program.build("--pragmacc-target=serial")
    assert summary(program, "") == {("fill", "3", "1")}
    for variant, threads in [("5", "4"), ("8", "3"), ("9", "1")]:
        assert summary(program, f"variant_id = {variant}") == {("fill", variant, threads)}
    program.choose("variant_id = 8")
    assert [(row["target"], row["threads"]) for row in program.rows(PRAGMACC_TARGET="serial")[1]] == [
        ("serial", "1")
    ]


def test_a_fallback_counts_under_the_chosen_variant(tmp_path: Path) -> None:
    source = """\
static void copy(int n, double *to, const double *from) {
#pragma amt map name(copy)
  for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}
static double a[100];
int main(void) { copy(50, a + 1, a); copy(50, a + 50, a); return a[99] != 50; }
"""
    program = TunedProgram(tmp_path, source, "[copy 1]\n[copy 2]\nunroll = 2\n")
    program.build()
    program.choose("variant_id = 2")
    assert [(row["variant"], row["calls"], row["fallbacks"]) for row in program.rows()[1]] == [
        ("2", "2", "1")
    ]


def test_verify_checks_the_chosen_variant(tmp_path: Path) -> None:
    program = TunedProgram(tmp_path, SMALL, "[fill 0]\n[fill 1]\nthreads = 3\nunroll = 2\n")
    program.build("--pragmacc-verify")
    assert summary(program, "variant_id = 1") == {("fill", "1", "3")}


TRIAD = """\
void triad(int n, double s, double *a, const double *b) {
#pragma amt map name(triad)
  for (int i = 0; i < n; i++) a[i] = a[i] + s * b[i];
}
"""
FORMS = ["vectorsize = 1", "vectorsize = 2", "vectorsize = 4", "vectorsize = 8", "vectorsize = 4\nunroll = 8"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86-64 instructions")
def test_vector_sizes_and_unrolling_change_the_instructions(tmp_path: Path, compiler: str) -> None:
    params = "".join(f"[triad {number}]\n{keys}\n" for number, keys in enumerate(FORMS))
    TunedProgram(tmp_path, TRIAD, params, compiler).build("-O2", "-c", output="main.o")
    listing = run(["objdump", "--disassemble", "--no-show-raw-insn", "main.o"], tmp_path).stdout
    leaves = dict(re.findall(r"^\w+ <\S+_form(\d_\w+)>:\n((?:.+\n)+)", listing, re.M))

    def products(leaf: str) -> list[str]:
        return re.findall(r"mulpd\s.*%([xyz])mm\d+$", leaves[leaf], re.M)

    assert products("0_BASE") == []
    assert "0_AVX2" not in leaves
    assert set(products("1_AVX2")) == {"x"}
    assert "y" in products("2_AVX2")
    assert "z" in products("3_AVX512")
    assert products("4_AVX2").count("y") >= max(8, 2 * products("2_AVX2").count("y"))
    assert not re.search(r"vfn?m(add|sub)", listing)


AWKWARD = """\
#define unroll 7
#define disable 1
#define vectorize_width 3
#define GCC 1
double sin(double);
void walk(int n, float *a, const int *k) {
  int i;
#pragma amt map name(walk)
  for (i = 0; i < n; i++) {
    int m = 0;
    while (m < k[i] && m < 3) m++;
    do m++; while (m < 2);
    if (m < 5) goto next;
    a[i] = (float)m + unroll;
  next:;
  }
#pragma amt map name(walk)
  for (i = 0; i < n; i++) a[i] += (float)sin(a[i]) + disable;
}
"""


def test_hints_upset_no_macro_and_no_warning(tmp_path: Path, compiler: str) -> None:
    params = "[walk 0]\nunroll = 3\nvectorsize = 4\n[walk 1]\nvectorsize = 1\nunroll = 2\n"
    program = TunedProgram(tmp_path, AWKWARD, params, compiler)
    assert program.build("--pragmacc-strict", "-std=c89", *STRICT, "-c").stderr == ""
    run([PRAGMACC, "rewrite", "--strict", "--tuned-params=params.ini", "main.c"], tmp_path)
    assert run([compiler, "-std=c89", *STRICT, "-c", "main.c"], tmp_path).stderr == ""
    assert "_form0_" in run(["nm", "main.o"], tmp_path).stdout
