"""How a kind of record maps to a table."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from cle_services.kit.records import Owned, Record, Ref

_SQL_TYPES = {bool: "BOOLEAN", int: "INTEGER", float: "REAL", bytes: "BLOB", list: "JSON", dict: "JSON"}


def bare_type(annotation: Any) -> Any:
    """The type without its constraints and without `| None`."""
    if get_origin(annotation) is Annotated:
        return bare_type(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        members = [member for member in get_args(annotation) if member is not NoneType]
        if len(members) == 1:
            return bare_type(members[0])
    return annotation


def to_sql(value: object) -> Any:
    if isinstance(value, bytes):
        return value
    plain = to_jsonable_python(value)
    return json.dumps(plain, ensure_ascii=False) if isinstance(plain, list | dict) else plain


@dataclass(frozen=True)
class Column:
    name: str
    type: Any
    nullable: bool
    ref: Ref | None

    @cached_property
    def sql_type(self) -> str:
        kind = type(self.choices[0]) if self.choices else get_origin(self.type) or self.type
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            return "JSON"
        return _SQL_TYPES.get(kind, "TEXT")

    def comparable(self, sql: str) -> str:
        """Exact numbers are stored as text, in which 9 would sort after 10."""
        return f"CAST({sql} AS REAL)" if self.type is Decimal else sql

    @property
    def choices(self) -> tuple[Any, ...]:
        return get_args(self.type) if get_origin(self.type) is Literal else ()


@dataclass(frozen=True)
class Resource:
    app_name: str
    name: str
    singular: str
    model: type[Record]
    key: str
    parent: str | None
    unique: Sequence[str]
    indexes: Sequence[str]
    moves: Mapping[str, Sequence[str]]

    @property
    def table(self) -> str:
        return f"{self.app_name}_{self.name}"

    @property
    def noun(self) -> str:
        return self.singular.replace("_", " ")

    @property
    def is_owned(self) -> bool:
        return issubclass(self.model, Owned)

    @property
    def hides_records(self) -> bool:
        return self.model.is_visible is not Record.is_visible

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {
            name: Column(
                name,
                bare_type(field.annotation),
                nullable=NoneType in get_args(field.annotation),
                ref=next((mark for mark in field.metadata if isinstance(mark, Ref)), None),
            )
            for name, field in self.model.model_fields.items()
        }

    @cached_property
    def unique_groups(self) -> list[Sequence[str]]:
        return [group for group in ([self.key], self.unique) if group and list(group) != ["id"]]

    @cached_property
    def schema(self) -> list[str]:
        # AUTOINCREMENT, so that the id of a deleted record never comes to mean another.
        columns = ["id INTEGER PRIMARY KEY AUTOINCREMENT"] + [
            f'"{name}" {column.sql_type}' + (" COLLATE NOCASE" if name == self.key or column.ref else "")
            for name, column in self.columns.items()
            if name != "id"
        ]
        singles = [*(name for name, column in self.columns.items() if column.ref), *self.indexes]
        groups = [*self.unique_groups, *([name] for name in singles)]
        if self.is_owned:
            groups = [["owner", *group] for group in [[], *groups]]
        return [f"CREATE TABLE IF NOT EXISTS {self.table} ({', '.join(columns)})"] + [
            f'CREATE INDEX IF NOT EXISTS "{self.table}:{"+".join(group)}" ON {self.table} ({quoted(group)})'
            for group in groups
        ]

    def to_row(self, record: Record) -> dict[str, Any]:
        return {name: to_sql(getattr(record, name)) for name in self.columns}

    def from_row(self, row: Mapping[str, Any]) -> Any:
        return self.model.model_validate(
            {
                name: json.loads(row[name]) if column.sql_type == "JSON" and row[name] is not None else row[name]
                for name, column in self.columns.items()
            }
        )


def quoted(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
