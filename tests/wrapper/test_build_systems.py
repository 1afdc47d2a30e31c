"""CC=pragmacc under real build systems."""

import os

from tests.wrapper.project import HEADER, SOURCES, Project, need


def edit_header(project: Project) -> None:
    """Makes the program print 2010, and its outputs older than the header on any file system."""
    header = project.write("lib/ramp.h", HEADER.replace("1000", "2000"))
    later = header.stat().st_mtime + 2
    os.utime(header, (later, later))


def test_make(project: Project) -> None:
    need("make")
    project.write(
        "Makefile", "VPATH = lib\nCFLAGS = -O2 -MMD\napp: main.o ramp.o\n\t$(CC) -o $@ $^\n-include *.d\n"
    )
    project.must("make", "-j4", f"CC={project.tool}")
    assert project.is_transformed()
    project.must("make", "--question")
    edit_header(project)
    project.must("make", "-j4", f"CC={project.tool}")
    assert project.is_transformed(prints=2010)


def test_parallel_builds_of_one_source(project: Project) -> None:
    need("make")
    rules = ".PHONY: all\nall: 1.o 2.o 3.o 4.o 5.o 6.o\n%.o:\n\t$(CC) -DSLOPE=$* -c lib/ramp.c -o $@\n"
    project.write("Makefile", rules)
    project.must("make", "-j6", f"CC={project.tool}")
    for slope in (1, 4, 6):
        project.cc("lib/main.c", f"{slope}.o", "-o", "app")
        assert project.is_transformed(prints=1000 + 5 * slope)


def check_ninja_build(project: Project) -> None:
    project.must("ninja", "-C", "out")
    assert project.is_transformed("out/app")
    assert "no work" in project.must("ninja", "-C", "out").stdout
    edit_header(project)
    project.must("ninja", "-C", "out")
    assert project.is_transformed("out/app", prints=2010)


def test_cmake(project: Project) -> None:
    need("cmake", "ninja")
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(demo C)\nadd_library(ramp STATIC lib/ramp.c)\n"
        "add_executable(app lib/main.c)\ntarget_link_libraries(app ramp)\n",
    )
    project.must("cmake", "-G", "Ninja", "-B", "out", env={"CC": str(project.tool)})
    check_ninja_build(project)


def test_meson(project: Project) -> None:
    need("meson", "ninja")
    project.write(
        "meson.build",
        "project('demo', 'c')\nramp = shared_library('ramp', 'lib/ramp.c')\n"
        "executable('app', 'lib/main.c', link_with: ramp)\n",
    )
    project.must("meson", "setup", "--werror", "out", env={"CC": str(project.tool)})
    check_ninja_build(project)


def test_autoconf(project: Project) -> None:
    need("autoconf", "make")
    checks = "AC_INIT([demo], [1])\nAC_PROG_CC\nAC_SEARCH_LIBS([sin], [m])\n"
    project.write("configure.ac", checks + "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n")
    project.write("Makefile.in", "app:\n\t@CC@ @CFLAGS@ @DEFS@ lib/main.c lib/ramp.c -o app @LIBS@\n")
    project.must("autoconf")
    assert "sin... -lm" in project.must("./configure", f"CC={project.tool}").stdout
    project.must("make")
    assert project.is_transformed()


def test_a_link_by_another_driver(project: Project) -> None:
    need("g++")
    project.cc("-c", *SOURCES)
    project.must("g++", "main.o", "ramp.o", *project.cc("libs").stdout.split(), "-o", "app")
    assert project.is_transformed()
