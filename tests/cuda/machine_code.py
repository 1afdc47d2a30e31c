"""Counts what a kernel's ordinary point costs, in the machine code that the real nvcc makes for sm_90.

A point is known by a marker, such as its store. Its path is the shortest way through a marker: round the loop
if there is one, else from the kernel's start to its end. Of those, the way with the most markers counts, so
neither the points at an edge nor the slow path of a division do.
"""

import re
import sysconfig
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.cuda.bundle.make import BENCH, SOURCES
from tests.support.commands import run
from tests.support.paths import PRAGMACC

TOOLS = Path(sysconfig.get_path("purelib")) / "nvidia/cu13/bin"
INSTRUCTION = re.compile(r"^\s+/\*[0-9a-f]{4,}\*/\s+(@!?U?P\d )?(\S+?)( [^;]*)?;", re.MULTILINE)
INSTRUCTION_BYTES = 16
END = -1


@dataclass(frozen=True)
class Instruction:
    name: str
    successors: tuple[int, ...]


Kernel = list[Instruction]


@dataclass(frozen=True)
class Cost:
    loads: float = 0
    instructions: float = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.loads + other.loads, self.instructions + other.instructions)


@dataclass(frozen=True)
class Sweep:
    """In the kernels whose names match, the path with most markers that has no `unless`."""

    kernels: str
    marker: str = "STG"
    markers_a_point: int = 1
    is_loop: bool = False
    unless: str = "none"


def columns(kernels: str) -> list[Sweep]:
    return [
        Sweep(kernels, "MUFU.RCP64H", is_loop=True),
        Sweep(kernels, "STG", 2, is_loop=True, unless="MUFU"),
    ]


# The generated sweeps, and the straightforward ones. Of hdiff's kernels, the fused one has most loads.
SWEEPS = {
    "jacobi2d": ([Sweep("pragmacc_points")], [Sweep("relax")]),
    "heat3d": ([Sweep("pragmacc_points")], [Sweep("conduct")]),
    "hdiff": ([Sweep("pragmacc_points")], [Sweep(name) for name in ("laplacian", "flux", "flux", "diffuse")]),
    "vadv": (columns("pragmacc_points"), columns("solve_columns")),
    "dot": ([Sweep("pragmacc_lanes", "DMUL", is_loop=True)], [Sweep("sum_products", "DMUL", is_loop=True)]),
}


def successors_of(number: int, is_conditional: bool, name: str, operands: str) -> tuple[int, ...]:
    if name == "EXIT":
        return (END, number + 1) if is_conditional else (END,)
    if not name.startswith("BRA"):
        return () if name.startswith("RET") else (number + 1,)
    target = int(operands.split()[-1], 16) // INSTRUCTION_BYTES
    return (target, number + 1) if is_conditional or "," in operands else (target,)


def disassemble(file: Path) -> dict[str, Kernel]:
    text = run([TOOLS / "cuobjdump", "-sass", file], file.parent, {"NVDISASM_PATH": str(TOOLS)}).stdout
    return {
        part.split()[0]: [
            Instruction(name, successors_of(number, bool(predicate), name, operands))
            for number, (predicate, name, operands) in enumerate(INSTRUCTION.findall(part))
        ]
        for part in text.split("Function : ")[1:]
    }


def shortest_path(kernel: Kernel, start: int, end: int) -> list[int]:
    """With its start and without its end. Empty if there is none."""
    before: dict[int, int] = {}
    waiting = deque([start])
    while waiting and end not in before:
        here = waiting.popleft()
        for there in set(kernel[here].successors) - before.keys():
            before[there] = here
            waiting += [there] * (there != END)
    path = [before[end]] if end in before else []
    while path and path[-1] != start:
        path.append(before[path[-1]])
    return path


def path_through(kernel: Kernel, number: int, is_loop: bool) -> list[str]:
    if is_loop:
        path = shortest_path(kernel, number, number)
    else:
        path = shortest_path(kernel, 0, number) + shortest_path(kernel, number, END)
    return [kernel[each].name for each in path]


def count(names: list[str], start: str) -> int:
    return sum(name.startswith(start) for name in names)


def cost_of(sweep: Sweep, kernels: dict[str, Kernel]) -> Cost:
    paths = [
        path_through(kernel, number, sweep.is_loop)
        for name, kernel in kernels.items()
        for number, instruction in enumerate(kernel)
        if sweep.kernels in name and instruction.name.startswith(sweep.marker)
    ]
    paths = [path for path in paths if not count(path, sweep.unless)]
    most = max(count(path, sweep.marker) for path in paths)
    paths = [path for path in paths if count(path, sweep.marker) == most]
    path = (min if sweep.is_loop else max)(paths, key=lambda path: (count(path, "LDG"), len(path)))
    points = most / sweep.markers_a_point
    return Cost(count(path, "LDG") / points, len(path) / points)


def total_cost(sweeps: list[Sweep], kernels: dict[str, Kernel]) -> Cost:
    return sum((cost_of(sweep, kernels) for sweep in sweeps), Cost())


def spills(kernels: dict[str, Kernel]) -> int:
    return sum(each.name.startswith(("STL", "LDL")) for kernel in kernels.values() for each in kernel)


def compile_direct(folder: Path) -> dict[str, Kernel]:
    run(
        ["nvcc", "-O2", "--fmad=false", "-arch=sm_90", "-cubin", BENCH / "direct.cu", "-o", "direct.cubin"],
        folder,
    )
    return disassemble(folder / "direct.cubin")


def compile_generated(name: str, folder: Path) -> dict[str, Kernel]:
    options = ["--pragmacc-target=cuda", "--pragmacc-strict", "--pragmacc-nvcc-flags=-arch=sm_90"]
    run([PRAGMACC, *options, "-O2", "-c", SOURCES / f"{name}.c"], folder, {"CUDA_HOME": ""})
    return disassemble(folder / f"{name}.o")


def main() -> None:
    print("kernel     loads  direct  instructions  direct  spills")
    with TemporaryDirectory() as folder:
        direct = compile_direct(Path(folder))
        for name, (own_sweeps, direct_sweeps) in SWEEPS.items():
            kernels = compile_generated(name, Path(folder))
            own, other = total_cost(own_sweeps, kernels), total_cost(direct_sweeps, direct)
            print(
                f"{name:<9}{own.loads:7.2f}{other.loads:8.2f}{own.instructions:14.1f}{other.instructions:8.1f}"
                f"{spills(kernels):8}"
            )


if __name__ == "__main__":
    main()
