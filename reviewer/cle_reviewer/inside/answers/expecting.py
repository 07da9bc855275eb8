"""Compares values, and tables by key. The type of the expected value says how to read the one found."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from numbers import Real
from typing import Any

from cle_reviewer.inside.answers.dates import moment
from cle_reviewer.inside.answers.fields import Ambiguous, Field, folded, mismatch, refuse
from cle_reviewer.inside.answers.numbers import number
from cle_reviewer.inside.failures import LadderFault

_TRUTHS = {
    **dict.fromkeys(("true", "yes", "y", "1", "是"), True),
    **dict.fromkeys(("false", "no", "n", "0", "否"), False),
}
_NOTHING = ("", "-", "–", "—", "n/a", "na", "null", "none", "nan")
_TOTALS = ("total", "totals", "grand total", "sum", "合计", "总计")
_LISTED = 10


def expect(found: object, expected: object, within: float, what: str = "") -> None:
    if not agrees(found, expected, within):
        place = what or (found.place if isinstance(found, Field) else "the value")
        relation = f"within {within:g} of " if within and _is_number(expected) else ""
        mismatch(f"{place} is {found!s:.200}, not {relation}{expected!s:.200}", found, expected, relation)


def agrees(found: object, expected: object, within: float = 0) -> bool:
    """Fails, and says why, if what was found cannot be read as the kind of value that is expected."""
    read, wanted = _read_as(found, expected), _read_as(expected, expected)
    if _is_number(expected):
        # The slack is for binary fractions: 1.1 - 1.0 is a little more than 0.1.
        return bool(abs(read - wanted) <= within + 1e-12 * max(abs(wanted), within, 1e-3))
    return bool(read == wanted)


def expect_rows(
    found: Iterable[Mapping[str, Any]],
    expected: Iterable[Mapping[str, Any]],
    key: Sequence[str],
    within: float | Mapping[str, float],
    extra: bool,
) -> None:
    rows = list(expected)
    if not key or any(name not in row for row in rows for name in key):
        raise LadderFault(f"work.expect_rows: each expected row needs the key {list(key)}")
    # Keys are read by the kinds of the first expected row.
    model = {name: rows[0][name] if rows else "" for name in key}
    wanted = {_key(row, model): row for row in rows}
    if len(wanted) < len(rows):
        raise LadderFault(f"work.expect_rows: the key {list(key)} is not unique among the expected rows")
    matched = _match(found, wanted, model, extra)
    if missing := [_label(row, key) for identity, row in wanted.items() if identity not in matched]:
        present = [_label(row, key) for row in matched.values()]
        message = f"{len(missing)} of {len(rows)} rows are missing: {'; '.join(missing[:_LISTED])}"
        mismatch(message, present, missing, "rows for ")
    if unexpected := [_label(row, key) for identity, row in matched.items() if identity not in wanted and not extra]:
        message = f"rows that should not be there: {'; '.join(unexpected[:_LISTED])}"
        mismatch(message, unexpected, [_label(row, key) for row in rows], "only rows for ")
    failures = [
        failure for identity, row in wanted.items() for failure in _failures(matched[identity], row, key, within)
    ]
    if failures:
        first = failures[0].args[0]
        more = [f"and {len(failures) - _LISTED} more"] if len(failures) > _LISTED else []
        first.text = "\n".join([*map(str, failures[:_LISTED]), *more])
        raise AssertionError(first)


def _match(
    found: Iterable[Mapping[str, Any]], wanted: Mapping[Any, Any], model: dict[str, Any], extra: bool
) -> dict[Any, Mapping[str, Any]]:
    matched: dict[Any, Mapping[str, Any]] = {}
    for row in found:
        labels = [folded(value).rstrip(":") for value in row.values() if value not in (None, "")]
        is_total = bool(labels) and labels[0] in _TOTALS
        try:
            identity = _key(row, model)
        except AssertionError as error:
            if is_total or (extra and not isinstance(error, Ambiguous)):
                continue
            raise
        if identity not in wanted and (is_total or extra):
            continue
        if identity in matched:
            label = _label(row, list(model))
            mismatch(f"there are two rows for {label}", [dict(matched[identity]), dict(row)], label, "one row for ")
        matched[identity] = row
    return matched


def _failures(
    found: Mapping[str, Any], expected: Mapping[str, Any], key: Sequence[str], within: float | Mapping[str, float]
) -> Iterable[AssertionError]:
    for name, value in expected.items():
        if name not in key:
            cell = _cell(found, name)
            tolerance = within.get(name, 0) if isinstance(within, Mapping) else within
            try:
                expect(cell, value, tolerance, f"{name} for {_label(expected, key)}")
            except AssertionError as failure:
                yield failure


def _key(row: Mapping[str, Any], model: dict[str, Any]) -> tuple[Any, ...]:
    return tuple(_read_as(_cell(row, name), kind) for name, kind in model.items())


def _cell(row: Mapping[str, Any], name: str) -> Any:
    if name not in row:
        mismatch(f"there is no column {name!r}", list(row), name, "the column ")
    return row[name]


def _label(row: Mapping[str, Any], key: Sequence[str]) -> str:
    return ", ".join(f"{name} {row[name]}" for name in key)


def _read_as(value: Any, kind: object) -> Any:
    if kind is None:
        return value is None or folded(value) in _NOTHING
    if isinstance(kind, bool):
        if folded(value) not in _TRUTHS:
            refuse(value, "is neither yes nor no", "a yes or no")
        return _TRUTHS[folded(value)]
    if _is_number(kind):
        return number(value)
    if isinstance(kind, datetime):
        read = moment(value)
        return read if read.tzinfo and kind.tzinfo else read.replace(tzinfo=kind.tzinfo)
    if isinstance(kind, date):
        return moment(value).date()
    if isinstance(kind, str):
        whole = isinstance(value, float) and math.isfinite(value) and value.is_integer()
        return folded("" if value is None else int(value) if whole else value)
    if isinstance(kind, set | frozenset) and isinstance(value, list | set | frozenset):
        return sorted(map(folded, value))
    return value


def _is_number(value: object) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)
