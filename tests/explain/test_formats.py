"""`explain --json` and `--dot` hold what the text does, whatever bytes the user's names have."""

import json
import os
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jsonschema
import pytest

from tests.support.paths import PRAGMACC, ROOT

SCHEMA = json.loads((ROOT / "docs/explain.schema.json").read_text())
SOURCE = """\
int unseen(int);
double total;
void steps(int n, int count, double *a, double *b) {
#pragma amt stencil name(steps)
  for (int t = 0; t < count; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = a[i - 1] + a[i + 1];
    for (int i = 1; i < n - 1; i++) a[i] = b[i];
  }
#pragma amt reduce(+: total) name(sum)
  for (int i = 0; i < n; i++) total += a[i];
#pragma amt map name(opaque)
  for (int i = 0; i < n; i++) a[i] = unseen(i);
}
"""
REFUSED = "void f(int n, double *a) {\n#pragma amt map\n  for (int i = 1; i < n; i++) a[i] = a[i - 1];\n}\n"

Json = dict[str, Any]


def explain(source: Path, *options: str, status: int = 0) -> bytes:
    done = subprocess.run(
        [PRAGMACC, "explain", source.name, *options], cwd=source.parent, capture_output=True
    )
    assert done.returncode == status, done.stderr
    return done.stdout


def as_json(source: Path, status: int = 0) -> Json:
    tree: Json = json.loads(explain(source, "--json", status=status).decode())
    jsonschema.validate(tree, SCHEMA)
    return tree


def drawn(source: Path) -> Json:
    """The graph as Graphviz has read it."""
    done = subprocess.run(["dot", "-Tjson"], input=explain(source, "--dot"), capture_output=True, check=True)
    assert done.stderr == b""
    graph: Json = json.loads(done.stdout)
    return graph


def shown_lines(thing: Json) -> list[str]:
    return [operation["text"] for operation in thing.get("_ldraw_", []) if operation["op"] == "T"]


def nodes_of(nodes: list[Json]) -> Iterator[Json]:
    for node in nodes:
        yield node
        yield from nodes_of(node["nests"])


@pytest.fixture
def source(tmp_path: Path) -> Path:
    (tmp_path / "main.c").write_text(SOURCE)
    return tmp_path / "main.c"


def test_json_holds_the_tree(source: Path) -> None:
    tree = as_json(source)
    steps, total, opaque = tree["nodes"][:3]
    assert [each["outcome"] for each in (steps, total, opaque)] == ["guarded", "guarded", "kept"]
    assert [nest["place"]["line"] for nest in steps["nests"]] == [6, 7]
    facts = {fact["label"]: fact for fact in steps["nests"][0]["facts"]}
    assert (facts["loop"]["counter"], facts["loop"]["schedule"]) == ("i", "parallel")
    assert (facts["writes"]["array"], facts["writes"]["extents"]) == ("b", ["1 .. n - 2"])
    assert [fact["operator"] for fact in total["facts"] if fact["label"] == "reduces"] == ["+"]
    assert opaque["reason"]["notes"][-1]["fix"] == " assume(independent)"
    assert [each["severity"] for each in tree["diagnostics"]] == ["warning"]
    stages = [fact["node"] for fact in tree["nodes"][3]["facts"] if fact["label"] == "stage"]
    assert stages[:2] == [nest["id"] for nest in steps["nests"]]


def test_a_refusal_is_json_too(source: Path) -> None:
    source.write_text(REFUSED)
    reason = as_json(source, status=1)["nodes"][0]["reason"]
    assert "'a[i - 1]'" in reason["message"]
    assert "'a[i]'" in reason["notes"][0]["message"]


def test_no_annotation_gives_an_empty_tree(source: Path) -> None:
    source.write_text("int x;\n")
    assert as_json(source)["nodes"] == []
    assert "objects" not in drawn(source)


@pytest.mark.parametrize("sample", sorted((ROOT / "samples").glob("*.c")), ids=lambda path: path.name)
def test_the_formats_agree(sample: Path) -> None:
    facts = [
        f"{fact['label']} {fact['text']}".split()
        for node in nodes_of(as_json(sample)["nodes"])
        for fact in node["facts"]
    ]
    text = [line.split() for line in explain(sample).decode().splitlines()]
    assert facts == [words for words in text if not re.fullmatch(r".*:\d+:", words[0])]
    boxes = [each for each in drawn(sample).get("objects", []) if each.get("shape") == "box"]
    assert sorted(line.split()[0] for box in boxes for line in shown_lines(box)[2:]) == sorted(
        words[0] for words in facts
    )


def test_dot_joins_loops_by_their_arrays(source: Path) -> None:
    graph = drawn(source)
    titles = {each["_gvid"]: shown_lines(each)[0] for each in graph["objects"]}
    edges = {(titles[edge["tail"]], titles[edge["head"]]) for edge in graph["edges"]}
    assert {("a", "amt reduce sum: guarded"), ("nest of steps: guarded", "b")} <= edges


@pytest.mark.parametrize("seed", range(4))
def test_any_file_name_comes_through(seed: int, tmp_path: Path) -> None:
    pieces = [
        b'"',
        b"\\",
        b"\\N",
        b"&lt;",
        b"<{|}>",
        b"%s",
        b" x",
        "größe€".encode(),
        b"\xe9.",
        b"\xed\xa0\xbd",
    ]
    random.Random(seed).shuffle(pieces)
    name = b"a" + b"".join(pieces) + b".c"
    source = tmp_path / os.fsdecode(name)
    source.write_text(REFUSED.replace("i - 1", "i"))
    wanted = re.sub(
        "[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) - 0xDC00), name.decode(errors="surrogateescape")
    )
    assert as_json(source)["nodes"][0]["place"]["file"] == wanted
    assert shown_lines(drawn(source)) == [wanted]


def test_one_format_at_a_time(source: Path) -> None:
    assert explain(source, "--json", "--dot", status=1) == b""


def test_deferred_arrays_and_tasks_show_in_every_format(source: Path) -> None:
    source.write_text(
        "#include <pragmacc.h>\nfloat A[__dace_defer];\nsize_t A_size[1] = {0};\n"
        "void put(float *), get(float *);\n"
        "void f(float *x) {\n#pragma casper graph\n{\n"
        "#pragma casper task name(first) out(x[0:9])\nput(x);\n"
        "#pragma casper task name(second) in(x[0:9])\nget(x);\n"
        "#pragma casper task name(third) in(x[0:9])\nget(x);\n}\n}\n"
    )
    nodes = {node["name"]: node for node in nodes_of(as_json(source)["nodes"])}
    assert nodes["A"]["kind"] == "array"
    assert [fact["node"] for fact in nodes["third"]["facts"] if "node" in fact] == [nodes["first"]["id"]]
    assert [edge["style"] for edge in drawn(source)["edges"]].count("bold") == 2


def test_a_remainder_in_a_guard_stays_text(tmp_path: Path) -> None:
    (tmp_path / "wrap.c").write_text(
        "void shift(int m, int n, int k, double **rows, double *out) {\n"
        "#pragma amt map\n"
        "  for (int i = 0; i < m; i++) out[i] = rows[(k + 1) % n][i];\n"
        "}\n"
    )
    explained = subprocess.run([PRAGMACC, "explain", "wrap.c"], cwd=tmp_path, capture_output=True, text=True)
    assert re.search(r"guard +out and rows\[\(k \+ 1\) % n\] are", explained.stdout), explained
