"""As much of C's syntax as it takes to cut the runtime into declarations, and to print them condensed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

TOKEN = re.compile(r"""/\*.*?\*/|\\\n|\s|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\d[\w.]*|\w+|->|.""", re.DOTALL)
RESERVED = re.compile(
    "auto|break|case|char|const|continue|default|defined|do|double|else|enum|extern|float|for|goto|if|int|long"
    "|register|return|short|signed|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|while"
    "|_Pragma|_OPENMP"
)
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


def declarators(declaration: Tokens, followers: str) -> list[str]:
    """The declared names that come before one of these characters."""
    named = {id(token) for token in declared_names(declaration)}
    return [
        token.text
        for token, after in pairwise(declaration)
        if id(token) in named and after.text in followers and not token.text.startswith("__")
    ]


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
