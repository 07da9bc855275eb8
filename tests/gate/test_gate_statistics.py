"""The test and the interval, against brute force, closed forms and seeded simulations."""

import random
from fractions import Fraction
from itertools import product

import pytest

from pytest_cle.analysis.gate.decision import decide, detectable_loss, measure_effect
from pytest_cle.analysis.gate.inference import Unit, interval, p_values

CLUMPS = (4, 3, 2, 1, 1)


def drawn(luck, units, before, after, repeats=(1, 1), together=False):
    def counts(kept, number):
        chances = [float(luck.random() < kept) if together else kept for _ in range(number)]
        return tuple(sum(size for size in CLUMPS if luck.random() < chance) for chance in chances)

    return [Unit(counts(before, repeats[0]), counts(after, repeats[1]), CLUMPS) for _ in range(units)]


@pytest.mark.parametrize("seed", range(10))
def test_the_p_values_are_those_of_flipping_every_sign(seed):
    units = drawn(random.Random(seed), 8, 0.8, 0.6)
    changes = [unit.change for unit in units]
    sums = [sum(s * change for s, change in zip(signs, changes, strict=True)) for signs in product([1, -1], repeat=8)]
    worse, better = sum(total <= sum(changes) for total in sums), sum(total >= sum(changes) for total in sums)
    assert p_values(units) == (Fraction(worse, 256), Fraction(better, 256))


@pytest.mark.parametrize("repeats", [(1, 1), (2, 1), (1, 2)])
@pytest.mark.parametrize("kept", [Fraction(1, 10), Fraction(1, 2), Fraction(9, 10)])
def test_false_alarms_are_at_most_five_percent_over_every_possible_outcome(repeats, kept):
    alarms, width = 0, sum(repeats)
    # Units are alike, so an outcome is a multiset; enumerating it through a dictionary keeps that short.
    outcomes = {(): Fraction(1)}
    for _ in range(6):
        grown = {}
        for (earlier, chance), counts in product(outcomes.items(), product([0, 1], repeat=width)):
            key = tuple(sorted([*earlier, counts]))
            grown[key] = grown.get(key, 0) + chance * kept ** sum(counts) * (1 - kept) ** (width - sum(counts))
        outcomes = grown
    for outcome, chance in outcomes.items():
        units = [Unit(counts[: repeats[0]], counts[repeats[0] :], (1,)) for counts in outcome]
        alarms += chance * (p_values(units)[0] <= Fraction(1, 20))
    assert 0 < alarms <= Fraction(1, 20)


@pytest.mark.parametrize("units", [5, 10, 11, 12, 40, 400])
def test_with_no_change_the_interval_keeps_a_width(units):
    exact = 1 - 0.05 ** (1 / units)
    slack = 1e-4 if units < 300 else 2e-3
    assert interval([Unit((1,), (1,), (1,))] * units) == pytest.approx((-exact, exact), abs=slack)
    same = measure_effect([Unit((11,), (11,), CLUMPS)] * units)
    assert same.low == pytest.approx(-exact / 2, abs=slack) and decide(same, 0.25) == "no regression"


def test_for_units_that_pass_or_fail_whole_the_bound_is_clopper_and_pearsons():
    loss = -interval([Unit((1,), (0,), (1,))] * 2 + [Unit((1,), (1,), (1,))] * 10)[0]
    at_most_two = (1 - loss) ** 12 + 12 * loss * (1 - loss) ** 11 + 66 * loss**2 * (1 - loss) ** 10
    assert at_most_two == pytest.approx(0.05, abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_swapping_the_sides_mirrors_everything_and_order_changes_nothing(seed):
    units = drawn(random.Random(seed), 9, 0.8, 0.5, repeats=(1 + seed % 3, 1))
    effect, mirrored = measure_effect(units), measure_effect([Unit(u.run, u.baseline, u.clumps) for u in units[::-1]])
    assert effect.low < effect.change < effect.high
    assert (effect.low, effect.high) == pytest.approx((-mirrored.high, -mirrored.low), abs=1e-4)
    assert (effect.p_worse, effect.p_better) == (mirrored.p_better, mirrored.p_worse)


@pytest.mark.parametrize(
    "units, before, after, together",
    [(5, 1, 0.75, False), (5, 1, 0.5, False), (12, 0.8, 0.55, False), (12, 0.5, 0.5, False), (12, 1, 0.75, True)],
)
def test_each_bound_covers_the_true_change(units, before, after, together):
    luck = random.Random(1)
    bounds = [interval(drawn(luck, units, before, after, together=together)) for _ in range(400)]
    assert sum(low <= after - before for low, _ in bounds) >= 380
    assert sum(high >= after - before for _, high in bounds) >= 380


@pytest.mark.parametrize("units, recalled", [(6, 11), (12, 11), (12, 9), (36, 9)])
def test_the_detectable_loss_is_found_about_four_times_in_five(units, recalled):
    luck, before = random.Random(2), recalled / 11
    loss = detectable_loss([Unit((recalled,), (0,), CLUMPS)] * units)
    found = sum(p_values(drawn(luck, units, before, before - loss))[0] <= 0.05 for _ in range(400))
    assert 0.72 <= found / 400 <= 0.9


def test_a_poor_baseline_with_few_units_may_hide_even_a_total_loss():
    assert detectable_loss([Unit((1,), (0,), (1,))] * 3 + [Unit((0,), (0,), (1,))] * 2) is None
