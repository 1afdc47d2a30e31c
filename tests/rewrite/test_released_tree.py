"""A tree that the first release (commit e2ec929) rewrote must stay usable. Never regenerate `released/`.

It was made by `pragmacc rewrite --tuned-params=tuned-params.ini main.c heat.c log.c -- -Iinc`.
"""

import csv
import lzma
import shutil

import pytest

from tests.support.paths import ROOT
from tests.wrapper.project import Project

RELEASED = ROOT / "tests/rewrite/released"
SOURCES = ["main.c", "heat.c", "log.c"]
OWN_FILES = [*SOURCES, "inc/scale.h"]
REWRITE = ["rewrite", "--strict", "--tuned-params=tuned-params.ini"]
BUILD = ["-Wall", "-Werror", "-I.", "-Iinc", "-o", "app"]
# crt.ini picks the variant.
ALL_FAST = {"scale": 1, "smooth+back": 0, "fill": 0}


@pytest.fixture
def tree(project: Project) -> Project:
    shutil.copytree(RELEASED / "rewritten", project.root, dirs_exist_ok=True)
    (project.root / "pragmacc_rt.h").write_bytes(lzma.decompress(project.read("pragmacc_rt.h.xz")))
    return project


def variants_run(tree: Project) -> dict[str, int]:
    env = {"PRAGMACC_FORCE": "1", "PRAGMACC_PROFILE": "profile.csv", "OMP_WAIT_POLICY": "passive"}
    result = tree.must("./app", env=env)
    assert (result.stdout, result.stderr) == ("39 29\n", "")
    rows = csv.DictReader(tree.read("profile.csv").decode().splitlines())
    return {row["task"]: int(row["variant"]) for row in rows if row["fallbacks"] == "0"}


def assert_restores(tree: Project) -> None:
    assert tree.cc("restore", *OWN_FILES).stderr == ""
    for name in OWN_FILES:
        assert tree.read(name) == (RELEASED / "original" / name).read_bytes(), name


def test_it_restores(tree: Project) -> None:
    assert b"\r\n" in tree.read("main.c")
    assert_restores(tree)


def test_it_regenerates_and_builds(tree: Project) -> None:
    assert "is stale" in tree.try_cc(*REWRITE, "--check", *SOURCES, "--", "-Iinc").stderr
    assert tree.cc(*REWRITE, *SOURCES, "--", "-Iinc").stderr == ""
    tree.cc(*REWRITE, "--check", *SOURCES, "--", "-Iinc")
    tree.must("gcc", "-fopenmp", *BUILD, *SOURCES)
    assert variants_run(tree) == ALL_FAST
    assert_restores(tree)


def test_the_wrapper_builds_it(tree: Project) -> None:
    tree.cc("--pragmacc-strict", "--pragmacc-tuned-params=tuned-params.ini", *BUILD, *SOURCES)
    assert variants_run(tree) == ALL_FAST


def test_it_builds_when_only_a_part_is_regenerated(tree: Project) -> None:
    """One old source keeps its runtime and shares a new header; another lies beside the new runtime."""
    (tree.root / "old").mkdir()
    shutil.move(tree.root / "heat.c", tree.root / "old")
    shutil.copy(tree.root / "pragmacc_rt.h", tree.root / "old")
    tree.cc(*REWRITE, "main.c", "--", "-Iinc")
    tree.must("gcc", "-fopenmp", *BUILD, "main.c", "old/heat.c", "log.c")
    assert tree.must("./app").stdout == "39 29\n"
