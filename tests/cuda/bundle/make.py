"""Builds the bundle's programs, and packs them. CUDA_HOME or PATH picks the toolkit, as for any build."""

import os
import shlex
import shutil
import tarfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.programs.case import Case, all_cases
from tests.support.commands import SAME_BITS, Command, run
from tests.support.paths import PRAGMACC, ROOT

FILES = Path(__file__).with_name("files")
BENCH = Path(__file__).with_name("bench")
SOURCES = ROOT / "tests/bench/kernels"
KERNELS = ["jacobi2d", "heat3d", "hdiff", "vadv", "dot", "gemm"]
ARCHIVE = "programs.tar.xz"
FLAGS = ["-O2", *SAME_BITS]
WRAPPER: Command = [PRAGMACC, "--pragmacc-target=cuda", "--pragmacc-strict", *FLAGS]

# The arguments of each whole program: a large run, and one that is too small for a GPU.
PROGRAMS = {
    "jacobi2d": ("6000 200", "40 3"),
    "heat3d": ("400 400 400 200", "12 12 12 5"),
    "fdtd2d": ("4000 4000 200", "30 30 4"),
    "hdiff": ("512 512 80 100", "20 20 4 2"),
    "vadv": ("512 512 80 100", "12 12 6 2"),
    "dot": ("60000000 100", "5000 2"),
    "chain": ("30000000 50", "5000 2"),
    "gemm": ("3000", "70"),
    "nw": ("20000 20000 2", "60 50 1"),
}


def cuda_cases() -> list[Case]:
    return [case for case in all_cases() if case.must_run_on("cuda")]


def nvcc(architecture: str) -> Command:
    home = os.environ.get("CUDA_HOME")
    return [
        f"{home}/bin/nvcc" if home else "nvcc",
        "-std=c++17",
        "-O2",
        "--fmad=false",
        f"-arch={architecture}",
    ]


def build_by_rewriting(case: Case, folder: Path, architecture: str) -> None:
    sources, flags = [case.path.name, *case.words("with")], [*FLAGS, *case.words("cflags")]
    run([PRAGMACC, "rewrite", "--target=cuda", "--strict", *sources, "--", *flags], folder, case.env)
    run(["cc", *flags, "-fopenmp", "-DPRAGMACC_CUDA", "-I.", "-c", *sources], folder)
    parts = [*folder.glob("*.o"), *folder.rglob("*.cu")]
    run([*nvcc(architecture), "-I.", *parts, "-Xcompiler", "-fopenmp,-pthread", "-lm", "-o", "fast"], folder)


def add_case(case: Case, number: int, programs: Path, architecture: str) -> None:
    """One in eight has the wrapper's default architectures, and one in eight is rewritten."""
    folder = programs / "cases" / str(case).replace("/", "-")
    line = [*case.words("cflags"), case.path.name, *case.words("with"), "-lm", "-pthread"]
    reference = ["-DREFERENCE"] * len(case.values("reference"))
    folder.mkdir(parents=True)
    with TemporaryDirectory() as name:
        case.copy_to(work := Path(name))
        run(["cc", *FLAGS, "-w", f"-I{ROOT}/include", *reference, *line, "-o", folder / "plain"], work)
        if number % 8 == 1 and "rewrite" not in case.values("skip"):
            build_by_rewriting(case, work, architecture)
        else:
            own = [f"--pragmacc-nvcc-flags=-arch={architecture}"] * (number % 8 != 0)
            run([*WRAPPER, *own, *line, "-o", "fast"], work, case.env)
        run(["strip", "fast", "-o", folder / "fast"], work)
    settings = f"variables=({shlex.join(case.words('env'))})\ntolerance={case.tolerance}\n"
    (folder / "settings").write_text(settings)


def add_kernels(programs: Path, architecture: str) -> None:
    wrapper = [*WRAPPER, f"--pragmacc-nvcc-flags=-arch={architecture}"]
    with TemporaryDirectory() as name:
        work = Path(name)
        for kernel in KERNELS:
            run([*wrapper, f"-Dmain={kernel}_main", "-c", SOURCES / f"{kernel}.c"], work)
        run(
            [
                *nvcc(architecture),
                "-Xcompiler",
                "-fno-exceptions,-fno-threadsafe-statics",
                "-c",
                BENCH / "direct.cu",
            ],
            work,
        )
        run([*wrapper, BENCH / "main.c", *work.glob("*.o"), "-lm", "-s", "-o", programs / "kernels"], work)
        run([*wrapper, BENCH / "patterns.c", "direct.o", "-lm", "-s", "-o", programs / "patterns"], work)


def add_program(name: str, programs: Path) -> None:
    folder = programs / "whole" / name
    folder.mkdir(parents=True)
    run([*WRAPPER, SOURCES / f"{name}.c", "-lm", "-s", "-o", "fast"], folder)
    for size, arguments in zip(("large", "small"), PROGRAMS[name], strict=True):
        (folder / size).write_text(f"{arguments}\n")


def make_bundle(bundle: Path, cases: list[Case], timed: Sequence[str], architecture: str = "sm_90") -> None:
    """With no whole programs to time, it has no kernels to time either."""
    shutil.copytree(FILES, bundle)
    with TemporaryDirectory() as name, ThreadPoolExecutor(os.cpu_count()) as pool:
        programs = Path(name)
        jobs: list[Callable[[], None]] = [partial(add_kernels, programs, architecture)] * bool(timed)
        jobs += [partial(add_program, program, programs) for program in timed]
        jobs += [partial(add_case, case, number, programs, architecture) for number, case in enumerate(cases)]
        list(pool.map(lambda job: job(), jobs))
        # Each program holds CUDA's library, which the window of this preset finds again in the one before.
        with tarfile.open(bundle / ARCHIVE, "w:xz", preset=3) as archive:
            archive.add(programs, ".")
