"""A quirk is a switch that a ladder sets and the agent has to learn from an error or an odd result."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


@dataclass(frozen=True)
class Quirk(Generic[T]):
    app_name: str
    name: str
    type: Any
    summary: str
    # Refuses a value that has the right type but could never take effect.
    verify: Callable[[T], None] | None = None

    @cached_property
    def adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self.type)

    @property
    def state_name(self) -> str:
        return f"quirk/{self.app_name}/{self.name}"
