"""The exact test and the interval. They know only units and their counts."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

ALPHA = Fraction(1, 20)
# With four units the smallest possible p is 1/16.
MIN_UNITS = 5
# The least that the unit which was not seen may have changed, as a share of a unit's score.
UNSEEN_CHANGE = 0.5
# The largest of a few changes understates the largest possible one: with 1 here, five units cover only 92%.
UNSEEN_FACTOR = 1.5
# Beyond this the exact bound is slow, and within a fifth of a point of the normal one.
_MAX_EXACT_BOUND = 300


@dataclass(frozen=True)
class Unit:
    """Work that shares no state with any other unit: how much of it went right on each side.

    A side with more repeats has several counts. The other side always has one.
    """

    baseline: tuple[int, ...]
    run: tuple[int, ...]
    clumps: tuple[int, ...]
    """The sizes of the parts that one lapse takes together: a lesson's pairs, or a gated ladder's levels."""

    @property
    def size(self) -> int:
        return sum(self.clumps)

    @property
    def change(self) -> float:
        return sum(self.run) / len(self.run) - sum(self.baseline) / len(self.baseline)

    @property
    def totals(self) -> list[int]:
        """What the run's total would be, under each way of dealing this unit's counts to the two sides."""
        counts = self.baseline + self.run
        return list(counts) if len(self.run) == 1 else [sum(counts) - count for count in counts]


def p_values(units: Sequence[Unit]) -> tuple[Fraction, Fraction]:
    """One-sided, for a loss and for a gain. With equal repeats this is the sign-flip test on paired differences."""
    ways, observed = Counter({0: 1}), 0
    for unit in units:
        totals = Counter(unit.totals)
        if len(totals) > 1:
            observed += sum(unit.run)
            before, ways = ways, Counter()
            for total, times in totals.items():
                for so_far, number in before.items():
                    ways[so_far + total] += number * times
    at_most = sum(number for total, number in ways.items() if total <= observed)
    return Fraction(at_most, ways.total()), Fraction(ways.total() - at_most + ways[observed], ways.total())


def interval(units: Sequence[Unit]) -> tuple[float, float]:
    """A one-sided 95% bound on each side of the change in the score.

    An interval made from the spread alone has no width when no unit changed, although a rare loss may just not have
    shown yet. So each bound adds one unit that changed for the worse (or the better), and is a quantile of the mean
    under uniformly random weights. That is Gaffke's bound, with this in place of the largest conceivable change: half
    a unit, the most that one lapse can cost, or half as much again as the largest change seen, whichever is greatest.
    """
    size = statistics.fmean(unit.size for unit in units)
    changes = [unit.change / size for unit in units]
    least = max(UNSEEN_CHANGE, *(max(unit.clumps) / size for unit in units))
    most = max(unit.size for unit in units) / size
    loss, gain = (
        _upper_bound([*side, min(max(least, UNSEEN_FACTOR * max(side)), most)])
        for side in ([-change for change in changes], changes)
    )
    return max(-loss, -1.0), min(gain, 1.0)


def _upper_bound(values: Sequence[float]) -> float:
    if len(values) > _MAX_EXACT_BOUND:
        spread = statistics.pstdev(values) / math.sqrt(len(values) + 1)
        return statistics.fmean(values) + statistics.NormalDist().inv_cdf(float(1 - ALPHA)) * spread
    low, high = min(values), max(values)
    while high - low > 1e-5:
        middle = (low + high) / 2
        low, high = (middle, high) if _chance_above(values, middle) > ALPHA else (low, middle)
    return high


def _chance_above(values: Sequence[float], threshold: float) -> float:
    """The chance that a mean with uniformly random weights exceeds the threshold.

    Such weights are exponential draws over their sum. So this is a race between two queues of exponential waits, those
    of the values above and those of the values below, and the question is whether the second queue empties first.
    """
    below = [threshold - value for value in values if value < threshold]
    # chances[k]: the first k waits below are over before the waits above that were taken so far.
    chances = [1.0] + [0.0] * len(below)
    for above in (value - threshold for value in values if value > threshold):
        for k, wait in enumerate(below, 1):
            chances[k] = (above * chances[k - 1] + wait * chances[k]) / (above + wait)
    return chances[-1]
