"""What `pragmacc tune` gains on the kernels. Its result is timed afresh, beside a build with no variants."""

import shlex
import statistics

from tests.bench.speed import FAST, KERNELS
from tests.bench.timing import Timer
from tests.support.commands import CommandError, attempt
from tests.support.paths import PRAGMACC

SPARE_SECONDS = 600  # builds are not cut short by the budget


def tune(timer: Timer, name: str, budget: int) -> list[str]:
    """The settings that it chose."""
    for file in ("tuned-params.ini", "crt.ini"):
        (timer.folder / file).unlink(missing_ok=True)
    build = shlex.join(map(str, [*FAST, KERNELS[name], "-o", "trial", "-lm"]))
    options = ["--build", build, "--run", "./trial", "--time", r"seconds (\S+)", f"--budget={budget}"]
    finished = attempt([PRAGMACC, "tune", *options], timer.folder, limit=budget + SPARE_SECONDS)
    if finished.status != 0:
        raise CommandError(finished)
    return [line.partition(", ")[2] for line in finished.stdout.splitlines() if ": variant " in line]


def print_tuning(timer: Timer, names: list[str], budget: int) -> None:
    print(f"{f'tuned for {budget} s each':21}{'default s':>10}{'tuned s':>10}{'gain':>7}  settings")
    gains = []
    for name in names:
        settings = tune(timer, name, budget)
        plain = [*FAST, KERNELS[name]]
        seconds = timer.programs(
            {"default": plain, "tuned": [*plain, "--pragmacc-tuned-params=tuned-params.ini"]}
        )
        gains.append(seconds["default"] / seconds["tuned"])
        times = f"{seconds['default']:10.3f}{seconds['tuned']:10.3f}{gains[-1]:7.2f}"
        print(f"{name:21}{times}  {'; '.join(settings)}", flush=True)
    print(f"geometric mean of the gains: {statistics.geometric_mean(gains):.2f}")
