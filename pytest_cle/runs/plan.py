"""The plan of a run: made once, before any spending, and read by everything after."""

from collections.abc import Container, Sequence
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from pytest_cle.ladder.format import Kind
from pytest_cle.settings import Settings

FORMAT = 1


def level_key(ladder: str, level: int, repeat: int) -> str:
    """A level's name in the run, and its folder below levels/."""
    return f"{ladder}/L{level}" if repeat == 1 else f"{ladder}.r{repeat}/L{level}"


class Need(BaseModel):
    """A lesson from an earlier level, which some items of a level test."""

    lesson: str
    kind: Kind
    taught_in: str
    taught_at: int
    distance: int | None
    """Levels of the stream since the teaching one. None if that is not earlier in the stream: then it is briefed."""
    same_conversation: bool


class Step(BaseModel):
    """One level in one repeat."""

    ladder: str
    level: int
    repeat: int
    stream: int
    lane: int
    """Steps of different lanes share nothing, so a lane is what one worker gets."""
    state: int
    """Steps with one number share the harness's state. A reset starts a new number."""
    conversation: int
    attempts: int
    timeout: float
    depends: list[int]
    needs: list[Need]

    @property
    def key(self) -> str:
        return level_key(self.ladder, self.level, self.repeat)

    @property
    def name(self) -> str:
        return f"{self.ladder} L{self.level}" + (f" (repeat {self.repeat})" if self.repeat > 1 else "")


def block_starts(steps: Sequence[Step], drills: Container[str]) -> list[Step]:
    """The steps whose workspace the reference solutions must prepare, because the level below is not selected."""
    selected = {step.key for step in steps}
    later = (step for step in steps if step.level > 1 and step.ladder not in drills)
    return [step for step in later if level_key(step.ladder, step.level - 1, step.repeat) not in selected]


class LadderInfo(BaseModel):
    title: str
    role: str
    domain: str
    language: str
    drill: bool
    levels: int
    digest: str
    folder: Path


class Setup(BaseModel):
    """What the settings came to on this machine."""

    harness_version: str
    carries_over: str
    sandbox: str
    isolated: bool
    reviewer: str
    """A model, `harness`, or `none`."""
    judged_items: int
    """How many items of the selected levels have no check."""

    @property
    def checks_only(self) -> bool:
        return self.reviewer == "none" and self.judged_items > 0


class Plan(BaseModel):
    format: int = FORMAT
    id: str
    started: str
    version: str
    settings: Settings
    setup: Setup
    ladders: dict[str, LadderInfo]
    steps: list[Step]
    seeds_in_state: list[int] = []
    """The seeds of the earlier runs that shaped the initial state."""

    @cached_property
    def lanes(self) -> dict[int, list[Step]]:
        lanes: dict[int, list[Step]] = {}
        for step in self.steps:
            lanes.setdefault(step.lane, []).append(step)
        return lanes

    @cached_property
    def by_key(self) -> dict[str, Step]:
        return {step.key: step for step in self.steps}
