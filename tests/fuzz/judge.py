"""Builds the programs of one pack both ways, says what came of each, and narrows a failure to its seed."""

import re
import shutil
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

from tests.fuzz.bench import CHECKS, Bench, Failure, Seconds, Setup, errors_of, no_seconds
from tests.fuzz.edits import EditTrial
from tests.fuzz.generator.dice import Dice
from tests.fuzz.generator.scope import Truth
from tests.fuzz.kinds import HAZARD_RULES, KINDS
from tests.fuzz.packs import Pack
from tests.fuzz.recipes import Recipe
from tests.fuzz.trial import Trial
from tests.fuzz.verdicts import Verdict
from tests.support.commands import Finished
from tests.support.outputs import Diagnostic, ProfileRow, diagnostics


@dataclass(frozen=True)
class Judged:
    verdicts: list[Verdict]
    seconds: Seconds


def path_taken(warnings: list[Diagnostic], profile: list[ProfileRow], target: str) -> tuple[str, str]:
    """The outcome on ordinary data, and the reason with its names blanked so that like ones add up."""
    if warnings:
        return "kept", re.sub(r"'[^']*'", "'…'", warnings[0].text)
    if any(row.fallbacks for row in profile):
        return "fell back", "a guard failed on ordinary data"
    if not any(row.target == target for row in profile):
        return "fell back", f"the profile has no row for {target}"
    return "fast", ""


def build_by_rewriting(bench: Bench) -> Finished:
    """Returns what `rewrite` said."""
    original, flags = bench.read(), [f"--target={bench.setup.target}", "--", *bench.recipe.flags]
    bench.write(original, "original.c")
    first = bench.run_verb("rewrite", *flags)
    if first.status != 0:
        return first
    rewritten = bench.read()
    bench.write(rewritten, "rewritten.c")
    if bench.run_verb("rewrite", *flags).status != 0 or bench.read() != rewritten:
        raise Failure("rewrite", "a second rewrite changed or refused the file")
    built = bench.compile_rewritten(bench.recipe.flags)
    if built.status != 0:
        raise Failure("rewrite", f"the rewritten file does not compile\n{built}")
    if bench.run_verb("restore").status != 0 or bench.read() != original:
        raise Failure("rewrite", "restore did not give back the original")
    return first


class Judge:
    def __init__(self, seeds: range, setup: Setup, folder: Path) -> None:
        self.seeds, self.setup, self.folder, self.recipe = seeds, setup, folder, setup.recipe_for(seeds[0])
        self.programs = {seed: KINDS[setup.kind](seed, self.recipe.features) for seed in seeds}
        self.verdicts = {
            seed: Verdict(
                seed, setup.kind, self.recipe, each.truth, each.loops, sorted(each.rules & HAZARD_RULES)
            )
            for seed, each in self.programs.items()
        }
        self.seconds = no_seconds()

    def new_bench(self, recipe: Recipe) -> Bench:
        return Bench(self.setup, recipe, Path(tempfile.mkdtemp(dir=self.folder)), self.seconds)

    def lay_out(self, seeds: list[int]) -> tuple[Pack, Bench]:
        pack, bench = Pack({seed: self.programs[seed].source for seed in seeds}), self.new_bench(self.recipe)
        bench.write(pack.source)
        return pack, bench

    def fail(self, seed: int, failure: Failure, bench: Bench, seeds: range, options: str = "") -> None:
        verdict, setup = self.verdicts[seed], self.setup
        verdict.outcome, verdict.reason = failure.kind, failure.details.split("\n")[0]
        options += " --self-check" * (not setup.pragmacc)
        which = f"--seed {seeds[0]} --count {len(seeds)} --kind {setup.kind} --target {setup.target}"
        verdict.command = f"./dev fuzz {which}{options}"
        report = [
            verdict.failure_line(),
            failure.details,
            "These commands ran in this folder:",
            *bench.commands,
        ]
        bench.write("\n".join(report) + "\n", "failure.txt")
        saved = setup.folder / f"seed-{seed}"
        shutil.rmtree(saved, ignore_errors=True)
        shutil.copytree(bench.folder, saved)

    def narrow(self, suspects: list[int], failure: Failure, pack: Pack, bench: Bench) -> None:
        """Tries the suspects again in halves. If none fails then, it takes the pack, or chance."""
        if pack.is_single:
            self.fail(suspects[0], failure, bench, range(suspects[0], suspects[0] + 1))
            return
        for half in (suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]):
            self.try_together(half)
        if not any(self.verdicts[seed].failed for seed in suspects):
            in_company = Failure(failure.kind, f"seed {suspects[0]}, but not alone: {failure.details}")
            self.fail(suspects[0], in_company, bench, self.seeds)

    def survivors(self, seeds: list[int], refusal: Finished, pack: Pack, bench: Bench) -> list[int]:
        errors = {
            pack.owner(each.line): each for each in reversed(errors_of(refusal)) if each.file == "program.c"
        }
        refused = [seed for seed in seeds if seed in errors]
        # pragmacc's own errors are refusals. The C compiler's are about the generated code.
        if not refused or re.search(r"In function|errors? generated", refusal.stderr):
            bench.build_plain()
            raise Failure("crash", f"the generated code does not compile\n{refusal}")
        for seed in refused:
            self.verdicts[seed].outcome = "refused"
            if self.programs[seed].truth is not Truth.FALSE:
                self.narrow(
                    [seed], Failure("true pragma refused", f"{errors[seed].text}\n{refusal}"), pack, bench
                )
        return [seed for seed in seeds if seed not in refused]

    def screened(self, seeds: list[int]) -> list[int]:
        """Those that pragmacc does not refuse."""
        if not seeds or len(self.seeds) == 1:
            return seeds
        pack, bench = self.lay_out(seeds)
        try:
            said = bench.screen()
            return self.survivors(seeds, said, pack, bench) if said.status != 0 else seeds
        except Failure:
            return seeds  # the build will meet it again, and narrow it

    def try_together(self, seeds: list[int]) -> None:
        if not seeds:
            return
        pack, bench = self.lay_out(seeds)
        try:
            built = self.build(bench)
            rest = self.survivors(seeds, built, pack, bench) if built and built.status != 0 else None
        except Failure as failure:
            self.narrow(seeds, failure, pack, bench)
            return
        if rest is not None:
            self.try_together(rest)
            return
        for seed in seeds:
            try:
                self.run_one(seed, built, pack, bench)
            except Failure as failure:
                self.narrow([seed], failure, pack, bench)

    def build(self, bench: Bench) -> Finished | None:
        """Returns what pragmacc said."""
        flags = self.recipe.language_flags
        if not self.setup.pragmacc:
            bench.build_plain([*flags, "-O0", *CHECKS])
            bench.build_plain([*flags, "-O2"], "optimised")
            return None
        built = build_by_rewriting(bench) if self.recipe.rewrites else bench.build_fast()
        if built.status == 0 and not self.recipe.may_fuse:
            bench.build_plain()
        return built

    def run_one(self, seed: int, built: Finished | None, pack: Pack, bench: Bench) -> None:
        trial, verdict = Trial(bench, seed, self.programs[seed], pack.selector(seed)), self.verdicts[seed]
        if not built:
            trial.check_program_itself()
            verdict.outcome = "well defined"
            return
        profile = trial.compare_all()
        said = [each for each in diagnostics(built.stderr) if each.is_pragmacc_warning]
        warnings = [each for each in said if pack.owner(each.line) == seed]
        verdict.outcome, verdict.reason = path_taken(warnings, profile, self.setup.target)
        verdict.used_threads = any(row.threads > 1 for row in profile)

    def try_edit(self, seed: int) -> None:
        """Alone, since a message about stale code stops the build of a whole file."""
        bench = self.new_bench(replace(self.recipe, optimisation="-O0"))
        bench.seconds = no_seconds()
        try:
            self.verdicts[seed].edit = EditTrial(bench, seed, self.programs[seed]).run()
        except Failure as failure:
            self.fail(seed, failure, bench, range(seed, seed + 1), " --edits 1")
        self.seconds["edits"] += sum(bench.seconds.values())

    def run(self) -> None:
        """One refusal costs the pack a second translation, so the false pragmas are screened first."""
        false = [
            seed for seed in self.seeds if self.setup.pragmacc and self.programs[seed].truth is Truth.FALSE
        ]
        refused = set(false) - set(self.screened(false))
        self.try_together([seed for seed in self.seeds if seed not in refused])
        if self.setup.pragmacc and self.setup.target == "cpu":
            for seed, verdict in self.verdicts.items():
                if verdict.loops_run and Dice(-seed - 3_000_017).chance(self.setup.edits):
                    self.try_edit(seed)


def judge(seeds: range, setup: Setup) -> Judged:
    """The seeds must share a recipe."""
    started = time.process_time()
    with tempfile.TemporaryDirectory(prefix="pragmacc-fuzz-") as folder:
        pack = Judge(seeds, setup, Path(folder))
        pack.run()
    pack.seconds["Python"] += time.process_time() - started
    return Judged(list(pack.verdicts.values()), pack.seconds)
