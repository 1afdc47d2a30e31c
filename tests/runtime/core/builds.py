"""The sources under programs/, built in each of the ways that users can."""

import csv
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.commands import Command, run
from tests.support.paths import PRAGMACC
from tests.support.remote import TARGET_VARIABLES, mpirun
from tests.wrapper.project import need

PROGRAMS = Path(__file__).with_name("programs")
FORCED = {"PRAGMACC_FORCE": "1"}


@dataclass
class Build:
    compiler: str = "gcc"
    target: str = "cpu"
    is_rewritten: bool = False
    flags: list[str] = field(default_factory=lambda: ["-O2"])

    def make(self, folder: Path, sources: list[str], *flags: str, output: str = "fast") -> None:
        """The first source holds the pragmas. No loop may be kept."""
        need(self.compiler, *(["mpirun"] if self.target == "mpi" else []))
        shutil.copytree(PROGRAMS, folder, dirs_exist_ok=True)
        line: Command = [PRAGMACC, self.compiler, "--pragmacc-strict", f"--pragmacc-target={self.target}"]
        if self.is_rewritten:
            run([PRAGMACC, "rewrite", "--strict", sources[0]], folder)
            line = [self.compiler, "-fopenmp"]
        words = [*self.flags, "-Wall", "-Werror", *flags, *sources, "-o", output, "-lm"]
        run([*line, *words], folder, TARGET_VARIABLES[self.target])

    def output(self, folder: Path, *arguments: str, **variables: str) -> str:
        launcher = mpirun(3) if self.target == "mpi" else []
        env = {**TARGET_VARIABLES[self.target], "OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
        return run([*launcher, "./fast", *arguments], folder, env | variables).stdout


def plain_output(folder: Path, sources: list[str], *arguments: str, flags: tuple[str, ...] = ("-O2",)) -> str:
    run(["gcc", *flags, "-w", *(PROGRAMS / source for source in sources), "-o", "plain", "-lm"], folder)
    return run(["./plain", *arguments], folder).stdout


def profile(folder: Path) -> list[dict[str, str]]:
    return list(csv.DictReader((folder / "profile.csv").read_text().splitlines()))
