"""A program of many small parts, each with a loop and with an edit that changes what the part computes.

One build can try many edits, since the profile tells which parts still ran their generated code.
In a part's texts, `@` stands for its number.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from tests.wrapper.project import Project

BLOCK = re.compile(r"(/\* pragmacc:begin .*?/\* pragmacc:end [^\n]*)", re.DOTALL)
FOR = "for (int i = 0; i < 100; i++)"
MAP = f"#pragma amt map name(part@)\n{FOR}"
PROLOGUE = """\
#include <math.h>
#include <stdio.h>
#ifndef SCALE
#define SCALE 3
#endif
static double sum;
static void see(const double *values) {
  for (int k = 0; k < 100; k++) sum = sum * 0.75 + values[k];
}
"""


@dataclass(frozen=True)
class Part:
    body: str
    old: str
    new: str
    above: str = ""
    files: dict[str, str] = field(default_factory=dict)


def in_header(text: str, statement: str, old: str, new: str) -> Part:
    return Part(
        f"{MAP} {statement}", old, new, '#include "own@.h"', {"inc/own@.h": f"#pragma once\n{text}\n"}
    )


def in_source(text: str, statement: str, old: str, new: str) -> Part:
    return Part(f"{MAP} {statement}", old, new, text)


CALL = "a@[i] = f@(i);"
TWO_SWEEPS = f"""static double b@[100];
for (int t = 0; t < 4; t++) {{
{MAP} b@[i] = a@[i] + i;
b@[7] = t;
{MAP} a@[i] = b@[i] / 2;
}}"""

PARTS = {
    "loop": Part(f"{MAP} a@[i] = i * SCALE + 0.5;", "a@[i] = i * SCALE + 0.5", "a@[i] = i * SCALE + 1.5"),
    "untouched": Part(f"{MAP} a@[i] = i;", "a@[i] = i;", "a@[i] = -i;"),
    "clause": Part(
        f"float s@ = 0;\n#pragma amt reduce(+: s@) name(part@)\n{FOR} s@ += 1.0f / (i + 3);\na@[99] = s@;",
        "(+: s@)",
        "(+: s@) ordered",
    ),
    "pragma": Part(f"{MAP} a@[i] = i;", "#pragma amt map name(part@)\n", ""),
    "between the loops of a group": Part(TWO_SWEEPS, "b@[7] = t", "b@[8] = t"),
    "recursion": Part(
        "a@[99] = f@(12);",
        "f@(n - 2)",
        "f@(n - 3)",
        "#pragma amt recursion name(part@)\n"
        "static int f@(int n) { return n < 2 ? 1 : f@(n - 1) + f@(n - 2); }",
    ),
    "task": Part(
        "#pragma casper graph name(part@)\n{\n#pragma casper task name(part@_x)\na@[98] = 1;\n"
        "#pragma casper task name(part@_y)\na@[99] = 2;\n}",
        "a@[99] = 2",
        "a@[99] = 2 + a@[98]",
    ),
    "callee": in_source("static double f@(int i) { return i + @; }", CALL, "i + @;", "i - @;"),
    "callee that gains a state": in_header(
        "static inline double f@(int i) { return i * @; }",
        CALL,
        "return i * @",
        "static int n; return n += i",
    ),
    "old-style callee": in_header("static double f@(i) int i; { return i * @; }", CALL, "i * @;", "i;"),
    "nested header": Part(
        f"{MAP} {CALL}",
        "x / @.5",
        "x * @.5",
        '#include "own@.h"',
        {
            "inc/own@.h": '#include "deep/more@.h"\nstatic inline double f@(int i) { return g@(i); }\n',
            "inc/deep/more@.h": "static inline double g@(double x) { return x / @.5; }\n",
        },
    ),
    "conditional around a callee": in_header(
        "#ifdef ROUGH@\nstatic double f@(int i) { return 1; }\n"
        "#else\nstatic double f@(int i) { return i; }\n#endif",
        CALL,
        "#ifdef ROUGH@",
        "#ifndef ROUGH@",
    ),
    "macro that is gone by the loop": in_header(
        "#define F@ 2.0\nstatic double f@(int i) { return F@ * i; }\n#undef F@", CALL, "F@ 2.0", "F@ 4.0"
    ),
    "new macro": in_header(
        "static inline double f@(int i) { return i; } /*@*/", CALL, "/*@*/", "\n#define f@(i) f@(2 * i)"
    ),
    "constant": in_header(
        "static const int k@ = 2;", "a@[i / k@ * k@ + i % k@] = i * k@;", "k@ = 2", "k@ = 5"
    ),
    "table in a callee": in_header(
        "static double f@(int i) { static const int t@[] = {1, 2}; return t@[i % 2]; }",
        CALL,
        "t@[] = {1,",
        "t@[] = {7,",
    ),
    "enumerator": in_header("enum { X@, Y@ };", "a@[i] = i * Y@;", "X@, Y@", "X@, W@, Y@"),
    "typedef": in_header("typedef double real@;", "a@[i] = (real@)i / 3;", "double real@", "int real@"),
    "order of members": Part(
        f"static struct pair@ p[100], *q = p;\np[99].x = 5;\n{MAP} a@[i] = ((double *)&q[i])[0] + q[i].y;",
        "pair@ { double x, y;",
        "pair@ { double y, x;",
        '#include "own@.h"',
        {"inc/own@.h": "struct pair@ { double x, y; };\n"},
    ),
    "variable that hides its type": Part(
        f"cell@ first = {{4}}, *cell@ = &first;\n{MAP} a@[i] = i / cell@->n;",
        "int n; } cell@",
        "float n; } cell@",
        "typedef struct { int n; } cell@;",
    ),
    "type of a member": in_header(
        "static struct { int n; } s@ = {7};", "a@[i] = i / s@.n;", "int n; } s@", "float n; } s@"
    ),
    "type of a global": in_source("static int g@ = 7;", "a@[i] = i / g@;", "int g@", "double g@"),
    "attribute": in_source(
        "double b@[100] = {4};", "a@[i] = b@[i] + 1;", "b@[100] =", "b@[100] __attribute__((weak)) ="
    ),
    "type of a local": Part(f"int d@ = 7;\n{MAP} a@[i] = i / d@;", "int d@", "double d@"),
    "constant local": Part(f"const int d@ = 2;\n{MAP} a@[i] = i % d@;", "d@ = 2", "d@ = 3"),
    "shadow": Part(f"/*@*/\n{MAP} a@[i] = i * g@;", "/*@*/", "int g@ = 9;", "static int g@ = 7;"),
    "scratch that is now read": Part(
        f"double t@ = 0;\n{MAP} a@[i] = t@ = i;\n/*@*/", "/*@*/", "a@[99] += t@;"
    ),
    "macro that now reads scratch": Part(
        f"double t@ = 0;\n{MAP} a@[i] = t@ = i;\nREPORT@;",
        "REPORT@ see(other@)",
        "REPORT@ sum += t@",
        '#include "own@.h"',
        {"inc/own@.h": "double other@[100];\n#define REPORT@ see(other@)\n"},
    ),
    "loop in a header": Part(
        "f@(a@);",
        "out[i] = i + @",
        "out[i] = i - @",
        '#include "own@.h"',
        {"inc/own@.h": f"static inline void f@(double *out) {{\n{MAP} out[i] = i + @;\n}}\n"},
    ),
}


def numbered(text: str, name: str) -> str:
    return text.replace("@", str(100 + list(PARTS).index(name)))


def write_program(project: Project, folder: str, names: Iterable[str]) -> None:
    source, calls = PROLOGUE, ""
    for name in names:
        part = PARTS[name]
        function = f"static void part@(void) {{\n{part.body}\nsee(a@);\n}}\n"
        source += numbered(f"static double a@[100];\n{part.above}\n{function}", name)
        calls += numbered('  part@();\n  printf("%a\\n", sum);\n', name)
        for path, text in part.files.items():
            project.write(f"{folder}/{numbered(path, name)}", numbered(text, name))
    project.write(f"{folder}/src/main.c", f"{source}int main(void) {{\n{calls}  return 0;\n}}\n")


def change_own_text(project: Project, folder: str, pattern: str, new: str) -> int:
    """Replaces matches outside generated blocks, in all the user's files. Returns how many there were."""
    count = 0
    for path in sorted((project.root / folder).rglob("*.[ch]")):
        if not path.name.startswith("pragmacc"):
            pieces = BLOCK.split(path.read_text())
            changed = [re.subn(pattern, new, piece) for piece in pieces[::2]]
            pieces[::2] = [text for text, _ in changed]
            count += sum(matches for _, matches in changed)
            path.write_text("".join(pieces))
    return count


def make_edit(project: Project, folder: str, name: str) -> None:
    old, new = numbered(PARTS[name].old, name), numbered(PARTS[name].new, name)
    assert change_own_text(project, folder, re.escape(old), new) == 1, name
