"""Makes the GPU bundle: the cases that suit CUDA and the benchmarks, ready to run, and a script."""

import argparse
import shutil
import sys
from pathlib import Path

from tests.cuda.bundle.make import ARCHIVE, PROGRAMS, cuda_cases, make_bundle
from tests.support.paths import BUILD


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev gpu-bundle", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=BUILD / "gpu-bundle")
    parser.add_argument("--arch", default="sm_90", help="of the GPU (default: %(default)s)")
    options = parser.parse_args()
    folder = options.folder.resolve()
    if (folder / ARCHIVE).exists():
        shutil.rmtree(folder)
    elif folder.exists():
        parser.error(f"{folder} exists, and is not an earlier bundle")
    cases = cuda_cases()
    make_bundle(folder, cases, list(PROGRAMS), options.arch)
    print(f"{folder} holds {len(cases)} cases. Copy it to a machine with a GPU, and start ./run.sh there.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
