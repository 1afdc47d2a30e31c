"""The kernels under plain cc, under hand-placed OpenMP with the best flags, and under pragmacc."""

import statistics
from pathlib import Path

from tests.bench.timing import Timer
from tests.support.commands import SAME_BITS, Command
from tests.support.paths import PRAGMACC

KERNELS = {path.stem: path for path in sorted((Path(__file__).parent / "kernels").glob("*.c"))}
PLAIN: Command = ["cc", "-O2", *SAME_BITS]
OPENMP: Command = ["cc", "-O3", "-march=native", "-ffp-contract=off", "-fopenmp", "-DHAND_OMP"]
FAST: Command = [PRAGMACC, "--pragmacc-strict", "-O2", *SAME_BITS]


def print_kernels(timer: Timer, names: list[str]) -> None:
    print(f"{'kernel':16}{'cc s':>9}{'OpenMP s':>10}{'pragmacc s':>12}{'over cc':>9}{'over OpenMP':>13}")
    over_plain, over_openmp = [], []
    for name in names:
        compilers = {"plain": PLAIN, "openmp": OPENMP, "fast": FAST}
        plain, openmp, fast = timer.programs(
            {key: [*cc, KERNELS[name]] for key, cc in compilers.items()}
        ).values()
        over_plain.append(plain / fast)
        over_openmp.append(openmp / fast)
        print(
            f"{name:16}{plain:9.3f}{openmp:10.3f}{fast:12.3f}{plain / fast:9.2f}{openmp / fast:13.2f}",
            flush=True,
        )
    means = [statistics.geometric_mean(ratios) for ratios in (over_plain, over_openmp)]
    print(f"{'geometric mean':47}{means[0]:9.2f}{means[1]:13.2f}")
