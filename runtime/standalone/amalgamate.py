"""Joins the runtime's files into the two texts that the compiler puts with generated code.

usage: amalgamate.py INTERFACE STANDALONE DEPFILE SOURCE...

INTERFACE is what a program that links the runtime needs: the first part of each folder's header.

STANDALONE is the whole runtime as one header, from which `pragmacc rewrite` takes what its files use. Each
item in it starts with a comment `/*@ NAME... */`, and is needed where one of those names is; with no names,
always. It needs the items that define the names in it, except those that are listed as `-NAME`, and also
those listed as `+NAME`. The header shares a translation unit with the user's code, so libc.h takes the place
of system headers, and names that only the runtime uses are replaced by short ones that no program has.
"""

import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from c_tokens import RESERVED, Tokens, condensed, declarations, declarators, defined_macros, lex, top_level
from short_names import fixed_names, prefix_names, shorten_names, with_aliases

PROGRAM = Path(__file__).resolve().with_name("program")
FRAME, LIBC, LINKAGE, CHECKS = (PROGRAM / name for name in ("frame.h.in", "libc.h", "linkage.h", "checks.h"))
INCLUDE = re.compile(r'^#include (?:"(.+)"|<.+>).*\n', re.MULTILINE)
INCLUDE_GUARD = re.compile(r"^#ifndef (PRAGMACC_\w+_H)\n#define \1\n(.*)#endif\n$", re.MULTILINE | re.DOTALL)
INTERFACE_ENDS = "/* ---- Generated code needs nothing below"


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
        declaration[
            0
        ].text = (
            f"__attribute__((__weak__)) {'PRAGMACC_UNWATCHED ' if functions else ''}{declaration[0].text}"
        )
    elif functions and head & {"__inline__", "PRAGMACC_INLINE", "__noinline__"}:
        declaration[0].text = f"PRAGMACC_UNWATCHED {words[0]}"
    elif functions:
        declaration[0].text = "PCC__ " + ("" if words[0] == "static" else words[0])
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


def body_of(path: Path) -> str:
    return INCLUDE.sub("", INCLUDE_GUARD.sub(r"\2", path.read_text()))


@dataclass
class Item:
    names: set[str]
    tokens: Tokens
    is_prototype: bool = False

    def __str__(self) -> str:
        return marked(self.names, condensed(self.tokens))

    def opaque_names(self) -> set[str]:
        """The structs that a type or a macro only points to. It does not need their definitions."""
        text = condensed(self.tokens)
        pointed_to = re.findall(r"\bstruct (\w+)\*", text) if not re.search(r"->|\)\{", text) else []
        return {tag for tag in pointed_to if len(re.findall(rf"\b{tag}\b", text)) == pointed_to.count(tag)}


def marked(names: Iterable[str], text: str) -> str:
    return f"/*@ {''.join(f'{name} ' for name in sorted(names))}*/{text}"


def items_of(tokens: Tokens, macros: set[str]) -> list[Item]:
    """A constructor is needed with anything else that its file offers."""
    items = []
    for part in top_level(tokens):
        found = list(declarations(part, defined_macros(tokens)))
        names = {name for declaration in found for name in defined_names(declaration, macros)}
        names |= set(re.findall(r"^#(?:define|undef) (\w+)", condensed(part), re.MULTILINE))
        is_prototype = len(found) == 1 and re.fullmatch(r"(?!typedef|extern)[^{=#]*\);\n", condensed(part))
        items.append(Item(names, part, bool(is_prototype)))
    offered = {name for item in items for name in item.names}
    for item in items:
        item.names |= offered if any(token.text == "constructor" for token in item.tokens) else set()
    return items


def defined_names(declaration: Tokens, macros: set[str]) -> list[str]:
    if declaration[-1].text == ")":
        return [declaration[2].text]
    names = declarators(declaration, "(,;=[){}__asm____attribute__")
    return [name for name in names if name not in macros and not RESERVED.fullmatch(name)]


def without_needless_prototypes(items: list[Item]) -> list[Item]:
    """A function needs none if nothing names it before its definition."""
    seen: set[str] = set()
    early: set[str] = set()
    for item in items:
        if not item.is_prototype:
            early |= item.names & seen
            seen |= {token.text for token in item.tokens}
    return [item for item in items if not item.is_prototype or item.names & early]


def runtime_items(items: list[Item], aliases: dict[str, str]) -> Iterator[str]:
    """Code that follows a member needs the struct that it points to, even if it never names that."""
    texts = [condensed(item.tokens) for item in items]
    pointers = {pair for text in texts for pair in re.findall(r"\bstruct (\w+)\*+(\w+)[;\[]", text)}
    for item, text in zip(items, texts, strict=True):
        opaque = item.opaque_names()
        followed = {f"+{tag}" for tag, member in pointers if re.search(rf"[.>]{member}(->|\[)", text)}
        own_aliases = {name: alias for name, alias in aliases.items() if name not in opaque}
        yield marked(item.names | followed | {f"-{tag}" for tag in opaque}, with_aliases(text, own_aliases))


def standalone(paths: list[Path]) -> str:
    files = {path: lex(re.sub(r"\bpragmacc_int\b(?!;)", "long", body_of(path))) for path in paths}
    prefix_names(files)
    fixed = fixed_names(files, lex(interface(paths) + body_of(CHECKS)))
    plain = sorted(
        {token.text for tokens in files.values() for token in tokens if token.is_plain_name} & fixed
    )
    aliases = shorten_names(files, fixed, {"PCC__", "PRAGMACC_UNWATCHED", "__weak__"})
    macros = {name for tokens in files.values() for name in defined_macros(tokens)}
    items = without_needless_prototypes(
        [item for tokens in files.values() for item in items_of(tokens, macros)]
    )
    everything = [declaration for tokens in files.values() for declaration in declarations(tokens)]
    apart = kept_apart(everything)
    shared = dict.fromkeys(name for declaration in everything for name in set_linkage(declaration, apart))
    parts: dict[str, list[Item | str]] = {
        "LINKAGE": [
            *items_of(lex(body_of(LINKAGE)), set()),
            *(
                marked([name], f"#define {name} PRAGMACC_SHARED({name.removeprefix('pragmacc')})\n")
                for name in shared
            ),
        ],
        "PLAIN_NAMES": [marked([name], f"_({name})") for name in plain],
        "RUNTIME": [
            *(marked([name], f"#undef {name}\n") for name in plain),
            *(marked([alias], f"#define {alias} {name}\n") for name, alias in aliases.items()),
            *runtime_items(items, aliases),
        ],
        "CHECKS": [*items_of(lex(body_of(CHECKS)), set())],
    }
    text = FRAME.read_text()
    for name, part in parts.items():
        text = text.replace(f"@{name}@", "".join(map(str, part)) + marked([], ""))
    text = marked([], text)
    return text.replace("@VERSION@", hashlib.sha256(text.encode()).hexdigest()[:8])


def interface(paths: list[Path]) -> str:
    bodies = (body_of(path) for path in paths if path.suffix == ".h" and path.stem == path.parent.name)
    return "".join(body.partition(INTERFACE_ENDS)[0] for body in bodies)


def main(interface_file: str, standalone_file: str, depfile: str, *sources: str) -> None:
    paths = with_headers((Path(source).resolve() for source in sources), [LIBC])
    Path(interface_file).write_text(interface(paths))
    Path(standalone_file).write_text(standalone(paths))
    inputs = " ".join(str(path).replace(" ", "\\ ") for path in [FRAME, LINKAGE, CHECKS, *paths])
    Path(depfile).write_text(f"{interface_file}: {inputs}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
