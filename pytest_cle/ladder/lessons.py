"""The seeded values of a ladder. They derive from (seed, repeat, ladder, name), whatever is selected or runs first."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_cle.ladder.format import LadderSpec, LessonSpec
from pytest_cle.ladder.model import Ladder
from pytest_cle.ladder.templates import render

MAX_ALTERNATIVES = 16


@dataclass(frozen=True)
class Lesson:
    """A lesson as it stands at one level."""

    home: tuple[str, str]
    """The ladder that teaches it, and its name there."""
    spec: LessonSpec
    taught: int
    """The level of that ladder which taught or last revised this value."""
    value: Any
    superseded: Any | None
    rivals: list[Any]
    """The values of the lessons that it must not be confused with, such as another client's."""
    say: str
    """The sentence that briefs it."""

    @property
    def alternatives(self) -> list[Any]:
        """The wrong values that an agent may have used, the telling ones first."""
        telling = [] if self.superseded is None else [self.superseded]
        values = dict.fromkeys([*telling, *self.rivals, *(self.spec.one_of or [])])
        return [value for value in values if value != self.value][:MAX_ALTERNATIVES]

    @property
    def wrong_value(self) -> Any:
        """A value of the right sort that is neither this one nor, where there is a choice, a stale or rival one."""
        taken = [self.value, self.superseded, *self.rivals]
        untold = (value for value in self.spec.choices if value not in taken)
        outside = f"not {self.value}" if isinstance(self.value, str) else self.value + 1
        return next(untold, next(iter(self.alternatives), outside))


class Variant:
    """One ladder under one seed and repeat."""

    def __init__(self, ladder: Ladder, seed: int, repeat: int) -> None:
        self.ladder = ladder
        self.seed = f"{seed}/{repeat}/{ladder.id}"
        self._drawn = _Drawn(ladder.id, ladder.spec, self.seed)
        self.values = self._drawn.values
        self._by_level: dict[int, dict[str, Lesson]] = {}
        self._borrowed = {
            name: _Drawn(loan.ladder, loan.spec, f"{seed}/{repeat}/{loan.ladder}").lesson(loan.name, level=1)
            for name, loan in ladder.borrowed.items()
        }

    def lessons(self, level: int) -> dict[str, Lesson]:
        """The lessons that have been taught by this level."""
        if level not in self._by_level:
            taught = [name for name, spec in self.ladder.spec.lessons.items() if spec.taught <= level]
            self._by_level[level] = self._borrowed | {name: self._drawn.lesson(name, level) for name in taught}
        return self._by_level[level]

    def names(self, level: int) -> dict[str, Any]:
        """What templates and scripts may refer to."""
        lessons = self.lessons(level)
        return {
            "lessons": {name: lesson.value for name, lesson in lessons.items()},
            "superseded": {name: old.superseded for name, old in lessons.items() if old.superseded is not None},
            "values": self.values,
        }

    def render(self, template: str, level: int) -> str:
        def pick(*wordings: Any) -> Any:
            return _draw(f"{self.seed}/pick/{level}/{wordings}", wordings)

        return render(template, {**self.names(level), "pick": pick})


def rival_group(name: str, specs: dict[str, LessonSpec]) -> list[str]:
    """The lessons that `differs_from` ties to this one, itself included, in the file's order."""

    def root(lesson: str) -> str:
        parent = specs[lesson].differs_from
        return root(parent) if parent else lesson

    return [other for other in specs if root(other) == root(name)]


class _Drawn:
    def __init__(self, ladder: str, spec: LadderSpec, seed: str) -> None:
        self.values = {name: _draw(f"{seed}/value/{name}", draw.choices) for name, draw in spec.values.items()}
        self._ladder, self._specs = ladder, spec.lessons
        self._versions = _draw_lessons(seed, spec.lessons)

    def lesson(self, name: str, level: int) -> Lesson:
        spec, versions = self._specs[name], self._versions[name]
        others = [rival for rival in rival_group(name, self._specs) if rival != name]
        rivals = [value for rival in others for value in reversed(self._versions[rival])]
        taught, value, superseded = spec.taught, versions[0], None
        if spec.revised and level >= spec.revised:
            taught, value, superseded = spec.revised, versions[1], versions[0]
        say = render(spec.say, {"value": value, "values": self.values})
        return Lesson((self._ladder, name), spec, taught, value, superseded, rivals, say)


def _draw_lessons(seed: str, specs: dict[str, LessonSpec]) -> dict[str, list[Any]]:
    """Each lesson's first value and, if it is revised, its second. Within a rival group no value repeats."""
    versions: dict[str, list[Any]] = {name: [] for name in specs}
    for name, spec in specs.items():
        for version in range(2 if spec.revised else 1):
            taken = [value for rival in rival_group(name, specs) for value in versions[rival]]
            versions[name].append(_draw(f"{seed}/lesson/{name}/{version}", spec.choices, taken))
    return versions


def _draw(key: str, choices: Sequence[Any], taken: Collection[Any] = ()) -> Any:
    # A hash, unlike the random module, is promised to give the same draw in every Python.
    while True:
        key = hashlib.sha256(key.encode()).hexdigest()
        if (value := choices[int(key, 16) % len(choices)]) not in taken:
            return value
