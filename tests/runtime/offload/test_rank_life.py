"""Under mpirun a program's side effects happen once, and it ends as its plain build does."""

import shlex
import shutil
from pathlib import Path

import pytest

from tests.runtime.offload.built import FORCE, RELAX, Built, build
from tests.support.commands import Command, attempt, run
from tests.support.paths import PRAGMACC
from tests.support.remote import TARGET_VARIABLES, mpirun

OPEN_MPI = {**TARGET_VARIABLES["mpi"], **FORCE, "OMP_NUM_THREADS": "1"}
FOR_MPI: Command = [PRAGMACC, "--pragmacc-target=mpi"]
ENDINGS = RELAX.with_name("endings.c")
OFTEN = ["_exit", "execlp", "pthread_exit"]
SELDOM = [
    *["return", "_Exit", "quick_exit", "signal", "sigwait", "execle", "failed exec", "system", "fork"],
    *["vfork", "thread's exit", "thread's _exit", "execvpe", "failed search", "script"],
]
HELLO = '#include <stdio.h>\nint main(void) { return puts("once") < 0; }\n'
BANNER = '#include <stdio.h>\n__attribute__((constructor)) void banner(void) { puts("banner"); fflush(0); }\n'
SWEEP = """
double sweep(int n, double *a) {
#pragma amt map
  for (int i = 0; i < n; i++) a[i] = i;
  return a[n - 1];
}
"""
CALLER = """
#include <stdio.h>
double sweep(int, double *), a[3000];
int main(void) { return printf("%g\\n", sweep(3000, a)) < 0; }
"""


@pytest.fixture(scope="module")
def endings(tmp_path_factory: pytest.TempPathFactory) -> Built:
    return build(tmp_path_factory.mktemp("endings"), "mpi", ENDINGS, "-w")


def output_on_ranks(folder: Path, program: str = "./fast") -> str:
    return run([*mpirun(2), program], folder, {**OPEN_MPI, "PRAGMACC_PROFILE": "profile.csv"}).stdout


def write(folder: Path, **sources: str) -> None:
    for name, text in sources.items():
        (folder / f"{name}.c").write_text(text)


@pytest.mark.parametrize("how", [*OFTEN, *(pytest.param(how, marks=pytest.mark.share(4)) for how in SELDOM)])
def test_every_ending_is_the_plain_builds(endings: Built, how: str) -> None:
    plain = attempt(["./plain", how], endings.folder)
    fast = endings.attempt(how, launcher=mpirun(2), **FORCE)
    status = plain.status if plain.status >= 0 else 128 - plain.status
    assert (fast.status, fast.stdout) == (status, plain.stdout), str(fast)


def test_a_signal_handler_ends_the_job_in_the_middle_of_a_loop(endings: Built) -> None:
    """It may have interrupted MPI itself, and then the launcher's status is not the program's."""
    plain = attempt(["./plain", "handler's _exit"], endings.folder)
    fast = endings.attempt("handler's _exit", launcher=mpirun(2), **FORCE)
    assert fast.status in (plain.status, 1) and fast.stdout == plain.stdout, str(fast)


def test_rank_0_reads_the_input_and_the_ranks_work(endings: Built) -> None:
    line = ["sh", "-c", 'echo 42 | "$@" input 9', "sh"]
    plain = attempt([*line, "./plain"], endings.folder)
    fast = endings.attempt(launcher=[*line, *mpirun(2)], **FORCE)
    assert (fast.status, fast.stdout) == (9, plain.stdout), str(fast)
    assert "read 42" in fast.stdout
    assert "mpi" in endings.targets()


@pytest.mark.parametrize("variable", ["PMI_ID", "PMI_RANK", "PMIX_RANK", "OMPI_COMM_WORLD_RANK"])
def test_a_program_with_no_annotation_runs_on_rank_0(tmp_path: Path, variable: str) -> None:
    write(tmp_path, hello=HELLO)
    run([*FOR_MPI, "hello.c", "-o", "fast"], tmp_path)
    outputs = [run(["./fast"], tmp_path, env).stdout for env in ({}, {variable: "0"}, {variable: "1"})]
    assert outputs == ["once\n", "once\n", ""]


def test_another_driver_links_a_program_and_a_library_with_the_same_words(tmp_path: Path) -> None:
    write(tmp_path, banner=BANNER, sweep=SWEEP)
    (tmp_path / "main.cc").write_text(
        '#include <cstdio>\nstatic int greeted = puts("static") + fflush(0);\n'
        + CALLER.replace("double sweep(int, double *), ", 'extern "C" double sweep(int, double *);\ndouble ')
    )
    libraries = shlex.split(run([PRAGMACC, "libs", "--target=mpi"], tmp_path).stdout)
    run([*FOR_MPI, "-fPIC", "-c", "sweep.c", "banner.c"], tmp_path)
    run(["cc", "-shared", "sweep.o", "banner.o", *libraries, "-o", "libsweep.so"], tmp_path)
    run(["g++", "main.cc", "./libsweep.so", *libraries, "-o", "fast"], tmp_path)
    assert output_on_ranks(tmp_path) == "banner\nstatic\n2999\n"
    assert Built(tmp_path, "mpi").targets() == {"mpi"}


def test_an_archive_names_the_target_for_the_link(tmp_path: Path) -> None:
    write(tmp_path, banner=BANNER, sweep=SWEEP, main=CALLER)
    run([*FOR_MPI, "-c", "sweep.c"], tmp_path)
    run(["ar", "rc", "libsweep.a", "sweep.o"], tmp_path)
    run(["cc", "-shared", "-fPIC", "banner.c", "-o", "libbanner.so"], tmp_path)
    line = ["-no-pie", "main.c", "-L.", "-lsweep", "-Wl,--no-as-needed", "./libbanner.so", "-o", "fast"]
    run([PRAGMACC, *line], tmp_path)
    assert output_on_ranks(tmp_path) == "banner\n2999\n"
    assert Built(tmp_path, "mpi").targets() == {"mpi"}


@pytest.mark.share(2)
@pytest.mark.parametrize("flags", [["-DPRAGMACC_MPI", "-fopenmp"], []], ids=["with ranks", "without"])
def test_a_rewritten_program_runs_once(tmp_path: Path, flags: list[str]) -> None:
    shutil.copy(ENDINGS, tmp_path)
    run(["cc", "-w", ENDINGS, "-o", "plain"], tmp_path)
    run([PRAGMACC, "rewrite", "--target=mpi", ENDINGS.name], tmp_path)
    run(["mpicc", *flags, "pragmacc_mpi.c", ENDINGS.name, "-o", "fast"], tmp_path)
    fast = Built(tmp_path, "mpi").attempt("_exit", launcher=mpirun(2), **FORCE)
    assert (fast.status, fast.stdout) == (0, run(["./plain", "_exit"], tmp_path).stdout), str(fast)
