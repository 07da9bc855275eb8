"""An app is a declaration: resources, operations and quirks. It holds no data, so any number of worlds share it."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, overload

from cle_services.kit.batch import batch
from cle_services.kit.generic_quirks import declare_generic_quirks
from cle_services.kit.operation import Operation, signature_of
from cle_services.kit.quirks import Quirk
from cle_services.kit.records import Record, Ref
from cle_services.kit.resource import Resource
from cle_services.kit.standard import StandardOperations
from cle_services.kit.statuses import verify_moves

F = TypeVar("F", bound=Callable[..., Any])
M = TypeVar("M", bound=type[Record])
T = TypeVar("T")

_IDENTIFIER = re.compile(r"[a-z][a-z0-9_]*")
_RESERVED_NAMES = ("docs", "mcp", "operations", "sqlite")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


class App:
    def __init__(self, name: str, summary: str, *, roles: Sequence[str] = ("viewer", "member", "admin")) -> None:
        """`roles` rise in power. The first may only read; the second may write, and is the agent's."""
        if not _IDENTIFIER.fullmatch(name) or name in _RESERVED_NAMES:
            raise ValueError(f"An app's name must match {_IDENTIFIER.pattern} and be none of {_RESERVED_NAMES}: {name}")
        if len(roles) < 2:
            raise ValueError("An app needs a role that reads and a role that writes.")
        self.name, self.summary, self.roles = name, summary, tuple(roles)
        self.resources: dict[str, Resource] = {}
        self.operations: dict[str, Operation] = {}
        self.quirks: dict[str, Quirk[Any]] = {}
        declare_generic_quirks(self)
        # Each call in a batch is held to its own role.
        self.operation("POST /batch", role=self.roles[0])(batch)

    def __repr__(self) -> str:
        return f"App({self.name!r})"

    def resource(
        self,
        name: str,
        *,
        key: str = "id",
        parent: str | None = None,
        unique: Sequence[str] = (),
        indexes: Sequence[str] = (),
        moves: Mapping[str, Sequence[str]] | None = None,
    ) -> Callable[[M], M]:
        """Give a Record class the table `<app>_<name>`. `moves` says what each `status` may become."""

        def register(model: M) -> M:
            if not _IDENTIFIER.fullmatch(name) or name in self.resources:
                raise ValueError(f"A resource's name must match {_IDENTIFIER.pattern} and be new in its app: {name}")
            for field in (key, parent or "id", *unique, *indexes):
                if field not in model.__pydantic_fields__:
                    raise ValueError(f"{model.__name__} has no field {field}.")
            singular = re.sub(r"(?<!^)(?=[A-Z])", "_", model.__name__).lower()
            self.resources[name] = Resource(self.name, name, singular, model, key, parent, unique, indexes, moves or {})
            if moves:
                verify_moves(self.resources[name])
            model.__resource_name__ = name
            return model

        return register

    def offer(self, model: type[Record]) -> StandardOperations:
        """Add plain operations: `app.offer(Label).list().create("name").delete(role="admin")`."""
        return StandardOperations(self, self.resource_of(model))

    def operation(self, route: str, *, role: str | None = None) -> Callable[[F], F]:
        """Offer a function at a route such as `POST /issues/{issue}/assign`, with its name, types and docstring."""

        def register(function: F) -> F:
            method, _, path = route.partition(" ")
            name, description = function.__name__, inspect.getdoc(function)
            if method not in _METHODS or not path.startswith("/"):
                raise ValueError(f"The route of {name} must be a method and a path, as in 'POST /things': {route}")
            if not description:
                raise ValueError(f"{name} needs a docstring: it is what an agent reads.")
            parameters, returns = signature_of(function)
            needed = self.role_for(method, role)
            self.add(Operation(self.name, name, method, path, description, parameters, returns, function, needed))
            return function

        return register

    @overload
    def quirk(self, name: str, kind: type[T], summary: str, verify: Callable[[T], None] | None = None) -> Quirk[T]: ...
    @overload
    def quirk(self, name: str, kind: Any, summary: str, verify: Callable[[Any], None] | None = None) -> Quirk[Any]: ...
    def quirk(self, name: str, kind: Any, summary: str, verify: Callable[[Any], None] | None = None) -> Quirk[Any]:
        """Declare a switch that a ladder may set to a value of type `kind`. Read it with `call.quirk`."""
        if name in self.quirks:
            raise ValueError(f"{self.name} already has a quirk {name}.")
        self.quirks[name] = Quirk(self.name, name, kind, summary, verify)
        return self.quirks[name]

    def add(self, operation: Operation) -> None:
        for other in self.operations.values():
            if other.name == operation.name or (other.method, other.path) == (operation.method, operation.path):
                raise ValueError(f"{operation.full_name} has the name or the route of {other.full_name}.")
        for name in operation.path_names:
            if name not in operation.parameters:
                raise ValueError(f"The path of {operation.full_name} has {{{name}}}, which is not a parameter.")
        self.operations[operation.name] = operation

    def role_for(self, method: str, role: str | None) -> str:
        if role is not None and role not in self.roles:
            raise ValueError(f"{self.name} has no role {role}, only {', '.join(self.roles)}.")
        return role or self.roles[0 if method == "GET" else 1]

    def resource_of(self, model: type[Record]) -> Resource:
        return self.resources[model.__resource_name__]

    def references_to(self, target: Resource) -> Iterator[tuple[Resource, str, Ref]]:
        for resource in self.resources.values():
            for name, column in resource.columns.items():
                if column.ref and column.ref.resource == target.name:
                    yield resource, name, column.ref
