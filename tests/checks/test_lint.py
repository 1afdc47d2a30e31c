"""Formatters and linters have nothing to say."""

from pathlib import Path

import pytest

from tests.support.commands import Command, attempt
from tests.support.paths import BUILD, ROOT
from tests.support.sources import all_c_files

PYTHON_FILES = sorted(
    path.relative_to(ROOT) for folder in ("runtime", "tests") for path in (ROOT / folder).rglob("*.py")
)
SHELL_FILES = [
    ROOT / "dev",
    ROOT / ".ci/run",
    ROOT / "packaging/completion.bash",
    *sorted(path for folder in ("runtime", "scripts", "tests") for path in (ROOT / folder).rglob("*.sh")),
]
C_SOURCES = [path for path in all_c_files() if path.suffix == ".c"]

LINTERS: dict[str, Command] = {
    "clang-format": ["clang-format-19", "--dry-run", "--Werror", *all_c_files()],
    "ruff-check": ["ruff", "check", "--no-cache", *PYTHON_FILES],
    "ruff-format": ["ruff", "format", "--no-cache", "--diff", *PYTHON_FILES],
    "mypy": ["mypy", f"--cache-dir={BUILD}/mypy", *PYTHON_FILES],
    "shellcheck": ["shellcheck", "--external-sources", *SHELL_FILES],
}


def assert_clean(command: Command) -> None:
    finished = attempt(command, ROOT)
    if finished.status != 0:
        pytest.fail(finished.stdout + finished.stderr, pytrace=False)


@pytest.mark.parametrize("linter", LINTERS)
def test_linter(linter: str) -> None:
    assert_clean(LINTERS[linter])


def assert_tidy(source: Path, checks: str) -> None:
    # The recorded flags are gcc's. Files that no build lists borrow the flags of a similar one.
    flags = ["-Wno-error", "-Wno-unknown-warning-option", f"-I{ROOT}/src", f"-I{ROOT}", f"-I{ROOT}/include"]
    flags += [f"-isystem{folder}" for folder in Path("/usr/include").glob("halide*")]
    flags += [f"-isystem{folder}" for folder in Path("/usr/lib").glob("*/openmpi/include")]
    command = ["clang-tidy-19", "--quiet", f"-p={BUILD}", *(f"--extra-arg={flag}" for flag in flags)]
    assert_clean([*command, f"--checks={checks}", source])


@pytest.mark.parametrize("source", C_SOURCES, ids=str)
def test_clang_tidy(source: Path) -> None:
    assert_tidy(source, "-clang-analyzer-*")


@pytest.mark.share(4)
@pytest.mark.parametrize("source", C_SOURCES, ids=str)
def test_clang_analyser(source: Path) -> None:
    assert_tidy(source, "-bugprone-*,-misc-*,-performance-*,-portability-*,-readability-*")
