"""Many features in one program, which is judged loop by loop."""

import csv
import re
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from tests.front.features import Feature
from tests.support.commands import SAME_BITS, run
from tests.support.outputs import diagnostics
from tests.support.paths import PRAGMACC

Spelling = Callable[[str], str]

HEAD = """#include <limits.h>
#include <stdio.h>
#define N 500
#define HIDDEN(...) __attribute__((__VA_ARGS__))
static long out[N];
static void show(const char *name) {
  unsigned long sum = 0;
  for (int i = 0; i < N; i++) sum = sum * 31 + out[i], out[i] = 0;
  printf("%s %lu\\n", name, sum);
}
"""


def gnu(text: str) -> str:
    return f"__attribute__(({text}))"


def underscored(text: str) -> str:
    return "__attribute((" + re.sub(r"^\w+", r"__\g<0>__", text) + "))"


def by_macro(text: str) -> str:
    return f"HIDDEN({text})"


def standard(text: str) -> str:
    return f"[[gnu::{text}]]"


def spelled(text: str, spelling: Spelling) -> str:
    return re.sub(r"ATTR\((\w+(?:\([^()]*\))?)\)", lambda found: spelling(found[1]), text)


class Sheet:
    def __init__(self, folder: Path, compiler: str, features: Sequence[tuple[Feature, Spelling]]) -> None:
        self.folder, self.compiler = folder, compiler
        self.family = "clang" if "clang" in compiler else "gcc"
        self.features: list[tuple[Feature, range]] = []
        text = HEAD
        for feature, spelling in features:
            if feature.only not in ("", self.family):
                continue
            own = (
                f"{feature.before}\nstatic void run@(void) {{\n{feature.setup}\n#pragma amt map name(loop@)\n"
                f"for (int i = 1; i < N; i++) {feature.body}\n}}\n{feature.after}\n"
            )
            first = text.count("\n") + 1
            text += spelled(own, spelling).replace("@", f"_{len(self.features)}")
            self.features.append((feature, range(first, text.count("\n") + 1)))
        calls = "".join(f'run_{n}(), show("{each.name}");\n' for n, (each, _) in enumerate(self.features))
        (folder / "data.bin").write_text("embedded")
        (folder / "main.c").write_text(f"{text}int main(void) {{\n{calls}}}\n")

    def is_kept(self, feature: Feature) -> bool:
        return bool(feature.kept) and not (feature.fast_under_clang and self.family == "clang")

    def check(self, *flags: str, command: str = "") -> None:
        """`command` runs the compiler, perhaps with flags of its own."""
        line = [command or self.compiler, *SAME_BITS, *flags, "-w", "main.c", "-o"]
        run([*line, "plain"], self.folder)
        built = run([PRAGMACC, *line[1:], "fast"], self.folder, {"PRAGMACC_CC": line[0]})
        variables = {"PRAGMACC_FORCE": "1", "OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}
        got = run(["./fast"], self.folder, variables | {"PRAGMACC_PROFILE": "profile.csv"}).stdout
        assert got.splitlines() == run(["./plain"], self.folder).stdout.splitlines()
        assert self.surprises(built.stderr) == [], built.stderr

    def surprises(self, messages: str) -> list[str]:
        profile = self.folder / "profile.csv"
        rows = csv.DictReader(profile.read_text().splitlines() if profile.exists() else [])
        fast = {row["task"] for row in rows if row["fallbacks"] == "0"}
        warnings = [each for each in diagnostics(messages) if each.severity == "warning"]
        found = []
        for number, (feature, lines) in enumerate(self.features):
            said = " ".join(each.text for each in warnings if each.line in lines)
            if self.is_kept(feature) and feature.kept not in said:
                found.append(f"{feature.name} is not kept for '{feature.kept}': {said}")
            elif not self.is_kept(feature) and f"loop_{number}" not in fast:
                found.append(f"{feature.name} is not fast: {said}")
        return found


def script(folder: Path, *command: str) -> str:
    """A compiler with flags that its command line does not show."""
    path = folder / "site-cc"
    path.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    path.chmod(0o755)
    return str(path)
