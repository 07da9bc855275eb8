"""The quirks that every app has."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, PositiveInt

from cle_services.kit.call import Call
from cle_services.kit.errors import Invalid, Refusal
from cle_services.kit.operation import Operation
from cle_services.kit.records import Shape

if TYPE_CHECKING:
    from cle_services.kit.app import App


class RequiredHeader(Shape):
    name: Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9-]*$")]
    value: Annotated[str, Field(pattern=r"^[!-~]([ -~]*[!-~])?$")] | None = None


def declare_generic_quirks(app: App) -> None:
    def verify(rules: Mapping[str, Iterable[str]]) -> None:
        for name, fields in rules.items():
            if name not in app.operations:
                raise Invalid(f"{app.name} has no operation {name}.", fix=f"Use one of: {', '.join(app.operations)}.")
            known = app.operations[name].parameters
            for field in fields:
                if field.partition(".")[0] not in known:
                    raise Invalid(f"{name} has no field {field}.", fix=f"Use one of: {', '.join(known)}.")

    choices = Annotated[list[str | int], Field(min_length=1)]
    app.quirk("required_fields", dict[str, list[str]], "{operation: [field]} that must be given", verify)
    app.quirk("field_prefixes", dict[str, dict[str, str]], "{operation: {field: text it must start with}}", verify)
    app.quirk("field_patterns", dict[str, dict[str, re.Pattern[str]]], "{operation: {field: regex}}", verify)
    app.quirk("field_choices", dict[str, dict[str, choices]], "{operation: {field: [allowed value]}}", verify)
    app.quirk("required_header", RequiredHeader, "{name, value (optional)} of a header that every write needs")
    app.quirk("rate_limit", PositiveInt, "the number of calls in a row after which one is refused")
    app.quirk("page_size", PositiveInt, "the most items that a page holds, whatever limit is asked for")
    app.quirk("role", Literal[tuple(app.roles)], f"the agent's role: {', '.join(app.roles)}")


def enforce_field_quirks(call: Call, operation: Operation, arguments: Mapping[str, Any]) -> None:
    """Reports every broken rule at once, so that a ladder's rules cost the agent one refusal, not one each."""

    def rules(quirk: str) -> Any:
        return (call.quirk(call.app.quirks[quirk]) or {}).get(operation.name, {})

    problems = [f"{field} is required" for field in rules("required_fields") if not list(_values(arguments, field))]
    for field, prefix in rules("field_prefixes").items():
        if not all(str(value).startswith(prefix) for value in _values(arguments, field)):
            problems.append(f'{field} must start with "{prefix}"')
    for field, pattern in rules("field_patterns").items():
        if not all(pattern.search(str(value)) for value in _values(arguments, field)):
            problems.append(f"{field} must match {pattern.pattern}")
    for field, choices in rules("field_choices").items():
        if not all(value in choices for value in _values(arguments, field)):
            problems.append(f"{field} must be one of: {', '.join(map(str, choices))}")
    if problems:
        raise Invalid(
            f"This organisation has its own rules for {operation.name}: {'; '.join(problems)}.",
            fix="Repeat the call with arguments that follow these rules.",
            code="policy",
        )


def _values(value: Any, dotted: str) -> Iterator[Any]:
    """The values given for `title` or `custom_fields.cve`, one for each member of a list. Blanks are not values."""
    name, _, rest = dotted.partition(".")
    if isinstance(value, list):
        for member in value:
            yield from _values(member, dotted)
    elif dotted:
        if isinstance(value, dict):
            yield from _values(value.get(name), rest)
    elif value not in (None, {}) and str(value).strip():
        yield value


def enforce_required_header(call: Call, operation: Operation, headers: Mapping[str, str]) -> None:
    header = call.quirk(call.app.quirks["required_header"])
    if header is None or not operation.writes:
        return
    sent = headers.get(header.name.lower())
    if not sent or header.value not in (None, sent):
        raise Refusal(
            f"Changes in {call.app.name} need the header {header.name}.",
            fix=f"Repeat the call with the header {header.name}: {header.value or '<any value>'}"
            + (" (in `headers` of call_operation)" if call.via == "mcp" else ""),
            code="header_required",
        )


def enforce_rate_limit(call: Call) -> None:
    """The clock stands still within a level, so the refusal itself stands for the wait and opens a new window."""
    limit = call.quirk(call.app.quirks["rate_limit"])
    if limit is None:
        return
    name = f"window/{call.app.name}"
    opened, used = call.database.recall(name) or (None, 0)
    used = used + 1 if opened == call.now.isoformat() else 1
    call.database.remember(name, (call.now.isoformat(), used if used <= limit else 0))
    if used > limit:
        raise Refusal(
            f"Too many calls: {call.app.name} takes {limit} in a row.",
            fix=f"Repeat the call. To stay under the limit use {call.app.name}.batch, which counts as one call.",
            status=429,
            code="rate_limited",
            headers={"Retry-After": "1"},
        )
