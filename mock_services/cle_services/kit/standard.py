"""The plain list, get, create, update and delete operations of a resource."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from cle_services.kit.call import Call
from cle_services.kit.listing import Listing
from cle_services.kit.operation import Operation, Parameters, omissible
from cle_services.kit.paging import Page
from cle_services.kit.records import Record
from cle_services.kit.resource import Resource
from cle_services.kit.statuses import describe_moves

if TYPE_CHECKING:
    from cle_services.kit.app import App


class StandardOperations:
    """Each method adds one operation and returns self, so that an app offers just those that people would call."""

    def __init__(self, app: App, resource: Resource) -> None:
        self._app, self._resource = app, resource
        self._collection = f"/{resource.name}"
        self._item = f"/{resource.name}/{{{resource.singular}}}"
        self._subject: Parameters = {resource.singular: (resource.model, ...)}
        self._parents: dict[str, Resource] = {}
        if resource.parent:
            ref = resource.columns[resource.parent].ref
            if ref is None:
                raise ValueError(f"The parent of {resource.name}, {resource.parent}, must be a Ref field.")
            self._parents[resource.parent] = app.resources[ref.resource]
            self._collection = f"/{ref.resource}/{{{resource.parent}}}{self._collection}"

    def list(
        self,
        *,
        filters: Sequence[str] = (),
        search: Sequence[str] = (),
        sort: Sequence[str] = ("id",),
        role: str | None = None,
    ) -> StandardOperations:
        """The first of `sort` is the default order, and may start with a minus."""
        resource = self._resource
        listing = Listing(resource, filters, search, sort)

        def handler(call: Call, /, **arguments: Any) -> Page[Any]:
            return listing.page(call, arguments, within=self._parent_keys(arguments))

        verb = "List or search" if search else "List"
        summary = f"{verb} {resource.name.replace('_', ' ')}{self._of_parent}, a page at a time."
        parameters = self._parent_parameters() | listing.parameters()
        returns = Page[resource.model]  # type: ignore[name-defined]
        return self._add(f"list_{resource.name}", "GET", self._collection, summary, parameters, handler, role, returns)

    def get(self, *, role: str | None = None) -> StandardOperations:
        name = self._resource.singular

        def handler(call: Call, /, **arguments: Record) -> Record:
            return arguments[name]

        summary = f"Read one {self._resource.noun}."
        return self._add(f"get_{name}", "GET", self._item, summary, self._subject, handler, role)

    def create(self, *fields: str, role: str | None = None) -> StandardOperations:
        resource = self._resource

        def handler(call: Call, /, **arguments: Any) -> Record:
            return call.save(resource.model(**(arguments | self._parent_keys(arguments))))

        parameters = self._parent_parameters()
        for name in fields:
            field = resource.model.model_fields[name]
            parameters[name] = (self._annotation(name), field.get_default(call_default_factory=True))
        summary = f"Create a new {resource.noun}{self._of_parent}."
        return self._add(f"create_{resource.singular}", "POST", self._collection, summary, parameters, handler, role)

    def update(self, *fields: str, role: str | None = None) -> StandardOperations:
        name = self._resource.singular
        if self._resource.key in fields:
            raise ValueError(f"The key of {self._resource.name} cannot be updated: other records refer to it.")

        def handler(call: Call, /, **arguments: Any) -> Record:
            record: Record = arguments.pop(name)
            return call.save(record, **arguments)

        parameters = self._subject | {field: (self._annotation(field), omissible()) for field in fields}
        summary = f"Edit one {self._resource.noun}. Fields that are left out keep their values."
        return self._add(f"update_{name}", "PATCH", self._item, summary, parameters, handler, role)

    def delete(self, *, role: str | None = None) -> StandardOperations:
        name = self._resource.singular

        def handler(call: Call, /, **arguments: Record) -> Record:
            return call.delete(arguments[name])

        summary = f"Delete one {self._resource.noun} for good."
        return self._add(f"delete_{name}", "DELETE", self._item, summary, self._subject, handler, role)

    @property
    def _of_parent(self) -> str:
        return "".join(f" on one {parent.noun}" for parent in self._parents.values())

    def _parent_parameters(self) -> Parameters:
        return {name: (parent.model, ...) for name, parent in self._parents.items()}

    def _parent_keys(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return {name: getattr(arguments[name], parent.key) for name, parent in self._parents.items()}

    def _annotation(self, name: str) -> Any:
        field = self._resource.model.model_fields[name]
        return Annotated[field.rebuild_annotation(), Field(description=field.description)]

    def _add(
        self,
        name: str,
        method: str,
        path: str,
        summary: str,
        parameters: Parameters,
        handler: Callable[..., Any],
        role: str | None,
        returns: Any = None,
    ) -> StandardOperations:
        app, model = self._app, self._resource.model
        rules = f"{model.__doc__ or ''} {describe_moves(self._resource)}"
        description = f"{summary}\n\n{' '.join(rules.split())}".strip()
        role = app.role_for(method, role)
        app.add(Operation(app.name, name, method, path, description, parameters, returns or model, handler, role, True))
        return self
