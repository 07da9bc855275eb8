"""Cuts two matched runs into paired units that share no state."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from pytest_cle.analysis.gate.inference import Unit
from pytest_cle.analysis.gate.scores import CLEARED, Scores
from pytest_cle.text import count


class Point(NamedTuple):
    """One thing that is scored, and whether it went right in each repeat. None where the agent was briefed."""

    name: str
    clump: object
    baseline: Sequence[bool | None]
    run: Sequence[bool | None]


@dataclass
class Pairing:
    units: list[Unit]
    """One repeat after another."""
    groups: int
    description: str
    left_out: list[str]


def pair(old: Scores, new: Scores, ladders: Sequence[str]) -> Pairing:
    groups = [[p for name in group for p in _points(old, new, name)] for group in _independent(old, new, ladders)]
    repeats = min(old.exam.repeats, new.exam.repeats)
    units: list[Unit] = []
    used: set[int] = set()
    briefed: set[str] = set()
    for repeat, (number, group) in product(range(repeats), enumerate(groups)):
        # Repeat r meets repeat r, which drew the same lessons. The further repeats of one side are dealt out in turn.
        points = [p._replace(baseline=p.baseline[repeat::repeats], run=p.run[repeat::repeats]) for p in group]
        briefed |= {point.name for point in points if None not in point.baseline and None in point.run}
        if points := [point for point in points if None not in point.baseline and None not in point.run]:
            clumps = tuple(Counter(point.clump for point in points).values())
            units.append(Unit(_totals([p.baseline for p in points]), _totals([p.run for p in points]), clumps))
            used.add(number)
    description = count(len(used), "stream" if old.exam.reset == "never" else "ladder")
    left_out = [f"{', '.join(sorted(briefed))} (briefed in this run)"] if briefed else []
    return Pairing(units, len(used), description + (f" x {repeats} repeats" if repeats > 1 else ""), left_out)


def _points(old: Scores, new: Scores, name: str) -> Iterator[Point]:
    before, after = old.ladders[name], new.ladders[name]
    if old.measure == "completion":
        for levels in zip(before.levels, after.levels, strict=True):
            cleared = ([ending in CLEARED for ending in level.results] for level in levels)
            yield Point(f"{name} L{levels[0].level}", name, *cleared)
        return
    homes, ours = {pair.lesson: pair.taught_in for pair in before.recall}, after.pairs
    for (level, lesson), theirs in before.pairs.items():
        sides = theirs, ours.get((level, lesson), [None] * new.exam.repeats)
        recalled = ([None if status is None else status == "recalled" for status in side] for side in sides)
        yield Point(f"`{lesson}` at {name} L{level}", (homes[lesson], lesson), *recalled)


def _totals(results: Sequence[Sequence[bool | None]]) -> tuple[int, ...]:
    return tuple(repeat.count(True) for repeat in zip(*results, strict=True))


def _independent(old: Scores, new: Scores, ladders: Sequence[str]) -> list[list[str]]:
    """Ladders that share a state in either run belong together."""
    groups: list[set[str]] = []
    for scores in (old, new):
        for label in {scores.ladders[name].group for name in ladders}:
            members = {name for name in ladders if scores.ladders[name].group == label}
            joined = members.union(*(group for group in groups if group & members))
            groups = [*(group for group in groups if not group & members), joined]
    return sorted(map(sorted, groups))
