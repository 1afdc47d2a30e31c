"""Keeps the default run short, and ends every run with the line `N passed, N failed`.

Of the tests marked `share(n)`, a run that chooses nothing takes one in n. Their names decide which.
"""

import resource
import signal
import zlib
from collections.abc import Generator

import pytest

from tests.wrapper.project import need


@pytest.fixture(params=["gcc", "clang-19"])
def compiler(request: pytest.FixtureRequest) -> str:
    need(request.param)
    return str(request.param)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--full", action="store_true", help="run every test")
    parser.addoption("--turn", type=int, default=0, help="take another share; n turns cover a share(n)")
    parser.addoption("--cpu-times", metavar="FILE", help="append each test's processor seconds to the file")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "share(n): the default run takes one in n of these")
    # A shell's background job ignores interrupts, and so would the programs that tests interrupt.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def is_full(config: pytest.Config) -> bool:
    """Tests that are chosen by path or by -k all run."""
    chooses = config.args_source is pytest.Config.ArgsSource.ARGS or config.getoption("keyword")
    return bool(chooses or config.getoption("full"))


def is_in_share(name: str, one_in: int, config: pytest.Config) -> bool:
    return is_full(config) or (zlib.crc32(name.encode()) + config.getoption("turn")) % one_in == 0


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    def runs(item: pytest.Item) -> bool:
        share = item.get_closest_marker("share")
        return share is None or is_in_share(item.nodeid, share.args[0], config)

    config.hook.pytest_deselected(items=[item for item in items if not runs(item)])
    items[:] = filter(runs, items)


def processor_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    before = processor_seconds()
    result = yield
    if path := item.config.getoption("cpu_times"):
        with (item.config.invocation_params.dir / path).open("a") as file:
            file.write(f"{processor_seconds() - before:.2f}\t{item.nodeid}\n")
    return result


def pytest_unconfigure(config: pytest.Config) -> None:
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return
    passed, failed, errors = (len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error"))
    reporter.write_line(f"{passed} passed, {failed + errors} failed")
