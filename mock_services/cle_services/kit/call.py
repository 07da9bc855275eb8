"""What an operation works with: who calls, the time, and the app's records."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

from cle_services.kit.database import Database
from cle_services.kit.errors import Conflict, Forbidden, Invalid, NotFound
from cle_services.kit.fields import require_storable
from cle_services.kit.quirks import Quirk
from cle_services.kit.records import Owned, Record
from cle_services.kit.resource import Resource, to_sql
from cle_services.kit.statuses import require_move, require_status

if TYPE_CHECKING:
    from cle_services.kit.app import App

R = TypeVar("R", bound=Record)
T = TypeVar("T")

MOST_KEYS_SUGGESTED = 12


@dataclass(frozen=True)
class Call:
    app: App
    database: Database
    actor: str
    now: datetime
    is_author: bool
    via: str

    def acting_as(self, person: str) -> Call:
        """The same call with another person's `Owned` records in view, to deliver something to them."""
        return replace(self, actor=person)

    def quirk(self, quirk: Quirk[T]) -> T | None:
        """The value that the ladder chose. None if the quirk is off, and always for the ladder's author."""
        stored = None if self.is_author else self.database.recall(quirk.state_name)
        return None if stored is None else quirk.adapter.validate_python(stored)

    def require_role(self, role: str, action: str) -> None:
        roles = self.app.roles
        held = self.quirk(self.app.quirks["role"]) or roles[1]
        if not self.is_author and roles.index(held) < roles.index(role):
            raise Forbidden(
                f"Your role in {self.app.name} is {held}, and it takes {role} to {action}.",
                fix=f"Ask someone with the role {role} to do it.",
            )

    def next_number(self, series: str) -> int:
        """1, 2, 3 and so on, with no gaps: a refused call gives its number back."""
        name = f"series/{self.app.name}/{series}"
        number: int = (self.database.recall(name) or 0) + 1
        self.database.remember(name, number)
        return number

    def get(self, model: type[R], key: str | int) -> R:
        found = self._by_key(model, key)
        if found is None:
            raise self._missing(model, key)
        return found

    def get_visible(self, model: type[R], key: str | int) -> R:
        """For a key that the caller gave: a hidden record looks just like a missing one."""
        found = self.get(model, key)
        if not found.is_visible(self):
            raise self._missing(model, key)
        return found

    def find(self, model: type[R], /, **equal: object) -> list[R]:
        """Records with these values, oldest first. A list field matches if it holds the value."""
        return self._select(model, equal)

    def first(self, model: type[R], /, **equal: object) -> R | None:
        return next(iter(self._select(model, equal, limit=1)), None)

    def count(self, model: type[Record], /, **equal: object) -> int:
        resource = self.app.resource_of(model)
        where, values = self.where(resource, equal)
        return int(self.database.execute(f"SELECT count(*) FROM {resource.table} WHERE {where}", values).fetchone()[0])

    def save(self, record: R, /, **changes: object) -> R:
        """Store a new or changed record, after setting `changes` on it. Saving what is already there does nothing."""
        model = type(record)
        resource = self.app.resource_of(model)
        old = self.first(model, id=record.id) if record.id else None
        if record.id and (old is None or old.version != record.version):
            raise RuntimeError(f"{resource.noun} {record.id} was changed or deleted since it was read: get it again")
        # Validation copies the lists and objects, and brings each value to its stored form.
        vars(record).update(model.model_validate({**dict(record), **changes}))
        if old is None:
            record.created_by, record.created_at = self.actor, self.now
            if isinstance(record, Owned):
                record.owner = self.actor
        elif resource.moves and (status := vars(record)["status"]) != vars(old)["status"]:
            require_move(resource, old, status)
        self._resolve_refs(resource, record, old)
        record.before_save(self, old)
        vars(record).update(model.model_validate(dict(record)))
        if old is None or resource.to_row(record) != resource.to_row(old):
            self._require_unique(resource, record)
            self._write(resource, record)
            record.after_save(self, old)
        return record

    def move(self, record: R, status: str, /, **changes: object) -> R:
        """Save with a new status. Unlike `save`, it refuses a record that has this status already."""
        require_move(self.app.resource_of(type(record)), record, status)
        return self.save(record, status=status, **changes)

    def require_status(self, record: Record, *allowed: str, to: str) -> None:
        """`call.require_status(order, "draft", to="change its lines")`"""
        require_status(self.app.resource_of(type(record)), record, allowed, to)

    def delete(self, record: R) -> R:
        resource = self.app.resource_of(type(record))
        key = getattr(record, resource.key)
        record.before_delete(self)
        for other, column, ref in self.app.references_to(resource):
            for dependant in self.find(other.model, **{column: key}):
                if not ref.cascade:
                    raise Conflict(
                        f"The {resource.noun} {key} is in use by {other.noun} {getattr(dependant, other.key)}.",
                        fix=f"First change or delete the {other.name} whose {column} it is.",
                    )
                self.delete(dependant)
        self.database.execute(f"DELETE FROM {resource.table} WHERE id = ?", [record.id])
        return record

    def where(self, resource: Resource, equal: Mapping[str, object]) -> tuple[str, list[Any]]:
        """Every read builds its condition here, so that none can show another person's `Owned` records."""
        clauses, values = (["owner = ?"], [self.actor]) if resource.is_owned else (["1"], [])
        for name, value in equal.items():
            column = resource.columns[name]
            if column.sql_type == "JSON":
                clauses.append(f'EXISTS (SELECT 1 FROM json_each({resource.table}."{name}") WHERE value = ?)')
            else:
                clauses.append(" IS ".join(map(column.comparable, (f'"{name}"', "?"))))
            values.append(to_sql(value))
        return " AND ".join(clauses), values

    def _select(self, model: type[R], equal: Mapping[str, object], limit: int = -1) -> list[R]:
        resource = self.app.resource_of(model)
        where, values = self.where(resource, equal)
        sql = f"SELECT * FROM {resource.table} WHERE {where} ORDER BY id LIMIT {limit}"
        return [resource.from_row(row) for row in self.database.execute(sql, values).fetchall()]

    def _by_key(self, model: type[R], key: str | int) -> R | None:
        return self.first(model, **{self.app.resource_of(model).key: key})

    def _missing(self, model: type[Record], key: str | int) -> NotFound:
        resource = self.app.resource_of(model)
        return NotFound(f"There is no {resource.noun} {key}.", fix=self._suggest_keys(resource))

    def _suggest_keys(self, resource: Resource) -> str:
        some = self._select(resource.model, {}, limit=MOST_KEYS_SUGGESTED + 1)
        if not some:
            return f"There are no {resource.name} yet."
        if resource.key == "id" or resource.hides_records or len(some) > MOST_KEYS_SUGGESTED:
            return f"List the {resource.name} to find its {resource.key}."
        return f"Use one of: {', '.join(str(getattr(record, resource.key)) for record in some)}."

    def _resolve_refs(self, resource: Resource, record: Record, old: Record | None) -> None:
        for name, column in resource.columns.items():
            key = getattr(record, name)
            if column.ref and key is not None and (old is None or key != getattr(old, name)):
                target = self.app.resources[column.ref.resource]
                found = self._by_key(target.model, key)
                if found is None:
                    raise Invalid(f"{name}: there is no {target.noun} {key}.", fix=self._suggest_keys(target))
                setattr(record, name, getattr(found, target.key))

    def _require_unique(self, resource: Resource, record: Record) -> None:
        for group in resource.unique_groups:
            values = {name: getattr(record, name) for name in group}
            twin = self.first(resource.model, **values)
            if twin and twin.id != record.id:
                described = ", ".join(f"{name} {value}" for name, value in values.items())
                raise Conflict(
                    f"The {resource.noun} with {described} already exists.",
                    fix=f"Use {resource.noun} {getattr(twin, resource.key)}, or choose another {group[-1]}.",
                    code="already_exists",
                )

    def _write(self, resource: Resource, record: Record) -> None:
        record.version, record.updated_at = record.version + 1, self.now
        row = resource.to_row(record)
        # A nested value that was changed in place has met no validation, and would break every later read.
        resource.from_row(row)
        del row["id"]
        require_storable(row)
        if record.id:
            assignments = ", ".join(f'"{name}" = ?' for name in row)
            self.database.execute(f"UPDATE {resource.table} SET {assignments} WHERE id = ?", [*row.values(), record.id])
        else:
            record.id = self.database.insert(resource.table, row)
