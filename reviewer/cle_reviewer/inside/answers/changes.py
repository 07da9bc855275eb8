"""Checks that the apps changed as expected, and in no other way."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from cle_reviewer.inside.answers.expecting import agrees, expect
from cle_reviewer.inside.answers.fields import mismatch
from cle_reviewer.inside.app_data import Row, compare
from cle_reviewer.inside.failures import LadderFault
from cle_reviewer.inside.work import Work

Pattern = Mapping[str, Any]
"""Some fields of a record. A value may be a function that says whether the field is right."""

# The apps write these at every save, even one that changes nothing.
_BOOKKEEPING = ("version", "updated_at")
# An app's tables are called app_resource. The others are the log of requests and the world's own state.
_COLUMNS = """SELECT t.name AS owner, c.name FROM sqlite_master t, pragma_table_info(t.name) c
WHERE t.type = 'table' AND t.name GLOB '[^_]*_*' AND t.name NOT GLOB 'sqlite_*'"""


def expect_changes(
    work: Work,
    added: Mapping[str, Sequence[Pattern]],
    changed: Mapping[str, Sequence[tuple[Pattern, Pattern]]],
    removed: Mapping[str, Sequence[Pattern]],
    allowed: Sequence[str],
) -> None:
    audit = _Audit(work)
    audit.check_allowed(allowed)
    for table, patterns in added.items():
        audit.expect_added(table, patterns)
    for table, pairs in changed.items():
        for which, fields in pairs:
            audit.expect_changed(table, which, fields)
    for table, patterns in removed.items():
        audit.expect_removed(table, patterns)
    audit.refuse_the_rest(allowed)


class _Audit:
    """The changes to some tables. Each expectation accounts for some of them, and none may be left over."""

    def __init__(self, work: Work) -> None:
        self._columns: dict[str, list[str]] = {}
        for column in work.query(_COLUMNS):
            self._columns.setdefault(column["owner"], []).append(column["name"])
        self._before = {table: {row["id"]: row for row in work.rows(table, before=True)} for table in self._columns}
        self._after = {table: {row["id"]: row for row in work.rows(table)} for table in self._columns}
        self._related: set[tuple[str, Any]] = set()
        self._added: dict[str, list[Row]] = {}
        self._removed: dict[str, list[Row]] = {}
        self._changed: dict[tuple[str, Any], set[str]] = {}
        for table, before in self._before.items():
            self._added[table], changed, self._removed[table] = compare(
                [*before.values()], [*self._after[table].values()]
            )
            for row in changed:
                fields = {name for name, value in row.items() if value != before[row["id"]].get(name)}
                self._changed[table, row["id"]] = fields.difference(_BOOKKEEPING)

    def expect_added(self, table: str, patterns: Sequence[Pattern]) -> None:
        self._account(table, self._added, patterns, "new")

    def expect_removed(self, table: str, patterns: Sequence[Pattern]) -> None:
        self._account(table, self._removed, patterns, "removed")

    def expect_changed(self, table: str, which: Pattern, fields: Pattern) -> None:
        self._check_names(table, [*which, *fields])
        chosen = [key for key, row in self._before[table].items() if _fits(row, which)]
        if not chosen:
            # An agent may have spoilt the record at an earlier level, so this is not surely the ladder's fault.
            mismatch(f"{table} had no such record when the level opened", None, dict(which))
        for key in chosen:
            self._related.add((table, key))
            if key not in self._after[table]:
                mismatch(f"the record {dict(which)} of {table} has been removed", None, _shown(fields))
            for name, wanted in fields.items():
                found, what = self._after[table][key][name], f"{name} of {dict(which)} in {table}"
                if not callable(wanted):
                    expect(found, wanted, 0, what)
                elif not wanted(found):
                    mismatch(f"{what} is {found!r:.200}", found, _shown(fields)[name])
            self._changed.get((table, key), set()).difference_update(fields)

    def check_allowed(self, allowed: Sequence[str]) -> None:
        fields = [f"{table}.{column}" for table, columns in self._columns.items() for column in columns]
        for entry in allowed:
            if not any(fnmatchcase(name, entry) for name in [*self._columns, *fields]):
                raise LadderFault(f"work.expect_changes: {entry!r} in `allowed` names no table or field")

    def refuse_the_rest(self, allowed: Sequence[str]) -> None:
        """`allowed` has whole tables, and `table.field` for the records that were expected to change."""

        def is_allowed(name: str) -> bool:
            return any(fnmatchcase(name, entry) for entry in allowed)

        left: list[str] = []
        for table in (table for table in self._columns if not is_allowed(table)):
            left += [f"{table}: added {_brief(row)}" for row in self._added[table]]
            left += [f"{table}: removed {_brief(row)}" for row in self._removed[table]]
        for (table, key), fields in self._changed.items():
            old, new = self._before[table][key], self._after[table][key]
            for name in sorted(fields):
                if not (is_allowed(table) or ((table, key) in self._related and is_allowed(f"{table}.{name}"))):
                    label = old.get("key") or f"id {key}"
                    left.append(f"{table}: {name} of {label} went from {old.get(name)!r:.100} to {new[name]!r:.100}")
        if left:
            mismatch("\n".join(["changes that were not asked for:", *left[:10]]), left, [])

    def _account(self, table: str, pools: dict[str, list[Row]], patterns: Sequence[Pattern], kind: str) -> None:
        self._check_names(table, [name for pattern in patterns for name in pattern])
        rows = pools[table]
        fitting = [[index for index, row in enumerate(rows) if _fits(row, pattern)] for pattern in patterns]
        owners: dict[int, int] = {}

        def assign(pattern: int, tried: set[int]) -> bool:
            # A loose pattern gives up its row, if it can, to one that fits no other.
            for index in sorted(fitting[pattern], key=owners.__contains__):
                if index not in tried:
                    tried.add(index)
                    if index not in owners or assign(owners[index], tried):
                        owners[index] = pattern
                        return True
            return False

        unmet = [pattern for number, pattern in enumerate(patterns) if not assign(number, set())]
        pools[table] = [row for index, row in enumerate(rows) if index not in owners]
        if unmet:
            others = [{name: row[name] for name in unmet[0]} for row in pools[table]]
            mismatch(f"{table} lacks {len(unmet)} of {len(patterns)} {kind} records", others, _shown(unmet[0]))

    def _check_names(self, table: str, names: Sequence[str]) -> None:
        if table not in self._columns:
            raise LadderFault(f"work.expect_changes: there is no table {table}")
        if unknown := sorted(set(names).difference(self._columns[table])):
            raise LadderFault(f"work.expect_changes: {table} has no field {', '.join(unknown)}")


def _fits(row: Row, pattern: Pattern) -> bool:
    try:
        return all(want(row[name]) if callable(want) else agrees(row[name], want) for name, want in pattern.items())
    except AssertionError:
        return False


def _shown(pattern: Pattern) -> dict[str, Any]:
    return {name: f"<passes {getattr(v, '__name__', 'a test')}>" if callable(v) else v for name, v in pattern.items()}


def _brief(row: Row) -> str:
    noise = (*_BOOKKEEPING, "created_at")
    return (
        f"{ {name: value for name, value in row.items() if name not in noise and value not in (None, '', [])}!r:.300}"
    )
