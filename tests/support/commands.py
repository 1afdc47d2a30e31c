"""Running compilers and programs in a known environment."""

import contextlib
import os
import platform
import shlex
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

# A default x86-64 target has no FMA, so there the bits must match with no flag.
SAME_BITS = [] if platform.machine() == "x86_64" else ["-ffp-contract=off"]
SANITIZE = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


@dataclass(frozen=True)
class Finished:
    line: str  # as one would type it in a shell
    status: int
    stdout: str
    stderr: str

    def __str__(self) -> str:
        return f"{self.line}\nexit {self.status}\n{self.stdout[-4000:]}{self.stderr[-4000:]}"


class CommandError(Exception):
    pass


def environment(extra: Mapping[str, str]) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PRAGMACC_")}
    # Sanitizers exit with 1 by default, which would pass for a refusal.
    stops = {"ASAN_OPTIONS": "abort_on_error=1", "UBSAN_OPTIONS": "halt_on_error=1:abort_on_error=1"}
    return {**inherited, **stops, "LC_ALL": "C", **extra}


def attempt(command: Command, cwd: Path, env: Mapping[str, str] | None = None, limit: int = 300) -> Finished:
    """Runs the command. If it hangs for `limit` seconds, it is killed with its children."""
    words, env = [str(word) for word in command], env or {}
    line = shlex.join([*(f"{name}={value}" for name, value in env.items()), *words])
    with subprocess.Popen(
        words,
        cwd=cwd,
        env=environment(env),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="latin-1",
        process_group=0,
    ) as process:
        try:
            stdout, stderr = process.communicate(timeout=limit)
        except subprocess.TimeoutExpired:
            return Finished(line, -signal.SIGKILL, "", f"no answer in {limit} s")
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    return Finished(line, process.returncode, stdout, stderr)


def run(command: Command, cwd: Path, env: Mapping[str, str] | None = None) -> Finished:
    """Runs a command that must succeed."""
    finished = attempt(command, cwd, env)
    if finished.status != 0:
        raise CommandError(finished)
    return finished
