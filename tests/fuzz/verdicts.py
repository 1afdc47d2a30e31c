"""What came of one program."""

from dataclasses import dataclass

from tests.fuzz.generator.scope import Truth
from tests.fuzz.recipes import Recipe


@dataclass
class Verdict:
    seed: int
    kind: str
    recipe: Recipe
    truth: Truth
    loops: int
    hazards: list[str]
    outcome: str = ""  # refused, kept, fell back or fast; or the kind of failure
    reason: str = ""
    used_threads: bool = False
    edit: str = ""  # what was changed after a rewrite, and what came of it
    command: str = ""  # of a failure: it shows it again

    @property
    def failed(self) -> bool:
        return bool(self.command)

    @property
    def loops_run(self) -> int:
        return 0 if self.failed or self.outcome == "refused" else self.loops

    def failure_line(self) -> str:
        hazards = f" [{', '.join(self.hazards)}]" if self.hazards else ""
        return f"{self.command}  # {self.outcome}: {self.reason}{hazards}"
