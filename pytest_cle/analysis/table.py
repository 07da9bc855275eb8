"""The closing table of a run."""

from collections.abc import Iterator, Mapping, Sequence

from pytest_cle.analysis.summary import Figures, figures, grouped_steps
from pytest_cle.runs.plan import Plan, Step
from pytest_cle.runs.results import UNKNOWN_OUTCOMES, LevelResult
from pytest_cle.text import count, dollars, duration, percent, thousands

_MARKS = {"passed": "pass", "failed": "FAIL", "locked": "-", "error": "ERROR", "not_run": "?"}


def closing_lines(plan: Plan, results: Mapping[str, LevelResult]) -> list[str]:
    lines: list[str] = []
    for name, steps in grouped_steps(plan).items():
        lines += [*aligned(list(_rows(name, steps, results))), ""]
    return [*lines, *_remarks(plan, figures(plan.steps, results))]


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column to the left, the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip() for name, *cells in rows]


def _rows(title: str, steps: Sequence[Step], results: Mapping[str, LevelResult]) -> Iterator[list[str]]:
    total = figures(steps, results)
    levels = range(1, len(total.level_pass_rates) + 1)
    yield [title, "completion", *(f"L{k}" for k in levels), "items met", "recall", "tokens", "time", "cost"]
    climbs: dict[str, list[Step]] = {}
    for step in steps:
        climbs.setdefault(step.key.partition("/")[0], []).append(step)
    for name, climb in climbs.items():
        marks = {step.level: mark(results.get(step.key)) for step in climb}
        own = figures(climb, results)
        yield [name, f"{own.outcomes['passed']}/{own.levels}", *(marks.get(k, "") for k in levels), *_measures(own)]
    yield ["all", percent(total.completion), *map(percent, total.level_pass_rates), *_measures(total)]


def mark(result: LevelResult | None) -> str:
    if result and result.outcome == "passed" and len(result.submissions) > 1:
        return f"pass@{len(result.submissions)}"
    return _MARKS[result.outcome if result else "not_run"]


def _measures(of: Figures) -> list[str]:
    return [percent(of.items_met), percent(of.recall), thousands(of.tokens), duration(of.seconds), dollars(of.cost)]


def _remarks(plan: Plan, total: Figures) -> Iterator[str]:
    counts = ", ".join(f"{number} {outcome.replace('_', ' ')}" for outcome, number in total.outcomes.items() if number)
    yield f"{count(total.levels, 'level')}: {counts}"
    if total.review_tokens != 0:
        yield f"the reviewer used a further {thousands(total.review_tokens)} tokens; cost {dollars(total.review_cost)}"
    if plan.setup.checks_only:
        yield f"checks only: {count(plan.setup.judged_items, 'judged item')} left out"
    if not plan.setup.isolated:
        yield "not isolated: the agent could reach the rubrics and the network"
    if not total.complete:
        unknown = sum(total.outcomes[outcome] for outcome in UNKNOWN_OUTCOMES)
        yield f"INCOMPLETE: {unknown} of {count(total.levels, 'level')} unknown, so completion is only a lower bound"
