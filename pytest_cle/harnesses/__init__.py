"""The agents that can be examined: one file for each, behind `base.Harness`."""

import importlib
from collections.abc import Callable

from pytest_cle.harnesses.base import Harness
from pytest_cle.settings import Settings


def _loaded_when_used(module: str, name: str) -> Callable[[Settings], Harness]:
    def build(settings: Settings) -> Harness:
        harness: Harness = getattr(importlib.import_module(f"{__name__}.{module}"), name)(settings)
        return harness

    return build


BUNDLED_HARNESSES = {
    "builtin": _loaded_when_used("builtin.agent", "Builtin"),
    "claude-code": _loaded_when_used("claude_code", "ClaudeCode"),
    "codex": _loaded_when_used("codex", "Codex"),
    "command": _loaded_when_used("command", "Command"),
    "external": _loaded_when_used("external.harness", "External"),
    "hermes": _loaded_when_used("hermes", "Hermes"),
    "idle": _loaded_when_used("idle", "Idle"),
    "openclaw": _loaded_when_used("openclaw", "OpenClaw"),
    "reference": _loaded_when_used("reference", "Reference"),
}
JUDGING_HARNESSES = ("codex", "claude-code", "hermes", "openclaw")
"""Those that can review with none of the user's settings or state."""
