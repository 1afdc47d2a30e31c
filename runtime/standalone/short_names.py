"""Replaces the names that only the runtime uses by short ones that no program has."""

import re
import string
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count, pairwise, product
from pathlib import Path

from c_tokens import PREFIX, RESERVED, Token, Tokens, file_scope_names, lex, significant

COMMON_FOLDERS = {
    "program",
    "compiler",
    "core",
    "standalone",
    "report",
    "threads",
    "launch",
    "guards",
    "loops",
}
# Generated code fills most structs by position. tests/checks holds this against the compiler's sources.
MEMBERS_IN_GENERATED_CODE = """
at block bytes c cells count ends_tile environment fill first flags high holds hulls is_waiting kind
kinds last length low memory merged name part pays pcc_stop row_state scratch shift shifts site slot
starts_tile threads tile time_tile trial windows x
"""
COMMON_WEIGHT = 8
ALIAS_COST = 50 * COMMON_WEIGHT


def rename(tokens: Tokens, new_names: dict[str, str], members: set[str]) -> None:
    words = significant(tokens)
    for before, token in pairwise(words):
        is_member = before.text in (".", "->") and token.text in members
        if not is_member and before.text != "#":
            token.text = new_names.get(token.text, token.text)
    words[0].text = new_names.get(words[0].text, words[0].text)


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
    names |= {token.text for token in members if token.text.startswith("pcc_")}
    names |= {*MEMBERS_IN_GENERATED_CODE.split(), *(token.text for token in attributes)}
    text = "".join(token.text for tokens in files.values() for token in tokens)
    return names | set(re.findall(r"\w+", " ".join(re.findall(r"^#(?!define).*", text, re.MULTILINE))))


def short_names() -> Iterator[str]:
    """A digit after the underscore makes them unlike any that programs use."""
    for length in count(1):
        for digit, *letters in product(string.digits, *[string.ascii_letters + string.digits] * length):
            yield f"_{digit}{''.join(letters)}"


def by_frequency(files: dict[Path, Tokens]) -> Counter[str]:
    """A use counts more in the folders that every program needs."""
    uses: Counter[str] = Counter()
    for path, tokens in files.items():
        for token in tokens:
            if token.text.isidentifier():
                uses[token.text] += COMMON_WEIGHT if path.parent.name in COMMON_FOLDERS else 1
    return uses


def shorten_names(files: dict[Path, Tokens], fixed: set[str], also: set[str]) -> dict[str, str]:
    """The commonest get the shortest. Returns short macros for the words in `also`, and for common ones
    that cannot be renamed."""
    uses = by_frequency(files)
    free = {
        name
        for name in uses
        if name not in fixed and not name.startswith("__") and not RESERVED.fullmatch(name)
    }
    aliased = {name for name in uses.keys() - free - {"_Pragma"} if uses[name] * (len(name) - 3) > ALIAS_COST}
    ranked = [*sorted(also), *(name for name, _ in uses.most_common() if name in free or name in aliased)]
    short = dict(zip(dict.fromkeys(ranked), short_names(), strict=False))
    for tokens in files.values():
        for token in tokens:
            token.text = short[token.text] if token.text in free else token.text
    return {name: short[name] for name in short if name not in free}


def with_aliases(text: str, aliases: dict[str, str]) -> str:
    """Directives keep their words, since a macro may paste them."""
    return "".join(
        token.text if token.in_directive else aliases.get(token.text, token.text) for token in lex(text)
    )
