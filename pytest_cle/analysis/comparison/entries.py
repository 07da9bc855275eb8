"""One run's figures on one slice of its ladders."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pytest_cle.analysis.gate.scores import CLEARED, Ending, LadderScores
from pytest_cle.analysis.gate.sources import Run
from pytest_cle.analysis.summary import share


class Setting(NamedTuple):
    """All that decides a score. An analysis pairs runs whose settings differ in just the thing that it studies."""

    harness: str
    model: str | None
    attempts: int
    feedback: str
    mode: str
    reset: str
    conversation: str
    rest: tuple[object, ...]
    ladders: tuple[object, ...]


@dataclass(frozen=True)
class Entry:
    run: Run
    ladders: dict[str, LadderScores]

    @cached_property
    def setting(self) -> Setting:
        agent, exam = self.run.scores.agent, self.run.scores.exam
        details = [agent.version, agent.command, *(f"{key}={value}" for key, value in agent.options.items())]
        return Setting(
            harness=" ".join([agent.harness, *filter(None, details)]),
            model=agent.model,
            attempts=max(level.attempts for ladder in self.ladders.values() for level in ladder.levels),
            feedback=exam.feedback,
            mode=exam.mode,
            reset=exam.reset,
            conversation=exam.conversation,
            rest=(exam.seed, exam.streams, exam.reviewer, exam.shuffle, exam.timeout, exam.initial_state),
            ladders=tuple(
                (name, ladder.digest, *(level.level for level in ladder.levels))
                for name, ladder in sorted(self.ladders.items())
            ),
        )

    @cached_property
    def climbs(self) -> list[dict[int, Ending]]:
        """Each ladder in each repeat, by level."""
        climbs = (
            {level.level: ending for level in ladder.levels if (ending := level.results[repeat])}
            for ladder in self.ladders.values()
            for repeat in range(self.run.scores.exam.repeats)
        )
        return [climb for climb in climbs if climb]

    @property
    def complete(self) -> bool:
        return not any("unknown" in climb.values() for climb in self.climbs)

    @property
    def completion(self) -> float:
        endings = [ending for climb in self.climbs for ending in climb.values()]
        return sum(ending in CLEARED for ending in endings) / len(endings)

    @property
    def recall(self) -> float | None:
        statuses = [status for ladder in self.ladders.values() for status in ladder.statuses]
        return share(statuses.count("recalled"), len(statuses))

    @property
    def tokens(self) -> float | None:
        return self._for_each_climb(ladder.tokens for ladder in self.ladders.values())

    @property
    def cost(self) -> float | None:
        return self._for_each_climb(ladder.cost for ladder in self.ladders.values())

    @property
    def seconds(self) -> float | None:
        times = [result.seconds for result in self.run.results.values() if result.ladder in self.ladders]
        return self._for_each_climb(times) if times else None

    def _for_each_climb(self, amounts: Iterable[float | None]) -> float | None:
        listed = list(amounts)
        return None if None in listed else sum(filter(None, listed)) / len(self.climbs)


def slices(runs: Sequence[Run], by: str | None) -> dict[str, list[Entry]]:
    """Drills and professional ladders measure different things, so no slice mixes them."""
    found: dict[str, list[Entry]] = {}
    for run in runs:
        parts: dict[str, dict[str, LadderScores]] = {}
        for name, ladder in run.scores.ladders.items():
            label = ("drills" if ladder.drill else "ladders") + (f", {by} {getattr(ladder, by)}" if by else "")
            parts.setdefault(label, {})[name] = ladder
        for label, ladders in parts.items():
            found.setdefault(label, []).append(Entry(run, ladders))
    return dict(sorted(found.items()))
