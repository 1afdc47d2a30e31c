"""A program that is built with variants, and run with a choice among them."""

import csv
from pathlib import Path

from tests.support.commands import Finished
from tests.support.program import Program

HERE = Path(__file__).parent
OPTION = "--pragmacc-tuned-params=params.ini"
SMALL = """\
#include <stdio.h>
static double a[50000];
int access, readlink;
int main(void) {
  puts("started");
#pragma amt map name(fill)
  for (int i = 0; i < 50000; i++) a[i] = 0.5 * i;
  printf("%g\\n", a[77]);
  return 0;
}
"""

Row = dict[str, str]


class TunedProgram(Program):
    def __init__(self, folder: Path, source: str, params: str, compiler: str = "gcc") -> None:
        super().__init__(folder, source, compiler)
        (folder / "params.ini").write_text(params)

    def build(self, *flags: str, output: str = "fast") -> Finished:
        return super().build(OPTION, *flags, output=output)

    def choose(self, crt: str) -> None:
        (self.folder / "crt.ini").write_text(crt)

    def rows(self, **variables: str) -> tuple[str, list[Row]]:
        output = self.output(PRAGMACC_PROFILE="profile.csv", **variables)
        with (self.folder / "profile.csv").open(encoding="latin-1", newline="") as profile:
            return output, list(csv.DictReader(profile))
