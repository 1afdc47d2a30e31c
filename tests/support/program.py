"""One C file in a scratch folder, built plainly or with pragmacc."""

import csv
from pathlib import Path

from tests.support.commands import SAME_BITS, Finished, attempt, run
from tests.support.paths import PRAGMACC

FORCED = {"PRAGMACC_FORCE": "1"}


class Program:
    def __init__(self, folder: Path, source: str, compiler: str = "gcc") -> None:
        self.folder, self.source, self.compiler = folder, source, compiler
        (folder / "main.c").write_text(source)

    def build(self, *flags: str, output: str = "fast") -> Finished:
        command: list[str | Path] = [PRAGMACC, self.compiler, *SAME_BITS, *flags, "main.c", "-o", output]
        return run(command if "-c" in flags else [*command, "-lm"], self.folder)

    def plain_output(self, *flags: str) -> str:
        run([self.compiler, *SAME_BITS, *flags, "-w", "main.c", "-o", "plain", "-lm"], self.folder)
        return run(["./plain"], self.folder).stdout

    def attempt(self, **variables: str) -> Finished:
        defaults = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
        return attempt(["./fast"], self.folder, defaults | variables)

    def output(self, **variables: str) -> str:
        finished = self.attempt(**variables)
        assert (finished.status, finished.stderr) == (0, ""), finished
        return finished.stdout

    def profiled(self, **variables: str) -> tuple[str, dict[str, dict[str, str]]]:
        """The output, and the profile's rows by task."""
        output = self.output(PRAGMACC_PROFILE="profile.csv", **variables)
        lines = (self.folder / "profile.csv").read_text().splitlines()
        return output, {row["task"]: row for row in csv.DictReader(lines)}

    def fast_output(self) -> str:
        """The output of a forced run in which every loop that ran took its generated code."""
        output, rows = self.profiled(**FORCED)
        assert {row["fallbacks"] for row in rows.values()} == {"0"}, rows
        return output

    def explanation(self, *flags: str) -> str:
        return run([PRAGMACC, "explain", "main.c", "--", *flags], self.folder).stdout

    def line_of(self, text: str) -> int:
        return self.source[: self.source.index(text)].count("\n") + 1
