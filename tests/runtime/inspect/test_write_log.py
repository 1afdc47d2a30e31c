"""A time loop trusts an inspection without comparing, until something in it may have written an index."""

import random
from pathlib import Path

import pytest

from tests.support.commands import run
from tests.support.program import FORCED, Program

TIME_LOOP = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
enum { N = 4096, STEPS = 12 };
typedef struct { int *to; double *level, *flux; } Mesh;
static int fixed[N], spare[N], last;
static void (*volatile unseen)(int *);
static void collide(int *to) { to[N - 1] = to[0]; }

static void spread(const int *to, double *level, const double *flux) {
#pragma amt map name(loop)
  for (int i = 0; i < N; i++) level[to[i]] = level[to[i]] / 2 + flux[i];
}

static inline void set(int *to, int first, int count, int shift) {
#pragma amt map
  for (int i = first; i < first + count; i++) to[i] = (i * 5 + shift) % N;
}

int main(void) {
  Mesh m = {LIST, calloc(N, sizeof(double)), calloc(N, sizeof(double))};
  double sum = 0;
  unseen = collide;
  for (int i = 0; i < N; i++) m.to[i] = spare[i] = i * 5 % N, m.flux[i] = i % 9;
  spare[N - 1] = spare[0];
  for (int t = 0; t < STEPS; t++) {
    spread(m.to, m.level, m.flux);
#pragma amt map
    for (int i = 0; i < N; i++) m.flux[i] = m.level[i] / 4 + t;
    CHANGE
  }
  for (int i = 0; i < N; i++) sum += m.level[i] * (i % 7);
  printf("%a %d\\n", sum, last + fixed[1]);
}
"""

HEAP = "malloc(N * sizeof(int))"
MAP = "\n#pragma amt map\n"
# Each makes the list collide.
CHANGES = {
    "an element": "m.to[N - 1] = m.to[0];",
    "one byte": "((char *)m.to)[4 * 77] ^= 1;",
    "a loop in a helper": "set(m.to, N / 2, N / 2, 1);",
    "a loop with no pragma": "for (int i = 0; i < 300; i++) m.to[i] = 7;",
    "a loop that must run in order": "for (int i = 1; i < 9; i++) m.to[i] = m.to[i - 1];",
    "a loop that stores through a list": f"{MAP}for (int i = 0; i < N / 2; i++) m.to[spare[i]] = 3;",
    "memcpy": "memcpy(m.to, spare, sizeof spare);",
    "an unseen call": "unseen(m.to);",
    "a reduction into the list": "\n#pragma amt reduce(+ : m.to[0:N])\n"
    "for (int i = 0; i < 5; i++) m.to[0] += 1;",
    "a reduced value": "int n = 0;\n#pragma amt reduce(+ : n)\n"
    "for (int i = 0; i < N; i++) n += m.flux[i] >= 0;\nm.to[0] = n - 1;",
}
BY_NAME = {
    "a loop over the array's name": f"{MAP}for (int i = 0; i < N; i++) fixed[i] = i / 2;",
    "a private array's last value": f"{MAP}for (int i = 0; i < N; i++) {{\n"
    "for (int k = 0; k < 4; k++) fixed[k] = i;\nm.flux[i] = fixed[i % 4];\n}",
}


def profile_of(folder: Path, change: str, indices: str = HEAP) -> dict[str, str]:
    program = Program(folder, TIME_LOOP.replace("CHANGE", change).replace("LIST", indices))
    program.build("-O2", "--pragmacc-strict", "--pragmacc-keep=kept")
    output, rows = program.profiled(OMP_NUM_THREADS="3", **FORCED)
    assert output == program.plain_output()
    return rows["loop"]


def keeps_a_log(folder: Path) -> bool:
    return any("PRAGMACC_LOG_WRITES;" in path.read_text() for path in (folder / "kept").rglob("*.h"))


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.share(2)) for name in CHANGES | BY_NAME]
)
def test_a_change_in_the_middle_is_noticed(name: str, tmp_path: Path) -> None:
    change = f"if (t == 7) {{ {(CHANGES | BY_NAME)[name]} }}"
    assert profile_of(tmp_path, change, "fixed" if name in BY_NAME else HEAP)["fallbacks"] == "4"
    assert keeps_a_log(tmp_path)


def test_more_writes_than_the_log_has_ranges(tmp_path: Path) -> None:
    many = "".join(f"m.level[{61 * k} + t] += 1; fixed[{67 * k} + t] = t;" for k in range(24))
    assert profile_of(tmp_path, f"{many} if (t == 7) m.to[9] = m.to[8];")["fallbacks"] == "4"


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.share(4))])
def test_random_changes_and_repairs(seed: int, tmp_path: Path) -> None:
    draw = random.Random(seed)
    steps = sorted(draw.sample(range(11), 4))
    actions = [draw.choice(list(CHANGES.values())), "set(m.to, 0, N, t);"]
    actions += [draw.choice(list(CHANGES.values())), "set(m.to, 0, N, 0);"]
    change = "".join(f"if (t == {t}) {{ {action} }}" for t, action in zip(steps, actions, strict=True))
    assert int(profile_of(tmp_path, change)["fallbacks"]) == steps[1] - steps[0] + steps[3] - steps[2]


def test_the_indices_are_not_compared_while_nothing_writes_them(tmp_path: Path) -> None:
    """Only a function that falsely claims to be const can change them unnoticed."""
    (tmp_path / "liar.c").write_text("int liar(int t, long to) { return t == 7 ? *(int *)to = 5 : 0; }\n")
    run(["cc", "-c", "liar.c"], tmp_path)
    change = f"long at = (long)m.to;{MAP}for (int i = 0; i < N; i++) m.flux[i] += liar(t, at);"
    source = TIME_LOOP.replace("CHANGE", change).replace("LIST", HEAP)
    program = Program(tmp_path, f"int liar(int, long) __attribute__((const));{source}")
    program.build("-O2", "liar.o")
    assert program.profiled(OMP_NUM_THREADS="1", **FORCED)[1]["loop"]["fallbacks"] == "0"
