"""`extend` and deferred arrays get their meaning or an error, however the source reaches the compiler."""

import pytest

from tests.wrapper.project import ANNOTATED, Project, Result
from tests.wrapper.test_precompiled import INLINE, INLINE_MAIN

PROGRAM = '#include "near.h"\n' + INLINE + INLINE_MAIN
PRAGMA = "#pragma sir vertical_region extend"
REGION = PROGRAM.replace("__dace_defer", "1000").replace("dace_write_size(list, n)", "list_size[0] = n")

HIDDEN_REGIONS = {
    "continued": ("#pragma sir vertical_\\\nregion \\\n ext\\\nend", ""),
    "comment": ("#pragma sir vertical_region /* a\nb */ extend", ""),
    "trigraph": ("??=pragma sir vertical_region ex??/\ntend", "-trigraphs"),
    "macro": ("#define Q(x) _Pragma(#x)\n#define P(x) Q(x)\nP(sir vertical_region HOW)", "-DHOW=extend"),
    "pasted": ("#define Q(x) _Pragma(#x)\n#define P(x) Q(x##r vertical##_region ex##tend)\nP(si)", ""),
}


@pytest.fixture(autouse=True)
def _sources(project: Project) -> None:
    project.write("src/near.h", "#include <pragmacc.h>\n")
    project.write("src/main.c", PROGRAM)


def shell(project: Project, script: str) -> Result:
    return project.run("bash", "-c", script, env={"P": str(project.tool)})


def is_refused(project: Project, result: Result, word: str) -> bool:
    return result.returncode == 1 and word in result.stderr and not project.has("app")


STREAMS = {
    "named-pipe": "mkfifo src/pipe.c; cat src/main.c >src/pipe.c & $P -MD src/pipe.c -o app",
    "substitution": "$P -Isrc -x c <(cat src/main.c) -o app",
    "dev-stdin": "cat src/main.c | $P -Isrc -x c /dev/stdin -o app",
    "redirected": "$P -Isrc -x c /dev/stdin -o app <src/main.c",
    "dash": "cat src/main.c | $P -Isrc -x c - -o app",
    "included": "$P -Isrc -include <(cat src/main.c) -x c /dev/null -o app",
    "system-header": "echo '#include <main.c>' >src/outer.h; echo '#include <outer.h>' >a.c; "
    "$P -isystem src a.c -o app",
    "after-options": "$P -o app -- src/main.c",
}


@pytest.mark.parametrize("script", STREAMS.values(), ids=STREAMS)
def test_any_input_is_transformed(project: Project, script: str) -> None:
    result = shell(project, script)
    assert (result.returncode, result.stderr) == (0, "")
    assert project.must("./app").stdout == "1010\n"


@pytest.mark.parametrize("script", STREAMS.values(), ids=STREAMS)
def test_any_input_is_refused_if_the_engine_fails(project: Project, script: str) -> None:
    project.mock_engine("exit 9")
    assert is_refused(project, shell(project, script), "cannot be transformed")


@pytest.mark.parametrize("text", [ANNOTATED, "int plain;\n"], ids=["kept", "plain"])
def test_a_named_pipe_reaches_the_compiler(project: Project, text: str) -> None:
    project.mock_engine("exit 9")
    project.write("text", text)
    assert shell(project, "mkfifo lib/pipe.c; cat text >lib/pipe.c & $P -c lib/pipe.c").returncode == 0
    assert len(project.must("nm", "pipe.o").stdout.splitlines()) == 1


def test_a_header_that_is_a_named_pipe_is_reported(project: Project) -> None:
    project.write("a.c", '#include "pipe.h"\n')
    result = shell(project, "mkfifo pipe.h; echo 'int plain;' >pipe.h & $P -c a.c")
    assert result.returncode == 0 and "'pipe.h' can be read only once" in result.stderr


@pytest.mark.parametrize(("pragma", "flags"), HIDDEN_REGIONS.values(), ids=HIDDEN_REGIONS)
def test_a_fallback_sees_through_the_preprocessor(project: Project, pragma: str, flags: str) -> None:
    project.write("src/main.c", REGION.replace(PRAGMA, pragma))
    line = (*flags.split(), "src/main.c", "-o", "app")
    result = project.try_cc(*line)
    assert is_refused(project, result, "extend") or project.must("./app").stdout == "1010\n"
    project.mock_engine("exit 9")
    assert is_refused(project, project.try_cc(*line), "'extend' region")


def test_a_fallback_sees_an_array_after_a_pragma_and_no_inactive_region(project: Project) -> None:
    project.mock_engine("exit 9")
    array = "#include <pragmacc.h>\nint a[__dace_defer];\nsize_t a_size[1];\n"
    project.write("lib/ramp.c", f"{ANNOTATED}#ifdef ARRAY\n{array}#elif 0\n{PRAGMA}\n#endif\n")
    assert "warning" in project.cc("-c", "lib/ramp.c").stderr
    assert is_refused(project, project.try_cc("-DARRAY", "-c", "lib/ramp.c", "-o", "app"), "deferred")


@pytest.mark.parametrize(("text", "word"), [(REGION, "extend"), (PROGRAM.replace(PRAGMA, ""), "deferred")])
def test_a_preprocessed_source_is_refused(project: Project, text: str, word: str) -> None:
    project.write("src/main.c", text)
    project.cc("-E", "src/main.c", "-o", "main.i")
    assert is_refused(project, project.try_cc("main.i", "-o", "app"), word)


def test_a_region_in_cxx_is_refused(project: Project) -> None:
    project.write("src/main.c", REGION)
    assert is_refused(
        project, project.try_cc("-x", "c++", "-c", "src/main.c", "-o", "app"), "not compiled as C"
    )


def test_a_source_that_only_the_engine_cannot_read(project: Project) -> None:
    project.write("src/near.h", "#include <pragmacc.h>\n#ifdef __PRAGMACC__\n#error no\n#endif\n")
    assert is_refused(project, project.try_cc("src/main.c", "-o", "app"), "cannot be transformed")


def test_a_fallback_is_refused_where_data_may_be_away(project: Project) -> None:
    project.mock_engine("exit 9")
    assert is_refused(
        project, project.try_cc("--pragmacc-target=cuda", "-c", "lib/ramp.c", "-o", "app"), "fetch"
    )
