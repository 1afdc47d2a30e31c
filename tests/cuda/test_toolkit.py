"""The stand-in toolkit runs correct CUDA, and catches the mistakes that a code generator could make."""

import platform
import re
import signal
from pathlib import Path

import pytest

from tests.support.commands import attempt, run
from tests.support.paths import STANDIN_TOOLKIT

PROGRAMS = Path(__file__).with_name("programs")
NVCC = STANDIN_TOOLKIT / "bin/nvcc"
FLAGS = [
    "-O3",
    "-std=c++17",
    "-gencode",
    "arch=compute_80,code=sm_80",
    "-ccbin",
    "gcc",
    "-Xcompiler",
    "-fPIC,-g",
]
LIBRARIES = [f"-L{STANDIN_TOOLKIT}/lib64", "-lcudart_static", "-ldl", "-lrt", "-lpthread", "-lm"]
SOUND_SCENES = re.findall(r"SCENE\((\w+)\)", (PROGRAMS / "sound.cu").read_text())

FAULTS = {
    "host_reads_device": "host code touches device memory: offset 24 of an allocation of 800 bytes",
    "host_writes_device_after_a_kernel": "host code touches device memory",
    "kernel_reads_host_heap": "a kernel reads host memory",
    "kernel_writes_host_stack": "a kernel writes host memory",
    "kernel_reads_host_data": "a kernel reads host memory",
    "write_past_the_end": "a kernel writes outside a device allocation: 8 bytes at offset 792 of 792",
    "read_before_the_start": "a kernel reads outside a device allocation: 8 bytes at offset -8 of 800",
    "misaligned": "a kernel uses 8 bytes at the misaligned address",
    "use_after_free": "a kernel reads device memory that was freed",
    "other_device": "a kernel reads the memory of another device",
    "copy_too_long": "a copy writes outside a device allocation",
    "copy_the_wrong_way": "a copy writes device memory where host memory is expected",
    "free_twice": "cudaFree is given",
    "no_barrier_before_reading": "missing barrier",
    "no_barrier_before_writing_again": "missing barrier",
    "deadlock": "deadlock",
    "wait_in_a_capture": "the host waits for a stream while it captures a graph",
    "call_from_an_early_constructor": "cudaSetDevice is called before the constructor",
}

# The codes of five kinds of call, and then what they told.
SURVEYS = {
    "DEVICES=3": "count 0, set 0, malloc 0 0 0, sync 0, info 0: 3 devices, 848 of 2048",
    "DEVICES=0": "count 100, set 100, malloc 100 100 100, sync 100, info 100: 0 devices, 0 of 0",
    "DRIVER=12040": "count 35, set 35, malloc 35 35 35, sync 35, info 35: 0 devices, 0 of 0",
    "MEMORY=1K": "count 0, set 0, malloc 0 0 2, sync 0, info 0: 1 devices, 224 of 1024",
    "FAIL=cudaMalloc:2": "count 0, set 0, malloc 0 2 0, sync 0, info 0: 1 devices, 1248 of 2048",
    "FAIL=cudaMalloc:2+:1": "count 0, set 0, malloc 0 1 1, sync 0, info 0: 1 devices, 1648 of 2048",
    "FAIL=any:6": "count 0, set 0, malloc 0 0 0, sync 719, info 719: 1 devices, 0 of 0",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Both programs, linked by the C compiler as the product links them; and again under AddressSanitizer."""
    folder = tmp_path_factory.mktemp("cuda")
    for name in ("sound", "faulty"):
        run([NVCC, *FLAGS, "--fmad=false", "-c", PROGRAMS / f"{name}.cu", "-o", "part.o"], folder)
        run(["ld", "-r", "part.o", "-o", "merged.o"], folder)
        run(["gcc", "merged.o", *LIBRARIES, "-o", name], folder)
        run(["gcc", "-fsanitize=address", "merged.o", *LIBRARIES, "-o", f"{name}-asan"], folder)
    return folder


@pytest.mark.parametrize("scene", SOUND_SCENES)
def test_sound_code_runs(scene: str, folder: Path) -> None:
    assert run(["./sound", scene], folder).stderr == ""
    assert run(["./sound-asan", scene], folder, {"CUDA_STANDIN_SEED": "7"}).stderr == ""


@pytest.mark.parametrize("scene", FAULTS)
def test_a_mistake_ends_the_program(scene: str, folder: Path) -> None:
    for program in ("./faulty", "./faulty-asan"):
        finished = attempt([program, scene], folder, {"CUDA_STANDIN_DEVICES": "2"})
        assert finished.status == -signal.SIGABRT, str(finished)
        assert finished.stderr.startswith(f"CUDA stand-in: {FAULTS[scene]}"), str(finished)


@pytest.mark.parametrize("scene", ["missing_transfer", "shared_memory_never_written"])
def test_what_was_never_written_is_garbage(scene: str, folder: Path) -> None:
    assert float(run(["./faulty", scene], folder).stdout) > 1e300


@pytest.mark.parametrize("awaited", ["a_download", "an_upload", "another_stream"])
def test_a_missing_wait_gives_a_wrong_value(awaited: str, folder: Path) -> None:
    assert float(run(["./faulty", f"no_wait_for_{awaited}"], folder).stdout) > 1e300


def test_older_exit_handlers_find_the_driver_gone(folder: Path) -> None:
    assert run(["./faulty", "call_after_the_shutdown"], folder).stdout == "cudaErrorCudartUnloading\n"


def test_neither_threads_nor_blocks_run_in_order(folder: Path) -> None:
    chains = run(["./faulty", "counts_on_an_order"], folder).stdout.split()
    assert len(chains) == 4
    assert max(map(int, chains)) < 20


def test_parameters_are_limited(folder: Path) -> None:
    assert run(["./faulty", "large_parameters"], folder).stdout == "0 1\n"


@pytest.mark.parametrize("setting", SURVEYS)
def test_the_environment_arranges_devices_and_failures(setting: str, folder: Path) -> None:
    name, value = setting.split("=")
    env = {"CUDA_STANDIN_MEMORY": "2K", f"CUDA_STANDIN_{name}": value}
    assert run(["./faulty", "survey"], folder, env).stdout == SURVEYS[setting] + "\n"


def test_the_log_tells_the_device(folder: Path, tmp_path: Path) -> None:
    env = {"CUDA_STANDIN_DEVICES": "3", "CUDA_STANDIN_MEMORY": "1K", "CUDA_STANDIN_LOG": "calls"}
    run([folder / "faulty", "survey"], tmp_path, env)
    lines = (tmp_path / "calls").read_text().splitlines()
    assert lines[1:3] == ["cudaSetDevice device=2", "cudaMalloc device=2 bytes=400"]
    assert lines[4] == "cudaMalloc device=2 bytes=400 error=cudaErrorMemoryAllocation"


def test_nvcc_links_and_contracts_unless_told_not_to(folder: Path, tmp_path: Path) -> None:
    assert run(["./sound", "overloads_and_rounding"], folder).stdout == "rounded twice\n"
    run([NVCC, PROGRAMS / "sound.cu", "-o", "whole"], tmp_path)
    has_fma = platform.machine() != "x86_64" or "fma" in Path("/proc/cpuinfo").read_text().split()
    assert (run(["./whole", "overloads_and_rounding"], tmp_path).stdout == "contracted\n") == has_fma
