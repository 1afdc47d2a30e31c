"""The row of a long group has a short name, and says where its time went."""

import re
from pathlib import Path

from tests.support.program import FORCED, Program

LOOPS = 12
SWEEP = "#pragma amt map name(sweep_number_{0})\n    for (int i = 0; i < 9000; i++) a[i] += {0};\n"
SOURCE = f"""#include <stdio.h>
static double a[9000];
int main(void) {{
  for (int t = 0; t < 3; t++) {{
{"".join(map(SWEEP.format, range(LOOPS)))}  }}
  printf("%g\\n", a[5]);
}}
"""


def test_a_long_group(tmp_path: Path) -> None:
    program = Program(tmp_path, SOURCE)
    program.build("-O2")
    _, rows = program.profiled(PRAGMACC_TRACE="trace.json", **FORCED)
    name = f"sweep_number_0+({LOOPS - 2} more)+sweep_number_{LOOPS - 1}"
    assert list(rows) == [name] and name in (tmp_path / "trace.json").read_text()
    shares = dict(re.findall(r"(\w+) (\d+)%", rows[name]["shares"]))
    assert list(shares) == [f"sweep_number_{number}" for number in range(LOOPS)]
    assert abs(sum(map(int, shares.values())) - 100) <= LOOPS / 2
    assert float(rows[name]["guard_s"]) > 0
