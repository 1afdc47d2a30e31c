"""Tasks overlap, have rows and variants, are drawn, and are refused with a located message."""

import json
from pathlib import Path

import pytest

from tests.support.commands import attempt, run
from tests.support.outputs import diagnostics
from tests.support.paths import PRAGMACC
from tests.support.program import FORCED, Program

HERE = Path(__file__).parent


def test_tasks_overlap(tmp_path: Path) -> None:
    program = Program(tmp_path, (HERE / "overlap.c").read_text())
    program.build("--pragmacc-strict", str(HERE / "elsewhere.c"))
    lines = program.output(OMP_NUM_THREADS="6").splitlines()
    assert len(lines) == 7
    assert [line for line in lines if not line.endswith("together")] == []


ROWS = """
#include <stdio.h>
static int a[100], b[100], c[100];
static void count(int *x) {
#pragma amt map
  for (int i = 0; i < 100; i++) x[i] += i;
}
int main(void) {
  for (int round = 0; round < 12; round++) {
#pragma casper graph name(frame)
    {
#pragma casper task name(wide)
      count(a);
#pragma casper task name(narrow) threads(1)
      count(b);
#pragma casper task name(sum) after(narrow)
      for (int i = 0; i < 100; i++) c[i] += a[i] + b[i];
#pragma casper task name(unknown)
      if (round < 0) remove("nothing");
    }
  }
  printf("%d\\n", c[99]);
}
"""


@pytest.fixture(scope="module")
def varied(tmp_path_factory: pytest.TempPathFactory) -> Program:
    program = Program(tmp_path_factory.mktemp("rows"), ROWS)
    (program.folder / "tuned.ini").write_text("[wide 0]\nthreads = 3\n[wide 4]\ntarget = serial\n")
    program.build("--pragmacc-strict", "--pragmacc-tuned-params=tuned.ini")
    return program


def test_each_task_has_a_row(varied: Program) -> None:
    output, rows = varied.profiled(OMP_NUM_THREADS="5", **FORCED)
    assert output == varied.plain_output()
    seen = {name: (row["calls"], int(row["threads"])) for name, row in rows.items() if ":" not in name}
    assert seen.pop("frame") in [("12", 2), ("12", 3), ("12", 4), ("12", 5)]
    assert seen == {"wide": ("12", 3), "narrow": ("12", 1), "sum": ("12", 1), "unknown": ("12", 1)}


def test_a_task_takes_the_variant_that_is_picked(varied: Program) -> None:
    (varied.folder / "four.ini").write_text("[wide]\nvariant_id = 4\n")
    row = varied.profiled(OMP_NUM_THREADS="5", PRAGMACC_CRT="four.ini", **FORCED)[1]["wide"]
    assert (row["variant"], row["target"], row["threads"]) == ("4", "serial", "1")


def test_the_serial_target_starts_no_thread(varied: Program) -> None:
    output, rows = varied.profiled(PRAGMACC_TARGET="serial", **FORCED)
    assert output == varied.plain_output()
    assert {row["threads"] for row in rows.values()} == {"1"}


def test_the_graph_is_drawn(varied: Program) -> None:
    drawing = run([PRAGMACC, "explain", "main.c", "--dot"], varied.folder).stdout
    (varied.folder / "graph.dot").write_text(drawing)
    layout = json.loads(run(["dot", "-Tjson0", "graph.dot"], varied.folder).stdout)
    names = {each["_gvid"]: each["label"].split(":")[0].split()[-1] for each in layout["objects"]}
    edges = {
        (names[each["tail"]], names[each["head"]]) for each in layout["edges"] if each.get("label") == "after"
    }
    assert {("wide", "sum"), ("narrow", "sum"), ("sum", "unknown")} <= edges
    assert ("wide", "narrow") not in edges


def test_more_tasks_than_one_batch_holds(tmp_path: Path) -> None:
    tasks = "".join(
        f"#pragma casper task\nx[{i % 70}] = x[{i % 70}] * 3 + x[{i * 7 % 70}] + 1;\n" for i in range(140)
    )
    body = f'#pragma casper graph\n{{\n{tasks}}}\nfor (int i = 0; i < 70; i++) printf("%u\\n", x[i]);'
    program = Program(tmp_path, f"#include <stdio.h>\nunsigned x[70];\nint main(void) {{\n{body}\n}}\n")
    program.build("--pragmacc-strict")
    assert program.output(OMP_NUM_THREADS="20", **FORCED) == program.plain_output()


FRAME = """struct opaque; struct mesh {{ int n : 4; double *u; }};
extern double open_ended[];
void f(int n, double *p, struct mesh *m, struct opaque *o) {{
{}
}}
"""
TASK = "#pragma casper task"


def graph(*lines: str) -> str:
    return "\n".join(["#pragma casper graph", "{", *lines, "}"])


def one_task(clauses: str) -> str:
    return graph(f"{TASK} {clauses}", "n++;")


# The code, the line of the error in it, and the message.
REFUSALS = {
    "outside": (f"{TASK}\nn++;", 1, "'casper task' must stand inside a 'casper graph' block"),
    "no block": ("#pragma casper graph\nn++;", 1, "'casper graph' must stand directly above a block"),
    "no statement": (graph("n++;", TASK), 4, "'casper task' must stand directly above a statement"),
    "in a loop": (graph("while (n) {", TASK, "n--;", "}"), 4, "must stand directly in the graph's block"),
    "declaration": (graph(TASK, "int k = n;"), 3, "a task must be a statement, not a declaration"),
    "two tasks": (graph(TASK, TASK, "n++;"), 4, "one statement cannot be two tasks"),
    "duplicate": (graph(*[f"{TASK} name(a)", "n++;"] * 2), 5, "this graph already has a task named 'a'"),
    "forward": (graph(f"{TASK} after(b)", "n++;", f"{TASK} name(b)", "n++;"), 3, "and 'b' comes later"),
    "misspelt": (
        graph(f"{TASK} name(load)", "n++;", f"{TASK} after(laod)", "n++;"),
        5,
        "did you mean 'load'?",
    ),
    "itself": (one_task("name(a) after(a)"), 3, "the task 'a' cannot come after itself"),
    "empty after": (one_task("after()"), 3, "expected the name of an earlier task before ')'"),
    "undeclared": (one_task("in(q[0:n])"), 3, "'q' is not declared"),
    "no variable": (one_task("in(f)"), 3, "'f' is not a variable here"),
    "no extent": (one_task("out(p)"), 3, "'p' is a pointer, so its section needs an extent, as in 'p[0:n]'"),
    "no size": (one_task("in(open_ended)"), 3, "'open_ended' has no known size"),
    "scalar": (one_task("in(n[0:1])"), 3, "'n' is neither an array nor a pointer"),
    "rank": (one_task("in(m->u[0:n][0:n])"), 3, "'m->u' has only 1 dimension"),
    "member": (one_task("in(m->n)"), 3, "'m->n' is no member or element that has an address"),
    "opaque": (one_task("in(o[0:n])"), 3, "'o' points to a type that has no size"),
}


@pytest.mark.parametrize(("code", "line", "message"), REFUSALS.values(), ids=list(REFUSALS))
def test_refusal(code: str, line: int, message: str, tmp_path: Path) -> None:
    (tmp_path / "bad.c").write_text(FRAME.format(code))
    finished = attempt([PRAGMACC, "-c", "bad.c"], tmp_path)
    errors = [each for each in diagnostics(finished.stderr) if each.severity == "error"]
    assert (finished.status, [each.line for each in errors]) == (1, [line + 3]), str(finished)
    assert message in errors[0].text
    assert not (tmp_path / "bad.o").exists()
