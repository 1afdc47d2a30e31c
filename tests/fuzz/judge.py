"""Builds one generated program both ways, runs it on its scenarios, and says what came of it."""

import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.fuzz.generator.dice import Dice
from tests.fuzz.generator.program import Run
from tests.fuzz.generator.scope import Truth
from tests.fuzz.kinds import KINDS
from tests.fuzz.machines import draw_machine
from tests.fuzz.macros import other_definitions, with_defaults
from tests.support.commands import SAME_BITS, SANITIZE, Command, Finished, attempt, run
from tests.support.outputs import ProfileRow, diagnostics, internal_fault, take_profile
from tests.support.remote import TARGET_VARIABLES

HERE = Path(__file__).parent
LIMIT_S = 120


@dataclass(frozen=True)
class Setup:
    pragmacc: Path | None  # without it, only the programs themselves are checked
    folder: Path  # holds the compiled harness, and receives the failures
    kind: str = "loops"
    rewrites: bool = True
    target: str = "cpu"

    def prepare(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        run(["gcc", "-O2", "-c", HERE / "harness.c", "-o", "harness.o"], self.folder)


@dataclass
class Verdict:
    seed: int
    truth: Truth
    kind: str
    target: str
    outcome: str = ""  # refused, kept, fell back or fast; or the kind of failure
    reason: str = ""
    failed: bool = False
    used_threads: bool = False

    def failure_line(self) -> str:
        options = f"--seed {self.seed} --count 1 --kind {self.kind} --target {self.target}"
        return f"./dev fuzz {options}  # {self.outcome}: {self.reason}"


class Failure(Exception):
    def __init__(self, kind: str, details: object) -> None:
        self.kind, self.details = kind, str(details)


class Trial:
    def __init__(self, seed: int, setup: Setup, folder: Path) -> None:
        self.setup, self.folder, self.program = setup, folder, KINDS[setup.kind](seed)
        self.verdict = Verdict(seed, self.program.truth, setup.kind, setup.target)
        self.commands: list[str] = []
        self.dice = Dice(-seed - 1_000_003)  # not the sequence that made the program
        self.cc = self.dice.weighted({"gcc": 9, "clang-19": 1})
        self.flags = [self.dice.weighted({"-O1": 12, "-O2": 6, "-O0": 1, "-O3": 1})]
        if self.dice.chance(0.04):
            self.flags += SANITIZE  # to see reads that the original would not make
        (folder / "program.c").write_text(self.program.source)
        shutil.copy(HERE / "harness.h", folder)
        shutil.copy(setup.folder / "harness.o", folder)

    def call(self, command: Command, **env: str) -> Finished:
        # The programs leave their arrays to the end of the process.
        env |= TARGET_VARIABLES[self.setup.target]
        finished = attempt(command, self.folder, {**env, "LSAN_OPTIONS": "detect_leaks=0"}, LIMIT_S)
        self.commands.append(finished.line)
        return finished

    def compile(self, compiler: str | Path, flags: list[str], output: str, **env: str) -> Finished:
        return self.call([compiler, *flags, *SAME_BITS, "program.c", "harness.o", "-lm", "-o", output], **env)

    def build_plain(self, compiler: str, flags: list[str], output: str) -> None:
        built = self.compile(compiler, flags, output)
        if built.status != 0:
            raise Failure("generator bug", built)

    def plain_output(self, binary: str, scenario: Run) -> str:
        finished = self.call([f"./{binary}", *scenario.arguments])
        if finished.status != 0:
            raise Failure("generator bug", finished)
        return finished.stdout

    def check_program_itself(self) -> None:
        """It is clean under sanitizers, and optimising does not change its output."""
        self.build_plain("gcc", ["-O0", *SANITIZE, "-fsanitize=float-cast-overflow"], "plain")
        self.build_plain(self.cc, ["-O2"], "optimised")
        for scenario in [self.program.ordinary, *self.program.hostile]:
            if self.plain_output("plain", scenario) != self.plain_output("optimised", scenario):
                raise Failure("generator bug", f"{self.cc} -O2 changes the output ({scenario.label})")
        self.verdict.outcome = "well defined"

    def translate(self, pragmacc: Path) -> Finished:
        target = [] if self.setup.target == "cpu" else [f"--pragmacc-target={self.setup.target}"]
        built = self.compile(pragmacc, [*self.flags, *target], "fast", PRAGMACC_CC=self.cc)
        errors = [each for each in diagnostics(built.stderr) if each.severity == "error"]
        if internal_fault(built.stderr) or built.status not in (0, 1) or bool(built.status) != bool(errors):
            raise Failure("crash", f"{internal_fault(built.stderr) or f'exit {built.status}'}\n{built}")
        if errors and self.program.truth is not Truth.FALSE:
            raise Failure("true pragma refused", f"{errors[0].text}\n{built}")
        return built

    def compare(self, scenario: Run, threads: int, force: bool) -> list[ProfileRow]:
        env = {
            "OMP_NUM_THREADS": str(threads),
            "OMP_WAIT_POLICY": "passive",
            "PRAGMACC_PROFILE": "profile.csv",
        }
        want = self.plain_output("plain", scenario)
        machine = draw_machine(self.setup.target, self.dice, is_hostile=scenario is not self.program.ordinary)
        env |= machine.variables | ({"PRAGMACC_FORCE": "1"} if force else {})
        got = self.call([*machine.launcher, "./fast", *scenario.arguments], **env)
        if machine.excuses(got):
            return []
        if got.status != 0:
            complaint = "".join(re.findall(r"^CUDA stand-in(: [^:(]*)", got.stderr, re.MULTILINE))
            raise Failure(
                "crash", f"the program ended with {got.status}{complaint} ({scenario.label})\n{got}"
            )
        if got.stdout != want:
            self.blame(scenario, got, want)
        return take_profile(self.folder / "profile.csv")

    def blame(self, scenario: Run, got: Finished, want: str) -> None:
        """The oracle is built at -O0 for speed; what counts is the same compiler with the same flags."""
        self.build_plain(self.cc, self.flags, "like-fast")
        if self.plain_output("like-fast", scenario) != want:
            raise Failure("generator bug", f"{self.cc} {self.flags[0]} changes the output ({scenario.label})")
        names = [line.rsplit(" ", 1)[0] for line in want.splitlines() if line not in got.stdout.splitlines()]
        raise Failure(
            "wrong result", f"in {', '.join(names[:5])} ({scenario.label})\n{got}\ninstead of\n{want}"
        )

    def check_translation(self, pragmacc: Path) -> None:
        self.build_plain("gcc", ["-O0"], "plain")
        built = self.translate(pragmacc)
        if built.status != 0:
            self.verdict.outcome = "refused"
            return
        profile = self.compare(self.program.ordinary, self.dice.randint(2, 7), force=True)
        self.compare(self.program.ordinary, self.dice.randint(1, 4), force=False)
        for scenario in self.program.hostile:
            self.compare(scenario, self.dice.randint(1, 7), force=self.dice.chance(0.8))
        self.verdict.outcome, self.verdict.reason = path_taken(built, profile, self.setup.target)
        self.verdict.used_threads = any(row.threads > 1 for row in profile)
        if self.setup.rewrites:
            self.check_rewriting(pragmacc)

    def run_verb(self, pragmacc: Path, verb: str) -> str:
        """Returns the program's text after it."""
        finished = self.call([pragmacc, verb, "program.c"], PRAGMACC_CC=self.cc)
        if finished.status != 0:
            raise Failure("crash", f"{verb} ended with {finished.status}\n{finished}")
        return (self.folder / "program.c").read_text()

    def usable_definitions(self) -> list[str]:
        """Another macro may break the program itself. The one that is kept leaves its plain build behind."""
        defines = other_definitions(self.program.source, self.dice)
        checks = [*SANITIZE, "-fsanitize=float-cast-overflow", "-Werror=incompatible-pointer-types"]
        if not defines or self.compile("gcc", [*checks, *defines], "checked").status != 0:
            return []
        if self.call(["./checked", *self.program.ordinary.arguments]).status != 0:
            return []
        self.build_plain("gcc", ["-O0", *defines], "other")
        if self.call(["./other", *self.program.ordinary.arguments]).status != 0:
            return []  # an overrun that jumped the sanitizer's margins
        (self.folder / "other").replace(self.folder / "plain")
        return defines

    def check_rewriting(self, pragmacc: Path) -> None:
        original = with_defaults(self.program.source)
        (self.folder / "program.c").write_text(original)
        self.flags += self.usable_definitions()
        rewritten = self.run_verb(pragmacc, "rewrite")
        if self.run_verb(pragmacc, "rewrite") != rewritten:
            raise Failure("rewrite", "a second rewrite changed the file")
        (self.folder / "rewritten.c").write_text(rewritten)
        threads = [] if re.search(r"[Pp]ragma\W+omp", original) else ["-fopenmp"]  # its own must stay dormant
        built = self.compile(self.cc, [*self.flags, *threads], "fast")
        if built.status != 0:
            raise Failure("rewrite", f"the rewritten file does not compile\n{built}")
        if self.run_verb(pragmacc, "restore") != original:
            raise Failure("rewrite", "restore did not give back the original")
        self.compare(self.program.ordinary, self.dice.randint(2, 7), force=True)

    def save_failure(self, failure: Failure) -> None:
        verdict = self.verdict
        verdict.failed, verdict.outcome, verdict.reason = True, failure.kind, failure.details.split("\n")[0]
        report = [
            verdict.failure_line(),
            failure.details,
            "These commands ran in this folder:",
            *self.commands,
        ]
        (self.folder / "failure.txt").write_text("\n".join(report) + "\n")
        shutil.copytree(self.folder, self.setup.folder / f"seed-{verdict.seed}", dirs_exist_ok=True)


def path_taken(built: Finished, profile: list[ProfileRow], target: str) -> tuple[str, str]:
    """The outcome on ordinary data, and the reason with its names blanked so that like ones add up."""
    if warnings := [each.text for each in diagnostics(built.stderr) if each.is_pragmacc_warning]:
        return "kept", re.sub(r"'[^']*'", "'…'", warnings[0])
    if any(row.fallbacks for row in profile):
        return "fell back", "a guard failed on ordinary data"
    if not any(row.target == target for row in profile):
        return "fell back", f"the profile has no row for {target}"
    return "fast", ""


def judge(seed: int, setup: Setup) -> Verdict:
    with tempfile.TemporaryDirectory(prefix="pragmacc-fuzz-") as folder:
        trial = Trial(seed, setup, Path(folder))
        try:
            if setup.pragmacc:
                trial.check_translation(setup.pragmacc)
            else:
                trial.check_program_itself()
        except Failure as failure:
            trial.save_failure(failure)
        return trial.verdict
