"""Under a plain -O2 the wider leaves are vector code, and never round differently by fusing operations."""

import platform
import re
from pathlib import Path

import pytest

from tests.support.commands import run
from tests.support.program import Program

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86-64 instructions")

TEMPLATE = """\
typedef {element} T;
T kernel(int n, T s, T *a, const T *b, const T *c) {{
#pragma amt {pragma}
  for (int i = 0; i < n; i++) {statement}
  return s;
}}
"""
COMPLEX_PRODUCT = (
    "{ a[2 * i] = b[2 * i] * c[2 * i] - b[2 * i + 1] * c[2 * i + 1];"
    " a[2 * i + 1] = b[2 * i] * c[2 * i + 1] + b[2 * i + 1] * c[2 * i]; }"
)
KERNELS = {
    "triad": ("double", "map", "a[i] = b[i] + s * c[i];"),
    "float triad": ("float", "map", "a[i] = b[i] + s * c[i];"),
    "select": ("double", "map", "a[i] = b[i] > 0 ? b[i] * s + 1 : b[i] - s;"),
    "dot": ("double", "reduce(+: s)", "s += b[i] * c[i];"),
    "stencil": (
        "double",
        "stencil",
        "for (int j = 1; j < n - 1; j++) a[i * n + j] = s * (b[i * n + j - 1] + b[i * n + j + 1]) + c[j];",
    ),
    "complex scale": ("double _Complex", "map", "a[i] = b[i] * 1.5 + c[i];"),
    "interleaved product": ("double", "map", COMPLEX_PRODUCT),
    "float interleaved product": ("float", "map", COMPLEX_PRODUCT),
    "alternating signs": (
        "double",
        "map",
        "{ a[2 * i] = s * b[2 * i] - c[2 * i]; a[2 * i + 1] = s * b[2 * i + 1] + c[2 * i + 1]; }",
    ),
}
# C's complex product calls the library when it meets a NaN, which compilers do not vectorise.
SCALAR_KERNELS = {
    "complex product": ("double _Complex", "map", "a[i] = b[i] * c[i] + s;"),
    "float complex product": ("float _Complex", "map", "a[i] += b[i] * ~c[i];"),
}

PACKED = re.compile(r"\bv(?:add|sub|mul|addsub)p[sd]\s.*%[yz]mm")
FUSED = re.compile(r"\bvfn?m(?:add|sub)\w+")


def disassemble(folder: Path, compiler: str, element: str, pragma: str, statement: str) -> dict[str, str]:
    """Each function's instructions, by name."""
    program = Program(folder, TEMPLATE.format(element=element, pragma=pragma, statement=statement), compiler)
    program.build("-O2", "-c", "--pragmacc-strict", output="main.o")
    listing = run(["objdump", "--disassemble", "--no-show-raw-insn", "main.o"], folder).stdout
    return dict(re.findall(r"^\w+ <(\S+)>:\n((?:.+\n)+)", listing, re.MULTILINE))


def fused_instructions(functions: dict[str, str]) -> set[tuple[str, str]]:
    return {(name, instruction) for name, code in functions.items() for instruction in FUSED.findall(code)}


@pytest.mark.parametrize("name", KERNELS)
def test_wider_leaves_are_packed_and_not_fused(tmp_path: Path, compiler: str, name: str) -> None:
    functions = disassemble(tmp_path, compiler, *KERNELS[name])
    assert fused_instructions(functions) == set()
    wider = {leaf.rpartition("_")[2]: code for leaf, code in functions.items() if "_avx" in leaf}
    assert "avx2" in wider
    assert [leaf for leaf, code in wider.items() if not PACKED.search(code)] == []


@pytest.mark.parametrize("name", SCALAR_KERNELS)
def test_complex_products_are_not_fused(tmp_path: Path, compiler: str, name: str) -> None:
    functions = disassemble(tmp_path, compiler, *SCALAR_KERNELS[name])
    assert any(function.endswith("_baseline") for function in functions)
    assert fused_instructions(functions) == set()


def test_only_dense_arithmetic_has_a_leaf_for_the_widest_registers(tmp_path: Path, compiler: str) -> None:
    assert not any(leaf.endswith("_avx512") for leaf in disassemble(tmp_path, compiler, *KERNELS["triad"]))
    polynomial = "{ double x = b[i]; a[i] = " + "(" * 12 + "x" + " * x + s)" * 12 + "; }"
    functions = disassemble(tmp_path, compiler, "double", "map", polynomial)
    (widest,) = (code for leaf, code in functions.items() if leaf.endswith("_avx512"))
    assert "%zmm" in widest
