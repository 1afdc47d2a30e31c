"""Past a limit of src/ir/quota.h a loop is kept with a warning, and the program stays right."""

from collections.abc import Callable
from pathlib import Path

import pytest

from tests.support.program import FORCED, Program

TEMPLATE = """\
#include <stdio.h>
enum {{ N = 8, SIZE = 1 << 18 }};
unsigned a[SIZE], b[SIZE];
{declarations}
void kernel(int n) {{
#pragma amt map
  for (int i = 0; i < n; i++) {{
{body}
  }}
}}
int main(void) {{
  unsigned hash = 0;
  for (int i = 0; i < SIZE; i++) a[i] = i % 5, b[i] = i % 11;
  kernel(N);
  for (int i = 0; i < SIZE; i++) hash = hash * 31 + a[i];
  printf("%u\\n", hash);
  return 0;
}}
"""


def loop(body: str, declarations: str = "") -> str:
    return TEMPLATE.format(body=body, declarations=declarations)


def long_sum(terms: int) -> str:
    return loop("unsigned x = b[i]; a[i] = x" + "\n+ x" * terms + ";")


def parentheses(depth: int) -> str:
    return loop("a[i] = " + "(\n" * depth + "b[i]" + "\n)" * depth + ";")


def blocks(depth: int) -> str:
    return loop("{\n" * depth + "a[i] = b[i];" + "\n}" * depth)


def nested_loops(depth: int) -> str:
    return loop("".join(f"for (int j{k} = 0; j{k} < n - 7; j{k}++)\n" for k in range(depth - 1)) + "a[i]++;")


def statements(count: int) -> str:
    return loop("unsigned x = b[i];\n" + "x = x * 3 + (x >> 5) + (x ^ 9) + (x & 6);\n" * count + "a[i] = x;")


def calls(depth: int, call: str) -> str:
    callers = (
        f"unsigned f{k + 1}(unsigned x) {{ return {call.replace('f', f'f{k}')}; }}" for k in range(depth - 1)
    )
    return loop(
        f"a[i] = f{depth - 1}(b[i]);", "\n".join(["unsigned f0(unsigned x) { return x * 3; }", *callers])
    )


def call_chain(depth: int) -> str:
    return calls(depth, "f(x) + 1")


def call_tree(depth: int) -> str:
    return calls(depth, "f(x) + f(x + 1)")


def ifs_on_the_counter(count: int) -> str:
    return loop("\n".join(f"if (i % {k + 2} == 1) a[i] += {k};" for k in range(count)))


def accesses_in_place(count: int) -> str:
    return loop("\n".join(f"a[i * {count + 1} + {k}] += a[i * {count + 1} + {k + 1}];" for k in range(count)))


def reads(count: int) -> str:
    return loop("unsigned x = 0;\n" + "".join(f"x += b[i + {k}];\n" for k in range(count)) + "a[i] = x;")


def dimensions(rank: int) -> str:
    element = "cube[i]" + "[i & 1]" * (rank - 1)
    return loop(f"a[i] = ++{element};", "unsigned cube[N]" + "[2]" * (rank - 1) + ";")


def warnings_in(messages: str) -> list[str]:
    return [line for line in messages.splitlines() if ": warning: " in line]


def build_and_compare(folder: Path, source: str) -> list[str]:
    """Returns the warnings."""
    program = Program(folder, source)
    messages = program.build().stderr
    assert program.output(**FORCED) == program.plain_output()
    return warnings_in(messages)


@pytest.mark.parametrize(
    ("shape", "size", "reason"),
    [
        (long_sum, 4001, "nests operators and statements more than 4000 deep"),
        (parentheses, 2049, "exceeded maximum of 2048"),
        (blocks, 2049, "exceeded maximum of 2048"),
        (nested_loops, 17, "loops nest more than 16 deep"),
        (call_chain, 33, "its calls nest more than 32 deep"),
        (call_tree, 16, "more than 200000 operators and operands"),
        (dimensions, 13, "more than 12 dimensions"),
    ],
)
def test_past_a_limit(tmp_path: Path, shape: Callable[[int], str], size: int, reason: str) -> None:
    (warning,) = build_and_compare(tmp_path, shape(size))
    assert warning.startswith("main.c:")
    assert reason in warning


@pytest.mark.parametrize(
    ("shape", "size", "reason"),
    [
        (statements, 12000, "more than 200000 operators and operands"),
        (reads, 20001, "more than 20000 memory accesses"),
    ],
)
def test_past_a_limit_of_length(tmp_path: Path, shape: Callable[[int], str], size: int, reason: str) -> None:
    """The real compiler would take seconds to make code of these."""
    (warning,) = warnings_in(Program(tmp_path, shape(size)).build("-c", "-fsyntax-only").stderr)
    assert reason in warning


@pytest.mark.parametrize(
    ("shape", "size"),
    [
        (long_sum, 3900),
        (parentheses, 1000),
        (blocks, 1000),
        (nested_loops, 16),
        (statements, 500),
        (call_chain, 32),
        (call_tree, 8),
        (dimensions, 12),
        (ifs_on_the_counter, 10),
        (accesses_in_place, 30),
    ],
)
def test_within_the_limits(tmp_path: Path, shape: Callable[[int], str], size: int) -> None:
    assert build_and_compare(tmp_path, shape(size)) == []


@pytest.mark.parametrize(("shape", "size"), [(ifs_on_the_counter, 100), (accesses_in_place, 150)])
def test_a_hard_proof_ends(tmp_path: Path, shape: Callable[[int], str], size: int) -> None:
    """Whether the quota is enough depends on the version of isl."""
    warnings = build_and_compare(tmp_path, shape(size))
    assert [warning for warning in warnings if "exceeded the analysis quota" not in warning] == []
