"""suggest reports the races that the source shows in OpenMP loops, and no others."""

import re
from pathlib import Path

import pytest

from tests.support.commands import run
from tests.support.paths import PRAGMACC

SOURCE = """#include <omp.h>
struct stats { double sum; };

static omp_lock_t lock;

double f(int n, double *a, double *b, double *w, int *to, struct stats *stats) {
  double t = 0, s = 0, m = 0, work[8];
  int i, j, found = 0;
#pragma omp parallel for CLAUSES
  for (i = 1; i < n; i++) {
BODY
  }
  return s + m + found;
}
"""
ROW = "for (j = 0; j < 8; j++)"
USES_WORK = f"{ROW} work[j] = b[i] * j;\n{ROW} a[i] += work[7 - j];"
# The clauses, the body, and the fix that is offered.
RACY = {
    "temporary": ("", "t = b[i];\na[i] = t * t;", "'private(t)'"),
    "in a branch": ("", "if (b[i] > 0) { t = b[i];\na[i] = t * t; }", "'private(t)'"),
    "inner counter": ("", f"{ROW} a[8 * i + j] = 0;", "'private(j)'"),
    "sum": ("", "s += a[i];", "'reduction(+: s)'"),
    "count": ("", "if (a[i] < 0) found++;", "'reduction(+: found)'"),
    "maximum": ("reduction(+: s)", "s += a[i];\nif (a[i] > m) m = a[i];", "'reduction(max: m)'"),
    "last value": ("", "m = a[i];", "'lastprivate(m)'"),
    "work array": ("private(j)", USES_WORK, "'private(work)'"),
    "work buffer": ("private(j)", USES_WORK.replace("work", "w"), "a buffer of its own"),
    "member": ("", "stats->sum += a[i];", "'reduction' clause"),
    "column sums": ("private(j)", f"{ROW} w[j] += a[8 * i + j];", "omp atomic"),
    "neighbour": ("", "a[i] = a[i - 1] + b[i];", "a second array"),
    "recurrence": ("", "a[i] = t;\nt = t / 2 + b[i];", "take the directive away"),
}
SOUND = {
    "private": ("private(t, j, work)", f"t = b[i];\n{USES_WORK}"),
    "reduction": ("reduction(+: s, w[:8]) private(j)", f"s += a[i];\n{ROW} w[j] += b[i];"),
    "firstprivate": ("firstprivate(t)", "t += 1;\na[i] = b[i];"),
    "default": ("default(firstprivate)", "t = b[i];\na[i] = t * t;"),
    "local": ("", "double own = b[i];\nfor (int k = 0; k < 8; k++) a[i] += own * k;"),
    "atomic": ("", "#pragma omp atomic\ns += a[i];\n#pragma omp atomic\nw[0] += b[i];"),
    "critical": ("", "if (a[i] > m) {\n#pragma omp critical\nif (a[i] > m) m = a[i];\n}"),
    "lock": ("", "omp_set_lock(&lock);\ns += a[i];\nomp_unset_lock(&lock);"),
    "ordered": ("ordered", "#pragma omp ordered\na[i] = a[i - 1];"),
    "flag": ("", "if (a[i] < 0) found = 1;"),
    "search": ("", "if (a[i] == 3) found = i;"),
    "one iteration": ("", "if (i == 1) { t = b[0];\nw[0] += t; }"),
    "one thread": ("", "if (omp_get_thread_num() == 0) found++;"),
    "own buffer": ("private(j)", f"double *own = w + 8 * omp_get_thread_num();\n{ROW} own[j] += b[i];"),
    "scatter": ("", "a[to[i]] += b[i];"),
    "pointers": ("", "a[i] = b[i - 1];"),
    "halves": ("", "a[i] = a[i + n];"),
}


def report(clauses: str, body: str, folder: Path, *flags: str) -> str:
    (folder / "a.c").write_text(SOURCE.replace("CLAUSES", clauses).replace("BODY", body))
    return run([PRAGMACC, "suggest", "a.c", "--", *flags], folder).stdout


@pytest.mark.parametrize("name", RACY)
def test_a_race_has_both_accesses_and_its_fix(name: str, tmp_path: Path) -> None:
    clauses, body, fix = RACY[name]
    text = report(clauses, body, tmp_path, *["-fopenmp"][: len(name) % 2])
    pattern = (
        r"a\.c:9:1: race: .*\n  a\.c:1[12]:\d+: one iteration writes.*\n  a\.c:1[12]:\d+: another.*\n(.*)"
    )
    fixes = re.findall(pattern, text)
    assert len(fixes) == 1 and fix in fixes[0], text
    assert text.endswith("; a race in 1 OpenMP loop\n")


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_loop_raises_no_alarm(name: str, tmp_path: Path) -> None:
    assert "race" not in report(*SOUND[name], tmp_path, "-fopenmp")


def test_an_orphaned_loop_shares_only_its_statics(tmp_path: Path) -> None:
    loop = "void NAME(int n, double *a) {\nKIND double t;\n#pragma omp for\n"
    loop += "for (int i = 0; i < n; i++) { t = a[i]; a[i] = t * t; }\n}\n"
    text = loop.replace("NAME", "f").replace("KIND", "") + loop.replace("NAME", "g").replace("KIND", "static")
    (tmp_path / "a.c").write_text(text)
    assert re.findall(r"(\d+):1: race", run([PRAGMACC, "suggest", "a.c"], tmp_path).stdout) == ["8"]


@pytest.mark.parametrize("guard", ["1", "defined _OPENMP"])
def test_a_dormant_threadprivate_directive_counts(guard: str, tmp_path: Path) -> None:
    text = f"static double t;\n#if {guard}\n#pragma omp threadprivate(t)\n#endif\n"
    text += "void f(int n, double *a) {\n#pragma omp parallel for\n"
    text += "for (int i = 0; i < n; i++) { t = a[i]; a[i] = t * t; }\n}\n"
    (tmp_path / "a.c").write_text(text)
    assert "race" not in run([PRAGMACC, "suggest", "a.c"], tmp_path).stdout
