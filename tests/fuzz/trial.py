"""Runs one program's two builds on its scenarios, and compares them."""

import re
from collections.abc import Sequence

from tests.fuzz.bench import Bench, Failure
from tests.fuzz.generator.dice import Dice
from tests.fuzz.generator.program import Generated, Run
from tests.fuzz.machines import draw_machine
from tests.support.commands import Finished
from tests.support.outputs import ProfileRow, take_profile


class Trial:
    def __init__(self, bench: Bench, seed: int, program: Generated, selector: Sequence[str] = ()) -> None:
        self.bench, self.program, self.selector = bench, program, selector
        self.dice = Dice(-seed - 1_000_003)  # not the sequence that made the program
        self.wanted: dict[int, str] = {}  # by the scenario's identity

    def run_plain(self, binary: str, scenario: Run) -> str:
        finished = self.bench.call([f"./{binary}", *self.selector, *scenario.arguments])
        if finished.status != 0:
            raise Failure("generator bug", finished)
        return finished.stdout

    def run_fast(self, scenario: Run, threads: int, force: bool) -> Finished | None:
        """Returns nothing if the machine excuses the program's end."""
        machine = draw_machine(self.bench.setup.target, self.dice, scenario is not self.program.ordinary)
        env = {
            "OMP_NUM_THREADS": str(threads),
            "OMP_WAIT_POLICY": "passive",
            "PRAGMACC_PROFILE": "profile.csv",
        }
        way = {"PRAGMACC_FORCE": "1"} if force else {"PRAGMACC_CHOICE_SEED": str(self.dice.randint(1, 999))}
        env |= machine.variables | way
        got = self.bench.call([*machine.launcher, "./fast", *self.selector, *scenario.arguments], **env)
        if machine.excuses(got):
            return None
        if got.status != 0:
            complaint = "".join(re.findall(r"^CUDA stand-in(: [^:(]*)", got.stderr, re.MULTILINE))
            raise Failure(
                "crash", f"the program ended with {got.status}{complaint} ({scenario.label})\n{got}"
            )
        return got

    def expected(self, scenario: Run) -> str:
        if id(scenario) not in self.wanted:
            alone = self.run_fast(scenario, 1, force=False) if self.bench.recipe.may_fuse else None
            self.wanted[id(scenario)] = alone.stdout if alone else self.run_plain("plain", scenario)
        return self.wanted[id(scenario)]

    def compare(self, scenario: Run, threads: int, force: bool) -> list[ProfileRow]:
        want, got = self.expected(scenario), self.run_fast(scenario, threads, force)
        profile = take_profile(self.bench.folder / "profile.csv")
        if got and got.stdout != want:
            self.blame(scenario, got, want)
        return profile if got else []

    def blame(self, scenario: Run, got: Finished, want: str) -> None:
        """What counts in the end is the plain build with the same flags. A pack leaves that to a retry."""
        recipe, kind = self.bench.recipe, "unsteady bits" if self.bench.recipe.may_fuse else "wrong result"
        if recipe.optimisation != "-O0" and not recipe.may_fuse and not self.selector:
            self.bench.build_plain(recipe.flags, "like-fast")
            alike = self.run_plain("like-fast", scenario)
            if alike == got.stdout:
                return  # gcc 12 fuses complex arithmetic at -O3 even with contraction off
            if alike != want:
                raise Failure("generator bug", f"{recipe.optimisation} changes the output ({scenario.label})")
        names = [line.rsplit(" ", 1)[0] for line in want.splitlines() if line not in got.stdout.splitlines()]
        raise Failure(kind, f"in {', '.join(names[:5])} ({scenario.label})\n{got}\ninstead of\n{want}")

    def compare_all(self) -> list[ProfileRow]:
        """Returns the profile of the forced run on ordinary data."""
        profile = self.compare(self.program.ordinary, self.dice.randint(2, 7), force=True)
        self.compare(self.program.ordinary, self.dice.randint(1, 4), force=False)
        for scenario in self.program.hostile:
            self.compare(scenario, self.dice.randint(1, 7), force=self.dice.chance(0.8))
        return profile

    def check_program_itself(self) -> None:
        """It is clean under sanitizers, and optimising does not change its output."""
        for scenario in [self.program.ordinary, *self.program.hostile]:
            if self.run_plain("plain", scenario) != self.run_plain("optimised", scenario):
                raise Failure("generator bug", f"-O2 changes the output ({scenario.label})")
