"""Makes the GPU bundle: the cases that suit CUDA and four benchmark kernels, rewritten, and a script."""

import argparse
import shutil
import sys
from pathlib import Path

from tests.cuda.bundle.make import MARK, cuda_cases, make_bundle
from tests.support.paths import BUILD


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev gpu-bundle", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=BUILD / "gpu-bundle")
    folder = parser.parse_args().folder.resolve()
    if (folder / MARK).exists():
        shutil.rmtree(folder)
    elif folder.exists():
        parser.error(f"{folder} exists, and is not an earlier bundle")
    cases = cuda_cases()
    make_bundle(folder, cases)
    print(f"{folder} holds {len(cases)} cases. Copy it to a machine with a GPU, and start ./run.sh there.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
