"""Joins programs into one C file, so that the compilers and the linker start once for all of them."""

import re
from collections.abc import Mapping

from tests.fuzz.generator.unit import COVETED_NAMES

TOKEN = re.compile(r'_Pragma\("|"(?<=[(< ]")[^"\n]*"|<\w+\.h>|\d[\w.\']*|[A-Za-z_]\w*|[{}]')
MACRO = re.compile(r"^#define (\w+)", re.MULTILINE)
DIRECTIVE = re.compile(r"^#.*", re.MULTILINE)
ENUMERATORS = re.compile(r"\benum [\w :]*\{([^}]*)\}")
KEYWORDS = """
    _Complex __inline__ __restrict char const constexpr double enum float inline int long restrict short
    signed static struct typedef unsigned void volatile
"""
UNCHANGED = {*KEYWORDS.split(), "printf", *COVETED_NAMES}
DISPATCH = """int main(int argc, char **argv) {
  switch (chosen_seed(argc, argv)) {
%s  }
  return 2;
}
"""


def file_scope_names(source: str) -> set[str]:
    """Parameters are among them, which does no harm."""
    names, depth = set(MACRO.findall(source)), 0
    for token in TOKEN.findall(ENUMERATORS.sub(lambda found: found[0] + found[1], DIRECTIVE.sub("", source))):
        depth += (token == "{") - (token == "}")
        if depth == 0 and token.isidentifier():
            names.add(token)
    return names - UNCHANGED


def renamed(source: str, seed: int) -> str:
    names = file_scope_names(source)
    return TOKEN.sub(lambda found: f"{found[0]}_{seed}" if found[0] in names else found[0], source)


class Pack:
    """A pack of one is the program itself."""

    def __init__(self, sources: Mapping[int, str]) -> None:
        self.is_single = len(sources) == 1
        texts = {seed: text if self.is_single else renamed(text, seed) for seed, text in sources.items()}
        self.owners = [seed for seed, text in texts.items() for _ in range(text.count("\n"))]
        cases = "".join(f"  case {seed}: return main_{seed}(argc - 1, argv + 1);\n" for seed in texts)
        self.source = "".join(texts.values()) + ("" if self.is_single else DISPATCH % cases)

    def owner(self, line: int) -> int | None:
        return self.owners[line - 1] if line <= len(self.owners) else None

    def selector(self, seed: int) -> list[str]:
        """What precedes a program's own arguments."""
        return [] if self.is_single else [str(seed)]
