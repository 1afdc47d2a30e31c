"""The CUDA target on the stand-in toolkit: where loops run, and what happens when CUDA fails."""

import re
import shutil
from pathlib import Path

import pytest

from tests.runtime.offload.built import FLAGS, FORCE, HEAT3D, RELAX, Built, build
from tests.support.commands import SAME_BITS, Command, attempt, run
from tests.support.paths import PRAGMACC, ROOT, STANDIN_TOOLKIT
from tests.support.remote import TARGET_VARIABLES

CASES = ROOT / "tests/programs/targets"
STANDIN = TARGET_VARIABLES["cuda"]
NO_TOOLKIT = {"CUDA_HOME": "/nowhere"}


@pytest.fixture(scope="module")
def relax(tmp_path_factory: pytest.TempPathFactory) -> Built:
    return build(tmp_path_factory.mktemp("relax"), "cuda", RELAX)


def test_a_row_that_does_not_fit_stays_on_the_processor(relax: Built) -> None:
    relax.check(20, 3, PRAGMACC_MEMORY="200", **FORCE)
    assert relax.targets() == {"cpu"}


def test_small_loops_stay_on_the_processor(relax: Built) -> None:
    assert not relax.calls(40, 100), "CUDA was started for nothing"
    assert relax.targets() == {"cpu"}


def test_a_large_sum_of_the_hosts_data_stays_there(relax: Built) -> None:
    assert not relax.calls(40000, 0)
    assert relax.targets() == {"cpu"}


def test_a_long_time_loop_goes_and_a_short_one_stays(tmp_path: Path) -> None:
    """A loop with a resident temporary goes in any case, and opens the device."""
    source = tmp_path / "warm.c"
    first = "static int w[40];\n#pragma amt pipeline resident(w) temporary(w)\n{\n"
    first += "#pragma amt map\nfor (int i = 0; i < 40; i++) w[i] = i;\n"
    first += "#pragma amt map\nfor (int i = 0; i < 40; i++) v[0][i] = w[39 - i];\n}"
    source.write_text(
        RELAX.read_text().replace("unsigned long hash = 0;", f"{first}\nunsigned long hash = 0;")
    )
    built = build(tmp_path, "cuda", source)
    built.check(1500, 1, OMP_NUM_THREADS="2")
    assert built.targets("sweep") == {"cpu"}
    built.check(1500, 12, OMP_NUM_THREADS="2")
    assert built.targets("sweep") == {"cpu", "cuda"}


def test_data_that_return_in_each_step_are_sent_ever_more_rarely(tmp_path: Path) -> None:
    built = build(tmp_path, "cuda", RELAX.with_name("shuttle.c"))
    built.check(100000, 8000, OMP_NUM_THREADS="2")
    calls = {row["target"]: int(row["calls"]) for row in built.rows("fill")}
    assert 0 < calls["cuda"] < 20


@pytest.mark.parametrize(("kernel", "sizes"), [(RELAX, (300, 2)), (HEAT3D.with_name("dot.c"), (70001, 2))])
def test_a_sum_has_the_processors_bits(kernel: Path, sizes: tuple[int, int], tmp_path: Path) -> None:
    built = build(tmp_path, "cuda", kernel)
    outputs = {target: built.attempt(*sizes, PRAGMACC_TARGET=target).stdout for target in ("cpu", "cuda")}
    assert built.targets() == {"cuda"}
    assert outputs["cpu"] == outputs["cuda"] != ""


@pytest.fixture(scope="module")
def folds(tmp_path_factory: pytest.TempPathFactory) -> Built:
    return build(tmp_path_factory.mktemp("folds"), "cuda", RELAX.with_name("folds.c"))


@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 301, 13), (3, 2, 4099), (1, 131, 10007)], ids=str)
def test_reductions_of_any_shape_have_the_processors_bits(folds: Built, shape: tuple[int, ...]) -> None:
    on_device = folds.check(*shape, PRAGMACC_TARGET="cuda").stdout
    assert folds.targets() == {"cuda"}
    assert on_device == folds.check(*shape, PRAGMACC_TARGET="cpu").stdout


def test_an_old_driver_gets_a_message(relax: Built) -> None:
    words = "the CUDA driver is older than the toolkit"
    assert relax.check(40, 3, CUDA_STANDIN_DRIVER="12040", **FORCE).stderr.count(words) == 1
    assert relax.targets() == {"cpu"}
    finished = relax.attempt(40, 3, CUDA_STANDIN_DRIVER="12040", PRAGMACC_TARGET="cuda")
    assert (finished.status, finished.stderr.count(words)) == (1, 1)


def test_an_older_exit_handler_sees_resident_data(tmp_path: Path) -> None:
    (tmp_path / "leaves.c").write_text(
        "#include <stdio.h>\n#include <stdlib.h>\nstatic double a[999];\n"
        "static void fill(void) {\n#pragma amt map\n  for (int i = 0; i < 999; i++) a[i] += i;\n}\n"
        'static void report(void) { fill(), printf("%g\\n", a[998]); }\n'
        "static void (*volatile leave)(int) = exit;\n"
        "int main(void) {\n  atexit(report);\n#pragma amt pipeline resident(a)\n  { fill(); leave(0); }\n}\n"
    )
    built = build(tmp_path, "cuda", tmp_path / "leaves.c")
    for env in (FORCE, {"PRAGMACC_TARGET": "cuda"}):
        built.check(**env)
        assert "cuda" in built.targets()


def test_flags_for_nvcc_come_from_the_command_line(tmp_path: Path) -> None:
    line: Command = [PRAGMACC, "--pragmacc-target=cuda", "--pragmacc-nvcc-flags=-lineinfo -unheard-of 1"]
    assert "Unknown option '-unheard-of'" in run([*line, "-c", RELAX], tmp_path, STANDIN).stderr


def test_without_a_device_the_processor_runs(relax: Built) -> None:
    assert not relax.check(40, 3, CUDA_STANDIN_DEVICES="0", **FORCE).stderr
    assert relax.targets() == {"cpu"}


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"PRAGMACC_TARGET": "cuda", "CUDA_STANDIN_DEVICES": "0"}, "PRAGMACC_TARGET=cuda"),
        ({"PRAGMACC_TARGET": "mpi"}, "no loop of this program was built for that target"),
    ],
)
def test_a_named_target_that_cannot_run_ends_the_program(
    relax: Built, env: dict[str, str], words: str
) -> None:
    finished = relax.attempt(40, 3, **env)
    assert (finished.status, finished.stdout) == (1, "")
    assert words in finished.stderr


@pytest.mark.parametrize("target", ["cuda", "cpu", "serial"])
def test_the_variable_picks_the_target(relax: Built, target: str) -> None:
    relax.check(40, 3, PRAGMACC_TARGET=target)
    assert relax.targets() == {target}


def test_each_local_rank_takes_its_own_device(relax: Built) -> None:
    log = relax.calls(10, 1, **FORCE, CUDA_STANDIN_DEVICES="3", OMPI_COMM_WORLD_LOCAL_RANK="5")
    assert set(re.findall(r"(?:cudaMalloc|cudaLaunchKernel) device=(\d)", log)) == {"2"}


def test_the_program_keeps_the_device_that_it_chose(tmp_path: Path) -> None:
    (tmp_path / "own.c").write_text(
        "int cudaSetDevice(int), cudaGetDevice(int *);\nstatic int a[99];\n"
        "int main(void) {\n  int now = 0;\n  for (int device = 1; device < 3; device++) {\n"
        "    cudaSetDevice(device);\n#pragma amt map\n    for (int i = 0; i < 99; i++) a[i] += i;\n"
        "    if (cudaGetDevice(&now) || now != device) return 1;\n  }\n  return a[5] != 10;\n}\n"
    )
    run([PRAGMACC, "--pragmacc-target=cuda", "own.c", "-o", "fast"], tmp_path, STANDIN)
    built = Built(tmp_path, "cuda")
    assert built.attempt(CUDA_STANDIN_DEVICES="3", **FORCE).status == 0
    assert built.targets() == {"cuda"}


def test_a_large_array_in_the_body_keeps_the_loop_on_the_host(tmp_path: Path) -> None:
    (tmp_path / "large.c").write_text(
        "void f(int n, double *a) {\n#pragma amt map\n  for (int i = 0; i < n; i++) {\n"
        "    double t[50000];\n    for (int k = 0; k < 50000; k++) t[k] = k * i;\n"
        "    a[i] = t[i % 7];\n  }\n}\n"
    )
    explained = run([PRAGMACC, "explain", "--target=cuda", "large.c"], tmp_path)
    assert "too large for each of the device's threads" in explained.stderr


def test_no_failure_gives_a_wrong_result(relax: Built) -> None:
    want = run(["./plain", "12", "2"], relax.folder).stdout.splitlines()[0]
    outcomes = set()
    for call in range(1, len(relax.calls(12, 2, **FORCE).splitlines()) + 1):
        for code in ("", ":719"):
            finished = relax.attempt(12, 2, CUDA_STANDIN_FAIL=f"any:{call}{code}", **FORCE)
            outcomes.add(finished.status == 0)
            if finished.status == 0:
                assert finished.stdout.splitlines()[0] == want, str(finished)
            else:
                assert "pragmacc: error" in finished.stderr, str(finished)
                assert not finished.stdout
    assert outcomes == {True, False}


def test_the_block_clause_shapes_the_launch(tmp_path: Path) -> None:
    built = build(tmp_path, "cuda", RELAX, "-DCLAUSES=block(8, 3)")
    assert re.search(r"block=8\D3\D1\b", built.calls(30, 1, **FORCE))


def test_a_clause_gives_an_object_its_target(tmp_path: Path) -> None:
    run([PRAGMACC, *FLAGS, "-flto", "-DCLAUSES=target(cuda)", "-c", RELAX], tmp_path, STANDIN)
    assert [path.name for path in tmp_path.iterdir()] == ["relax.o"]
    run([PRAGMACC, "-flto", "relax.o", "-o", "fast"], tmp_path, STANDIN)
    run(["cc", *FLAGS, "-w", RELAX, "-o", "plain"], tmp_path)
    built = Built(tmp_path, "cuda")
    built.check(30, 3, **FORCE)
    assert (built.targets("sweep"), built.targets("sum")) == ({"cuda"}, {"cpu"})


def test_a_missing_toolkit_is_a_warning_or_under_strict_an_error(tmp_path: Path) -> None:
    line: Command = [PRAGMACC, "--pragmacc-target=cuda", RELAX, "-o", "fast"]
    assert re.search("warning: .*there is no nvcc", run(line, tmp_path, NO_TOOLKIT).stderr)
    assert run(["./fast", "9", "2"], tmp_path, FORCE).stdout
    assert attempt([*line, "--pragmacc-strict"], tmp_path, NO_TOOLKIT).status == 1
    assert not (tmp_path / "fast").exists()


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("a[i] = (long double)a[i] / 3;", "a type that the device lacks"),
        ("a[i] = (_Complex double)a[i] * (_Complex double)b[i];", "complex arithmetic"),
        ("double w[n]; w[0] = i; a[i] = w[0];", "a variable-length array"),
        ("a[i] = elsewhere(i);", "the device has no 'elsewhere'"),
        ("(i % 2 ? a : b)[i] = 1;", "either of two arrays"),
    ],
)
def test_a_loop_that_cannot_go_says_why(statement: str, reason: str, tmp_path: Path) -> None:
    head = (
        "int elsewhere(int) __attribute__((const));\nvoid f(int n, double *a, double *b) {\n#pragma amt map"
    )
    (tmp_path / "f.c").write_text(f"{head}\nfor (int i = 0; i < n; i++) {{ {statement} }}\n}}\n")
    messages = run([PRAGMACC, "--pragmacc-target=cuda", "-c", "f.c"], tmp_path, NO_TOOLKIT).stderr
    assert re.search(
        f"f.c:4:\\d+: warning: 'amt map' runs on the processor, not on the GPU: .*{reason}", messages
    )


def test_explain_shows_kernels_and_moves(tmp_path: Path) -> None:
    text = run([PRAGMACC, "explain", "--target=cuda", CASES / "columns-with-levels.c"], tmp_path).stdout
    assert re.search(
        r"merges +levels into one loop.*\n +kernel +threads over i, j; \d vertical neighbours in", text
    )
    assert re.search(r"moves in +.*\bw\b.*\n +moves out +c\b", text)


def test_verify_compares_the_device_with_the_original(tmp_path: Path) -> None:
    built = build(tmp_path, "cuda", RELAX, "--pragmacc-verify")
    built.check(20, 2, **FORCE)
    assert built.targets() == {"cuda"}


def test_a_rewritten_file_uses_its_kernels_when_told_to(tmp_path: Path) -> None:
    shutil.copy(RELAX, tmp_path)
    run([PRAGMACC, "rewrite", "--target=cuda", "relax.c"], tmp_path)
    run(["cc", *SAME_BITS, "-Wall", "-Wextra", "-Werror", "relax.c", "-o", "plain"], tmp_path)
    run(["cc", *SAME_BITS, "-DPRAGMACC_CUDA", "-c", "relax.c"], tmp_path)
    built = Built(tmp_path, "cuda")
    has_fma = "fma" in Path("/proc/cpuinfo").read_text()
    for fmad, target in (("false", "cuda"), ("true", "cpu" if has_fma else "cuda")):
        nvcc: Command = [STANDIN_TOOLKIT / "bin/nvcc", "-std=c++17", "-O2", f"--fmad={fmad}"]
        run([*nvcc, "relax.cu", "relax.o", "-o", "fast"], tmp_path)
        assert ("--fmad=false" in built.check(30, 3, **FORCE).stderr) == (target == "cpu")
        assert built.targets() == {target}


@pytest.mark.share(2)
@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc on PATH")
@pytest.mark.parametrize(
    "case",
    [
        "names-and-types-of-cxx",
        "private-arrays",
        "products",
        "ordered-folds",
        "wavefronts",
        "members-of-results",
    ],
)
def test_the_real_nvcc_compiles_and_links(case: str, tmp_path: Path) -> None:
    built = build(tmp_path, "cuda", CASES / f"{case}.c", CUDA_HOME="")
    assert b"pragmacc_multiply_add" in (tmp_path / "fast").read_bytes()
    built.check(**FORCE)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc on PATH")
def test_rewritten_files_build_with_the_real_nvcc_as_the_manual_says(tmp_path: Path) -> None:
    shutil.copy(RELAX, tmp_path / "heat.c")
    run(["cc", *SAME_BITS, "heat.c", "-o", "plain"], tmp_path)
    run([PRAGMACC, "rewrite", "--target=cuda", "heat.c"], tmp_path)
    row = next(line for line in (ROOT / "docs/targets.md").read_text().splitlines() if "heat.cu -o" in line)
    toolkit = {"CUDA_HOME": str(Path(shutil.which("nvcc") or "").resolve().parents[1])}
    for command in re.findall(r"`(.*?)`", row.split("|")[2]):
        run(["sh", "-c", command], tmp_path, toolkit)
    assert run(["./a.out", "30", "3"], tmp_path).stdout == run(["./plain", "30", "3"], tmp_path).stdout


def test_device_code_has_no_case_ranges(tmp_path: Path) -> None:
    """The stand-in's compiler gets them right, but nvcc does not."""
    build(tmp_path, "cuda", CASES / "case-ranges.c", "--pragmacc-keep=kept").check(**FORCE)
    code = next((tmp_path / "kept").rglob("*.cu")).read_text()
    assert "case " in code and "..." not in code


def test_functions_that_call_each_other_stay_on_the_processor(tmp_path: Path) -> None:
    (tmp_path / "mutual.c").write_text(
        "static int even(int k);\n"
        "static int odd(int k) { return k ? even(k - 1) : 0; }\n"
        "static int even(int k) { return k ? odd(k - 1) : 1; }\n"
        "void parity(int n, int *a) {\n#pragma amt map\n  for (int i = 0; i < n; i++) a[i] = even(i);\n}\n"
    )
    assert "calls itself" in run([PRAGMACC, "explain", "--target=cuda", "mutual.c"], tmp_path).stdout
