"""Pages, cursors and search words: for the standard lists, and for a list that an operation computes."""

import base64
import json
import re
from collections.abc import Sequence
from typing import Annotated, Any, Generic, TypeVar

from pydantic import Field

from cle_services.kit.call import Call
from cle_services.kit.errors import Invalid
from cle_services.kit.fields import require_storable
from cle_services.kit.records import Shape

T = TypeVar("T")

DEFAULT_PAGE_SIZE = 25
# SQLite limits the depth of an expression and the number of its parameters.
MOST_TERMS = 50

Limit = Annotated[int, Field(ge=1, le=200)]


class Page(Shape, Generic[T]):
    items: list[T]
    next_cursor: str | None = Field(description="Null on the last page. Otherwise pass it as `cursor` for more.")


def page_of(call: Call, items: Sequence[T], limit: int, cursor: str | None) -> Page[T]:
    """One page of a list that the operation computes anew for each page, so the cursor is an offset."""
    start = 0 if cursor is None else max(read_cursor(cursor, "offset")[1], 0)
    end = start + page_size(call, limit)
    return Page(items=list(items[start:end]), next_cursor=write_cursor("offset", 0, end) if end < len(items) else None)


def matches(q: str | None, *texts: str | None) -> bool:
    """Whether each word or "quoted phrase" of `q` is in one of the texts, as in a standard list."""
    haystack = "\n".join(text or "" for text in texts).casefold()
    return all(term in haystack for term in search_terms(q or ""))


def search_terms(q: str) -> list[str]:
    terms = [(phrase or word).casefold() for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', q)]
    if len(terms) > MOST_TERMS:
        raise Invalid("q has too many words.", fix=f"Search for at most {MOST_TERMS}.")
    return terms


def page_size(call: Call, limit: int) -> int:
    return min(limit, call.quirk(call.app.quirks["page_size"]) or limit)


def write_cursor(sort: str, rank: object, last_id: int) -> str:
    return base64.urlsafe_b64encode(json.dumps([sort, rank, last_id]).encode()).decode().rstrip("=")


def read_cursor(cursor: str, sort: str) -> list[Any]:
    try:
        position = json.loads(base64.urlsafe_b64decode(cursor + "=="))
    except (ValueError, RecursionError):
        position = None
    match position:
        case [str(order), str() | int() | float() as rank, int(last_id)] if order == sort:
            require_storable([rank, last_id], "cursor")
            return [rank, last_id]
    raise Invalid("The cursor is not one from this list.", fix="Pass next_cursor as it came, with the same sort.")
