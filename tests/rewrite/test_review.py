"""What `rewrite` adds to a project is little, and reads well in a review."""

import subprocess

from tests.support.paths import ROOT
from tests.wrapper.project import ANNOTATED, SOURCES, Project

RAMP, STEPS, RUNTIME = "lib/ramp.c", "lib/steps.c", "lib/pragmacc_rt.h"
TIME_LOOP = """\
void steps(int n, int count, double (*a)[n], double (*b)[n]) {
#pragma amt stencil
  for (int t = 0; t < count; t++) {
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) b[j][i] = a[j - 1][i] + a[j + 1][i];
    for (int j = 1; j < n - 1; j++)
      for (int i = 1; i < n - 1; i++) a[j][i] = b[j][i - 1] + b[j][i + 1];
  }
}
"""


def assert_both_work(project: Project) -> None:
    project.cc("rewrite", "--check", RAMP)
    project.cc("rewrite", "--check", STEPS)
    project.must("gcc", "-fopenmp", "-Wall", "-Werror", *SOURCES, STEPS, "-o", "app")
    assert project.is_transformed()


def test_a_map_gets_only_the_runtime_that_it_uses(project: Project) -> None:
    project.cc("rewrite", RAMP)
    for_map = project.read(RUNTIME)
    assert b"pragmacc_try_offload" not in for_map and b"pragmacc_enqueue" not in for_map
    project.write(STEPS, TIME_LOOP)
    project.cc("rewrite", STEPS)
    assert b"pragmacc_enqueue" in project.read(RUNTIME)
    assert len(for_map) < sum(path.stat().st_size for path in ROOT.glob("runtime/*/*.[ch]")) / 4


def test_the_runtime_keeps_what_a_neighbour_needs(project: Project) -> None:
    project.write(STEPS, TIME_LOOP)
    project.cc("rewrite", STEPS)
    project.cc("rewrite", RAMP)
    assert_both_work(project)


def test_neighbours_may_be_rewritten_at_the_same_time(project: Project) -> None:
    project.write(STEPS, TIME_LOOP)
    rewrites = [
        subprocess.Popen([project.tool, "rewrite", source], cwd=project.root, env=project.env)
        for source in (RAMP, STEPS)
    ]
    assert [rewrite.wait() for rewrite in rewrites] == [0, 0]
    assert_both_work(project)


def test_the_opening_comment_stays_first(project: Project) -> None:
    opening = "/* Ramps.\n * Licensed as the rest. */\n"
    project.write(RAMP, opening + ANNOTATED)
    project.cc("rewrite", RAMP)
    assert project.read(RAMP).decode().startswith(opening)
