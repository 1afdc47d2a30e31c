"""A program built for one target, beside its plain build."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.support.commands import SAME_BITS, Command, Finished, attempt, run
from tests.support.paths import PRAGMACC, ROOT
from tests.support.remote import TARGET_VARIABLES

RELAX = Path(__file__).with_name("programs") / "relax.c"
LAYOUTS = RELAX.with_name("layouts.c")
HEAT3D = ROOT / "tests/bench/kernels/heat3d.c"
FLAGS = ["-O2", *SAME_BITS]
FORCE = {"PRAGMACC_FORCE": "1"}


@dataclass
class Built:
    folder: Path
    target: str

    def attempt(self, *arguments: str | int, launcher: Sequence[str] = (), **env: str) -> Finished:
        variables = {
            **TARGET_VARIABLES[self.target],
            "OMP_NUM_THREADS": "1",
            "PRAGMACC_PROFILE": "profile.csv",
            **env,
        }
        (self.folder / "profile.csv").unlink(missing_ok=True)
        return attempt([*launcher, "./fast", *map(str, arguments)], self.folder, variables, limit=60)

    def check(self, *arguments: str | int, launcher: Sequence[str] = (), **env: str) -> Finished:
        """The first line of output must be the plain build's. Sums, which may round otherwise, come later."""
        finished = self.attempt(*arguments, launcher=launcher, **env)
        assert finished.status == 0, str(finished)
        plain = run(["./plain", *map(str, arguments)], self.folder).stdout
        assert finished.stdout.splitlines()[0] == plain.splitlines()[0]
        assert len(finished.stdout.splitlines()) == len(plain.splitlines())
        return finished

    def calls(self, *arguments: str | int, launcher: Sequence[str] = (), **env: str) -> str:
        """Checks a run, and returns the stand-in's log of its calls of CUDA."""
        log = self.folder / "calls.log"
        log.write_text("")
        self.check(*arguments, launcher=launcher, CUDA_STANDIN_LOG=str(log), **env)
        return log.read_text()

    def rows(self, task: str = "") -> list[dict[str, str]]:
        rows = csv.DictReader((self.folder / "profile.csv").read_text().splitlines())
        return [row for row in rows if task in row["task"]]

    def targets(self, task: str = "") -> set[str]:
        return {row["target"] for row in self.rows(task)}

    def bytes_moved(self, task: str = "") -> int:
        return sum(int(row["bytes_moved"]) for row in self.rows(task))


def build(folder: Path, target: str, source: Path, *flags: str, **env: str) -> Built:
    line: Command = [
        PRAGMACC,
        f"--pragmacc-target={target}",
        "--pragmacc-strict",
        *FLAGS,
        *flags,
        source,
        "-o",
        "fast",
        "-lm",
    ]
    run(line, folder, {**TARGET_VARIABLES[target], **env})
    run(["cc", *FLAGS, "-w", f"-I{ROOT}/include", source, "-o", "plain", "-lm"], folder)
    return Built(folder, target)
