"""A failing engine, compiler or disk. The engine here is a shell script."""

import signal
import subprocess
import time

import pytest

from tests.wrapper.project import ANNOTATED, SOURCES, Project, need

BAD_CODE = "echo 'int generated_nonsense = ;' | edit"
HARMLESS_EDIT = "grep -v pragma lib/ramp.c | edit"
FAILURES = [
    ("kill -KILL $$", "the engine was killed"),
    ("exit 9", "the engine ended with status 9"),
    (BAD_CODE, "the generated code did not compile"),
]


@pytest.mark.usefixtures("compiler")
@pytest.mark.parametrize(("engine", "reason"), FAILURES)
def test_the_loops_are_kept(project: Project, engine: str, reason: str) -> None:
    project.mock_engine(engine)
    result = project.cc("-Wall", "-Werror", *SOURCES, "-o", "app", "-lm")
    assert result.stderr.startswith("lib/ramp.c:6:1: warning: the loops of 'lib/ramp.c' are kept")
    assert reason in result.stderr
    assert result.stderr.count("\n") == 1
    assert not project.is_transformed()


@pytest.mark.parametrize(("engine", "reason"), FAILURES)
def test_strict_makes_it_an_error(project: Project, engine: str, reason: str) -> None:
    project.mock_engine(engine)
    project.write("ramp.o", "stale")
    result = project.try_cc("--pragmacc-strict", "-c", "lib/ramp.c")
    assert result.returncode == 1
    assert reason in result.stderr
    assert ("generated_nonsense" in result.stderr) == (engine == BAD_CODE)
    assert not project.has("ramp.o")


@pytest.mark.parametrize(("engine", "reason"), FAILURES)
def test_an_extend_region_is_never_compiled_as_written(project: Project, engine: str, reason: str) -> None:
    project.mock_engine(engine)
    project.write("region.c", ANNOTATED.replace("amt map", "sir vertical_region extend"))
    result = project.try_cc("-Ilib", "-c", "region.c")
    assert result.returncode == 1
    assert reason in result.stderr
    assert not project.has("region.o")


def test_standard_input_can_be_read_again(project: Project) -> None:
    project.mock_engine(BAD_CODE)
    project.cc("-Ilib", "-MMD", "lib/main.c", "-x", "c", "-", "-o", "app", stdin=ANNOTATED)
    assert not project.is_transformed()


def test_the_users_error_is_shown_alone(project: Project) -> None:
    project.mock_engine(BAD_CODE)
    project.write("lib/ramp.c", ANNOTATED + "int mine = ;\n")
    assert project.try_cc("-c", "lib/ramp.c").stderr == project.run("gcc", "-c", "lib/ramp.c").stderr


@pytest.mark.usefixtures("compiler")
@pytest.mark.parametrize(
    "line", ["-o app", "lib/main.c -lno-such-library", "-c -o absent/ramp.o", "-S -o /dev/full"]
)
def test_other_failures_are_not_blamed_on_the_edit(project: Project, line: str) -> None:
    project.mock_engine(HARMLESS_EDIT)
    result = project.try_cc("-Ilib", "-Werror", "lib/ramp.c", *line.split())
    assert result.returncode != 0
    assert result.stderr
    assert "generated code" not in result.stderr


def test_a_refusal_never_removes_a_source(project: Project) -> None:
    project.mock_engine("exit 1")
    assert project.try_cc("-c", "lib/ramp.c", "-o", "lib/ramp.c").returncode == 1
    assert project.has("lib/ramp.c")


def test_a_missing_temporary_folder(project: Project) -> None:
    project.mock_engine(HARMLESS_EDIT)
    assert not project.cc("-Ilib", "-c", "lib/ramp.c", env={"TMPDIR": str(project.root / "absent")}).stderr


def test_an_impossible_keep_folder(project: Project) -> None:
    project.mock_engine(HARMLESS_EDIT)
    result = project.try_cc("--pragmacc-keep=lib/main.c/kept", "-Ilib", "-c", "lib/ramp.c")
    assert result.returncode == 1
    assert "cannot keep the generated code" in result.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("stage", ["engine", "compiler"])
def test_a_signal_cleans_up_and_ends_it(project: Project, ending: signal.Signals, stage: str) -> None:
    hang = "touch started; exec sleep 60"
    project.mock_engine(hang if stage == "engine" else HARMLESS_EDIT)
    slow = project.script("slow-cc", f'[ "$1" = -dumpmachine ] && exec gcc "$1"\n{hang}')
    line = ["env", "--default-signal", str(project.tool), str(slow), "-c", "lib/ramp.c"]
    with subprocess.Popen(line, cwd=project.root, env=project.env) as process:
        while not project.has("started") and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(ending)
        assert process.wait(timeout=20) == -ending


def test_ends_by_the_compilers_signal(project: Project) -> None:
    project.mock_engine(HARMLESS_EDIT)
    doomed = project.script("doomed-cc", '[ "$1" = -dumpmachine ] && exec gcc "$1"\nkill -KILL $$')
    assert project.try_cc(doomed, "-c", "lib/ramp.c").returncode == -signal.SIGKILL


@pytest.mark.parametrize(
    "line", ["gcc -m32", "gcc -nostdlib", "clang-19 --target=riscv64-linux-gnu", "./cross-cc"]
)
def test_other_platforms_get_the_original(project: Project, line: str) -> None:
    project.mock_engine("exit 1")
    project.script("cross-cc", '[ "$1" = -dumpmachine ] && echo avr && exit\nexec gcc "$@"')
    words = [*line.split(), "-S", "lib/ramp.c"]
    if "clang" in line:
        need(words[0])
    if project.run(*words).returncode:
        pytest.skip("the compiler lacks this target")
    plain = project.read("ramp.s")
    assert "warning: the loops of 'lib/ramp.c' are kept" in project.cc(*words).stderr
    assert project.read("ramp.s") == plain
    assert project.try_cc(*words, "--pragmacc-strict").returncode == 1


@pytest.mark.parametrize("flag", ["-m32", "-nostdlib", "-r", "--target=avr"])
def test_other_links_get_no_runtime(project: Project, flag: str) -> None:
    echo = project.script("echo-cc", '[ "$1" = -dumpmachine ] && exec gcc "$1"\necho "$@"')
    assert project.cc(echo, flag, "main.o").stdout == f"{flag} main.o\n"
