"""The entry point. Without --cle-harness it declares options, markers and one fixture, and does nothing else."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from pytest_cle import hookspecs
from pytest_cle.options import OPTIONS

if TYPE_CHECKING:
    from pytest_cle.testing.mock_apps import MockApps

MARKERS = {
    "cle_ladder(name)": "the ladder that a hand-written class climbs: a bundled id, or a path from the test file",
    "cle_level(number)": "the level that a test runs",
    "cle_depends(*tests)": "the tests of the same class that must pass before this level unlocks",
    "cle_attempts(k)": "how many submissions the level allows",
    "cle_drill": "a level of a drill: a short ladder that tests only memory",
}


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hookspecs)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("cle", "Continual Learning Exam")
    group.addoption("--cle-harness", metavar="NAME", help="The agent to examine. Without it, no ladder runs.")
    parser.addini("cle_ladders", "Ladders to run when no path is given: paths, and the word bundled.", type="args")
    for option in OPTIONS:
        if option.kind == "switch":
            group.addoption(option.flag, action="store_true", default=None, help=option.help)
        else:
            action = "append" if option.kind == "list" else "store"
            group.addoption(option.flag, action=action, metavar=option.metavar, help=option.help)
        if option.kind == "list":
            parser.addini(option.key, f"As {option.flag}, one to a line.", type="linelist")
        else:
            # The union lets a TOML file give a number or a boolean as such.
            parser.addini(option.key, f"As {option.flag}.", type=str | int | float | bool, default="")


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if not any(str(argument).startswith("--cle-") for argument in config.invocation_params.args):
        return None
    from pytest_cle.testing.rootdir import run_again_if_misled

    return run_again_if_misled(config)


def pytest_configure(config: pytest.Config) -> None:
    for marker, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{marker}: {meaning}")
    if config.getoption("cle_harness") is not None:
        from pytest_cle.testing.activation import activate

        activate(config)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("cle_level") and item.config.getoption("cle_harness") is None:
        pytest.skip("a level of the exam: it needs --cle-harness")


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """Even with no harness: a conftest.py or a test that an agent wrote, or that a ladder hands out, must never run."""
    name = collection_path.name
    beside = "journal.jsonl" if name == "levels" else "ladder.yaml" if name[:1] == "L" and name[1:].isdigit() else None
    return True if beside and collection_path.with_name(beside).is_file() else None


@pytest.fixture
def cle_mock_apps(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Callable[..., MockApps]]:
    """`cle_mock_apps("mail", sample=True)` opens apps in this process, for httpx and requests. It needs no harness."""
    from contextlib import ExitStack

    from pytest_cle.testing.mock_apps import MockApps

    with ExitStack() as stack:
        yield lambda *names, sample=False: MockApps(names, sample, tmp_path_factory.mktemp("apps"), stack)
