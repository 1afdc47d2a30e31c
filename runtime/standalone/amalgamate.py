"""Joins the runtime's files into the one header that rewritten sources include.

usage: amalgamate.py OUTPUT DEPFILE SOURCE...

The header shares a translation unit with the user's code, so each name at file scope gets a prefix, and
libc.h takes the place of system headers.
"""

import hashlib
import re
import sys
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from pathlib import Path

FRAME = Path(__file__).with_name("frame.h.in")
LIBC = Path(__file__).with_name("libc.h")
TOKEN = re.compile(r"""/\*.*?\*/|\\\n|\s|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\d[\w.]*|\w+|->|.""", re.DOTALL)
INCLUDE = re.compile(r'^#include (?:"(.+)"|<.+>).*\n', re.MULTILINE)
RESERVED = re.compile(
    "auto|break|case|char|const|continue|default|defined|do|double|else|enum|extern|float|for|goto|if|int|long"
    "|register|return|short|signed|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|while"
    "|_Pragma|_OPENMP"
)
# gcc has no switch for all warnings. The first excuses those that a version lacks.
IGNORED_WARNINGS = """
    pragmas pedantic absolute-value address aggressive-loop-optimizations array-bounds bad-function-cast
    bool-compare bool-operation c++-compat c90-c99-compat c99-c11-compat cast-align cast-qual
    char-subscripts conversion declaration-after-statement deprecated-declarations
    discarded-array-qualifiers discarded-qualifiers div-by-zero double-promotion duplicated-branches
    duplicated-cond empty-body enum-compare float-conversion float-equal implicit-fallthrough
    incompatible-pointer-types inline int-conversion int-in-bool-context int-to-pointer-cast
    jump-misses-init logical-not-parentheses logical-op long-long maybe-uninitialized missing-braces
    missing-field-initializers nested-externs null-dereference overflow overlength-strings padded
    parentheses pointer-arith pointer-sign pointer-to-int-cast redundant-decls shadow shift-count-overflow
    sign-compare sign-conversion strict-aliasing strict-overflow strict-prototypes stringop-overflow
    stringop-overread switch-default tautological-compare type-limits uninitialized unused-but-set-variable
    unused-const-variable unused-function unused-label unused-local-typedefs unused-parameter unused-value
    unused-variable vla
"""


@dataclass
class Token:
    text: str
    in_directive: bool

    @property
    def is_plain_name(self) -> bool:
        """One that the user's code may have too."""
        reserved = self.text.lower().startswith(("__", "pragmacc_")) or RESERVED.fullmatch(self.text)
        return self.text.isidentifier() and not reserved


Tokens = list[Token]


def lex(text: str) -> Tokens:
    tokens, in_directive = [], False
    for word in TOKEN.findall(text):
        in_directive = word == "#" or (in_directive and word != "\n")
        tokens.append(Token(word, in_directive))
    return tokens


def significant(tokens: Tokens) -> Tokens:
    return [token for token in tokens if token.text.strip("\\ \t\n") and not token.text.startswith("/*")]


def defined_macros(tokens: Tokens) -> set[str]:
    return set(re.findall(r"^#define (\w+)", "".join(token.text for token in tokens), re.MULTILINE))


def declarations(tokens: Tokens) -> Iterator[Tokens]:
    """Those at file scope. A use of one of the file's own macros counts as one."""
    macros, depth, is_function = defined_macros(tokens), 0, False
    current: Tokens = []
    for token in significant(tokens):
        if token.in_directive:
            continue
        if token.text == "{" and depth == 0:
            is_function = current[-1].text == ")"
        current.append(token)
        depth += (token.text in "({[") - (token.text in ")}]")
        is_macro_use = token.text == ")" and current[0].text in macros and current[1].text == "("
        if depth == 0 and (token.text == ";" or (token.text == "}" and is_function) or is_macro_use):
            yield current
            current, is_function = [], False


def declared_names(declaration: Tokens) -> Iterator[Token]:
    """Declarators, tags and enumerators, and the types that come before them."""
    words, depth, in_initialiser = [token.text for token in declaration], 0, False
    is_macro_use = words[-1] == ")" and not words[0].startswith("PRAGMACC_")
    is_enumeration = "enum" in words[:2]
    for at, word in enumerate(words):
        depth += (word in "({[") - (word in ")}]")
        if depth == 0:
            in_initialiser = word == "=" or (in_initialiser and word != ",")
        is_enumerator = is_enumeration and words[at - 1] in "{,"
        is_pointer = words[0] == "typedef" and "{" not in words and words[at - 2 : at] == ["(", "*"]
        if word.isidentifier() and (
            (depth == 0 and not in_initialiser) or is_macro_use or is_enumerator or is_pointer
        ):
            yield declaration[at]


def file_scope_names(tokens: Tokens) -> set[str]:
    named = [token for declaration in declarations(tokens) for token in declared_names(declaration)]
    macros = [Token(name, in_directive=True) for name in defined_macros(tokens)]
    return {token.text for token in named + macros if token.is_plain_name}


def rename(tokens: Tokens, new_names: dict[str, str], members: set[str]) -> None:
    words = significant(tokens)
    for before, token in pairwise(words):
        is_member = before.text in (".", "->") and token.text in members
        if not is_member and before.text != "#":
            token.text = new_names.get(token.text, token.text)
    words[0].text = new_names.get(words[0].text, words[0].text)


def declarators(declaration: Tokens, followers: str) -> list[str]:
    """The declared names that come before one of these characters."""
    named = {id(token) for token in declared_names(declaration)}
    return [
        token.text
        for token, after in pairwise(declaration)
        if id(token) in named and after.text in followers and not token.text.startswith("__")
    ]


def kept_apart(definitions: list[Tokens]) -> set[str]:
    """External functions that rely on being called as from another file."""
    return {
        declarators(definition, "(")[0]
        for definition in definitions
        if definition[-1].text == "}"
        and {"__asm__", "__noinline__"} & {token.text for token in definition}
        and not {"static", "PRAGMACC_INLINE"} & {token.text for token in definition}
    }


def set_linkage(declaration: Tokens, apart: set[str]) -> list[str]:
    """Functions become static, so that a file compiles only those that it reaches. Variables become weak, so
    that all files share them. Returns the names that are shared."""
    words = [token.text for token in declaration]
    head = set(takewhile(lambda word: word not in "{=", words))
    functions, variables = declarators(declaration, "("), declarators(declaration, ",;=[")
    is_constant = "const" in head and "*" not in head and not functions
    is_tag = words[0] == "struct" and words[2] == ";"
    if head & {"typedef", "enum", "extern"} or is_tag or words[-1] == ")" or is_constant:
        return []
    shared = [name for name in functions if name in apart] if functions else variables
    if shared:
        for token in declaration:
            token.text = "" if token.text == "static" and not functions else token.text
        declaration[0].text = f"__attribute__((__weak__)) {declaration[0].text}"
    elif functions and not head & {"static", "PRAGMACC_INLINE"}:
        declaration[0].text = f"static {words[0]}"
    if functions:
        droppable = "" if shared or head & {"__inline__", "PRAGMACC_INLINE"} else "PRAGMACC_IF_USED "
        declaration[0].text = f"PRAGMACC_UNWATCHED {droppable}{declaration[0].text}"
    return shared


def with_headers(paths: Iterable[Path], found: list[Path]) -> list[Path]:
    """Each file after those that it includes."""
    for path in paths:
        if path not in found:
            with_headers(
                ((path.parent / name).resolve() for name in INCLUDE.findall(path.read_text()) if name), found
            )
            found.append(path)
    return found


def each(macro: str, names: list[str]) -> str:
    return textwrap.fill(" ".join(f"{macro}({name})" for name in names), 108, break_on_hyphens=False)


def amalgamate(paths: list[Path]) -> str:
    files = {path: lex(INCLUDE.sub("", path.read_text())) for path in paths}
    headers = [tokens for path, tokens in files.items() if path.suffix == ".h"]
    common = {name: f"pragmacc_c_{name}" for tokens in headers for name in file_scope_names(tokens)}
    members = {token.text for tokens in headers for token in tokens} - common.keys()
    for path, tokens in files.items():
        own = {name: f"pragmacc_rt_{path.stem}_{name}" for name in file_scope_names(tokens)}
        rename(tokens, own | common, members)
    plain = sorted({token.text for tokens in files.values() for token in tokens if token.is_plain_name})
    everything = [declaration for tokens in files.values() for declaration in declarations(tokens)]
    apart = kept_apart(everything)
    external = [name for declaration in everything for name in set_linkage(declaration, apart)]
    parts = {
        "SHARED_NAMES": "\n".join(
            f"#define {name} PRAGMACC_SHARED({name[9:]})" for name in dict.fromkeys(external)
        ),
        "PUSH_MACROS": "\n".join([each("PRAGMACC_PUSH", plain), *(f"#undef {name}" for name in plain)]),
        "RUNTIME": "\n".join("".join(token.text for token in tokens) for tokens in files.values()).strip(),
        "POP_MACROS": each("PRAGMACC_POP", plain),
        "IGNORED_WARNINGS": each("PRAGMACC_IGNORE", IGNORED_WARNINGS.split()).replace("\n", " \\\n"),
    }
    text = FRAME.read_text()
    for name, part in parts.items():
        text = text.replace(f"@{name}@", part)
    return text.replace("@VERSION@", hashlib.sha256(text.encode()).hexdigest()[:8])


def main(output: str, depfile: str, *sources: str) -> None:
    paths = with_headers((Path(source).resolve() for source in sources), [LIBC])
    Path(output).write_text(amalgamate(paths))
    inputs = " ".join(str(path).replace(" ", "\\ ") for path in [FRAME, *paths])
    Path(depfile).write_text(f"{output}: {inputs}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
