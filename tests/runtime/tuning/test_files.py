"""The two .ini files: where they are found, what is said of bad ones, and what depends on them."""

from pathlib import Path

import pytest

from tests.runtime.tuning.tuned import OPTION, SMALL, TunedProgram
from tests.support.commands import attempt, run
from tests.support.outputs import diagnostics
from tests.support.paths import PRAGMACC


@pytest.mark.parametrize(
    ("params", "place", "text"),
    [
        ("[fill 0]\n  thraeds = 2\n", (2, 3), "unknown key 'thraeds'"),
        ("[fill 0]\nthreads = 0\n", (2, 11), "'threads' takes a whole number from 1 to 4096, not '0'"),
        ("[fill 0]\nunroll = 99999999999999999999\n", (2, 10), "'unroll' takes a whole number"),
        ("[fill 0]\ntile = 1, 2, 3, 4\n", (2, 8), "up to three comma-separated"),
        ("[fill 0]\nblock = 32 4\n", (2, 9), "up to three comma-separated"),
        ("[fill 0]\nvectorsize = 3\n", (2, 14), "a power of two"),
        ("[fill 0]\ntarget = gpu\n", (2, 10), "unknown target 'gpu'"),
        ("[fill 0]\nthreads =\n", (2, 10), "needs a value"),
        ("[fill 0]\nthreads\n", (2, 1), "expected 'key = value'"),
        ("[fill 0]\ntile = 2\nTILE = 3\n", (3, 1), "set twice"),
        ("[fill 0]\n\n[fill 00]\n", (3, 1), "'fill' has two variants 0"),
        ("[fill]\nthreads = 2\n", (1, 1), "as in '[fill 0]'"),
        ("[fill -1]\n", (1, 1), "not '-1'"),
        ("[fill 0\n", (1, 8), "expected ']'"),
        ("threads = 2\n", (1, 1), "before any section"),
        ("[\0f\0", (1, 2), "UTF-16"),
        (f"[fill 0]\ntile = {'1' * 300}\n", (2, 1), "at most"),
    ],
)
def test_bad_variants_are_refused_in_place(
    tmp_path: Path, params: str, place: tuple[int, int], text: str
) -> None:
    TunedProgram(tmp_path, SMALL, params)
    finished = attempt([PRAGMACC, OPTION, "-c", "main.c"], tmp_path)
    (error,) = (found for found in diagnostics(finished.stderr) if found.severity == "error")
    assert (finished.status, error.file, (error.line, error.column)) == (1, "params.ini", place)
    assert text in error.text
    assert not (tmp_path / "main.o").exists()


def test_a_missing_file_stops_a_rewrite(tmp_path: Path) -> None:
    (tmp_path / "main.c").write_text(SMALL)
    finished = attempt([PRAGMACC, "rewrite", "--tuned-params=none.ini", "main.c"], tmp_path)
    assert (finished.status, (tmp_path / "main.c").read_text()) == (1, SMALL)
    assert "cannot read the tuned parameters 'none.ini'" in finished.stderr


def test_a_rewritten_file_is_stale_once_its_variants_change(tmp_path: Path) -> None:
    TunedProgram(tmp_path, SMALL, "[fill 0]\n")
    rewrite: list[str | Path] = [PRAGMACC, "rewrite", "--tuned-params=params.ini", "main.c"]
    run(rewrite, tmp_path)
    run([*rewrite, "--check"], tmp_path)
    (tmp_path / "params.ini").write_text("[fill 0]\nthreads = 2\n")
    assert attempt([*rewrite, "--check"], tmp_path).status == 1


@pytest.mark.parametrize(
    ("source", "params", "warning"),
    [
        (SMALL, "[fil 0]\n", "nothing in 'main.c' is named 'fil'; did you mean 'fill'?"),
        (SMALL.replace("main", "part"), "[other 0]\nits_own_key = x\n", None),
        (SMALL.replace("main", "part").replace(" name(fill)", ""), "[part:4 0]\n", "did you mean 'part:6'?"),
        (SMALL.replace("main", "part"), "[fill+more 0]\n", "did you mean 'fill'?"),
    ],
    ids=["whole program", "another file's", "moved line", "no such group"],
)
def test_names_that_match_nothing(tmp_path: Path, source: str, params: str, warning: str | None) -> None:
    TunedProgram(tmp_path, source, params)
    found = diagnostics(run([PRAGMACC, "explain", "--tuned-params=params.ini", "main.c"], tmp_path).stderr)
    assert [warning in each.text for each in found] == [True] if warning else found == []


def test_explain_lists_the_variants(tmp_path: Path) -> None:
    TunedProgram(tmp_path, SMALL, "[fill 4]\nthreads = 2\nunroll = 4\n[fill 1]\n")
    text = run([PRAGMACC, "explain", "--tuned-params=params.ini", "main.c"], tmp_path).stdout
    assert "variant   1: defaults\n  variant   4: threads=2 unroll=4\n" in text


@pytest.mark.parametrize(
    ("flags", "file"),
    [
        ("-c -MD", "main.d"),
        ("-c -MMD -MP -o out.o", "out.d"),
        ("-c -MMD -MT one -MF named.d", "named.d"),
        ("-c -Wp,-MMD,named.d", "named.d"),
        ("-MMD -o app", "app.d"),
        ("-MMD", "*main.d"),
    ],
)
def test_the_variants_are_a_dependency(tmp_path: Path, compiler: str, flags: str, file: str) -> None:
    (tmp_path / "main.c").write_text(SMALL)
    (tmp_path / "my $params.ini").write_text("[fill 0]\n")
    run([PRAGMACC, compiler, "--pragmacc-tuned-params=my $params.ini", "main.c", *flags.split()], tmp_path)
    (written,) = tmp_path.glob(file)
    first, *others = written.read_text().replace("\\\n", "").splitlines()
    assert " main.c " in first
    assert first.endswith(" my\\ $$params.ini")
    assert ("my\\ $$params.ini:" in others) == ("-MP" in flags)


@pytest.fixture(scope="module")
def built(tmp_path_factory: pytest.TempPathFactory) -> TunedProgram:
    program = TunedProgram(tmp_path_factory.mktemp("built"), SMALL, "[fill 7]\n[fill 3]\n[fill 12]\n")
    program.build()
    return program


@pytest.mark.parametrize(
    ("crt", "variant"),
    [
        ("", "3"),
        ("variant_id = 12", "12"),
        ("[DEFAULT]\nvariant_id: 7\n", "7"),
        ("variant_id = 12\n[fill]\nvariant_id = 7\n", "7"),
        ("\ufeff; mine\r\n  [ fill ]  # this\r\n\tVariant_ID='012' ; that\r\n", "12"),
    ],
)
def test_choices(built: TunedProgram, crt: str, variant: str) -> None:
    built.choose(crt)
    assert [row["variant"] for row in built.rows()[1]] == [variant]


def test_the_variable_comes_first_then_the_folder_then_the_programs(
    built: TunedProgram, tmp_path: Path
) -> None:
    def variant(**variables: str) -> str:
        run([built.folder / "fast"], tmp_path, {"PRAGMACC_PROFILE": "p.csv", **variables})
        return (tmp_path / "p.csv").read_text().splitlines()[1].split(",")[1]

    (built.folder / "crt.ini").unlink(missing_ok=True)
    assert variant() == "3"
    built.choose("variant_id = 7")
    assert variant() == "7"
    (tmp_path / "crt.ini").write_text("variant_id = 12")
    assert variant() == "12"
    (tmp_path / "other.ini").write_text("variant_id = 3")
    assert variant(PRAGMACC_CRT="other.ini") == "3"


@pytest.mark.parametrize(
    ("crt", "message"),
    [
        ("\n[fill]\nvariant_id = 4\n", "crt.ini:3: error: 'fill' has no variant 4; it has 3, 7, 12"),
        ("variant = 3\n", "crt.ini:1: error: unknown key 'variant'; the only key is variant_id"),
        ("variant_id = %s\n", "crt.ini:1: error: a variant id is a whole number or 'auto', not '%s'"),
        ("variant_id = 3\r\nvariant_id = 7\r\n", "crt.ini:2: error: 'variant_id' is set twice"),
        ("[fill 3]\n", "crt.ini:1: error: expected one name, as in '[blur]', not '[fill 3]'"),
        ("[fill\n", "crt.ini:1: error: expected ']' after '[fill'"),
        ("3\n", "crt.ini:1: error: expected 'variant_id = N' or '[name]', not '3'"),
    ],
)
def test_a_bad_choice_stops_the_program_before_it_starts(built: TunedProgram, crt: str, message: str) -> None:
    built.choose(crt)
    finished = built.attempt()
    assert (finished.status, finished.stdout, finished.stderr) == (1, "", message + "\n")


def test_choices_that_match_nothing(built: TunedProgram) -> None:
    built.choose("variant_id = 4\n")
    finished = built.attempt()
    assert (finished.status, finished.stderr) == (1, "crt.ini:1: error: this program has no variant 4\n")
    built.choose("[fil]\nvariant_id = 3\n")
    finished = built.attempt()
    assert (finished.status, finished.stderr) == (
        0,
        "crt.ini:2: warning: this program has no variants of 'fil'\n",
    )


@pytest.mark.parametrize("path", ["none.ini", "."])
def test_a_named_file_must_be_readable(built: TunedProgram, path: str) -> None:
    finished = built.attempt(PRAGMACC_CRT=path)
    assert (finished.status, finished.stdout) == (1, "")
    assert finished.stderr.startswith(f"pragmacc: PRAGMACC_CRT: cannot read '{path}': ")
