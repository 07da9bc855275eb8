"""Hooks that a conftest.py or another plugin may implement. See docs/extending.md."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from cle_services import App
    from pytest_cle import Harness, Sandbox, Settings


@pytest.hookspec
def pytest_cle_harnesses() -> Mapping[str, Callable[[Settings], Harness]] | None:
    """More harnesses, by the name that --cle-harness takes."""


@pytest.hookspec
def pytest_cle_sandboxes() -> Mapping[str, Callable[[Settings], Sandbox]] | None:
    """More sandboxes, by the name that --cle-sandbox takes."""


@pytest.hookspec
def pytest_cle_apps() -> Sequence[App] | None:
    """More apps for ladders to name."""


@pytest.hookspec
def pytest_cle_settle_memory(state_id: str) -> None:
    """A turn has ended. Return once memory that is kept outside the state folder has taken in its writes."""


@pytest.hookspec
def pytest_cle_save_memory(state_id: str, folder: Path) -> None:
    """Write that memory into this empty folder, which becomes part of the checkpoint."""


@pytest.hookspec
def pytest_cle_restore_memory(state_id: str, folder: Path) -> None:
    """Fill the memory of this new id from a folder that pytest_cle_save_memory wrote."""


@pytest.hookspec
def pytest_cle_drop_memory(state_id: str) -> None:
    """This id will not be used again."""
