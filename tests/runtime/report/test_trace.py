"""PRAGMACC_TRACE, and the user's text in it and in the profile."""

import csv
import json
from collections import Counter
from pathlib import Path
from typing import Any

from tests.runtime.tuning.tuned import HERE, SMALL
from tests.support.commands import run
from tests.support.paths import PRAGMACC, ROOT
from tests.support.program import FORCED, Program

Span = dict[str, Any]


def read_spans(path: Path) -> list[Span]:
    events = json.loads(path.read_bytes().decode())["traceEvents"]
    spans = [event for event in events if event["ph"] == "X"]
    assert {span["tid"] for span in spans} <= {event["tid"] for event in events if event["ph"] == "M"}
    return spans


def ends(span: Span) -> tuple[int, int]:
    start = round(span["ts"] * 1000)
    return start, start + round(span["dur"] * 1000)


def holds(outer: Span, inner: Span) -> bool:
    return ends(outer)[0] <= ends(inner)[0] and ends(inner)[1] <= ends(outer)[1]


def assert_nested(spans: list[Span]) -> None:
    """Viewers drop a span that crosses the end of another on its thread."""
    stacks: dict[int, list[Span]] = {}
    for span in sorted(spans, key=lambda span: (ends(span)[0], -span["dur"])):
        stack = stacks.setdefault(span["tid"], [])
        while stack and ends(stack[-1])[1] <= ends(span)[0]:
            stack.pop()
        assert not stack or holds(stack[-1], span)
        stack.append(span)


def test_each_call_is_a_span_and_so_is_each_threads_share(tmp_path: Path) -> None:
    program = Program(tmp_path, (HERE / "kinds.c").read_text())
    program.build()
    assert program.output(PRAGMACC_TRACE="trace.json", OMP_NUM_THREADS="3", **FORCED) == program.output()
    spans = read_spans(tmp_path / "trace.json")
    assert_nested(spans)
    counts = Counter((span["cat"], span["name"]) for span in spans)
    for category, name in [("loop", "scale"), ("loop", "seidel"), ("group", "chain"), ("recursion", "fib")]:
        assert counts[category, name] == 12
    assert counts["thread", "scale"] == counts["thread", "fib"] == 36
    assert counts["task", "fib"] > 0
    assert len({span["tid"] for span in spans}) == 3
    calls = [span for span in spans if span["cat"] not in ("thread", "task")]
    for share in (span for span in spans if span["cat"] == "thread"):
        assert any(call["name"] == share["name"] and holds(call, share) for call in calls)


def test_a_trace_that_cannot_be_written_is_reported(tmp_path: Path) -> None:
    program = Program(tmp_path, SMALL)
    program.build()
    for path, reason in [("nowhere/trace.json", "No such file"), ("/dev/full", "No space left")]:
        finished = program.attempt(PRAGMACC_TRACE=path)
        assert (finished.status, finished.stdout) == (0, "started\n38.5\n")
        assert finished.stderr.startswith("pragmacc: PRAGMACC_TRACE: cannot write")
        assert reason in finished.stderr


LOADER = """\
#include <dlfcn.h>
int main(int argc, char **argv) {
  void *keep = dlopen("libgomp.so.1", RTLD_NOW);
  for (int i = 1; i < argc; i++) {
    void *library = dlopen(argv[i], RTLD_NOW);
    ((int (*)(void))dlsym(library, "entry"))();
    dlclose(library);
  }
  return !keep;
}
"""


def test_libraries_with_runtimes_of_their_own_share_one_file(tmp_path: Path) -> None:
    for name in ("one", "two"):
        program = Program(tmp_path, SMALL.replace("main", "entry").replace("fill", name))
        program.build("-shared", "-fPIC", output=f"{name}.so")
    (tmp_path / "loader.c").write_text(LOADER)
    run(["gcc", "loader.c", "-o", "loader", "-ldl"], tmp_path)
    run(["./loader", "./one.so", "./two.so"], tmp_path, {"PRAGMACC_TRACE": "trace.json"})
    assert [span["name"] for span in read_spans(tmp_path / "trace.json") if span["cat"] == "loop"] == [
        "one",
        "two",
    ]


RECORDER = """\
#include "report/report.h"
int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    pragmacc_site site = {.name = argv[i]};
    pragmacc_record(&site, 0, 1, 1, 0);
  }
  pragmacc_trace("transfer", "u to the device", pragmacc_now(), 4096);
  return 0;
}
"""
NAMES = {
    b'a,"b"\\': 'a,"b"\\',
    b"line\nbreak\t\x01\x7f": "line\nbreak\t\x01\x7f",
    "café 漢 🙂".encode(): "café 漢 🙂",
    b"caf\xe9 \xed\xa0\x80 \xc0\xaf \xe2\x82": "caf\xe9 \xed\xa0\x80 \xc0\xaf \xe2\x82",
}


def test_names_are_escaped_and_a_transfer_has_its_bytes(tmp_path: Path) -> None:
    (tmp_path / "main.c").write_text(RECORDER)
    run([PRAGMACC, f"-I{ROOT / 'runtime'}", "main.c", "-o", "recorder"], tmp_path)
    arguments = [name.decode(errors="surrogateescape") for name in NAMES]
    run(
        ["./recorder", *arguments],
        tmp_path,
        {"PRAGMACC_TRACE": "trace.json", "PRAGMACC_PROFILE": "profile.csv"},
    )
    *calls, transfer = read_spans(tmp_path / "trace.json")
    assert [span["name"] for span in calls] == list(NAMES.values())
    assert (transfer["cat"], transfer["args"]) == ("transfer", {"bytes": 4096})
    with (tmp_path / "profile.csv").open(encoding="latin-1", newline="") as profile:
        assert [row["task"].encode("latin-1") for row in csv.DictReader(profile)] == list(NAMES)
