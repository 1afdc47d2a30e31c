"""port annotates what takes the time, checks the results, and leaves the sources whole whatever happens."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.port.model import FILES, RUN, port, sources_in, write_model
from tests.support.commands import attempt, run
from tests.support.paths import PRAGMACC

CMAKE = "cmake_minimum_required(VERSION 3.16)\nproject(m C)\nadd_executable(model main.c relax.c shape.c)\n"
MESON = "project('m', 'c')\nexecutable('model', 'main.c', 'relax.c', 'shape.c', link_args: '-lm')\n"
AUTOCONF = "AC_INIT([m], [1])\nAC_PROG_CC\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n"
DRIVER = 'extern "C" int solve(void);\nint main() { return solve(); }\n'
OBJECTS = "cc -O2 -Dmain=solve -c *.c"
# More files, a command that configures beforehand, and the build.
SYSTEMS = {
    "cmake": (
        {"CMakeLists_txt": CMAKE + "target_link_libraries(model m)\n"},
        "cmake -G Ninja -B out -DCMAKE_BUILD_TYPE=Release && ninja -C out",
        "ninja -C out && cp out/model .",
    ),
    "meson": ({"meson_build": MESON}, "meson setup out", "ninja -C out && cp out/model ."),
    "autoconf": (
        {"configure_ac": AUTOCONF, "Makefile_in": "CC = @CC@\n" + FILES["Makefile"]},
        "autoconf",
        "./configure && make",
    ),
    "c++ driver": ({"driver_cc": DRIVER}, "true", f"{OBJECTS} && g++ driver.cc *.o -o model"),
    "fortran driver": (
        {"driver_f90": "call solve()\nend\n"},
        "true",
        f"{OBJECTS.replace('solve', 'solve_')} && gfortran driver.f90 *.o -o model",
    ),
}


def pragmas_in(folder: Path) -> list[str]:
    texts = sorted(sources_in(folder).items())
    return [
        f"{name} {line}" for name, text in texts for line in text.decode().splitlines() if "#pragma" in line
    ]


def test_it_annotates_only_what_takes_time(tmp_path: Path) -> None:
    write_model(tmp_path)
    run(["make"], tmp_path)
    done = port(tmp_path, "--apply", "--save-profile", "samples.txt")
    assert done.status == 0, str(done)
    assert pragmas_in(tmp_path) == [
        'grid.h #pragma amt routine("shape.c")',
        'grid.h #pragma amt routine("relax.c")',
        "relax.c #pragma amt stencil",
    ]
    assert "times as fast" in done.stdout and "unchanged in 2 lines; 1 more vary" in done.stdout
    assert "main.c:12:3 in main: main.c:13:13: 'chain' carries a value" in done.stdout
    assert b"PRAGMACC_FORCE" in (tmp_path / "model").read_bytes()
    run(["sed", "-i", "/#pragma/d", "grid.h", "relax.c"], tmp_path)
    ranked = run([PRAGMACC, "suggest", "--profile", "samples.txt", *tmp_path.glob("*.c")], tmp_path).stdout
    shares = [float(line.split("%")[0]) for line in ranked.splitlines() if "% " in line]
    assert len(shares) == 3 and shares == sorted(shares, reverse=True) and "relax.c:8" not in ranked


def test_without_apply_nothing_changes(tmp_path: Path) -> None:
    before = write_model(tmp_path, relax_c="\ufeff" + FILES["relax.c"].replace("\n", "\r\n"))
    done = port(tmp_path, "--report", "report.html")
    assert done.status == 0 and "--apply inserts the pragmas" in done.stdout, str(done)
    assert sources_in(tmp_path) == before
    assert b"PRAGMACC_FORCE" not in (tmp_path / "model").read_bytes()
    page = (tmp_path / "report.html").read_text()
    assert "<script" not in page and "#pragma amt stencil" in page and "Remedy: compute the value" in page


@pytest.mark.share(2)
@pytest.mark.parametrize("system", SYSTEMS)
def test_it_works_under_other_builds(system: str, tmp_path: Path) -> None:
    files, configure, build = SYSTEMS[system]
    write_model(tmp_path, **files)
    run(["sh", "-c", configure], tmp_path)
    done = port(tmp_path, "--apply", build=build)
    assert done.status == 0 and "relax.c #pragma amt stencil" in pragmas_in(tmp_path), str(done)
    assert ("pragmacc libs" in done.stdout) == ("driver" in system)


@pytest.mark.parametrize(
    "judge", [["--output", "result"], ["--check", "grep -qx 0 result"]], ids=["file", "command"]
)
def test_the_pragma_at_fault_is_named_and_left_out(judge: list[str], tmp_path: Path) -> None:
    second = FILES["relax.c"].split("\n\n")[0].replace("relax", "other")
    write_model(
        tmp_path,
        other_c=second,
        main_c="void other(double *, const double *);\n"
        + FILES["main.c"].replace("relax(u, v)", "other(u, v)"),
        Makefile=FILES["Makefile"].replace("shape.o", "shape.o other.o"),
    )
    done = port(tmp_path, "--apply", *judge, run=f"grep -c stencil other.c >result; {RUN}")
    assert done.status == 0 and "Left out: other.c:3:3; with it, " in done.stdout, str(done)
    assert [each.split()[0] for each in pragmas_in(tmp_path) if "stencil" in each] == ["relax.c"]


def test_pragmas_that_gain_nothing_go_again(tmp_path: Path) -> None:
    before = write_model(tmp_path)
    done = port(tmp_path, "--apply", run="./model && if grep -q PRAGMACC_FORCE model; then sleep 1.5; fi")
    assert done.status == 0 and "no pragma paid" in done.stdout, str(done)
    assert sources_in(tmp_path) == before


@pytest.mark.parametrize(
    ("build", "command", "message"),
    [
        ("echo own words; exit 3", RUN, "own words\npragmacc: error: the build ended with status 3"),
        ("make", "echo own words; exit 4", "own words\npragmacc: error: without any pragma, the run ended"),
        ("true", RUN, "the build compiled no C file"),
        ("make", "true", "showed no time in code that the build made"),
        ("make", "./model; ! grep -c PRAGMACC_FORCE model", "error: even with no new pragma"),
    ],
    ids=["build", "run", "no source", "no samples", "always"],
)
def test_a_failure_is_shown_and_changes_nothing(
    build: str, command: str, message: str, tmp_path: Path
) -> None:
    annotated = FILES["main.c"].replace(
        "  for (int t", "#pragma amt map\nfor (int i = 0; i < N; i++) u[i] = i;\nfor (int t"
    )
    before = write_model(tmp_path, main_c=annotated)
    done = port(tmp_path, "--apply", build=build, run=command)
    assert done.status == 1 and message in done.stderr, str(done)
    assert sources_in(tmp_path) == before


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_changes_nothing(ending: signal.Signals, tmp_path: Path) -> None:
    before = write_model(tmp_path)
    (tmp_path / "tmp").mkdir()
    build = "if grep -q pragma relax.c; then touch ready; exec sleep 20 >/dev/null 2>&1; fi; make"
    with subprocess.Popen(
        [PRAGMACC, "port", "--apply", "--build", build, "--run", "./model"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (tmp_path / "ready").exists() and process.poll() is None:
            time.sleep(0.05)
        assert sources_in(tmp_path) != before
        process.send_signal(ending)
        process.communicate()
    assert process.returncode == -ending
    assert sources_in(tmp_path) == before and not list((tmp_path / "tmp").iterdir())


def test_an_edit_made_meanwhile_is_kept(tmp_path: Path) -> None:
    before = write_model(tmp_path)
    done = port(tmp_path, build="if grep -q pragma relax.c; then echo '/* mine */' >>relax.c; fi; make")
    assert done.status == 1 and "relax.c' was edited while port ran" in done.stderr, str(done)
    after = sources_in(tmp_path)
    assert after["relax.c"].endswith(b"/* mine */\n") and after["grid.h"] == before["grid.h"]


def test_it_keeps_to_its_budget(tmp_path: Path) -> None:
    before = write_model(tmp_path)
    done = port(tmp_path, "--budget", "2", run="sleep 1000")
    assert done.status == 1 and "--budget" in done.stderr and sources_in(tmp_path) == before, str(done)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--run", "x"], "'--build' is missing"),
        (["--aply"], "did you mean '--apply'?"),
        (["--report", "nowhere/report.html"], "cannot write 'nowhere/report.html'"),
    ],
)
def test_a_bad_line_is_an_error(words: list[str], message: str, tmp_path: Path) -> None:
    done = attempt([PRAGMACC, "port", *words], tmp_path)
    assert done.status == 1 and message in done.stderr, str(done)
