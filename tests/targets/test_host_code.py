"""The plain code of a time loop fetches what it touches, and no more."""

from pathlib import Path

from tests.targets.built import FORCE, RELAX, build

FIELD_BYTES = 16 * 1000 * 8


def test_sources_edges_and_called_reductions_leave_fields_away(tmp_path: Path) -> None:
    built = build(tmp_path, "cuda", RELAX.with_name("stations.c"))
    built.check(2, 3, **FORCE)
    few = built.bytes_moved()
    built.check(12, 3, **FORCE)
    assert built.bytes_moved() - few < FIELD_BYTES / 4
    built.check(3, 100, **FORCE)  # a long serial loop changes over to its plain form
    assert "cuda" in built.targets()
    built.check(3, 100)
