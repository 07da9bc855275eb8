"""Reading and writing a run folder. Every file is written whole or appended to by the line, as things happen."""

import json
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from pytest_cle.errors import SetupError
from pytest_cle.files import write_atomically
from pytest_cle.runs.plan import FORMAT, Plan, Step
from pytest_cle.runs.results import LevelResult

Record = TypeVar("Record", bound=BaseModel)

PLAN_FILE = "plan.json"
JOURNAL_FILE = "journal.jsonl"
VERDICT_FILE = "verdict.json"


def is_run_folder(path: Path) -> bool:
    return all(os.path.isfile(path / name) for name in (PLAN_FILE, JOURNAL_FILE))  # noqa: PTH113  It may be locked.


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def write_record(path: Path, record: BaseModel) -> None:
    # Unlike pydantic's own writer, this one can escape a lone surrogate from an agent's output.
    write_atomically(path, json.dumps(record.model_dump(), default=str, indent=1) + "\n")


def read_record(path: Path, kind: type[Record]) -> Record:
    try:
        content = json.loads(path.read_text(encoding="utf-8-sig"))
        version = content.get("format") if isinstance(content, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise SetupError(f"{path}: format {version} is newer than this pytest-cle, which reads {FORMAT}. Upgrade.")
        return kind.model_validate(content)
    except OSError as error:
        raise SetupError(f"{path}: cannot be read: {error.strerror}.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        cause = f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
    except ValueError as error:
        cause = str(error)
    raise SetupError(f"{path}: damaged, or not written by pytest-cle ({cause}). Restore it from a copy, or run again.")


def append_line(path: Path, entry: dict[str, Any]) -> None:
    """One write to a file opened for appending, so that the lines of several workers never mix."""
    with path.open("ab", buffering=0) as file:
        file.write(json.dumps(entry, default=str).encode() + b"\n")


def read_lines(path: Path) -> Iterator[dict[str, Any]]:
    """Leaves out a line that a crash tore."""
    if path.is_file():
        with path.open("rb") as file:
            for line in file:
                try:
                    yield json.loads(line)
                except ValueError:
                    continue


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def claim(self) -> None:
        """Create the folder. It refuses one that holds anything: a paid result is never overwritten."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if any(self.path.iterdir()):
                raise FileExistsError
            (self.path / JOURNAL_FILE).touch(exist_ok=False)
            (self.path / ".gitignore").write_text("*\n")
        except FileExistsError:
            raise SetupError(
                f"--cle-out: {self.path} is in use, and is never overwritten. Name a new folder."
            ) from None
        except OSError as error:
            raise SetupError(f"cannot create {self.path}: {error.strerror}. Name another with --cle-out.") from None

    @cached_property
    def plan(self) -> Plan:
        if not is_run_folder(self.path):
            raise SetupError(f"{self.path}: not a run folder, since it lacks {PLAN_FILE} or {JOURNAL_FILE}.")
        return read_record(self.path / PLAN_FILE, Plan)

    def save_plan(self, plan: Plan) -> None:
        write_record(self.path / PLAN_FILE, plan)
        self.log("run started")

    def level(self, step: Step) -> Path:
        return self.path / "levels" / step.key

    def submission(self, step: Step, number: int) -> Path:
        return self.level(step) / f"submission-{number}"

    def closing(self, step: Step) -> Path:
        return self.level(step) / "closing"

    def save_result(self, result: LevelResult) -> None:
        write_record(self.path / "levels" / result.key / "result.json", result)
        self.log("level ended", level=result.key, outcome=result.outcome, reason=result.reason)

    def result(self, step: Step) -> LevelResult | None:
        file = self.level(step) / "result.json"
        return read_record(file, LevelResult) if file.exists() else None

    def results(self) -> dict[str, LevelResult]:
        return {step.key: result for step in self.plan.steps if (result := self.result(step))}

    def warnings(self) -> list[str]:
        return [entry["text"] for entry in read_lines(self.path / JOURNAL_FILE) if entry.get("event") == "warning"]

    def log(self, event: str, **details: Any) -> None:
        append_line(self.path / JOURNAL_FILE, {"time": timestamp(), "event": event, **details})
