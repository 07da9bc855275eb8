"""Puts a verdict together."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from pytest_cle.analysis.gate.decision import decide, detectable_loss, measure_effect, repeats_to_settle
from pytest_cle.analysis.gate.inference import MIN_UNITS
from pytest_cle.analysis.gate.losses import lost_lessons, lost_levels
from pytest_cle.analysis.gate.matching import match
from pytest_cle.analysis.gate.pairing import Pairing, pair
from pytest_cle.analysis.gate.scores import Scores
from pytest_cle.analysis.gate.sources import Run
from pytest_cle.analysis.gate.verdict import Limit, Rules, Verdict
from pytest_cle.errors import SetupError
from pytest_cle.text import count

Spending = Literal["cost", "tokens"]


def judge(baseline: Run, run: Run, rules: Rules) -> Verdict:
    """Raises SetupError if the two cannot be compared. That never depends on the run's results, so a run that has
    not started can be judged too: it is incomplete."""
    old, new = baseline.scores, run.scores
    if old.unknown_levels:
        raise SetupError(f"{baseline.name} is incomplete, so it is no baseline. Give a run with no unknown level.")
    matched = match(baseline, run)
    pairing = pair(old, new, matched.ladders)
    left_out = matched.left_out + pairing.left_out
    _require_units(pairing, new, left_out)
    effect = None if new.unknown_levels else measure_effect(pairing.units)
    finding = decide(effect, rules.margin) if effect else "incomplete"
    limits = list(_limits(baseline, run, matched.ladders, rules))
    states = {finding, *(limit.state for limit in limits)}
    failing = {"regression", "incomplete", "exceeded"}
    advised = repeats_to_settle(pairing.units, pairing.groups, rules.margin) if finding == "inconclusive" else None
    return Verdict(
        verdict=finding,
        passed=states.isdisjoint(failing | ({"inconclusive", "unknown"} if rules.inconclusive == "fail" else set())),
        baseline=baseline.name,
        run=run.name,
        rules=rules,
        measure=old.measure,
        units=len(pairing.units),
        unit=pairing.description,
        effect=effect,
        detectable=detectable_loss(pairing.units),
        repeats_advised=advised,
        unknown_levels=new.unknown_levels,
        lost_lessons=list(lost_lessons(baseline, run, baseline.private or run.private)),
        lost_levels=list(lost_levels(baseline, run, matched.ladders)) if old.measure == "completion" else [],
        limits=limits,
        differences=matched.differences,
        not_gated=matched.new,
        left_out=left_out,
    )


def too_small(old: Scores, new: Scores, ladders: Sequence[str], margin: float) -> str | None:
    """A warning, if these runs could not pass even if no result changed."""
    pairing = pair(old, new, ladders)
    same = [replace(unit, baseline=(0,), run=(0,)) for unit in pairing.units]
    if not same or (len(same) >= MIN_UNITS and decide(measure_effect(same), margin) == "no regression"):
        return None
    repeats = repeats_to_settle(same, pairing.groups, margin)
    return (
        f"{count(len(same), 'unit')} ({pairing.description}) cannot rule out a loss of {margin * 100:g} points, even if"
        f" no result changes. Use {_more_units(new, repeats)}, for the baseline and for the run"
    )


def _require_units(pairing: Pairing, scores: Scores, left_out: Sequence[str]) -> None:
    omitted = "".join(f"\n  left out: {reason}" for reason in left_out)
    if not pairing.units:
        raise SetupError(
            f"the gate has no {scores.measure} to compare. Select ladders of the baseline, with its levels.{omitted}"
        )
    if len(pairing.units) < MIN_UNITS:
        raise SetupError(
            f"the gate needs {MIN_UNITS} units that share no state, since with fewer no loss could be significant, and"
            f" has {len(pairing.units)} ({pairing.description})."
            f" Use {_more_units(scores, math.ceil(MIN_UNITS / pairing.groups))}, for the baseline and for the run."
            + omitted
        )


def _more_units(scores: Scores, repeats: int | None) -> str:
    groups = {ladder.group for ladder in scores.ladders.values()}
    splits = scores.exam.streams != "each" and len(groups) < len(scores.ladders)
    return (f"--cle-repeats {repeats} or more" if repeats else "more repeats") + (", or --cle-streams each" * splits)


def _limits(baseline: Run, run: Run, ladders: Sequence[str], rules: Rules) -> Iterator[Limit]:
    allowed: dict[Spending, float | None] = {"cost": rules.max_cost_increase, "tokens": rules.max_token_increase}
    for name, increase in allowed.items():
        if increase is None:
            continue
        before, after = (_for_each_level(side.scores, ladders, name) for side in (baseline, run))
        if before is None:
            raise SetupError(
                f"{baseline.name} does not know its {name}, so no limit can be set on an increase. Remove the limit, or"
                " record a baseline whose model calls pass through the gateway and have a known price."
            )
        if not run.scores.unknown_levels:
            # Baselines round their costs, so the last digit is no increase.
            exceeded = after is not None and after > before * (1 + increase) + 1e-6
            state: Literal["kept", "exceeded", "unknown"] = "exceeded" if exceeded else "kept"
            state = "unknown" if after is None else state
            yield Limit(name=name, allowed_increase=increase, baseline=before, run=after, state=state)


def _for_each_level(scores: Scores, ladders: Sequence[str], name: Spending) -> float | None:
    """Over the levels that ran, so that climbing higher is not taken for spending more."""
    amounts: list[float | None] = [getattr(scores.ladders[ladder], name) for ladder in ladders]
    levels = sum(ending != "locked" for ladder in ladders for ending in scores.ladders[ladder].endings)
    return None if None in amounts else sum(filter(None, amounts)) / max(levels, 1)
