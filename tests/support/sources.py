"""The project's own C code, as opposed to C programs that are test input. Run it to list the files."""

from pathlib import Path

from tests.support.paths import ROOT

PRODUCT_FOLDERS = ["include", "pragmas", "runtime", "src"]
OTHER_FOLDERS = ["samples", "tests/cuda/toolkit", "tests/fuzz", "tests/support", "tests/unit"]


def c_files(folders: list[str]) -> list[Path]:
    """Sources and headers, relative to the root."""
    return sorted(path.relative_to(ROOT) for folder in folders for path in (ROOT / folder).rglob("*.[ch]"))


def all_c_files() -> list[Path]:
    return c_files(PRODUCT_FOLDERS + OTHER_FOLDERS)


if __name__ == "__main__":
    print(*all_c_files(), sep="\n")
