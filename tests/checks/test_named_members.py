"""The header that `rewrite` writes keeps the names of only those members that generated code spells out."""

import re

from tests.support.paths import BUILD, ROOT

STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')


def test_each_member_that_the_compiler_prints_keeps_its_name() -> None:
    sources = [*(ROOT / "src/emit").glob("*.c"), ROOT / "src/ir/intrinsics.def"]
    strings = " ".join(text for path in sources for text in STRING.findall(path.read_text()))
    printed = set(re.findall(r"(?:\.|->)([a-z_]+)", strings))
    members = set(re.findall(r"\b\w+(?=[\[,;])", (BUILD / "runtime/interface.h").read_text()))
    kept = set(re.findall(r"\w+", (BUILD / "runtime/standalone.h").read_text()))
    assert {"first", "windows"} <= printed & members
    assert printed & members <= kept
