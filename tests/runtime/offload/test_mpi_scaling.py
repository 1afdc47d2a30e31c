"""What ranks hold and exchange, how a loop is shared among unequal ones, and other networks and libraries."""

import re
import shutil
from pathlib import Path

import pytest

from tests.runtime.offload.built import FORCE, HEAT3D, LAYOUTS, RELAX, Built, build
from tests.support.commands import attempt, run
from tests.support.paths import ROOT
from tests.support.remote import mpirun

HOSTS = ["unshare", "--map-root-user", "--net", "--mount", str(RELAX.with_name("hosts.sh"))]
ON_RANKS = {"PRAGMACC_TARGET": "mpi"}

POINTS_A_THREAD = 4


@pytest.fixture(scope="module")
def heat3d(tmp_path_factory: pytest.TempPathFactory) -> Built:
    return build(tmp_path_factory.mktemp("heat3d"), "mpi", HEAT3D)


@pytest.fixture(scope="module")
def with_gpus(tmp_path_factory: pytest.TempPathFactory) -> Built:
    return build(tmp_path_factory.mktemp("relax"), "mpi+cuda", RELAX)


def bytes_a_step(built: Built, ranks: int, *sizes: int | str, **env: str) -> float:
    moved = []
    for steps in (6, 18):
        built.check(*sizes, steps, launcher=mpirun(ranks), **env)
        assert built.targets() == {built.target}
        moved.append(built.bytes_moved())
    return (moved[1] - moved[0]) / 12


def peaks(built: Built, count: int, *arguments: int, **env: str) -> tuple[int, dict[int, int]]:
    """The memory of the serial program, and of each rank."""
    run(["cc", RELAX.with_name("peak.c"), "-o", "peak"], built.folder)
    serial = run(["./peak", "./plain", *map(str, arguments)], built.folder)
    parallel = built.attempt(*arguments, launcher=[*mpirun(count), "./peak"], **env)
    assert parallel.stdout == serial.stdout, str(parallel)
    ranks = {int(rank): int(size) for rank, size in re.findall(r"peak (\d) (\d+)", parallel.stderr)}
    assert len(ranks) == count
    return int(serial.stderr.split()[-1]), ranks


@pytest.mark.parametrize(("ranks", "faces"), [(3, 4), (8, 8)])
def test_only_the_faces_of_blocks_move_in_a_time_loop(heat3d: Built, ranks: int, faces: int) -> None:
    """Eight slabs would have 14."""
    assert 0 < bytes_a_step(heat3d, ranks, 64, 64, 64, **ON_RANKS) <= 1.1 * faces * 64 * 64 * 8


def test_periodic_neighbours_are_halos_too(tmp_path: Path) -> None:
    torus = build(tmp_path, "mpi", RELAX.with_name("torus.c"))
    assert 0 < bytes_a_step(torus, 3, 60, **FORCE) / 2 <= 1.1 * (2 * 3 * 60 * 8)


def test_index_lists_and_row_pointers_have_halos_too(tmp_path: Path) -> None:
    built = build(tmp_path, "mpi", LAYOUTS, "-DWITHOUT_FACES")
    for layout in ("list", "rows"):
        assert 0 < bytes_a_step(built, 3, layout, 100, **FORCE) <= 1.1 * 4 * 100 * 8, layout


def test_a_worker_holds_only_its_block(heat3d: Built) -> None:
    serial, ranks = peaks(heat3d, 8, 320, 320, 320, 2, **ON_RANKS)
    assert all(ranks[rank] < 0.2 * serial for rank in range(1, 8)), (serial, ranks)


def test_resident_temporaries_never_pass_through_rank_0(tmp_path: Path) -> None:
    serial, ranks = peaks(build(tmp_path, "mpi", ROOT / "samples/big_ocean.c"), 4, 2, 5000)
    assert max(ranks.values()) < 0.35 * serial, (serial, ranks)


def rows_on_each_gpu(built: Built, ranks: int, platform: str, **env: str) -> dict[int, int]:
    """Told from the grids of their kernels."""
    (built.folder / "platform.ini").write_text(platform)
    log = built.calls(802, 1, launcher=mpirun(ranks), PRAGMACC_PLATFORM="platform.ini", **FORCE, **env)
    assert built.targets("sweep") == {"mpi+cuda"}
    rows: dict[int, int] = {}
    for device, blocks, height in re.findall(
        r"cudaLaunchKernel device=(\d) grid=\d,(\d\d+),1 block=\d+,(\d+)", log
    ):
        rows[int(device)] = rows.get(int(device), 0) + POINTS_A_THREAD * int(blocks) * int(height)
    return {device: round(count, -2) for device, count in rows.items()}


def test_a_file_of_speeds_shares_a_loop_among_gpus_and_threads(with_gpus: Built) -> None:
    assert rows_on_each_gpu(with_gpus, 3, "cpu = 1\ngpu = 2, 5\n", CUDA_STANDIN_DEVICES="2") == {
        0: 200,
        1: 500,
    }
    assert rows_on_each_gpu(with_gpus, 2, "gpu = 0, 3\n", CUDA_STANDIN_DEVICES="2") == {1: 600}


def test_only_halos_leave_a_ranks_gpu(with_gpus: Built) -> None:
    def copied(steps: int) -> int:
        log = with_gpus.calls(60, steps, launcher=mpirun(2), CUDA_STANDIN_DEVICES="2", **FORCE)
        assert with_gpus.targets() == {"mpi+cuda"}
        return sum(map(int, re.findall(r"cudaMemcpy.*pinned.* bytes=(\d+)", log)))

    assert 0 < (copied(18) - copied(6)) / 12 <= 4 * 64 * 8


def test_a_sum_has_the_same_bits_with_any_gpus(with_gpus: Built) -> None:
    machines = [([], "0"), (mpirun(2), "0"), (mpirun(3), "1"), (mpirun(2), "2")]
    outputs = {
        with_gpus.check(300, 4, launcher=launcher, CUDA_STANDIN_DEVICES=devices, **FORCE).stdout
        for launcher, devices in machines
    }
    assert len(outputs) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "[node1]\ncpu = 1\ngpu = fast\n",
            "speeds.ini:3: error: a speed is a number such as 2.5, not 'fast'",
        ),
        (None, "PRAGMACC_PLATFORM: cannot read 'speeds.ini'"),
    ],
)
def test_a_bad_file_of_speeds_ends_the_job(heat3d: Built, text: str | None, message: str) -> None:
    (heat3d.folder / "speeds.ini").unlink(missing_ok=True)
    if text:
        (heat3d.folder / "speeds.ini").write_text(text)
    finished = heat3d.attempt(9, 9, 9, 2, launcher=mpirun(2), PRAGMACC_PLATFORM="speeds.ini")
    assert (finished.status, finished.stdout, finished.stderr.count(message)) == (1, "", 1), str(finished)


def test_a_gpu_that_fails_on_a_worker_ends_the_job(with_gpus: Built) -> None:
    arguments, failing = ["40", "30"], ["-np", "1", "env", "CUDA_STANDIN_FAIL=cudaLaunchKernel:20+:719"]
    launcher = [*mpirun(1), "./fast", *arguments, ":", *failing]
    finished = with_gpus.attempt(*arguments, launcher=launcher, CUDA_STANDIN_DEVICES="2", **FORCE)
    assert finished.status > 0 and "pragmacc: error" in finished.stderr and not finished.stdout, str(finished)


def test_ranks_need_no_particular_addresses(heat3d: Built) -> None:
    launcher = ["sh", "-c", 'ulimit -s unlimited; exec "$@"', "sh", *mpirun(2), "setarch", "-R"]
    heat3d.check(12, 12, 12, 3, launcher=launcher, **ON_RANKS)


@pytest.mark.skipif(not shutil.which("mpirun.mpich"), reason="there is no MPICH")
def test_mpich_runs_the_program_once_under_either_protocol(tmp_path: Path) -> None:
    built = build(tmp_path, "mpi", RELAX, MPICC="mpicc.mpich")
    mpich = [
        "mpirun.mpich",
        "-launcher",
        "fork",
        "-hosts",
        "127.0.0.1",
        "-localhost",
        "127.0.0.1",
        "-np",
        "3",
    ]
    for launcher in (mpich, [mpich[0], "-pmi-port", *mpich[1:]]):
        built.check(50, 7, launcher=launcher, **FORCE)
        assert built.targets() == {"mpi"}
    assert built.attempt(40, 9, "exit", launcher=mpich, **FORCE).status == 7
    assert built.attempt(40, 9, "abort", launcher=mpich, **FORCE).status > 0


def test_ranks_on_separate_hosts_talk_over_tcp(with_gpus: Built) -> None:
    if attempt([*HOSTS[:-1], "ip", "link", "add", "probe", "type", "veth"], with_gpus.folder).status != 0:
        pytest.skip("this user cannot make network namespaces")
    (with_gpus.folder / "hosts.ini").write_text("gpu = 1\n[node4]\ngpu = 6\n")
    passed = [word for name in ("FORCE", "PLATFORM", "PROFILE") for word in ("-x", f"PRAGMACC_{name}")]
    finished = with_gpus.check(8000, 2, launcher=[*HOSTS, *passed], PRAGMACC_PLATFORM="hosts.ini", **FORCE)
    assert with_gpus.targets() == {"mpi+cuda"}
    _, slow, fast = map(int, re.findall(r"received (\d+)", finished.stderr))
    assert slow > 1000 * 64 * 8 and 4 < fast / slow < 7


@pytest.mark.share(2)
def test_sweeps_of_slightly_different_shapes_agree_on_their_blocks(tmp_path: Path) -> None:
    built = build(tmp_path, "mpi", HEAT3D.with_name("fdtd2d.c"))
    for ranks, border in ((2, 80), (6, 2 * 80 + 60)):
        assert 0 < bytes_a_step(built, ranks, 60, 80, **ON_RANKS) <= 3 * border * 8
