"""The ways a run can go wrong without the agent being at fault."""

from typing import Literal

Blame = Literal[
    "provider", "harness", "sandbox", "app", "reviewer", "ladder", "worker", "machine", "test", "pytest-cle"
]


class SetupError(Exception):
    """Found before any spending. The message names the cause and the fix."""


class Fault(Exception):
    """Something other than the agent's work failed, so the level's result is unknown."""

    def __init__(self, blame: Blame, message: str) -> None:
        super().__init__(message)
        self.blame = blame


class CostLimitReached(Exception):
    """The run has spent what --cle-max-cost allows."""
