"""Measured speed-ups as an SVG chart: a row for each kernel, and a mark for each way to build it."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree as tree

# By kernel, and then by build.
Speedups = Mapping[str, Mapping[str, float]]

# Told apart by shape too. The last is drawn on top.
MARKS = {
    "cc": ("#767676", "M-4,-4h8v8h-8z"),
    "Polly": ("#d55e00", "M0,-5l5,9h-10z"),
    "Halide": ("#cc79a7", "M0,5l5,-9h-10z"),
    "tuned": ("#009e73", "M0,-6l6,6l-6,6l-6,-6z"),
    "pragmacc": ("#0072b2", "M-6,0a6,6 0 1 0 12,0a6,6 0 1 0 -12,0z"),
}
WIDTH, LEFT, RIGHT, TOP, ROW, BOTTOM = 720, 90, 60, 72, 22, 68


@dataclass(frozen=True)
class Axis:
    """Logarithmic, from one power of two to another, so that half and twice lie equally far from 1."""

    low: int
    high: int

    def x(self, speedup: float) -> float:
        return round(
            LEFT + (WIDTH - LEFT - RIGHT) * (math.log2(speedup) - self.low) / (self.high - self.low), 1
        )


def axis_for(speedups: Speedups) -> Axis:
    powers = [math.log2(value) for row in speedups.values() for value in row.values()]
    return Axis(math.floor(min(-1, *powers)), math.ceil(max(1, *powers)))


def add(parent: tree.Element, tag: str, text: str | None = None, **attributes: object) -> tree.Element:
    element = tree.SubElement(
        parent, tag, {name.replace("_", "-"): str(each) for name, each in attributes.items()}
    )
    element.text = text
    return element


def add_mark(svg: tree.Element, build: str, x: float, y: float, title: str) -> None:
    colour, shape = MARKS[build]
    add(add(svg, "path", d=shape, fill=colour, transform=f"translate({x},{y})"), "title", title)


def add_grid(svg: tree.Element, axis: Axis, bottom: int) -> None:
    for power in range(axis.low, axis.high + 1):
        x = axis.x(2**power)
        add(svg, "line", x1=x, x2=x, y1=TOP, y2=bottom, stroke="#ddd" if power else "#333")
        add(
            svg,
            "text",
            f"{2**power}" if power >= 0 else f"1/{2**-power}",
            x=x,
            y=bottom + 16,
            text_anchor="middle",
        )


def add_row(svg: tree.Element, axis: Axis, y: float, kernel: str, row: Mapping[str, float]) -> None:
    ours = row["pragmacc"]
    add(svg, "text", kernel, x=LEFT - 12, y=y + 4, text_anchor="end")
    add(svg, "line", x1=axis.x(1), x2=axis.x(ours), y1=y, y2=y, stroke=MARKS["pragmacc"][0], stroke_width=2)
    for build in MARKS:
        if build in row:
            add_mark(svg, build, axis.x(row[build]), y, f"{kernel}, {build}: {row[build]:.2f}")
    add(svg, "text", f"{ours:.2f}", x=WIDTH - 12, y=y + 4, text_anchor="end", fill=MARKS["pragmacc"][0])


def draw(speedups: Speedups, machine: str) -> str:
    axis, bottom = axis_for(speedups), TOP + ROW * len(speedups)
    svg = tree.Element(
        "svg",
        {"font-family": "sans-serif", "font-size": "12"},
        xmlns="http://www.w3.org/2000/svg",
        width=str(WIDTH),
        height=str(bottom + BOTTOM),
    )
    add(svg, "rect", width="100%", height="100%", fill="white")
    add(svg, "text", "Speed-up over the same loops under hand-placed OpenMP", x=LEFT, y=24, font_size=15)
    shown = [build for build in reversed(MARKS) if any(build in row for row in speedups.values())]
    for place, build in enumerate(shown):
        add_mark(svg, build, LEFT + 6 + 100 * place, 48, build)
        add(svg, "text", build, x=LEFT + 18 + 100 * place, y=52)
    add_grid(svg, axis, bottom)
    for place, kernel in enumerate(sorted(speedups, key=lambda name: -speedups[name]["pragmacc"])):
        add_row(svg, axis, TOP + ROW * (place + 0.5), kernel, speedups[kernel])
    add(
        svg,
        "text",
        "Where OpenMP cannot share the loop, the baseline is serial.",
        x=LEFT,
        y=bottom + 40,
        fill="#555",
    )
    add(svg, "text", machine, x=LEFT, y=bottom + 56, fill="#555")
    tree.indent(svg)
    return tree.tostring(svg, encoding="unicode") + "\n"


def this_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    threads = os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0)))
    return f"{threads} threads on {model[1] if model else os.uname().machine}"
