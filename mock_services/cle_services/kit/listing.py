"""A standard list: its filters, search and order, in SQL."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Annotated, Any, Literal, get_args

from pydantic import AwareDatetime, Field

from cle_services.kit.call import Call
from cle_services.kit.dates import Timestamp
from cle_services.kit.fields import require_storable
from cle_services.kit.operation import Parameters, omissible
from cle_services.kit.paging import (
    DEFAULT_PAGE_SIZE,
    MOST_TERMS,
    Limit,
    Page,
    page_size,
    read_cursor,
    search_terms,
    write_cursor,
)
from cle_services.kit.records import Record
from cle_services.kit.resource import Column, Resource, to_sql

ROWS_WORTH_AN_INDEX = 1000

# SQL, and the values of its parameters.
Condition = tuple[str, list[Any]]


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
            "limit": (Limit, DEFAULT_PAGE_SIZE),
            "cursor": (str, omissible("The next_cursor of the page before.")),
        }

    def page(self, call: Call, arguments: Mapping[str, Any], within: Mapping[str, object]) -> Page[Any]:
        sort = arguments.get("sort", self.sort_fields[0])
        rank = _rank(self.resource.columns[sort.lstrip("-")])
        beyond, direction = ("<", "DESC") if sort.startswith("-") else (">", "ASC")
        limit = page_size(call, arguments.get("limit", DEFAULT_PAGE_SIZE))
        conditions = [call.where(self.resource, within), *self._conditions(arguments)]
        self._index(call, arguments, within, rank)

        def read(order: str, *position: Condition) -> list[tuple[Any, Record]]:
            return self._read(call, rank, [*conditions, *position], order, limit + 1)

        by_id = f"id {direction}"
        by_rank = f"{rank} {direction}, {by_id}"
        if "cursor" in arguments:
            # Carrying on from a position, not an offset, skips nothing when rows change between pages. The rest of the
            # tie is read apart, because SQLite cannot seek to (rank, id) in one step.
            last_rank, last_id = read_cursor(arguments["cursor"], sort)
            rows = read(by_id, (f"{rank} = ? AND id {beyond} ?", [last_rank, last_id]))
            if len(rows) <= limit:
                rows += read(by_rank, (f"{rank} {beyond} ?", [last_rank]))
        else:
            rows = read(by_rank)
        cursor = write_cursor(sort, rows[limit - 1][0], rows[limit - 1][1].id) if len(rows) > limit else None
        return Page(items=[record for _, record in rows[:limit]], next_cursor=cursor)

    def _read(self, call: Call, rank: str, where: list[Condition], order: str, most: int) -> list[tuple[Any, Record]]:
        """The first visible records, each with its rank. Hidden rows must not use up SQL's limit."""
        sql = (
            f"SELECT *, {rank} AS _rank FROM {self.resource.table} WHERE {' AND '.join(sql for sql, _ in where)} "
            f"ORDER BY {order} LIMIT {-1 if self.resource.hides_records else most}"
        )
        with closing(call.database.execute(sql, [value for _, values in where for value in values])) as rows:
            ranked = ((row["_rank"], self.resource.from_row(row)) for row in rows)
            return list(islice((pair for pair in ranked if pair[1].is_visible(call)), most))

    def _index(self, call: Call, arguments: Mapping[str, Any], within: Mapping[str, object], rank: str) -> None:
        """Index a long table for this kind of page when it is first asked for. Indexing every kind ahead would slow
        the start of each world and swell each snapshot, though nearly all tables stay short."""
        table = self.resource.table
        if (call.database.execute(f"SELECT max(id) FROM {table}").fetchone()[0] or 0) < ROWS_WORTH_AN_INDEX:
            return
        chosen = [
            name
            for name, column in self.resource.columns.items()
            if name in arguments
            and name in self.filters
            and column.sql_type != "JSON"
            and len(_members(arguments[name])) == 1
        ]
        fixed = [f'"{name}"' for name in ["owner"] * self.resource.is_owned + [*within, *chosen]]
        if terms := ", ".join(term for term in [*fixed, rank] if term != '"id"'):
            name = hashlib.sha256(terms.encode()).hexdigest()[:12]
            call.database.execute(f'CREATE INDEX IF NOT EXISTS "{table}:{name}" ON {table} ({terms})')

    def _conditions(self, arguments: Mapping[str, Any]) -> Iterator[Condition]:
        for name, value in arguments.items():
            if name in self.filters:
                values = [to_sql(member) for member in _members(value)]
                require_storable(values, name)
                yield self.filters[name].condition.replace("?", ", ".join("?" * len(values))), values
        haystack = " || char(10) || ".join(f"ifnull(\"{name}\", '')" for name in self.search_fields)
        for term in search_terms(arguments.get("q", "")):
            yield f"instr(casefold({haystack}), ?)", [term]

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


def _members(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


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
