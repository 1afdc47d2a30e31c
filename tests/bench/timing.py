"""Times things in turn, so that a change in load hits all of them, and keeps each one's best."""

import math
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from tests.support.commands import Command, CommandError, run
from tests.support.outputs import agree

ROUNDING = 1e-6  # a floating sum may differ by this much; hashes have no decimal point and must be equal


class Timer:
    def __init__(self, folder: Path, runs: int) -> None:
        self.folder, self.runs = folder, runs

    def best(self, trials: Mapping[str, Callable[[], float]]) -> dict[str, float]:
        best = dict.fromkeys(trials, math.inf)
        for _ in range(self.runs):
            for name, trial in trials.items():
                best[name] = min(best[name], trial())
        return best

    def commands(self, commands: Mapping[str, Command], repeats: int = 1) -> dict[str, float]:
        """Seconds from start to exit."""

        def trial(command: Command) -> Callable[[], float]:
            def once() -> float:
                start = time.perf_counter()
                for _ in range(repeats):
                    run(command, self.folder)
                return (time.perf_counter() - start) / repeats

            return once

        return self.best({name: trial(command) for name, command in commands.items()})

    def programs(
        self, builds: Mapping[str, Command], *arguments: str, launcher: Command = (), lines: int | None = None
    ) -> dict[str, float]:
        """Builds each program and takes the `seconds X` that it reports. Their first `lines` must agree."""
        outputs: list[str] = []

        def trial(name: str) -> Callable[[], float]:
            def once() -> float:
                finished = run([*launcher, f"./{name}", *arguments], self.folder)
                outputs.append("".join(finished.stdout.splitlines(keepends=True)[:lines]))
                seconds = re.search(r"seconds (\S+)", finished.stderr)
                if not seconds or not agree(outputs[-1], outputs[0], ROUNDING):
                    raise CommandError(f"{finished}\nwanted a time, and the output\n{outputs[0]}")
                return float(seconds[1])

            run([*builds[name], "-o", name, "-lm"], self.folder)
            return once

        return self.best({name: trial(name) for name in builds})
