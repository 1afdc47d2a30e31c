"""Writes the loops. Their subscripts stay in range whatever meshes.h does to the lists."""

from collections.abc import Callable
from random import Random

LOOPS_PER_PROGRAM = 20

# Each gives `c` a value below ITEMS.
CELLS = [
    "int c = list[i];",
    "int c = list[i];",
    "int c = m->other[list[i]];",
    "int c = m->items[i].to;",
    "int c = i % 2 ? list[i] : list[i] / 2 * 2 + list[i] % 2;",
    "int near[2]; for (int k = 0; k < 2; k++) near[k] = k ? m->other[i] : list[i]; int c = near[0];",
    "int c = (int)(fabs(b[i]) < 1 ? fabs(b[i]) * ITEMS : 0);",
    "int c = 0; for (int k = 0; k < 9; k++) if (b[i + k] > 0.7) c = k;",
    "int c = i; if (b[i] > 0.5) c = list[i];",
    "int c = i;",
]
TESTS = ["b[i] > 0.4", "a[c] < 0.8", "list[i] % 3", "c > 9 && b[c] > 0.2", "b[c] < 0.3 || m->next[c] < 0"]
TERMS = ["b[i]", "b[m->other[c]] / 3", "sqrt(b[c])", "m->items[c].weight * b[i]", "1e9 * b[2 * c + 1]"]
ERROR_PATHS = [
    'if (b[{at}] < 0) {{ printf("bad %d ", i); return 1; }}',
    "if (b[{at}] < 0) return -2;",
    'if (a[c] * b[{at}] < 0) {{ puts("lost"); goto done; }}',
    "if (b[{at}] < 0) give_up(i);",
    'if (list[i] == m->other[0] && i != list[i]) {{ printf("twice "); break; }}',
    "if (n < 20) give_up(n);",
    "if (a[{at}] < 0) return -3;",
    'for (int k = 0; k < 4; k++) if (a[4 * {at} + k] < -1) {{ printf("low %d ", k); return 2; }}',
    "if (b[{at}] * 3 < -0.1) return -4;",
    "if (cbrt(b[{at}]) < 0) return -5;",
    'if (cbrt(a[{at}]) < -1) {{ printf("root %d ", i); return 3; }}',
    "if (cbrt(a[{at}]) > 1e9) abort();",
    "if (a[{at}] * 3 > 1e30) abort();",
]
STORES = [
    "a[c] = {term};",
    "a[c] = a[c] / 2 + {term};",
    "a[c] += a[m->other[c]] / 9;",
    "for (int k = 0; k < 4; k++) a[4 * c + k] -= k * {term};",
    "for (int k = 0; k < n / 40; k++) a[c * (n / 40) + k] = a[c * (n / 40) + k] / 3 + k;",
    "for (int j = m->start[i]; j < m->start[i + 1]; j++) a[j] = a[j] / 2 + {term};",
    "for (int j = 0; j < m->other[i] % 5; j++) a[4 * i + j] += j;",
    "for (int j = i * 700 / (n + 1); j < (i + 1) * 700 / (n + 1); j++) a[j] *= 0.75;",
    "if (i < 30) for (int j = 0; j <= i; j++) a[i * (i + 1) / 2 + j] += b[j];",
    "if (i < ITEMS / 3) for (int at = c; at >= 0; at = m->next[at]) a[at] += b[at];",
    "memmove(&a[3 * c], &b[i], 2 * sizeof *a);",
    "for (int k = 0; k < 5; k++) a[i] += b[(int)(fabs(b[k + i]) < 1 ? sqrt(fabs(b[k + i])) * ITEMS : 0)];",
    "for (int k = 0; k < 3; k++) a[c] -= work[fabs(b[k + c]) < 1 ? (int)(fabs(b[k + c]) * 3) : 0] + {term};",
    "m->items[c].weight = {term};",
    "counts[c] = (c + 7) % ITEMS;",
    "m->narrow[c] = (float)({term});",
    "{{ int top = m->other[i] % 7, low = top + list[i] % 9;"
    " for (int k = top; k <= low; k++) work[k] = k + {term}; a[i] = work[low] - work[top]; }}",
    "{{ for (int k = 0; k < 8; k++) work[k * (1 + 2 * (c % 3)) % 8] = k * {term}; a[i] = work[c % 8]; }}",
    "{{ for (int k = 0; k < 1 + m->other[i] % 9; k++) work[k] = {term}; a[i] = work[list[i] % 2]; }}",
    "{{ if (b[i] > 0.1) work[c % 3] = i; a[i] = work[c % 3]; }}",
    "{{ double *own = malloc(5 * sizeof *own); for (int k = 0; k < 5; k++) own[k] = fabs(b[c + k]);"
    " qsort(own, 5, sizeof *own, ascending); a[i] = own[1]; free(own); }}",
    "{{ double one[3] = {{1, b[i], 3}}, two[3], *from = one, *to = two; for (int p = 0; p < c % 4; p++) {{"
    " for (int k = 0; k < 3; k++) to[k] = from[2 - k] + p; double *t = from; from = to; to = t; }}"
    " a[i] = from[0]; }}",
    "{{ unsigned state = (unsigned)c; a[i] = rand_r(&state) % 100; }}",
    "{{ for (int j = flip; j < 6; j += 2) a[8 * i + j] += a[8 * i + j + 1]; }}",
    "for (int j = 0; j < 4; j++) if (b[j] > 0.5) a[4 * i + j] = a[4 * (n / 3) + j] / 2 + i;",
]
SUMS = [
    ("+: sum", "sum += {term};"),
    ("+: sum", "sum = sum - {term} + 0.1;"),
    ("+: sum", "for (int k = 0; k < c % 7 * 60; k++) sum += b[k] / 7;"),
    ("+: small", "small += {term};"),
    ("*: product", "product *= 1 + b[c] / 50;"),
    ("+: m->total", "m->total -= {term};"),
    ("+: tally", "tally += c;"),
    ("max: most", "if (b[c] > most) most = b[c];"),
    ("+: sums", "sums[c] += {term};"),
    ("+: sums", "{{ sums[c] -= {term}; sums[m->next[c] + 1] += 0.3; }}"),
    ("+: sums", "for (int k = 0; k < 5; k++) sums[2 * c + k] += k * {term};"),
    ("+: sums", "{{ double *cell = sums + c; for (int k = 0; k < i % 4; k++) *cell++ += {term}; }}"),
    ("+: rows", "for (int k = 0; k < WORK; k++) rows[c % ROWS][k] += b[i + k];"),
    ("+: m->narrow", "m->narrow[c / 2] += {term};"),
    ("+: m->counts", "m->counts[c / 3] += 2;"),
    ("+: m->bins", "if (m->bins[c / 4] < 255) m->bins[c / 4]++;"),
]

FUNCTION = """\
static int {name}(PARAMETERS) {{
  double sum = 0.1, product = 1, most = 0;
  float small = 3;
  int i, tally = 0, flip = 1;
  #pragma amt {pragma}
  for (i = 0; i < n; i++) {{
    {body}
  }}
  goto done;
done:
  m->table[0][0] += sum + product + most + small + tally + flip + i;
  return 0;
}}
"""


def maybe_guarded(random: Random, statement: str) -> str:
    forms: list[Callable[[str], str]] = [
        lambda _: statement,
        lambda _: statement,
        lambda _: statement,
        lambda test: f"if ({test}) {{ {statement} }}",
        lambda test: f"if ({test}) continue; {statement}",
    ]
    return random.choice(forms)(random.choice(TESTS))


def write_loop(random: Random, name: str) -> str:
    sums = random.sample(SUMS, random.choice([0, 0, 1, 1, 2]))
    forms = [form for _, form in sums] + random.sample(
        STORES, random.choice([0, 0, 1] if sums else [1, 1, 2])
    )
    statements = [maybe_guarded(random, form.format(term=random.choice(TERMS))) for form in forms]
    for _ in range(random.choice([0, 0, 0, 0, 1, 1, 2])):
        statements.append(random.choice(ERROR_PATHS).format(at=random.choice("ic")))
    random.shuffle(statements)
    if any("flip" in statement for statement in statements):
        statements.insert(0, "flip = 1 - flip;")
    clauses = " ".join(f"reduce({clause})" for clause in sorted({clause for clause, _ in sums}))
    pragma = f"{random.choice([clauses, 'reduce'])} ordered" if sums else "map"
    return FUNCTION.format(name=name, pragma=pragma, body="\n    ".join([random.choice(CELLS), *statements]))


def generate(seed: int) -> str:
    random = Random(seed)
    names = [f"loop_{number}" for number in range(LOOPS_PER_PROGRAM)]
    loops = "".join(write_loop(random, name) for name in names)
    calls = "".join(f'  try_loop("{name}", {name}, {random.randrange(1 << 30)});\n' for name in names)
    return f'#include "meshes.h"\n{loops}int main(void) {{\n{calls}  return 0;\n}}\n'
