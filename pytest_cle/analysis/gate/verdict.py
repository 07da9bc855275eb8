"""The gate's verdict, as gate.json holds it. Scores and changes are fractions: -0.25 is a loss of 25 points."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from pytest_cle.runs.folder import read_record, write_record
from pytest_cle.runs.plan import FORMAT

GATE_FILE = "gate.json"
Finding = Literal["regression", "improved", "no regression", "inconclusive", "incomplete"]


class Rules(BaseModel):
    margin: float = 0.25
    inconclusive: Literal["fail", "pass"] = "fail"
    max_cost_increase: float | None = None
    max_token_increase: float | None = None


class Effect(BaseModel):
    baseline: float
    run: float
    change: float
    low: float
    high: float
    """`low` and `high` are each a one-sided 95% bound, so together a 90% interval."""
    p_worse: float
    p_better: float
    units_worse: int
    units_better: int


class Loss(BaseModel):
    """A lesson, or with no lesson a level, that went right less often than in the baseline."""

    ladder: str
    lesson: str | None
    levels: list[int]
    message: str


class Limit(BaseModel):
    """Spending for each level that ran."""

    name: Literal["cost", "tokens"]
    allowed_increase: float
    baseline: float
    run: float | None
    state: Literal["kept", "exceeded", "unknown"]


class Verdict(BaseModel):
    format: int = FORMAT
    verdict: Finding
    passed: bool
    baseline: str
    run: str
    rules: Rules
    measure: Literal["recall", "completion"]
    units: int
    unit: str
    """What the units are, such as `11 streams x 2 repeats`."""
    effect: Effect | None
    """None if the run is incomplete."""
    detectable: float | None
    """The smallest loss that such a run catches four times in five. None if not even a total loss."""
    repeats_advised: int | None
    """For an inconclusive run: the repeats that would probably settle it."""
    unknown_levels: int
    lost_lessons: list[Loss]
    lost_levels: list[Loss]
    limits: list[Limit]
    differences: list[str]
    not_gated: list[str]
    """Ladders that the baseline lacks."""
    left_out: list[str]
    """What the baseline holds and this comparison does not, each with the reason."""


def save_verdict(folder: Path, verdict: Verdict) -> None:
    write_record(folder / GATE_FILE, verdict)


def load_verdict(folder: Path) -> Verdict | None:
    """The verdict in a run folder, or None if the run had no baseline."""
    return read_record(folder / GATE_FILE, Verdict) if (folder / GATE_FILE).exists() else None
