"""The Continual Learning Exam as a pytest plugin. The names here are the public ones; see docs/extending.md."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_cle.errors import Fault, SetupError
    from pytest_cle.harnesses.base import Harness, HarnessInfo, Turn
    from pytest_cle.harnesses.builtin.memory import Memory
    from pytest_cle.sandboxes.base import Job, Mount, Sandbox
    from pytest_cle.settings import Settings

__all__ = ["Fault", "Harness", "HarnessInfo", "Job", "Memory", "Mount", "Sandbox", "Settings", "SetupError", "Turn"]

_HOMES = ("errors", "sandboxes.base", "harnesses.base", "harnesses.builtin.memory", "settings")


def __getattr__(name: str) -> Any:
    # Every pytest run imports this package, so it loads nothing until asked.
    if name in __all__:
        for home in _HOMES:
            if found := getattr(importlib.import_module(f"{__name__}.{home}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
