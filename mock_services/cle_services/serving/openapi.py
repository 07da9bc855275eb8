"""An app's OpenAPI 3.1 document."""

from typing import Any

from pydantic import TypeAdapter

from cle_services.kit.app import App
from cle_services.kit.operation import Operation
from cle_services.serving.catalogue import CompactSchema

_ERROR_PARTS = ["code", "message", "fix"]
_ERROR = {
    "type": "object",
    "required": ["error"],
    "properties": {
        "error": {
            "type": "object",
            "required": _ERROR_PARTS,
            "properties": {part: {"type": "string"} for part in _ERROR_PARTS},
        }
    },
}


def openapi_document(app: App) -> dict[str, Any]:
    operations = app.operations.values()
    inputs: list[Any] = [(o.name, "validation", TypeAdapter(o.arguments_model)) for o in operations]
    inputs += [(o.name, "serialization", o.reply_adapter) for o in operations]
    schemas, shared = TypeAdapter.json_schemas(
        inputs, ref_template="#/components/schemas/{model}", schema_generator=CompactSchema
    )
    components = shared["$defs"]
    paths: dict[str, dict[str, Any]] = {}
    for operation in operations:
        arguments = components.pop(schemas[operation.name, "validation"]["$ref"].rpartition("/")[2])
        described = _describe(operation, arguments, schemas[operation.name, "serialization"])
        paths.setdefault(operation.full_path, {})[operation.method.lower()] = described
    return {
        "openapi": "3.1.0",
        "info": {"title": app.name, "description": app.summary, "version": "1"},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": components | {"ErrorReply": _ERROR},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _describe(operation: Operation, arguments: dict[str, Any], reply: dict[str, Any]) -> dict[str, Any]:
    fields, required = dict(arguments["properties"]), arguments.get("required", [])
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": fields.pop(name)} for name in operation.path_names
    ]
    described: dict[str, Any] = {
        "operationId": operation.full_name,
        "summary": operation.summary,
        "description": operation.description,
        "parameters": parameters,
        "responses": {
            "200": {"description": "Done.", **_json(reply)},
            "4XX": {"description": "Refused.", **_json({"$ref": "#/components/schemas/ErrorReply"})},
        },
    }
    if operation.has_body:
        needed = [name for name in required if name in fields]
        body = {"type": "object", "properties": fields, "required": needed, "additionalProperties": False}
        described["requestBody"] = {"required": bool(needed), **_json(body)}
    else:
        parameters += [{"name": n, "in": "query", "required": n in required, "schema": s} for n, s in fields.items()]
    if operation.writes:
        parameters.append({"name": "Idempotency-Key", "in": "header", "required": False, "schema": {"type": "string"}})
    return described


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}
