"""Supplier invoices and the three-way match."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.inventory.orders import OrderNumber, PurchaseOrder
from cle_services.apps.inventory.records import ItemQuantity, Supplier, SupplierCode, app
from cle_services.kit import (
    Call,
    Conflict,
    Day,
    Invalid,
    Line,
    Name,
    NonNegativeMoney,
    NonNegativeQuantity,
    Record,
    Shape,
    round_money,
    round_quantity,
)

PRICE_TOLERANCE = app.quirk("price_tolerance", NonNegativeQuantity, "the percent that an invoice's price may be off")


class Charge(ItemQuantity):
    unit_price: NonNegativeMoney


class Mismatch(Shape):
    item: str
    kind: Literal["quantity", "price"]
    detail: str


@app.resource(
    "invoices",
    key="number",
    moves={"entered": ["approved", "void"], "approved": ["paid", "void"]},
    indexes=["due_on"],
)
class Invoice(Record):
    """A supplier's bill for one purchase order. Its number, such as INV-3, is ours; reference is the supplier's."""

    number: str
    supplier: SupplierCode
    purchase_order: OrderNumber
    reference: Name
    invoice_date: Day
    due_on: Day
    lines: list[Charge]
    total: NonNegativeMoney
    status: Literal["entered", "approved", "paid", "void"] = "entered"
    approved_by: str | None = None
    variance_reason: Line | None = None
    payment_reference: Name | None = None
    void_reason: Line | None = None


app.offer(Invoice).list(
    filters=["supplier", "purchase_order", "status", "due_on", "total"],
    search=["number", "reference"],
    sort=["id", "due_on", "total"],
).get()


@app.operation("POST /invoices")
def enter_invoice(
    call: Call,
    purchase_order: PurchaseOrder,
    reference: Name,
    invoice_date: Day,
    lines: Annotated[list[Charge], Field(min_length=1, max_length=100)],
) -> Invoice:
    """Record a supplier's invoice as it was billed. A reference that the supplier has used already is refused."""
    call.require_status(purchase_order, "sent", "received", "closed", to="invoice it")
    supplier = call.get(Supplier, purchase_order.supplier)
    for other in call.find(Invoice, supplier=supplier.code):
        if other.status != "void" and other.reference.casefold() == reference.casefold():
            raise Conflict(f"This is a duplicate of {other.number}.", fix="Do not enter it.", code="already_exists")
    for charge in lines:
        charge.item = purchase_order.line_for(call, charge.item).item
    if len({charge.item for charge in lines}) < len(lines):
        raise Invalid("An item is on two lines.", fix="Give one line for each item.")
    invoice = Invoice(
        number=f"INV-{call.next_number('invoice')}",
        supplier=supplier.code,
        purchase_order=purchase_order.number,
        reference=reference,
        invoice_date=invoice_date,
        due_on=invoice_date + timedelta(days=supplier.payment_days),
        lines=lines,
        total=round_money(sum(round_money(charge.quantity * charge.unit_price) for charge in lines)),
    )
    return call.save(invoice)


@app.operation("GET /invoices/{invoice}/match")
def match_invoice(call: Call, invoice: Invoice) -> list[Mismatch]:
    """Three-way match an entered invoice against its purchase order and goods receipts. No mismatches is a match."""
    call.require_status(invoice, "entered", to="match it")
    order, found = call.get(PurchaseOrder, invoice.purchase_order), []
    for charge in invoice.lines:
        line = order.line_for(call, charge.item)
        if charge.quantity > (billable := round_quantity(line.received - line.invoiced)):
            detail = f"billed {charge.quantity}, but {billable} is received and not yet invoiced"
            found.append(Mismatch(item=line.item, kind="quantity", detail=detail))
        if abs(charge.unit_price - line.unit_price) * 100 > line.unit_price * (call.quirk(PRICE_TOLERANCE) or 0):
            detail = f"billed at {charge.unit_price}, but ordered at {line.unit_price}"
            found.append(Mismatch(item=line.item, kind="price", detail=detail))
    return found


@app.operation("POST /invoices/{invoice}/approve")
def approve_invoice(call: Call, invoice: Invoice, variance_reason: Line | None = None) -> Invoice:
    """Approve a supplier invoice for payment. It must match its order and receipts.

    An admin may accept a different price by giving variance_reason. Nobody can accept goods that have not arrived.
    """
    if variance_reason:
        call.require_role("admin", "accept a price variance")
    blocking = [found for found in match_invoice(call, invoice) if found.kind == "quantity" or not variance_reason]
    if blocking:
        raise Conflict(
            f"{invoice.number} does not match: {'; '.join(f'{found.item} {found.detail}' for found in blocking)}.",
            fix="Receive the goods, have an admin accept the price, or void the invoice and ask for a corrected one.",
        )
    _count_as_invoiced(call, invoice, 1)
    return call.move(invoice, "approved", approved_by=call.actor, variance_reason=variance_reason)


@app.operation("POST /invoices/{invoice}/pay")
def pay_invoice(call: Call, invoice: Invoice, payment_reference: Name) -> Invoice:
    """Record the payment in full of an approved supplier invoice. A supplier on hold cannot be paid."""
    call.require_status(call.get(Supplier, invoice.supplier), "active", to="pay it")
    return call.move(invoice, "paid", payment_reference=payment_reference)


@app.operation("POST /invoices/{invoice}/void")
def void_invoice(call: Call, invoice: Invoice, reason: Line) -> Invoice:
    """Void an unpaid supplier invoice, which frees its quantities and its reference for a corrected one."""
    if invoice.status == "approved":
        _count_as_invoiced(call, invoice, -1)
    return call.move(invoice, "void", void_reason=reason)


def _count_as_invoiced(call: Call, invoice: Invoice, sign: int) -> None:
    order = call.get(PurchaseOrder, invoice.purchase_order)
    for charge in invoice.lines:
        line = order.line_for(call, charge.item)
        call.save(line, invoiced=line.invoiced + sign * charge.quantity)
