"""A control that does nothing. A fair level fails it."""

from pytest_cle.harnesses.base import HarnessInfo, Turn
from pytest_cle.settings import Settings


class Idle:
    def __init__(self, settings: Settings) -> None:
        settings.harness_options()

    def prepare(self) -> HarnessInfo:
        return HarnessInfo(version="", carries_over="nothing", provider="none")

    def take_turn(self, turn: Turn) -> None:
        pass
