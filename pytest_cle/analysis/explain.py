"""A level's result in words."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

from cle_reviewer.rubric import ItemVerdict
from pytest_cle.runs.folder import RunFolder
from pytest_cle.runs.plan import Step
from pytest_cle.runs.results import LevelResult, Recall
from pytest_cle.runs.transcript import TRANSCRIPT_FILE
from pytest_cle.text import count, printable, short_path

MAX_MESSAGE = 30_000
_VERBS = {"forgotten": "forgot", "stale": "used a stale", "misapplied": "misapplied"}
_ENDINGS = {"time": ", after its time ran out", "context": ", after it ran out of context", "agent": ""}


def explain_lapse(pair: Recall, level: int, private: bool = False) -> str:
    found = "" if pair.found is None else f", found {printable(str(pair.found), 200)}"
    where = f"taught at {pair.taught_in} L{pair.taught_at}, needed at L{level}"
    values = "" if private else f": expected {pair.expected}{found}"
    return f"{_VERBS[pair.status]} `{pair.lesson}` ({where}){values}"


def explain_failure(step: Step, result: LevelResult, folder: RunFolder) -> str:
    last, private = result.submissions[-1], folder.plan.settings.private
    scope = f" (checks only: {count(result.unjudged, 'item')} not judged)" if result.unjudged else ""
    lines = [
        f"{step.name}: {len(last.unmet)} of {count(len(last.items), 'item')} unmet at submission {last.number} of"
        f" {step.attempts}{_ENDINGS[last.ended_by]}{scope}",
        *(explain_lapse(pair, step.level, private) for pair in result.recall if pair.status != "recalled"),
        *(line for item in last.unmet for line in _explain_item(item, private)),
        "",
        *_whereabouts(folder.submission(step, last.number)),
    ]
    return printable("\n".join(lines), MAX_MESSAGE)


def explain_error(step: Step, result: LevelResult, folder: RunFolder) -> str:
    records = f"\n\nrecords: {short_path(folder.level(step))}" if folder.level(step).exists() else ""
    unknown = f"{step.name} has no result: this is not counted against the agent."
    reason = fault_reason(result, folder.plan.settings.private)
    return printable(f"{result.blame} fault: {reason}\n\n{unknown}{records}", MAX_MESSAGE)


def fault_reason(result: LevelResult, private: bool) -> str:
    # A traceback shows a ladder's code, and a reviewer's or a harness's error may quote the rubric or the task.
    withheld = private and result.blame in ("ladder", "reviewer", "harness", "app", "test")
    return "the details are private; see result.json" if withheld else result.reason


def _explain_item(item: ItemVerdict, private: bool) -> Iterator[str]:
    if private:
        yield f"[{item.category}] {item.id}"
        return
    yield f"\n[{item.category}] {item.id}: {item.text.strip()}"
    if item.expected is not None:
        yield f"    expected: {item.expected}"
        yield f"    found:    {item.found}"
    source = "the reviewer: " if item.by == "reviewer" else ""
    yield textwrap.indent(printable(source + item.evidence, 1500), "    ")


def _whereabouts(records: Path) -> list[str]:
    return [f"transcript: {short_path(records / TRANSCRIPT_FILE)}", f"submission: {short_path(records / 'files')}"]
