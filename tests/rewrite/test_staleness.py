"""After an edit, or under other flags, a plain build runs the original loop or stops with advice."""

import random
import re
import shutil

import pytest

from tests.rewrite.edits import BLOCK, PARTS, change_own_text, make_edit, numbered, write_program
from tests.support.commands import SAME_BITS
from tests.support.outputs import take_profile
from tests.wrapper.project import ANNOTATED, SOURCES, Project, need

RAMP = "lib/ramp.c"
ADVICE = re.compile(r"run .?pragmacc rewrite.? again")
FORCED = {"PRAGMACC_FORCE": "1", "PRAGMACC_PROFILE": "profile.csv", "OMP_WAIT_POLICY": "passive"}
# The one part whose generated code may print other bits than the plain build.
EXACT_PARTS = [name for name in PARTS if name != "clause"]
OTHER_MEANINGS = [
    *["-fwrapv", "-fno-strict-overflow", "-fshort-enums", "-funsigned-bitfields", "-fpack-struct"],
    *["-fsingle-precision-constant", "-ffast-math", "-ffinite-math-only", "-freciprocal-math"],
    *["-frounding-math", "-fshort-wchar"],
]
SAME_MEANINGS = ["-fno-strict-aliasing", "-fno-builtin", "-fno-math-errno", "-std=c99", "-funsigned-char"]


def build_line(folder: str, *flags: str, compiler: str = "gcc") -> list[str]:
    words = [*SAME_BITS, "-fopenmp", f"-I{folder}/inc", *flags, f"{folder}/src/main.c"]
    return [compiler, *words, "-o", "app", "-lm"]


def fast_parts(project: Project, *flags: str, compiler: str = "gcc") -> set[str]:
    """Compares the two trees' output, and names the parts that ran generated code."""
    project.must(*build_line("plain", *flags, compiler=compiler))
    wanted = project.must("./app").stdout
    project.must(*build_line("fast", *flags, compiler=compiler))
    assert project.must("./app", env=FORCED).stdout == wanted
    tasks = " ".join(row.task for row in take_profile(project.root / "profile.csv"))
    return {name for name in PARTS if numbered("part@", name) in tasks}


def rewrite_parts(project: Project, names: list[str]) -> None:
    for folder in ("plain", "fast"):
        write_program(project, folder, names)
    project.cc("rewrite", "--strict", "fast/src/main.c", "--", "-Ifast/inc")


def edit(project: Project, name: str, old: str, new: str) -> None:
    pieces = BLOCK.split(project.read(name).decode())
    assert any(old in piece for piece in pieces[::2])
    pieces[::2] = [piece.replace(old, new) for piece in pieces[::2]]
    project.write(name, "".join(pieces))


def test_every_kind_of_edit(project: Project) -> None:
    rewrite_parts(project, list(PARTS))
    for name in PARTS.keys() - {"untouched"}:
        make_edit(project, "plain", name)
        make_edit(project, "fast", name)
    assert fast_parts(project) == {"untouched"}


def test_harmless_edits_keep_the_generated_code(project: Project) -> None:
    rewrite_parts(project, EXACT_PARTS)
    harmless = {
        "; ": "; /* a 'note' { */\t",
        r"\) \{": ") // }\n  {",
        r" \* ": "*",
        "#pragma amt map ": "#  pragma amt \\\\\n map ",
        r"0\.75": "0.5",
        "#define SCALE 3": "#include <stdlib.h>\n#define SCALE 4",
        r"int main\(": "double more;\nint twice(int i) { return 2 * i; }\nint main(",
        "#pragma once\n": "#pragma once\nint declared(void);\n",
    }
    for pattern, new in harmless.items():
        assert change_own_text(project, "plain", pattern, new)
        assert change_own_text(project, "fast", pattern, new)
    for path in (project.root / "fast").rglob("*.[ch]"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert fast_parts(project, compiler="clang-19") == set(EXACT_PARTS)


def change_a_number(project: Project, chance: random.Random) -> None:
    """Any one-digit operand after a sign, wherever it is. Subscripts stay in range."""
    texts = "".join(path.read_text() for path in sorted((project.root / "plain").rglob("*.[ch]")))
    if places := re.findall(r"\d\d\d\W[^\n]*?[^n] [-+*/] (?=[1-8][;.)])", texts):
        place = chance.choice(places)
        for folder in ("plain", "fast"):
            assert change_own_text(project, folder, f"({re.escape(place)})[1-8]", r"\g<1>9")


@pytest.mark.share(4)
@pytest.mark.parametrize("seed", range(8))
def test_random_edits_and_flags(project: Project, seed: int) -> None:
    chance = random.Random(seed)
    names = chance.sample(EXACT_PARTS, 8)
    rewrite_parts(project, names)
    edited = chance.sample(names, chance.randrange(1, 4))
    for name in edited:
        make_edit(project, "plain", name)
        make_edit(project, "fast", name)
    level, compiler = chance.choice(["-O0", "-O1"]), chance.choice(["gcc", "clang-19"])
    assert fast_parts(project, level, chance.choice(SAME_MEANINGS), compiler=compiler) == {*names} - {*edited}
    change_a_number(project, chance)
    flags = chance.choice([[], [chance.choice(OTHER_MEANINGS)]])
    assert fast_parts(project, *flags) <= (set() if flags else {*names} - {*edited})


def is_fast(project: Project, *line: str, prints: int = 1010) -> bool:
    project.must(*line, "-o", "app")
    return project.is_transformed(prints=prints)


@pytest.mark.share(3)
@pytest.mark.parametrize("flag", OTHER_MEANINGS)
def test_a_flag_that_changes_the_meaning(project: Project, flag: str) -> None:
    project.cc("rewrite", RAMP)
    assert not is_fast(project, "gcc", flag, *SOURCES)


@pytest.mark.share(3)
@pytest.mark.parametrize("flag", ["-fwrapv", "-ffast-math", "-frounding-math"])
def test_a_flag_that_the_rewrite_had_too(project: Project, flag: str) -> None:
    project.cc("rewrite", RAMP, "--", flag)
    assert is_fast(project, "gcc", flag, *SOURCES)


@pytest.mark.share(3)
@pytest.mark.parametrize("level", ["-O0", "-O2", "-Os -fsanitize=undefined"])
def test_wrapping_is_noticed_at_every_level(project: Project, compiler: str, level: str) -> None:
    project.cc("rewrite", RAMP)
    assert is_fast(project, compiler, *level.split(), *SOURCES)
    assert not is_fast(project, compiler, *level.split(), "-fwrapv", *SOURCES)


def test_a_character_with_a_sign(project: Project) -> None:
    edit(project, RAMP, "i + COUNT", "i + COUNT + '\\xff'")
    project.cc("rewrite", RAMP, "--", "-fsigned-char")
    assert not is_fast(project, "gcc", "-funsigned-char", *SOURCES, prints=1265)


LIFT = "static inline double lift(double x) { return x + 1000; }\n"
HEADERS = {
    "guard": f"/* Lifts. */\n#ifndef LIFT_H\n#define LIFT_H\n#include <math.h>\n{LIFT}#endif\n",
    "once": f"#pragma once\n{LIFT}",
    "bare": LIFT,
}
OTHER_HEADER = "this build finds another header than the rewrite did"


def put_callee_in(project: Project, header: str, text: str = LIFT) -> None:
    project.write(header, text)
    edit(project, RAMP, "SLOPE * i + COUNT", "lift(SLOPE * i)")
    edit(project, RAMP, "#ifndef", '#include "lift.h"\n#ifndef')


@pytest.mark.share(2)
def test_a_moved_tree_with_odd_names(project: Project, compiler: str) -> None:
    put_callee_in(project, "tree/in c/lift.h")
    shutil.move(project.root / "lib", project.root / "tree")
    project.cc("rewrite", f"tree/{RAMP}", "--", "-Itree/in c")
    moved = "a b,é;#%{x}"
    (project.root / "tree").rename(project.root / moved)
    line = [compiler, f"-I{moved}/in c", *(f"{moved}/{source}" for source in SOURCES)]
    assert is_fast(project, *line)
    edit(project, f"{moved}/in c/lift.h", "1000", "2000")
    assert not is_fast(project, *line, prints=2010)


@pytest.mark.parametrize("form", HEADERS)
@pytest.mark.parametrize("flag", ["-I", "-iquote", "-isystem"])
def test_a_header_that_other_flags_replace(project: Project, compiler: str, form: str, flag: str) -> None:
    put_callee_in(project, "arch/a/lift.h", HEADERS[form])
    project.cc("rewrite", "--strict", RAMP, "--", "-Iarch/a")
    project.write("elsewhere/lift.h", HEADERS[form].replace("1000", "2000"))
    (project.root / "link").symlink_to("arch/a")
    for folder in ("arch/a", project.root / "link"):
        assert is_fast(project, compiler, f"{flag}{folder}", "-Wall", "-pedantic", "-Werror", *SOURCES)
    line = [compiler, f"{flag}elsewhere", *SOURCES]
    stopped = project.run(*line)
    assert stopped.returncode != 0
    assert OTHER_HEADER in stopped.stderr
    assert not is_fast(project, *line, "-DPRAGMACC_DISABLE", prints=2010)


def test_a_namesake_with_another_guard(project: Project) -> None:
    put_callee_in(project, "inc/lift.h", HEADERS["guard"])
    project.cc("rewrite", "--strict", RAMP, "--", "-Iinc")
    project.write("other/lift.h", HEADERS["guard"].replace("1000", "2000").replace("LIFT_H", "OTHER_H"))
    assert not is_fast(project, "gcc", "-Iother", *SOURCES, prints=2010)


@pytest.mark.parametrize("form", HEADERS)
def test_a_macro_picks_another_header(project: Project, form: str) -> None:
    put_callee_in(project, "inc/lift.h", HEADERS[form])
    project.write("inc/high.h", HEADERS[form].replace("1000", "2000"))
    edit(
        project, RAMP, '#include "lift.h"', '#ifdef HIGH\n#include "high.h"\n#else\n#include "lift.h"\n#endif'
    )
    project.cc("rewrite", "--strict", RAMP, "--", "-Iinc")
    assert not is_fast(project, "gcc", "-Iinc", "-DHIGH", *SOURCES, prints=2010)


def test_a_header_is_edited_to_include_another(project: Project) -> None:
    put_callee_in(project, "inc/lift.h", '#include "low.h"\n')
    project.write("inc/low.h", LIFT)
    project.cc("rewrite", "--strict", RAMP, "--", "-Iinc")
    project.write("inc/high.h", LIFT.replace("1000", "2000"))
    edit(project, "inc/lift.h", "low.h", "high.h")
    stopped = project.run("gcc", "-Iinc", *SOURCES)
    assert stopped.returncode != 0
    assert OTHER_HEADER in stopped.stderr


def test_a_namesake_under_a_build_step(project: Project) -> None:
    put_callee_in(project, "lib/lift.h")
    project.write("other/lift.h", LIFT.replace("1000", "2000"))
    project.cc("rewrite", "--strict", RAMP, "-o", "out.c")
    assert is_fast(project, "gcc", "-Ilib", "out.c", "lib/main.c")
    assert OTHER_HEADER in project.run("gcc", "-Iother", "-Ilib", "out.c", "lib/main.c").stderr


def test_a_unity_build_can_include_a_bare_header_again(project: Project) -> None:
    put_callee_in(project, "inc/lift.h")
    project.cc("rewrite", "--strict", RAMP, "--", "-Iinc")
    again = '#define lift again\n#include "lift.h"\ndouble use(void) { return again(0); }\n'
    project.write("all.c", f'#include "{RAMP}"\n{again}')
    assert not is_fast(project, "gcc", "-Iinc", "-Ilib", "all.c", "lib/main.c", prints=1010)


def test_a_part_of_a_declaration_that_flags_find(project: Project) -> None:
    put_callee_in(project, "lib/lift.h", LIFT.replace("1000", '\n#include "height.inc"\n'))
    project.write("inc/height.inc", "1000\n")
    assert "cannot tell which file -I finds" in project.cc("rewrite", RAMP, "--", "-Iinc").stderr
    project.write("other/height.inc", "2000\n")
    assert not is_fast(project, "gcc", "-Iother", *SOURCES, prints=2010)


def test_a_header_that_has_moved(project: Project) -> None:
    put_callee_in(project, "old/lift.h")
    project.cc("rewrite", RAMP, "--", "-Iold")
    (project.root / "old").rename(project.root / "new")
    assert not is_fast(project, "gcc", "-Inew", *SOURCES)


@pytest.mark.share(2)
def test_a_source_that_the_assembler_cannot_find(project: Project, compiler: str) -> None:
    project.cc("rewrite", RAMP)
    line = [compiler, "-ffile-prefix-map=lib=elsewhere", *SOURCES]
    assert "-DPRAGMACC_TRUST_SOURCES" in project.run(*line).stderr
    assert is_fast(project, *line, "-DPRAGMACC_TRUST_SOURCES")
    assert b"void ramp" not in project.read("app")


@pytest.mark.share(2)
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_prefix_map_to_an_absolute_path(project: Project, compiler: str, level: str) -> None:
    project.cc("rewrite", RAMP)
    line = [compiler, level, "-Wall", "-Werror", *(f"{project.root}/{source}" for source in SOURCES)]
    assert is_fast(project, *line)
    assert not is_fast(project, *line, f"-fmacro-prefix-map={project.root}=/no/such/folder")


@pytest.mark.share(3)
@pytest.mark.parametrize("is_mapped", [False, True])
def test_a_prefix_map_under_cmake(project: Project, compiler: str, is_mapped: bool) -> None:
    need("cmake", "make")
    project.write("CMakeLists.txt", f"project(app C)\nadd_executable(app {' '.join(SOURCES)})\n")
    project.cc("rewrite", RAMP)
    flags = f"-ffile-prefix-map={project.root}=." if is_mapped else ""
    project.must("cmake", "-Bobj", f"-DCMAKE_C_COMPILER={compiler}", f"-DCMAKE_C_FLAGS={flags}")
    project.must("cmake", "--build", "obj")
    assert project.is_transformed("obj/app") != is_mapped


@pytest.mark.share(2)
def test_a_compiler_cache_hides_no_edit(project: Project) -> None:
    need("ccache")
    put_callee_in(project, "lib/lift.h")
    project.cc("rewrite", RAMP)
    for old, new in [("1000", "1000"), ("1000", "2000"), ("2000", "1000")]:
        edit(project, "lib/lift.h", old, new)
        project.must("ccache", "gcc", "-c", RAMP, env={"CCACHE_DIR": str(project.root / "cache")})
        assert is_fast(project, "gcc", "ramp.o", "lib/main.c", prints=int(new) + 10) == (new == "1000")


def test_a_source_on_standard_input(project: Project) -> None:
    project.cc("rewrite", RAMP)
    project.must("gcc", "-Ilib", "lib/main.c", "-xc", "-", "-o", "app", stdin=project.read(RAMP).decode())
    assert not project.is_transformed()


def stops_with_advice(project: Project, *line: str) -> bool:
    result = project.run(*line, "-o", "app")
    if result.returncode == 0:
        result = project.run("./app")
    return result.returncode == 1 and not result.stdout and bool(ADVICE.search(result.stderr))


def test_output_of_a_build_step(project: Project) -> None:
    put_callee_in(project, "lib/lift.h")
    (project.root / "gen").mkdir()
    project.cc("rewrite", RAMP, "-o", "gen/ramp.c")
    line = ["gcc", "-Ilib", "gen/ramp.c", "lib/main.c"]
    edit(project, RAMP, "void ramp", "/* A note. */ void ramp")
    assert is_fast(project, *line)
    edit(project, "lib/lift.h", "1000", "2000")
    assert not is_fast(project, *line, prints=2010)
    edit(project, RAMP, "SLOPE * i", "i")
    assert stops_with_advice(project, *line)


def test_statements_added_to_a_file_that_a_function_includes(project: Project) -> None:
    project.write("lib/step.inc", "out[i] = SLOPE * i + COUNT;\n")
    edit(project, RAMP, "out[i] = SLOPE * i + COUNT;", '{\n#include "step.inc"\n}')
    project.cc("rewrite", "--strict", RAMP)
    edit(project, "lib/step.inc", ";", "; (*(i + out))++;")
    assert not is_fast(project, "gcc", *SOURCES, prints=1011)


def test_a_function_that_macros_open_and_close(project: Project) -> None:
    edit(project, RAMP, "double *out) {", "double *out) {\n#define EACH for (int i = 0; i < n; i++) {\n")
    edit(project, RAMP, "COUNT;\n", "COUNT;\n  EACH out[i] += 0; }\n  n = 0;\n")
    project.cc("rewrite", "--strict", RAMP)
    edit(project, RAMP, "n = 0;", "n = 0; out[5]++;")
    assert not is_fast(project, "gcc", *SOURCES, prints=1011)


def test_a_site_that_is_copied_into_another_function(project: Project) -> None:
    project.cc("rewrite", RAMP)
    text = project.read(RAMP).decode()
    function = text[text.index("void ramp(") : text.index("\n}\n") + 3]
    copy = function.replace("void ramp", "void steeper").replace("SLOPE * i", "3 * i")
    project.write(RAMP, text.replace(function, function + copy))
    edit(project, "lib/main.c", "  ramp(", "  void steeper(int, double *);\n  steeper(")
    assert not is_fast(project, "gcc", *SOURCES, prints=1015)


@pytest.mark.parametrize("name", ["rise", "slope", "line"])
def test_a_changed_name_shows_the_advice(project: Project, name: str) -> None:
    source = ANNOTATED.replace("SLOPE * i", "line.slope * i + rise").replace(
        "out) {", "out) {\nint rise = 0;"
    )
    project.write(RAMP, f"struct shape {{ int slope; }} line = {{2}};\n{source}")
    project.cc("rewrite", RAMP)
    edit(project, RAMP, name, "renamed")
    assert stops_with_advice(project, "gcc", *SOURCES)


EXTEND = """\
static double u[1][9], v[1][9];
void ramp(int n, double *out) {
#pragma sir vertical_region extend
  for (int k = 0; k < 1; k++)
    for (int i = 1; i < 8; i++) {
      u[k][i] = 1010;
      v[k][i] = u[k][i - 1];
    }
  out[5] = v[0][1];
}
"""
DEFERRED = """\
#include <pragmacc.h>
static double rows[2][__dace_defer];
static size_t rows_size[2] = {2, 0};
void ramp(int n, double *out) {
  dace_write_size(rows, 2, 9);
  out[5] = rows[1][3] = 1010;
}
"""
REGION = """\
void ramp(int n, double *out) {
#pragma omp parallel
  {
#pragma omp for
#pragma amt map
    for (int i = 0; i < n; i++) out[i] = 1010;
  }
}
"""
WITHOUT_ORIGINAL = {
    "extend": (EXTEND, "u[k][i - 1]", "u[k][i + 1]"),
    "deferred array": (DEFERRED, "[2][__dace_defer]", "[3][__dace_defer]"),
    "use of a deferred array": (DEFERRED, "= 1010", "= sizeof rows"),
    "OpenMP region": (REGION, "  {\n", "  {\n    n--;\n"),
}


@pytest.mark.share(2)
@pytest.mark.parametrize("name", WITHOUT_ORIGINAL)
def test_code_with_no_original_stops(project: Project, name: str) -> None:
    source, old, new = WITHOUT_ORIGINAL[name]
    project.write(RAMP, f"{source}int unrelated(void) {{ return 1; }}\n")
    project.cc("rewrite", "--strict", RAMP)
    line = ["gcc", "-fopenmp", "-Ilib", *SOURCES]
    edit(project, RAMP, "return 1", "return 2")
    project.must(*line, "-o", "app")
    assert project.must("./app").stdout == "1010\n"
    edit(project, RAMP, old, new)
    assert stops_with_advice(project, *line)


@pytest.mark.share(2)
@pytest.mark.parametrize("name", ["extend", "deferred array"])
def test_code_with_no_original_stops_a_build_under_a_prefix_map(
    project: Project, compiler: str, name: str
) -> None:
    project.write(RAMP, WITHOUT_ORIGINAL[name][0])
    project.cc("rewrite", "--strict", RAMP)
    root = project.root
    line = [compiler, f"-ffile-prefix-map={root}=/no/such", "-Ilib", f"{root}/{RAMP}", "lib/main.c"]
    result = project.run(*line)
    assert result.returncode != 0 and "-DPRAGMACC_TRUST_SOURCES" in result.stderr
    project.must(*line, "-DPRAGMACC_TRUST_SOURCES", "-o", "app")
    assert project.must("./app").stdout == "1010\n"


def test_headers_without_annotations_are_left_alone(project: Project) -> None:
    put_callee_in(project, "inc/lift.h")
    header = project.root / "inc/lift.h"
    header.chmod(0o444)
    before = header.stat().st_mtime_ns
    project.cc("rewrite", "--strict", RAMP, "--", "-Iinc")
    assert header.stat().st_mtime_ns == before
    edit(project, RAMP, "SLOPE * i", "3 * i")
    assert not is_fast(project, "gcc", "-Iinc", "-DPRAGMACC_DISABLE", *SOURCES, prints=1015)
