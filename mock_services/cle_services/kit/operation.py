"""One thing that an app can do. REST, OpenAPI and MCP are all derived from this."""

import inspect
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, TypeGuard, get_origin, get_type_hints

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError, create_model

from cle_services.kit.errors import Invalid, describe_problems, did_you_mean
from cle_services.kit.fields import require_storable
from cle_services.kit.records import Record, Shape
from cle_services.kit.resource import bare_type

# Each argument's annotation and default, as pydantic's create_model takes them.
Parameters = dict[str, tuple[Any, Any]]

EXPECTED_VERSION = "expected_version"


def omissible(description: str | None = None) -> Any:
    """The default of an argument that may be left out, though it may not be null."""
    return Field(default_factory=lambda: None, description=description)


def is_record(annotation: Any) -> TypeGuard[type[Record]]:
    return isinstance(annotation, type) and issubclass(annotation, Record)


def signature_of(function: Callable[..., Any]) -> tuple[Parameters, Any]:
    hints = get_type_hints(function, include_extras=True)
    _call, *arguments = inspect.signature(function).parameters.values()
    return {a.name: (hints[a.name], ... if a.default is a.empty else a.default) for a in arguments}, hints["return"]


@dataclass(frozen=True)
class Operation:
    app_name: str
    name: str
    method: str
    path: str
    description: str
    parameters: Parameters
    returns: Any
    handler: Callable[..., Any]
    role: str
    is_standard: bool = False

    @property
    def full_name(self) -> str:
        return f"{self.app_name}.{self.name}"

    @property
    def full_path(self) -> str:
        return f"/{self.app_name}{self.path}"

    @property
    def summary(self) -> str:
        return " ".join(self.description.partition("\n\n")[0].split())

    @property
    def writes(self) -> bool:
        return self.method != "GET"

    @property
    def has_body(self) -> bool:
        return self.method not in ("GET", "DELETE")

    @cached_property
    def path_names(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)

    @cached_property
    def record_parameters(self) -> dict[str, type[Record]]:
        """Arguments that the caller gives as a key, and the handler gets as the record."""
        bare = {name: bare_type(annotation) for name, (annotation, _) in self.parameters.items()}
        return {name: model for name, model in bare.items() if is_record(model)}

    @cached_property
    def subject(self) -> str | None:
        """The record in the path that a write acts on, and whose version the caller may insist on."""
        records = [name for name in self.path_names if name in self.record_parameters]
        return records[-1] if records and self.writes else None

    @cached_property
    def arguments_model(self) -> type[BaseModel]:
        fields: dict[str, Any] = dict(self.parameters)
        for name, model in self.record_parameters.items():
            key = Annotated[str, BeforeValidator(_id_as_text), Field(description=f"The {model.__name__}'s key or id.")]
            fields[name] = (key, ... if fields[name][1] is ... else omissible())
        if self.subject:
            fields[EXPECTED_VERSION] = (int, omissible(f"Refuse the call unless the {self.subject} has this version."))
        return create_model(self.name, __base__=Shape, **fields)

    @cached_property
    def reply_adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.returns)

    def parse(self, arguments: Mapping[str, Any]) -> BaseModel:
        require_storable(arguments)
        known = self.arguments_model.model_fields
        for name in arguments:
            if name not in known:
                raise Invalid(
                    f"{self.full_name} has no argument {name}.",
                    fix=f"{did_you_mean(name, known)}It takes: {', '.join(known) or 'no arguments'}.",
                )
        if not self.has_body:
            arguments = {name: self._as_declared(name, value) for name, value in arguments.items()}
        try:
            # A query string has only text, so only a body can be held to JSON's types.
            parsed = self.arguments_model.model_validate_json(json.dumps(arguments), strict=self.has_body)
        except ValidationError as error:
            raise Invalid(
                describe_problems(error),
                fix=f"Mend these arguments and call again. GET /operations/{self.full_name} describes them.",
            ) from None
        # Text may just have become a number.
        require_storable(dict(parsed))
        return parsed

    def _as_declared(self, name: str, value: object) -> object:
        """A query string cannot tell one value from a list of one."""
        is_list = get_origin(bare_type(self.arguments_model.model_fields[name].annotation)) in (list, Sequence)
        return [value] if is_list and not isinstance(value, list | None) else value


def _id_as_text(value: object) -> object:
    return str(value) if type(value) is int else value
