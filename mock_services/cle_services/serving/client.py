"""An app's operations as Python methods, for sample data and tests."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self
from urllib.parse import quote, urlencode

from pydantic_core import to_jsonable_python

from cle_services.kit.app import App
from cle_services.kit.errors import did_you_mean
from cle_services.kit.operation import Operation
from cle_services.serving.authoring import actor_of, time_of
from cle_services.serving.dispatcher import Caller, Dispatcher
from cle_services.serving.routing import route


class Refused(Exception):
    """A reply with a 4xx status."""

    def __init__(self, status: int, code: str, message: str, fix: str) -> None:
        super().__init__(f"{status} {code}: {message} {fix}")
        self.status, self.code, self.message, self.fix = status, code, message, fix


@dataclass(frozen=True)
class Client:
    """`api.get_issue(issue="CORE-1")` returns the reply's JSON or raises Refused. It goes by the REST route."""

    _dispatcher: Dispatcher
    _app: App
    _caller: Caller

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._app.operations:
            raise AttributeError(f"{self._app.name} has no {name}. {did_you_mean(name, self._app.operations)}")
        return partial(self._call, self._app.operations[name])

    def acting_as(self, person: str) -> Self:
        self._require_author("act as another person")
        return replace(self, _caller=replace(self._caller, actor=actor_of({"x-act-as": person}, is_author=True)))

    def at(self, time: str) -> Self:
        """A client whose calls are dated otherwise than by the world's clock."""
        self._require_author("date a call")
        return replace(self, _caller=replace(self._caller, time=time_of(time)))

    def with_headers(self, headers: Mapping[str, str]) -> Self:
        lowered = {name.lower(): value for name, value in headers.items()}
        return replace(self, _caller=replace(self._caller, headers={**self._caller.headers, **lowered}))

    def set_quirk(self, name: str, value: object) -> None:
        self._require_author("set a quirk")
        self._send("PUT", f"/_world/quirks/{self._app.name}/{name}", {"value": to_jsonable_python(value)})

    def _require_author(self, action: str) -> None:
        if not self._caller.is_author:
            raise PermissionError(f"Only the author's client can {action}.")

    def _call(self, operation: Operation, /, **arguments: object) -> Any:
        fields, path = to_jsonable_python(arguments), operation.full_path
        for name in operation.path_names:
            if name not in fields:
                raise TypeError(f"{operation.full_name} needs the argument {name}.")
            path = path.replace(f"{{{name}}}", quote(str(fields.pop(name)), safe="@"))
        if operation.has_body:
            return self._send(operation.method, path, fields)
        query = urlencode({name: value for name, value in fields.items() if value is not None}, doseq=True)
        return self._send(operation.method, f"{path}?{query}", {})

    def _send(self, method: str, target: str, body: object) -> Any:
        reply = route(self._dispatcher, self._caller, method, target, json.dumps(body).encode())
        if reply.status == 500:
            raise RuntimeError(f"{method} {target} failed inside the app:\n{self._dispatcher.faults[-1]}")
        if reply.status != 200:
            raise Refused(reply.status, **reply.body["error"])
        return reply.body
