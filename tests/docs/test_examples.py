"""The examples in the README and the manual compile, and print what the pages show.

A `c` block is a whole file. If it needs more, a comment on the line above it gives the text that comes
before: `<!-- after: void f(int n, double *a) { -->`. Braces that this leaves open are closed. A `console`
block holds one pragmacc command and its output; it runs on the `c` block before it.
"""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.commands import attempt, run
from tests.support.paths import PRAGMACC, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- after: ([^\n]*) -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Example:
    name: str
    source: str
    command: str = ""
    output: str = ""


def examples_of(page: Path) -> list[Example]:
    text, found = page.read_text(), []
    for block in BLOCK.finditer(text):
        start, language, body = block[1] or "", block[2], block[3]
        if language == "c":
            before = start + "\n" if start else ""
            line = text.count("\n", 0, block.start()) + 1
            found.append(
                Example(f"{page.name}:{line}", before + body + "}" * (start.count("{") - start.count("}")))
            )
        elif language == "console":
            if found[-1].command:
                found.append(Example(f"{found[-1].name}+", found[-1].source))
            found[-1].command, found[-1].output = body.removeprefix("$ pragmacc ").split("\n", 1)
    return found


@pytest.mark.parametrize(
    "example", [each for page in PAGES for each in examples_of(page)], ids=lambda each: each.name
)
def test_example(example: Example, tmp_path: Path) -> None:
    words = shlex.split(example.command)
    name = next((word for word in words if word.endswith(".c")), "example.c")
    (tmp_path / name).write_text(example.source)
    flags = ["-Werror=implicit-function-declaration", "-c", name]
    run(["gcc", f"-I{ROOT}/include", *flags], tmp_path)
    if words:
        finished = attempt([PRAGMACC, *words], tmp_path)
        assert finished.stdout + finished.stderr == example.output
    # A foreign kernel needs its other source; the tests of kernels build those.
    if ": error: " not in example.output and "casper kernel" not in example.source:
        run([PRAGMACC, *([] if ": warning: " in example.output else ["--pragmacc-strict"]), *flags], tmp_path)


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page: Path) -> None:
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize("page", ["architecture.md", "internals.md"])
def test_the_files_that_a_page_names_exist(page: str) -> None:
    known = [
        f"/{path.relative_to(ROOT)}"
        for top in ("src", "pragmas", "runtime", "tests")
        for path in (ROOT / top).rglob("*")
    ]
    named = re.findall(
        r"`([\w/]+\.(?:c|h|cuh|py|def)|(?:src|runtime|tests|plan|analysis)/[\w/]+)`",
        (ROOT / "docs" / page).read_text(),
    )
    assert named
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in known)] == []


def test_the_readme_lists_every_page() -> None:
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name}) |" not in readme] == []


@pytest.mark.parametrize("file", ["packaging/pragmacc.1.in", "packaging/completion.bash"])
def test_all_that_help_names_is_covered(file: str) -> None:
    help_text = run([PRAGMACC, "help"], ROOT).stdout
    options = set(re.findall(r"(?<![\w-])--(?!pragmacc-|help|version)[a-z-]+", help_text))
    verbs = set(re.findall(r"^  ([a-z]+) {2,}", help_text, re.MULTILINE))
    text = (ROOT / file).read_text().replace("\\-", "-")
    assert {"--apply", "suggest"} <= options | verbs
    assert sorted(word for word in options | verbs if word not in text) == []
