"""A scratch C project, and ways to build it with pragmacc."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

import pytest

from tests.support.paths import PRAGMACC

HEADER = """\
#define COUNT 1000
void ramp(int n, double *out);
static inline const char *header_name(void) { return __FILE__; }
"""
ANNOTATED = """\
#include "ramp.h"
#ifndef SLOPE
#define SLOPE 2
#endif
void ramp(int n, double *out) {
#pragma amt map
  for (int i = 0; i < n; i++) out[i] = SLOPE * i + COUNT;
}
"""
MAIN = """\
#include "ramp.h"
#include <stdio.h>
static double values[COUNT];
int main(void) {
  ramp(COUNT, values);
  printf("%.0f\\n", values[5]);
  return 0;
}
"""
SOURCES = ("lib/main.c", "lib/ramp.c")

# The start of a mock engine: it leaves the source in $source and the output folder in $out.
ENGINE_PROLOGUE = """\
source=$2
for word; do case $word in --out=*) out=${word#--out=};; esac; done
edit() { mkdir "$out/source"; cat >"$out/source/${source##*/}"; }
"""

Result = subprocess.CompletedProcess[str]
Word = str | Path


def need(*programs: str) -> None:
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"needs {program}")


class Project:
    def __init__(self, scratch: Path) -> None:
        self.root, self.temp, self.install = scratch / "project", scratch / "temp", scratch / "install"
        self.temp.mkdir()
        self.tool = PRAGMACC
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("PRAGMACC_")}
        self.env |= {"PRAGMACC_CC": "gcc", "TMPDIR": str(self.temp), "OMP_NUM_THREADS": "2", "LC_ALL": "C"}
        self.write("lib/ramp.h", HEADER)
        self.write("lib/ramp.c", ANNOTATED)
        self.write("lib/main.c", MAIN)

    def write(self, name: Word, text: str) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def script(self, name: Word, body: str) -> Path:
        path = self.write(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def read(self, name: str) -> bytes:
        return (self.root / name).read_bytes()

    def has(self, name: str) -> bool:
        return (self.root / name).exists()

    def files(self) -> set[str]:
        return {str(path.relative_to(self.root)) for path in self.root.rglob("*") if path.is_file()}

    def run(self, *command: Word, stdin: str = "", env: Mapping[str, str] | None = None) -> Result:
        return subprocess.run(
            command,
            cwd=self.root,
            env={**self.env, **(env or {})},
            input=stdin,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )

    def must(self, *command: Word, stdin: str = "", env: Mapping[str, str] | None = None) -> Result:
        result = self.run(*command, stdin=stdin, env=env)
        assert result.returncode == 0, result.stdout + result.stderr
        return result

    def cc(self, *words: Word, stdin: str = "", env: Mapping[str, str] | None = None) -> Result:
        return self.must(self.tool, *words, stdin=stdin, env=env)

    def try_cc(self, *words: Word, env: Mapping[str, str] | None = None) -> Result:
        return self.run(self.tool, *words, env=env)

    def obeying_modes(self) -> list[str]:
        """Starts a command line on which even root may not write a read-only file."""
        return ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def mock_engine(self, body: str) -> None:
        """Switches to a copy of pragmacc whose engine is this shell script."""
        self.script(self.install / "pragmacc-engine", ENGINE_PROLOGUE + body)
        self.tool = Path(shutil.copy(PRAGMACC, self.install))
        for folder in ("include", "runtime"):
            (self.install / folder).symlink_to(PRAGMACC.parent / folder)

    def is_transformed(self, program: str = "./app", prints: int = 1010) -> bool:
        profile = self.root / "profile.csv"
        profile.unlink(missing_ok=True)
        result = self.must(program, env={"PRAGMACC_FORCE": "1", "PRAGMACC_PROFILE": str(profile)})
        assert result.stdout == f"{prints}\n"
        return profile.exists() and "\nramp:" in profile.read_text()
