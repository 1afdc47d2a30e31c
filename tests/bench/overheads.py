"""What pragmacc costs where it cannot help: in the build, on tiny loops, and in guards."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.bench.speed import FAST, KERNELS, PLAIN
from tests.bench.timing import Timer
from tests.support.commands import Command
from tests.support.paths import PRAGMACC, ROOT

PROGRAMS = Path(__file__).parent / "costs"
GUARDED = {
    "flat": "flat pointers",
    "rows2": "row table, 2-D",
    "rows3": "row table, 3-D",
    "sparse": "CSR gather",
}
DEFERRED = {
    "tiled": ("stencil, tiled in time", "VLAs"),
    "untiled": ("stencil, step by step", "VLAs"),
    "parameter": ("stencil in a callee", "VLAs"),
    "serial": ("stencil with no pragma", "VLAs"),
    "growth": ("ten million growths", "realloc"),
}

# Each gets its own constants, so that no two loops of a generated file are alike.
LOOP_FUNCTIONS = [
    """void scale{n}(int n, const double *x, double *y) {{
#pragma amt map
  for (int i = 0; i < n; i++) y[i] += {n}.5 * x[i];
}}""",
    """double norm{n}(int n, const double *x) {{
  double sum = 0;
#pragma amt reduce(+: sum)
  for (int i = 0; i < n; i++) sum += x[i] * x[i + {n}];
  return sum;
}}""",
    """void smooth{n}(int nx, int ny, const double *a, double *b) {{
#pragma amt stencil
  for (int j = 1; j < ny - 1; j++)
    for (int i = 1; i < nx - 1; i++) {{
      int c = i + nx * j;
      b[c] = (a[c - 1] + a[c + 1] + a[c - nx] + a[c + nx]) / {n}.5;
    }}
}}""",
]


@dataclass(frozen=True)
class Cost:
    what: str
    seconds: float
    baseline: str
    baseline_seconds: float


def unannotated_compile(timer: Timer) -> Iterator[Cost]:
    lines = (ROOT / "samples/shallow_water.c").read_text().splitlines(keepends=True)
    (timer.folder / "unannotated.c").write_text("".join(line for line in lines if "pragma" not in line))
    flags = ["-O2", "-c", "unannotated.c"]
    best = timer.commands({"fast": [PRAGMACC, "gcc", *flags], "plain": ["gcc", *flags]}, repeats=5)
    yield Cost("compile a file with no annotation", best["fast"], "gcc", best["plain"])


def file_of_loops(folder: Path, count: int) -> Path:
    path = folder / f"loops{count}.c"
    path.write_text("".join(LOOP_FUNCTIONS[n % len(LOOP_FUNCTIONS)].format(n=n) + "\n" for n in range(count)))
    return path


def own_time(timer: Timer) -> Iterator[Cost]:
    counts = (1, 30, 300)
    best = timer.commands({str(n): [PRAGMACC, "explain", file_of_loops(timer.folder, n)] for n in counts})
    yield Cost("explain 30 loops", best["30"], "1 loop", best["1"])
    yield Cost("explain 300 loops", best["300"], "30 loops", best["30"])


def suggesting(timer: Timer) -> Iterator[Cost]:
    """On copies of the samples and the kernels, without their pragmas."""
    sources = [ROOT / "samples/shallow_water.c", ROOT / "samples/dynamical_core.c", *KERNELS.values()]
    files: list[str] = []
    lines = 0
    while lines < 100_000:
        text = re.sub(r"(?m)^ *#\s*pragma (amt|sir).*\n", "", sources[len(files) % len(sources)].read_text())
        files.append(f"legacy{len(files)}.c")
        (timer.folder / files[-1]).write_text(text)
        lines += text.count("\n")
    flags = sorted({f"-I{source.parent}" for source in sources} | {f"-I{ROOT}/include"})
    commands: dict[str, Command] = {
        "suggest": [PRAGMACC, "suggest", *files, "--", *flags],
        "cc": ["cc", "-fsyntax-only", *flags, *files],
    }
    best = Timer(timer.folder, 1).commands(commands)
    yield Cost("suggest on 100,000 lines", best["suggest"], "cc -fsyntax-only", best["cc"])


def small_loops(timer: Timer) -> Iterator[Cost]:
    source = PROGRAMS / "small_loops.c"
    for pattern in ("map", "reduce"):
        best = timer.programs({"plain": [*PLAIN, source], "fast": [*FAST, source]}, pattern)
        yield Cost(f"{pattern} of 100, a million times", best["fast"], "cc", best["plain"])


def launches(timer: Timer) -> Iterator[Cost]:
    """The seconds are microseconds a launch."""
    source = PROGRAMS / "launches.c"
    for threads, team in (("1", "one thread"), ("2", "two threads")):
        best = timer.programs({"plain": [*PLAIN, source], "fast": [*FAST, source]}, threads)
        yield Cost(f"a million launches, {team}", best["fast"], "cc", best["plain"])


def guards(timer: Timer) -> Iterator[Cost]:
    source = PROGRAMS / "guards.c"
    builds: dict[str, Command] = {"trusted": [*FAST, "-DTRUSTED", source], "guarded": [*FAST, source]}
    for loop, title in GUARDED.items():
        best = timer.programs(builds, loop)
        yield Cost(f"guards: {title}", best["guarded"], "assume(noalias)", best["trusted"])


def tasks(timer: Timer) -> Iterator[Cost]:
    """The seconds are microseconds a task. Left alone, such small tasks would not get a team."""
    source = PROGRAMS / "tasks.c"
    for kind in ("apart", "chain", "visible"):
        best = timer.programs({"plain": [*PLAIN, source], "fast": [*FAST, source]}, kind)
        forced = timer.commands({kind: ["env", "PRAGMACC_FORCE=1", "./fast", kind]})
        yield Cost(f"a million tasks, {kind}", best["fast"], "cc", best["plain"])
        yield Cost(f"a million tasks, {kind}, forced", forced[kind], "cc", best["plain"])


def deferred_arrays(timer: Timer) -> Iterator[Cost]:
    source = PROGRAMS / "deferred.c"
    builds: dict[str, Command] = {"usual": [*FAST, source], "deferred": [*FAST, "-DDEFERRED", source]}
    for loop, (title, baseline) in DEFERRED.items():
        best = timer.programs(builds, loop)
        yield Cost(f"deferred: {title}", best["deferred"], baseline, best["usual"])


def print_overheads(timer: Timer) -> None:
    print(f"{'overhead':36}{'s':>8}  {'against':16}{'s':>8}{'ratio':>8}")
    in_the_build = (unannotated_compile, own_time, suggesting)
    for measure in (*in_the_build, small_loops, launches, guards, tasks, deferred_arrays):
        for cost in measure(timer):
            against = f"{cost.baseline:16}{cost.baseline_seconds:8.3f}"
            print(
                f"{cost.what:36}{cost.seconds:8.3f}  {against}{cost.seconds / cost.baseline_seconds:8.2f}",
                flush=True,
            )
