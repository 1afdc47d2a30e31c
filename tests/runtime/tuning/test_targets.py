"""Variants that differ in target, on the stand-in CUDA toolkit."""

from pathlib import Path

import pytest

from tests.runtime.tuning.tuned import OPTION, TunedProgram
from tests.support.commands import SAME_BITS, run
from tests.support.paths import BUILD, PRAGMACC

SOURCE = """\
#include <stdio.h>
enum { N = 3000 };
static double a[N];
static void nothing(void) {}
static void (*volatile pause_here)(void) = nothing;
static double step(void) {
  double sum = 0;
#pragma amt map name(grow)
  for (int i = 0; i < N; i++) a[i] = 0.7 * a[i] + 1.0 / (i + 3);
  pause_here();
#pragma amt reduce(+: sum) name(total)
  for (int i = 0; i < N; i++) sum += a[i] * a[i];
  return sum;
}
int main(void) {
  for (int call = 0; call < 10; call++) printf("%a", step());
  return 0;
}
"""
KEYS = ["target = cpu", "target = cuda\nblock = 32", "target = cuda\nblock = 96, 2"]


@pytest.mark.parametrize("target", ["cpu", "cuda"])
def test_loops_move_and_a_floating_sum_keeps_its_bits(tmp_path: Path, target: str) -> None:
    params = "".join(f"[{name} {i}]\n{keys}\n" for name in ("grow", "total") for i, keys in enumerate(KEYS))
    program = TunedProgram(tmp_path, SOURCE, params)
    command: list[str | Path] = [
        PRAGMACC,
        OPTION,
        f"--pragmacc-target={target}",
        *SAME_BITS,
        "main.c",
        "-o",
        "fast",
    ]
    built = run(command, tmp_path, {"CUDA_HOME": str(BUILD / "tests/cuda/toolkit")})
    assert not built.stderr
    outputs = set()
    for choice, targets in [("0", {"cpu"}), ("1", {"cuda"}), ("2", {"cuda"}), ("auto", {"cpu", "cuda"})]:
        program.choose(f"variant_id = {choice}")
        output, rows = program.rows(PRAGMACC_FORCE="1")
        outputs.add(output)
        assert {row["target"] for row in rows if row["task"] == "grow"} == targets
        assert {row["target"] for row in rows if row["task"] == "total"} == targets
    assert len(outputs) == 1
