"""The MPI target under a real mpirun: where loops run, and what ends a job."""

import re
import shutil
from pathlib import Path

import pytest

from tests.runtime.offload.built import FLAGS, FORCE, HEAT3D, LAYOUTS, RELAX, Built, build
from tests.support.commands import SAME_BITS, attempt, run
from tests.support.outputs import take_profile
from tests.support.paths import PRAGMACC, ROOT
from tests.support.remote import TARGET_VARIABLES, mpirun

OPEN_MPI = TARGET_VARIABLES["mpi"]
ROD = ROOT / "samples/own_mpi/rod.c"


@pytest.fixture(scope="module")
def relax(tmp_path_factory: pytest.TempPathFactory) -> Built:
    return build(tmp_path_factory.mktemp("relax"), "mpi", RELAX)


@pytest.fixture(scope="module")
def heat3d(tmp_path_factory: pytest.TempPathFactory) -> Built:
    return build(tmp_path_factory.mktemp("heat3d"), "mpi", HEAT3D)


def test_a_sum_has_the_same_bits_for_any_ranks(relax: Built) -> None:
    outputs = {relax.check(300, 4, **FORCE).stdout}
    assert relax.targets() == {"cpu"}, "it was not started by mpirun"
    for ranks in (2, 5):
        outputs.add(relax.check(300, 4, launcher=mpirun(ranks), OMP_NUM_THREADS="2", **FORCE).stdout)
        assert relax.targets() == {"mpi"}
    assert len(outputs) == 1


def test_a_program_with_only_deferred_arrays_runs_once(tmp_path: Path) -> None:
    source = tmp_path / "only.c"
    source.write_text(
        "#include <pragmacc.h>\n#include <stdio.h>\n"
        "static int a[__dace_defer];\nstatic size_t a_size[1];\n"
        'int main(void) { dace_write_size(a, 3); a[2] = 5; return printf("%d\\n", a[2]) < 0; }\n'
    )
    run([PRAGMACC, "--pragmacc-target=mpi", source, "-o", "only"], tmp_path)
    assert run([*mpirun(3), "./only"], tmp_path, env=OPEN_MPI).stdout == "5\n"


def test_more_ranks_than_rows(relax: Built) -> None:
    relax.check(4, 5, launcher=mpirun(6), **FORCE)
    assert relax.targets() == {"mpi"}


def test_small_loops_stay_on_rank_0(relax: Built) -> None:
    relax.check(20, 50, launcher=mpirun(2))
    assert (relax.targets(), relax.bytes_moved()) == ({"cpu"}, 0)


@pytest.mark.parametrize(("event", "status"), [("exit", 7), ("abort", 134)])
def test_the_end_of_the_program_ends_the_job(relax: Built, event: str, status: int) -> None:
    assert relax.attempt(40, 9, event, launcher=mpirun(3), **FORCE).status == status


def test_a_worker_with_no_memory_ends_the_job(heat3d: Built) -> None:
    arguments = ["256", "256", "512", "2"]
    limited = ["-np", "1", "sh", "-c", 'ulimit -d 150000; exec "$@"', "sh"]
    finished = heat3d.attempt(*arguments, launcher=[*mpirun(1), "./fast", *arguments, ":", *limited], **FORCE)
    assert finished.status > 0, str(finished)
    assert "a rank cannot get memory for its block" in finished.stderr
    assert not finished.stdout


def test_the_named_target_needs_mpirun(relax: Built) -> None:
    finished = relax.attempt(9, 1, PRAGMACC_TARGET="mpi")
    assert finished.status == 1
    assert "PRAGMACC_TARGET=mpi: the program was not started by mpirun" in finished.stderr


def test_a_rewritten_file_cuts_long_transfers_into_messages(tmp_path: Path) -> None:
    shutil.copy(RELAX, tmp_path)
    run([PRAGMACC, "rewrite", "--target=mpi", "relax.c"], tmp_path)
    strict = [*SAME_BITS, "-Wall", "-Wextra", "-Werror", "relax.c"]
    run(["cc", *strict, "-o", "plain"], tmp_path)
    run(
        [
            "mpicc",
            *strict,
            "pragmacc_mpi.c",
            "-DPRAGMACC_MPI",
            "-DPRAGMACC_LONGEST_MESSAGE=700",
            "-o",
            "fast",
        ],
        tmp_path,
    )
    built = Built(tmp_path, "mpi")
    built.check(50, 7, launcher=mpirun(3), **FORCE)
    assert built.targets() == {"mpi"}


def test_explain_says_what_stays_on_rank_0(tmp_path: Path) -> None:
    explained = run([PRAGMACC, "explain", "--target=mpi", LAYOUTS], tmp_path)
    assert re.search("ranks +blocks of j, i", explained.stdout)
    assert re.search("stays on rank 0 +it adds its terms in order", explained.stdout)


def test_a_pointer_that_only_some_data_load_goes_to_the_ranks(tmp_path: Path) -> None:
    head = "struct grid { int n; double *u; };\nvoid f(struct grid *g, double *out) {\n#pragma amt map\n"
    (tmp_path / "f.c").write_text(
        head + "for (int i = 0; i < g->n; i++) if (out[i] > 0) out[i] = g->u[i];\n}"
    )
    assert "slabs of i" in run([PRAGMACC, "explain", "--target=mpi", "f.c"], tmp_path).stdout


def test_a_program_with_its_own_mpi_is_refused_and_runs_under_cpu(tmp_path: Path) -> None:
    env = {**OPEN_MPI, "PRAGMACC_CC": "mpicc", "OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
    refused = attempt([PRAGMACC, "--pragmacc-target=mpi", ROD, "-o", "fast"], tmp_path, env)
    assert refused.status == 1
    assert re.search(r"rod.c:\d+:\d+: error: this program calls MPI itself", refused.stderr)
    run([PRAGMACC, "--pragmacc-strict", *FLAGS, ROD, "-o", "fast"], tmp_path, env)
    run(["mpicc", *FLAGS, "-w", ROD, "-o", "plain"], tmp_path)
    fast = run([*mpirun(2), "./fast"], tmp_path, {**env, "PRAGMACC_PROFILE": "profile.csv"})
    assert fast.stdout == run([*mpirun(2), "./plain"], tmp_path, env).stdout
    assert any(row.threads == 2 for row in take_profile(tmp_path / "profile.csv"))


def test_own_mpi_in_another_file_is_found_at_run_time(tmp_path: Path) -> None:
    (tmp_path / "main.c").write_text("#include <mpi.h>\nint main(void) { return MPI_Init(0, 0); }\n")
    run([PRAGMACC, "--pragmacc-target=mpi", "-Dmain=unused", "-c", RELAX], tmp_path)
    run([PRAGMACC, "main.c", "relax.o", "-o", "fast"], tmp_path, {"PRAGMACC_CC": "mpicc"})
    finished = Built(tmp_path, "mpi").attempt(launcher=mpirun(2))
    assert finished.status == 1
    assert "this program calls MPI itself" in finished.stderr
