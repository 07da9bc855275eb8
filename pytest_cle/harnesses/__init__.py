"""The agents that can be examined: one file for each, behind `base.Harness`."""

from collections.abc import Callable

from pytest_cle.harnesses.base import Harness
from pytest_cle.harnesses.codex import Codex
from pytest_cle.harnesses.command import Command
from pytest_cle.harnesses.idle import Idle
from pytest_cle.harnesses.reference import Reference
from pytest_cle.settings import Settings

BUNDLED_HARNESSES: dict[str, Callable[[Settings], Harness]] = {
    "codex": Codex,
    "command": Command,
    "idle": Idle,
    "reference": Reference,
}
JUDGING_HARNESSES = ("codex",)
"""Those that can review with none of the user's settings or state."""
