"""A program test: one C file that says what it expects in comments of the form /* key: value */.

expect: fast       builds under --strict, prints what the plain build prints, never falls back, uses threads
expect: fallback   builds under --strict and prints the same, but a guard sends a loop to the original
expect: same       builds (warnings allowed) and prints the same
expect: kept       prints the same, with a warning, and --strict refuses it
expect: error      is refused with exit 1 and no output file
expect: abort      builds, and then ends with a message and a failure status
mention: WORD      the message holds this word; a refusal must also point at a line marked /* here */
diagnostic: TEXT   repeated, all the errors, warnings and notes in order, each `LINE:COL: error: text`
explain: TEXT      repeated, text that `pragmacc explain` prints, in this order
reference: yes     the oracle is the plain build with -DREFERENCE
rows: N            the profile has at most N rows, so loops were fused
tolerance: X       relative, for printed numbers; the bits must still not depend on the thread count
cflags: FLAGS      more compiler flags
with: FILES        more sources, from the folder that is named after the case
env: A=B ...       variables for the compiler and the program
skip: MODE         repeated, a mode that the case does not apply to
targets: NAMES     of cuda and mpi, those on which it must really run; on the others it need only be right.
                   Both names imply mpi+cuda, unless the word `separately` follows them

NAME.stderr beside NAME.c holds the compiler's whole standard error, carets and fix-its included.
"""

import re
import shlex
import shutil
from pathlib import Path

OUTCOMES = {"fast", "fallback", "same", "kept", "error", "abort"}
KEYS = {
    "expect",
    "mention",
    "diagnostic",
    "explain",
    "reference",
    "rows",
    "tolerance",
    "cflags",
    "with",
    "env",
    "skip",
    "targets",
}


class Case:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = path.read_bytes().decode("latin-1")
        self.pairs: list[tuple[str, str]] = re.findall(r"/\* ([a-z]+): (.*?) \*/", self.text)

    def __str__(self) -> str:
        return f"{self.path.parent.name}/{self.path.stem}"

    def values(self, key: str) -> list[str]:
        return [value for name, value in self.pairs if name == key]

    def words(self, key: str) -> list[str]:
        return [word for value in self.values(key) for word in shlex.split(value)]

    @property
    def expect(self) -> str:
        return " ".join(self.values("expect"))

    @property
    def tolerance(self) -> float:
        return max(map(float, self.values("tolerance")), default=0)

    @property
    def env(self) -> dict[str, str]:
        return dict(word.split("=", 1) for word in self.words("env"))

    @property
    def marked_lines(self) -> set[int]:
        return {number for number, line in enumerate(self.text.split("\n"), 1) if "/* here */" in line}

    @property
    def exact_stderr(self) -> str | None:
        path = self.path.with_suffix(".stderr")
        return path.read_bytes().decode("latin-1") if path.exists() else None

    def suits(self, target: str) -> bool:
        parts, listed = set(target.split("+")), self.words("targets")
        return parts <= {"cpu", *listed} and not (len(parts) > 1 and "separately" in listed)

    def must_run_on(self, target: str) -> bool:
        return self.expect == "fast" and self.suits(target)

    def copy_to(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(self.path, folder)
        if (parts := self.path.with_suffix("")).is_dir():
            shutil.copytree(parts, folder / parts.name)

    def check_keys(self) -> None:
        """A misspelt key would silently check nothing."""
        assert {key for key, _ in self.pairs} <= KEYS
        assert self.expect in OUTCOMES


def all_cases() -> list[Case]:
    return [Case(path) for path in sorted(Path(__file__).parent.glob("*/*.c"))]
