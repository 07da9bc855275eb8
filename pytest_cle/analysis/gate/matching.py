"""Whether two runs can be compared, on which ladders, and how they differ."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from pytest_cle.analysis.gate.scores import LadderScores, Scores
from pytest_cle.analysis.gate.sources import Run
from pytest_cle.errors import SetupError

MUST_MATCH = ("seed", "mode", "reset", "conversation", "streams")
MAY_DIFFER = ("repeats", "feedback", "shuffle", "timeout", "initial_state")


@dataclass
class Match:
    ladders: list[str] = field(default_factory=list)
    """Those that are compared."""
    new: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)


def match(baseline: Run, run: Run) -> Match:
    """Refuses two runs that sat different exams."""
    old, new = baseline.scores, run.scores
    if problems := list(_mismatches(old, new)):
        raise SetupError(
            f"{run.name} cannot be compared with {baseline.name}:"
            + "".join(f"\n  {problem}" for problem in problems)
            + "\nRun with the baseline's settings, or record a new baseline with `cle baseline RUN`."
        )
    found = Match(new=[name for name in new.ladders if name not in old.ladders])
    reasons: dict[str, list[str]] = {}
    for name, ladder in old.ladders.items():
        if reason := _why_not(ladder, new.ladders.get(name), old.measure):
            reasons.setdefault(reason, []).append(name)
        else:
            found.ladders.append(name)
    found.left_out = [f"{', '.join(names)} ({reason})" for reason, names in reasons.items()]
    found.differences = list(_differences(old, new, found.ladders))
    return found


def _mismatches(old: Scores, new: Scores) -> Iterator[str]:
    shared = [name for name in old.ladders if name in new.ladders]
    settings = [(name, getattr(old.exam, name), getattr(new.exam, name)) for name in MUST_MATCH]
    # If one side has no judged items, the ladders that both have need no reviewer.
    if old.exam.reviewer and new.exam.reviewer:
        settings.append(("reviewer", old.exam.reviewer, new.exam.reviewer))
    attempts = set()
    for name in shared:
        ours = {level.level: level.attempts for level in new.ladders[name].levels}
        attempts |= {(level.attempts, ours[level.level]) for level in old.ladders[name].levels if level.level in ours}
    for name, before, after in [*settings, *(("attempts", *pair) for pair in sorted(attempts))]:
        if before != after:
            yield f"--cle-{name} is {after}, but {before} in the baseline"
    if changed := [name for name in shared if old.ladders[name].digest != new.ladders[name].digest]:
        yield f"the content of {', '.join(changed)} has changed since the baseline"


def _why_not(old: LadderScores, new: LadderScores | None, measure: str) -> str | None:
    if new is None:
        return "not in this run"
    # Leaving out a level changes what the later ones are taught and what locks them, so they are no longer the same.
    if _selection(old) != _selection(new):
        return f"{_selection(old)} in the baseline, {_selection(new)} in this run"
    if any(None in level.results for level in old.levels + new.levels):
        return "not selected in every repeat"
    if measure == "recall" and not old.recall:
        return "no lesson is needed outside the conversation that taught it"
    return None


def _selection(ladder: LadderScores) -> str:
    return " ".join(f"L{level.level}" for level in ladder.levels)


def _differences(old: Scores, new: Scores, compared: list[str]) -> Iterator[str]:
    before, after = (
        scores.agent.model_dump(exclude={"options"})
        | {f"option {key}": value for key, value in scores.agent.options.items()}
        | {name: getattr(scores.exam, name) for name in MAY_DIFFER}
        for scores in (old, new)
    )
    for name in before | after:
        if before.get(name) != after.get(name):
            yield f"{name.replace('_', ' ')} {_word(before.get(name))} -> {_word(after.get(name))}"
    if any(_companions(old, name) != _companions(new, name) for name in compared):
        yield "which ladders share a state"


def _companions(scores: Scores, name: str) -> set[str]:
    return {other for other, ladder in scores.ladders.items() if ladder.group == scores.ladders[name].group}


def _word(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else "unset" if value in (None, "") else str(value)
