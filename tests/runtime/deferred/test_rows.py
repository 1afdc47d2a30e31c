"""Uses that would depend on a deferred pitch are refused, and those that stay in their row are not."""

import itertools
import random
from collections.abc import Iterable
from pathlib import Path

import pytest

from tests.support.commands import attempt
from tests.support.outputs import diagnostics
from tests.support.paths import PRAGMACC

PRELUDE = """\
#include <pragmacc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define ROWS (2 * 2)
#define AT(j, i, n) ((j) * (n) + (i))
typedef struct { int x, y; } Point;
static double A[ROWS][__dace_defer], B[__dace_defer][__dace_defer + 2], C[3][__dace_defer][__dace_defer];
static size_t A_size[2] = {ROWS, 0}, B_size[2], C_size[3] = {3, 0, 0};
static Point P[2][__dace_defer][3];
static size_t P_size[3] = {2, 0, 3};
static double L[__dace_defer][8], s, other[999];
static size_t L_size[2] = {0, 8};
static const int height = ROWS;
static int width;
struct { int n, rows; double *data; } grid, *view;
void unseen(void *, size_t);
static void set_up(int n) { width = n; dace_write_size(A, height, width); }
static double *row_of(int j) { return A[j]; }
static double at(int j, int i) { return i >= 0 && i < grid.n ? A[j][i] : 0; }
static int add_row(void) { dace_write_size(B, B_size[0] + 1, dace_read_size(B, 1)); return 0; }
static int append(void) { dace_write_size(L, L_size[0] + 1, 8); return 0; }
static int widen(void) { dace_write_size(A, 4, A_size[1] + 1); return 0; }
"""
EIGHT = "dace_write_size(A, 4, 8); "
ANY = "dace_write_size(A, 4, n); "
FLAT = "for (int k = 0; k < 32; k++) "

REFUSED = [
    EIGHT + FLAT + "s += (&A[0][0])[k];",
    EIGHT + FLAT + "A[0][k] = 1;",
    EIGHT + FLAT + "s += *(*A + k);",
    EIGHT + "s = A[1][8];",
    EIGHT + "for (int j = 1; j < 4; j++) for (int i = 0; i < 8; i++) s += A[j][i - 1];",
    EIGHT + "for (int k = 31; k >= 0; k -= 3) s += row_of(0)[k];",
    EIGHT + "double (*p)[8] = (double (*)[8])A[0]; s = p[2][0];",
    EIGHT + "char *p = (char *)A[0]; s = p[64];",
    EIGHT + "double *p = A[1]; dace_write_size(A, 4, 9); *p = 1;",
    EIGHT + "fread(*A, sizeof(double), 32, stdin);",
    ANY + "for (int j = 0; j < 4; j++) for (int i = 0; i <= n; i++) A[j][i] = 1;",
    ANY + "double *p = A[0]; for (int j = 0; j < 4; j++) for (int i = 0; i < n; i++) p[AT(j, i, n)] = 1;",
    ANY + "double *p = A[0]; for (int j = 0; j < 4; j++) for (int i = 0; i < n; i++) *p++ = 1;",
    ANY + "double *p = A[0]; for (int j = 0; j < 4; j++, p += n) p[0] = 1;",
    ANY + "double *p = A[0]; int left = 4 * n; while (left--) *p++ = 0;",
    ANY + "for (double *p = A[0], *end = p + 4 * n; p != end; p++) s += *p;",
    ANY + "for (double *p = A[0]; p < &A[3][n]; p++) s += *p;",
    ANY + "for (int k = 0; k < 4 * n; k++) if (A[0][k] > s) s = 0;",
    ANY + "if (m) memcpy(other, A[0], ROWS * n * sizeof **A);",
    ANY + "fwrite(&A[0][0], 8, 4 * (size_t)n, stdout);",
    "if (n < 1) exit(1); set_up(n); memset(&A[0][0], 0, sizeof(double) * height * width);",
    "for (size_t k = 0; k < A_size[0] * dace_read_size(A, 1); k++) A[0][k] = 0;",
    "dace_write_size(B, m, n); memset(B[0], 0, m * (n + 2) * sizeof(double));",
    "dace_write_size(C, 3, m, n); for (int k = 0; k < 3 * m; k++) C[0][k][0] = 1;",
    "dace_write_size(P, 2, 5, 3); s = (&P[0][0][0])[15].x;",
    "int W[2][__dace_defer]; size_t W_size[2] = {2, 0}; dace_write_size(W, 2, n); W[0][n] = 1;",
    "dace_write_size(B, grid.rows, grid.n); grid.data = *B; s = grid.data[grid.rows * (grid.n + 2) - 1];",
    "dace_write_size(A, 4, view->n); for (int k = 0; k < 4 * view->n; k++) A[0][k] = 0;",
    "s = &A[1][0] - &A[0][0];",
    "s = A[m + 1] - A[m];",
    "s = &A[m][n] - *A;",
    "s = (uintptr_t)A[2] - (uintptr_t)A[1];",
    ANY + "s = &A[0][n] == A[1];",
    ANY + "unseen(&A[0][0], 4 * n);",
    "A[0][0] = widen();",
    "s = A[widen()][0];",
    "unseen(A[1], widen());",
]

ACCEPTED = [
    EIGHT + "for (int j = 0; j < 4; j++) for (int i = 0; i < 8; i++) s += (&A[j][0])[i];",
    EIGHT + FLAT + "if (k < 8) s += A[0][k];",
    EIGHT + FLAT + "{ if (k >= m) break; s += A[0][k]; }",
    EIGHT + FLAT + "{ s += A[0][k]; if (s > 3) return; }",
    EIGHT + FLAT + "{ if (m++ > 7) continue; s += A[0][k]; }",
    EIGHT + FLAT + "s += A[k / 8][k % 8] + A[0][k & 7] + at(0, k);",
    EIGHT + FLAT + "switch (k) { case 3: s += A[0][k]; }",
    EIGHT + "for (int k = 0; k < 32 && other[k]; k++) s += A[0][k];",
    EIGHT + "for (int k = 0; k < n; k++) s += A[0][k];",
    EIGHT + "grid.n = 9; view->n = 1; s = A[0][grid.n];",
    EIGHT + "view->n = 9; fread(view, sizeof *view, 1, stdin); s = A[0][view->n];",
    EIGHT + "view->n = 9; view++; s = A[0][view->n];",
    EIGHT + "s = at(0, -1) + at(0, 8);",
    EIGHT + "if (m) dace_write_size(A, 4, 32); if (m) s = A[0][20];",
    EIGHT + "unseen(0, 0); s = A[0][20];",
    EIGHT + 'int k = 20; sscanf("1", "%d", &k); s = A[0][k];',
    EIGHT + "for (int t = 0; t < 3; t++) { if (t) s = A[0][8]; widen(); }",
    EIGHT + "again: if (m) s = A[0][8]; widen(); if (!m++) goto again;",
    EIGHT + "for (unsigned char k = 250; k != 8; k++) if (k < 8) s = A[0][k];",
    EIGHT + "double *p = A[1]; dace_write_size(A, 4, 8); *p = 1;",
    ANY + "for (int j = 0; j < 4; j++) memset(A[j], 0, n * sizeof **A);",
    ANY + "for (int i = 0; i < n; i++) for (int k = 0; k < i; k++) s += A[0][i - 1] * A[1][i - k - 1];",
    ANY + "for (int i = 0; i < n; i++) s += i + 1 < n ? A[0][i + 1] : A[0][(i + 1) % n];",
    ANY + "for (size_t i = n; i-- > 0;) s += A[0][i];",
    ANY + "for (int j = 0; j < 4; j++) for (double *p = A[j]; p < A[j] + n; p++) s += *p * (p - A[j]);",
    ANY + "for (int i = 0; i < n; i += 2) s += A[0][i];",
    ANY + "int i = 0; do s += A[0][i]; while (++i < n); s = A[0][i - 1];",
    ANY + "unseen(&A[0][0], n); s = A[0][m] + A[0][n - 1];",
    ANY + "s = (A[0] != A[1]) + (A[m] < A[m + 1]) + (&A[m][3] - A[n]);",
    "dace_write_size(A, 4, n - m); s = A[0][n - 1];",
    "dace_write_size(B, m, n); for (int i = 0; i < n + 2; i++) B[m - 1][i] = B[0][m - 1];",
    "dace_write_size(B, m, n); if (m == 1) memset(B[0], 0, m * (n + 2) * sizeof(double));",
    "dace_write_size(P, 2, 5, 3); s = (&P[1][0][0])[14].y; memset(P[0], 0, 5 * sizeof P[0][0]);",
    "dace_write_size(L, n, 8); memset(L, 0, n * sizeof *L); s = (&L[0][0])[8 * n - 1] + (L[1] - L[0]);",
    "n = 4;\n#pragma dace fit(n, pow2) max(64)\n{ dace_write_size(A, 4, n); }\ns = A[0][20];",
    "B[add_row()][0] = 1; B[0][0] = add_row(); L[append()][0] = 1; s = A[0][0] + widen();",
]


def refused_lines(text: str, folder: Path, *command: str) -> set[int]:
    (folder / "main.c").write_text(text)
    finished = attempt([PRAGMACC, *(command or ("gcc", "-fsyntax-only", "-w")), "main.c"], folder)
    errors = [each for each in diagnostics(finished.stderr) if each.severity == "error"]
    assert all("pitch" in each.text for each in errors) and finished.status == bool(errors), finished
    return {each.line for each in errors}


def refused(bodies: Iterable[str], folder: Path, *command: str) -> list[str]:
    text, at_line = PRELUDE, {}
    for number, body in enumerate(bodies):
        at_line[text.count("\n") + 1] = body
        text += f"void use{number}(int m, int n) {{ {body} }}\n"
    return [at_line.get(line, f"line {line}") for line in sorted(refused_lines(text, folder, *command))]


@pytest.mark.parametrize("command", [(), ("rewrite",)], ids=["wrapper", "rewrite"])
def test_only_what_depends_on_the_pitch_is_refused(command: tuple[str, ...], tmp_path: Path) -> None:
    assert refused(REFUSED + ACCEPTED, tmp_path, *command) == REFUSED


def test_a_callee_is_refused_for_the_call_that_overruns(tmp_path: Path) -> None:
    text = PRELUDE + "static void zero(double *p, long n) { for (long k = 0; k < n; k++) p[k] = 0; }\n"
    text += (
        "static void clear(double X[][__dace_defer], const size_t X_size[2]) { zero(*X, %s X_size[1]); }\n"
    )
    text += "void use(int n) { dace_write_size(A, 4, n); zero(A[1], n); clear(A, A_size); }\n"
    assert refused_lines(text % "", tmp_path) == set()
    assert refused_lines(text % "X_size[0] *", tmp_path) == {PRELUDE.count("\n") + 1}


def random_nest(chance: random.Random) -> tuple[str, bool, bool]:
    """Its text, whether it leaves its row, and whether every iteration of a rectangle makes the access."""
    pick = chance.randint
    width, first, end, step, inner_end = pick(4, 30), pick(0, 2), pick(0, 8), pick(1, 3), pick(0, 6)
    slope, a, b, c, limit = chance.choice([0, 0, 1, -1]), pick(-1, 3), pick(-1, 2), pick(-1, 6), pick(0, 9)
    guard = chance.choice(["", "", f"if (i + j < {limit})", f"if (i + j >= {limit}) break; else"])
    walks = chance.random() < 0.3
    points = [(j, i) for j in range(first, end, step) for i in range(inner_end + slope * j)]
    points = [(j, i) for j, i in points if not guard or i + j < limit]
    offsets = itertools.count(c) if walks else (a * j + b * i + c for j, i in points)
    leaves = any(not 0 <= offset < width for offset in itertools.islice(offsets, len(points)))
    text = f"dace_write_size(A, 4, {width}); double *p = A[1] + {c}; "
    text += (
        f"for (int j = {first}; j < {end}; j += {step}) for (int i = 0; i < {inner_end} + {slope} * j; i++) "
    )
    text += f"{{ {guard} s += {'*p++' if walks else f'p[{a} * j + {b} * i]'}; }}"
    return text, leaves, not guard and not slope


def test_random_nests_are_refused_only_if_they_leave_their_row(tmp_path: Path) -> None:
    nests = [random_nest(random.Random(seed)) for seed in range(600)]
    found = set(refused([text for text, _, _ in nests], tmp_path))
    assert [text for text, leaves, _ in nests if text in found and not leaves] == []
    assert [text for text, leaves, is_plain in nests if leaves and is_plain and text not in found] == []
