"""Generated code computes each expression exactly as the user's text does."""

from pathlib import Path

import pytest

from tests.ir.expressions import COMPLEXES, INTEGERS, TYPES, Expression, Generator, input_array
from tests.support.program import Program

EXPRESSIONS, DEPTH = 80, 4
LEVELS = {1: "-O0", 2: "-O0", 3: "-O2"}  # by seed

TEMPLATE = """\
#include <stdio.h>
enum {{ N = 19, SEVEN = 7, MINUS = -3 }};
{declarations}
static void compute(void) {{
#pragma amt map
  for (int i = 0; i < N; i++) {{
{assignments}
  }}
}}
static int small_random(void) {{
  static unsigned state = 1;
  state = state * 1103515245u + 12345u;
  return state >> 29 ? (int)(state >> 16) % 141 - 70 : 0;
}}
int main(void) {{
  for (int i = 0; i < N; i++) {{
{inputs}
  }}
  compute();
  for (int k = 0; k < {count}; k++, puts(""))
    for (int i = 0; i < N; i++) printf("%La,%La ", __real__ out[k][i], __imag__ out[k][i]);
  return 0;
}}
"""


def input_value(type_name: str) -> str:
    if type_name in INTEGERS:
        return "small_random()"
    value = "small_random() / 1.1L"
    return f"{value}, __imag__ {input_array(type_name)}[i] = {value}" if type_name in COMPLEXES else value


def source_of(expressions: list[Expression]) -> str:
    inputs = [f"{name} {input_array(name)}[N];" for name in TYPES]
    return TEMPLATE.format(
        declarations="\n".join([*inputs, f"long double _Complex out[{len(expressions)}][N];"]),
        assignments="\n".join(f"    out[{k}][i] = {each.at(1)};" for k, each in enumerate(expressions)),
        inputs="\n".join(f"    {input_array(name)}[i] = {input_value(name)};" for name in TYPES),
        count=len(expressions),
    )


def random_expressions(seed: int) -> list[Expression]:
    generator = Generator(seed)
    return [generator.expression(DEPTH) for _ in range(EXPRESSIONS)]


@pytest.mark.parametrize(("seed", "level"), LEVELS.items())
def test_random_expressions(tmp_path: Path, compiler: str, seed: int, level: str) -> None:
    expressions = random_expressions(seed)
    program = Program(tmp_path, source_of(expressions), compiler)
    program.build(level, "-w", "--pragmacc-strict")
    results = zip(
        expressions, program.fast_output().splitlines(), program.plain_output(level).splitlines(), strict=True
    )
    assert [expression.text for expression, fast, plain in results if fast != plain] == []


def test_the_expressions_are_free_of_undefined_behaviour(tmp_path: Path) -> None:
    program = Program(tmp_path, source_of([each for seed in LEVELS for each in random_expressions(seed)]))
    checks = "-fsanitize=undefined,float-cast-overflow,float-divide-by-zero"
    output = program.plain_output(checks, "-fno-sanitize-recover=all")
    assert "nan" not in output
    assert "inf" not in output
