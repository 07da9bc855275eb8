"""The base classes of an app's data."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, ClassVar, Self

from pydantic import BaseModel, ConfigDict

from cle_services.kit.dates import Timestamp

if TYPE_CHECKING:
    from cle_services.kit.call import Call

_NOT_YET_STORED = datetime(1970, 1, 1, tzinfo=UTC)


class Shape(BaseModel):
    """A structured argument, field or reply. Unknown keys are refused."""

    # Building validators on first use keeps an app cheap to load.
    model_config = ConfigDict(extra="forbid", defer_build=True, json_schema_serialization_defaults_required=True)


class Record(Shape):
    """A row of a resource. The kit fills in the fields below; subclasses put their rules in the hooks."""

    __resource_name__: ClassVar[str]

    id: int = 0
    version: int = 0
    created_by: str = ""
    created_at: Timestamp = _NOT_YET_STORED
    updated_at: Timestamp = _NOT_YET_STORED

    def is_visible(self, call: Call) -> bool:
        """Whether the caller may name this record or see it in a standard list. Rules still find a hidden one."""
        return True

    def before_save(self, call: Call, old: Self | None) -> None:
        """Refuse the change or derive fields, whichever operation makes it. `old` is None for a new record."""

    def after_save(self, call: Call, old: Self | None) -> None:
        """Update other records. Not called if nothing changed."""

    def before_delete(self, call: Call) -> None:
        """Refuse the deletion or update other records."""


class Owned(Record):
    """A record that exists only for the person who saved it. Its key and unique fields are unique per person."""

    owner: str = ""


@dataclass(frozen=True)
class Ref:
    """Marks a field that holds the key (or else the id) of another record: `Annotated[str, Ref("projects")]`.

    The target must exist, and cannot be deleted while it is referred to, unless `cascade` deletes this record too.
    """

    resource: str
    cascade: bool = False
