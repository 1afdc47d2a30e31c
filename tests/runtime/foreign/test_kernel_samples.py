"""The samples in Halide, Python and UFL, with the real tools."""

import csv
import math
import re
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

from tests.support.commands import run
from tests.support.paths import PRAGMACC, ROOT

FLAGS = ["-Wall", "-Wextra", "-Werror"]
WATCHED = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive", "PRAGMACC_PROFILE": "profile.csv"}
MODES = ["wrapper", pytest.param("rewrite", marks=pytest.mark.share(2))]


def build(sample: str, stem: str, mode: str, folder: Path, *options: str) -> None:
    shutil.copytree(ROOT / "samples" / sample, folder, dirs_exist_ok=True)
    if mode == "wrapper":
        own = [f"--pragmacc-{option}" for option in ("strict", *options)]
        run([PRAGMACC, *own, *FLAGS, f"{stem}.c", "-o", stem, "-lm"], folder)
        return
    run([PRAGMACC, "rewrite", "--strict", *(f"--{option}" for option in options), f"{stem}.c"], folder)
    run(["sh", f"{stem}.kernels.sh"], folder)
    run(["cc", "-fopenmp", *FLAGS, f"{stem}.c", f"{stem}.kernels.o", "-o", stem, "-lm"], folder)


def profile(folder: Path) -> dict[str, dict[str, str]]:
    return {row["task"]: row for row in csv.DictReader((folder / "profile.csv").read_text().splitlines())}


def blurred_pixels(h: int, w: int) -> list[float]:
    def pixel(y: int, x: int) -> int:
        y, x = min(max(y, 0), h - 1), min(max(x, 0), w - 1)
        return (x // 16 + y // 16) % 2 * 160 + (x * 7 + y * 13) % 96

    weights = [(dy, dx, (2 - abs(dy)) * (2 - abs(dx)) / 16) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
    return [sum(part * pixel(y + dy, x + dx) for dy, dx, part in weights) for y in range(h) for x in range(w)]


@pytest.mark.parametrize("mode", MODES)
def test_image_pipeline(mode: str, tmp_path: Path) -> None:
    build("image_pipeline", "pipeline", mode, tmp_path, "tuned-params=tuned-params.ini")
    pixels = blurred_pixels(70, 73)
    histogram = [sum(level == pixel // 32 for pixel in pixels) for level in range(8)]
    outputs = set()
    for variant in "012":
        (tmp_path / "crt.ini").write_text(f"[blur]\nvariant_id = {variant}\n")
        outputs.add(run(["./pipeline", "70"], tmp_path, WATCHED | {"PRAGMACC_FORCE": "1"}).stdout)
        rows = profile(tmp_path)
        assert {"load", "blur", "edges", "measure", "report"} <= rows.keys()
        assert (rows["blur"]["variant"], rows["blur"]["calls"]) == (variant, "1")
        assert int(rows["frame"]["threads"]) > 1
        assert any(name.startswith("blur:") for name in rows) == (variant == "2"), "the C body's loop"
    (output,) = outputs
    assert output.startswith(f"grey levels: {histogram}\n")
    assert f"mean {sum(pixels) / len(pixels):.6f}," in output


@pytest.mark.parametrize("mode", MODES)
def test_poisson_converges_at_second_order(mode: str, tmp_path: Path) -> None:
    build("poisson", "poisson", mode, tmp_path)
    output = run(["./poisson", "64"], tmp_path, WATCHED).stdout
    errors = [float(text) for text in re.findall(r"error (\S+)", output)]
    assert len(errors) == 4
    assert all(1.9 < math.log2(coarse / fine) < 2.1 for coarse, fine in pairwise(errors)), output
    rows = profile(tmp_path)
    assert {row["fallbacks"] for row in rows.values()} == {"0"}
    assert int(rows["error"]["threads"]) > 1
