"""The ledger of model calls, which all the workers of a run share."""

import json
import threading
from contextlib import suppress
from typing import Literal

from pytest_cle.runs.folder import VERDICT_FILE, RunFolder, append_line, read_lines, read_record
from pytest_cle.runs.plan import Step
from pytest_cle.runs.results import LevelResult, Submission
from pytest_cle.usage import Usage

Spender = Literal["agent", "reviewer"]


class Ledger:
    def __init__(self, folder: RunFolder, limit: float | None) -> None:
        self._file = folder.path / "spending.jsonl"
        self._limit = limit
        self._lock = threading.Lock()
        self._read_to = 0
        self._spent = 0.0

    def add(self, level: str, spender: Spender, usage: Usage) -> None:
        append_line(self._file, {"level": level, "spender": spender, "usage": usage.model_dump()})

    def total(self, level: str, spender: Spender) -> Usage:
        entries = (line for line in read_lines(self._file) if (line["level"], line["spender"]) == (level, spender))
        return sum((Usage(**entry["usage"]) for entry in entries), Usage())

    def may_spend(self) -> bool:
        if self._limit is None or not self._file.exists():
            return True
        with self._lock, self._file.open("rb") as file:
            file.seek(self._read_to)
            for line in file:
                if line.endswith(b"\n"):
                    self._read_to += len(line)
                    with suppress(ValueError):
                        self._spent += json.loads(line)["usage"]["known_cost"]
            return self._spent < self._limit


def with_what_was_paid_for(result: LevelResult, step: Step, folder: RunFolder) -> LevelResult:
    """Adds the calls and verdicts that a level left on disk before its process ended."""
    if not folder.level(step).exists():
        return result
    ledger = Ledger(folder, None)
    files = (folder.submission(step, number) / VERDICT_FILE for number in range(1, step.attempts + 1))
    submissions = [read_record(file, Submission) for file in files if file.exists()]
    paid = {"usage": ledger.total(step.key, "agent"), "review_usage": ledger.total(step.key, "reviewer")}
    seconds = sum(submission.seconds for submission in submissions)
    return result.model_copy(update={**paid, "submissions": submissions, "seconds": seconds})
