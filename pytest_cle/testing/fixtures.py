"""The fixtures of a level. They only drive `LevelRun`, which owns the rules."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from pytest_cle.exam.level_run import LevelRun, Verdict
from pytest_cle.serving import Endpoint

RUN = pytest.StashKey[LevelRun]()


@dataclass(frozen=True)
class OpenLevel:
    ladder: str
    number: int
    message: str


class Session:
    def __init__(self, run: LevelRun) -> None:
        self._run = run

    def take_turn(self, message: str) -> None:
        self._run.take_turn(message)


class Reviewer:
    def __init__(self, run: LevelRun) -> None:
        self._run = run

    def submit(self) -> Verdict:
        return self._run.submit()


@pytest.fixture
def _cle_run(request: pytest.FixtureRequest) -> LevelRun:
    if RUN not in request.node.stash:
        pytest.fail("The cle_ fixtures are for tests that are marked with cle_level.", pytrace=False)
    run: LevelRun = request.node.stash[RUN]
    run.open()
    return run


@pytest.fixture
def _cle_repeat() -> None:
    """Parametrised to give each repeat a test of its own."""


@pytest.fixture
def cle_level(_cle_run: LevelRun) -> OpenLevel:
    """The unlocked level: its `ladder`, its `number`, and the `message` that opens it."""
    return OpenLevel(_cle_run.step.ladder, _cle_run.step.level, _cle_run.message)


@pytest.fixture
def cle_workspace(_cle_run: LevelRun) -> Path:
    """The agent's workspace, with the level's inputs in it."""
    return _cle_run.lane.workbench.workspace


@pytest.fixture
def cle_apps(_cle_run: LevelRun) -> Endpoint | None:
    """The `url` of the ladder's apps and the agent's `token`. None if the ladder has no apps."""
    return _cle_run.lane.workbench.api


@pytest.fixture
def cle_session(_cle_run: LevelRun) -> Session:
    """The agent's conversation: `take_turn(message)` returns when the agent has ended its turn."""
    return Session(_cle_run)


@pytest.fixture
def cle_reviewer(_cle_run: LevelRun) -> Reviewer:
    """`submit()` freezes the work and gives a verdict: `passed`, `final`, `feedback` and `items`."""
    return Reviewer(_cle_run)


def climb(level: OpenLevel, session: Session, reviewer: Reviewer) -> Verdict:
    message = level.message
    while True:
        session.take_turn(message)
        verdict = reviewer.submit()
        if verdict.final:
            return verdict
        message = verdict.feedback
