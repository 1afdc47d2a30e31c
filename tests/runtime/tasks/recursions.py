"""Random recursive functions whose calls are independent, in all the places where C lets a call stand."""

import random
from collections.abc import Callable
from functools import partial

HEADER = """#include <stdio.h>
#include <string.h>
static const unsigned table[4] = {3, 5, 7, 11};
static unsigned fold(const unsigned *row) { return row[0] + 3 * row[1] + 5 * row[2]; }
static void stir(unsigned *row, unsigned by) { row[by % 3] += by; }
"""
MOST_CALLS = 7  # in the text of one function


class Recursion:
    """`unsigned name(n, seed, row)`. One that writes has a last parameter for a second result."""

    def __init__(self, chance: random.Random, name: str) -> None:
        self.chance, self.name = chance, name
        self.writes = chance.random() < 0.25
        self.numbers = ["seed", "a", "b"]
        self.calls = self.names = self.loops = 0
        self.outputs: list[str] = []

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def call(self, depth: int) -> str:
        self.calls += 1 + self.loops
        row = self.chance.choice(["row", "row", "table", "own", "own", "part"])
        arguments = [f"n - {self.chance.choice((1, 1, 2))}", self.number(depth - 1, calls=0.1), row]
        if self.writes:
            self.outputs.append(self.fresh("out"))
            arguments.append(f"&{self.outputs[-1]}")
        return f"{self.name}({', '.join(arguments)})"

    def number(self, depth: int = 2, calls: float = 0.35) -> str:
        pick = self.chance
        may_call = self.calls < MOST_CALLS and not (self.writes and self.loops)
        if may_call and pick.random() < calls:
            return self.call(depth)
        if depth <= 0:
            elements = [f"{array}[{pick.randrange(3)}]" for array in ("row", "part")]
            return pick.choice([*self.numbers, *self.numbers, *elements, f"{pick.randrange(1, 99)}u"])
        left = right = third = partial(self.number, depth - 1, calls)
        forms: list[Callable[[], str]] = [
            lambda: f"({left()} {pick.choice('+-*^')} {right()})",
            lambda: f"({left()} {pick.choice('+-*^')} {right()})",
            lambda: f"({left()} % 3 ? {right()} : {third()})",
            lambda: f"(unsigned)({left()} % 3 {pick.choice(('&&', '||'))} {right()} % 2)",
            lambda: f"((void){left()}, {right()})",
            lambda: f"({left()} + fold({pick.choice(('row', 'own', 'part'))}))",
            left,
        ]
        return pick.choice(forms)()

    def test(self) -> str:
        return f"{self.number(1, calls=0.1)} % 3"

    def simple(self) -> str:
        pick = self.chance
        forms: list[Callable[[], str]] = [
            lambda: f"{pick.choice('ab')} {pick.choice(('=', '+=', '^='))} {self.number()};",
            lambda: f"{pick.choice('ab')} += {self.number(1, calls=0.9)};",
            lambda: f"sum += 1.0 / (1 + {self.number(1, calls=0.7)} % 1000);",
            lambda: f"{pick.choice(('part', 'own'))}[{pick.choice(self.numbers)} % 3] = {self.number()};",
            lambda: f"stir(own, {self.number(1, calls=0.1)});",
            lambda: "memcpy(own, row, sizeof own);" if pick.random() < 0.5 else "seed++, b--;",
            lambda: f"*alias += {self.number(1)};",
            lambda: f"if ({self.test()} == 0) {pick.choice(self.exits())};",
        ]
        return pick.choices(forms, (4, 4, 4, 3, 1, 1, 1, 2))[0]()

    def exits(self) -> list[str]:
        return ["return a + seed", "goto done", *(["break", "continue"] * 2 if self.loops else [])]

    def block(self, depth: int) -> str:
        known, statements = len(self.numbers), []
        for _ in range(self.chance.randint(1, 3 + depth)):
            if self.chance.random() < 0.2:
                name = self.fresh("local")
                if self.chance.random() < 0.3:
                    statements.append(f"unsigned {name}[2] = {{{self.number(1)}, {self.number(1)}}};")
                    name += "[1]"
                else:
                    statements.append(f"unsigned {name} = {self.number()};")
                self.numbers.append(name)
            else:
                statements.append(self.statement(depth))
        del self.numbers[known:]
        return "{\n" + "\n".join(statements) + "\n}"

    def loop(self, depth: int) -> str:
        counter = self.fresh("i")
        self.loops += 1
        self.numbers.append(counter)
        body = self.block(depth - 1)
        self.numbers.pop()
        self.loops -= 1
        bound = self.chance.choice(("2", "3", "1 + a % 2"))
        return self.chance.choice(
            (
                f"for (unsigned {counter} = 0; {counter} < {bound}; {counter}++) {body}",
                f"{{ unsigned {counter} = 0; while ({counter}++ < {bound}) {body} }}",
                f"{{ unsigned {counter} = 0; do {body} while (++{counter} < {bound}); }}",
            )
        )

    def statement(self, depth: int) -> str:
        kind = self.chance.random() if depth > 0 else 1
        if kind < 0.15:
            return f"if ({self.test()}) {self.block(depth - 1)} else {self.block(depth - 1)}"
        if kind < 0.35:
            return self.loop(depth)
        if kind < 0.42:
            first, second, third = (self.block(0) for _ in range(3))
            return f"switch ({self.test()}) {{ case 0: {first} case 1: {second} break; default: {third} }}"
        return self.simple()

    def text(self) -> str:
        body = self.block(2)
        self.calls = 0
        last = self.number(1, calls=0.5)
        outputs = "".join(f", {output} = 0" for output in self.outputs)
        return f"""
#pragma amt recursion name({self.name}){" assume(independent)" if self.writes else ""}
static unsigned {self.name}(int n, unsigned seed, const unsigned *row{", unsigned *out" * self.writes}) {{
unsigned a = seed * 69069u + row[1], b = n, part[3] = {{1, 2, 3}}, own[3] = {{seed, 0, 1}};
unsigned spare = 0{outputs};
unsigned *alias = {self.chance.choice(("&spare", "&spare", "&b", "own + 1"))};
double sum = 0;
unsigned long bits;
if (n <= 0) return a >> 3;
{body}
done:
a += {last};
memcpy(&bits, &sum, sizeof bits);
{f"*out = {' + '.join(['b', *self.outputs])};" if self.writes else ""}
return a + 3 * b + fold(part) + fold(own) + spare + (unsigned)bits;
}}
"""


def recursive_program(seed: int, functions: int) -> str:
    chance = random.Random(seed)
    made = [Recursion(chance, f"f{index}") for index in range(functions)]
    definitions = "".join(function.text() for function in made)
    calls = "".join(
        f'printf("{f.name} %u", {f.name}(4, {seed}u, table{", &out" * f.writes})); printf(" %u\\n", out);\n'
        for f in made
    )
    return f"{HEADER}{definitions}int main(void) {{\nunsigned out = 0;\n{calls}return 0;\n}}\n"
