"""A folder in which program.c is built and run, and the record of the commands."""

import re
import resource
import shutil
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from tests.fuzz.recipes import Recipe, recipe_of
from tests.support.commands import SANITIZE, Command, Finished, attempt, run
from tests.support.outputs import Diagnostic, diagnostics, internal_fault
from tests.support.paths import STANDIN_TOOLKIT
from tests.support.remote import TARGET_VARIABLES

HERE = Path(__file__).parent
LIMIT_S = 300
CHECKS = [*SANITIZE, "-fsanitize=float-cast-overflow", "-Werror=incompatible-pointer-types"]

Seconds = defaultdict[str, float]  # of processor time, by stage


def no_seconds() -> Seconds:
    return defaultdict(float)


@dataclass(frozen=True)
class Setup:
    pragmacc: Path | None  # without it, only the programs themselves are checked
    folder: Path  # holds the compiled harness, and receives the failures
    kind: str = "loops"
    target: str = "cpu"
    edits: float = 0.02  # the share of programs that are also rewritten alone, and then changed
    recipe: Recipe | None = None  # for all seeds, in place of their own

    def prepare(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        run(["gcc", "-O2", "-c", HERE / "harness.c", HERE / "elsewhere.c"], self.folder)

    def recipe_for(self, seed: int) -> Recipe:
        return self.recipe or recipe_of(seed, self.target)


class Failure(Exception):
    def __init__(self, kind: str, details: object) -> None:
        self.kind, self.details = kind, str(details)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def errors_of(finished: Finished) -> list[Diagnostic]:
    return [each for each in diagnostics(finished.stderr) if each.severity == "error"]


@dataclass
class Bench:
    setup: Setup
    recipe: Recipe
    folder: Path
    seconds: Seconds = field(default_factory=no_seconds)
    commands: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        objects = [self.setup.folder / name for name in ("harness.o", "elsewhere.o")]
        for file in [HERE / "harness.h", HERE / "elsewhere.c", *objects]:
            shutil.copy(file, self.folder)

    def write(self, text: str, name: str = "program.c") -> None:
        (self.folder / name).write_text(text)

    def read(self, name: str = "program.c") -> str:
        return (self.folder / name).read_text()

    def call(self, command: Command, stage: str = "runs", **env: str) -> Finished:
        # The programs leave their arrays to the end of the process.
        env |= TARGET_VARIABLES[self.setup.target] | {"LSAN_OPTIONS": "detect_leaks=0"}
        before = children_seconds()
        finished = attempt(command, self.folder, env, LIMIT_S)
        self.seconds[stage] += children_seconds() - before
        self.commands.append(finished.line)
        return finished

    def compile(
        self, compiler: Command, flags: list[str], output: str, elsewhere: str = "elsewhere.o"
    ) -> Finished:
        command = [*compiler, *flags, "program.c", elsewhere, "harness.o", "-lm", "-o", output]
        return self.call(command, "fast builds" if output == "fast" else "plain builds")

    def build_plain(self, flags: list[str] | None = None, output: str = "plain") -> None:
        """The oracle is built at -O0 for speed."""
        flags = flags or [*self.recipe.language_flags, "-O0"]
        built = self.compile([self.recipe.compiler], flags, output)
        if built.status != 0:
            raise Failure("generator bug", built)

    def wrapper(self) -> Command:
        assert self.setup.pragmacc
        target = [] if self.setup.target == "cpu" else [f"--pragmacc-target={self.setup.target}"]
        return [self.setup.pragmacc, self.recipe.compiler, *target]

    def screen(self) -> Finished:
        """Finds the refusals without generating machine code."""
        return checked(
            self.call([*self.wrapper(), *self.recipe.flags, "-fsyntax-only", "program.c"], "screening")
        )

    def build_fast(self, *options: str) -> Finished:
        elsewhere = "elsewhere.c" if self.recipe.shows_elsewhere else "elsewhere.o"
        return checked(self.compile(self.wrapper(), [*self.recipe.flags, *options], "fast", elsewhere))

    def run_verb(self, verb: str, *arguments: str) -> Finished:
        assert self.setup.pragmacc
        command: Command = [self.setup.pragmacc, verb, "program.c", *arguments]
        return checked(self.call(command, "rewriting", PRAGMACC_CC=self.recipe.compiler))

    def compile_rewritten(self, flags: list[str]) -> Finished:
        has_its_own = re.search(r"pragma omp parallel for\n *#pragma (amt|sir)", self.read("original.c"))
        flags = [*flags, *["-fopenmp"] * (not has_its_own)]
        command: Command = [self.recipe.compiler, *flags, "program.c", "elsewhere.o", "harness.o"]
        return self.call([*command, *self.build_for_target(), "-lm", "-o", "fast"], "fast builds")

    def build_for_target(self) -> list[str]:
        """Compiles the other files that `rewrite` has written. Returns the words that the link then needs."""
        words = []
        if (self.folder / "program.cu").exists():
            nvcc: Command = [STANDIN_TOOLKIT / "bin/nvcc", "-std=c++17", "--fmad=false"]
            self.call([*nvcc, "-c", "program.cu", "-o", "kernels.o"], "fast builds")
            words += [
                "-DPRAGMACC_CUDA",
                "kernels.o",
                f"-L{STANDIN_TOOLKIT}/lib64",
                "-lcudart_static",
                "-lstdc++",
            ]
        if (self.folder / "pragmacc_mpi.c").exists():
            self.call(["mpicc", "-DPRAGMACC_MPI", "-c", "pragmacc_mpi.c"], "fast builds")
            words += [
                "-DPRAGMACC_MPI",
                "pragmacc_mpi.o",
                *self.call(["mpicc", "--showme:link"]).stdout.split(),
            ]
        return words


def checked(finished: Finished) -> Finished:
    """pragmacc either succeeds or refuses with an error."""
    fault = internal_fault(finished.stderr)
    if fault or finished.status != bool(errors_of(finished)):
        raise Failure("crash", f"{fault or f'exit {finished.status}'}\n{finished}")
    return finished
