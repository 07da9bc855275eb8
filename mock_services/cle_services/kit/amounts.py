"""Exact numbers. A call gives one as a number or as text; replies and tables hold it as text, such as "12.50"."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated

from annotated_types import GroupedMetadata
from pydantic import AfterValidator, Field, PlainSerializer, WithJsonSchema

# Amounts stay within the 15 digits that a double holds, so SQLite can sort and compare them as REAL.
_MONEY_LIMIT = 10**13
_QUANTITY_LIMIT = 10**9

ZERO = Decimal(0)


def round_money(amount: Decimal | int) -> Decimal:
    """To whole cents, with halves away from zero as on an invoice."""
    if Decimal(amount).copy_abs() >= _MONEY_LIMIT:
        # It may be too long for two places. As a whole number, a Money field refuses it for its size alone.
        return Decimal(amount).to_integral_value()
    # Adding zero turns -0.00 into 0.00.
    return Decimal(amount).quantize(Decimal("0.01"), ROUND_HALF_UP) + 0


def round_quantity(amount: Decimal | int, places: int = 6) -> Decimal:
    """To at most six places, with halves away from zero and no trailing zeros."""
    if Decimal(amount).copy_abs() >= _QUANTITY_LIMIT:
        return Decimal(amount).to_integral_value()
    rounded = Decimal(amount).quantize(Decimal(10) ** -places, ROUND_HALF_UP) + 0
    return Decimal(f"{rounded.normalize():f}")


@dataclass(frozen=True)
class _Exact(GroupedMetadata):
    places: int
    tidy: Callable[[Decimal], Decimal]
    lt: int
    gt: int | None = None
    ge: int | None = None

    def __iter__(self) -> Iterator[object]:
        bounds = {"exclusiveMinimum": self.gt, "minimum": self.ge, "exclusiveMaximum": self.lt}
        number = {"type": "number"} | {word: bound for word, bound in bounds.items() if bound is not None}
        sign = "-?" if self.gt else ""
        text = {"type": "string", "pattern": rf"^{sign}[0-9]+(\.[0-9]{{1,{self.places}}})?$"}
        example = {"examples": [str(self.tidy(Decimal("12.5")))]}
        yield Field(decimal_places=self.places, lt=self.lt, gt=self.gt, ge=self.ge)
        yield AfterValidator(self.tidy)
        # A default is not validated, and should look like any other amount.
        yield PlainSerializer(lambda amount: str(self.tidy(amount)), return_type=str, when_used="json")
        yield WithJsonSchema({"anyOf": [text, number]} | example, mode="validation")
        yield WithJsonSchema(text | example, mode="serialization")


Money = Annotated[Decimal, _Exact(2, round_money, _MONEY_LIMIT, gt=-_MONEY_LIMIT)]
NonNegativeMoney = Annotated[Decimal, _Exact(2, round_money, _MONEY_LIMIT, ge=0)]
PositiveMoney = Annotated[Decimal, _Exact(2, round_money, _MONEY_LIMIT, gt=0)]
Quantity = Annotated[Decimal, _Exact(6, round_quantity, _QUANTITY_LIMIT, gt=-_QUANTITY_LIMIT)]
NonNegativeQuantity = Annotated[Decimal, _Exact(6, round_quantity, _QUANTITY_LIMIT, ge=0)]
PositiveQuantity = Annotated[Decimal, _Exact(6, round_quantity, _QUANTITY_LIMIT, gt=0)]
Currency = Annotated[str, Field(pattern=r"^[A-Z]{3}$", examples=["USD"])]
