"""Generated programs print what their plain builds do, under random variants of all their names."""

import itertools
import json
import random
from pathlib import Path

import pytest

from tests.fuzz.bench import Bench, Setup
from tests.fuzz.generator.scope import Truth
from tests.fuzz.kinds import KINDS
from tests.fuzz.recipes import Recipe
from tests.fuzz.trial import Trial
from tests.support.commands import attempt
from tests.support.paths import PRAGMACC

VALUES = {
    "target": ["cpu", "serial"],
    "threads": ["1", "2", "3", "5"],
    "tile": ["1", "3", "2, 5", "7, 2, 3", "1000000"],
    "time_tile": ["1", "2", "5"],
    "vectorsize": ["1", "2", "8"],
    "unroll": ["2", "3"],
    "block": ["32, 4"],
}
IDS = ["1", "2"]


def random_variants(seed: int, names: list[str]) -> str:
    dice = random.Random(seed)
    lines = []
    for name in names:
        for number in IDS:
            lines.append(f"[{name} {number}]")
            lines += [f"{key} = {dice.choice(VALUES[key])}" for key in VALUES if dice.random() < 0.5]
    return "\n".join(lines)


@pytest.mark.parametrize(("kind", "seed"), [("loops", 0), ("loops", 100), ("groups", 1), ("groups", 2)])
def test_results_do_not_depend_on_the_variant(tmp_path: Path, kind: str, seed: int) -> None:
    setup = Setup(PRAGMACC, tmp_path / "harness", kind)
    setup.prepare()
    seed = next(later for later in itertools.count(seed) if KINDS[kind](later).truth is Truth.TRUE)
    bench = Bench(setup, Recipe(), tmp_path)
    trial = Trial(bench, seed, KINDS[kind](seed))
    bench.write(trial.program.source)
    nodes = json.loads(attempt([PRAGMACC, "explain", "--json", "program.c"], tmp_path).stdout)["nodes"]
    (tmp_path / "params.ini").write_text(
        random_variants(seed, sorted({node["name"] for node in nodes} - {"", None}))
    )
    bench.build_plain()
    built = bench.build_fast("--pragmacc-tuned-params=params.ini")
    assert built.status == 0, built
    for choice in [*IDS, "auto"]:
        (tmp_path / "crt.ini").write_text(f"variant_id = {choice}")
        assert trial.compare(trial.program.ordinary, 2, force=True)
        for scenario in trial.program.hostile[:2]:
            trial.compare(scenario, 3, force=False)
