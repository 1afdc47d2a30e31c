"""What holds no annotation reaches the real compiler as it came."""

import os
from pathlib import Path

import pytest

from tests.wrapper.project import SOURCES, Project, need


@pytest.mark.parametrize(
    "line",
    [
        "--version",
        "-dumpmachine",
        "-print-search-dirs",
        "-v",
        "-E -dM -",
        "-E lib/ramp.c",
        "-MM lib/ramp.c",
        "-fno-such-thing -c lib/main.c",
        "-c absent.c",
        "lib/main.c -o",
        "-c @absent",
    ],
)
def test_probes_answer_as_the_compiler_does(project: Project, compiler: str, line: str) -> None:
    ours, theirs = project.try_cc(*line.split()), project.run(compiler, *line.split())
    assert (ours.returncode, ours.stdout, ours.stderr) == (theirs.returncode, theirs.stdout, theirs.stderr)


@pytest.mark.parametrize(
    ("line", "outputs"),
    [
        ("-g -O2 -MD -c lib/main.c", "main.o main.d"),
        ("-x c empty.txt -o app", "app"),
        ("lib/ramp.h -o h.gch", ""),
    ],
)
def test_outputs_are_the_same_bytes(project: Project, compiler: str, line: str, outputs: str) -> None:
    project.write("empty.txt", "int main(void) { return 0; }\n")
    project.must(compiler, *line.split())
    wanted = [project.read(name) for name in outputs.split()]
    assert not project.cc(*line.split()).stderr
    assert [project.read(name) for name in outputs.split()] == wanted


def test_arguments_are_untouched(project: Project) -> None:
    project.write("flags", "-O2 -Wp,-MD,x.d,-DA")
    words = ["-c", "@flags", "lib/main.c", "-D", "B=a b", ""]
    result = project.cc(*words, env={"PRAGMACC_CC": str(project.script("echo-cc", 'printf "%s\\n" "$@"'))})
    assert result.stdout.splitlines() == words


def test_own_options_leave_a_response_file(project: Project) -> None:
    project.write("flags", "--pragmacc-strict -r lib/main.c -o main.o" + " -Wl,--no-as-needed" * 9000)
    project.cc("@flags")
    assert project.has("main.o")


def test_a_response_file_that_names_itself(project: Project) -> None:
    project.write("loop", "@loop @loop")
    assert project.try_cc("@loop").returncode == 1


def test_plain_standard_input(project: Project) -> None:
    project.cc("-x", "c", "-", "-o", "app", stdin="int main(void) { return 7; }\n")
    assert project.run("./app").returncode == 7


@pytest.mark.parametrize("mode", ["-c", "-E", "-M"])
@pytest.mark.parametrize("name", ["only.c", "only.cpp"])
def test_the_header_is_found(project: Project, mode: str, name: str) -> None:
    need("g++")
    project.write(name, "#include <pragmacc.h>\n#ifdef __PRAGMACC__\n#error\n#endif\nint x;\n")
    project.cc(mode, name)


def test_cxx_is_left_alone(project: Project) -> None:
    need("g++")
    project.mock_engine("exit 1")
    project.cc("-x", "c++", "-c", "lib/ramp.c")
    project.cc("g++", "-c", "lib/ramp.c")


def test_a_missing_compiler_is_named(project: Project) -> None:
    result = project.try_cc("-c", "lib/ramp.c", env={"PRAGMACC_CC": "no-such-cc"})
    assert result.returncode == 127
    assert result.stderr == "pragmacc: error: cannot run 'no-such-cc': No such file or directory\n"


@pytest.mark.parametrize("setting", ["gcc -DSLOPE=3", "env A=1 gcc '-DSLOPE=(1 + 2)'"])
def test_a_compiler_of_several_words(project: Project, setting: str) -> None:
    project.cc(*SOURCES, "-o", "app", env={"PRAGMACC_CC": setting})
    assert project.is_transformed(prints=1015)


def test_launcher_form(project: Project) -> None:
    wrapped = project.script("tools/site-compiler", 'exec gcc "$@"')
    for launcher in ("gcc", wrapped):
        project.cc(launcher, *SOURCES, "-o", "app", env={"PRAGMACC_CC": "false"})
        assert project.is_transformed()


def test_an_executable_input_is_no_launcher(project: Project) -> None:
    project.must("gcc", "-shared", "-fPIC", "lib/ramp.c", "-o", "libramp.so.1")
    project.cc("-fPIC", "-c", "lib/main.c")
    project.cc("./libramp.so.1", "-shared", "main.o", "-o", "libmain.so")


def install_as(project: Project, *names: str) -> Path:
    folder = project.root / "bin"
    folder.mkdir()
    for name in names:
        (folder / name).symlink_to(project.tool)
    project.env["PATH"] = f"{folder}:{os.environ['PATH']}"
    project.env["CCACHE_DIR"] = str(project.root / "cache")
    return folder


@pytest.mark.parametrize(
    "setting", ["", "gcc", "pragmacc", "pragmacc gcc", "ccache gcc", "./again", "./via-cc"]
)
def test_never_calls_itself(project: Project, setting: str) -> None:
    if "ccache" in setting:
        need("ccache")
    install_as(project, "cc", "gcc", "pragmacc")
    project.script("again", 'exec pragmacc "$@"')
    project.script("via-cc", 'exec cc "$@"')
    project.must("cc", "-O2", "-flto", *SOURCES, "-o", "app", env={"PRAGMACC_CC": setting})
    assert project.is_transformed()


def test_ahead_of_a_masquerading_ccache(project: Project) -> None:
    need("ccache")
    ours = install_as(project, "gcc")
    (project.root / "masks").mkdir()
    project.must("sh", "-c", 'ln -s "$(command -v ccache)" masks/gcc')
    project.must("gcc", "-c", *SOURCES, env={"PATH": f"{ours}:{project.root}/masks:{os.environ['PATH']}"})
    project.cc("main.o", "ramp.o", "-o", "app")
    assert project.is_transformed()


def test_no_other_compiler(project: Project) -> None:
    result = project.run("cc", "-c", "lib/main.c", env={"PATH": str(install_as(project, "cc", "gcc"))})
    assert result.returncode == 1
    assert "leads back to pragmacc" in result.stderr
