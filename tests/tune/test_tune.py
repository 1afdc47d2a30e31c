"""`pragmacc tune`, on a stand-in whose times are made up, and once on a real program."""

import configparser
import os
import shlex
import signal
from pathlib import Path

import pytest

from tests.runtime.tuning.tuned import SMALL
from tests.support.commands import Finished, attempt, run
from tests.support.paths import PRAGMACC

BUILD = "cp tuned-params.ini built.ini"
BEST = {"heat": {"time_tile": "16", "unroll": "4", "threads": "2"}, "fill": {"threads": "1"}}
DEFAULTS: dict[str, dict[str, str]] = {"heat": {}, "fill": {}}


def stand_in(quirk: str = "") -> str:
    script = shlex.quote(str(Path(__file__).with_name("stand_in.awk")))
    return f'awk -v quirk={quirk} -f {script} built.ini "$PRAGMACC_CRT"'


def tune(folder: Path, *options: str, build: str = BUILD, program: str = stand_in()) -> Finished:
    (folder / "temp").mkdir(exist_ok=True)
    line = ["--build", build, "--run", program, "--budget=1h", "--time", r"took (\S+) s", *options]
    finished = attempt(
        [PRAGMACC, "tune", *line], folder, {"OMP_NUM_THREADS": "4", "TMPDIR": str(folder / "temp")}
    )
    assert list((folder / "temp").iterdir()) == []
    return finished


def read_ini(path: Path) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(inline_comment_prefixes=";")
    parser.read(path)
    return {name: dict(parser[name]) for name in parser.sections()}


def chosen(folder: Path) -> dict[str, dict[str, str]]:
    variants = read_ini(folder / "tuned-params.ini")
    return {
        name: variants[f"{name} {keys['variant_id']}"] for name, keys in read_ini(folder / "crt.ini").items()
    }


def test_it_climbs_to_the_best_of_each_name_that_takes_time(tmp_path: Path) -> None:
    finished = tune(tmp_path)
    assert (finished.status, chosen(tmp_path)) == (0, BEST)
    assert "gain 2.70: a run takes 3.71 s, against 10 s with the defaults" in finished.stdout
    assert "heat takes 8 s, 80% of the profile" in finished.stderr
    assert "is the new best" in finished.stderr
    assert "fill: time_tile" not in finished.stderr
    variants = read_ini(tmp_path / "tuned-params.ini")
    assert (len(variants), variants["heat 0"], variants["fill 0"]) == (4, {}, {})
    assert (tmp_path / "built.ini").read_text() == (tmp_path / "tuned-params.ini").read_text()


def test_a_second_search_starts_from_the_first_and_changes_nothing(tmp_path: Path) -> None:
    tune(tmp_path)
    before = [(tmp_path / name).read_text() for name in ("tuned-params.ini", "crt.ini")]
    assert "heat takes 2.7 s" in tune(tmp_path).stderr
    assert [(tmp_path / name).read_text() for name in ("tuned-params.ini", "crt.ini")] == before


@pytest.mark.parametrize(
    ("quirk", "message"),
    [
        ("differs", 'heat: vectorsize=2 is rejected: line 2 of the output is "result 43", not "result 42"'),
        ("file", """heat: vectorsize=2 is rejected: line 1 of 'result.dat' is "1", not "0\""""),
        ("crashes", "heat: vectorsize=2 is rejected: it ended with status 1"),
        ("lucky", "heat: vectorsize=2 is not surely faster"),
    ],
)
def test_a_variant_that_only_seems_good_is_not_taken(tmp_path: Path, quirk: str, message: str) -> None:
    finished = tune(tmp_path, "--output", "result.dat", program=stand_in(quirk))
    assert (finished.status, chosen(tmp_path)) == (0, BEST)
    assert message in finished.stderr


@pytest.mark.parametrize(
    ("quirk", "message"), [("elsewhere", "slows the whole run"), ("unprofiled", "the whole run is slower")]
)
def test_it_never_leaves_the_program_slower(tmp_path: Path, quirk: str, message: str) -> None:
    finished = tune(tmp_path, program=stand_in(quirk))
    assert (finished.status, chosen(tmp_path)) == (0, DEFAULTS)
    assert message in finished.stderr
    assert "gain 1.00" in finished.stdout


def test_a_task_takes_no_credit_for_its_loops(tmp_path: Path) -> None:
    assert "whole: threads=1 takes" in tune(tmp_path, program=stand_in("task")).stderr
    assert chosen(tmp_path) == BEST | {"whole": {}}


def test_another_target_is_tried_on_the_groups_that_it_brings(tmp_path: Path) -> None:
    assert tune(tmp_path, "--targets=cuda").status == 0
    assert chosen(tmp_path) == {"heat+fill": {"target": "cuda", "block": "64,4"}}


def test_the_users_lines_stay_and_their_variants_compete(tmp_path: Path) -> None:
    params = b"; mine\r\n[blur 1]\r\nrows = 2\r\n[blur 4]\r\nrows = 8\r\n[idle 3]\r\ntile = 5"
    crt = b"[blur]\r\nvariant_id = 1 ; for now\r\n[idle]\r\nvariant_id = 3\r\n"
    (tmp_path / "tuned-params.ini").write_bytes(params)
    (tmp_path / "crt.ini").write_bytes(crt)
    finished = tune(tmp_path, program=stand_in("kernel"))
    assert chosen(tmp_path) == BEST | {"blur": {"rows": "8"}, "idle": {"tile": "5"}}
    assert "blur: rows=8 threads" not in finished.stderr
    assert (tmp_path / "tuned-params.ini").read_bytes().startswith(params + b"\r\n\r\n[heat 0]\r\n")
    assert (tmp_path / "crt.ini").read_bytes().startswith(crt.replace(b"= 1", b"= 4"))


def once_there_is_a_best(action: str) -> str:
    return f"if grep -qs 'variant_id = [1-9]' crt.ini; then {action}; fi; {stand_in()}"


def test_an_interrupt_keeps_the_best_so_far_and_stops_the_run(tmp_path: Path) -> None:
    finished = tune(tmp_path, program=once_there_is_a_best("echo $$ >pid; kill -INT $PPID; exec sleep 600"))
    assert finished.status == -signal.SIGINT
    assert chosen(tmp_path) == {"heat": {"time_tile": "8"}, "fill": {"threads": "1"}}
    assert len(read_ini(tmp_path / "tuned-params.ini")) == 4
    assert "interrupted" in finished.stderr
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_even_a_kill_loses_nothing(tmp_path: Path) -> None:
    killing = once_there_is_a_best('rm -r "$TMPDIR"/*; kill -KILL $PPID; exit')
    assert tune(tmp_path, program=killing).status == -signal.SIGKILL
    assert chosen(tmp_path)["heat"] == {"time_tile": "8"}
    tune(tmp_path)
    assert chosen(tmp_path) == BEST
    assert len(read_ini(tmp_path / "tuned-params.ini")) == 5


def test_the_budget_stops_a_run_that_never_ends(tmp_path: Path) -> None:
    finished = tune(tmp_path, "--budget=0.2", program="sleep 600")
    assert finished.status == 1
    assert "the budget of 0.2 s ended before the first run did" in finished.stderr


def test_make_is_made_to_compile_again(tmp_path: Path) -> None:
    (tmp_path / "Makefile").write_text(f"built.ini:\n\t{BUILD}\n")
    assert (tune(tmp_path, build="make").status, chosen(tmp_path)) == (0, BEST)


@pytest.mark.parametrize(
    ("build", "program", "message"),
    [
        ("echo no rule >&2; exit 2", stand_in(), "no rule\npragmacc: error: the build ended with status 2"),
        (
            BUILD,
            "echo no input >&2; exit 3",
            "no input\npragmacc: error: the run failed: it ended with status 3",
        ),
        (BUILD, "echo took 1 s", "nothing to tune"),
        (BUILD, "true", "no time that matches --time"),
        (BUILD, f"{stand_in()}; echo . >>log; wc -l <log", 'line 3 of the output is "2", not "1"; --ignore'),
        ("touch built.ini", stand_in(), "the program does not hold the variants"),
    ],
)
def test_failures_are_explained(tmp_path: Path, build: str, program: str, message: str) -> None:
    finished = tune(tmp_path, build=build, program=program)
    assert (finished.status, finished.stdout) == (1, "")
    assert message in finished.stderr
    assert all(keys == {} for keys in read_ini(tmp_path / "tuned-params.ini").values())


def test_lines_that_vary_can_be_ignored(tmp_path: Path) -> None:
    assert tune(tmp_path, "--ignore=^pid ", program=f"{stand_in()}; echo pid $$").status == 0
    assert chosen(tmp_path) == BEST


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--budget=soon", "takes a time such as"),
        ("--bugdet=1", "did you mean '--budget'?"),
        ("--ignore=(", "takes a regular expression"),
        ("--time=took", "needs parentheses"),
        ("--targets=gpu", "unknown target 'gpu'"),
        ("--crt=tuned-params.ini", "cannot hold both"),
        ("--crt=nowhere/crt.ini", "cannot write 'nowhere/crt.ini'"),
        ("--tuned-params=bad.ini", "bad.ini:1:6: error: expected ']'"),
        ("--output", "needs a value"),
    ],
)
def test_bad_options_stop_it_before_any_build(tmp_path: Path, option: str, message: str) -> None:
    (tmp_path / "bad.ini").write_text("[heat\n")
    finished = tune(tmp_path, option)
    assert (finished.status, {path.name for path in tmp_path.iterdir()}) == (1, {"bad.ini", "temp"})
    assert message in finished.stderr


def test_a_real_program(tmp_path: Path) -> None:
    """It may find any variant, or none; what it leaves must be what the program then runs."""
    (tmp_path / "main.c").write_text(SMALL)
    build = f"{shlex.quote(str(PRAGMACC))} main.c -o app"
    variables = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
    finished = run(
        [PRAGMACC, "tune", "--build", build, "--run", "./app", "--budget=200"], tmp_path, variables
    )
    assert "fill: threads=1 takes" in finished.stderr
    assert "0 variants rejected" in finished.stdout
    after = run(["./app"], tmp_path, variables | {"PRAGMACC_PROFILE": "profile.csv"})
    assert (after.stdout, after.stderr) == ("started\n38.5\n", "")
    variant = read_ini(tmp_path / "crt.ini")["fill"]["variant_id"]
    assert f"\nfill,{variant}," in (tmp_path / "profile.csv").read_text()
