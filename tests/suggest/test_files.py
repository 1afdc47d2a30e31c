"""`suggest` on whole projects, on files as people save them, and on files that fail."""

import json

import pytest

from tests.wrapper.project import SOURCES, Project

LOOP = "  for (int i = 0; i < n; i++) a[i] = i;\n"
PLAIN = "void f(int n, double *a) {\n" + LOOP + "}\n"
MAP = "#pragma amt map\n"
ANNOTATED = PLAIN.replace(LOOP, MAP + LOOP)
SHIFTED = """\
static inline void shift(int n, double *a) {
  for (int i = 1; i < n; i++) a[i] = a[i - SHIFT] + 1;
}
"""


def write_database(project: Project, *commands: str) -> None:
    folder = project.root / "build"
    entries = [{"directory": str(folder), "command": each, "file": each.split()[-1]} for each in commands]
    project.write("build/compile_commands.json", json.dumps(entries))


@pytest.mark.parametrize(
    ("start", "line_end", "end"),
    [
        (b"", b"\r\n", b"\r\n"),
        (b"", b"\r", b"\r"),
        (b"\xef\xbb\xbf", b"\n", b""),
        (b"/* d\xe9j\xe0 */\x0c", b"\n", b"\n\n"),
    ],
    ids=["crlf", "cr", "bom", "latin-1"],
)
def test_only_the_line_is_added(project: Project, start: bytes, line_end: bytes, end: bytes) -> None:
    def saved(text: str) -> bytes:
        return start + text.rstrip().encode().replace(b"\n", line_end) + end

    path = project.root / 'my "größe".c'
    path.write_bytes(saved(PLAIN))
    path.chmod(0o640)
    (project.root / "link.c").symlink_to(path)
    assert "1 pragma inserted" in project.cc("suggest", "--apply", "link.c", path).stdout
    assert path.read_bytes() == saved(ANNOTATED)
    assert path.stat().st_mode & 0o777 == 0o640
    assert (project.root / "link.c").is_symlink()


@pytest.mark.parametrize(
    ("before", "is_inserted"),
    [
        ("  /* one line */", True),
        ("  // a remark\n", True),
        ("  if (n)\n", True),
        ("#if 1\n#endif\n", True),
        ("  /* two\n  lines */", False),
        ("  a[0] = 0; \\\n", False),
        ("again:", False),
    ],
)
def test_a_pragma_needs_a_line_of_its_own(project: Project, before: str, is_inserted: bool) -> None:
    text = PLAIN.replace(LOOP, before + LOOP)
    project.write("a.c", text)
    assert ("needs a line of its own" in project.cc("suggest", "--apply", "a.c").stdout) != is_inserted
    assert project.read("a.c").decode().replace(MAP, "") == text
    assert ("amt map f:" in project.cc("explain", "a.c").stdout) == is_inserted


def test_diff_is_a_patch(project: Project) -> None:
    project.write("a.c", PLAIN)
    patch = project.cc("suggest", "--diff", "a.c").stdout
    assert project.read("a.c").decode() == PLAIN
    project.must("git", "apply", stdin=patch, env={"GIT_CEILING_DIRECTORIES": str(project.root.parent)})
    assert project.read("a.c").decode() == ANNOTATED


def test_a_database_gives_sources_and_flags(project: Project) -> None:
    project.write("src/a.c", '#include "shift.h"\n')
    project.write("src/b.c", '#include "shift.h"\n' + PLAIN)
    project.write("include/shift.h", SHIFTED)
    project.write("build/generated.c", PLAIN)
    project.write("src/other.cpp", "template <class T> struct S {};\n")
    flags = "gcc -I../include -DSHIFT=0 -c"
    write_database(
        project,
        f"{flags} ../src/a.c",
        f"ccache {flags} ../src/b.c",
        "cc -c generated.c",
        "g++ -c ../src/other.cpp",
    )
    assert project.cc("suggest", "-p", "build", "--apply").stdout == (
        "include/shift.h:2:3: proven: #pragma amt map\n"
        "src/b.c:3:3: proven: #pragma amt map\n"
        "2 pragmas inserted; 0 other loops left as written\n"
    )
    assert project.read("include/shift.h").count(MAP.encode()) == 1


def test_all_builds_of_a_loop_must_agree(project: Project) -> None:
    project.write("a.c", SHIFTED)
    write_database(project, "gcc -DSHIFT=0 -c ../a.c", "gcc -DSHIFT=1 -c ../a.c")
    assert "compiled in several ways" in project.cc("suggest", "-p", "build", "--apply", "a.c").stdout
    assert project.read("a.c").decode() == SHIFTED


def test_a_template_is_left_alone(project: Project) -> None:
    project.write("body.h", PLAIN)
    project.write("a.c", '#include "body.h"\n#define f g\n#include "body.h"\n')
    assert "included more than once" in project.cc("suggest", "--apply", "a.c").stdout
    assert project.read("body.h").decode() == PLAIN


def test_a_loop_that_one_function_includes_twice_is_left_alone(project: Project) -> None:
    project.write("loop.inc", LOOP)
    project.write("a.c", PLAIN.replace(LOOP, '#include "loop.inc"\n' * 2))
    assert "included more than once" in project.cc("suggest", "--apply", "a.c").stdout
    assert project.read("loop.inc").decode() == LOOP


def test_the_openmp_header_hides_no_loop(project: Project, compiler: str) -> None:
    project.write("a.c", "#include <omp.h>\n" + PLAIN)
    listed = project.cc("suggest", "--apply", "a.c", "--", "-fopenmp", env={"PRAGMACC_CC": compiler})
    assert "1 pragma inserted" in listed.stdout
    project.cc(compiler, "--pragmacc-strict", "-fopenmp", "-c", "a.c")


def test_a_header_outside_the_project_is_left_alone(project: Project) -> None:
    project.write("../vendor/theirs.h", PLAIN)
    project.write("a.c", "#include <theirs.h>\n")
    assert project.cc("suggest", "--apply", "a.c", "--", "-I../vendor").stdout.startswith(
        "0 pragmas inserted"
    )


def test_a_rewritten_file_still_restores(project: Project) -> None:
    original = project.read("lib/ramp.c").decode() + PLAIN
    project.write("lib/ramp.c", original)
    project.cc("rewrite", "lib/ramp.c")
    assert "1 pragma inserted" in project.cc("suggest", "--apply", "lib/ramp.c").stdout
    project.cc("--pragmacc-strict", *SOURCES, "-o", "app")
    project.cc("restore", "lib/ramp.c")
    assert project.read("lib/ramp.c").decode() == original.replace(PLAIN, ANNOTATED)


def test_bad_files_do_not_stop_the_rest(project: Project) -> None:
    project.write("syntax.c", PLAIN.replace("i;", "i +;"))
    project.write("header.c", '#include "absent.h"\n')
    project.write("locked.c", PLAIN).chmod(0o444)
    project.write("crash.c", PLAIN)
    project.write("good.c", PLAIN)
    killer = project.script("crashing-cc", 'case "$*" in *crash.c*) kill -KILL $PPID;; esac; exec gcc "$@"')
    bad = ["syntax.c", "header.c", "absent.c", "lib", "crash.c", "locked.c"]
    line = [*project.obeying_modes(), str(project.tool), "suggest", "--apply", *bad, "good.c"]
    result = project.run(*line, env={"PRAGMACC_CC": str(killer)})
    assert result.returncode == 1
    for part in (
        "syntax.c:2:",
        "absent.h",
        "cannot read 'absent.c'",
        "not a regular file",
        "'crash.c' ended with",
        "read-only",
        "6 files left out",
    ):
        assert part in result.stderr
    assert project.read("good.c").decode() == ANNOTATED


def test_a_file_that_changes_meanwhile_is_not_written(project: Project) -> None:
    project.write("a.c", PLAIN)
    project.write("b.c", "int b;\n")
    editor = project.script("editing-cc", 'case "$*" in *b.c*) echo "int more;" >>a.c;; esac; exec gcc "$@"')
    result = project.try_cc("suggest", "--apply", "-j1", "a.c", "b.c", env={"PRAGMACC_CC": str(editor)})
    assert "it has changed since it was read" in result.stderr
    assert b"pragma" not in project.read("a.c")


def test_a_long_run_shows_progress(project: Project) -> None:
    project.write("a.c", PLAIN)
    slow = project.script("slow-cc", 'sleep 1.5; exec gcc "$@"')
    assert project.cc("suggest", "a.c", env={"PRAGMACC_CC": str(slow)}).stderr.startswith(
        "pragmacc: 0% analysed, at a.c\n"
    )


def test_a_large_source_is_shared_out(project: Project) -> None:
    project.write("a.c", "".join(f"/*{' ' * 4000}*/\n" + PLAIN.replace(" f(", f" f{n}(") for n in range(60)))
    alone = project.cc("suggest", "-j1", "a.c").stdout
    assert "60 pragmas" in alone
    assert project.cc("suggest", "-j", "3", "a.c").stdout == alone


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "no file given"),
        ("a.c --aply", "did you mean '--apply'?"),
        ("a.c -Iinclude", "compiler flags go after '--'"),
        ("a.c -j0", "positive number"),
        ("-p", "needs a value"),
        ("-p lib", "cannot read 'lib/compile_commands.json'"),
    ],
)
def test_a_bad_line_is_explained(project: Project, line: str, message: str) -> None:
    result = project.try_cc("suggest", *line.split())
    assert result.returncode == 1
    assert message in result.stderr
