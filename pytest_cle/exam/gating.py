"""Which levels do not run, and why."""

from collections.abc import Mapping, Sequence

from pytest_cle.runs.folder import RunFolder
from pytest_cle.runs.plan import Step, level_key
from pytest_cle.runs.results import UNKNOWN_OUTCOMES, LevelResult
from pytest_cle.runs.spending import with_what_was_paid_for


def held_back(step: Step, earlier: Mapping[str, LevelResult]) -> LevelResult | None:
    """The result of a level that must not run, given the results before it in its lane."""
    for number in step.depends:
        below = earlier.get(level_key(step.ladder, number, step.repeat))
        if below and below.outcome == "failed":
            return LevelResult.of(step, "locked", reason=f"locked: {step.ladder} L{number} failed")
        if below and below.outcome == "locked":
            return LevelResult.of(step, "locked", reason=below.reason)
    for result in earlier.values():
        if result.outcome in UNKNOWN_OUTCOMES:
            after_error = f"not run: {result.ladder} L{result.level}, earlier in its stream, was an error"
            return LevelResult.of(step, "not_run", reason=after_error if result.outcome == "error" else result.reason)
    return None


def ends_conversation(step: Step, lane: Sequence[Step], results: Mapping[str, LevelResult]) -> bool:
    """Whether no later level that can still run shares this one's conversation. `results` includes its own."""
    known = dict(results)
    for later in lane[lane.index(step) + 1 :]:
        if (result := held_back(later, known)) is None:
            return later.conversation != step.conversation
        known[later.key] = result
    return True


def settle_unfinished(folder: RunFolder, steps: Sequence[Step], reason: str) -> list[LevelResult]:
    """Give a result to each of a lane's steps that has none, since nothing will run it now."""
    known: dict[str, LevelResult] = {}
    for step in steps:
        result = folder.result(step)
        if result is None:
            result = held_back(step, known) or LevelResult.of(step, "not_run", reason=f"not run: {reason}")
            folder.save_result(result := with_what_was_paid_for(result, step, folder))
        known[step.key] = result
    return list(known.values())
