"""An annotated file is transformed, and otherwise behaves as if compiled directly."""

import os
import pty
import subprocess

import pytest

from tests.wrapper.project import ANNOTATED, HEADER, MAIN, SOURCES, Project, need


@pytest.mark.usefixtures("compiler")
@pytest.mark.parametrize(
    "steps",
    [
        "lib/main.c lib/ramp.c -o app",
        "-c lib/main.c lib/ramp.c; main.o ramp.o -o app",
        "-S lib/ramp.c; lib/main.c ramp.s -o app",
        "-fopenmp-simd -x c lib/main.c lib/ramp.c -o app",
        "-r -nostdlib lib/ramp.c -o part.o; lib/main.c part.o -o app",
        "-fPIC -shared -Wl,--no-undefined lib/ramp.c -o libramp.so; lib/main.c ./libramp.so -o app",
        "-static lib/main.c lib/ramp.c -o app",
    ],
)
def test_is_transformed(project: Project, steps: str) -> None:
    for step in steps.split(";"):
        project.cc("--pragmacc-strict", "-Wall", "-Werror", *step.split())
    assert project.is_transformed()


@pytest.mark.parametrize("flag", ["-flto", "-fopenmp"])
def test_is_transformed_under(project: Project, flag: str) -> None:
    project.cc("-O2", flag, "-c", *SOURCES)
    project.cc("-O2", flag, "main.o", "ramp.o", "-o", "app")
    assert project.is_transformed()


def test_another_suffix_and_nested_response_files(project: Project) -> None:
    project.write("lib/the ramp.inc", ANNOTATED)
    project.write("inner", "'-DSLOPE=(1 + 3)' -x c lib/the\\ ramp.inc")
    project.write("outer", "lib/main.c @inner\n-o app")
    project.cc("@outer")
    assert project.is_transformed(prints=1020)


@pytest.mark.usefixtures("compiler")
def test_standard_input(project: Project) -> None:
    project.write("ramp.h", HEADER)
    result = project.cc("-Wall", "-x", "c", "-c", "-", stdin=ANNOTATED + "static int spare;\n")
    assert "<stdin>:9:" in result.stderr
    project.cc("lib/main.c", "./-.o", "-o", "app")
    assert project.is_transformed()


def test_a_pipe_as_the_source(project: Project) -> None:
    project.must("bash", "-c", '"$0" -Ilib lib/main.c -x c <(cat lib/ramp.c) -o app', project.tool)
    assert project.is_transformed()


def test_awkward_folders(project: Project) -> None:
    (project.root / "lib").rename(project.root / "a b,é$")
    odd = project.root / 'te=mp"'
    odd.mkdir()
    project.cc("a b,é$/main.c", "a b,é$/ramp.c", "-o", "app", env={"TMPDIR": str(odd)})
    assert project.is_transformed()


def test_syntax_only_writes_nothing(project: Project) -> None:
    before = project.files()
    project.cc("-fsyntax-only", "lib/ramp.c")
    assert project.files() == before


def test_only_transformed_files_see_the_macro(project: Project) -> None:
    project.write("lib/main.c", MAIN + "#ifdef __PRAGMACC__\n#error\n#endif\n")
    project.write("lib/ramp.c", ANNOTATED + "#ifndef __PRAGMACC__\n#error\n#endif\n")
    project.cc("-c", "lib/ramp.c")
    project.cc("-Wunused-macros", "-Werror", *SOURCES, "-o", "app")
    assert project.is_transformed()


@pytest.mark.parametrize(
    "flags",
    [
        "-c -MD",
        "-c -MMD -MP -o lib/other.o",
        "-c -MMD -MT one -MQ t$o -MF named.d",
        "-c -Wp,-MMD,named.d -Wp,-DSLOPE=3 -o other.o",
        "-S -MMD",
        "-MMD lib/main.c -o app",
        "-MMD lib/main.c",
        "-c --coverage -g -gsplit-dwarf -o lib/other.o",
        "-g -gsplit-dwarf -fstack-usage lib/main.c -o app",
    ],
)
def test_side_files_are_the_compilers(project: Project, compiler: str, flags: str) -> None:
    def side_files(tool: str) -> dict[str, bytes]:
        before = project.files()
        project.must(tool, "lib/ramp.c", *flags.split())
        made = {name: project.read(name) if name.endswith(".d") else b"" for name in project.files() - before}
        for name in made:
            (project.root / name).unlink()
        return made

    assert side_files(str(project.tool)) == side_files(compiler)


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-ffile-prefix-map=lib=LIB",
        "-fmacro-prefix-map=lib/=",
        "-fdebug-prefix-map=lib=LIB",
        "-ffile-prefix-map=/=/x/",
    ],
)
def test_file_names_are_the_originals(project: Project, compiler: str, flags: str) -> None:
    show = '__builtin_printf("%s %s %d %s", header_name(), __FILE__, __LINE__, __func__);'
    project.write("lib/ramp.c", f"{ANNOTATED}int main(void) {{ {show} }}\n")
    project.must(compiler, "lib/ramp.c", *flags.split(), "-o", "plain")
    project.cc("-g", "lib/ramp.c", *flags.split(), "-o", "app")
    assert project.must("./app").stdout == project.must("./plain").stdout
    assert bytes(project.temp) not in project.read("app")


@pytest.mark.usefixtures("compiler")
def test_objects_are_reproducible(project: Project) -> None:
    need("readelf")
    for name in ("one.o", "two.o"):
        project.cc("-g", "-O2", "-c", "lib/ramp.c", "-o", name)
    assert project.read("one.o") == project.read("two.o")
    assert ": lib/ramp.c\n" in project.must("readelf", "--debug-dump=info", "one.o").stdout


@pytest.mark.parametrize("mistake", ["static int spare;", "int broken = ;"])
def test_diagnostics_are_the_compilers(project: Project, compiler: str, mistake: str) -> None:
    project.write("lib/ramp.h", HEADER + "static inline void noisy(void) { int idle; }\n")
    project.write("lib/ramp.c", f"{ANNOTATED}{mistake}\n")
    line = ["-Wunused", "-c", "lib/ramp.c"]
    ours, theirs = project.try_cc(*line), project.run(compiler, *line)
    assert (ours.returncode, ours.stderr) == (theirs.returncode, theirs.stderr)


def test_a_terminal_gets_colour(project: Project) -> None:
    project.write("lib/ramp.c", ANNOTATED + "static int spare;\n")
    env = {name: value for name, value in project.env.items() if name not in ("NO_COLOR", "GCC_COLORS")}
    reader, terminal = pty.openpty()
    line = [str(project.tool), "-Wall", "-c", "lib/ramp.c"]
    subprocess.run(line, cwd=project.root, env=env | {"TERM": "xterm"}, stderr=terminal, check=True)
    os.close(terminal)
    shown = os.read(reader, 4096)
    os.close(reader)
    assert b"\033[" in shown


def test_the_kept_copy_builds(project: Project) -> None:
    project.cc("--pragmacc-keep=kept/here", "-c", "lib/ramp.c")
    flags, libs = project.cc("cflags").stdout.split(), project.cc("libs").stdout.split()
    project.must(
        "gcc", "-D__PRAGMACC__", *flags, "lib/main.c", "kept/here/lib-ramp.pragmacc.c", *libs, "-o", "app"
    )
    assert project.is_transformed()


def test_a_refusal_leaves_no_output(project: Project) -> None:
    project.cc("-c", "lib/ramp.c")
    project.write("lib/ramp.c", ANNOTATED.replace("amt map", "amt mapp"))
    result = project.try_cc("-c", "lib/ramp.c")
    assert result.returncode == 1
    assert "error: " in result.stderr
    assert not project.has("ramp.o")
