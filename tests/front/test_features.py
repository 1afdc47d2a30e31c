"""Attributes, types and C23 against the plain build: each loop is fast, or kept for the right reason."""

import random
from pathlib import Path

import pytest

from tests.front import features
from tests.front.sheet import Sheet, by_macro, gnu, script, standard, underscored

ALL = features.ATTRIBUTES + features.TYPES


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_attributes_and_types(compiler: str, tmp_path: Path) -> None:
    Sheet(tmp_path, compiler, [(each, gnu) for each in ALL]).check("-O1")


def test_c23_as_the_compilers_default(tmp_path: Path) -> None:
    sheet = Sheet(tmp_path, "clang-19", [(each, standard) for each in features.C23 + features.DRAFT_C23])
    sheet.check("-O1", command=script(tmp_path, "clang-19", "-std=gnu23"))


def test_draft_of_c23(tmp_path: Path) -> None:
    chosen = features.DRAFT_C23 + features.FLOAT_N
    Sheet(tmp_path, "gcc", [(each, standard) for each in chosen]).check("-O1", "-std=gnu2x")


def test_old_c_under_gccs_c23(tmp_path: Path) -> None:
    old = features.Feature("old", "out[i] = f@(i);", "static int f@(x) int x; { return x + 1; }")
    Sheet(tmp_path, "gcc", [(old, gnu)]).check("-std=gnu2x")


MODELLED_FLAGS = ["-funsigned-char", "-fwrapv", "-fshort-enums", "-fshort-wchar", "-fno-builtin", "-fcommon"]


@pytest.mark.parametrize("seed", [pytest.param(n, marks=pytest.mark.share(3)) for n in range(12)])
def test_random_mixture(seed: int, tmp_path: Path) -> None:
    """Features in any order and spelling, under flags of which a script hides some."""
    rng = random.Random(seed)
    compiler = rng.choice(["gcc", "clang-19"])
    dialect = rng.choice(["gnu99", "gnu11", "gnu17", "gnu2x"])
    spellings = [gnu, underscored, by_macro, *([standard] if dialect == "gnu2x" else [])]
    flags = [f"-std={dialect}", rng.choice(["-O0", "-O1", "-O2"]), *rng.sample(MODELLED_FLAGS, 3)]
    rng.shuffle(flags)
    # A common symbol can have no alias.
    usable = [each for each in ALL if "-fcommon" not in flags or "a@[i] =" not in each.body]
    sheet = Sheet(tmp_path, compiler, [(each, rng.choice(spellings)) for each in rng.sample(usable, 24)])
    shown = rng.randint(0, len(flags))
    sheet.check(*flags[:shown], command=script(tmp_path, compiler, *flags[shown:]))
