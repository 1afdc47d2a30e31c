"""`meson install` gives a prefix that works alone, wherever it is moved."""

import re
import shlex
from pathlib import Path

import pytest

from tests.support.commands import run
from tests.support.paths import BUILD, ROOT
from tests.wrapper.project import ANNOTATED, SOURCES, Project

CMAKE_START = "cmake_minimum_required(VERSION 3.16)\nproject(demo C)\nfind_package(Pragmacc 0.1 REQUIRED)\n"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    scratch = tmp_path_factory.mktemp("install")
    run(["meson", "install", "--no-rebuild", "--destdir", scratch / "staged"], BUILD)
    program = next((scratch / "staged").rglob("bin/pragmacc"))
    return program.parents[1].rename(scratch / "moved prefix")


def lib_of(prefix: Path) -> Path:
    return next(prefix.rglob("pkgconfig")).parent


@pytest.fixture
def project(prefix: Path, tmp_path: Path) -> Project:
    made = Project(tmp_path)
    made.tool = prefix / "bin/pragmacc"
    made.env |= {"CCACHE_DIR": str(tmp_path / "cache"), "PKG_CONFIG_PATH": str(lib_of(prefix) / "pkgconfig")}
    return made


def test_every_file_that_the_program_looks_for_is_installed(prefix: Path) -> None:
    sources = "".join(path.read_text() for path in (ROOT / "src").rglob("*.c"))
    names = re.findall(r'support_file\([\w>-]+,\s*"([^"%]+)"\)', sources)
    assert len(names) >= 3
    assert [name for name in names if not (lib_of(prefix) / "pragmacc" / name).exists()] == []


def test_nothing_leads_back_to_the_source_tree(project: Project, prefix: Path) -> None:
    assert not [path for path in prefix.rglob("*") if path.is_symlink()]
    texts = [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]
    said = project.cc("cflags").stdout + project.cc("libs").stdout + "".join(map(Path.read_text, texts))
    assert str(ROOT) not in said
    assert "/usr/local" not in said


def test_it_compiles_also_through_a_link(project: Project) -> None:
    (project.root / "linked").symlink_to(project.tool)
    project.must("./linked", "--pragmacc-strict", "-include", "pragmacc.h", *SOURCES, "-o", "app")
    assert project.is_transformed()


def test_it_rewrites(project: Project) -> None:
    project.cc("rewrite", "lib/ramp.c")
    project.must("gcc", "-fopenmp", *SOURCES, "-o", "app")
    assert project.is_transformed()


def test_pkg_config(project: Project) -> None:
    tool = shlex.split(project.must("pkg-config", "--variable=pragmacc", "pragmacc").stdout)[0]
    project.must(tool, "-c", "lib/ramp.c")
    flags = shlex.split(project.must("pkg-config", "--cflags", "--libs", "pragmacc").stdout)
    project.must("gcc", "-include", "pragmacc.h", "lib/main.c", "ramp.o", *flags, "-o", "app")
    assert project.is_transformed()


def configure(project: Project, prefix: Path, script: str) -> str:
    project.write("CMakeLists.txt", CMAKE_START + script)
    return project.run("cmake", "-G", "Ninja", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}").stderr


def test_cmake_enables_one_target(project: Project, prefix: Path) -> None:
    project.write("picks.ini", "variant_id = 0\n")
    script = """
        set(CMAKE_C_COMPILER_LAUNCHER ccache)
        add_library(ramp STATIC lib/ramp.c)
        pragmacc_enable(ramp TARGET cpu STRICT CRT picks.ini)
        add_executable(app lib/main.c)
        target_link_libraries(app ramp)
        add_executable(plain lib/main.c lib/ramp.c)
    """
    assert configure(project, prefix, script) == ""
    project.must("ninja", "-C", "out")
    assert project.is_transformed("out/app")
    assert not project.is_transformed("out/plain")
    assert project.read("out/crt.ini") == project.read("picks.ini")
    assert "no work" in project.must("ninja", "-C", "out").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("TARGET gpu", "unknown target 'gpu'"),
        ("CRT absent.ini", "does not exist"),
        ("FAST", "cannot use 'FAST'"),
    ],
)
def test_cmake_names_a_bad_argument(project: Project, prefix: Path, arguments: str, message: str) -> None:
    script = f"add_executable(app lib/main.c)\npragmacc_enable(app {arguments})\n"
    assert message in " ".join(configure(project, prefix, script).split())


def test_behind_ccache(project: Project) -> None:
    def build(*flags: str) -> int:
        project.must("ccache", project.tool, *flags, "-c", "lib/ramp.c")
        project.cc("lib/main.c", "ramp.o", "-o", "app")
        counts = dict(line.split() for line in project.must("ccache", "--print-stats").stdout.splitlines())
        return int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"])

    assert [build(), build()] == [0, 1]
    assert project.is_transformed()
    first = project.read("ramp.o")
    assert build("--pragmacc-target=serial") == 1
    assert project.read("ramp.o") != first
    project.write("lib/ramp.c", ANNOTATED.replace("amt map", "amt map name(renamed)"))
    assert build() == 1
    assert b"renamed" in project.read("ramp.o")
    for threads in (1, 2):
        project.write(
            "lib/ramp.c", f"#define T {threads}\n" + ANNOTATED.replace("amt map", "amt map threads(T)")
        )
        assert build() == 1


def test_gdb_steps_through_the_users_lines(project: Project) -> None:
    body = "{\n    double slope = SLOPE;\n    out[i] = slope * i + COUNT;\n  }"
    project.write("lib/ramp.c", ANNOTATED.replace("out[i] = SLOPE * i + COUNT;", body))
    project.cc("-g", *SOURCES, "-o", "app")
    steps = ["break ramp.c:8", "run", "next", "print slope", "print i", "continue", "print i"]
    words = [word for step in steps for word in ("-ex", step)]
    forced = {"PRAGMACC_FORCE": "1", "OMP_NUM_THREADS": "1"}
    shown = project.must("gdb", "-batch", "-nx", *words, "./app", env=forced).stdout
    assert re.search(
        r"8\s+double slope = SLOPE;\n9\s+out\[i\] = slope \* i \+ COUNT;\n\$1 = 2\n\$2 = 0\n", shown
    )
    assert shown.endswith("$3 = 1\n")


def test_the_manual_page_is_well_formed(project: Project, prefix: Path) -> None:
    page = project.must("groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/pragmacc.1")
    assert page.stderr == ""
    assert project.cc("version").stdout.strip() in page.stdout


def completions(project: Project, prefix: Path, *words: str) -> list[str]:
    script = 'source "$0"; COMP_WORDS=(pragmacc "$@") COMP_CWORD=$#; _pragmacc; echo "${COMPREPLY[@]}"'
    file = prefix / "share/bash-completion/completions/pragmacc"
    return project.must("bash", "-c", script, file, *words).stdout.split()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["re"], ["rewrite", "restore"]),
        (["explain", "a.c", "--j"], ["--json"]),
        (["rewrite", "--target", "=", "c"], ["cpu", "cuda"]),
        (["-O2", "--pragmacc-s"], ["--pragmacc-strict"]),
        (["explain", "a.c", "--", "--j"], []),
    ],
)
def test_completion(project: Project, prefix: Path, words: list[str], expected: list[str]) -> None:
    assert completions(project, prefix, *words) == expected
