"""Times pragmacc's code beside other ways to the same result, and measures its overheads."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.bench.algebra import DENSE, print_dense
from tests.bench.chart import Speedups, draw, this_machine
from tests.bench.overheads import print_overheads
from tests.bench.ranks import print_ranks
from tests.bench.speed import KERNELS, print_kernels
from tests.bench.timing import Timer
from tests.bench.tuning import print_tuning
from tests.support.commands import CommandError
from tests.support.paths import BUILD, ROOT

NAMES = [*KERNELS, *DENSE, "overheads", "mpi"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "names", nargs="*", default=NAMES, metavar="NAME", help=f"{', '.join(NAMES)} (default: all)"
    )
    parser.add_argument(
        "--runs", type=int, default=3, help="each time is the best of so many (default: %(default)s)"
    )
    parser.add_argument(
        "--tune", type=int, metavar="SECONDS", help="instead, show what so long a `pragmacc tune` gains"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in NAMES]:
        parser.error(f"no benchmark '{unknown[0]}'; there are {', '.join(NAMES)}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    return options


def save_chart(speedups: Speedups) -> None:
    """Only a run of all kernels replaces the manual's chart."""
    path = (ROOT / "docs" if speedups.keys() == KERNELS.keys() else BUILD) / "speedups.svg"
    path.write_text(draw(speedups, this_machine()))
    print(f"drawn in {path}\n")


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory(prefix="pragmacc-bench-") as folder:
        timer = Timer(Path(folder), options.runs)
        kernels = [name for name in options.names if name in KERNELS]
        if options.tune and kernels:
            print_tuning(timer, kernels, options.tune)
            return
        if kernels:
            save_chart(print_kernels(timer, kernels))
        if dense := [name for name in options.names if name in DENSE]:
            print_dense(timer, dense)
        if "overheads" in options.names:
            print_overheads(timer)
        if "mpi" in options.names:
            print_ranks(timer)


if __name__ == "__main__":
    try:
        main()
    except CommandError as error:
        sys.exit(str(error))
