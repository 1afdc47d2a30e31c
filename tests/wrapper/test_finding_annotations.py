"""Which sources are sent to the engine."""

import pytest

from tests.wrapper.project import Project

PRAGMA = "#pragma amt map\n"


def reaches_engine(project: Project, source: str, flags: str = "", **env: str) -> bool:
    project.mock_engine("touch reached; exit 3")
    project.write("unit.c", source)
    project.write("far/near.h", '#include "deep/leaf.h"\n')
    project.write("far/deep/leaf.h", PRAGMA)
    project.try_cc("-c", "unit.c", *flags.split(), env=env)
    return project.has("reached")


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        ('#include "far/near.h"', ""),
        ('#include "near.h"', "-iquote far"),
        ("#include <near.h>", "-Ifar"),
        ("#include <near.h>", "-isystem far"),
        ("#include <near.h>", "-idirafter far/"),
        ("#include <near.h>", "-Wp,-I,far"),
        ("#include <near.h>", "--include-directory=far"),
        ("#include <near.h>", "--sysroot=. -I=/far"),
        ("#include <leaf.h>", "-iprefix far/ -iwithprefix deep"),
        ("", "-include far/near.h"),
        ("", "-Ifar -imacros near.h"),
        ("", "-Xpreprocessor -include -Xpreprocessor far/near.h"),
        ("#include CHOSEN", ""),
        ("PARALLEL", '-DPARALLEL=_Pragma("amt")'),
        ("int a[EXTENT];", "-DEXTENT=__dace_defer"),
        ("DO(FAMILY map)", "-DDO(x)=_Pragma(#x) -DFAMILY=amt"),
        ("#define DO(x) _Pragma(#x)\n#define AS(x) DO(x)\n#define P(x) AS(a ## x)\nP(mt map)", ""),
        ("#define JOIN(a, b) a %:%: b\nint v[JOIN(__dace, _defer)];", ""),
    ],
)
def test_is_found(project: Project, source: str, flags: str) -> None:
    assert reaches_engine(project, source, flags)


@pytest.mark.parametrize("variable", ["CPATH", "C_INCLUDE_PATH"])
def test_is_found_through_the_environment(project: Project, variable: str) -> None:
    assert reaches_engine(project, "#include <near.h>", **{variable: "absent:far"})


def test_is_found_by_include_next(project: Project) -> None:
    project.write("first/near.h", "#include_next <near.h>\n")
    assert reaches_engine(project, "#include <near.h>", "-Ifirst -Ifar")


def test_is_found_beside_a_linked_header(project: Project) -> None:
    project.write("plain/shared.h", '#include "near.h"\n')
    project.write("plain/near.h", "")
    project.write("far/near.h", "").with_name("shared.h").symlink_to("../plain/shared.h")
    assert reaches_engine(project, '#include "plain/shared.h"\n#include "far/shared.h"')


@pytest.mark.parametrize(
    "source",
    [
        "#include <stdio.h>\n#include <pragmacc.h>",
        f"/*\n{PRAGMA}*/",
        '#pragma once\n#include "lib/../unit.c"',
        "#define DO(x) _Pragma(#x)\nDO(omp simd)",
        "int amt, sir;",
    ],
)
def test_is_not_imagined(project: Project, source: str) -> None:
    assert not reaches_engine(project, source, "-Ifar")
