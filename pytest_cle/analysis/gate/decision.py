"""From units to a finding, and what more units would do."""

import math
import random
import statistics
from collections.abc import Sequence
from itertools import cycle, islice

from pytest_cle.analysis.gate.inference import ALPHA, MIN_UNITS, Unit, interval, p_values
from pytest_cle.analysis.gate.verdict import Effect, Finding

POWER = 0.8
_TRIALS = 400
_MAX_EXACT_TRIAL = 12
_MAX_ADVISED_UNITS = 200


def shares(units: Sequence[Unit]) -> tuple[float, float]:
    """The score of the baseline and of the run."""
    return (
        sum(sum(unit.baseline) for unit in units) / sum(unit.size * len(unit.baseline) for unit in units),
        sum(sum(unit.run) for unit in units) / sum(unit.size * len(unit.run) for unit in units),
    )


def measure_effect(units: Sequence[Unit]) -> Effect:
    (before, after), (low, high), (worse, better) = shares(units), interval(units), p_values(units)
    return Effect(
        baseline=before,
        run=after,
        change=after - before,
        low=low,
        high=high,
        p_worse=float(worse),
        p_better=float(better),
        units_worse=sum(unit.change < 0 for unit in units),
        units_better=sum(unit.change > 0 for unit in units),
    )


def decide(effect: Effect, margin: float) -> Finding:
    if effect.p_worse <= float(ALPHA):
        return "regression"
    if effect.p_better <= float(ALPHA):
        return "improved"
    return "no regression" if effect.low > -margin else "inconclusive"


def repeats_to_settle(units: Sequence[Unit], groups: int, margin: float) -> int | None:
    """The repeats at which more units like these would give a verdict. `units` come one repeat after another."""
    for repeats in range(max(len(units) // groups, math.ceil(MIN_UNITS / groups)), _MAX_ADVISED_UNITS // groups + 1):
        if decide(measure_effect(list(islice(cycle(units), repeats * groups))), margin) != "inconclusive":
            return repeats
    return None


def detectable_loss(units: Sequence[Unit]) -> float | None:
    """The smallest loss, in whole points, that the test finds four times in five. None if it would miss a total one.

    It simulates clumps that are kept or lost independently, starting from the baseline's score. It does not look at
    the run, so it is known before any spending.
    """
    before = shares(units)[0]
    low, high = 0, math.ceil(before * 100)
    if _power(units, before, 0.0) < POWER:
        return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if _power(units, before, before - middle / 100) >= POWER else (middle, high)
    return high / 100


def _power(units: Sequence[Unit], before: float, after: float) -> float:
    draw = random.Random(0).random

    def counts(unit: Unit, number: int, kept: float) -> tuple[int, ...]:
        return tuple(sum(size for size in unit.clumps if draw() < kept) for _ in range(number))

    # With many units the power rises steeply with the loss, so fewer trials place it as well.
    trials = min(_TRIALS, max(20, 20 * _TRIALS // len(units)))
    found = 0
    for _ in range(trials):
        drawn = [Unit(counts(u, len(u.baseline), before), counts(u, len(u.run), after), u.clumps) for u in units]
        found += _shows_loss([unit for unit in drawn if len(set(unit.totals)) > 1])
    return found / trials


def _shows_loss(units: Sequence[Unit]) -> bool:
    """The exact test, or for speed with many units its normal approximation."""
    if len(units) <= _MAX_EXACT_TRIAL:
        return p_values(units)[0] <= ALPHA
    excess = variance = 0.0
    for unit in units:
        totals = unit.totals
        mean = statistics.fmean(totals)
        excess += sum(unit.run) - mean
        variance += statistics.fmean([(total - mean) ** 2 for total in totals])
    return statistics.NormalDist().cdf((excess + 0.5) / math.sqrt(variance)) <= ALPHA
