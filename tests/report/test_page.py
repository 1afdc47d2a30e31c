"""The HTML report, as a browser reads it."""

import random
from html.parser import HTMLParser
from pathlib import Path

import pytest

from tests.support.commands import attempt, run
from tests.support.paths import PRAGMACC

LOOPS = """void sweep(int n, double *a, double *b) {
  for (int t = 0; t < 9; t++) {
#pragma amt stencil
    for (int i = 1; i < n; i++) b[i] = a[i - 1] + a[i];
#pragma amt map
    for (int i = 1; i < n; i++) a[i] = b[i];
  }
  for (int i = 1; i < n; i++) a[i] += a[i - 1];
  for (int i = 1; i < n; i++) b[i] = 0;
}
"""
PIECES = ["<script>", "</pre>", "&amp;", "<!--", '"', "'", "<img src=x onerror=f()>", "é", "\t", "%s", " "]
NAME = "a<b>&'.c"


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.ids: set[str | None] = set()
        self.links: set[str] = set()
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)
        self.ids.add(dict(attrs).get("id"))
        self.links |= {value for name, value in attrs if value and name in ("href", "src")}

    def handle_data(self, data: str) -> None:
        self.text += data


def browse(folder: Path, *options: str) -> str:
    line = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    return run(
        [*line, f"--user-data-dir={folder}/browser", *options, f"file://{folder}/report.html"], folder
    ).stdout


@pytest.mark.parametrize("verb", ["explain", "suggest"])
def test_users_text_stays_text(verb: str, tmp_path: Path) -> None:
    dice = random.Random(verb)
    comments = ["// " + "".join(dice.choices(PIECES, k=6)) + "." for _ in range(40)]
    (tmp_path / NAME).write_bytes((LOOPS + "\r\n".join(comments)).encode() + b"\n/* caf\xe9 */")
    run([PRAGMACC, verb, NAME, "--report", "report.html"], tmp_path)
    page = Page(browse(tmp_path, "--dump-dom").encode("latin-1").decode())
    assert not page.tags & {"script", "img", "link"}
    assert [line for line in [*comments, "/* café */", NAME] if line not in page.text] == []
    assert {link.removeprefix("#") for link in page.links} <= page.ids
    assert ("tiled in time" if verb == "explain" else "'a[i - 1]' is read here") in page.text


def test_a_long_source_is_shown_in_light_and_dark(tmp_path: Path) -> None:
    (tmp_path / "long.c").write_text("/* a line of source */\n" * 100000 + LOOPS)
    run([PRAGMACC, "suggest", "long.c", "--report", "report.html"], tmp_path)
    assert "<b>100009</b>" in (tmp_path / "report.html").read_text()
    browse(tmp_path, "--screenshot=light.png")
    browse(tmp_path, "--screenshot=dark.png", "--blink-settings=preferredColorScheme=0")
    assert (tmp_path / "light.png").read_bytes() != (tmp_path / "dark.png").read_bytes()


def test_it_never_replaces_a_source(tmp_path: Path) -> None:
    (tmp_path / "a.c").write_text(LOOPS)
    done = attempt([PRAGMACC, "suggest", "a.c", "--report", "a.c"], tmp_path)
    assert done.status == 1 and "would overwrite" in done.stderr and (tmp_path / "a.c").read_text() == LOOPS


def test_suggest_ranks_by_any_list_of_weighted_places(tmp_path: Path) -> None:
    (tmp_path / "a.c").write_text(LOOPS)
    (tmp_path / "perf.txt").write_bytes(
        b"\xef\xbb\xbf 60.0% a.c:9\r\n# a comment\r\n\r\n 30% ./a.c:8\r\n10 ba.c:8"
    )
    listed = run([PRAGMACC, "suggest", "a.c", "--profile", "perf.txt"], tmp_path).stdout
    assert listed.startswith("60.0% a.c:9:3: proven: #pragma amt map\n30.0% a.c:8:3: stays serial")
    assert "has no line such as" in attempt([PRAGMACC, "suggest", "a.c", "--profile", "a.c"], tmp_path).stderr
