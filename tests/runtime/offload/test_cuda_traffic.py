"""What the CUDA target moves, and how many calls of CUDA that takes, on the stand-in toolkit."""

import re
from pathlib import Path

import pytest

from tests.runtime.offload.built import FORCE, HEAT3D, LAYOUTS, RELAX, Built, build
from tests.support.commands import run
from tests.support.paths import PRAGMACC
from tests.support.remote import TARGET_VARIABLES

ROW_BYTES = 64 * 8
SMALL_RESULTS = 1024
ON_GPU = {"PRAGMACC_TARGET": "cuda"}
KERNELS = """
void begin(int n, double *a) {
#pragma amt enter resident(a[0:n])
}
void step(int n, double *a) {
#pragma amt map
  for (int i = 0; i < n; i++) a[i] = 0.5 * a[i] + i;
}
void end(int n, double *a) {
#pragma amt exit resident(a[0:n])
}
"""
DRIVER = """
program driver
  use iso_c_binding
  interface
    subroutine on_field(n, a) bind(c)
      import
      integer(c_int), value :: n
      real(c_double) :: a(*)
    end
  end interface
  procedure(on_field), bind(c) :: begin, step, end
  real(c_double) :: a(10000) = 1
  integer :: round, t
  do round = 1, 2
    call begin(size(a), a)
    do t = 1, 20
      call step(size(a), a)
    end do
    call end(size(a), a)
    a(7) = a(7) + sum(a)
  end do
  print *, sum(a)
end
"""


@pytest.fixture(scope="module")
def relax(tmp_path_factory: pytest.TempPathFactory) -> Built:
    return build(tmp_path_factory.mktemp("relax"), "cuda", RELAX)


@pytest.fixture(scope="module")
def heat3d(tmp_path_factory: pytest.TempPathFactory) -> Built:
    return build(tmp_path_factory.mktemp("heat3d"), "cuda", HEAT3D)


def moved_in_steps(built: Built, *sizes: int | str) -> list[int]:
    moved = []
    for steps in (4, 12):
        built.check(*sizes, steps, **FORCE)
        assert built.targets() == {"cuda"}
        moved.append(built.bytes_moved())
    return moved


@pytest.mark.parametrize("kernel", [HEAT3D, HEAT3D.with_name("vadv.c")], ids=lambda path: path.stem)
def test_nothing_moves_in_a_time_loop(kernel: Path, tmp_path: Path) -> None:
    few, many = moved_in_steps(build(tmp_path, "cuda", kernel), 12, 12, 12)
    assert 0 < few == many


def test_nor_with_index_lists_row_pointers_or_scatter_add(tmp_path: Path) -> None:
    built = build(tmp_path, "cuda", LAYOUTS)
    for layout in ("list", "rows", "scatter"):
        few, many = moved_in_steps(built, layout, 40)
        assert 0 < few == many, layout


def test_printing_moves_nothing(relax: Built) -> None:
    relax.check(40, 9, **FORCE)
    silent = relax.bytes_moved()
    relax.check(40, 9, "print", **FORCE)
    assert relax.bytes_moved() == silent


def test_only_what_is_read_goes_and_only_what_is_written_returns(relax: Built) -> None:
    relax.check(100, 1, **FORCE)
    assert 98 * (2 * ROW_BYTES - 8) <= relax.bytes_moved("sweep") <= 2 * 100 * ROW_BYTES


def test_a_grid_with_short_rows_takes_a_few_pinned_copies(heat3d: Built) -> None:
    log = heat3d.calls(40, 40, 40, 6, **ON_GPU)
    copies = re.findall(r"cudaMemcpy.* from=(\w+) to=(\w+)", log)
    assert 0 < len(copies) + log.count("block=32,4,1") < 12
    assert not any("host" in sides for sides in copies)


def test_a_repeated_step_is_replayed_as_a_graph(relax: Built) -> None:
    few, many = (relax.calls(10, 3 + 16 * batches, **ON_GPU) for batches in (6, 26))
    assert few.count("cudaLaunchKernel") == many.count("cudaLaunchKernel")
    assert many.count("cudaGraphLaunch") - few.count("cudaGraphLaunch") == 20
    assert few.count("Synchronize") == many.count("Synchronize")


def test_a_step_stays_right_if_graphs_cannot_be_made(relax: Built) -> None:
    for call in ("cudaStreamBeginCapture", "cudaStreamEndCapture", "cudaGraphInstantiateWithFlags"):
        assert "cudaGraphLaunch" not in relax.calls(10, 100, CUDA_STANDIN_FAIL=f"{call}:1+", **ON_GPU)
        assert relax.targets() == {"cuda"}


def test_sweeps_are_tiled_in_time_only_beyond_the_cache(heat3d: Built) -> None:
    def graph_sizes(cache: str) -> set[str]:
        return set(
            re.findall(r"nodes=(\d+)", heat3d.calls(6, 6, 400, 200, CUDA_STANDIN_CACHE=cache, **ON_GPU))
        )

    assert len(graph_sizes("40M")) == 1
    assert len(graph_sizes("100K")) == 2, "both the plain and the tiled graph are tried"


def test_device_memory_is_used_again(tmp_path: Path) -> None:
    (tmp_path / "calls.c").write_text(
        "#include <stdio.h>\n#include <stdlib.h>\n"
        "static void fill(int n, double *a) {\n#pragma amt map\n"
        "  for (int i = 0; i < n; i++) a[i] = n + i;\n}\n"
        "static void (*volatile unseen)(int, double *) = fill;\n"
        "int main(int argc, char **argv) {\n  double sum = 0, *all = calloc(1000000, 8);\n"
        "  for (int call = 0; call < atoi(argv[1]); call++) {\n"
        "    unseen(1000, all + 1100 * call);\n    sum += all[1100 * call + 9];\n  }\n"
        '  printf("%g\\n", sum);\n}\n'
    )
    built = build(tmp_path, "cuda", tmp_path / "calls.c")
    few, many = (built.calls(calls, **ON_GPU).count("cudaMalloc") for calls in (500, 800))
    assert many - few < 20


def test_data_larger_than_the_memory_are_streamed(relax: Built) -> None:
    whole = relax.check(200, 3, **FORCE).stdout
    for limit in ({"PRAGMACC_MEMORY": "40K"}, {"CUDA_STANDIN_MEMORY": "40K"}):
        sizes = re.findall(r"cudaMalloc .*bytes=(\d+)", relax.calls(200, 3, **FORCE, **limit))
        assert max(map(int, sizes)) <= 40 << 10
        assert relax.targets() == {"cuda"}
        assert relax.check(200, 3, **FORCE, **limit).stdout == whole, "slabs changed a sum"


def test_a_field_stays_between_the_calls_of_a_fortran_driver(tmp_path: Path) -> None:
    (tmp_path / "kernels.c").write_text(KERNELS)
    (tmp_path / "driver.f90").write_text(DRIVER)
    run(["gfortran", "-w", "driver.f90", "kernels.c", "-o", "plain"], tmp_path)
    toolkit = TARGET_VARIABLES["cuda"]
    run([PRAGMACC, "--pragmacc-target=cuda", "-c", "kernels.c"], tmp_path, toolkit)
    libraries = run([PRAGMACC, "libs", "--target=cuda"], tmp_path, toolkit).stdout.split()
    run(["gfortran", "driver.f90", "kernels.o", *libraries, "-o", "fast"], tmp_path)
    built = Built(tmp_path, "cuda")
    built.check(**FORCE)
    assert built.targets() == {"cuda"}
    assert built.bytes_moved() <= 4 * 80000 + SMALL_RESULTS


def test_explain_lists_what_a_step_moves(tmp_path: Path) -> None:
    def moves(statement: str) -> list[str]:
        source = RELAX.read_text().replace("    if (exits &&", f"    {statement}\n    if (0 &&")
        (tmp_path / "relax.c").write_text(
            "void save(void *);\n" + re.sub(r"    if \((0|aborts).*\n", "", source)
        )
        text = run([PRAGMACC, "explain", "--target=cuda", "relax.c"], tmp_path).stdout
        return re.findall(r"moves +((?:to the host|nothing).*)", text)[:1]

    assert moves("") == ["nothing to the host until the group ends"]
    assert moves("sum += u[1][1];") == ["to the host: the element 'u[1][1]', which the host reads (line 32)"]
    assert moves("save(u);") == ["to the host: all data that are not resident, after each loop"]


def test_suggest_lets_data_stay_across_a_timer_in_another_file(tmp_path: Path) -> None:
    (tmp_path / "timer.c").write_text("#include <time.h>\ndouble timer(void) { return (double)clock(); }\n")
    (tmp_path / "main.c").write_text(
        "#include <stdio.h>\n#include <stdlib.h>\ndouble timer(void);\nstatic double a[90000];\n"
        "int main(int argc, char **argv) {\n  int steps = atoi(argv[1]);\n  double spent = 0;\n"
        "  for (int t = 0; t < steps; t++) {\n    spent -= timer();\n"
        "    for (int i = 0; i < 90000; i++) a[i] = 0.5 * a[i] + i;\n    spent += timer();\n  }\n"
        '  printf("%g %d\\n", a[7], spent < 0);\n}\n'
    )
    run(["cc", "main.c", "timer.c", "-o", "plain"], tmp_path)
    run([PRAGMACC, "suggest", "--apply", "main.c", "timer.c"], tmp_path)
    for line in (["-c", "timer.c"], ["main.c", "timer.o", "-o", "fast"]):
        run([PRAGMACC, "--pragmacc-target=cuda", *line], tmp_path, TARGET_VARIABLES["cuda"])
    few, many = moved_in_steps(Built(tmp_path, "cuda"))
    assert 0 < few == many
