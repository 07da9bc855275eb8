"""The table `requests`, in which a call looks the same whether it came by REST, by MCP or in a batch."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self
from urllib.parse import quote, urlencode

from cle_services.kit.database import Database
from cle_services.kit.dates import time_text
from cle_services.kit.errors import Invalid, printable
from cle_services.kit.fields import require_storable
from cle_services.kit.operation import Operation


@dataclass(frozen=True)
class LogEntry:
    operation: str | None
    method: str
    path: str
    body: Mapping[str, Any] | None = None

    @classmethod
    def of(cls, operation: Operation, arguments: Mapping[str, Any]) -> Self:
        path, rest = operation.full_path, dict(arguments)
        try:
            require_storable(rest)
        except Invalid as refusal:
            return cls(operation.full_name, operation.method, path, {"unreadable": printable(refusal.message)})
        for name in operation.path_names:
            path = path.replace(f"{{{name}}}", quote(str(rest.pop(name, "")), safe="@"))
        if operation.has_body:
            return cls(operation.full_name, operation.method, path, rest)
        return cls(operation.full_name, operation.method, f"{path}?{urlencode(rest, doseq=True)}" if rest else path)

    def write(self, database: Database, time: datetime, actor: str, is_author: bool, via: str, status: int) -> None:
        row = {
            "time": time_text(time),
            "actor": actor,
            "role": "author" if is_author else "agent",
            "via": via,
            "operation": self.operation,
            "method": self.method,
            "path": printable(self.path),
            "body": None if self.body is None else json.dumps(self.body, ensure_ascii=False),
            "status": status,
        }
        database.insert("requests", row)
