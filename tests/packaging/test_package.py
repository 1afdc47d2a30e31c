"""The Debian package works by itself, outside the checkout."""

from pathlib import Path

from tests.port.model import port, write_model
from tests.support.commands import run
from tests.support.paths import BUILD, ROOT

MAKE = 'set -euo pipefail; source scripts/build.sh; source scripts/package.sh; make_package "$0" "$1"'


def test_it_installs_and_ports_a_program(tmp_path: Path) -> None:
    run(["bash", "-c", MAKE, BUILD, tmp_path], ROOT)
    package = next(tmp_path.glob("pragmacc_*.deb"))
    depends = {
        each.split()[0] for each in run(["dpkg-deb", "-f", package, "Depends"], tmp_path).stdout.split(",")
    }
    assert {"gcc", "binutils", "libclang1-19", "libisl23", "libinih1", "libjansson4"} <= depends
    run(["dpkg-query", "--status", *depends], tmp_path)
    run(["dpkg-deb", "--extract", package, "root"], tmp_path)
    (tmp_path / "model").mkdir()
    write_model(tmp_path / "model")
    done = port(tmp_path / "model", "--apply", tool=tmp_path / "root/usr/bin/pragmacc")
    assert done.status == 0 and "#pragma amt" in (tmp_path / "model/relax.c").read_text(), str(done)
