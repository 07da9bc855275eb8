"""A run reduced to what comparisons need. It holds no lesson's value, so a baseline is just this, written down."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from pytest_cle.ladder.format import Kind
from pytest_cle.runs.plan import FORMAT, Plan, Step
from pytest_cle.runs.results import LevelResult
from pytest_cle.usage import Usage

Ending = Literal["passed", "passed on retry", "failed", "locked", "unknown"]
Status = Literal["recalled", "forgotten", "stale", "misapplied", "unknown"]
CLEARED = ("passed", "passed on retry")
Number = Annotated[int, Field(ge=1, le=1000)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Agent(Part):
    """What may differ between a baseline and a run."""

    harness: str
    version: str
    model: str | None
    options: dict[str, str]
    command: str | None
    """A digest, since a command line may hold a secret."""
    sandbox: str
    network: str


class Exam(Part):
    seed: int
    mode: Literal["gated", "direct"]
    reset: str
    conversation: str
    streams: int | Literal["each"]
    reviewer: str | None
    """None if checks decide every item."""
    repeats: Number
    feedback: str
    shuffle: bool
    timeout: float | None
    initial_state: Literal["empty", "given"]


class LevelScore(Part):
    level: Number
    attempts: Number
    results: list[Ending | None]
    """One for each repeat. None where it was not selected."""


class PairScore(Part):
    """A lesson and a later level that needs it."""

    level: Number
    lesson: str
    kind: Kind
    taught_in: str
    taught_at: Number
    distance: int
    results: list[Status | None]
    """One for each repeat. None where it does not count: briefed, locked, or at another distance after a shuffle."""


class LadderScores(Part):
    digest: str
    domain: str
    language: str
    drill: bool
    group: str
    """Ladders of one group share a state."""
    tokens: Annotated[int, Field(ge=0)] | None
    cost: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None
    levels: list[LevelScore] = Field(min_length=1)
    recall: list[PairScore]

    @property
    def endings(self) -> list[Ending]:
        return [ending for level in self.levels for ending in level.results if ending]

    @property
    def statuses(self) -> list[Status]:
        return [status for pair in self.recall for status in pair.results if status and status != "unknown"]

    @property
    def pairs(self) -> dict[tuple[int, str], list[Status | None]]:
        """The results by level and lesson, at whatever distance."""
        merged: dict[tuple[int, str], list[Status | None]] = {}
        for pair in self.recall:
            known = merged.get((pair.level, pair.lesson), pair.results)
            merged[pair.level, pair.lesson] = [old or new for old, new in zip(known, pair.results, strict=True)]
        return merged


class Scores(Part):
    format: Number
    agent: Agent
    exam: Exam
    ladders: dict[str, LadderScores] = Field(min_length=1)

    @model_validator(mode="after")
    def _rows_fit(self) -> Self:
        for name, ladder in self.ladders.items():
            rows: list[LevelScore | PairScore] = [*ladder.levels, *ladder.recall]
            if any(len(row.results) != self.exam.repeats or not any(row.results) for row in rows):
                raise ValueError(f"{name} does not have one result for each repeat")
            numbers = [level.level for level in ladder.levels]
            if numbers != sorted(set(numbers)) or any(pair.level not in numbers for pair in ladder.recall):
                raise ValueError(f"a level of {name} is missing, repeated or out of order")
            cells = [(pair.level, pair.lesson, k) for pair in ladder.recall for k, s in enumerate(pair.results) if s]
            if len(set(cells)) < len(cells):
                raise ValueError(f"a lesson of {name} has two results for one level")
            if "unknown" not in ladder.endings and any("unknown" in pair.results for pair in ladder.recall):
                raise ValueError(f"a lesson of {name} is unknown, but none of its levels is")
        return self

    @property
    def measure(self) -> Literal["recall", "completion"]:
        return "recall" if self.exam.mode == "direct" else "completion"

    @property
    def unknown_levels(self) -> int:
        return sum(ladder.endings.count("unknown") for ladder in self.ladders.values())


def score(plan: Plan, results: Mapping[str, LevelResult]) -> Scores:
    """A step with no result is unknown, so a plan alone gives the shape of its scores."""
    settings, setup = plan.settings, plan.setup
    reviewer = f"harness ({settings.harness}, {settings.model})" if setup.reviewer == "harness" else setup.reviewer
    reviewer += f", then {settings.second_reviewer}" if settings.second_reviewer else ""
    steps: dict[str, list[Step]] = {}
    for step in plan.steps:
        steps.setdefault(step.ladder, []).append(step)
    return Scores(
        format=FORMAT,
        agent=Agent(
            harness=settings.harness,
            version=setup.harness_version,
            model=settings.model,
            options=dict(sorted(settings.harness_option.items())),
            command=settings.command and hashlib.sha256(ascii(settings.command).encode()).hexdigest()[:8],
            sandbox=setup.sandbox,
            network=settings.network,
        ),
        exam=Exam(
            **settings.model_dump(include=Exam.model_fields.keys() - {"reviewer"}),
            reviewer=reviewer if setup.judged_items else None,
            initial_state="given" if settings.state_from else "empty",
        ),
        ladders={name: _score_ladder(plan, steps[name], results) for name in sorted(steps)},
    )


def _score_ladder(plan: Plan, steps: Sequence[Step], results: Mapping[str, LevelResult]) -> LadderScores:
    repeats, usage = plan.settings.repeats, Usage()
    levels: dict[int, LevelScore] = {}
    pairs: dict[tuple[int, str, int], PairScore] = {}
    for step in steps:
        result = results.get(step.key) or LevelResult.of(step, "not_run")
        usage += result.usage
        ending = _ending(result)
        blank = LevelScore(level=step.level, attempts=step.attempts, results=[None] * repeats)
        levels.setdefault(step.level, blank).results[step.repeat - 1] = ending
        statuses = {pair.lesson: pair.status for pair in result.recall}
        for need in step.needs:
            status: Status | None = "unknown" if ending == "unknown" else statuses.get(need.lesson)
            if status and need.distance is not None and not need.same_conversation:
                facts = need.model_dump(exclude={"same_conversation"})
                row = PairScore(level=step.level, **facts, results=[None] * repeats)
                pairs.setdefault((step.level, need.lesson, need.distance), row).results[step.repeat - 1] = status
    info = plan.ladders[steps[0].ladder]
    return LadderScores(
        **info.model_dump(include={"domain", "language", "drill"}),
        digest=info.digest[:16],
        group=min(step.ladder for step in plan.lanes[steps[0].lane]),
        tokens=usage.tokens,
        cost=usage.cost and round(usage.cost, 6),
        levels=[levels[number] for number in sorted(levels)],
        recall=[pairs[key] for key in sorted(pairs)],
    )


def _ending(result: LevelResult) -> Ending:
    match result.outcome:
        case "passed":
            return "passed on retry" if len(result.submissions) > 1 else "passed"
        case "failed" | "locked":
            return result.outcome
        case _:
            return "unknown"
