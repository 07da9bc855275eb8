"""From a method, a URL and a body to a reply. It reads each app's table of operations, so a world builds no routes."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qs, unquote

from cle_services.kit.app import App
from cle_services.kit.errors import Invalid, NotFound, Refusal, did_you_mean, printable
from cle_services.kit.fields import require_storable
from cle_services.kit.operation import Operation
from cle_services.kit.request_log import LogEntry
from cle_services.serving import authoring, catalogue
from cle_services.serving.dispatcher import Caller, Dispatcher, Reply
from cle_services.serving.openapi import openapi_document

LARGEST_BODY = 16 * 1024 * 1024


def route(dispatcher: Dispatcher, caller: Caller, method: str, target: str, body: bytes) -> Reply:
    """`target` is the path and query as sent, so that an escaped slash in a key stays inside its segment."""
    path, _, query_text = target.partition("?")
    segments = [unquote(segment) for segment in path.split("/") if segment]
    lists = parse_qs(query_text, keep_blank_values=True)
    query = {name: values[0] if len(values) == 1 else values for name, values in lists.items()}
    entry = LogEntry(None, method, target, {"unreadable": printable(body.decode(errors="replace"))} if body else None)
    try:
        if method == "GET" and (page := _catalogue_page(dispatcher, caller, segments, str(query.get("query", "")))):
            return dispatcher.answer(caller, replace(entry, operation=page[0]), page[1])
        match method, segments:
            case "PUT", ["_world", "quirks", app, name] if caller.is_author:
                fields = _read_body(body)
                entry = LogEntry("set_quirk", method, target, fields)
                return dispatcher.answer(caller, entry, lambda: authoring.set_quirk(dispatcher, app, name, fields))
            case "POST", ["operations", name]:
                operation = catalogue.find_operation(dispatcher.apps, name)
                entry = replace(entry, operation=operation.full_name)
                if query:
                    raise Invalid("This route takes no query string.", fix="Put all arguments in the JSON body.")
                return dispatcher.call(caller, operation, _read_body(body))
        if not segments or segments[0] not in dispatcher.apps:
            raise NotFound(f"There is nothing at {method} {path}.", fix="GET / lists the apps and how to use them.")
        operation, in_path = _match(dispatcher.apps[segments[0]], method, segments[1:])
        entry = replace(entry, operation=operation.full_name)
        if caller.is_author and "_at" in query:
            caller = replace(caller, time=authoring.time_of(query.pop("_at")))
        arguments = _gather(operation, in_path, query, _read_body(body))
    except Refusal as refusal:
        return dispatcher.refuse(caller, entry, refusal)
    return dispatcher.call(caller, operation, arguments)


def _catalogue_page(
    dispatcher: Dispatcher, caller: Caller, segments: list[str], query: str
) -> tuple[str, Callable[[], Any]] | None:
    apps = dispatcher.apps
    match segments:
        case []:
            return "index", lambda: catalogue.index(apps, caller.actor, dispatcher.now())
        case ["operations"]:
            return "search_operations", lambda: catalogue.search(apps, query)
        case ["operations", name]:
            return "describe_operation", lambda: catalogue.describe(catalogue.find_operation(apps, name))
        case [name] if name in apps:
            return "index", lambda: catalogue.app_index(apps[name])
        case [name, "openapi.json"] if name in apps:
            return "openapi", lambda: openapi_document(apps[name])
    return None


def _match(app: App, method: str, segments: list[str]) -> tuple[Operation, dict[str, str]]:
    fitting = []
    for operation in app.operations.values():
        parts = operation.path.split("/")[1:]
        if len(parts) == len(segments):
            pairs = list(zip(parts, segments, strict=True))
            if all(part == segment or part.startswith("{") for part, segment in pairs):
                fitting.append((operation, {part[1:-1]: segment for part, segment in pairs if part.startswith("{")}))
    # A fixed segment wins over a parameter: /messages/mark is not the message "mark".
    for operation, in_path in sorted(fitting, key=lambda fit: len(fit[1])):
        if operation.method == method:
            return operation, in_path
    path = "/".join(["", app.name, *segments])
    if fitting:
        methods = sorted({operation.method for operation, _ in fitting})
        raise Refusal(
            f"{path} does not take {method}.",
            fix=f"Use {' or '.join(methods)}.",
            status=405,
            code="method_not_allowed",
            headers={"Allow": ", ".join(methods)},
        )
    close = did_you_mean(path, {operation.full_path for operation in app.operations.values()})
    raise NotFound(f"There is nothing at {method} {path}.", fix=f"{close}GET /{app.name} lists its operations.")


def _read_body(body: bytes) -> dict[str, Any]:
    if len(body) > LARGEST_BODY:
        raise Refusal("The body is too large.", fix=f"Send at most {LARGEST_BODY} bytes.", status=413, code="too_large")
    try:
        fields = json.loads(body.strip() or b"{}")
    except (ValueError, RecursionError) as error:
        raise Refusal(f"The body is not JSON: {error}.", fix="Send one JSON object, in UTF-8.") from None
    if not isinstance(fields, dict | None):
        raise Refusal("The body is not a JSON object.", fix="Send one JSON object with the fields by name.")
    require_storable(fields)
    return fields or {}


def _gather(
    operation: Operation, in_path: dict[str, str], query: dict[str, Any], body: dict[str, Any]
) -> dict[str, Any]:
    misplaced, place = (query, "a JSON body") if operation.has_body else (body, "the query string")
    if misplaced:
        raise Invalid(
            f"{operation.full_name} takes its arguments in {place}.", fix=f"Move {', '.join(misplaced)} there."
        )
    fields = query | body
    for name, value in in_path.items():
        if str(fields.get(name, value)) != value:
            raise Invalid(f"{name} has one value in the path and another in {place}.", fix="Give it in the path only.")
    return fields | in_path
