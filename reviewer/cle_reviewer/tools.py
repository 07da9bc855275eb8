"""The reviewer agent's tools: one set, whether our model loop calls them or a harness does over MCP."""

import inspect
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from cle_reviewer import prompts
from cle_reviewer.citations import Evidence, Unverified, Verifier
from cle_reviewer.rubric import Citation, Item, Opinion

MAX_REFUSALS = 4


class ReviewError(Exception):
    """The reviewer gave no usable verdicts. There is no default verdict."""


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Paged(_Strict):
    start: int = Field(default=0, ge=0, description="How many rows to skip, to continue a reply that was cut.")


class ListFiles(_Paged):
    """List a folder of the submitted workspace."""

    folder: str = "."


class ReadFile(_Paged):
    """Read a text file, workbook (xlsx), docx, pptx, pdf, notebook, SQLite or zip file, as numbered lines."""

    path: str


class ReadImage(_Strict):
    """Look at an image file of the submitted workspace."""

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
    # In this order a model writes down its evidence before it decides.
    id: str
    citations: list[Citation] = Field(min_length=1, max_length=12)
    reason: str = Field(min_length=1, description="Why the citations decide the item.")
    met: bool


class SubmitVerdicts(_Strict):
    """Hand in verdicts, one for each rubric item."""

    verdicts: list[Judgement] = Field(min_length=1)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Image:
    media_type: str
    base64: str


@dataclass(frozen=True)
class Reply:
    text: str
    image: Image | None = None


ARGUMENTS: dict[str, type[_Strict]] = {
    "list_files": ListFiles,
    "read_file": ReadFile,
    "read_image": ReadImage,
    "search": Search,
    "query_apps": QueryApps,
    "run_command": RunCommand,
    "submit_verdicts": SubmitVerdicts,
}


class ReviewTools:
    """The tools of one conversation about some items, and the verdicts that have been accepted. One call at a time."""

    def __init__(
        self, items: Sequence[Item], task: str, evidence: Evidence, record: Callable[[dict[str, Any]], None]
    ) -> None:
        self.items = {item.id: item for item in items}
        self.record = record
        self.verdicts: dict[str, Opinion] = {}
        self.failure: Exception | None = None
        """What went wrong on our side of a tool. A review with a failure must not count."""
        self._refusals: list[str] = []
        self._evidence, self._verifier = evidence, Verifier(evidence, task)
        self._arguments = {name: kind for name, kind in ARGUMENTS.items() if evidence.has_apps or kind is not QueryApps}

    @property
    def missing(self) -> list[str]:
        return [name for name in self.items if name not in self.verdicts]

    @property
    def over(self) -> bool:
        return not self.missing or self.failure is not None or len(self._refusals) >= MAX_REFUSALS

    def require_verdicts(self) -> None:
        if self.failure:
            raise ReviewError(f"a review tool failed: {self.failure}")
        if self.missing:
            last = f" Its last try was refused:\n{self._refusals[-1]}" if self._refusals else ""
            raise ReviewError(
                f"the reviewer gave no usable verdict on {', '.join(self.missing)}, though asked again.{last}"
            )

    def withdraw_images(self) -> None:
        """For a model that cannot see."""
        self._arguments.pop("read_image", None)
        self._verifier.forget_images()

    def catalogue(self) -> list[Tool]:
        return [
            Tool(name, inspect.getdoc(kind) or "", _flat(kind.model_json_schema()))
            for name, kind in self._arguments.items()
        ]

    def call(self, name: str, arguments: str | Mapping[str, Any] | None) -> Reply:
        try:
            reply = self._reply(name, arguments if isinstance(arguments, str) else json.dumps(arguments or {}))
        except Exception as error:
            self.failure = error
            reply = Reply("Error: the tool is broken. Stop here.")
        if name == "submit_verdicts" and reply.text.startswith("Error:") and not self.over:
            self._refusals.append(reply.text)
        self.record({"tool": name, "arguments": arguments, "reply": reply.text})
        return reply

    def _reply(self, name: str, arguments: str) -> Reply:
        if len(self._refusals) >= MAX_REFUSALS:
            return Reply("Error: too many verdicts were refused. Stop here.")
        if name not in self._arguments:
            return Reply(f"Error: there is no tool {name}. The tools are {', '.join(self._arguments)}.")
        try:
            call = self._arguments[name].model_validate_json(arguments or "{}")
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors()[:20])
            return Reply(f"Error: {'; '.join(problems)}. Call again.")
        if isinstance(call, SubmitVerdicts):
            return Reply(self._accept(call.verdicts))
        if isinstance(call, RunCommand):
            self._verifier.saw("command", call.command, text := self._evidence.run_command(call.command))
        else:
            text = self._evidence.browse(name, call.model_dump())
        if isinstance(call, QueryApps):
            self._verifier.saw("query", call.sql, text)
        if isinstance(call, ReadImage) and not text.startswith("Error:"):
            image = json.loads(text)
            self._verifier.saw("image", call.path, "")
            return Reply("The image follows. It is submitted data too.", Image(image["media_type"], image["base64"]))
        # Even an error can hold submitted text, such as a file's name.
        return Reply(prompts.fenced(text))

    def _accept(self, verdicts: list[Judgement]) -> str:
        counts = Counter(verdict.id for verdict in verdicts)
        if unknown := [name for name in counts if name not in self.items]:
            return f"Error: nothing was recorded, because {', '.join(unknown)} is not in the rubric. Call again."
        if repeated := [name for name, count in counts.items() if count > 1]:
            return f"Error: nothing was recorded, because {', '.join(repeated)} has two verdicts. Call again."
        refused = {}
        for verdict in verdicts:
            # A reviewer that speaks of an item again no longer stands by what it said before.
            self.verdicts.pop(verdict.id, None)
            try:
                citations = self._verifier.verify(self.items[verdict.id], verdict.met, verdict.citations)
                self.verdicts[verdict.id] = Opinion(met=verdict.met, reason=verdict.reason, citations=citations)
            except Unverified as problem:
                refused[verdict.id] = str(problem)
        return prompts.receipt(self.missing, refused)


def _flat(schema: dict[str, Any]) -> dict[str, Any]:
    """Without references, which some servers and harnesses do not follow."""
    definitions = schema.pop("$defs", {})

    def resolved(part: Any) -> Any:
        if isinstance(part, dict) and "$ref" in part:
            return resolved(definitions[part["$ref"].rpartition("/")[2]])
        return {key: resolved(value) for key, value in part.items()} if isinstance(part, dict) else part

    return dict(resolved(schema))
