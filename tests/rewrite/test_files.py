"""Rewriting edits people's files, and must lose nothing of them."""

import os
import re
import stat
from collections.abc import Callable

import pytest

from tests.support.paths import ROOT
from tests.wrapper.project import ANNOTATED, SOURCES, Project

RAMP, OTHER = "lib/ramp.c", "lib/other.c"
PLAIN = ANNOTATED.encode()
LOOP = b"  for (int i = 0; i < n; i++) out[i] = SLOPE * i + COUNT;"

SAVED_FORMS = {
    "CRLF and a byte order mark": b"\xef\xbb\xbf" + PLAIN.replace(b"\n", b"\r\n"),
    "CR": PLAIN.replace(b"\n", b"\r"),
    "Latin-1, a form feed and a NUL": b"/* Gr\xf6\xdfe \0 */\n\f\n" + PLAIN,
    "no final line end": PLAIN + b"// end",
    "one line": PLAIN.replace(b"{\n#pragma amt map\n", b'{ if (n) _Pragma("amt map")').replace(
        b";\n}\n", b"; else n = 0; }"
    ),
    "comment over the loop's end": PLAIN.replace(LOOP, LOOP + b" /* a\n b */"),
    "own line numbers": b'#line 70 "ramp.y"\n' + PLAIN.replace(b"void ramp", b"#line 20\nvoid ramp"),
}


def snapshot(project: Project) -> dict[str, bytes]:
    return {name: project.read(name) for name in project.files()}


def fails_unchanged(project: Project, *command: str) -> str:
    before = snapshot(project)
    result = project.run(*command)
    assert result.returncode == 1, result.stderr
    assert snapshot(project) == before
    return result.stderr


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_byte_comes_back(project: Project, form: str) -> None:
    (project.root / RAMP).write_bytes(SAVED_FORMS[form])
    project.cc("rewrite", "--strict", RAMP)
    project.cc("rewrite", "--strict", "--check", RAMP)
    project.must("gcc", "-w", *SOURCES, "-o", "app")
    assert project.is_transformed()
    if form.startswith("CRLF"):
        assert re.fullmatch(rb"\xef\xbb\xbf([^\r\n]*\r\n)*", project.read(RAMP))
    project.cc("restore", RAMP)
    assert project.read(RAMP) == SAVED_FORMS[form]


def test_mode_and_links_stay(project: Project) -> None:
    real = project.root / RAMP
    real.chmod(0o751)
    (project.root / "lib/link.c").symlink_to("ramp.c")
    os.link(project.write(OTHER, ANNOTATED), project.root / "twin.c")
    for verb, is_rewritten in [("rewrite", True), ("restore", False)]:
        project.cc(verb, "lib/link.c", OTHER)
        assert (project.root / "lib/link.c").is_symlink()
        assert stat.S_IMODE(real.stat().st_mode) == 0o751
        assert (project.root / OTHER).samefile(project.root / "twin.c")
        assert [project.read(name) != PLAIN for name in (RAMP, "twin.c")] == [is_rewritten] * 2


def test_files_that_need_no_change_are_not_written(project: Project) -> None:
    project.cc("rewrite", *SOURCES)
    paths = [project.root / name for name in (*SOURCES, "lib/ramp.h", "lib/pragmacc_rt.h")]
    before = [path.stat().st_ino for path in paths]
    project.cc("rewrite", *SOURCES)
    project.cc("restore", *(path for path in paths if path.name != "ramp.c"))
    assert [path.stat().st_ino for path in paths] == before


@pytest.mark.parametrize(
    ("text", "mode", "message"),
    [
        (ANNOTATED.replace("SLOPE * i", "out[i - 1]"), 0o644, "other.c:7:"),
        (ANNOTATED + "int broken = ;\n", 0o644, "'lib/other.c' does not compile"),
        (ANNOTATED, 0o444, "cannot write 'lib/other.c': it is read-only"),
    ],
)
def test_an_error_in_one_file_changes_none(project: Project, text: str, mode: int, message: str) -> None:
    project.write(OTHER, text).chmod(mode)
    line = [*project.obeying_modes(), str(project.tool), "rewrite", RAMP, OTHER]
    assert message in fails_unchanged(project, *line)


def test_a_write_that_fails_changes_nothing(project: Project) -> None:
    project.cc("rewrite", RAMP)
    project.cc("restore", RAMP)
    project.write(OTHER, ANNOTATED + f"/* {'x' * 50000} */\n")
    line = f"ulimit -f 40; exec {project.tool} rewrite {RAMP} {OTHER}"
    assert "cannot write 'lib/other.c': File too large" in fails_unchanged(project, "bash", "-c", line)


def test_a_kill_in_mid_run_changes_nothing(project: Project) -> None:
    project.write(OTHER, ANNOTATED)
    killer = project.script("killer", 'case "$*" in *other.c*) kill -9 $PPID;; esac; exec gcc "$@"')
    before = snapshot(project)
    assert project.try_cc("rewrite", RAMP, OTHER, env={"PRAGMACC_CC": str(killer)}).returncode == -9
    assert snapshot(project) == before


def test_an_edit_during_the_run_is_not_overwritten(project: Project) -> None:
    project.write(OTHER, ANNOTATED)
    editor = project.script(
        "editor", f'case "$*" in *-E*other.c*) echo "/* new */" >>{RAMP};; esac; exec gcc "$@"'
    )
    result = project.try_cc("rewrite", RAMP, OTHER, env={"PRAGMACC_CC": str(editor)})
    assert "it has changed since it was read" in result.stderr
    assert (project.read(RAMP), project.read(OTHER)) == (PLAIN + b"/* new */\n", PLAIN)


def test_a_header_of_the_users_is_not_overwritten(project: Project) -> None:
    project.write("lib/pragmacc_rt.h", "int mine;\n")
    assert "is in the way" in fails_unchanged(project, str(project.tool), "rewrite", RAMP)


DAMAGE: dict[str, Callable[[str], str]] = {
    "an end marker is missing": lambda text: re.sub(r".*pragmacc:end.*\n", "", text, count=1),
    "has no begin marker": lambda text: re.sub(r".*pragmacc:begin.*\n", "", text, count=1),
    "has no end marker": lambda text: text[: text.rindex("/* pragmacc:end")],
    "belongs to another block": lambda text: re.sub(
        r".*:end.*\n((?:.*\n)*?).*:begin.*\n", r"\1", text, count=1
    ),
    "this marker is damaged": lambda text: text.replace("begin v1 ", "begin v1 x", 1),
    "format version 2": lambda text: text.replace("begin v1", "begin v2", 1),
    "merge conflict": lambda text: text.replace(
        "#endif\n", "<<<<<<< ours\n#endif\n=======\n>>>>>>> theirs\n", 1
    ),
}


@pytest.mark.parametrize("verb", ["rewrite", "restore"])
@pytest.mark.parametrize("message", DAMAGE)
def test_damage_is_named(project: Project, verb: str, message: str) -> None:
    project.write(OTHER, ANNOTATED)
    project.cc("rewrite", RAMP, OTHER)
    project.write(OTHER, DAMAGE[message](project.read(OTHER).decode()))
    assert re.search(
        rf"other\.c:\d+:\d+: error: .*{message}",
        fails_unchanged(project, str(project.tool), verb, RAMP, OTHER),
    )


def test_edited_generated_code_is_saved(project: Project) -> None:
    project.cc("rewrite", RAMP)
    edited = project.write(
        RAMP, project.read(RAMP).decode().replace("return 0;", "return 0; /* mine */")
    ).read_bytes()
    assert "saved as 'lib/ramp.c.edited'" in project.cc("restore", RAMP).stderr
    assert (project.read(RAMP), project.read("lib/ramp.c.edited")) == (PLAIN, edited)


def test_converted_line_ends_do_not_count_as_edits(project: Project) -> None:
    project.cc("rewrite", RAMP)
    (project.root / RAMP).write_bytes(project.read(RAMP).replace(b"\n", b"\r\n"))
    assert project.cc("rewrite", "--check", RAMP).stderr == ""
    assert project.cc("restore", RAMP).stderr == ""
    assert project.read(RAMP) == PLAIN.replace(b"\n", b"\r\n")


@pytest.mark.parametrize(
    "version", sorted(path.stem for path in (ROOT / "tests/rewrite/formats").glob("*.rewritten"))
)
def test_every_format_version_is_restored(project: Project, version: str) -> None:
    formats = ROOT / "tests/rewrite/formats"
    (project.root / RAMP).write_bytes((formats / f"{version}.rewritten").read_bytes())
    assert project.cc("restore", RAMP).stderr == ""
    assert project.read(RAMP) == (formats / f"{version}.original").read_bytes()
