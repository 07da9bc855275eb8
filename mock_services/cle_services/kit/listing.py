"""Filtering, search, sorting and paging."""

import base64
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, Generic, Literal, TypeVar, get_args

from pydantic import AwareDatetime, Field

from cle_services.kit.call import Call
from cle_services.kit.dates import Timestamp
from cle_services.kit.errors import Invalid
from cle_services.kit.fields import require_storable
from cle_services.kit.operation import Parameters, omissible
from cle_services.kit.records import Shape
from cle_services.kit.resource import Column, Resource, to_sql

T = TypeVar("T")

DEFAULT_PAGE_SIZE = 25
LARGEST_PAGE_SIZE = 200
# SQLite limits the depth of an expression and the number of its parameters.
MOST_TERMS = 50


class Page(Shape, Generic[T]):
    items: list[T]
    next_cursor: str | None = Field(description="Null on the last page. Otherwise pass it as `cursor` for more.")


@dataclass(frozen=True)
class Filter:
    argument: str
    type: Any
    meaning: str
    condition: str


@dataclass(frozen=True)
class Listing:
    resource: Resource
    filter_fields: Sequence[str]
    search_fields: Sequence[str]
    sort_fields: Sequence[str]

    @cached_property
    def filters(self) -> dict[str, Filter]:
        return {f.argument: f for name in self.filter_fields for f in self._filters_on(self.resource.columns[name])}

    def parameters(self) -> Parameters:
        parameters: Parameters = {name: (f.type, omissible(f.meaning)) for name, f in self.filters.items()}
        if self.search_fields:
            meaning = f'Words or "quoted phrases" that must all occur in: {", ".join(self.search_fields)}.'
            parameters["q"] = (Annotated[str, Field(max_length=500)], omissible(meaning))
        names = [self.resource.columns[name.lstrip("-")].name for name in self.sort_fields]
        orders = Literal[tuple(sign + name for name in names for sign in ("", "-"))]  # type: ignore[valid-type]
        return parameters | {
            "sort": (orders, Field(self.sort_fields[0], description="A leading - reverses the order.")),
            "limit": (int, Field(DEFAULT_PAGE_SIZE, ge=1, le=LARGEST_PAGE_SIZE)),
            "cursor": (str, omissible("The next_cursor of the page before.")),
        }

    def page(self, call: Call, arguments: Mapping[str, Any], within: Mapping[str, object]) -> Page[Any]:
        sort = arguments.get("sort", self.sort_fields[0])
        rank = _rank(self.resource.columns[sort.lstrip("-")])
        beyond, direction = ("<", "DESC") if sort.startswith("-") else (">", "ASC")
        limit = arguments.get("limit", DEFAULT_PAGE_SIZE)
        limit = min(limit, call.quirk(call.app.quirks["page_size"]) or limit)

        conditions = [call.where(self.resource, within), *self._conditions(arguments)]
        if "cursor" in arguments:
            # Carrying on from a position, not an offset, skips nothing when rows change between pages.
            conditions.append((f"({rank}, id) {beyond} (?, ?)", _read_cursor(arguments["cursor"], sort)))
        rows = call.database.execute(
            f"SELECT *, {rank} AS _rank FROM {self.resource.table} WHERE {' AND '.join(sql for sql, _ in conditions)} "
            f"ORDER BY {rank} {direction}, id {direction} LIMIT {limit + 1}",
            [value for _, values in conditions for value in values],
        ).fetchall()
        cursor = _write_cursor(sort, rows[limit - 1]["_rank"], rows[limit - 1]["id"]) if len(rows) > limit else None
        return Page(items=[self.resource.from_row(row) for row in rows[:limit]], next_cursor=cursor)

    def _conditions(self, arguments: Mapping[str, Any]) -> Iterator[tuple[str, list[Any]]]:
        for name, value in arguments.items():
            if name in self.filters:
                values = [to_sql(member) for member in (value if isinstance(value, list) else [value])]
                require_storable(values, name)
                yield self.filters[name].condition.replace("?", ", ".join("?" * len(values))), values
        haystack = " || char(10) || ".join(f"ifnull(\"{name}\", '')" for name in self.search_fields)
        terms = [phrase or word for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', arguments.get("q", ""))]
        if len(terms) > MOST_TERMS:
            raise Invalid("q has too many words.", fix=f"Search for at most {MOST_TERMS}.")
        for term in terms:
            yield f"instr(casefold({haystack}), ?)", [term.casefold()]

    def _filters_on(self, column: Column) -> Iterator[Filter]:
        name, field = column.name, f'{self.resource.table}."{column.name}"'
        if column.sql_type == "JSON":
            holds = f"EXISTS (SELECT 1 FROM json_each({field}) WHERE value COLLATE NOCASE IN (?))"
            yield Filter(name, _one_or_more(get_args(column.type)[0]), "Has any of these.", holds)
        elif column.type in (AwareDatetime, date):
            stem, kind = name.removesuffix("_at"), date if column.type is date else Timestamp
            yield Filter(f"{stem}_since", kind, f"{name} is this or later.", f"{field} >= ?")
            yield Filter(f"{stem}_before", kind, f"{name} is earlier than this.", f"{field} < ?")
        elif column.type in (int, float, Decimal) and not column.ref:
            number = float if column.type is Decimal else column.type
            yield Filter(f"min_{name}", number, f"{name} is at least this.", f"{column.comparable(field)} >= ?")
            yield Filter(f"max_{name}", number, f"{name} is at most this.", f"{column.comparable(field)} <= ?")
        elif column.type is bool:
            yield Filter(name, bool, f"{name} has this value.", f"{field} = ?")
        else:
            yield Filter(name, _one_or_more(column.type), "Is any of these.", f"{field} IN (?)")
        if column.nullable:
            yield Filter(f"has_{name}", bool, f"Whether {name} is set.", f"({field} IS NOT NULL) = ?")


def _one_or_more(member: Any) -> Any:
    return Annotated[list[member], Field(min_length=1, max_length=MOST_TERMS)]


def _rank(column: Column) -> str:
    """What to order by: choices in their declared order (so low < medium < high), and empty values last."""
    if column.choices:
        literals = ["'" + str(choice).replace("'", "''") + "'" for choice in column.choices]
        cases = " ".join(f"WHEN {literal} THEN {place}" for place, literal in enumerate(literals))
        return f'CASE "{column.name}" {cases} ELSE {len(literals)} END'
    value = column.comparable(f'"{column.name}"')
    return f"ifnull({value}, char(1114111))" if column.nullable else value


def _write_cursor(sort: str, rank: object, last_id: int) -> str:
    return base64.urlsafe_b64encode(json.dumps([sort, rank, last_id]).encode()).decode().rstrip("=")


def _read_cursor(cursor: str, sort: str) -> list[Any]:
    try:
        position = json.loads(base64.urlsafe_b64decode(cursor + "=="))
    except (ValueError, RecursionError):
        position = None
    match position:
        case [str(order), str() | int() | float() as rank, int(last_id)] if order == sort:
            require_storable([rank, last_id], "cursor")
            return [rank, last_id]
    raise Invalid("The cursor is not one from this list.", fix="Pass next_cursor as it came, with the same sort.")
