"""The one shape of every refused call: what is wrong, and how to mend it."""

import difflib
from collections.abc import Collection, Mapping
from typing import Any

from pydantic import ValidationError

MOST_PROBLEMS_SHOWN = 10
LONGEST_MESSAGE = 2000


class Refusal(Exception):
    """A call that the app turns down. Raising one undoes all that the call has written."""

    status = 400
    code = "bad_request"

    def __init__(
        self,
        message: str,
        *,
        fix: str,
        status: int | None = None,
        code: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.message, self.fix = message, fix
        self.status, self.code = status or self.status, code or self.code
        self.headers = dict(headers or {})

    def body(self) -> dict[str, Any]:
        return {"error": {"code": self.code, "message": printable(self.message), "fix": printable(self.fix)}}


class Forbidden(Refusal):
    """The caller may not do this."""

    status, code = 403, "forbidden"


class NotFound(Refusal):
    """Something that the call names does not exist, or is not the caller's to see."""

    status, code = 404, "not_found"


class Conflict(Refusal):
    """The call is well formed, but the present state of the data rules it out."""

    status, code = 409, "conflict"


class Invalid(Refusal):
    """The arguments are wrong."""

    status, code = 422, "invalid"


def printable(text: str, limit: int = LONGEST_MESSAGE) -> str:
    """Messages and the log quote the caller's input, which may be huge or not even valid Unicode."""
    cut = text if len(text) <= limit else text[:limit] + "…"
    return cut.replace("\0", "\\x00").encode(errors="backslashreplace").decode()


def describe_problems(error: ValidationError) -> str:
    problems = error.errors()
    shown = [f"{'.'.join(map(str, p['loc'])) or 'value'}: {p['msg']}" for p in problems[:MOST_PROBLEMS_SHOWN]]
    if len(problems) > len(shown):
        shown.append(f"and {len(problems) - len(shown)} more")
    return "; ".join(shown) + "."


def did_you_mean(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word[:100], known, n=3)
    return f"Did you mean {' or '.join(close)}? " if close else ""
