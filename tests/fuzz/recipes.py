"""How programs are built. The seeds of one pack share a recipe, so a seed alone tells its recipe."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from tests.fuzz.generator.language import Feature
from tests.support.commands import SAME_BITS, SANITIZE

PACK_SIZE = 20
GENERATES_PRIVATE_CLAUSE = True

NATIVE = "-march=native -ffp-contract=off"
FUSING = "-march=native -ffp-contract=fast"

# Optimising the generated kernels costs several times as much as all the rest, most of all without
# -march=native, where each is compiled for three instruction sets. A wrong translation shows at -O0 too.
BUILDS = {
    ("gcc", "-O0"): 11,
    ("clang-19", "-O0"): 19,
    ("gcc", "-O1"): 1,
    ("gcc", "-O2"): 1,
    ("clang-19", "-O2"): 1,
    ("gcc", f"-O1 {NATIVE}"): 1,
    ("gcc", f"-O3 {NATIVE}"): 2,
    ("clang-19", f"-O3 {NATIVE}"): 1,
    ("gcc", f"-O3 {FUSING}"): 1,
    ("clang-19", f"-O2 {FUSING}"): 1,
    ("gcc", " ".join(["-O0", *SANITIZE])): 1,
}
DIALECTS = {"": 3, "c89": 2, "c99": 1, "c11": 1, "c17": 1, "gnu2x": 3}
MEANINGS = {
    "": 6,
    "-fwrapv": 3,
    "-funsigned-char": 2,
    "-fshort-enums": 1,
    "-fwrapv -funsigned-char -fshort-enums": 1,
}
FLAG_FEATURES = {
    "-fwrapv": Feature.WRAPV,
    "-funsigned-char": Feature.UNSIGNED_CHAR,
    "-fshort-enums": Feature.SHORT_ENUMS,
    "-std=c89": Feature.C89,
    "-std=gnu23": Feature.C23,
}

Card = TypeVar("Card")


@dataclass(frozen=True)
class Recipe:
    compiler: str = "gcc"
    optimisation: str = "-O1"
    dialect: str = ""
    meaning: str = ""  # the flags that change what C means
    definitions: tuple[str, ...] = ()
    rewrites: bool = False  # `pragmacc rewrite` and the plain compiler take the wrapper's place
    shows_elsewhere: bool = False  # elsewhere.c is on the command line as a source
    hazards: Feature = Feature.NONE

    @property
    def dialect_flags(self) -> list[str]:
        library = ["-D_ISOC99_SOURCE"] * (self.dialect == "c89")  # for fmax and sqrtf
        return [f"-std={self.dialect}", *library] if self.dialect else []

    @property
    def language_flags(self) -> list[str]:
        return [*self.dialect_flags, *self.meaning.split(), *self.definitions, *SAME_BITS]

    @property
    def flags(self) -> list[str]:
        return [*self.language_flags, *self.optimisation.split()]

    @property
    def may_fuse(self) -> bool:
        """If so, the bits need not be the plain build's. They must still be the same in every run."""
        return FUSING in self.optimisation

    @property
    def features(self) -> Feature:
        features = self.hazards | (Feature.NO_OPENMP if self.rewrites else Feature.NONE)
        for flag in self.language_flags:
            features |= FLAG_FEATURES.get(flag, Feature.NONE)
        return features

    def __str__(self) -> str:
        return " ".join(
            ["pragmacc rewrite, then" if self.rewrites else "pragmacc", self.compiler, *self.flags]
        )


def deal(counts: Mapping[Card, int], pack: int) -> Card:
    """From a deck that is shuffled when it runs out, so that a short run sees every card too."""
    deck = [card for card, count in counts.items() for _ in range(count)]
    turn, place = divmod(pack, len(deck))
    random.Random(f"{turn} {deck}").shuffle(deck)
    return deck[place]


def pack_of(seed: int) -> range:
    first = seed - seed % PACK_SIZE
    return range(first, first + PACK_SIZE)


def recipe_of(seed: int, target: str = "cpu") -> Recipe:
    pack = seed // PACK_SIZE
    (compiler, optimisation), dialect = deal(BUILDS, pack), deal(DIALECTS, pack)
    if target != "cpu":  # a GPU fuses other operations than its host
        optimisation = optimisation.replace(FUSING, NATIVE)
    return Recipe(
        compiler,
        optimisation,
        "gnu23" if (compiler, dialect) == ("clang-19", "gnu2x") else dialect,
        deal(MEANINGS, pack),
        rewrites=deal({True: 1, False: 8}, pack),
        shows_elsewhere=deal({True: 1, False: 4}, pack),
        hazards=Feature.HAZARDS | (Feature.PRIVATE_CLAUSE if GENERATES_PRIVATE_CLAUSE else Feature.NONE),
    )
