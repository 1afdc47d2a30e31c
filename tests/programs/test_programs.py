"""Builds each case with pragmacc in several modes; its plain build is the oracle. case.py has the keys."""

import re
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.programs.case import Case, all_cases
from tests.support.commands import SAME_BITS, SANITIZE, Finished, attempt, run
from tests.support.outputs import ProfileRow, agree, diagnostics, internal_fault, take_profile
from tests.support.paths import PRAGMACC, ROOT, SANITIZED_BUILD
from tests.support.remote import TARGET_VARIABLES, mpirun


@dataclass(frozen=True)
class Mode:
    name: str
    tool: Path = PRAGMACC
    cc: str = "gcc"
    flags: tuple[str, ...] = ()
    target: str = "cpu"  # that the profile must show
    threaded: bool = True
    checks_messages: bool = True
    rewrites: bool = False
    folders: tuple[str, ...] = ()  # those whose cases it takes, if not all
    share: int = 1  # the default run takes one case in this many


MODES = [
    Mode("wrapper"),
    # Sanitizers watch the translation, the runtime and the generated code.
    Mode("asan", tool=SANITIZED_BUILD / "pragmacc", flags=tuple(SANITIZE), share=4),
    Mode("clang", cc="clang-19", checks_messages=False, share=4),
    Mode(
        "serial",
        flags=("--pragmacc-target=serial",),
        threaded=False,
        checks_messages=False,
        folders=("core", "patterns", "sir", "timeloop"),
        share=5,
    ),
    # In place, and then built by the plain compiler.
    Mode("rewrite", flags=("-fopenmp",), checks_messages=False, rewrites=True, share=7),
    Mode("cuda", flags=("--pragmacc-target=cuda",), target="cuda", checks_messages=False, share=5),
    Mode("mpi", flags=("--pragmacc-target=mpi",), target="mpi", checks_messages=False, share=16),
    Mode(
        "mpi+cuda", flags=("--pragmacc-target=mpi+cuda",), target="mpi+cuda", checks_messages=False, share=24
    ),
]
STRICT = "--pragmacc-strict"

FORCE = {"PRAGMACC_FORCE": "1"}

# For each target, launchers and variables. The last run's profile is judged.
RUNS: dict[str, list[tuple[list[str], dict[str, str]]]] = {
    "cpu": [
        ([], {"OMP_NUM_THREADS": "2"}),
        ([], {"OMP_NUM_THREADS": "3", "PRAGMACC_CHOICE_SEED": "5"}),
        *(([], {"OMP_NUM_THREADS": count, **FORCE}) for count in "1273"),
    ],
    "cuda": [([], {"CUDA_STANDIN_SEED": seed, **FORCE}) for seed in "01"],
    "mpi": [(mpirun(ranks), {"OMP_NUM_THREADS": str(4 // ranks), **FORCE}) for ranks in (1, 2, 4)],
    "mpi+cuda": [
        (mpirun(ranks), {"OMP_NUM_THREADS": "1", "CUDA_STANDIN_DEVICES": "2", **FORCE}) for ranks in (3, 2)
    ],
}


class Trial:
    """One case in one mode, in a folder of its own."""

    def __init__(self, case: Case, mode: Mode, folder: Path) -> None:
        self.case, self.mode, self.folder = case, mode, folder
        self.env = {"PRAGMACC_CC": mode.cc, "OMP_WAIT_POLICY": "passive"}
        self.env |= TARGET_VARIABLES[mode.target] | case.env
        self.flags = ["-O2", *SAME_BITS, *case.words("cflags")]
        self.inputs = [case.path.name, *case.words("with"), "-lm", "-pthread"]
        case.copy_to(folder)

    def pragmacc(self, *arguments: str) -> Finished:
        finished = attempt([self.mode.tool, *arguments], self.folder, self.env)
        assert not internal_fault(finished.stderr), str(finished)
        return finished

    def build(self, output: str, *extra: str) -> Finished:
        if self.mode.rewrites:
            return self.build_rewritten(output, *extra)
        return self.pragmacc(*self.flags, *self.mode.flags, *extra, *self.inputs, "-o", output)

    def build_rewritten(self, output: str, *options: str) -> Finished:
        """Returns what the rewrite said. The sources are as they were afterwards."""
        files = [path for path in self.folder.rglob("*") if path.suffix in (".c", ".h", ".inc")]
        files = [path for path in files if not path.name.startswith("pragmacc")]
        originals = [path.read_bytes() for path in files]
        line = [*options, self.case.path.name, *self.case.words("with"), "--", *self.flags]
        rewritten = self.pragmacc("rewrite", *line)
        if rewritten.status == 0:
            assert self.pragmacc("rewrite", "--check", *line).status == 0, "a second rewrite would change it"
            run([self.mode.cc, *self.flags, *self.mode.flags, "-I.", *self.inputs, "-o", output], self.folder)
            assert self.pragmacc("restore", *map(str, files)).status == 0
        assert [path.read_bytes() for path in files] == originals
        return rewritten

    def plain_output(self) -> str:
        header = [f"-I{ROOT}/include", "-Wno-unknown-pragmas"]
        header += ["-DREFERENCE"] * len(self.case.values("reference"))
        run([self.mode.cc, *self.flags, *header, *self.inputs, "-o", "plain"], self.folder)
        output = run(["./plain"], self.folder, self.env).stdout
        assert output.strip(), "the case prints nothing"
        return output

    def check_results(self) -> list[ProfileRow]:
        want, outputs, profile = self.plain_output(), set(), []
        runs = RUNS[self.mode.target]
        for launcher, setting in runs if self.mode.threaded else runs[-1:]:
            env = {**self.env, **setting, "PRAGMACC_PROFILE": "profile.csv"}
            got = run([*launcher, "./fast"], self.folder, env).stdout
            assert agree(got, want, self.case.tolerance), f"{launcher} {setting}:\n{got}\ninstead of\n{want}"
            outputs.add(got)
            profile = take_profile(self.folder / "profile.csv")
        assert len(outputs) == 1, "the output depends on the order or number of threads or ranks"
        return profile

    def check_profile(self, rows: list[ProfileRow]) -> None:
        if not self.mode.threaded:
            assert all(row.threads <= 1 for row in rows)
        elif self.case.must_run_on(self.mode.target):
            assert not any(row.fallbacks for row in rows), "a loop fell back to the original"
            on_target = [row for row in rows if row.target == self.mode.target]
            assert on_target, f"nothing ran on {self.mode.target}"
            assert self.mode.target != "cpu" or any(row.threads > 1 for row in on_target), (
                "nothing ran in parallel"
            )
            assert all(len(rows) <= int(most) for most in self.case.values("rows")), "loops were not fused"
        elif self.case.expect == "fallback" and self.mode.target == "cpu":
            assert any(row.fallbacks for row in rows), "no guard failed"

    def check_refusal(self, built: Finished) -> None:
        assert built.status == 1, str(built)
        assert not (self.folder / "refused").exists(), "a refusal left an output file"
        found = [each for each in diagnostics(built.stderr) if each.severity != "warning"]
        assert any(each.severity == "error" for each in found), str(built)
        marked = self.case.marked_lines
        lines = {each.line for each in found if each.file == self.case.path.name}
        assert not marked or marked & lines, str(built)
        for word in self.case.values("mention"):
            assert any(word.lower() in each.text.lower() for each in found), str(built)

    def check_stop(self) -> None:
        stopped = attempt(["./fast"], self.folder, self.env)
        assert stopped.status > 0 or stopped.status == -signal.SIGABRT, str(stopped)
        assert stopped.stderr.strip(), "it gave no reason"
        assert not re.search("Sanitizer|runtime error|CUDA stand-in", stopped.stderr), str(stopped)
        for word in self.case.values("mention"):
            assert word.lower() in stopped.stderr.lower(), str(stopped)

    def check_wording(self, built: Finished) -> None:
        if expected := self.case.values("diagnostic"):
            found = diagnostics(built.stderr)
            assert [f"{each.line}:{each.column}: {each.severity}: {each.text}" for each in found] == expected
        if self.case.exact_stderr is not None:
            assert built.stderr == self.case.exact_stderr

    def check_explanation(self) -> None:
        explained = self.pragmacc("explain", self.case.path.name, "--", *self.flags)
        assert explained.status == (1 if self.case.expect == "error" else 0), str(explained)
        rest = explained.stdout
        for text in self.case.values("explain"):
            assert text in rest, explained.stdout
            rest = rest.partition(text)[2]

    def check_accepted(self) -> Finished:
        suits = self.case.suits(self.mode.target)
        built = self.build("fast", *([STRICT] if suits and self.case.expect in ("fast", "fallback") else []))
        assert built.status == 0, str(built)
        if self.case.expect == "kept" and self.mode.threaded:
            assert any(each.is_pragmacc_warning for each in diagnostics(built.stderr)), str(built)
            self.check_refusal(self.build("refused", STRICT))
        if self.case.expect == "abort":
            self.check_stop()
        else:
            self.check_profile(self.check_results())
        return built


def applies(case: Case, mode: Mode) -> bool:
    if mode.folders and case.path.parent.name not in mode.folders:
        return False
    is_skipped = {mode.name, *mode.name.split("+")} & set(case.values("skip"))
    return not is_skipped and (case.expect != "error" or mode.checks_messages)


@pytest.mark.parametrize(
    ("case", "mode"),
    [
        pytest.param(case, mode, id=f"{case}-{mode.name}", marks=pytest.mark.share(mode.share))
        for case in all_cases()
        for mode in MODES
        if applies(case, mode)
    ],
)
def test_program(case: Case, mode: Mode, tmp_path: Path) -> None:
    case.check_keys()
    trial = Trial(case, mode, tmp_path)
    if case.expect == "error":
        built = trial.build("refused")
        trial.check_refusal(built)
    else:
        built = trial.check_accepted()
    if mode.checks_messages:
        trial.check_wording(built)
        if case.values("explain"):
            trial.check_explanation()
