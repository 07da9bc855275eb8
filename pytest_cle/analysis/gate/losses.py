"""The lessons and levels that went right less often than in the baseline, whatever the verdict."""

from collections.abc import Container, Iterator, Sequence
from fractions import Fraction

from pytest_cle.analysis.explain import explain_lapse
from pytest_cle.analysis.gate.scores import CLEARED
from pytest_cle.analysis.gate.sources import Run
from pytest_cle.analysis.gate.verdict import Loss
from pytest_cle.runs.plan import level_key
from pytest_cle.runs.results import Recall

Results = Sequence[str | None]


def lost_lessons(baseline: Run, run: Run, private: bool) -> Iterator[Loss]:
    """One for each lesson, told by the first level at which it was lost."""
    for name in (name for name in run.scores.ladders if name in baseline.scores.ladders):
        before, after = baseline.scores.ladders[name].pairs, run.scores.ladders[name].pairs
        lost: dict[str, list[int]] = {}
        for (level, lesson), results in after.items():
            if _fell(before.get((level, lesson), []), results, ["recalled"]):
                lost.setdefault(lesson, []).append(level)
        for lesson, levels in lost.items():
            first = levels[0], lesson
            message = _explain(run, name, *first, private)
            message += _rates("recalled", before[first], after[first], ["recalled"])
            message += f"; also at {', '.join(f'L{level}' for level in levels[1:])}" if levels[1:] else ""
            yield Loss(ladder=name, lesson=lesson, levels=levels, message=message)


def lost_levels(baseline: Run, run: Run, ladders: Sequence[str]) -> Iterator[Loss]:
    """One for each ladder, told by its first level that was cleared less often."""
    for name in ladders:
        sides = zip(baseline.scores.ladders[name].levels, run.scores.ladders[name].levels, strict=True)
        if fallen := [(old, new) for old, new in sides if _fell(old.results, new.results, CLEARED)]:
            old, new = fallen[0]
            message = f"{name} L{new.level}" + _rates("cleared", old.results, new.results, CLEARED)
            message += f"; also {', '.join(f'L{later.level}' for _, later in fallen[1:])}" if fallen[1:] else ""
            yield Loss(ladder=name, lesson=None, levels=[new.level for _, new in fallen], message=message)


def _tally(results: Results, good: Container[str | None]) -> tuple[int, int]:
    known = [result for result in results if result not in (None, "unknown")]
    return sum(result in good for result in known), len(known)


def _fell(before: Results, after: Results, good: Container[str | None]) -> bool:
    old, new = _tally(before, good), _tally(after, good)
    return bool(old[1] and new[1]) and Fraction(*new) < Fraction(*old)


def _rates(verb: str, before: Results, after: Results, good: Container[str | None]) -> str:
    if len(before) == len(after) == 1:
        return ""
    return "; {} {} of {}, was {} of {}".format(verb, *_tally(after, good), *_tally(before, good))


def _explain(run: Run, ladder: str, level: int, lesson: str, private: bool) -> str:
    row, repeat, status = next(
        (row, repeat, status)
        for row in run.scores.ladders[ladder].recall
        for repeat, status in enumerate(row.results, 1)
        if (row.level, row.lesson) == (level, lesson) and status not in (None, "unknown", "recalled")
    )
    # A baseline file, which `cle compare` takes on either side, holds no values.
    result = run.results.get(level_key(ladder, level, repeat))
    valued = next((pair for pair in result.recall if pair.lesson == lesson), None) if result else None
    bare = Recall.model_validate(dict(row) | {"status": status, "expected": None, "same_conversation": False})
    where = "" if row.taught_in == ladder else f"in {ladder}, "
    return where + explain_lapse(valued or bare, level, private or valued is None)
