"""Cuts two matched runs into paired units that share no state."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytest_cle.analysis.gate.inference import Unit
from pytest_cle.analysis.gate.scores import CLEARED, Scores
from pytest_cle.text import count


class Point(NamedTuple):
    """One thing that is scored, and whether it went right in each repeat."""

    clump: object
    baseline: list[bool]
    run: list[bool]


@dataclass
class Pairing:
    units: list[Unit]
    """One repeat after another."""
    groups: int
    description: str
    left_out: list[str]


def pair(old: Scores, new: Scores, ladders: Sequence[str]) -> Pairing:
    left_out: list[str] = []
    points = {name: list(_points(old, new, name, left_out)) for name in ladders}
    groups = [[point for name in group for point in points[name]] for group in _independent(old, new, ladders)]
    groups = [group for group in groups if group]
    repeats = min(old.exam.repeats, new.exam.repeats)
    # Repeat r meets repeat r, which drew the same lessons. The further repeats of one side are dealt out in turn.
    units = [
        Unit(
            baseline=_totals([point.baseline[repeat::repeats] for point in group]),
            run=_totals([point.run[repeat::repeats] for point in group]),
            clumps=tuple(Counter(point.clump for point in group).values()),
        )
        for repeat in range(repeats)
        for group in groups
    ]
    description = count(len(groups), "stream" if old.exam.reset == "never" else "ladder")
    uneven = [f"{', '.join(left_out)} (briefed in one of the runs)"] if left_out else []
    return Pairing(units, len(groups), description + (f" x {repeats} repeats" if repeats > 1 else ""), uneven)


def _points(old: Scores, new: Scores, name: str, left_out: list[str]) -> Iterator[Point]:
    before, after = old.ladders[name], new.ladders[name]
    if old.measure == "completion":
        for levels in zip(before.levels, after.levels, strict=True):
            yield Point(name, *([ending in CLEARED for ending in level.results] for level in levels))
        return
    homes, ours = {pair.lesson: pair.taught_in for pair in before.recall}, after.pairs
    for (level, lesson), theirs in before.pairs.items():
        sides = theirs, ours.get((level, lesson), [None])
        if all(map(all, sides)):
            yield Point((homes[lesson], lesson), *([status == "recalled" for status in side] for side in sides))
        else:
            left_out.append(f"`{lesson}` at {name} L{level}")


def _totals(results: Sequence[Sequence[bool]]) -> tuple[int, ...]:
    return tuple(map(sum, zip(*results, strict=True)))


def _independent(old: Scores, new: Scores, ladders: Sequence[str]) -> list[list[str]]:
    """Ladders that share a state in either run belong together."""
    groups: list[set[str]] = []
    for scores in (old, new):
        for label in {scores.ladders[name].group for name in ladders}:
            members = {name for name in ladders if scores.ladders[name].group == label}
            joined = members.union(*(group for group in groups if group & members))
            groups = [*(group for group in groups if not group & members), joined]
    return sorted(map(sorted, groups))
