"""A warning names every obstacle with its narrowest remedy, and a refusal's advice compiles."""

import re
from pathlib import Path

import pytest

from tests.support.commands import attempt
from tests.support.paths import PRAGMACC

SOURCE = """#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
double density(double), norm(const double *), peek(int) __attribute__((pure));
int next_ticket(void);
void column(double *, int), step(double *, double *);
volatile int stop;
double f(int n, double *a, double *b, double *w, const int *to, double (*u)[64][64]) {
  double s = 0, t = 1, m = 0;
  int at = 0;
#pragma PRAGMA
  LOOP
  return s + t + m + at + a[0] + b[0] + w[0] + to[0] + u[0][0][0];
}
"""
EACH = "for (int i = 1; i < n; i++)"
PLANES = "for (int k = 0; k < n; k++) for (int j = 1; j < 63; j++) for (int i = 1; i < 63; i++)"
ASSUME = "assume(independent)"


def messages(folder: Path, pragma: str, loop: str) -> tuple[int, str]:
    """The exit status, and the diagnostics without their quoted source."""
    (folder / "main.c").write_text(SOURCE.replace("PRAGMA", pragma).replace("LOOP", loop))
    built = attempt([PRAGMACC, "-c", "main.c"], folder)
    return built.status, "\n".join(line for line in built.stderr.splitlines() if line.startswith("main.c"))


def clauses_offered(text: str) -> list[str]:
    return re.findall(r"note: add '([^']*)'", text)


# The body, words for each obstacle, and the clauses that are offered.
KEPT = {
    "call": ("a[i] = density(i);", ["'density'", "__attribute__((const))"], [ASSUME]),
    "reader": ("a[i] = norm(b + i);", ["'norm'", "__attribute__((pure))"], [ASSUME]),
    "scatter": ("a[to[i]] = density(i);", ["a[to[i]]", "'density'"], [ASSUME]),
    "count": ("at = density(i); ((int *)w)[at]++;", ["two iterations"], []),
    "histogram": ("a[to[i]] += 1.0; b[i] = density(i);", ["two iterations"], []),
    "column": ("column(a, i);", ["'column'"], [ASSUME]),
    "pure": ("a[i] = peek(i);", ["may read 'a'"], ["assume(noalias)"]),
    "wrapping": (
        "for (unsigned j = 3; j <= n - 1u; j += at + n) a[j - 1 + n * i] += peek(j);",
        ["may read"],
        ["assume(noalias)"],
    ),
    "ticket": ("a[i] = density(i); b[i] = next_ticket();", ["'density'", "'next_ticket'"], []),
    "time loop": ("step(a, b);", ["'step'"], []),
    "work buffer": ("step(a + i, w);", ["'step'", "the one 'w'"], ["private(w)"]),
    "handed on": ("column(w, i); a[i] = norm(w);", ["'column'", "the one 'w'"], ["private(w)"]),
    "sweeps": ("for (int j = 0; j < n; j++) w[j] = i; column(a, i);", ["'column'"], []),
    "running sum": (
        "if (to[i]) s = 0; if (b[i] > 0) s += density(i); if (b[i] > 1) a[i] = s;",
        ["'density'", "'s'"],
        ["private(s)"],
    ),
    "work vector": (
        "for (int k = 0; k < to[i]; k++) w[k] = density(k + i); a[i] = w[0];",
        ["'density'", "'w[0]'"],
        ["private(w)"],
    ),
    "exits": (
        "if (stop) break; if (a[i] < 0) return 0; b[to[i]] = density(i); s += b[0];",
        ["volatile", "'break'", "'density'", "b[to[i]]", "'s' carries"],
        [],
    ),
    "asm": ('__asm__(""); a[i] = density(i);', ["asm", "'density'"], []),
}


@pytest.mark.parametrize("name", KEPT)
def test_every_obstacle_is_named(name: str, tmp_path: Path) -> None:
    body, words, clauses = KEPT[name]
    status, text = messages(tmp_path, "amt map", f"{EACH} {{ {body} }}")
    assert status == 0 and text.count("warning") == 1, text
    assert [word for word in words if word not in text] == [], text
    assert clauses_offered(text) == clauses, text


REFUSED = {
    "sum": ("amt map", f"{EACH} s += a[i];", ["reduce(+: s)"]),
    "several": ("amt map", f"{EACH} {{ s += a[i]; t *= b[i]; }}", ["reduce(+: s) reduce(*: t)"]),
    "one more": ("amt reduce(+: s)", f"{EACH} {{ s += a[i]; t /= b[i]; }}", ["reduce(*: t)"]),
    "argmax": ("amt map", f"{EACH} if (a[i] > m) m = a[i], at = i;", ["reduce(max: m)"]),
    "masked": (
        "amt map",
        f"{EACH} for (int k = 0; k < n; k++) if (to[k] && a[k] > m) m = a[k];",
        ["reduce(max: m)"],
    ),
    "pairs": ("amt map", f"{EACH} {{ a[i] += b[i]; a[i - 1] -= b[i]; }}", ["reduce(+: a)"]),
    "prefix sum": ("amt map", f"{EACH} {{ s += a[i]; b[i] = s; }}", []),
    "running array": ("amt map", f"{EACH} a[i] += a[i - 1];", []),
    "recurrence": ("amt map", f"{EACH} s = s * 0.5 + a[i];", []),
    "plane": ("sir vertical_region", f"{PLANES} u[k][j][i] = u[k][j][i - 1];", ["extend"]),
    "under an if": (
        "sir vertical_region",
        "for (int k = 0; k < n; k++) for (int j = 1; j < 63; j++) for (int i = 1; i < j; i++)"
        " u[k][j][i] = u[k][j][i - 1];",
        [],
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusals_advice_compiles(name: str, tmp_path: Path) -> None:
    pragma, loop, clauses = REFUSED[name]
    status, text = messages(tmp_path, pragma, loop)
    assert (status, clauses_offered(text)) == (1, clauses), text
    for clause in clauses:
        assert messages(tmp_path, f"{pragma} {clause}", loop) == (0, "")


@pytest.mark.parametrize(("more", "is_offered"), [("", True), ("putchar(i);", False)])
def test_dp_is_offered_only_where_it_compiles(more: str, is_offered: bool, tmp_path: Path) -> None:
    loop = f"{EACH} {{ a[i] = a[i - 1]; {more} }}"
    assert ("amt dp" in messages(tmp_path, "amt map", loop)[1]) == is_offered
    assert (messages(tmp_path, "amt dp", loop)[0] == 0) == is_offered
