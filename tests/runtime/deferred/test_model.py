"""Random shapes, resizes and fits, against a dictionary of elements and a search by brute force."""

import math
import random
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from tests.support.program import Program

# `@` is the dimension's value. Each is C and, with `//` for `/`, Python.
FORMULAS = ["@", "@", "3 * @", "@ + 2", "@ - 1", "(@ + 3) / 4", "@ * (@ + 1) / 2", "(@ + 7) & ~7", "@ << 1"]
ELEMENTS = {"unsigned char": 1, "short": 2, "float": 4, "double": 8, "long double": 16}
MODULUS = 1_000_003
HEADERS = "#include <pragmacc.h>\n#include <stdio.h>\n"


@dataclass
class Array:
    name: str
    element: str
    dimensions: list[str]
    storage: str
    values: list[int]
    elements: dict[tuple[int, ...], int] = field(default_factory=dict)

    def extents(self, values: list[int]) -> list[int]:
        pairs = zip(self.dimensions, values, strict=True)
        return [max(0, eval(text.replace("@", str(value)).replace("/", "//"))) for text, value in pairs]

    def sizes(self, values: list[int]) -> list[int]:
        return [
            value if "@" in text else int(text) for text, value in zip(self.dimensions, values, strict=True)
        ]

    def bytes(self, values: list[int]) -> int:
        return ELEMENTS[self.element] * math.prod(self.extents(values))

    def declaration(self) -> str:
        shape = "".join(f"[{text.replace('@', '__dace_defer')}]" for text in self.dimensions)
        sizes = ", ".join(map(str, self.sizes([0] * len(self.dimensions))))
        prefix = "" if self.storage == "automatic" else "static "
        return (
            f"{prefix}{self.element} {self.name}{shape};\n{prefix}size_t {self.name}_size[] = {{{sizes}}};\n"
        )

    def checker(self) -> str:
        """A function that prints the sizes and a hash of the elements that are not zero."""
        shape = "".join(f"[{text.replace('@', '__dace_defer')}]" for text in self.dimensions)
        rank = range(len(self.dimensions))
        extents = [text.replace("@", f"(long)a_size[{d}]") for d, text in enumerate(self.dimensions)]
        loops = "".join(f"for (long i{d} = 0; i{d} < ({extents[d]}); i{d}++) " for d in rank)
        element = "a" + "".join(f"[i{d}]" for d in rank)
        weight = " + ".join(f"i{d} * {7**d}" for d in rank)
        return f"""static void check_{self.name}({self.element} a{shape}, const size_t a_size[]) {{
  long hash = 0;
  {loops}if ({element}) hash = (hash + (long){element} * (1 + {weight})) % {MODULUS};
  for (int d = 0; d < {len(rank)}; d++) printf("%zu ", a_size[d]);
  printf("%ld\\n", hash);
}}
"""

    def report(self) -> str:
        total = sum(v * (1 + sum(i * 7**d for d, i in enumerate(at))) for at, v in self.elements.items())
        return " ".join(map(str, [*self.sizes(self.values), total % MODULUS]))

    def resize(self, values: list[int]) -> None:
        self.values, extents = values, self.extents(values)
        self.elements = {
            at: v for at, v in self.elements.items() if all(i < n for i, n in zip(at, extents, strict=True))
        }


def random_array(rng: random.Random, name: str, rank: int) -> Array:
    dimensions = [rng.choice(FORMULAS) if rng.random() < 0.6 else str(rng.randint(1, 3)) for _ in range(rank)]
    dimensions[rng.randrange(rank)] = rng.choice(FORMULAS)
    storage = rng.choice(["file", "static", "automatic"])
    return Array(name, rng.choice(list(ELEMENTS)), dimensions, storage, [0] * rank)


def next_values(rng: random.Random, array: Array) -> list[int]:
    """Small steps and leaps, on both sides of the size at which an array gets a mapping of its own."""
    while True:
        values = list(array.values)
        reach = round(2 ** (rng.uniform(0, 19) / len(values))) + 2
        for d in rng.choice([[0], [rng.randrange(len(values))], range(len(values))]):
            values[d] = rng.choice([max(0, values[d] + rng.randint(-2, 2)), *rng.choices(range(reach), k=2)])
        if math.prod(max(1, n) for n in array.extents(values)) * ELEMENTS[array.element] < 3 << 20:
            return values


def random_stores(rng: random.Random, array: Array) -> list[str]:
    extents, lines = array.extents(array.values), []
    for _ in range(6 if all(extents) else 0):
        at = tuple(rng.choice([0, n - 1, rng.randrange(n), rng.randrange(min(n, 3))]) for n in extents)
        array.elements[at] = rng.randint(1, 100)
        lines.append(f"{array.name}{''.join(f'[{i}]' for i in at)} = {array.elements[at]};")
    return lines


def function_of(name: str, arrays: list[Array], statements: list[str]) -> str:
    outside = "".join(a.declaration() for a in arrays if a.storage == "file")
    inside = "".join(a.declaration() for a in arrays if a.storage != "file")
    body = "\n".join(statements)
    return f"{outside}int {name}(void) {{\n{inside}{body}\nreturn 0;\n}}\n"


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.share(4)) for n in range(1, 9))])
def test_resizes_keep_elements_at_their_indices(seed: int, tmp_path: Path) -> None:
    rng = random.Random(seed)
    arrays = [random_array(rng, f"a{n}", rank) for n, rank in enumerate([1, 2, 2, 3, 3, 4, 5, 6])]
    source, expected = HEADERS, []
    for array in arrays:
        statements = []
        for _ in range(30):
            statements += random_stores(rng, array)
            array.resize(next_values(rng, array))
            statements.append(f"dace_write_size({array.name}, {', '.join(map(str, array.values))});")
            statements.append(f"check_{array.name}({array.name}, {array.name}_size);")
            expected.append(array.report())
        source += array.checker() + function_of(f"run_{array.name}", [array], statements)
    program = Program(tmp_path, source + function_of("main", [], [f"run_{a.name}();" for a in arrays]))
    program.build(*(["-O1", "-fsanitize=address"] if seed % 2 == 0 else []))
    assert program.output().splitlines() == expected


def test_fit_finds_the_largest_value_that_fits(tmp_path: Path) -> None:
    rng = random.Random(1)
    arrays = [random_array(rng, f"a{n}", 1 + n % 3) for n in range(6)]
    fits = [
        (
            rng.sample(arrays, rng.randint(1, 3)),
            rng.randint(1, 9),
            rng.choice([0, 0, 1, 3, 16]),
            rng.choice([50, 3000]),
        )
        for _ in range(25)
    ]
    statements = ["int v;"]
    for chosen, first, step, most in fits:
        resizes = "".join(f"dace_write_size({a.name}{', v' * len(a.dimensions)});" for a in chosen)
        rule = f"step({step})" if step else "pow2"
        statements.append(
            f'v = {first};\n#pragma dace fit(v, {rule}) max({most})\n{{{resizes}}}\nprintf("%d\\n", v);'
        )
    program = Program(tmp_path, HEADERS + function_of("main", arrays, statements))
    program.build()
    for budget in [1, 4096, *(round(2 ** rng.uniform(6, 24)) for _ in range(12))]:
        expected = []
        for chosen, value, step, most in fits:
            while (larger := value + (step or value)) <= most:
                if sum(a.bytes([larger] * len(a.dimensions)) for a in chosen) > budget:
                    break
                value = larger
            expected.append(str(value))
        assert program.output(PRAGMACC_MEMORY=str(budget)).split() == expected, budget
