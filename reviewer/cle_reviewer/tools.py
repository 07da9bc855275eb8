"""The reviewer agent's tools: one set, whether our model loop calls them or a harness does over MCP."""

import inspect
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cle_reviewer.rubric import Item


class ReviewError(Exception):
    """The reviewer gave no usable verdicts. There is no default verdict."""


class Evidence(Protocol):
    """A frozen submission, in the review sandbox."""

    has_apps: bool

    def browse(self, tool: str, arguments: dict[str, Any]) -> str: ...

    def run_command(self, command: str) -> str: ...


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Paged(_Strict):
    start: int = Field(default=0, ge=0, description="How many rows to skip, to continue a reply that was cut.")


class ListFiles(_Paged):
    """List a folder of the submitted workspace."""

    folder: str = "."


class ReadFile(_Paged):
    """Read a text file of the submitted workspace, with line numbers."""

    path: str


class Search(_Paged):
    """Find the lines that match a regular expression, in any case, in a folder or file."""

    pattern: str
    folder: str = "."


class QueryApps(_Paged):
    """Run a SQLite query on the apps' data as submitted. `SELECT sql FROM sqlite_master` shows the tables."""

    sql: str


class RunCommand(_Strict):
    """Run a shell command in a fresh copy of the submitted workspace, with no network."""

    command: str


class Judgement(_Strict):
    id: str
    evidence: str = Field(min_length=1, description="The file or record, what it says, and why that decides the item.")
    met: bool


class SubmitVerdicts(_Strict):
    """Hand in verdicts, one for each rubric item."""

    verdicts: list[Judgement]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]


ARGUMENTS: dict[str, type[_Strict]] = {
    "list_files": ListFiles,
    "read_file": ReadFile,
    "search": Search,
    "query_apps": QueryApps,
    "run_command": RunCommand,
    "submit_verdicts": SubmitVerdicts,
}


class ReviewTools:
    """The tools of one review, and the verdicts that have been handed in."""

    def __init__(self, items: Sequence[Item], evidence: Evidence, record: Callable[[dict[str, Any]], None]) -> None:
        self.verdicts: dict[str, Judgement] = {}
        self.failure: Exception | None = None
        """What went wrong on our side of a tool. A review with a failure must not count."""
        self._ids = [item.id for item in items]
        self._evidence = evidence
        self._record = record
        self._arguments = {name: kind for name, kind in ARGUMENTS.items() if evidence.has_apps or kind is not QueryApps}

    @property
    def missing(self) -> list[str]:
        return [name for name in self._ids if name not in self.verdicts]

    def catalogue(self) -> list[Tool]:
        return [
            Tool(name, inspect.getdoc(kind) or "", kind.model_json_schema()) for name, kind in self._arguments.items()
        ]

    def call(self, name: str, arguments: str | Mapping[str, Any] | None) -> str:
        try:
            reply = self._reply(name, arguments if isinstance(arguments, str) else json.dumps(arguments or {}))
        except Exception as error:
            self.failure = error
            reply = "Error: the tool is broken. Stop here."
        self._record({"tool": name, "arguments": arguments, "reply": reply})
        return reply

    def _reply(self, name: str, arguments: str) -> str:
        if name not in self._arguments:
            return f"Error: there is no tool {name}. The tools are {', '.join(self._arguments)}."
        try:
            call = self._arguments[name].model_validate_json(arguments or "{}")
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors())
            return f"Error: {'; '.join(problems)}. Call again."
        if isinstance(call, SubmitVerdicts):
            return self._accept(call.verdicts)
        if isinstance(call, RunCommand):
            return self._evidence.run_command(call.command)
        return self._evidence.browse(name, call.model_dump())

    def _accept(self, verdicts: list[Judgement]) -> str:
        counts = Counter(verdict.id for verdict in verdicts)
        if unknown := [name for name in counts if name not in self._ids]:
            return f"Error: nothing was recorded, because {', '.join(unknown)} is not in the rubric. Call again."
        if repeated := [name for name, count in counts.items() if count > 1]:
            return f"Error: nothing was recorded, because {', '.join(repeated)} has two verdicts. Call again."
        self.verdicts.update((verdict.id, verdict) for verdict in verdicts)
        return f"Recorded. Still to judge: {', '.join(self.missing)}." if self.missing else "All verdicts are in."
