"""Where the sources and the builds that `./dev` makes are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PRAGMACC_BUILD_DIR", ROOT / "build")).resolve()
SANITIZED_BUILD = BUILD / "sanitized"
PRAGMACC = Path(os.environ.get("PRAGMACC", BUILD / "pragmacc")).resolve()
STANDIN_TOOLKIT = BUILD / "tests/cuda/toolkit"  # a CUDA_HOME whose kernels run on the CPU
