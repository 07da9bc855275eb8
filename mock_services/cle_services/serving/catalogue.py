"""How an agent finds out what it can call. It shows nothing of the quirks."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from cle_services.kit.app import App
from cle_services.kit.dates import time_text
from cle_services.kit.errors import NotFound, did_you_mean
from cle_services.kit.operation import Operation

MOST_MATCHES = 15


class CompactSchema(GenerateJsonSchema):
    """A title that only repeats the field's name wastes the agent's context."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def index(apps: Mapping[str, App], actor: str, now: datetime) -> dict[str, Any]:
    return {
        "you": actor,
        "now": time_text(now),
        "apps": {name: app.summary for name, app in apps.items()},
        "find_operations": {
            "GET /<app>": "all operations of an app, a line each",
            "GET /operations?query=WORDS": "search the operations of all apps",
            "GET /operations/<app>.<name>": "one operation's arguments and reply",
            "POST /operations/<app>.<name>": "call it by name, with all arguments in one JSON object",
            "GET /<app>/openapi.json": "an app's OpenAPI document",
            "POST /mcp": "the same operations over MCP",
        },
        "conventions": [
            "Send the bearer token with every request. Bodies and replies are JSON.",
            "A refused call changes nothing, and error.fix says how to mend it.",
            "A list has more pages as long as next_cursor is not null.",
            "A write repeated with the same Idempotency-Key header is done only once.",
        ],
    }


def app_index(app: App) -> dict[str, Any]:
    return {"app": app.name, "summary": app.summary, "operations": [_brief(o) for o in app.operations.values()]}


def search(apps: Mapping[str, App], query: str) -> dict[str, Any]:
    """An app's name alone gives all of its operations. Other queries give the best matches."""
    if app := apps.get(query.strip().lower()):
        return app_index(app)
    wanted = _stems(query)
    scored = [(_score(operation, wanted), operation) for app in apps.values() for operation in app.operations.values()]
    matches = [operation for score, operation in sorted(scored, key=lambda pair: -pair[0]) if score > 0]
    found: dict[str, Any] = {"operations": [_brief(operation) for operation in matches[:MOST_MATCHES]]}
    if not 0 < len(matches) <= MOST_MATCHES:
        found["note"] = f"{len(matches)} match. An app's name as the query lists all it can do: {', '.join(apps)}."
    return found


def find_operation(apps: Mapping[str, App], full_name: str) -> Operation:
    app_name, _, name = full_name.partition(".")
    if app_name in apps and name in apps[app_name].operations:
        return apps[app_name].operations[name]
    known = [operation.full_name for app in apps.values() for operation in app.operations.values()]
    raise NotFound(
        f"There is no operation {full_name}.",
        fix=f"{did_you_mean(full_name, known)}Search the operations for its name, which has the form <app>.<name>.",
    )


def describe(operation: Operation) -> dict[str, Any]:
    return {
        "operation": operation.full_name,
        "route": f"{operation.method} {operation.full_path}",
        "description": operation.description,
        "role": operation.role,
        "arguments": operation.arguments_model.model_json_schema(schema_generator=CompactSchema),
        "reply": operation.reply_adapter.json_schema(mode="serialization", schema_generator=CompactSchema),
    }


def _brief(operation: Operation) -> dict[str, str]:
    route = f"{operation.method} {operation.full_path}"
    return {"operation": operation.full_name, "route": route, "summary": operation.summary}


def _stems(text: str) -> set[str]:
    """Crude, but enough for "closing issues" to meet "close" and "issue"."""
    words = set(re.findall(r"[a-z0-9]+", text.lower())) - {"a", "an", "the", "of", "to", "in", "on", "or", "and", "for"}
    return {re.sub(r"(?<=...)(ing|ed|es|e|s)$", "", word) for word in words}


def _score(operation: Operation, wanted: set[str]) -> float:
    name = _stems(operation.name)
    details = _stems(" ".join([operation.app_name, operation.description, *operation.parameters]))
    # Of two names that match equally, the one with fewer other words is the likelier.
    in_name = len(wanted & name) * (3 + 1 / max(len(name), 1))
    return in_name + len(wanted & _stems(operation.summary)) + len(wanted & details)
