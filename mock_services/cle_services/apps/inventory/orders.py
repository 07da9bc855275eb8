"""Purchase orders, from draft to closed."""

from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.inventory.catalogue import price_for
from cle_services.apps.inventory.records import (
    Item,
    ItemQuantity,
    Sku,
    Supplier,
    SupplierCode,
    Warehouse,
    WarehouseCode,
    app,
)
from cle_services.kit import (
    ZERO,
    Call,
    Conflict,
    Day,
    Forbidden,
    Invalid,
    Line,
    NonNegativeMoney,
    NonNegativeQuantity,
    PositiveQuantity,
    Record,
    Ref,
    Text,
    round_money,
)

APPROVAL_LIMIT = app.quirk("approval_limit", NonNegativeMoney, "the largest order that needs no approver, for 1000.00")
_USUAL_APPROVAL_LIMIT = Decimal(1000)

OrderNumber = Annotated[str, Ref("purchase_orders")]


class Purchase(ItemQuantity):
    unit_price: NonNegativeMoney | None = Field(default=None, description="By default from the supplier's price list.")


@app.resource(
    "purchase_orders",
    key="number",
    moves={
        "draft": ["pending_approval", "approved", "cancelled"],
        "pending_approval": ["approved", "draft", "cancelled"],
        "approved": ["sent", "draft", "cancelled"],
        "sent": ["received", "closed", "cancelled"],
        "received": ["sent", "closed"],
    },
)
class PurchaseOrder(Record):
    """An order has a number such as PO-12, and changes only as a draft. It is received once all lines are in full."""

    number: str
    supplier: SupplierCode
    warehouse: WarehouseCode
    expected_on: Day | None = None
    notes: Text = ""
    total: NonNegativeMoney = ZERO
    status: Literal["draft", "pending_approval", "approved", "sent", "received", "closed", "cancelled"] = "draft"
    submitted_by: str | None = None
    approved_by: str | None = None
    status_reason: Line | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        if old is None or (old.status != self.status and self.status in ("pending_approval", "approved")):
            self.require_supplier(call)
        if old and old.warehouse != self.warehouse:
            call.require_status(old, "draft", to="change its warehouse")
        if old and (old.expected_on, old.notes) != (self.expected_on, self.notes):
            call.require_status(old, "draft", "pending_approval", "approved", "sent", to="edit it")

    def require_supplier(self, call: Call) -> None:
        call.require_status(call.get(Supplier, self.supplier), "active", to="order from it")

    def lines(self, call: Call) -> list["OrderLine"]:
        return call.find(OrderLine, purchase_order=self.number)

    def line_for(self, call: Call, sku: str) -> "OrderLine":
        line = call.first(OrderLine, purchase_order=self.number, item=sku)
        if line is None:
            ordered = ", ".join(line.item for line in self.lines(call))
            raise Invalid(f"{sku} is not on {self.number}.", fix=f"Its items are: {ordered}.")
        return line


@app.resource("order_lines", parent="purchase_order", unique=["purchase_order", "item"])
class OrderLine(Record):
    """An item on a purchase order, which has it only once. Lines change only while the order is a draft."""

    purchase_order: OrderNumber
    item: Sku
    quantity: PositiveQuantity
    unit_price: NonNegativeMoney
    received: NonNegativeQuantity = Field(default=ZERO, description="Net of returns.")
    invoiced: NonNegativeQuantity = Field(default=ZERO, description="On invoices that are approved or paid.")

    def before_save(self, call: Call, old: Self | None) -> None:
        if old is None or (old.quantity, old.unit_price) != (self.quantity, self.unit_price):
            call.require_status(call.get(PurchaseOrder, self.purchase_order), "draft", to="change its lines")
            call.require_status(call.get(Item, self.item), "active", to="buy it")

    def after_save(self, call: Call, old: Self | None) -> None:
        self._total(call, without=None)

    def before_delete(self, call: Call) -> None:
        call.require_status(call.get(PurchaseOrder, self.purchase_order), "draft", to="change its lines")
        self._total(call, without=self.id)

    def _total(self, call: Call, without: int | None) -> None:
        order = call.get(PurchaseOrder, self.purchase_order)
        kept = [line for line in order.lines(call) if line.id != without]
        call.save(order, total=sum(round_money(line.quantity * line.unit_price) for line in kept))


app.offer(PurchaseOrder).list(
    filters=["supplier", "warehouse", "status", "total", "expected_on"],
    search=["number", "notes"],
    sort=["id", "total", "expected_on"],
).get().update("warehouse", "expected_on", "notes")
app.offer(OrderLine).list().update("quantity", "unit_price").delete()


@app.operation("POST /purchase_orders")
def create_purchase_order(
    call: Call,
    supplier: Supplier,
    warehouse: Warehouse,
    lines: Annotated[list[Purchase], Field(min_length=1, max_length=100)],
    expected_on: Day | None = None,
    notes: Text = "",
) -> PurchaseOrder:
    """Draft a purchase order to a supplier, for delivery to a warehouse."""
    number = f"PO-{call.next_number('order')}"
    order = PurchaseOrder(
        number=number, supplier=supplier.code, warehouse=warehouse.code, expected_on=expected_on, notes=notes
    )
    call.save(order)
    for line in lines:
        add_order_line(call, order, call.get(Item, line.item), line.quantity, line.unit_price)
    return call.get(PurchaseOrder, number)


@app.operation("POST /purchase_orders/{purchase_order}/order_lines")
def add_order_line(
    call: Call,
    purchase_order: PurchaseOrder,
    item: Item,
    quantity: PositiveQuantity,
    unit_price: NonNegativeMoney | None = None,
) -> OrderLine:
    """Add an item to a draft purchase order, at unit_price or else at the supplier's list price for that quantity."""
    if unit_price is None:
        listed = price_for(call, purchase_order.supplier, item.sku, quantity)
        if listed is None:
            raise Invalid(
                f"{purchase_order.supplier} has no current price for {quantity} of {item.sku}.",
                fix="Give unit_price, or add one with create_price.",
            )
        unit_price = listed.unit_price
    line = OrderLine(purchase_order=purchase_order.number, item=item.sku, quantity=quantity, unit_price=unit_price)
    return call.save(line)


@app.operation("POST /purchase_orders/{purchase_order}/submit")
def submit_purchase_order(call: Call, purchase_order: PurchaseOrder) -> PurchaseOrder:
    """Submit a draft purchase order. Within the approval limit it is approved at once; above, it awaits an approver."""
    call.require_status(purchase_order, "draft", to="submit it")
    if not purchase_order.lines(call):
        raise Conflict(f"{purchase_order.number} has no lines.", fix="Use add_order_line.")
    limit = call.quirk(APPROVAL_LIMIT)
    small = purchase_order.total <= (_USUAL_APPROVAL_LIMIT if limit is None else limit)
    status = "approved" if small else "pending_approval"
    return call.move(purchase_order, status, submitted_by=call.actor, status_reason=None)


@app.operation("POST /purchase_orders/{purchase_order}/approve")
def approve_purchase_order(call: Call, purchase_order: PurchaseOrder) -> PurchaseOrder:
    """Approve a purchase order that is pending approval. Whoever drafted or submitted it may not."""
    call.require_status(purchase_order, "pending_approval", to="approve it")
    if call.actor in (purchase_order.created_by, purchase_order.submitted_by):
        raise Forbidden("You cannot approve your own order.", fix="Ask a colleague to approve it.")
    return call.move(purchase_order, "approved", approved_by=call.actor)


@app.operation("POST /purchase_orders/{purchase_order}/send-back")
def send_back_purchase_order(call: Call, purchase_order: PurchaseOrder, reason: Line) -> PurchaseOrder:
    """Reject a pending purchase order, or reopen an approved one: it becomes a draft and needs approval again."""
    return call.move(purchase_order, "draft", approved_by=None, submitted_by=None, status_reason=reason)


@app.operation("POST /purchase_orders/{purchase_order}/send")
def send_purchase_order(call: Call, purchase_order: PurchaseOrder) -> PurchaseOrder:
    """Place an approved purchase order with its supplier. With no expected_on, the longest lead time sets it."""
    call.require_status(purchase_order, "approved", to="send it")
    purchase_order.require_supplier(call)
    prices = [price_for(call, purchase_order.supplier, line.item, line.quantity) for line in purchase_order.lines(call)]
    lead = timedelta(days=max((price.lead_days for price in prices if price), default=0))
    return call.move(purchase_order, "sent", expected_on=purchase_order.expected_on or call.now.date() + lead)


@app.operation("POST /purchase_orders/{purchase_order}/cancel")
def cancel_purchase_order(call: Call, purchase_order: PurchaseOrder, reason: Line) -> PurchaseOrder:
    """Cancel a purchase order of which nothing has been received."""
    if any(line.received for line in purchase_order.lines(call)):
        raise Conflict(f"Goods have been received on {purchase_order.number}.", fix="Use close_purchase_order.")
    return call.move(purchase_order, "cancelled", status_reason=reason)


@app.operation("POST /purchase_orders/{purchase_order}/close")
def close_purchase_order(call: Call, purchase_order: PurchaseOrder, reason: Line | None = None) -> PurchaseOrder:
    """Close a purchase order to further receipts and returns. Closing it short of its quantities needs a reason."""
    if purchase_order.status == "sent" and reason is None:
        raise Invalid(f"{purchase_order.number} is not received in full.", fix="Give a reason for closing it short.")
    return call.move(purchase_order, "closed", status_reason=reason)
