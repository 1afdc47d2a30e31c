"""Reading what pragmacc and the programs built by it write."""

import csv
import math
import re
from dataclasses import dataclass
from pathlib import Path

DIAGNOSTIC = re.compile(r"^(\S[^:\n]*):(\d+):(\d+): (error|warning|note): (.*)$", re.MULTILINE)

# The wrapper hides its engine's faults from a build by compiling the original. No test may accept that.
INTERNAL_FAULT = re.compile(
    r"^.*(?:the loops of '.*' (?:are kept as written|cannot be transformed)"
    r"|internal error|Sanitizer|runtime error).*$",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Diagnostic:
    file: str
    line: int
    column: int
    severity: str
    text: str

    @property
    def is_pragmacc_warning(self) -> bool:
        """The real compiler's warnings end with the flag that controls them."""
        return self.severity == "warning" and not re.search(r"\[-W[^]]*\]$", self.text)


@dataclass(frozen=True)
class ProfileRow:
    task: str
    target: str
    fallbacks: int
    threads: int


def diagnostics(stderr: str) -> list[Diagnostic]:
    return [
        Diagnostic(file, int(line), int(column), severity, text)
        for file, line, column, severity, text in DIAGNOSTIC.findall(stderr)
    ]


def internal_fault(stderr: str) -> str | None:
    found = INTERNAL_FAULT.search(stderr)
    return found[0] if found else None


def take_profile(path: Path) -> list[ProfileRow]:
    """Reads a profile and removes it, so that it cannot pass for the next run's."""
    if not path.exists():
        return []
    rows = csv.DictReader(path.read_text().splitlines())
    path.unlink()
    return [
        ProfileRow(row["task"], row["target"], int(row["fallbacks"]), int(row["threads"])) for row in rows
    ]


def agree(got: str, want: str, tolerance: float) -> bool:
    """Equal, except that numbers with a decimal point may differ by the relative tolerance."""
    if not tolerance or len(got.split()) != len(want.split()):
        return got == want
    return all(words_agree(a, b, tolerance) for a, b in zip(got.split(), want.split(), strict=True))


def words_agree(got: str, want: str, tolerance: float) -> bool:
    try:
        return got == want or ("." in got + want and math.isclose(float(got), float(want), rel_tol=tolerance))
    except ValueError:
        return False
