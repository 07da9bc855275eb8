"""Customs, dangerous goods and trade restrictions."""

import re
from collections import defaultdict
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.shipping.addresses import validate_address
from cle_services.apps.shipping.rating import require_packed
from cle_services.apps.shipping.records import Country, Customs, CustomsLine, Order, Percent, Shipment, app
from cle_services.kit import (
    ZERO,
    Call,
    Conflict,
    Invalid,
    Line,
    Money,
    Name,
    NonNegativeMoney,
    Record,
    Shape,
    round_money,
)

SIGNATURE_ABOVE = app.quirk("signature_above", NonNegativeMoney, "the value of goods above which a signature is needed")

_EXPORT_FILING_ABOVE = Decimal("2500.00")
_EUROPEAN_UNION = {
    *("AT", "BE", "BG", "CY", "CZ", "DE", "DK", "EE", "ES", "FI", "FR", "GR", "HR", "HU"),
    *("IE", "IT", "LT", "LU", "LV", "MT", "NL", "PL", "PT", "RO", "SE", "SI", "SK"),
}


@app.resource("restrictions")
class Restriction(Record):
    """A denied party (name), an embargo (country), or both at once. No label is sold to a recipient that matches."""

    name: Name | None = None
    country: Country | None = None
    reason: Line

    def before_save(self, call: Call, old: Self | None) -> None:
        if not (_words(self.name) or self.country):
            raise Invalid("This would restrict everyone.", fix="Give name, country or both.")


@app.resource("tariffs", unique=["country", "hs_prefix"])
class Tariff(Record):
    """A country's import duty and tax on goods whose HS code starts with hs_prefix. The longest prefix wins."""

    country: Country
    hs_prefix: Annotated[str, Field(pattern=r"^[0-9]{0,10}$")] = ""
    duty_percent: Percent
    tax_percent: Percent


class Duties(Shape):
    goods: Money
    duty: Money
    tax: Money
    paid_by: Literal["sender", "recipient"]


app.offer(Restriction).list(filters=["country"], search=["name"]).create("name", "country", "reason").delete(
    role="admin"
)
app.offer(Tariff).list(filters=["country"]).create("country", "hs_prefix", "duty_percent", "tax_percent").update(
    "duty_percent", "tax_percent"
)


@app.operation("GET /screenings")
def screen_party(call: Call, name: Name, country: Country) -> list[Restriction]:
    """Screen a recipient against denied parties and embargoes. A name matches if it has all of a listed one's words."""
    listed = call.find(Restriction)
    return [entry for entry in listed if entry.country in (None, country) and _words(entry.name) <= _words(name)]


@app.operation("POST /shipments/{shipment}/customs")
def declare_customs(
    call: Call,
    shipment: Shipment,
    reason: Literal["sale", "gift", "sample", "repair", "return"] = "sale",
    incoterm: Literal["DAP", "DDP"] = "DAP",
    export_reference: Name | None = None,
) -> Shipment:
    """Make the customs declaration of a packed international shipment, from its products' HS codes, origins and values.

    Under DDP the sender pays the duties, under DAP the recipient. Goods worth more than 2500.00 under one HS code need
    the export_reference of an export filing.
    """
    call.require_status(shipment, "draft", to="declare it")
    require_packed(call, shipment)
    if not _crosses_customs(shipment):
        raise Conflict(f"{shipment.number} crosses no customs border.", fix="Buy its label without a declaration.")
    lines, by_code = [], defaultdict[str, Decimal](Decimal)
    for product, quantity in shipment.goods(call):
        if not (product.hs_code and product.origin_country and product.value):
            raise Conflict(f"{product.sku} needs an hs_code, an origin_country and a value.", fix="Use update_product.")
        by_code[product.hs_code] += (value := product.value * quantity)
        described = product.model_dump(include={"description", "hs_code", "origin_country"})
        lines.append(CustomsLine(quantity=quantity, value=value, **described))
    if max(by_code.values()) > _EXPORT_FILING_ABOVE and not export_reference:
        raise Invalid(f"Goods under one HS code are worth over {_EXPORT_FILING_ABOVE}.", fix="Give export_reference.")
    customs = Customs(reason=reason, incoterm=incoterm, export_reference=export_reference, lines=lines)
    return call.save(shipment, customs=customs)


@app.operation("GET /shipments/{shipment}/duties")
def estimate_duties(call: Call, shipment: Shipment) -> Duties:
    """Estimate a declared shipment's landed cost: duty on the goods' value, and import tax on value plus duty."""
    customs, country = declaration_of(shipment), shipment.recipient.country
    duty = tax = ZERO
    for line in customs.lines:
        covering = [one for one in call.find(Tariff, country=country) if line.hs_code.startswith(one.hs_prefix)]
        if not covering:
            raise Conflict(f"{country} has no tariff for {line.hs_code}.", fix="Add one with create_tariff.")
        tariff = max(covering, key=lambda one: len(one.hs_prefix))
        duty += (owed := round_money(line.value * tariff.duty_percent / 100))
        tax += round_money((line.value + owed) * tariff.tax_percent / 100)
    goods = sum((line.value for line in customs.lines), ZERO)
    return Duties(goods=goods, duty=duty, tax=tax, paid_by="sender" if customs.incoterm == "DDP" else "recipient")


@app.operation("POST /shipments/{shipment}/dangerous-goods")
def declare_dangerous_goods(call: Call, shipment: Shipment, emergency_phone: Name) -> Shipment:
    """Make the shipper's declaration for a draft that holds products with a UN number, giving a 24-hour phone."""
    call.require_status(shipment, "draft", to="declare it")
    if not shipment.un_numbers(call):
        raise Conflict(f"{shipment.number} holds no dangerous goods.", fix="Pack it first, or declare nothing.")
    return call.save(shipment, emergency_phone=emergency_phone)


@app.operation("GET /shipments/{shipment}/blockers")
def check_shipment(call: Call, shipment: Shipment) -> list[str]:
    """List all that keeps a draft from getting a label: packing, holds, address, screening, declarations, insurance."""
    call.require_status(shipment, "draft", to="buy it a label")
    recipient, value, threshold = shipment.recipient, shipment.goods_value(call), call.quirk(SIGNATURE_ABOVE)
    abroad = _crosses_customs(shipment)
    faults = {
        "it has no parcels (pack_parcel)": not shipment.parcels(call),
        "its order is on hold (release_order)": shipment.order and call.get(Order, shipment.order).status == "on_hold",
        "it needs a customs declaration (declare_customs)": abroad and not shipment.customs,
        "customs needs the recipient's phone (update_shipment)": abroad and not recipient.phone,
        "it needs a dangerous goods declaration (declare_dangerous_goods)": shipment.un_numbers(call)
        and not shipment.emergency_phone,
        f"insured_value is above the goods' value of {round_money(value)}": shipment.insured_value > value,
        f"goods worth over {threshold} need signature_required (update_shipment)": threshold is not None
        and value > threshold
        and not shipment.signature_required,
    }
    hits = screen_party(call, recipient.name, recipient.country)
    return [
        *(f"the recipient is restricted: {hit.reason}" for hit in hits),
        *validate_address(call, recipient).problems,
        *(fault for fault, applies in faults.items() if applies),
    ]


def declaration_of(shipment: Shipment) -> Customs:
    if shipment.customs is None:
        raise Conflict(f"{shipment.number} has no customs declaration.", fix="Use declare_customs.")
    return shipment.customs


def _crosses_customs(shipment: Shipment) -> bool:
    ends = {shipment.sender.country, shipment.recipient.country}
    return len(ends) > 1 and not ends <= _EUROPEAN_UNION


def _words(name: str | None) -> set[str]:
    return set(re.findall(r"\w+", (name or "").casefold()))
