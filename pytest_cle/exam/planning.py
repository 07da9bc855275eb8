"""Turns the selected levels into ordered steps: streams, resets, conversations and the lessons that they need."""

import hashlib
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from pytest_cle.errors import SetupError
from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.model import Ladder
from pytest_cle.runs.plan import Need, Step, block_starts
from pytest_cle.settings import Settings


@dataclass(frozen=True)
class Choice:
    """A level that the user selected."""

    ladder: Ladder
    level: int
    repeat: int
    attempts: int
    depends: Sequence[int]


def plan_steps(choices: Sequence[Choice], settings: Settings) -> list[Step]:
    """The order in which the choices come changes nothing."""
    numbers: dict[str, dict[object, int]] = {"lane": {}, "state": {}}

    def number(kind: str, key: object) -> int:
        return numbers[kind].setdefault(key, len(numbers[kind]) + 1)

    steps: list[Step] = []
    conversation = 0
    last_span: object = None
    for repeat, stream, members in _streams(choices, settings):
        earlier: dict[tuple[str, int], tuple[int, int]] = {}
        for position, choice in enumerate(members):
            ladder, level = choice.ladder, choice.ladder.level(choice.level)
            spans = {
                "stream": (repeat, stream),
                "ladder": (repeat, ladder.id),
                "level": (repeat, ladder.id, level.number),
            }
            span = spans["level" if ladder.spec.drill else settings.conversation]
            # A conversation that a drill has interrupted does not go on after it.
            conversation, last_span = conversation + (span != last_span), span
            step = Step(
                ladder=ladder.id,
                level=level.number,
                repeat=repeat,
                stream=stream,
                lane=number("lane", spans["stream" if settings.reset == "never" else "ladder"]),
                state=number("state", spans["stream" if settings.reset == "never" else settings.reset]),
                conversation=conversation,
                attempts=choice.attempts,
                timeout=settings.timeout or level.timeout,
                depends=_gates(choice, earlier) if settings.mode == "gated" else [],
                needs=list(_needs(choice, settings.seed, position, conversation, earlier)),
            )
            steps.append(step)
            earlier[ladder.id, level.number] = position, conversation
    return steps


def _gates(choice: Choice, earlier: Container[tuple[str, int]]) -> list[int]:
    """For a level that is not selected, the nearest selected one below it stands in."""
    selected = [below for below in range(1, choice.level) if (choice.ladder.id, below) in earlier]
    nearest = (max((below for below in selected if below <= wanted), default=0) for wanted in choice.depends)
    return sorted(set(nearest) - {0})


def _needs(
    choice: Choice, seed: int, position: int, conversation: int, earlier: dict[tuple[str, int], tuple[int, int]]
) -> Iterator[Need]:
    lessons = Variant(choice.ladder, seed, choice.repeat).lessons(choice.level)
    for name in choice.ladder.level(choice.level).needs:
        source = lessons[name].home[0], lessons[name].taught
        if source != (choice.ladder.id, choice.level):
            taught = earlier.get(source)
            yield Need(
                lesson=name,
                kind=lessons[name].spec.kind,
                taught_in=source[0],
                taught_at=source[1],
                distance=position - taught[0] if taught else None,
                same_conversation=bool(taught and taught[1] == conversation),
            )


def _streams(choices: Sequence[Choice], settings: Settings) -> Iterator[tuple[int, int, list[Choice]]]:
    ladders = {choice.ladder.id: choice.ladder for choice in choices}
    groups = linked_groups(ladders)
    count = len(groups) if settings.streams == "each" else settings.streams
    stream_of = {name: index % count + 1 for index, group in enumerate(groups) for name in group}
    by_name = {name: index for index, name in enumerate(name for group in groups for name in group)}

    def place(choice: Choice) -> tuple[int, int, int, int]:
        name = choice.ladder.id
        drawn = int.from_bytes(hashlib.sha256(f"{settings.seed}/{choice.repeat}/{name}".encode()).digest())
        return choice.repeat, stream_of[name], drawn if settings.shuffle else by_name[name], choice.level

    for (repeat, stream), members in groupby(sorted(choices, key=place), key=lambda choice: place(choice)[:2]):
        yield repeat, stream, list(members)


def linked_groups(ladders: dict[str, Ladder]) -> list[list[str]]:
    """Ladders that borrowed lessons tie together. Lenders come before their borrowers; otherwise the order is by id."""
    lenders = {
        name: {loan.ladder for loan in ladder.borrowed.values()} & ladders.keys() for name, ladder in ladders.items()
    }
    group_of = {name: {name} for name in ladders}
    for name, sources in lenders.items():
        merged = group_of[name].union(*(group_of[source] for source in sources))
        group_of.update(dict.fromkeys(merged, merged))
    groups = []
    for members in sorted({tuple(sorted(group)) for group in group_of.values()}):
        ordered: list[str] = []
        while waiting := [name for name in members if name not in ordered]:
            ordered.append(next((name for name in waiting if lenders[name] <= set(ordered)), waiting[0]))
        groups.append(ordered)
    return groups


def require_solutions(steps: Sequence[Step], ladders: dict[str, Ladder], harness: str) -> None:
    wanted = {(step.ladder, step.level): "the reference harness runs it" for step in steps if harness == "reference"}
    for start in block_starts(steps, {name for name, ladder in ladders.items() if ladder.spec.drill}):
        wanted |= {(start.ladder, below): f"it prepares {start.name}" for below in range(1, start.level)}
    for (name, number), reason in wanted.items():
        level = ladders[name].level(number)
        if not level.has("solution.py"):
            raise SetupError(f"{level.folder / 'solution.py'} is missing, and {reason}. Add it, with def solve(work).")
