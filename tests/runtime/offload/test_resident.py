"""Plain code in a resident scope: it sees and changes the current values, and moves only what it uses."""

import random
from collections.abc import Callable
from pathlib import Path

import pytest

from tests.runtime.offload.built import FLAGS, FORCE, Built, build
from tests.support.commands import attempt, run
from tests.support.paths import PRAGMACC, STANDIN_TOOLKIT
from tests.support.remote import mpirun

SIZE = 512
LAUNCHERS = {"cuda": [], "mpi": mpirun(3)}

PROGRAM = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define N 512
struct grid { int n; double *u; };
static double a[N], plane[16][32], *rows[16];
static int picks[N], shift = 3;
static double unseen_body(double x) { return x + 1; }
static double (*volatile unseen)(double) = unseen_body;
static int wrap(int i) { return (i + N) % N; }
static void scale(double *p, int n, int step) { int i; for (i = 0; i < n; i += step) p[i] *= 0.75; }
static void sweep(double *b) {
  int i;
#pragma amt map
  for (i = 0; i < N; i++) a[i] = 0.5 * a[i] + 0.25 * b[i] + 1, b[i] = 0.75 * b[i] + i;
}
static void sweep_others(void) {
  int i, j;
#pragma amt map
  for (j = 0; j < 16; j++)
    for (i = 0; i < 32; i++) {
      plane[j][i] = 0.5 * plane[j][i] + i;
      picks[32 * j + i] = (picks[32 * j + i] * 5 + i + j) % 64;
    }
}
int main(int argc, char **argv) {
  int i = 0, j = 0, k = 5, t, steps = argc > 1 ? atoi(argv[1]) : 1;
  unsigned u = 7;
  size_t z = 0;
  double *b = calloc(N, sizeof *b), *p = b, sum = 0;
  struct grid g, *h = &g;
  g.n = 40, g.u = b;
  for (j = 0; j < 16; j++) rows[j] = plane[15 - j];
  j = 0;
#pragma amt pipeline resident(a, b[0:N], plane, picks)
  for (t = 0; t < steps; t++) {
@STATEMENTS@
  }
  for (i = 0; i < N; i++) sum += (a[i] + 3 * b[i] + plane[i / 32][i % 32] + picks[i]) * (i % 7 + 1);
  printf("%.17g %d\\n", sum, unseen(wrap(k + j + shift + (int)u + (int)z)) + *p + h->n > 0);
  scale(b, 1, 1), sweep(b), sweep_others(), free(b);
  return 0;
}
"""


def program(statements: list[str]) -> str:
    return PROGRAM.replace("@STATEMENTS@", "\n".join(f"    {line}" for line in statements))


def subscript(dice: random.Random, counter: str) -> str:
    """Each is below 256 while the counter is below 40."""
    return dice.choice(
        [
            *[counter, f"{counter} + k", f"2 * {counter} + 1", f"200 - 3 * {counter}", f"{counter} + shift"],
            *[f"picks[{counter}]", f"wrap({counter} - 1) / 2", f"h->n + {counter}", f"({counter} + u) % 9"],
            *[f"(unsigned char)(250 + {counter})", f"{counter} << 1", f"{counter} > 4 ? {counter} : k"],
        ]
    )


def element(dice: random.Random, counter: str) -> str:
    at = subscript(dice, counter)
    return dice.choice(
        [
            *[f"a[{at}]", f"b[{at}]", f"*(b + 256 + ({at}))", f"h->u[{at}]", f"g.u[{at}]"],
            *[f"plane[k][({at}) % 32]", f"rows[({at}) % 16][k]", f"plane[{counter} / 3][4]"],
        ]
    )


def update(dice: random.Random, counter: str) -> str:
    left, right = element(dice, counter), element(dice, counter)
    return dice.choice(
        [
            f"{left} = {right} / 2;",
            f"{left} += 1;",
            f"sum += {right};",
            f"{left} = unseen({right});",
            f"if ({right} > 50) {left} -= 2;",
            f"picks[{counter} + 1] = picks[{counter}] / 2, {left} = 1;",
            f"{{ double held = {right}; {left} = held + 1; }}",
        ]
    )


def statement(dice: random.Random) -> str:
    count, other = dice.randrange(0, 38), dice.randrange(1, 5)
    forms: list[Callable[[], str]] = [
        lambda: update(dice, str(count)),
        lambda: f"for (i = 0; i < {count}; i++) {update(dice, 'i')}",
        lambda: f"for (i = {count}; i >= {other}; i -= {other}) {{ {update(dice, 'i')} }}",
        lambda: f"for (z = 0; z != {count}; ++z) {{ {update(dice, '(int)z')} }}",
        lambda: f"for (i = 0; i < 9; i++) for (j = i; j <= {count}; j++) {{ {update(dice, 'j')} }}",
        lambda: f"for (i = 0, j = 1; i < 9; i++) {{ if (i % 2) continue; j += 2; {update(dice, 'j')} }}",
        lambda: f"i = {count}; while (i--) {{ {update(dice, 'i')} }}",
        lambda: f"i = 0; do {{ {update(dice, 'i')} }} while (++i < {count} && {element(dice, 'i')} > 3);",
        lambda: f"for (p = b + {other}, i = 0; i < {count}; i++) *p++ += a[i], p++;",
        lambda: f"scale({dice.choice(['a', 'b + k', 'h->u'])}, {count}, {other});",
        lambda: f"for (i = 0; i < 3; i++) scale(b + 50 * i, {count}, 1);",
        lambda: f"memmove(a + {other}, &{element(dice, '2')}, 2 * sizeof *a);",
    ]
    return dice.choice(forms)()


def random_program(seed: int) -> str:
    dice = random.Random(seed)
    return program([line for _ in range(60) for line in ("sweep(b), sweep_others();", statement(dice))])


SEEDS = [("cuda", 0), *(pytest.param(t, s, marks=pytest.mark.share(4)) for t in LAUNCHERS for s in (1, 2, 3))]


@pytest.mark.parametrize(("target", "seed"), SEEDS)
def test_random_statements_see_and_leave_current_values(tmp_path: Path, target: str, seed: int) -> None:
    (tmp_path / "random.c").write_text(random_program(seed))
    built = build(tmp_path, target, tmp_path / "random.c")
    built.check(2, launcher=LAUNCHERS[target], **FORCE)
    assert target in built.targets()


@pytest.mark.parametrize("cc", ["gcc", pytest.param("clang-19", marks=pytest.mark.share(2))])
def test_a_rewritten_scope_is_followed_in_strict_c89(tmp_path: Path, cc: str) -> None:
    source = random_program(4).replace("\n", "\r\n")
    (tmp_path / "random.c").write_bytes(source.encode())
    strict = [*FLAGS, "-std=c89", "-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Werror", "random.c"]
    run([cc, *strict, "-Wno-unknown-pragmas", "-o", "plain"], tmp_path)
    assert not run([PRAGMACC, "rewrite", "--target=cuda", "random.c"], tmp_path).stderr
    run(
        [STANDIN_TOOLKIT / "bin/nvcc", "-std=c++17", "--fmad=false", "-c", "random.cu", "-o", "k.o"], tmp_path
    )
    libraries = [f"-L{STANDIN_TOOLKIT}/lib64", "-lcudart_static", "-lstdc++", "-lm"]
    run([cc, *strict, "-DPRAGMACC_CUDA", "k.o", *libraries, "-o", "fast"], tmp_path)
    built = Built(tmp_path, "cuda")
    built.check(2, **FORCE)
    assert 0 < built.bytes_moved() < 2 * 60 * SIZE * 8 * 2, "the arrays stay resident"
    run([PRAGMACC, "restore", "random.c"], tmp_path)
    assert (tmp_path / "random.c").read_bytes() == source.encode()


def bytes_a_step(folder: Path, statements: list[str]) -> float:
    (folder / "steps.c").write_text(program(["sweep(b);", "sweep_others();", *statements]))
    built, moved = build(folder, "cuda", folder / "steps.c"), []
    for steps in (4, 8):
        built.check(steps, **FORCE)
        moved.append(built.bytes_moved())
    return (moved[1] - moved[0]) / 4


def test_only_the_elements_that_are_used_move(tmp_path: Path) -> None:
    statements = [
        "a[0] = unseen(b[h->n]);",
        "for (j = 0; j < 16; j++) plane[j][0] = 0;",
        "scale(b + 100, 20, 2);",
        'if (t == 1) fwrite(a, 1, 0, stdout), printf("%.0s", argv[0]);',
    ]
    read, written = 1, 1 + 16 + 10
    assert bytes_a_step(tmp_path, statements) == 8 * (read + 2 * written)


def test_moves_leave_nothing_more_to_move(tmp_path: Path) -> None:
    statements = [
        "#pragma amt move host(b[10:50], plane[0:16][1:1])",
        "sum += b[11];",
        "for (i = 10; i < 60; i++) sum += b[i];",
        "for (j = 0; j < 16; j++) sum += plane[j][1];",
        "b[12] = unseen(sum);",
        "#pragma amt move device(b[12:1])",
    ]
    assert bytes_a_step(tmp_path, statements) == 8 * (50 + 16 + 1)


@pytest.mark.parametrize("target", ["cuda", pytest.param("mpi", marks=pytest.mark.share(2))])
def test_exit_handlers_find_the_data_and_may_run_loops(tmp_path: Path, target: str) -> None:
    handler = 'static void last(void) { sweep_others(); printf("%g\\n", a[9] + plane[1][1]); }\nint main('
    text = program(["sweep(b), sweep_others();", "if (t == 2) leave(0);"]).replace("int main(", handler)
    text = text.replace("  j = 0;", "  atexit(last);").replace(
        "struct grid {", "void (*leave)(int) = exit;\nstruct grid {"
    )
    (tmp_path / "leaves.c").write_text(text)
    built = build(tmp_path, target, tmp_path / "leaves.c")
    assert not built.check(5, launcher=LAUNCHERS[target], **FORCE).stderr
    assert target in built.targets()


def test_a_scope_that_a_jump_enters_is_not_resident(tmp_path: Path) -> None:
    text = program(["sweep(b);", "inside: a[1] = 2;"]).replace(
        "  j = 0;", "  t = 0; if (argc > 2) goto inside;"
    )
    (tmp_path / "entered.c").write_text(text)
    explained = attempt([PRAGMACC, "explain", "--target=cuda", "entered.c"], tmp_path)
    assert "these arrays are not resident" in explained.stderr
