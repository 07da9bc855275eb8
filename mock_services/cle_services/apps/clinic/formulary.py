"""The drugs that can be prescribed, and how they interact. A ladder supplies all of this: none is built in."""

from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.clinic.records import app
from cle_services.kit import Code, Line, Name, PositiveQuantity, Record


@app.resource("drugs", key="code")
class Drug(Record):
    """A drug in the formulary. Its doses and limits are all in its unit."""

    code: Code
    name: Name
    substances: Annotated[list[Name], Field(max_length=20)] = Field(
        default=[], description="Its ingredients and classes. Allergies and interactions match these, and its name."
    )
    unit: Name = "mg"
    max_daily_dose: PositiveQuantity | None = None
    max_daily_dose_per_kg: PositiveQuantity | None = None
    controlled: bool = False

    @property
    def names(self) -> list[str]:
        return [name.casefold() for name in (self.name, *self.substances)]


@app.resource("interactions", unique=["first", "second"])
class Interaction(Record):
    """Two substances that act on each other. Contraindicated blocks a prescription; major needs an override."""

    first: Name
    second: Name
    severity: Literal["minor", "major", "contraindicated"]
    effect: Line

    def is_between(self, one: Drug, other: Drug) -> bool:
        pairs = [(one, other), (other, one)]
        return any(self.first.casefold() in a.names and self.second.casefold() in b.names for a, b in pairs)


_FACTS = ("name", "substances", "max_daily_dose", "max_daily_dose_per_kg", "controlled")

app.offer(Drug).list(filters=["controlled", "substances"], search=["code", "name", "substances"]).create(
    "code", "unit", *_FACTS, role="admin"
).update(*_FACTS, role="admin")
app.offer(Interaction).list(filters=["severity"], search=["first", "second"]).create(
    "first", "second", "severity", "effect", role="admin"
)
