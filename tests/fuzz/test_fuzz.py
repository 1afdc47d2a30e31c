"""A quick seeded run of the fuzzer."""

import itertools
from collections.abc import Callable
from pathlib import Path

import pytest

from tests.fuzz.bench import Setup
from tests.fuzz.judge import judge
from tests.fuzz.kinds import KINDS
from tests.fuzz.recipes import NATIVE, PACK_SIZE, Recipe, recipe_of
from tests.fuzz.report import fast_path_summary, fast_share
from tests.fuzz.verdicts import Verdict
from tests.support.paths import PRAGMACC

Choice = Callable[[Recipe], bool]


def is_cheap(recipe: Recipe) -> bool:
    return recipe.optimisation == "-O0" and not recipe.rewrites


# Which pack, and how many of its programs.
PACKS: dict[str, tuple[Choice, int]] = {
    "c89": (lambda it: is_cheap(it) and it.dialect == "c89" and it.compiler == "gcc", PACK_SIZE),
    "c23": (lambda it: is_cheap(it) and it.dialect == "gnu23", PACK_SIZE),
    "wrapv": (lambda it: is_cheap(it) and it.meaning == "-fwrapv" and it.shows_elsewhere, PACK_SIZE),
    "narrow": (lambda it: is_cheap(it) and "-funsigned-char -fshort-enums" in it.meaning, PACK_SIZE),
    "rewritten": (lambda it: it.rewrites and it.optimisation == "-O0", PACK_SIZE),
    "clones": (lambda it: (it.compiler, it.optimisation) == ("gcc", "-O2") and not it.rewrites, 6),
    "native": (lambda it: it.compiler == "clang-19" and NATIVE in it.optimisation and not it.rewrites, 6),
    "fusing": (lambda it: it.compiler == "gcc" and it.may_fuse and not it.rewrites, 6),
}


def first_seeds(is_wanted: Choice, count: int) -> range:
    first = next(seed for seed in itertools.count(0, PACK_SIZE) if is_wanted(recipe_of(seed)))
    return range(first, first + count)


def seeds_of(pack: str, kind: str) -> range:
    """A group has about three times the loops."""
    is_wanted, count = PACKS[pack]
    return first_seeds(is_wanted, count * 2 // 3 if kind == "groups" else count)


def passing_verdicts(seeds: range, setup: Setup) -> list[Verdict]:
    setup.prepare()
    verdicts = judge(seeds, setup).verdicts
    failures = [verdict.failure_line() for verdict in verdicts if verdict.failed]
    assert not failures, "\n".join(failures)
    return verdicts


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("pack", PACKS)
def test_programs_keep_their_results(kind: str, pack: str, tmp_path: Path) -> None:
    verdicts = passing_verdicts(seeds_of(pack, kind), Setup(PRAGMACC, tmp_path, kind, edits=0))
    assert fast_share(verdicts) > 0.4, "\n".join(fast_path_summary(verdicts))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("target", "count"), [("cuda", 6), ("mpi", 2), ("mpi+cuda", 2)])
def test_other_targets_keep_the_results(kind: str, target: str, count: int, tmp_path: Path) -> None:
    verdicts = passing_verdicts(first_seeds(is_cheap, 6)[-count:], Setup(PRAGMACC, tmp_path, kind, target))
    assert fast_share(verdicts) > 0, "\n".join(fast_path_summary(verdicts))


@pytest.mark.parametrize(("target", "count"), [("cuda", 4), ("mpi+cuda", 2)])
def test_other_targets_do_so_once_rewritten(target: str, count: int, tmp_path: Path) -> None:
    verdicts = passing_verdicts(
        first_seeds(PACKS["rewritten"][0], count), Setup(PRAGMACC, tmp_path, "groups", target)
    )
    assert fast_share(verdicts) > 0, "\n".join(fast_path_summary(verdicts))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("pack", ["wrapv", pytest.param("narrow", marks=pytest.mark.share(3))])
def test_changes_after_a_rewrite_are_not_lost(kind: str, pack: str, tmp_path: Path) -> None:
    verdicts = passing_verdicts(first_seeds(PACKS[pack][0], 3), Setup(PRAGMACC, tmp_path, kind, edits=1))
    assert any(verdict.edit for verdict in verdicts)


@pytest.mark.share(4)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("pack", ["c89", "c23", "wrapv", "narrow"])
def test_programs_have_no_undefined_behaviour(kind: str, pack: str, tmp_path: Path) -> None:
    verdicts = passing_verdicts(seeds_of(pack, kind), Setup(None, tmp_path, kind))
    assert {verdict.outcome for verdict in verdicts} == {"well defined"}
