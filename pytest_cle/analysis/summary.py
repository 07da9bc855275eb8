"""The figures of a run, as summary.json holds them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import get_args

from pydantic import BaseModel

from pytest_cle.runs.folder import RunFolder, write_record
from pytest_cle.runs.plan import FORMAT, Plan, Step
from pytest_cle.runs.results import UNKNOWN_OUTCOMES, LevelResult, Outcome
from pytest_cle.usage import Usage

SUMMARY_FILE = "summary.json"


class Figures(BaseModel):
    complete: bool
    levels: int
    outcomes: dict[str, int]
    completion: float
    level_pass_rates: list[float | None]
    items_met: float | None
    recall: float | None
    recall_pairs: int
    seconds: float
    tokens: int | None
    cost: float | None
    review_tokens: int | None
    review_cost: float | None


class Summary(Figures):
    format: int = FORMAT
    isolated: bool
    open_network: bool
    checks_only: bool
    groups: dict[str, Figures]


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def figures(steps: Sequence[Step], results: Mapping[str, LevelResult]) -> Figures:
    """A step with no result counts as not run."""
    ended = [results.get(step.key) or LevelResult.of(step, "not_run") for step in steps]
    outcomes = Counter(result.outcome for result in ended)
    items = [item.met for result in ended if result.graded for item in result.submissions[-1].items]
    pairs = [pair.status == "recalled" for result in ended for pair in result.recall]
    usage = sum((result.usage for result in ended), Usage())
    review = sum((result.review_usage for result in ended), Usage())
    return Figures(
        complete=not any(outcomes[outcome] for outcome in UNKNOWN_OUTCOMES),
        levels=len(steps),
        outcomes={outcome: outcomes[outcome] for outcome in get_args(Outcome)},
        completion=outcomes["passed"] / len(steps),
        level_pass_rates=_level_pass_rates(ended),
        items_met=share(sum(items), len(items)),
        recall=share(sum(pairs), len(pairs)),
        recall_pairs=len(pairs),
        seconds=round(sum(result.seconds for result in ended), 3),
        tokens=usage.tokens,
        cost=usage.cost,
        review_tokens=review.tokens,
        review_cost=review.cost,
    )


def _level_pass_rates(results: Sequence[LevelResult]) -> list[float | None]:
    """For each k, of the climbs that selected level k: the share that cleared all their selected levels up to k."""
    unbroken: dict[tuple[str, int], bool] = {}
    reached: dict[int, list[bool]] = {}
    for result in sorted(results, key=lambda result: result.level):
        climb = result.ladder, result.repeat
        unbroken[climb] = unbroken.get(climb, True) and result.outcome == "passed"
        reached.setdefault(result.level, []).append(unbroken[climb])
    return [share(sum(reached.get(k, [])), len(reached.get(k, []))) for k in range(1, max(reached) + 1)]


def grouped_steps(plan: Plan) -> dict[str, list[Step]]:
    """Drills and professional ladders measure different things, so their figures are shown apart."""
    groups = {
        name: [step for step in plan.steps if plan.ladders[step.ladder].drill == drill]
        for name, drill in {"ladders": False, "drills": True}.items()
    }
    return {name: steps for name, steps in groups.items() if steps}


def summarise(plan: Plan, results: Mapping[str, LevelResult]) -> Summary:
    return Summary(
        **dict(figures(plan.steps, results)),
        isolated=plan.setup.isolated,
        open_network=plan.settings.network == "open" or not plan.setup.isolated,
        checks_only=plan.setup.checks_only,
        groups={name: figures(steps, results) for name, steps in grouped_steps(plan).items()},
    )


def save_summary(folder: RunFolder, results: Mapping[str, LevelResult]) -> None:
    write_record(folder.path / SUMMARY_FILE, summarise(folder.plan, results))
