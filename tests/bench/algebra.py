"""Dense linear algebra as plain loops under pragmacc, beside the same call of OpenBLAS."""

from tests.bench.speed import FAST, HERE
from tests.bench.timing import Timer
from tests.support.commands import Command

DENSE = {path.stem: path for path in sorted((HERE / "dense").glob("*.c"))}


def print_dense(timer: Timer, names: list[str]) -> None:
    print(f"{'dense algebra':21}{'OpenBLAS s':>11}{'pragmacc s':>11}{'share':>8}")
    for name in names:
        builds: dict[str, Command] = {
            "OpenBLAS": ["cc", "-O2", "-DBLAS", DENSE[name], "-lopenblas"],
            "pragmacc": [*FAST, DENSE[name]],
        }
        # The first line is a sum. The library rounds in another order, so the hash after it differs.
        blas, own = timer.programs(builds, lines=1).values()
        print(f"{name:21}{blas:11.3f}{own:11.3f}{blas / own:8.2f}", flush=True)
    print()
