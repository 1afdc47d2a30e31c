"""Follows samples/lake/README.md, and checks that suggest would have written its pragmas."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.support.commands import SAME_BITS, run
from tests.support.outputs import ProfileRow, take_profile
from tests.support.paths import PRAGMACC, ROOT

SOURCES = ["main.c", "sweeps.c", "water.c", "layers.c"]
FORCED = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive", "PRAGMACC_FORCE": "1"}
STRICT = {"PRAGMACC_FLAGS": "--strict", "CPPFLAGS": " ".join(SAME_BITS), "CFLAGS": " ".join(SAME_BITS)}


@pytest.fixture
def lake(tmp_path: Path) -> Path:
    return Path(shutil.copytree(ROOT / "samples/lake", tmp_path / "lake"))


def check(folder: Path, program: str) -> list[ProfileRow]:
    run(["gcc", "-DPRAGMACC_DISABLE", *SAME_BITS, *SOURCES, "-o", "plain"], folder)
    got = run([program, "70", "9"], folder, FORCED | {"PRAGMACC_PROFILE": "profile.csv"}).stdout
    assert got == run(["./plain", "70", "9"], folder).stdout
    return take_profile(folder / "profile.csv")


def check_all_is_fast(folder: Path, program: str) -> None:
    rows = check(folder, program)
    assert any(re.fullmatch(r"find_mixing:\d+\+diffuse:\d+", row.task) for row in rows), rows
    assert any(row.task.startswith("count_layers") and row.threads == 3 for row in rows), rows
    assert not any(row.fallbacks for row in rows), rows


def edit_the_density(folder: Path) -> None:
    source = folder / "water.c"
    source.write_text(source.read_text().replace("temperature - densest", "temperature / 2 - densest"))
    for path in folder.rglob("*"):
        if path != source:
            os.utime(path, (path.stat().st_atime, path.stat().st_mtime - 10))


def test_make_follows_an_edit(lake: Path) -> None:
    for _ in range(2):
        run(["make", f"CC={PRAGMACC}"], lake, STRICT)
        check_all_is_fast(lake, "./lake")
        edit_the_density(lake)


def test_cmake_follows_an_edit(lake: Path) -> None:
    run(["cmake", "-B", "out", "-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_C_COMPILER={PRAGMACC}"], lake, STRICT)
    for _ in range(2):
        run(["cmake", "--build", "out"], lake, STRICT)
        check_all_is_fast(lake, "out/lake")
        edit_the_density(lake)


def test_rewritten_files_notice_an_edit_of_a_body(lake: Path) -> None:
    build = ["gcc", "-O2", "-fopenmp", "-Wall", "-Wextra", "-Werror", *SAME_BITS, *SOURCES, "-o", "lake"]
    for source in SOURCES:
        run([PRAGMACC, "rewrite", "--strict", source], lake)
    run([PRAGMACC, "rewrite", "--check", *SOURCES], lake)
    run(build, lake)
    check_all_is_fast(lake, "./lake")
    edit_the_density(lake)
    for _ in range(2):
        run(build, lake)
        assert any(row.fallbacks for row in check(lake, "./lake"))
        run([PRAGMACC, "rewrite", "water.c"], lake)
    run([PRAGMACC, "rewrite", *SOURCES], lake)
    run(build, lake)
    check_all_is_fast(lake, "./lake")


def test_suggest_writes_the_routine_lines(lake: Path) -> None:
    header = (lake / "lake.h").read_text()
    for path in lake.glob("*.[ch]"):
        path.write_text(re.sub(r"#pragma amt.*\n", "", path.read_text()))
    run([PRAGMACC, "suggest", "--apply", *SOURCES], lake)
    assert (lake / "lake.h").read_text() == header
    assert "0 pragmas" in run([PRAGMACC, "suggest", *SOURCES], lake).stdout
    run(["make", f"CC={PRAGMACC}"], lake, STRICT)
    check_all_is_fast(lake, "./lake")
