"""Each folder includes only those before it, and each library stays behind its one folder."""

import os
import re
from pathlib import Path

import pytest

from tests.support.paths import ROOT
from tests.support.sources import PRODUCT_FOLDERS, c_files

COMPILER = [
    *("src/base", "src/driver", "src/ir", "src/front", "pragmas", "src/poly", "src/analysis", "src/plan"),
    *(
        "src/emit",
        "src/report",
        "src/explain",
        "src/engine",
        "src/rewrite",
        "src/suggest",
        "src/trial",
        "src/tune",
        "src/probes",
        "src/port",
        "src/wrapper",
        "src/cli",
    ),
]
RUNTIME = [
    f"runtime/{name}"
    for name in (
        *(
            "compiler",
            "core",
            "standalone",
            "report",
            "threads",
            "launch",
            "guards",
            "inspect",
            "loops",
            "tiling",
            "tuning",
        ),
        *("tasks", "foreign", "deferred", "offload", "gpu", "mpi"),
    )
]
# The rewriter and the rewritten program must take fingerprints alike.
SHARED = ("src/rewrite", "runtime/standalone")
LIBRARY_OWNERS = {"clang-c": "src/front", "isl": "src/poly"}


def folder_of(path: Path) -> str:
    return "/".join(path.parts[: 2 if path.parts[0] in ("src", "runtime") else 1])


def included_file(source: Path, name: str) -> Path | None:
    """None for a system or generated header."""
    for folder in (source.parent, Path("src"), Path(), Path("include")):
        if (ROOT / folder / name).exists():
            return Path(os.path.normpath(folder / name))
    return None


def is_allowed(source: Path, name: str) -> bool:
    own = folder_of(source)
    if owner := LIBRARY_OWNERS.get(Path(name).parts[0]):
        return own == owner
    included = included_file(source, name)
    order = RUNTIME if own in RUNTIME else COMPILER if own in COMPILER else [own]
    return (
        not included
        or folder_of(included) in order[: order.index(own) + 1]
        or (own, folder_of(included)) == SHARED
    )


def includes(source: Path) -> list[str]:
    pattern = r'^\s*#\s*include\s*(?:"(.+?)"|<((?:clang-c|isl)/.+?)>)'
    return [
        quoted or library
        for quoted, library in re.findall(pattern, (ROOT / source).read_text(), re.MULTILINE)
    ]


def test_no_include_points_the_wrong_way() -> None:
    pairs = [(source, name) for source in c_files(PRODUCT_FOLDERS) for name in includes(source)]
    assert pairs
    assert [f"{source} includes {name}" for source, name in pairs if not is_allowed(source, name)] == []


def test_every_folder_has_its_place() -> None:
    assert {folder_of(source) for source in c_files(PRODUCT_FOLDERS)} == {*COMPILER, *RUNTIME, "include"}


@pytest.mark.parametrize("folder", RUNTIME)
def test_a_runtime_folder_has_one_header(folder: str) -> None:
    assert [path.stem for path in (ROOT / folder).glob("*.h")] == [Path(folder).name]


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("src/base/text.c", "engine/engine.h"),
        ("src/base/text.c", "../engine/engine.h"),
        ("src/analysis/new.c", "plan/plan.h"),
        ("src/cli/new.c", "clang-c/Index.h"),
        ("src/plan/new.c", "isl/set.h"),
        ("runtime/core/new.c", "base/text.h"),
        ("runtime/loops/new.c", "../tiling/tiling.h"),
    ],
)
def test_a_wrong_include_is_noticed(source: str, name: str) -> None:
    assert not is_allowed(Path(source), name)
