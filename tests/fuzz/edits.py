"""A program is rewritten, and then its text or flags change. The plain compiler must not run stale code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tests.fuzz.bench import CHECKS, Bench, Failure, errors_of
from tests.fuzz.generator.dice import Dice
from tests.fuzz.generator.program import LOOP_PRAGMA, Generated
from tests.fuzz.macros import other_definitions, with_defaults
from tests.fuzz.trial import Trial

SOURCE, HEADER = "program.c", "project.h"

# None of them can make a subscript, a bound or a signed value larger.
CHANGES = [
    (re.compile(r"(?<![\w.])0\.(?=\d)"), "1."),
    (re.compile(r"\+(?= 0\.\d)"), "-"),
    (re.compile(r"(?<=\d\.\d\d\d )\*"), "+"),
    (re.compile(r"(?<=% )97\b"), "89"),
    (re.compile(r"8(?= \* x\))"), "7"),
    (re.compile(r"(?<=\] )\+="), "-="),
    (re.compile(r"(?<=\] )[-*]="), "+="),
    (re.compile(r"\b(?:sin|floor|tanh)\b"), "cos"),
    (re.compile(r"(?<= )\^(?= )"), "|"),
]


@dataclass(frozen=True)
class Edit:
    file: str
    number: int  # of the line, from 0
    old: str
    new: str


def possible_edits(file: str, text: str, start: int = 0) -> Iterator[Edit]:
    for number, line in list(enumerate(text.split("\n")))[text.count("\n", 0, start) :]:
        if "ragma" in line:
            continue
        for pattern, new in CHANGES:
            for found in pattern.finditer(line):
                yield Edit(
                    file, number, line.strip(), (line[: found.start()] + new + line[found.end() :]).strip()
                )


class EditTrial:
    def __init__(self, bench: Bench, seed: int, program: Generated) -> None:
        self.bench, self.dice, self.trial = bench, Dice(-seed - 2_000_003), Trial(bench, seed, program)
        head = with_defaults(program.head)
        has_header = self.dice.chance(0.5) and "_Pragma" not in head
        self.head_file, self.head = HEADER if has_header else SOURCE, head
        self.files = {SOURCE: (f'#include "{HEADER}"\n' if has_header else head) + program.rest}
        self.files |= {HEADER: head} if has_header else {}
        self.write(self.files)
        bench.write(program.source, "original.c")

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            self.bench.write(text, name)

    def read(self) -> dict[str, str]:
        return {name: self.bench.read(name) for name in self.files}

    def rewrite(self, flags: list[str]) -> dict[str, str]:
        finished = self.bench.run_verb("rewrite", "--", *flags)
        if finished.status != 0:
            raise Failure("rewrite", f"it refuses what the wrapper accepts\n{finished}")
        return self.read()

    def build_and_compare(self, may_stop: bool) -> str:
        built = self.bench.compile_rewritten(self.bench.recipe.flags)
        if built.status == 0:
            self.trial.compare(self.trial.program.ordinary, self.dice.randint(2, 7), force=True)
            return "followed"
        if may_stop and any(re.search(r"\bpragmacc\b", error.text) for error in errors_of(built)):
            return "stopped"
        raise Failure("rewrite", f"the rewritten file does not compile\n{built}")

    def carried_over(self, edit: Edit, rewritten: dict[str, str], edited: dict[str, str]) -> dict[str, str]:
        """Generated code may repeat the line. The user's own is the one whose change `restore` keeps."""
        text = rewritten[edit.file]
        for found in re.finditer(re.escape(edit.old), text):
            changed = rewritten | {edit.file: text[: found.start()] + edit.new + text[found.end() :]}
            self.write(changed)
            self.bench.run_verb("restore", *self.files.keys() - {SOURCE})
            if self.read() == edited:
                return changed
        raise Failure("rewrite", f"restore loses the edit of line {edit.number + 1} of {edit.file}")

    def change_text(self, edit: Edit) -> str:
        rewritten, lines = self.rewrite(self.bench.recipe.language_flags), self.files[edit.file].split("\n")
        lines[edit.number] = lines[edit.number].replace(edit.old, edit.new)
        edited = self.files | {edit.file: "\n".join(lines)}
        changed = self.carried_over(edit, rewritten, edited)
        self.bench.build_plain()
        self.write(changed)
        self.bench.commands.append(f"# line {edit.number + 1} of the original {edit.file} is now: {edit.new}")
        return self.build_and_compare(may_stop=True)

    def add_flags(self) -> str:
        self.bench.build_plain()
        self.rewrite(self.bench.recipe.dialect_flags)
        return self.build_and_compare(may_stop=True)

    def is_defined(self, flags: list[str]) -> bool:
        """Another macro may break the program itself. An overrun can jump the sanitizer's margins."""
        arguments = self.trial.program.ordinary.arguments
        return all(
            self.bench.compile([self.bench.recipe.compiler], [*flags, *checks], "plain").status == 0
            and self.bench.call(["./plain", *arguments]).status == 0
            for checks in (CHECKS, [])
        )

    def change_macro(self, definitions: list[str]) -> str:
        recipe = self.bench.recipe
        if not self.is_defined([*recipe.language_flags, *definitions]):
            return "left out"
        self.rewrite(recipe.language_flags)
        self.bench.recipe = replace(recipe, definitions=tuple(definitions))
        return self.build_and_compare(may_stop=False)

    def run(self) -> str:
        """Returns what was changed and what came of it."""
        source, dice = self.files[SOURCE], self.dice
        first_loop = next(LOOP_PRAGMA.finditer(source, source.find(self.trial.program.rest)), None)
        until_main = source[: source.index("int main(")]
        in_loops = list(possible_edits(SOURCE, until_main, first_loop.start())) if first_loop else []
        in_callees = list(possible_edits(self.head_file, self.head))
        definitions = other_definitions(self.head, dice)
        callee = "header" if self.head_file == HEADER else "callee"
        weights = {"loop": 3 * bool(in_loops), callee: 3 * bool(in_callees), "-D": bool(definitions)}
        place = dice.weighted(weights | {"flags": 2 if self.bench.recipe.meaning else 1e-9})
        try:
            if place == "flags":
                outcome = self.add_flags()
            elif place == "-D":
                outcome = self.change_macro(definitions)
            else:
                outcome = self.change_text(dice.choice(in_loops if place == "loop" else in_callees))
        except Failure as failure:
            kind = "stale code" if failure.kind == "wrong result" else failure.kind
            raise Failure(kind, f"after a change of the {place}: {failure.details}") from failure
        return f"{place}, {outcome}"
