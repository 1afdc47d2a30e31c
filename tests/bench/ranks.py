"""The MPI target beside a straightforward MPI program."""

from pathlib import Path

from tests.bench.timing import Timer
from tests.support.commands import SAME_BITS
from tests.support.paths import PRAGMACC
from tests.support.remote import TARGET_VARIABLES, mpirun

HERE = Path(__file__).parent
SIZES = [("258", "200"), ("66", "4000")]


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
    print()
