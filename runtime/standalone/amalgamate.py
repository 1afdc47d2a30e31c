"""Joins the runtime's files into the two texts that the compiler puts with generated code.

usage: amalgamate.py INTERFACE STANDALONE DEPFILE SOURCE...

INTERFACE is what a program that links the runtime needs: the first part of each folder's header.

STANDALONE is the whole runtime as one header, from which `pragmacc rewrite` takes what its files use. Each
item in it starts with a comment `/*@ NAME... */`, and is needed where one of those names is; with no names,
always. The header shares a translation unit with the user's code, so libc.h takes the place of system
headers, and names that only the runtime uses are replaced by short ones that no program has.
"""

import hashlib
import re
import string
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise, product, takewhile
from pathlib import Path

PROGRAM = Path(__file__).resolve().with_name("program")
FRAME, LIBC, LINKAGE, CHECKS = (PROGRAM / name for name in ("frame.h.in", "libc.h", "linkage.h", "checks.h"))
TOKEN = re.compile(r"""/\*.*?\*/|\\\n|\s|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\d[\w.]*|\w+|->|.""", re.DOTALL)
INCLUDE = re.compile(r'^#include (?:"(.+)"|<.+>).*\n', re.MULTILINE)
INCLUDE_GUARD = re.compile(r"^#ifndef (PRAGMACC_\w+_H)\n#define \1\n(.*)#endif\n$", re.MULTILINE | re.DOTALL)
RESERVED = re.compile(
    "auto|break|case|char|const|continue|default|defined|do|double|else|enum|extern|float|for|goto|if|int|long"
    "|register|return|short|signed|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|while"
    "|_Pragma|_OPENMP"
)
INTERFACE_ENDS = "/* ---- Generated code needs nothing below"
PREFIX = "pcc__"


@dataclass
class Token:
    text: str
    in_directive: bool

    @property
    def is_plain_name(self) -> bool:
        """One that the user's code may have too."""
        reserved = self.text.lower().startswith(("__", "pragmacc_", PREFIX)) or RESERVED.fullmatch(self.text)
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


def declarations(tokens: Tokens, file_macros: set[str] | None = None) -> Iterator[Tokens]:
    """Those at file scope. A use of one of the file's own macros counts as one."""
    macros, depth, is_function = file_macros or defined_macros(tokens), 0, False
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
        declaration[
            0
        ].text = (
            f"__attribute__((__weak__)) {'PRAGMACC_UNWATCHED ' if functions else ''}{declaration[0].text}"
        )
    elif functions and head & {"__inline__", "PRAGMACC_INLINE"}:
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


def top_level(tokens: Tokens) -> Iterator[Tokens]:
    """Declarations and directives, with each conditional as a whole."""
    ends = {id(declaration[-1]) for declaration in declarations(tokens)}
    conditionals, in_declaration = 0, False
    current: Tokens = []
    for token, after in pairwise([*tokens, Token("\n", in_directive=False)]):
        current.append(token)
        if token.text == "#" and current[-2:-1] in ([], [Token("\n", in_directive=False)]):
            conditionals += after.text.startswith("if") - (after.text == "endif")
        if significant([token]) and not token.in_directive:
            in_declaration = id(token) not in ends
        if not (conditionals or in_declaration or (after.in_directive and token.in_directive)):
            if significant(current):
                yield current
            current = []


def condensed(tokens: Tokens) -> str:
    """A line for each directive, and one for the code between two. Spaces stay where they may matter."""
    text, is_apart, before = "", False, Token("", in_directive=False)
    for token in tokens:
        if not significant([token]):
            is_apart = True
            if token.text == "\n" and before.in_directive:
                text, before = text + "\n", Token("", in_directive=False)
            continue
        if token.in_directive and not before.in_directive and before.text:
            text += "\n"
        elif is_apart and before.text and needs_space(text, token):
            text += " "
        text, is_apart, before = text + token.text, False, token
    return text.rstrip() + "\n"


def needs_space(text: str, token: Token) -> bool:
    if token.in_directive and re.search(r"^#define \w+\Z", text, re.MULTILINE):
        return True
    return bool(re.fullmatch(r"""[\w"']{2}|[-+&|*/<>=#!]{2}""", text[-1] + token.text[0]))


@dataclass
class Item:
    names: set[str]
    tokens: Tokens
    is_prototype: bool = False

    def __str__(self) -> str:
        return marked(self.names, condensed(self.tokens))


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


def prefix_names(files: dict[Path, Tokens]) -> None:
    headers = [tokens for path, tokens in files.items() if path.suffix == ".h"]
    common = {name: PREFIX + name for tokens in headers for name in file_scope_names(tokens)}
    members = {token.text for tokens in headers for token in tokens} - common.keys()
    owners = Counter(name for tokens in files.values() for name in file_scope_names(tokens))
    for path, tokens in files.items():
        own = {
            name: f"{PREFIX}{path.stem + '_' if owners[name] > 1 else ''}{name}"
            for name in file_scope_names(tokens)
        }
        rename(tokens, own | common, members)


def bracketed(words: Tokens, opens: Callable[[int], bool]) -> Iterator[Token]:
    """The tokens inside each bracket at a position for which `opens` holds."""
    depth = 0
    for at, token in enumerate(words):
        if depth > 0 or opens(at):
            depth += (token.text in "({") - (token.text in ")}")
            yield token


def fixed_names(files: dict[Path, Tokens], public: Tokens) -> set[str]:
    """Those that generated code or the compiler knows."""
    words = significant([token for tokens in files.values() for token in tokens])
    face = significant(public)
    names = {token.text for token in face if not token.is_plain_name}
    for macro in re.finditer(
        r"^#(define \w+)(\([^)]*\))?((?:\\\n|.)*)", "".join(token.text for token in public), re.MULTILINE
    ):
        names |= set(re.findall(r"\w+", macro[1] + macro[3])) - set(re.findall(r"\w+", macro[2] or ""))
    members = bracketed(
        face, lambda at: face[at].text == "{" and "struct" in (face[at - 1].text, face[at - 2].text)
    )
    attributes = bracketed(words, lambda at: words[at - 1].text == "__attribute__")
    names |= {token.text for token in (*members, *attributes)}
    text = "".join(token.text for tokens in files.values() for token in tokens)
    return names | set(re.findall(r"\w+", " ".join(re.findall(r"^#(?!define).*", text, re.MULTILINE))))


def short_names() -> Iterator[str]:
    """A digit after the underscore makes them unlike any that programs use."""
    for length in count(1):
        for digit, *letters in product(string.digits, *[string.ascii_letters + string.digits] * length):
            yield f"_{digit}{''.join(letters)}"


def shorten_names(files: dict[Path, Tokens], fixed: set[str]) -> None:
    """The commonest get the shortest."""
    tokens = [token for each in files.values() for token in each if token.text.isidentifier()]
    uses = Counter(token.text for token in tokens if token.text not in fixed)
    free = [
        name for name, _ in uses.most_common() if not name.startswith("__") and not RESERVED.fullmatch(name)
    ]
    short = dict(zip(free, short_names(), strict=False))
    for token in tokens:
        token.text = short.get(token.text, token.text)


def standalone(paths: list[Path]) -> str:
    files = {path: lex(re.sub(r"\bpragmacc_int\b(?!;)", "long", body_of(path))) for path in paths}
    prefix_names(files)
    fixed = fixed_names(files, lex(interface(paths) + body_of(CHECKS)))
    plain = sorted(
        {token.text for tokens in files.values() for token in tokens if token.is_plain_name} & fixed
    )
    shorten_names(files, fixed)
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
        "RUNTIME": [*(marked([name], f"#undef {name}\n") for name in plain), *items],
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
