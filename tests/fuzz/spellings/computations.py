"""Each function draws one computation, and returns several nests that compute it with the same bits."""

from collections.abc import Callable

from tests.fuzz.generator.dice import Dice
from tests.fuzz.spellings.nests import Body, For, Nest, backwards, free, ordered

MAP, DP = "amt map", "amt dp"
TERMS = [
    "A[i;k] * B[k;j]",
    "A[k;i] * B[j;k]",
    "alpha * A[i;k] * A[j;k]",
    "A[i;k] * B[j;k] + B[i;k] * A[j;k]",
    "(A[i;k] - B[j;k]) * (A[i;k] - B[j;k])",
    "A[i;k + 1] * B[k;j] * B[0;k]",
    "(A[i;k] + k) * (B[k;j] - j)",
    "A[i;k] * B[k;j] * A[i;j]",
    "A[i;k] > 0 ? B[k;j] : A[i;k]",
    "A[i;j] * B[k;j]",
]
UPDATES = ["{0} += {1};", "{0} -= {1};", "{0} = {0} + ({1});", "{0} = {0} < ({1}) ? {0} : ({1});"]
STARTS = ["{0}", "0", "{0} * 2", "A[i;j] - i"]
ENDS = ["{0}", "{0}", "{0} * alpha", "sqrt({0})", "i == j ? 1 : {0}"]


def store(value: str) -> str:
    return "" if value == "C[i;j]" else f"C[i;j] = {value};"


def product(dice: Dice) -> list[Nest]:
    columns = dice.pick(("0", "m"), ("0", "m"), ("1", "m"), ("0", "i + 1"), ("i", "n"), ("i", "i + m"))
    depth = dice.pick(("0", "p"), ("0", "p"), ("0", "p"), ("0", "i"), ("i + 1", "n"), ("0", "j + 1"))
    term, update, start, end = (dice.choice(options) for options in (TERMS, UPDATES, STARTS, ENDS))
    first, last = store(start.format("C[i;j]")), store(end.format("C[i;j]"))
    step = update.format("C[i;j]", term)
    mirror = "C[j;i] = C[i;j];" if columns == ("i", "n") and dice.chance(0.5) else ""
    in_place: Body = [first, ordered("k", *depth, step), last, mirror]
    in_scalar: Body = [
        f"s = {start.format('C[i;j]')};",
        ordered("k", *depth, update.format("s", term)),
        f"C[i;j] = {end.format('s')};",
        mirror,
    ]
    nests = [Nest(MAP, free("i", "0", "n", free("j", *columns, *body))) for body in (in_place, in_scalar)]
    if "i" not in "".join(columns):
        nests.append(Nest(MAP, free("j", *columns, free("i", "0", "n", *in_scalar))))
    if "j" in depth[1] or mirror:
        return nests
    before, after = (free("j", *columns, text) if text else "" for text in (first, last))
    factor = "A[i;k]" if "A[i;k]" in term else "alpha"
    updates: list[Body] = [
        [free("j", *columns, step)],
        [f"t = {factor};", free("j", *columns, step.replace(factor, "t"))],
    ]
    for body in updates:
        nests.append(Nest(MAP, free("i", "0", "n", before, ordered("k", *depth, *body), after)))
    if depth == ("0", "p") and not first and not last:
        nests.append(Nest(DP, ordered("k", *depth, free("i", "0", "n", free("j", *columns, step)))))
    return nests


def blocked(dice: Dice) -> list[Nest]:
    """A product that is tiled by hand, or made by a helper."""
    size, last = dice.pick(8, 16), dice.pick("m", "m", "i + 1")
    step, start = "C[i;j] += A[i;k] * B[k;j];", "C[i;j] = 0;"

    def block(counter: str, end: str) -> tuple[str, str]:
        return (
            f"{counter} * {size}",
            f"({counter} * {size} + {size} < {end} ? {counter} * {size} + {size} : {end})",
        )

    def blocks(counter: str, end: str, *body: For | str) -> For:
        return ordered(counter, "0", f"({end} + {size - 1}) / {size}", *body)

    point: Body = [start, ordered("k", "0", "p", step)]
    helper = "C[i;j] = dot(p, &A[i;0], &B[0;j], pitch);"
    by_depth: Body = [
        free("i", *block("h", "n"), free("j", "0", last, start)),
        blocks(
            "l", "p", free("i", *block("h", "n"), ordered("k", *block("l", "p"), free("j", "0", last, step)))
        ),
    ]
    loops = [
        free("i", "0", "n", free("j", "0", last, *point)),
        free("i", "0", "n", free("j", "0", last, helper)),
        blocks(
            "h", "n", blocks("l", "n + m", free("i", *block("h", "n"), free("j", *block("l", last), *point)))
        ),
        blocks("l", "n + m", free("i", "0", "n", free("j", *block("l", last), *point))),
        blocks("h", "n", *by_depth),
    ]
    return [Nest(MAP, loop) for loop in loops]


def strided_blocks(dice: Dice) -> list[Nest]:
    """Block loops that step by their size. If a column reads its neighbour, their order matters."""
    size, depth = dice.pick("4", "16", "m % 5 + 3"), dice.pick("p", "p", "p / 4 * 4")
    term = dice.pick(*["A[i;x] * B[x;y]"] * 3, "A[i;x] * C[i;y + 1]", "A[i;x] * B[x;y] * (yy + 1)")

    def points(name: str, end: str) -> str:
        last = f"{name * 2} + ({size})"
        start, test = dice.pick(
            ("", f"{name} < {last} && {name} < {end}"),
            ("", f"{name} < ({end} > {last} ? {last} : {end})"),
            (f"int {name}_end = {last} < {end} ? {last} : {end};", f"{name} < {name}_end"),
        )
        return f"{start} for (int {name} = {name * 2}; {test}; {name}++)"

    by_depth = f"for (int xx = 0; xx < {depth}; xx += {size})"
    by_columns = f"for (int yy = 0; yy < m; yy += {size})"
    step, all_columns = f"C[i;y] += {term};", "for (int y = 0; y < m; y++)"
    in_scalar = f"{{ s = C[i;y]; {points('x', depth)} s += {term}; C[i;y] = s; }}"
    texts = [
        f"{by_depth} {by_columns} {{ {points('x', depth)} {{ {points('y', 'm')} {step} }} }}",
        f"{by_columns} {by_depth} {{ {points('y', 'm')} {in_scalar} }}",
    ]
    factor = step.replace("A[i;x]", "t")
    texts.append(
        f"{by_columns} {by_depth} {{ {points('x', depth)} {{ t = A[i;x]; {points('y', 'm')} {factor} }} }}"
    )
    if "yy" not in term:
        texts.append(f"{by_depth} {all_columns} {in_scalar}")
    if size == "4" and depth != "p":
        offsets = step.replace("x", "xx + x")
        texts.append(
            f"{by_columns} {by_depth} {{ {points('y', 'm')} for (int x = 0; x < 4; x++) {offsets} }}"
        )
    nests = [Nest(MAP, free("i", "0", "n", text)) for text in texts]
    return [dice.choice(nests)] if "C[" in term else nests


def components(dice: Dice) -> list[Nest]:
    """Two sums in scalars, in a small array or in a struct. Some steps exchange them."""
    first, second = "A[i;k] - B[0;k]", "B[1;k] * A[i;0]"
    swaps = dice.chance(0.5)
    pair = "struct pair { T x, y; }"
    forms = [
        (
            "C[i;0] = 1; C[i;1] = 0;",
            f"C[i;0] += {first}; C[i;1] += {second};",
            "T r = C[i;0]; C[i;0] = C[i;1]; C[i;1] = r;",
            "C[i;0]",
            "C[i;1]",
        ),
        ("T f = 1, g = 0;", f"f += {first}; g += {second};", "T r = f; f = g; g = r;", "f", "g"),
        (
            "T f[2] = {1};",
            f"const T d[2] = {{{first}, {second}}}; for (int e = 0; e < 2; e++) f[e] += d[e];",
            "T *to = f, r = to[0]; *to = to[1]; to[2 - 1] = r;",
            "f[0]",
            "f[1]",
        ),
        (
            "T f[2][1] = {{1}, {0}};",
            f"for (int e = 1; e >= 0; e--) f[1 - e][0] += e ? {first} : {second};",
            "T r = f[k % 2][0]; f[k % 2][0] = f[1 - k % 2][0]; f[1 - k % 2][0] = r;",
            "f[0][0]",
            "f[1][0]",
        ),
        (
            f"{pair} f = {dice.pick('{1, 0}', '{.y = 0, .x = 1}', '{.x = 1}')};",
            f"struct pair d = {{{first}, {second}}}, e = f; e.x += d.x; e.y += d.y; f = e;",
            "f = (struct pair){f.y, f.x};",
            "f.x",
            "f.y",
        ),
    ]
    return [
        Nest(
            MAP,
            free(
                "i",
                "0",
                "n",
                start,
                ordered("k", "0", "p", step, swap * swaps),
                f"C[i;0] = {x}; C[i;1] = {y};",
            ),
        )
        for start, step, swap, x, y in forms
    ]


def column_sums(dice: Dice) -> list[Nest]:
    """Two sums down each column, of which the second may be switched off."""
    switch = dice.pick("", "if (p % 2) ", "if (m % 2) ")
    steps = "{0} += A[k;j] * B[0;k];", "{0} -= A[k;j] * {1};"

    def sums(first: str, second: str) -> Body:
        later = f"{switch}for (int g = 0; g < p; g++) {steps[1].format(second, first).replace('[k;', '[g;')}"
        return [ordered("k", "0", "p", steps[0].format(first)), later]

    bodies: list[Body] = [
        ["C[0;j] = D[0;j] = 0;", *sums("C[0;j]", "D[0;j]")],
        ["s = t = 0;", *sums("s", "t"), "C[0;j] = s; D[0;j] = t;"],
        [
            "C[0;j] = s = dot(p, &B[0;0], &A[0;j], pitch); D[0;j] = 0;",
            sums("s", "D[0;j]")[1],
        ],
    ]
    test = dice.pick("<", "!=")
    header = f"for (const T *b = first; b {test} first + p; b++, at += pitch)"
    pointers = f"const T *at = &A[0;j], *first = &B[0;0]; {header} s += *at * *b;"
    bodies.append(["s = t = 0;", pointers, sums("s", "t")[1], "C[0;j] = s; D[0;j] = t;"])
    return [Nest(MAP, free("j", "0", "m", *body)) for body in bodies]


def two_sums(dice: Dice) -> list[Nest]:
    depth = dice.pick(("0", "p"), ("0", "i + 1"))
    steps = "u = A[i;k] + B[k;j]; {0} += u * A[k;i]; {1} -= u * B[j;k];"
    in_place: Body = [ordered("k", *depth, steps.format("C[i;j]", "D[i;j]"))]
    in_scalars: Body = [
        "s = C[i;j]; t = D[i;j];",
        ordered("k", *depth, steps.format("s", "t")),
        "C[i;j] = s; D[i;j] = t;",
    ]
    return [Nest(MAP, free("i", "0", "n", free("j", "0", "m", *body))) for body in (in_place, in_scalars)]


def convolution(dice: Dice) -> list[Nest]:
    """Two planes of C are a batch."""
    taps, guard = dice.pick("3", "m % 4"), dice.pick("", "", "if (j + l < m) ")
    step = guard + "{0} += A[i;k + l] * B[k + h;j + l];"
    target = dice.pick("C[i;j]", "C[j;i]").replace("[", "[h * half + ")
    depth = [ordered("k", "0", "p", ordered("l", "0", taps, step.format(name))) for name in (target, "s")]
    bodies: list[Body] = [[depth[0]], [f"s = {target};", depth[1], f"{target} = s;"]]
    return [
        Nest(DP, ordered("h", "0", "2", free("i", "0", "n", free("j", "0", "m", *body)))) for body in bodies
    ]


def window(dice: Dice) -> list[Nest]:
    """A filter, with its taps inside the loop along the row or outside."""
    rows, taps = dice.pick(("5", "4"), ("3", "3"), ("p % 3", "p % 5"), ("2", "14"))
    start, end = dice.pick("0", "A[i;j]", "C[i;j] / 2"), dice.pick("{0}", "{0} * alpha", "sqrt({0})")
    step = dice.pick(
        "{0} += {1} * A[i + l;j + k];", "if ({1} - A[i + l;j + k] > {0}) {0} = {1} - A[i + l;j + k];"
    )
    first, last = store(start), store(end.format("C[i;j]"))

    def over_taps(*body: For | str) -> For:
        return ordered("l", "0", rows, ordered("k", "0", taps, *body))

    points: list[Body] = [
        [first, over_taps(step.format("C[i;j]", "B[l;k]")), last],
        [f"s = {start};", over_taps(step.format("s", "B[l;k]")), store(end.format("s"))],
    ]
    passes: list[Body] = [
        [free("j", "0", "m", step.format("C[i;j]", "B[l;k]"))],
        ["t = B[l;k];", free("j", "0", "m", step.format("C[i;j]", "t"))],
    ]
    before, after = (free("j", "0", "m", text) if text else "" for text in (first, last))
    return [
        *(Nest(MAP, free("i", "0", "n", free("j", "0", "m", *body))) for body in points),
        Nest(MAP, free("j", "0", "m", free("i", "0", "n", *points[0]))),
        *(Nest(MAP, free("i", "0", "n", before, over_taps(*body), after)) for body in passes),
    ]


def nearest(dice: Dice) -> list[Nest]:
    """A product with a minimum in place of the sum."""
    term = dice.pick("A[i;k] + B[k;j]", "A[i;k] * B[j;k]", "A[i;k] * 0 * B[k;j]")
    beats, depth = dice.pick("<", "<=", ">"), dice.pick(("0", "p"), ("0", "p"), ("0", "i"))
    columns = dice.pick(("0", "m"), ("0", "m"), ("0", "i + 1"))
    steps = [
        f"{{0}} = {term} {beats} {{0}} ? {term} : {{0}};",
        f"if ({term} {beats} {{0}}) {{0}} = {term};",
        f"t = {term}; if (t {beats} {{0}}) {{{{ {{0}} = t; }}}}",
        f"if (!({term} {beats} {{0}})) {{0}} = {{0}}; else {{0}} = {term};",
        *[f"{{0}} = least({{0}}, {term}, {term});"] * (beats == "<"),
    ]
    bodies: list[Body] = []
    for step in steps:
        in_place, in_scalar = step.format("C[i;j]"), step.format("s")
        bodies += [
            [free("j", *columns, ordered("k", *depth, in_place))],
            [ordered("k", *depth, free("j", *columns, in_place))],
            [free("j", *columns, "s = C[i;j];", ordered("k", *depth, in_scalar), "C[i;j] = s;")],
        ]
    return [Nest(MAP, free("i", "0", "n", *body)) for body in bodies]


def contraction(dice: Dice) -> list[Nest]:
    term = dice.pick("C[i;k] * B[k;j]", "C[i;k] * B[j;k] * alpha")
    back = free("j", "0", "m", "C[i;j] = w[j];")
    total = dice.pick("", "D[i;0] = C[i;0] + 1;")
    bodies: list[Body] = [
        [free("j", "0", "m", "w[j] = 0;", ordered("k", "0", "p", f"w[j] += {term};")), back],
        [
            free("j", "0", "m", "w[j] = 0;"),
            ordered("k", "0", "p", free("j", "0", "m", f"w[j] += {term};")),
            back,
        ],
        [free("j", "0", "m", "s = 0;", ordered("k", "0", "p", f"s += {term};"), "w[j] = s;"), back],
    ]
    return [Nest(MAP, free("i", "0", "n", *body, total), {"w": "m"}, 1) for body in bodies]


def copied_column(_: Dice) -> list[Nest]:
    dot = ordered("k", "0", "p", "s += A[i;k] * w[k];")
    body: Body = [free("k", "0", "p", "w[k] = B[k;j];"), free("i", "0", "n", "s = 0;", dot, "C[i;j] = s;")]
    return [Nest(MAP, free("j", "0", "m", *body), {"w": "p"}, 1)]


def elimination(_: Dice) -> list[Nest]:
    step = "C[i;j] -= C[i;k] * C[k;j];"
    right: list[Body] = [
        ["C[i;k] /= C[k;k];", free("j", "k + 1", "n", step)],
        ["s = C[i;k] / C[k;k]; C[i;k] = s;", free("j", "k + 1", "n", "C[i;j] -= s * C[k;j];")],
    ]
    in_scalar = "s -= C[i;k] * C[k;j];"
    left: list[Body] = [
        [
            ordered("j", "0", "i", ordered("k", "0", "j", step), "C[i;j] /= C[j;j];"),
            free("j", "i", "n", ordered("k", "0", "i", step)),
        ],
        [
            ordered("j", "0", "i", "s = C[i;j];", ordered("k", "0", "j", in_scalar), "C[i;j] = s / C[j;j];"),
            free("j", "i", "n", "s = C[i;j];", ordered("k", "0", "i", in_scalar), "C[i;j] = s;"),
        ],
    ]
    return [
        *(Nest(DP, ordered("k", "0", "n", free("i", "k + 1", "n", *body))) for body in right),
        *(Nest(DP, ordered("i", "0", "n", *body)) for body in left),
    ]


def cholesky(_: Dice) -> list[Nest]:
    step, root = "C[i;j] -= C[i;k] * C[j;k];", "C[{0};{0}] = sqrt(C[{0};{0}]);"
    inner = ordered("k", "0", "j", "s -= C[i;k] * C[j;k];")
    below: Body = [ordered("k", "0", "j", step), "C[i;j] /= C[j;j];"]
    square = "C[{0};{0}] -= C[{0};k] * C[{0};k];"
    loops = [
        ordered(
            "i",
            "0",
            "n",
            ordered("j", "0", "i + 1", "s = C[i;j];", inner, "C[i;j] = i == j ? sqrt(s) : s / C[j;j];"),
        ),
        ordered(
            "i",
            "0",
            "n",
            ordered("j", "0", "i", *below),
            ordered("k", "0", "i", square.format("i")),
            root.format("i"),
        ),
        ordered(
            "j",
            "0",
            "n",
            ordered("k", "0", "j", square.format("j")),
            root.format("j"),
            free("i", "j + 1", "n", *below),
        ),
        ordered(
            "k",
            "0",
            "n",
            root.format("k"),
            free("i", "k + 1", "n", "C[i;k] /= C[k;k];"),
            free("i", "k + 1", "n", free("j", "k + 1", "i + 1", step)),
        ),
    ]
    return [Nest(DP, loop) for loop in loops]


def triangular(dice: Dice) -> list[Nest]:
    """A solve, forwards or backwards, or a product in place."""
    rows, depth = dice.pick((ordered, ("0", "i")), (ordered, ("i + 1", "n")), (backwards, ("i + 1", "n")))
    step, end = "C[i;j] -= A[i;k] * C[k;j];", "C[i;j] *= A[i;i];"
    return [
        Nest(DP, rows("i", "0", "n", free("j", "0", "m", ordered("k", *depth, step), end))),
        Nest(
            DP, rows("i", "0", "n", ordered("k", *depth, free("j", "0", "m", step)), free("j", "0", "m", end))
        ),
        Nest(MAP, free("j", "0", "m", rows("i", "0", "n", ordered("k", *depth, step), end))),
    ]


def columns(dice: Dice) -> list[Nest]:
    """The levels of a column lie `half` rows apart."""
    here = "C[k % 2 * half + i;j]" if dice.chance(0.2) else "C[i;k * m + j]"
    keeps = dice.pick("", "D[i;j] = s;", "if (s > 0) D[i;j] = w[0];")
    body: Body = [
        "w[0] = s = A[i;j];",
        ordered("k", "1", "levels", f"t = w[k - 1] * B[i;k] + {here}; w[k] = t; s += t;"),
        backwards("k", "0", "levels", f"{here} = w[k] - w[levels - 1];"),
        keeps,
    ]
    loops = [
        free("i", "0", "n", free("j", "0", "m", *body)),
        free("j", "0", "m", free("i", "0", "n", *body)),
        free("i", "0", "n", "u = i;", free("j", "0", "m", *body)),
    ]
    return [Nest(MAP, loop, {"w": "levels + 1"}, 2) for loop in loops]


def table(dice: Dice) -> list[Nest]:
    third = dice.pick("C[i - 1;j]", "C[i - 1;j + 1]", "A[i;j]")
    value = f"least({{0}}, {{1}}, {third}) + B[i;j]"
    plain = f"C[i;j] = {value.format('C[i - 1;j - 1]', 'C[i;j - 1]')};"
    chains = dice.pick(
        f"C[i;j] = s = {value};", f"s = {value}; C[i;j] = s;", f"C[i;j] = {value}; s = C[i;j];"
    )
    carried: Body = [
        "s = C[i;0]; t = C[i - 1;0];",
        ordered("j", "1", "m", chains.format("t", "s"), "t = C[i - 1;j];"),
    ]
    lower = "".join(f"if ({each} < C[i;j]) C[i;j] = {each}; " for each in ("C[i;j - 1]", third))
    stepwise = ordered("j", "1", "m", f"C[i;j] = C[i - 1;j - 1]; {lower}C[i;j] += B[i;j];")
    nests = [
        Nest(DP, ordered("i", "1", "n", *body))
        for body in ([ordered("j", "1", "m", plain)], carried, [stepwise])
    ]
    return nests + [Nest(DP, ordered("j", "1", "m", ordered("i", "1", "n", plain)))] * ("+" not in third)


def alignment(dice: Dice) -> list[Nest]:
    """A table with a gap that runs along each row, and a best score or a count."""
    best = dice.pick(
        "",
        "if (C[i;j] > u) u = C[i;j];",
        "u = fmin(u, C[i;j]);",
        "if (s >= u) { u = s; where = i * 1000 + j; }",
        "if (floor(s) > u) { u = floor(s); where = i * 1000 + j; }",
        "where += s > 0;",
    )
    step = "t = least(t + 1, C[i - 1;j], s); C[i;j] = s = least(C[i - 1;j - 1] + B[i;j], t, A[i;j]);"
    end = dice.pick("", "D[i;0] = t;", "D[i;0] = s / (t + 40);")
    body: Body = ["s = C[i;0];", "t = A[i;0];", ordered("j", "1", "m", step, best), end]
    return [Nest(DP, ordered("i", "1", "n", *body))]


def block_sweep(dice: Dice) -> list[Nest]:
    """A wavefront over two or three loops, whose points solve for three components by way of scratch."""
    is_deep = dice.chance(0.5)
    row = "h * 41 + i" if is_deep else "i"
    before = f"C[{row} - 1;3 * j + {dice.pick('k', 'k + 3', '0')}] - C[{row};3 * j - 1 - k]"
    body: Body = [
        free("k", "0", "3", f"w[k] = A[{row};j] * ({before}){f' + C[{row} - 41;3 * j]' * is_deep};"),
        "s = w[0] / (2 + w[1] * w[1]);",
        ordered("k", "0", "3", f"C[{row};3 * j + k] = s = w[2 - k] - s / 2;"),
    ]
    start = dice.pick("", f"C[{row};0] = C[{row} - 1;3];")
    plane = ordered("i", "1", "n", start, ordered("j", "1", "m", *body))
    bodies: list[Body] = [[plane], ["D[h;0] += 1;", plane, "D[h;1] -= D[h;0];"]]
    planes = dice.pick(*bodies)
    return [Nest(DP, ordered("h", "1", "p % 5", *planes) if is_deep else plane, {"w": "3"}, 2 + is_deep)]


def rolling(dice: Dice) -> list[Nest]:
    """Scalars carry a row's neighbours, or a pointer walks along it."""
    spoiler = dice.pick("", "", "", "A[i;j + 1] += 1;")
    bodies: list[Body] = [
        [ordered("j", "1", "m", "C[i;j] = A[i;j - 1] - A[i;j] * A[i;j + 1];", spoiler)],
        [
            "s = A[i;0]; t = A[i;1];",
            ordered(
                "j", "1", "m", "T r = A[i;j + 1]; C[i;j] = s - t * r;", spoiler, "s = t; t = A[i;j + 1];"
            ),
        ],
        [
            "T *from = &A[i;0];",
            ordered("j", "1", "m", "s = *from++; C[i;j] = s - from[0] * from[1];", spoiler),
        ],
    ]
    if not spoiler:
        step = "T r = A[i;j + 1]; C[i;j] = s - t * r; s = t; t = r;"
        bodies.append(["s = A[i;0]; t = A[i;1];", ordered("j", "1", "m", step)])
    return [Nest(MAP, free("i", "0", "n", *body)) for body in bodies]


def walking(_: Dice) -> list[Nest]:
    """An index goes through two loops, and then back."""
    taps = "l * (p % 4) + k"
    forms = [("", taps, "2 * (p % 4) - 1 - k"), ("int g = 0, e = p % 4;", "g++", "--g")]
    nests = []
    for start, forth, back in forms:
        limit = "e" if start else "p % 4"
        body: Body = [
            f"s = 0; {start}",
            ordered("l", "0", "2", ordered("k", "0", limit, f"s += B[0;{forth}] * A[i + l;j + k];")),
            ordered("k", "0", limit, f"s -= B[1;{back}] * s;"),
            "C[i;j] = s;",
        ]
        nests.append(Nest(MAP, free("i", "0", "n", free("j", "0", "m", *body))))
    helper = "C[i;j] = weighed(&A[i;j], &B[0;0], pitch, p % 4);"
    return [*nests, Nest(MAP, free("i", "0", "n", free("j", "0", "m", helper)))]


def shortest_paths(dice: Dice) -> list[Nest]:
    """With negative cycles, the pivot's own row and column change too."""
    through = dice.pick("C[i;k] + C[k;j]", "C[i;k] / 4 - C[k;j] / 4")
    steps = [
        f"C[i;j] = {through} < C[i;j] ? {through} : C[i;j];",
        f"s = {through}; if (s < C[i;j]) C[i;j] = s;",
    ]
    return [
        Nest(DP, ordered("k", "0", "p", ordered("i", "0", "n", ordered("j", "0", "m", s)))) for s in steps
    ]


def counting(dice: Dice) -> list[Nest]:
    step = dice.pick("where += A[i;j] > 0;", "u = fmax(u, A[i;j]);") + " C[i;j] = A[i;j + 1];"
    return [
        Nest("amt reduce", free("i", "0", "n", free("j", "0", "m", step))),
        Nest("amt reduce", free("j", "0", "m", free("i", "0", "n", step))),
    ]


def stencil(dice: Dice) -> list[Nest]:
    value = dice.pick(
        "A[i + 1;j] - A[i;j + 1]", "sqrt(A[i;j] + 0.9) + B[j;i]", "A[i;j] > 0 ? sqrtf(B[i;j] + 1) : j"
    )
    bodies = [f"C[i;j] = {value};", f"s = {value}; C[i;j] = s;", f"C[i;j] = s = {value}; if (s > 0) t = s;"]
    pragma = dice.pick(MAP, "amt stencil")
    return [
        *(Nest(pragma, free("i", "0", "n", free("j", "0", "m", body))) for body in bodies),
        *(Nest(pragma, free("j", "0", "m", free("i", "0", "n", body))) for body in bodies),
    ]


COMPUTATIONS: dict[Callable[[Dice], list[Nest]], float] = {
    product: 8,
    blocked: 2,
    strided_blocks: 3,
    components: 2,
    column_sums: 2,
    two_sums: 1,
    convolution: 1,
    window: 3,
    nearest: 3,
    contraction: 2,
    copied_column: 1,
    elimination: 2,
    cholesky: 2,
    triangular: 2,
    columns: 3,
    table: 3,
    alignment: 2,
    block_sweep: 2,
    rolling: 2,
    walking: 1,
    shortest_paths: 1,
    counting: 1,
    stencil: 3,
}
