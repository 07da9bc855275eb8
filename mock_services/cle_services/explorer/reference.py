"""What an app has, read off its declaration."""

import json
from typing import Any

from cle_services.apps import bundled_app_names, load_app
from cle_services.kit.app import App
from cle_services.kit.operation import Operation


def list_apps() -> list[dict[str, Any]]:
    """The name, summary and number of operations of each bundled app. `batch`, which all have, is not counted."""
    apps = [load_app(name) for name in bundled_app_names()]
    return [{"name": app.name, "summary": app.summary, "operations": len(own_operations(app))} for app in apps]


def own_operations(app: App) -> list[Operation]:
    operations = [operation for operation in app.operations.values() if operation.name != "batch"]
    return sorted(operations, key=lambda operation: operation.path)


def tables(app: App) -> dict[str, list[str]]:
    return {
        resource.table: [f"{name} {column.sql_type}" for name, column in resource.columns.items()]
        for resource in app.resources.values()
    }


def app_reference(app: App) -> str:
    """An app's operations, tables and quirks, as text for a terminal."""
    lines = [f"{app.name}: {app.summary}", "", "Operations (* marks a required argument)"]
    for operation in own_operations(app):
        fields = operation.arguments_model.model_fields
        arguments = ", ".join(name + "*" * field.is_required() for name, field in fields.items())
        lines += [
            f"  {operation.name}({arguments})",
            f"      {operation.method} {operation.full_path}, as {operation.role}. {operation.summary}",
        ]
    lines += ["", "Tables", *(f"  {table}: {', '.join(columns)}" for table, columns in tables(app).items())]
    lines += ["", "Quirks", *(f"  {name}: {quirk.summary}" for name, quirk in app.quirks.items())]
    return "\n".join(lines)


def type_name(schema: dict[str, Any]) -> str:
    """A JSON Schema in a few words."""
    if "$ref" in schema:
        return str(schema["$ref"]).rpartition("/")[2]
    if members := schema.get("anyOf") or schema.get("oneOf"):
        return " or ".join(dict.fromkeys(map(type_name, members)))
    if "enum" in schema:
        return " | ".join(json.dumps(choice, ensure_ascii=False) for choice in schema["enum"])
    if schema.get("type") == "array":
        return f"list of {type_name(schema.get('items', {}))}"
    return str(schema.get("format") or schema.get("type", "any"))
