"""The MPI target beside a straightforward MPI program, and what a step costs its first rank."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.bench.scaling import print_model
from tests.bench.timing import Timer
from tests.support.commands import SAME_BITS, run
from tests.support.paths import PRAGMACC
from tests.support.remote import TARGET_VARIABLES, mpirun

HERE = Path(__file__).parent
SIZES = [("258", "200"), ("66", "4000")]


def own_instructions(folder: Path, ranks: int, steps: int) -> int:
    """Those of rank 0 in the program and its runtime, apart from the loop's leaf. MPI is a shared library."""
    arguments = ["./annotated", "66", "66", "66", str(steps)]
    counter = ["valgrind", "--tool=callgrind", "--callgrind-out-file=counts", *arguments]
    variables = {**TARGET_VARIABLES["mpi"], "OMP_NUM_THREADS": "1", "PRAGMACC_TARGET": "mpi"}
    run([*mpirun(1), *counter, ":", "-np", str(ranks - 1), *arguments], folder, variables)
    lines = run(["callgrind_annotate", "--threshold=100", "counts"], folder).stdout.splitlines()
    own = [line for line in lines if line.endswith("/annotated]") and ":pragmacc_kernel_" not in line]
    return sum(int(line.split()[0].replace(",", "")) for line in own)


def instructions_a_step(folder: Path, ranks: int) -> float:
    return (own_instructions(folder, ranks, 60) - own_instructions(folder, ranks, 20)) / 40


def print_ranks(timer: Timer) -> None:
    builds = {
        "by-hand": ["mpicc", "-O3", "-march=native", "-ffp-contract=off", str(HERE / "mpi/heat3d.c")],
        "annotated": [
            str(PRAGMACC),
            "--pragmacc-target=mpi",
            "-O2",
            *SAME_BITS,
            str(HERE / "kernels/heat3d.c"),
        ],
    }
    variables = {**TARGET_VARIABLES["mpi"], "OMPI_MCA_mpi_yield_when_idle": "0", "OMP_NUM_THREADS": "1"}
    launcher = ["env", *(f"{name}={value}" for name, value in variables.items()), *mpirun(2)]
    print("heat3d on two ranks of one thread, as a share of the speed of hand-written MPI")
    for side, steps in SIZES:
        for target in ([], ["PRAGMACC_TARGET=mpi"]):
            seconds = timer.programs(builds, side, side, side, steps, launcher=["env", *target, *launcher])
            choice = "always on the ranks" if target else "by the cost model"
            print(f"  {side}^3, {steps} steps, {choice}: {seconds['by-hand'] / seconds['annotated']:.2f}")
    with TemporaryDirectory() as folder:
        for name, command in builds.items():
            run([*command, "-o", name], Path(folder))
        for ranks in (4, 32):
            print(f"  rank 0 of {ranks}: {instructions_a_step(Path(folder), ranks):.0f} instructions a step")
        print_model(Path(folder))
    print()
