"""Puts the bundle together."""

import os
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.programs.case import Case, all_cases
from tests.support.commands import run
from tests.support.paths import PRAGMACC, ROOT

FILES = Path(__file__).with_name("files")
KERNELS = ["jacobi2d", "heat3d", "hdiff", "dot"]
MARK = "include/pragmacc_rt.h"


def cuda_cases() -> list[Case]:
    return [case for case in all_cases() if case.must_run_on("cuda") and "rewrite" not in case.values("skip")]


def rewrite(bundle: Path, folder: Path, sources: list[str], flags: list[str], env: dict[str, str]) -> None:
    """Through the link, all folders add what they need to one copy of the runtime."""
    link = folder / "pragmacc_rt.h"
    link.symlink_to((bundle / MARK).absolute())
    run([PRAGMACC, "rewrite", "--target=cuda", "--strict", *sources, "--", *flags], folder, env)
    link.unlink()


def add_case(case: Case, bundle: Path) -> None:
    folder = bundle / "cases" / str(case).replace("/", "-")
    sources, flags = [case.path.name, *case.words("with")], case.words("cflags")
    for copy in ("original", "rewritten"):
        case.copy_to(folder / copy)
    rewrite(bundle, folder / "rewritten", sources, flags, case.env)
    settings = {
        "sources": sources,
        "flags": flags,
        "plain_flags": ["-DREFERENCE"] * len(case.values("reference")),
        "variables": case.words("env"),
    }
    lines = [f"{name}=({shlex.join(words)})" for name, words in settings.items()]
    (folder / "settings").write_text("\n".join([*lines, f"tolerance={case.tolerance}", ""]))


def add_benchmarks(bundle: Path) -> None:
    folder = bundle / "bench"
    for name in KERNELS:
        shutil.copy(ROOT / "tests/bench/kernels" / f"{name}.c", folder)
    rewrite(bundle, folder, ["main.c", *(f"{name}.c" for name in KERNELS)], [], {})


def share_headers(bundle: Path) -> None:
    """Each rewrite leaves the same large headers beside its output."""
    include = bundle / "include"
    for header in [*bundle.rglob("pragmacc*.h"), *bundle.rglob("pragmacc*.cuh")]:
        header.replace(include / header.name)
    shutil.copy(ROOT / "include/pragmacc.h", include)


def make_bundle(bundle: Path, cases: list[Case]) -> None:
    shutil.copytree(FILES, bundle)
    (bundle / MARK).parent.mkdir()
    (bundle / MARK).touch()
    add_benchmarks(bundle)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda case: add_case(case, bundle), cases))
    share_headers(bundle)
