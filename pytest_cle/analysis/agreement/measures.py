"""Agreement of verdicts with labels, with 95% intervals that allow for items which are alike."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from pydantic import BaseModel

from pytest_cle.runs.plan import FORMAT
from pytest_cle.usage import Usage

RESAMPLES = 2000
_Z = 1.959964
Cells = Counter[tuple[bool, bool]]
"""Counts by label and verdict."""


@dataclass(frozen=True)
class Observation:
    id: str
    cluster: str
    """Items of one cluster share a submission or a template, so their errors may come together."""
    kind: str
    label: bool
    verdicts: Sequence[bool | None]
    """From one reviewer, in the order in which they were given. None is a failed review."""


class Estimate(BaseModel):
    value: float
    low: float
    high: float
    of: int


class Figures(BaseModel):
    """None where there is nothing to compute a figure from."""

    agreement: Estimate | None
    false_passes: Estimate | None
    """Of the items labelled unmet."""
    false_failures: Estimate | None
    """Of the items labelled met."""
    kappa: Estimate | None
    repeatability: Estimate | None
    """The chance that two verdicts on one item are the same."""


class Measurement(BaseModel):
    format: int = FORMAT
    reviewer: str
    labels: str
    items: int
    clusters: int
    without_verdict: int
    """Items whose first review failed or did not run. No figure but repeatability includes them."""
    figures: Figures
    always_pass: Figures
    by_kind: dict[str, Estimate]
    wrong: list[str]
    usage: Usage | None


def measure(reviewer: str, labels: str, observations: Sequence[Observation], usage: Usage | None = None) -> Measurement:
    """Only the first verdict on an item is compared with its label: a run asks once, and repeats add no new items."""
    judged = [one for one in observations if one.verdicts[0] is not None]
    baseline = [Observation(one.id, one.cluster, one.kind, one.label, [True] * len(one.verdicts)) for one in judged]
    kinds = {
        kind: _share([one for one in judged if one.kind == kind], _agrees)
        for kind in sorted({one.kind for one in judged})
    }
    return Measurement(
        reviewer=reviewer,
        labels=labels,
        items=len(observations),
        clusters=len({one.cluster for one in observations}),
        without_verdict=len(observations) - len(judged),
        figures=_figures(judged, observations),
        always_pass=_figures(baseline, baseline),
        by_kind={kind: share for kind, share in kinds.items() if share},
        wrong=[one.id for one in judged if not _agrees(one)],
        usage=usage,
    )


def _figures(judged: Sequence[Observation], everything: Sequence[Observation]) -> Figures:
    return Figures(
        agreement=_share(judged, _agrees),
        false_passes=_share([one for one in judged if not one.label], lambda one: 1 - _agrees(one)),
        false_failures=_share([one for one in judged if one.label], lambda one: 1 - _agrees(one)),
        kappa=_kappa_estimate(judged),
        repeatability=_share([one for one in everything if len(_given(one)) > 1], _steadiness),
    )


def _agrees(one: Observation) -> float:
    return float(one.verdicts[0] == one.label)


def _given(one: Observation) -> list[bool]:
    return [verdict for verdict in one.verdicts if verdict is not None]


def _steadiness(one: Observation) -> float:
    same = [first == second for first, second in combinations(_given(one), 2)]
    return sum(same) / len(same)


def _clusters(observations: Iterable[Observation]) -> list[list[Observation]]:
    clusters: dict[str, list[Observation]] = {}
    for one in observations:
        clusters.setdefault(one.cluster, []).append(one)
    return list(clusters.values())


def _share(observations: Sequence[Observation], score: Callable[[Observation], float]) -> Estimate | None:
    """Wilson's interval, for as many independent items as would give the variance that the clusters show."""
    if not (size := len(observations)):
        return None
    share, clusters = sum(map(score, observations)) / size, _clusters(observations)
    effective = float(size)
    spread = sum(sum(score(one) - share for one in cluster) ** 2 for cluster in clusters)
    if 1 < len(clusters) < size and spread > 1e-12:
        variance = spread / size**2 * len(clusters) / (len(clusters) - 1)
        # A variance from few clusters is itself uncertain.
        effective = min(size, share * (1 - share) / variance * (_Z / _student(len(clusters) - 1)) ** 2)
    centre = (share + _Z**2 / (2 * effective)) / (1 + _Z**2 / effective)
    reach = _Z * math.sqrt(share * (1 - share) / effective + _Z**2 / (4 * effective**2)) / (1 + _Z**2 / effective)
    return Estimate(
        value=share, low=max(0, min(share, centre - reach)), high=min(1, max(share, centre + reach)), of=size
    )


def _student(freedom: int) -> float:
    """The 97.5% point of Student's t, within 1%."""
    series = _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
    return {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}.get(freedom, series)


def _kappa_estimate(observations: Sequence[Observation]) -> Estimate | None:
    """A bootstrap over clusters, widened to what the interval of agreement allows.

    The bootstrap alone would claim certainty for a sample without an error, or with a single cluster.
    """
    tables = [Cells((one.label, bool(one.verdicts[0])) for one in cluster) for cluster in _clusters(observations)]
    whole, agreement = _added(tables), _share(observations, _agrees)
    if agreement is None or (value := _kappa(whole)) is None:
        return None
    if len({verdict for _, verdict in whole}) == 1:
        return Estimate(value=0, low=0, high=0, of=agreement.of)
    draw = random.Random(0)
    resampled = (_kappa(_added(draw.choices(tables, k=len(tables)))) for _ in range(RESAMPLES))
    kappas = sorted(kappa for kappa in resampled if kappa is not None)
    chance, tail = _chance(whole), len(kappas) // 40
    low, high = ((bound - chance) / (1 - chance) for bound in (agreement.low, agreement.high))
    return Estimate(
        value=value, low=max(-1, min(low, kappas[tail])), high=max(high, kappas[-1 - tail]), of=agreement.of
    )


def _added(tables: Iterable[Cells]) -> Cells:
    total = Cells()
    for table in tables:
        total.update(table)
    return total


def _chance(cells: Cells) -> float:
    labelled = (cells[True, True] + cells[True, False]) / cells.total()
    passed = (cells[True, True] + cells[False, True]) / cells.total()
    return labelled * passed + (1 - labelled) * (1 - passed)


def _kappa(cells: Cells) -> float | None:
    chance, observed = _chance(cells), (cells[True, True] + cells[False, False]) / cells.total()
    return None if chance == 1 else (observed - chance) / (1 - chance)
