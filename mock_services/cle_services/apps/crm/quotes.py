"""The price list, and quotes with their discount approval."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.crm.records import Deal, Percent, app
from cle_services.kit import (
    Call,
    Conflict,
    Day,
    Email,
    Forbidden,
    Invalid,
    Line,
    Money,
    Name,
    NonNegativeMoney,
    PositiveQuantity,
    Record,
    Ref,
    Shape,
    round_money,
)

DISCOUNT_LIMIT = app.quirk("discount_limit", Percent, "the largest discount that needs no approval, in place of 15")
USUAL_DISCOUNT_LIMIT = Decimal(15)

_OPEN = ("draft", "in_review", "approved", "sent")


@app.resource("products", key="sku")
class Product(Record):
    """An item of the price list. A new price changes no existing quote. An inactive product cannot be quoted."""

    sku: Name
    name: Line
    list_price: NonNegativeMoney
    active: bool = True


class Item(Shape):
    product: Name = Field(description="The product's sku.")
    quantity: PositiveQuantity
    discount_percent: Percent = Decimal(0)


class PricedItem(Item):
    list_price: Money
    amount: Money


Items = Annotated[list[Item], Field(min_length=1, max_length=100)]


@app.resource(
    "quotes",
    key="number",
    moves={
        "draft": ["in_review", "sent", "withdrawn"],
        "in_review": ["approved", "draft", "withdrawn"],
        "approved": ["sent", "withdrawn"],
        "sent": ["accepted", "declined", "withdrawn"],
    },
)
class Quote(Record):
    """A priced offer on a deal, with a number such as Q-12."""

    number: str
    deal: Annotated[int, Ref("deals")]
    items: list[PricedItem]
    total: Money
    valid_until: Day
    status: Literal["draft", "in_review", "approved", "sent", "accepted", "declined", "withdrawn"] = "draft"
    requested_by: Email | None = None
    approved_by: Email | None = None
    note: Line | None = Field(default=None, description="The reason given with the latest request or refusal.")
    replaces: Annotated[str | None, Ref("quotes")] = None


products = app.offer(Product).list(filters=["active"], search=["sku", "name"], sort=["sku", "list_price"])
products.create("sku", "name", "list_price", role="admin").update("name", "list_price", "active", role="admin")
app.offer(Quote).list(filters=["deal", "status", "total", "valid_until"], sort=["id", "total"]).get()


def withdraw_open_quotes(call: Call, deal: int) -> None:
    for quote in call.find(Quote, deal=deal):
        if quote.status in _OPEN:
            call.move(quote, "withdrawn")


def _priced(call: Call, item: Item) -> PricedItem:
    product = call.get(Product, item.product)
    if not product.active:
        raise Conflict(f"{product.sku} is no longer sold.", fix="Quote an active product.")
    amount = round_money(product.list_price * item.quantity * (1 - item.discount_percent / 100))
    fields = item.model_dump(exclude={"product"})
    return PricedItem(**fields, product=product.sku, list_price=product.list_price, amount=amount)


def _require_valid(call: Call, quote: Quote) -> None:
    if quote.valid_until < call.now.date():
        raise Conflict(f"{quote.number} expired on {quote.valid_until}.", fix="Use revise_quote to make a new one.")


@app.operation("POST /deals/{deal}/quotes")
def create_quote(call: Call, deal: Deal, items: Items, valid_until: Day) -> Quote:
    """Draft a quote on an open deal at today's list prices."""
    call.require_status(deal, "open", to="quote it")
    if valid_until < call.now.date():
        raise Invalid("valid_until has passed.", fix="Give today or a later day.")
    priced = [_priced(call, item) for item in items]
    number, total = f"Q-{call.next_number('quote')}", round_money(sum(item.amount for item in priced))
    return call.save(Quote(number=number, deal=deal.id, items=priced, total=total, valid_until=valid_until))


@app.operation("POST /quotes/{quote}/revise")
def revise_quote(call: Call, quote: Quote, valid_until: Day, items: Items | None = None) -> Quote:
    """Withdraw a quote and draft its replacement at today's list prices, with the same items or new ones."""
    call.require_status(quote, *_OPEN, "declined", to="revise it")
    if quote.status in _OPEN:
        call.move(quote, "withdrawn")
    same = [Item(product=i.product, quantity=i.quantity, discount_percent=i.discount_percent) for i in quote.items]
    return call.save(create_quote(call, call.get(Deal, quote.deal), items or same, valid_until), replaces=quote.number)


@app.operation("POST /quotes/{quote}/request-approval")
def request_quote_approval(call: Call, quote: Quote, justification: Line) -> Quote:
    """Ask for the discounts of a draft quote to be approved."""
    return call.move(quote, "in_review", requested_by=call.actor, note=justification)


@app.operation("POST /quotes/{quote}/approve", role="admin")
def approve_quote(call: Call, quote: Quote) -> Quote:
    """Approve the discounts of a quote that someone else drafted and put up for review."""
    if call.actor in (quote.created_by, quote.requested_by):
        raise Forbidden("You cannot approve your own quote.", fix="Ask another admin.")
    return call.move(quote, "approved", approved_by=call.actor)


@app.operation("POST /quotes/{quote}/reject", role="admin")
def reject_quote(call: Call, quote: Quote, reason: Line) -> Quote:
    """Refuse the discounts of a quote in review, which makes it a draft again."""
    return call.move(quote, "draft", note=reason)


@app.operation("POST /quotes/{quote}/send")
def send_quote(call: Call, quote: Quote) -> Quote:
    """Send a quote to the customer. A discount of over 15% on any item must have been approved."""
    call.move(quote, "sent")
    _require_valid(call, quote)
    own_limit = call.quirk(DISCOUNT_LIMIT)
    limit = USUAL_DISCOUNT_LIMIT if own_limit is None else own_limit
    if not quote.approved_by and any(item.discount_percent > limit for item in quote.items):
        raise Conflict(
            f"A discount of over {limit}% needs approval.",
            fix="Use request_quote_approval, or lower the discount with revise_quote.",
            code=None if own_limit is None else "policy",
        )
    return quote


@app.operation("POST /quotes/{quote}/accept")
def accept_quote(call: Call, quote: Quote) -> Quote:
    """Record that the customer accepted a sent, unexpired quote. It sets the deal's amount and withdraws the others."""
    call.require_status(quote, "sent", to="accept it")
    _require_valid(call, quote)
    if rival := call.first(Quote, deal=quote.deal, status="accepted"):
        raise Conflict(f"{rival.number} was accepted on this deal already.", fix="Quote more on a new deal.")
    call.move(quote, "accepted")
    withdraw_open_quotes(call, quote.deal)
    call.save(call.get(Deal, quote.deal), amount=quote.total)
    return quote


@app.operation("POST /quotes/{quote}/decline")
def decline_quote(call: Call, quote: Quote, reason: Line) -> Quote:
    """Record that the customer turned a sent quote down. The deal stays open."""
    return call.move(quote, "declined", note=reason)
