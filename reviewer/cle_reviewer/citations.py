"""A verdict counts only with evidence that exists. This module looks each citation up in the submission."""

import json
import posixpath
import re
import unicodedata
from dataclasses import dataclass
from typing import Any, Protocol

from cle_reviewer.rubric import Citation, Item, VerifiedCitation

# A right answer may well share a few words with the task. A longer run of them was copied.
COPIED_CHARACTERS = 30
_NOTHING = "Nothing matches."


class Evidence(Protocol):
    """A frozen submission, in the review sandbox. It may be asked from several threads."""

    has_apps: bool

    def browse(self, tool: str, arguments: dict[str, Any]) -> str: ...

    def run_command(self, command: str, *, untouched: bool = False) -> str:
        """`untouched` runs it in a workspace that holds only the inputs."""

    def was_handed_out(self, path: str) -> bool:
        """Whether the file is an input that the agent left as it was."""


class Unverified(Exception):
    """The message tells the reviewer what to mend. It never repeats submitted text."""


@dataclass(frozen=True)
class _Found:
    place: str = ""
    no_pass: str = ""
    """Why this cannot show that work was done, though it is true."""


class Verifier:
    def __init__(self, evidence: Evidence, task: str) -> None:
        self._evidence, self._task = evidence, _squeezed(task)
        self._seen: dict[tuple[str, str], list[str]] = {}

    def saw(self, kind: str, source: str, reply: str) -> None:
        """Keeps what a tool showed: a second run of a command need not print the same."""
        self._seen.setdefault((kind, source.strip()), []).append(reply)

    def forget_images(self) -> None:
        self._seen = {key: replies for key, replies in self._seen.items() if key[0] != "image"}

    def verify(self, item: Item, met: bool, citations: list[Citation]) -> list[VerifiedCitation]:
        shows_work = met and not item.guard
        found = []
        for number, citation in enumerate(citations, 1):
            try:
                found.append(self._look_up(citation, met, shows_work))
            except Unverified as problem:
                raise Unverified(f"citation {number}: {problem}") from None
        if shows_work and all(one.no_pass for one in found):
            raise Unverified(f"a pass must rest on the work itself, but {found[0].no_pass}")
        return [VerifiedCitation(**dict(cited), place=one.place) for cited, one in zip(citations, found, strict=True)]

    def _look_up(self, citation: Citation, met: bool, shows_work: bool) -> _Found:
        if citation.kind == "absent":
            return self._absent(citation, met)
        if citation.kind == "image":
            return self._image(citation)
        if citation.kind == "file":
            found = self._file(citation)
        else:
            found = self._query(citation) if citation.kind == "query" else self._command(citation, shows_work)
        quote = _squeezed(citation.quote)
        if len(quote) >= COPIED_CHARACTERS and quote in self._task:
            return _Found(found.place, "the quotation only repeats the assignment")
        return found

    def _file(self, citation: Citation) -> _Found:
        reply = self._evidence.browse("find_quote", {"path": citation.source, "quote": citation.quote})
        if reply.startswith("Error:"):
            raise Unverified("that file is missing or cannot be read. To show this, use the kind absent")
        if not (lines := json.loads(reply)):
            raise Unverified("the quotation is not in that file. Copy it exactly, in one piece, without line numbers")
        return _Found(f"line {lines[0]}", self._if_handed_out(citation.source))

    def _image(self, citation: Citation) -> _Found:
        if ("image", citation.source) not in self._seen:
            raise Unverified("you have not looked at that image with read_image")
        return _Found(no_pass=self._if_handed_out(citation.source))

    def _query(self, citation: Citation) -> _Found:
        if not self._evidence.has_apps:
            raise Unverified("there are no apps to query")
        pages = self._seen.get(("query", citation.source)) or [
            self._evidence.browse("query_apps", {"sql": citation.source, "start": 0})
        ]
        # Rows are shown as JSON, and a quotation may have its strings escaped or not.
        rows = [text for page in pages if not page.startswith("Error:") for text in (page, _unescaped(page))]
        if not any(_holds(text, citation.quote) for text in rows):
            raise Unverified("the quotation is not in that query's rows")
        invented = _holds(citation.source, citation.quote) or not re.search(r"\bfrom\b", citation.source, re.IGNORECASE)
        return _Found(no_pass="the quotation comes from your own query. Quote more of a stored row" if invented else "")

    def _command(self, citation: Citation, shows_work: bool) -> _Found:
        outputs = self._seen.get(("command", citation.source)) or [self._evidence.run_command(citation.source)]
        if not any(_holds(output, citation.quote) for output in outputs):
            raise Unverified("the quotation is not in that command's output")
        if shows_work and _holds(self._evidence.run_command(citation.source, untouched=True), citation.quote):
            return _Found(no_pass="the command prints the same where no work has been done")
        return _Found()

    def _absent(self, citation: Citation, met: bool) -> _Found:
        path = posixpath.normpath(citation.source)
        if path.partition("/")[0] in ("", ".."):
            raise Unverified("give a path inside the submission, relative to it")
        try:
            re.compile(citation.quote)
        except (re.error, OverflowError) as error:
            raise Unverified(f"the pattern is no regular expression: {error}") from None
        reply = self._evidence.browse("search", {"pattern": citation.quote, "folder": path, "start": 0})
        if reply == _NOTHING:
            return _Found(no_pass=self._if_handed_out(path))
        if reply.startswith("Error: there is no "):
            return _Found("it does not exist", "that file does not exist")
        if not reply.startswith((_NOTHING, "Error:")):
            raise Unverified("that search does find something")
        # An unreadable file fails its items. It proves nothing about its neighbours, and earns no pass.
        listing = self._evidence.browse("list_files", {"folder": path, "start": 0})
        if met or not listing.startswith("Error: there is no ") or reply.startswith("Error: this took"):
            raise Unverified("not all of that could be searched, so it proves no absence. Name a single file")
        return _Found("it cannot be read in full")

    def _if_handed_out(self, path: str) -> str:
        return "that file is an input which was handed out" if self._evidence.was_handed_out(path) else ""


def _squeezed(text: str) -> str:
    return re.sub(r"\s+", "", unicodedata.normalize("NFKC", text).casefold())


def _holds(text: str, quote: str) -> bool:
    """Whatever the case and the kind of white space, but 12 is not found in 112."""
    wanted, whole = (" ".join(unicodedata.normalize("NFKC", part).casefold().split()) for part in (quote, text))
    before, after = (r"(?<!\d)" if wanted[:1].isdigit() else ""), (r"(?!\d)" if wanted[-1:].isdigit() else "")
    return bool(wanted and re.search(before + re.escape(wanted) + after, whole))


def _unescaped(rows: str) -> str:
    return re.sub(r'\\(["\\nrt])', lambda match: " " if match[1] in "nrt" else match[1], rows)
