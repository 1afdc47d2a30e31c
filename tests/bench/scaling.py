"""Measures what a step of heat3d costs two ranks, and models many ranks with those constants."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from tests.support.commands import run
from tests.support.remote import TARGET_VARIABLES, mpirun

DOUBLE = 8
NETWORKS = {
    "shared memory": {},
    "TCP": {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"},
}
VARIABLES = {"OMPI_MCA_mpi_yield_when_idle": "0", "OMP_NUM_THREADS": "1", "PRAGMACC_TARGET": "mpi"}


@dataclass(frozen=True)
class Constants:
    fixed: float  # seconds of a step with no work: one event and one exchange
    points: float  # that a rank computes in a second
    bandwidth: float  # bytes that it receives in a second, while it sends as many


def seconds_a_step(folder: Path, network: str, command: str, steps: int) -> float:
    def best(count: int) -> float:
        line = [*mpirun(2), "env", *command.split(), str(count)]
        variables = TARGET_VARIABLES["mpi"] | VARIABLES | NETWORKS[network]
        return min(
            float(re.findall(r"seconds (\S+)", run(line, folder, variables).stderr)[0]) for _ in range(3)
        )

    return (best(steps + 4) - best(4)) / steps


def measure(folder: Path, network: str) -> Constants:
    """In the last run each rank has one plane, and all of its time counts as that of the exchange."""
    return Constants(
        seconds_a_step(folder, network, "PRAGMACC_FORCE=1 ./annotated 4 4 4", 20000),
        2046 * 64 * 64 / seconds_a_step(folder, network, "./annotated 2048 66 130", 60),
        2048 * 64 * DOUBLE / seconds_a_step(folder, network, "./by-hand 2048 64 4", 1000),
    )


def print_model(folder: Path, side: int = 2048) -> None:
    """Blocks are whole rows, and square in the other two axes. No time is hidden behind the interior."""
    for network in NETWORKS:
        own = measure(folder, network)
        print(
            f"  over {network}: {own.fixed * 1e6:.1f} µs a step, {own.points / 1e9:.2f}e9 points/s, "
            f"{own.bandwidth / 1e9:.1f} GB/s"
        )
        for ranks in (64, 1024, 4096):
            computing = side**3 / ranks / own.points
            halos = 4 * side * side / math.sqrt(ranks) * DOUBLE / own.bandwidth
            step = own.fixed * math.log2(ranks) + halos + computing
            print(
                f"    a model of {side}^3 on {ranks} ranks: halos {halos * 1e3:.2f} ms, "
                f"computing {computing * 1e3:.1f} ms, efficiency {computing / step:.2f}"
            )
