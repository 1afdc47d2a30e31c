"""Writes nests as C, each with its own choice of layouts, declarations and directions."""

import copy
import re
from dataclasses import dataclass

from tests.fuzz.generator.dice import Dice
from tests.fuzz.spellings.computations import COMPUTATIONS, DP
from tests.fuzz.spellings.nests import Body, For, Nest, loops_in

ELEMENT = re.compile(r"\b([A-D])\[([^];]*);([^]]*)\]")
HELPER = re.compile(r"\b(least|weighed|dot)\(")
SUBTRACTED = re.compile(r"- [ij]\b|: j\b")
LAYOUTS = {
    "flat": ("T *{a} = data[{n}];", "{a}[({i}) * pitch + ({j})]"),
    "fixed": ("T *{a} = data[{n}];", "{a}[({i}) * PITCH + ({j})]"),
    "rows": ("T (*{a})[pitch] = (void *)data[{n}];", "{a}[{i}][{j}]"),
    "member": ("struct {{ T first, at[ROWS][PITCH]; }} *{a} = (void *)(data[{n}] - 1);", "{a}->at[{i}][{j}]"),
    "table": ("T **{a} = tables[{n}];", "{a}[{i}][{j}]"),
}
COUNTERS, SCALARS = "hijkl", "stu"
SPELLINGS = 4


@dataclass(frozen=True)
class Spelled:
    name: str
    code: str
    computation: str  # all that share this leave the same arrays


def disturb(dice: Dice, nest: Nest) -> None:
    """Moves one subscript, which mostly adds a dependence. `amt dp` must take any."""
    loop = dice.choice(
        [loop for loop in loops_in([nest.loop]) if any(isinstance(part, str) for part in loop.body)]
    )
    at, text = dice.choice([(at, part) for at, part in enumerate(loop.body) if isinstance(part, str)])
    if not (found := list(ELEMENT.finditer(text))):
        return
    chosen = dice.choice(found)
    array, row, column = chosen.groups()
    other = dice.pick(
        f"{array}[{row} + 1;{column}]",
        f"{array}[{row};{column} + 1]",
        f"C[{row};{column}]",
        f"{array}[{column};{row}]",
    )
    loop.body[at] = text[: chosen.start()] + other + text[chosen.end() :]
    nest.pragma = DP


def is_plain(loop: For) -> bool:
    return not loop.goes_down and loop.first == "0" and loop.end in ("n", "m", "p")


class Speller:
    def __init__(self, dice: Dice, name: str, nest: Nest) -> None:
        self.dice, self.name, self.nest = dice, name, nest
        self.layout = dice.pick(*LAYOUTS, "flat", "rows")
        self.counters, self.scalars = dice.pick("own", "own", "top", "read"), dice.pick("top", "top", "read")
        # An unsigned counter would change the sign of a value that it is subtracted from.
        is_upwards = not any(loop.goes_down for loop in loops_in([nest.loop])) and not SUBTRACTED.search(
            str(nest)
        )
        self.counter_type = dice.pick("int", "int", "long", "unsigned" if is_upwards else "int")
        places = ["top", "heap", "static", "inside"] + ["between"] * (nest.scratch_depth > 1)
        self.scratch = dice.choice(places)

    def text(self, code: str) -> str:
        form = LAYOUTS[self.layout][1]
        return ELEMENT.sub(lambda found: form.format(a=found[1], i=found[2], j=found[3]), code)

    def header(self, loop: For) -> str:
        name, kind = loop.counter, f"{self.counter_type} " * (self.counters == "own")
        if self.counter_type == "unsigned":
            return f"for ({kind}{name} = {loop.first}; {name} < {loop.end}; {name}++)"
        if loop.goes_down or (
            loop.is_free and self.counters != "read" and self.scalars != "read" and self.dice.chance(0.1)
        ):
            return f"for ({kind}{name} = {loop.end} - 1; {name} >= {loop.first}; {name}--)"
        test = self.dice.pick(f"< {loop.end}", f"< {loop.end}", f"<= {loop.end} - 1")
        return f"for ({kind}{name} = {loop.first}; {name} {test}; {name}++)"

    def scratch_at(self, depth: int) -> list[str]:
        is_here = depth == self.nest.scratch_depth - (self.scratch == "between")
        if self.scratch not in ("inside", "between") or not is_here:
            return []
        return [
            f"T {name}[{self.dice.pick(f'{length} + 1', 'PITCH')}];"
            for name, length in self.nest.scratch.items()
        ]

    def flat(self, loop: For, depth: int) -> list[str] | None:
        """Two loops as one, if they are a rectangle."""
        inner = loop.body[0]
        if len(loop.body) > 1 or not isinstance(inner, For) or self.scratch_at(depth):
            return None
        keeps_claim = depth > 1 or inner.is_free or self.nest.pragma == DP
        if not (is_plain(loop) and is_plain(inner) and keeps_claim and self.dice.chance(0.25)):
            return None
        kind = f"{self.counter_type} " * (self.counters == "own")
        column = self.dice.pick(f"at % {inner.end}", f"at - {loop.counter} * {inner.end}")
        return [
            f"for (int at = 0; at < {loop.end} * {inner.end}; at++) {{",
            f"{kind}{loop.counter} = at / {inner.end}; {kind}{inner.counter} = {column};",
            *self.scratch_at(depth + 1),
            *self.lines(inner.body, depth + 2),
            "}",
        ]

    def counted_while(self, loop: For, depth: int) -> list[str] | None:
        if depth == 1 or self.counters != "own" or loop.goes_down or not self.dice.chance(0.1):
            return None
        name, left = loop.counter, f"left_{loop.counter}"
        start, test = self.dice.pick(
            ("", f"{name} < {loop.end}"), (f"int {left} = ({loop.end}) - ({loop.first});", f"{left}-- > 0")
        )
        return [
            f"{{ {self.counter_type} {name} = {loop.first}; {start} while ({test}) {{",
            *self.scratch_at(depth),
            *self.lines(loop.body, depth + 1),
            f"{name}++; }} }}",
        ]

    def lines(self, body: Body, depth: int) -> list[str]:
        lines = []
        for part in body:
            if isinstance(part, str):
                lines.append(self.text(part))
            else:
                inner = self.flat(part, depth) or self.counted_while(part, depth)
                lines += inner or [
                    f"{self.header(part)} {{",
                    *self.scratch_at(depth),
                    *self.lines(part.body, depth + 1),
                    "}",
                ]
        return lines

    def function(self, kind: str) -> str:
        scratch = {"top": "T {0}[PITCH];", "static": "static T {0}[PITCH];", "heap": "T *{0} = data[4];"}
        shown = [
            "where",
            *(SCALARS if self.scalars == "read" else "u"),
            *COUNTERS * (self.counters == "read"),
        ]
        lines = [
            f"#define T {kind}",
            f"static void {self.name}(int n, int m, int p, int pitch, T **data, T **const *tables) {{",
            "const int half = ROWS / 2, levels = p % 6;\nint where = 0;",
            f"T alpha = {2 if kind == 'long' else 0.7}, s = 1, t = 2, u = 3;",
            *(LAYOUTS[self.layout][0].format(a=array, n=number) for number, array in enumerate("ABCD")),
            *(scratch[self.scratch].format(name) for name in self.nest.scratch if self.scratch in scratch),
            *[f"{self.counter_type} {' = -1, '.join(COUNTERS)} = -1;"] * (self.counters != "own"),
            f"#pragma {self.nest.pragma}",
            *self.lines([self.nest.loop], 1),
            *(f"keep({name});" for name in shown),
            *(
                f"if (n > 0 && m > 0) keep({name}[0]);"
                for name in self.nest.scratch
                if self.scratch == "static"
            ),
            "}",
            "#undef T",
        ]
        return HELPER.sub(rf"\1_{kind}(", "\n".join(lines)) + "\n"


def spell_computation(dice: Dice, name: str) -> list[Spelled]:
    compute = dice.weighted(COMPUTATIONS)
    nests, spelled = compute(dice), []
    is_exact = compute.__name__ in ("two_sums", "convolution", "contraction") and dice.chance(0.3)
    kind = "long" if is_exact else dice.pick("double", "double", "float")
    for number in range(SPELLINGS):
        nest, own = copy.deepcopy(dice.choice(nests)), f"{name}_{number}_{kind}"
        is_disturbed = not nest.scratch and not is_exact and dice.chance(0.25)
        if is_disturbed:
            disturb(dice, nest)
        spelled.append(Spelled(own, Speller(dice, own, nest).function(kind), own if is_disturbed else name))
    return spelled


def generate(seed: int, computations: int = 5) -> tuple[str, list[Spelled]]:
    dice = Dice(seed)
    spelled = [each for number in range(computations) for each in spell_computation(dice, f"nest{number}")]
    calls = "".join(f"  TRY({each.name}, {each.name.rsplit('_', 1)[1]});\n" for each in spelled)
    functions = "".join(each.code for each in spelled)
    return f'#include "trials.h"\n{functions}int main(void) {{\n{calls}}}\n', spelled
