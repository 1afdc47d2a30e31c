"""However an editor saved a file, its loops are transformed and its lines keep their numbers."""

import itertools
import re
from collections.abc import Callable
from pathlib import Path

import pytest

from tests.support.outputs import diagnostics
from tests.support.program import FORCED, Program

HEADER = """\
/* Größe */
static void fill(int n, double *to) {
#pragma amt map name(header)
  for (int i = 0; i < n; i++) to[i] = i + __LINE__;
}
"""
SOURCE = """\
#include "fill.h"
#include <stdio.h>
#define EACH _Pragma("amt map name(macro)")
double a[300], b[300];
int main(void) {
  long total = 0;
  fill(300, a);
  puts("été");
  /* é */ #  pragma amt map /* à */ \\
    name(continued) // ü
  for (int i = 0; i < 300; i++) {
    a[i] += 0.5 * __LINE__; // ç
  }
  printf("%g\\n", a[9]);
  EACH
  for (int i = 0; i < 300; i++) /* ñ */ b[i] = a[i] + sizeof "é";
  printf("%g\\n", b[9]);
#pragma amt reduce(+: total) name(sum)
  for (int i = 0; i < 300; i++) total += (long)b[i];
  int unused;
  return printf("%ld %d\\n", total, __LINE__) < 0;
}
"""


def with_line_ends(text: str, *ends: str) -> bytes:
    cycle = itertools.cycle(ends)
    return re.sub("\n", lambda _: next(cycle), text).encode()


FORMS: dict[str, Callable[[str], bytes]] = {
    "CRLF": lambda text: with_line_ends(text, "\r\n"),
    "CR": lambda text: with_line_ends(text, "\r"),
    "mixed line ends": lambda text: with_line_ends(text, "\r\n", "\n"),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "trailing blanks": lambda text: with_line_ends(text, " \t\n"),
    "no final newline": lambda text: text.rstrip().encode(),
    "a comment at the very end": lambda text: f"{text}// the end".encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_form(tmp_path: Path, compiler: str, form: str) -> None:
    program = Program(tmp_path, SOURCE, compiler)
    (tmp_path / "main.c").write_bytes(FORMS[form](SOURCE))
    (tmp_path / "fill.h").write_bytes(FORMS[form](HEADER))
    messages = diagnostics(program.build("-Wunused-variable", "--pragmacc-strict").stderr)
    assert [(each.file, each.line) for each in messages if "unused" in each.text] == [
        ("main.c", program.line_of("int unused"))
    ]
    output, rows = program.profiled(**FORCED)
    assert output == program.plain_output()
    assert {task: row["fallbacks"] for task, row in rows.items()} == dict.fromkeys(
        ["header", "continued", "macro", "sum"], "0"
    )
