"""Includes point only toward ir and base, and each library stays behind its one layer."""

import os
import re
from pathlib import Path

import pytest

from tests.support.paths import ROOT
from tests.support.sources import PRODUCT_FOLDERS, c_files

PASSES = {"front", "pragmas", "analysis", "poly", "plan", "emit"}
MAY_INCLUDE = {
    "include": set(),
    "runtime": {"include"},
    "base": set(),
    "ir": {"base"},
    **{layer: {"base", "ir"} for layer in PASSES},
    "cli": {"base", "ir", *PASSES},
}
# The emitter copies this header's text into generated code.
EXCEPTIONS = {(Path("src/emit/interface.c"), f"runtime/{name}.h") for name in ("pragmacc_rt", "deferred")}
# The rewriter and the rewritten program must take fingerprints alike.
EXCEPTIONS |= {
    (Path("src/rewrite/watch.h"), "runtime/standalone/items.h"),
    (Path("src/rewrite/dialect.c"), "runtime/standalone/dialect.h"),
}
LIBRARY_OWNERS = {"clang-c": "front", "isl": "poly"}


def layer_of(path: Path) -> str:
    return path.parts[1] if path.parts[0] == "src" else path.parts[0]


def included_layer(source: Path, name: str) -> str | None:
    """The layer that an include line reaches, or None for a system or generated header."""
    for folder in (source.parent, Path("src"), Path(), Path("include")):
        if (ROOT / folder / name).exists():
            return layer_of(Path(os.path.normpath(folder / name)))
    return None


def is_allowed(source: Path, name: str) -> bool:
    layer = layer_of(source)
    if owner := LIBRARY_OWNERS.get(Path(name).parts[0]):
        return layer == owner
    return (source, name) in EXCEPTIONS or included_layer(source, name) in {None, layer, *MAY_INCLUDE[layer]}


def includes(source: Path) -> list[str]:
    return re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', (ROOT / source).read_text(), re.MULTILINE)


def test_no_include_points_the_wrong_way() -> None:
    pairs = [(source, name) for source in c_files(PRODUCT_FOLDERS) for name in includes(source)]
    assert pairs
    assert [f"{source} includes {name}" for source, name in pairs if not is_allowed(source, name)] == []


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("src/base/text.c", "cli/engine.h"),
        ("src/base/text.c", "../cli/engine.h"),
        ("src/emit/new.c", "cli/engine.h"),
        ("src/cli/new.c", "clang-c/Index.h"),
        ("src/plan/new.c", "isl/set.h"),
        ("runtime/new.c", "base/text.h"),
    ],
)
def test_a_wrong_include_is_noticed(source: str, name: str) -> None:
    assert not is_allowed(Path(source), name)
