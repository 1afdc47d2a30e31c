"""Random programs lose their pragmas, and `suggest --apply` gives them its own."""

import os
import re
from pathlib import Path

import pytest

from tests.fuzz.bench import Bench, Setup
from tests.fuzz.kinds import KINDS
from tests.fuzz.recipes import Recipe
from tests.fuzz.trial import Trial
from tests.support.paths import PRAGMACC

# SUGGEST_SEEDS=500 makes a long run.
SEEDS = range(1, 1 + int(os.environ.get("SUGGEST_SEEDS", "8")))
ANNOTATION = re.compile(r'^ *#pragma (amt|sir)\b(.*\\\n)*.*\n|_Pragma\("(amt|sir) [^"]*"\)', re.MULTILINE)


def check_seed(seed: int, setup: Setup, folder: Path) -> bool:
    """Returns whether threads ran."""
    bench = Bench(setup, Recipe("gcc" if seed % 8 else "clang-19"), folder)
    trial = Trial(bench, seed, KINDS[setup.kind](seed))
    bare = ANNOTATION.sub("", trial.program.source)
    bench.write(bare)
    # The generated sums are exact in any order.
    options = ["--reductions"] if seed % 2 else []
    suggested = bench.run_verb("suggest", "--apply", *options)
    assert suggested.status == 0, str(suggested)
    annotated = bench.read()
    assert re.sub(r"(?m)^#pragma (amt|sir) .*\n", "", annotated) == bare
    if annotated == bare:
        return False
    bench.build_plain()
    built = bench.build_fast("--pragmacc-strict")
    assert built.status == 0, str(built)
    for scenario in trial.program.hostile:
        trial.compare(scenario, 2, force=True)
    return any(row.threads > 1 for row in trial.compare(trial.program.ordinary, 3, force=True))


@pytest.mark.parametrize("kind", ["loops", "groups"])
def test_suggested_pragmas_keep_the_results(kind: str, tmp_path: Path) -> None:
    setup = Setup(PRAGMACC, tmp_path, kind)
    setup.prepare()
    threaded = [check_seed(seed, setup, tmp_path / f"seed-{seed}") for seed in SEEDS]
    assert sum(threaded) > len(threaded) / 2
