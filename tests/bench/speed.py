"""The kernels under pragmacc, beside plain cc, hand-placed OpenMP, hand-tuned code, Polly and Halide."""

import shutil
import statistics
from pathlib import Path

from tests.bench.chart import Speedups
from tests.bench.timing import Timer
from tests.support.commands import SAME_BITS, Command, run
from tests.support.paths import PRAGMACC

HERE = Path(__file__).parent
KERNELS = {
    path.stem: path for folder in ("kernels", "idioms") for path in sorted((HERE / folder).glob("*.c"))
}
NATIVE = ["-O3", "-march=native", "-ffp-contract=off", "-fopenmp"]
PLAIN: Command = ["cc", "-O2", *SAME_BITS]
FAST: Command = [PRAGMACC, "--pragmacc-strict", "-O2", *SAME_BITS]
POLLY = [word for flag in ("", "-parallel", "-vectorizer=stripmine") for word in ("-mllvm", f"-polly{flag}")]
COLUMNS = ["cc", "OpenMP", "tuned", "Polly", "Halide", "pragmacc"]

# Arguments with which all the data fit the second-level caches of two cores.
IN_CACHE = {
    "jacobi2d": ["160", "20000"],
    "heat3d": ["34", "34", "34", "20000"],
    "fdtd2d": ["130", "130", "20000"],
    "wave3d": ["40", "40", "32", "10000"],
    "chain": ["8000", "50000"],
    "dot": ["20000", "100000"],
    "hdiff": ["36", "36", "10", "20000"],
    "vadv": ["32", "32", "16", "8000"],
    "gemm": ["200"],
    "nw": ["300", "300", "1000"],
    "seidel2d": ["200", "600"],
    "basin": ["120", "20000"],
    "rows": ["160", "20000"],
}


def halide_build(source: Path) -> Command | None:
    """Debian names the library and its header's folder after the version."""
    version = HERE / "halide" / f"{source.stem}.cpp"
    headers = sorted(Path("/usr/include").glob("halide*/Halide.h"))
    if not version.exists() or not headers:
        return None
    folder = headers[-1].parent
    library = f"-l{folder.name.capitalize()}"
    return ["c++", "-O2", "-std=c++17", f"-I{folder}", version, "-DHALIDE", "-x", "c", source, library]


def builds_of(source: Path) -> dict[str, Command]:
    builds: dict[str, Command] = {"cc": [*PLAIN, source], "OpenMP": ["cc", *NATIVE, "-DHAND_OMP", source]}
    if (tuned := HERE / "tuned" / source.name).exists():
        builds["tuned"] = ["cc", *NATIVE, tuned]
    if shutil.which("clang-19"):
        builds["Polly"] = ["clang-19", *NATIVE, *POLLY, source, "-lgomp"]
    if halide := halide_build(source):
        builds["Halide"] = halide
    return {**builds, "pragmacc": [*FAST, source]}


def print_bandwidth(timer: Timer) -> None:
    run(["cc", *NATIVE, HERE / "costs/bandwidth.c", "-o", "bandwidth"], timer.folder)
    print(f"memory bandwidth (triad): {run(['./bandwidth'], timer.folder).stdout.strip()} GB/s\n")


def print_kernels(timer: Timer, names: list[str]) -> Speedups:
    print_bandwidth(timer)
    print(
        f"{'speed-up over OpenMP':21}{'OpenMP s':>9}", *(f"{name:>8}" for name in COLUMNS), f"{'in cache':>9}"
    )
    speedups = {}
    for name in names:
        builds = builds_of(KERNELS[name])
        seconds = timer.programs(builds)
        row = speedups[name] = {key: seconds["OpenMP"] / value for key, value in seconds.items()}
        cells = [f"{row[key]:8.2f}" if key in row else f"{'-':>8}" for key in COLUMNS]
        print(f"{name:21}{seconds['OpenMP']:9.3f}", *cells, f"{in_cache(timer, name, builds):>9}", flush=True)
    mean = statistics.geometric_mean(row["pragmacc"] for row in speedups.values())
    print(f"geometric mean for pragmacc: {mean:.2f}")
    return speedups


def in_cache(timer: Timer, name: str, builds: dict[str, Command]) -> str:
    if name not in IN_CACHE:
        return "-"
    seconds = timer.programs({key: builds[key] for key in ("OpenMP", "pragmacc")}, *IN_CACHE[name])
    return f"{seconds['OpenMP'] / seconds['pragmacc']:.2f}"
