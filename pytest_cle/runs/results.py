"""What became of a level."""

from typing import Any, Literal, Self

from pydantic import BaseModel

from cle_reviewer.rubric import ItemVerdict
from pytest_cle.errors import Blame
from pytest_cle.runs.plan import FORMAT, Need, Step, level_key
from pytest_cle.usage import Usage

Outcome = Literal["passed", "failed", "locked", "error", "not_run"]
UNKNOWN_OUTCOMES: tuple[Outcome, ...] = ("error", "not_run")


class Submission(BaseModel):
    format: int = FORMAT
    number: int
    items: list[ItemVerdict]
    seconds: float
    """The agent's time for this submission."""
    ended_by: Literal["agent", "time", "context"]
    usage: Usage

    @property
    def unmet(self) -> list[ItemVerdict]:
        return [item for item in self.items if not item.met]


class Recall(Need):
    """Whether a lesson from an earlier conversation was applied at the first submission."""

    status: Literal["recalled", "forgotten", "stale", "misapplied"]
    expected: Any
    found: Any = None


class LevelResult(BaseModel):
    format: int = FORMAT
    ladder: str
    level: int
    repeat: int
    outcome: Outcome
    reason: str = ""
    """Why a level is an error, or did not run."""
    blame: Blame | None = None
    submissions: list[Submission] = []
    recall: list[Recall] = []
    briefed: list[str] = []
    unjudged: int = 0
    """Items that were left out, because the run has no reviewer."""
    seconds: float = 0
    usage: Usage = Usage()
    """All that the agent used, the closing turn and failed turns included."""
    review_usage: Usage = Usage()

    @classmethod
    def of(cls, step: Step, outcome: Outcome, **details: Any) -> Self:
        return cls(ladder=step.ladder, level=step.level, repeat=step.repeat, outcome=outcome, **details)

    @property
    def key(self) -> str:
        return level_key(self.ladder, self.level, self.repeat)

    @property
    def graded(self) -> bool:
        return self.outcome in ("passed", "failed")
