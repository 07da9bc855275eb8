"""Which runs may be a baseline, and the file that holds one."""

import json
import math
from fractions import Fraction
from typing import Any

from pytest_cle.analysis.gate.inference import ALPHA
from pytest_cle.analysis.gate.scores import CLEARED, Scores
from pytest_cle.analysis.gate.sources import Run
from pytest_cle.errors import SetupError
from pytest_cle.text import count, percent

# A drill lets a guess succeed at most one time in this many.
GUESSES = 5


def require_fit(run: Run) -> None:
    """Refuses a run against which a broken memory would pass."""
    scores = run.scores
    ladders = scores.ladders.values()
    statuses = [status for ladder in ladders for status in ladder.statuses]
    if scores.unknown_levels:
        problem = (
            f"it is incomplete, with {count(scores.unknown_levels, 'level')} unknown. Fix the errors and run again"
        )
    elif scores.measure == "recall" and not statuses:
        problem = "direct mode gates on recall, and it tests no memory. Run drills, or add --cle-conversation level"
    elif statuses and not _beats_guessing(Fraction(statuses.count("recalled"), len(statuses)), _lessons(scores)):
        problem = (
            f"its recall of {percent(statuses.count('recalled') / len(statuses))} over"
            f" {count(_lessons(scores), 'lesson')} is no better than guessing, which can reach one in {GUESSES}."
            " Check that the agent keeps its memory in its state, and that --cle-reset does not wipe it"
        )
    elif scores.measure == "completion" and not any(e in CLEARED for ladder in ladders for e in ladder.endings):
        problem = "it cleared no level, so no run could be worse. Start with the drills in direct mode"
    else:
        return
    raise SetupError(f"{run.name} cannot be a baseline: {problem}.")


def _lessons(scores: Scores) -> int:
    """A guess may be used again at each later level, so only different lessons are separate tries."""
    return len(
        {
            (pair.taught_in, pair.lesson, repeat)
            for ladder in scores.ladders.values()
            for pair in ladder.recall
            for repeat, status in enumerate(pair.results)
            if status
        }
    )


def _beats_guessing(recall: Fraction, tries: int) -> bool:
    """A one-sided binomial test. A perfect recall passes however few its lessons are."""
    ways = sum(math.comb(tries, k) * (GUESSES - 1) ** (tries - k) for k in range(round(recall * tries), tries + 1))
    return recall == 1 or Fraction(ways, GUESSES**tries) <= ALPHA


def baseline_text(scores: Scores) -> str:
    """JSON with a line for each level and each lesson that it needs, so that a diff shows just what changed."""
    return _json(scores.model_dump(), "") + "\n"


def _json(value: Any, indent: str) -> str:
    deeper = indent + "  "
    if isinstance(value, dict) and value:
        lines = [f"{deeper}{_one_line(key)}: {_json(inner, deeper)}" for key, inner in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(deeper + _one_line(row) for row in value) + f"\n{indent}]"
    return _one_line(value)


def _one_line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
