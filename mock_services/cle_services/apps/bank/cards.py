"""Company cards: an authorization holds funds, its capture books them, and a dispute may win them back."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.bank.records import Account, AccountCode, app, book
from cle_services.kit import ZERO, Call, Conflict, Email, Invalid, Line, Money, Name, PositiveMoney, Record, Ref

DISPUTE_DAYS = 120
# Tips and fuel come to more than was authorized.
CAPTURE_TOLERANCE = Decimal("1.2")

Category = Literal["travel", "meals", "software", "office", "fuel", "advertising", "cash", "other"]


@app.resource("cards", moves={"active": ["frozen", "cancelled"], "frozen": ["active", "cancelled"]})
class Card(Record):
    """A debit card on an account, with a limit for each calendar month."""

    account: AccountCode
    holder: Email
    monthly_limit: PositiveMoney
    blocked_categories: Annotated[list[Category], Field(max_length=8)] = []
    status: Literal["active", "frozen", "cancelled"] = "active"
    replaces: Annotated[int | None, Ref("cards")] = None


@app.resource(
    "card_charges",
    moves={"authorized": ["captured", "released"], "captured": ["disputed"], "disputed": ["refunded", "upheld"]},
)
class CardCharge(Record):
    """A purchase with a card, or a declined attempt. `upheld` means that a dispute was lost and the charge stands."""

    card: Annotated[int, Ref("cards")]
    merchant: Name
    category: Category
    amount: Money
    status: Literal["authorized", "declined", "released", "captured", "disputed", "refunded", "upheld"]
    status_note: Line | None = None
    transaction: Annotated[int | None, Ref("transactions")] = None


cards = app.offer(Card).list(filters=["account", "holder", "status"])
cards.create("account", "holder", "monthly_limit", "blocked_categories", role="admin")
cards.update("monthly_limit", "blocked_categories", role="admin")
app.offer(CardCharge).list(filters=["card", "status", "category", "amount", "created_at"], search=["merchant"])


def spending(call: Call, card: Card, month: str) -> list[CardCharge]:
    """The charges that count against a month's limit, with those of the cards that this one replaced."""
    earlier = spending(call, call.get(Card, card.replaces), month) if card.replaces else []
    charges = [c for c in call.find(CardCharge, card=card.id) if c.status not in ("declined", "released", "refunded")]
    return earlier + [charge for charge in charges if f"{charge.created_at:%Y-%m}" == month]


def _hold(call: Call, card: int, amount: Decimal) -> Account:
    account = call.get(Account, call.get(Card, card).account)
    return call.save(account, held=account.held + amount)


@app.operation("POST /cards/{card}/freeze")
def freeze_card(call: Call, card: Card) -> Card:
    """Make a card decline new purchases until it is unfrozen. What was authorized can still be captured."""
    return call.move(card, "frozen")


@app.operation("POST /cards/{card}/unfreeze")
def unfreeze_card(call: Call, card: Card) -> Card:
    """Let a frozen card be used again."""
    return call.move(card, "active")


@app.operation("POST /cards/{card}/cancel")
def cancel_card(call: Call, card: Card, replace: bool = False) -> Card:
    """Cancel a card for good. With `replace`, it returns a new one with what was left of the monthly limit."""
    call.move(card, "cancelled")
    if not replace:
        return card
    successor = Card(account=card.account, holder=card.holder, monthly_limit=card.monthly_limit, replaces=card.id)
    return call.save(successor, blocked_categories=card.blocked_categories)


@app.operation("POST /cards/{card}/authorize", role="admin")
def authorize_card_charge(
    call: Call, card: Card, merchant: Name, category: Category, amount: PositiveMoney
) -> CardCharge:
    """As a merchant, try a purchase. It holds the amount, or is recorded as declined with the reason."""
    account = call.get(Account, card.account)
    spent = sum((charge.amount for charge in spending(call, card, f"{call.now:%Y-%m}")), ZERO)
    obstacles = {
        f"card {card.status}": card.status != "active",
        f"account {account.status}": account.status != "active",
        "category blocked": category in card.blocked_categories,
        "over the monthly limit": spent + amount > card.monthly_limit,
        "insufficient funds": amount > account.available,
    }
    reason = next((reason for reason, holds in obstacles.items() if holds), None)
    if reason is None:
        _hold(call, card.id, amount)
    charge = CardCharge(
        card=card.id, merchant=merchant, category=category, amount=amount, status="declined" if reason else "authorized"
    )
    return call.save(charge, status_note=reason)


@app.operation("POST /card-charges/{card_charge}/capture", role="admin")
def capture_card_charge(call: Call, card_charge: CardCharge, amount: PositiveMoney | None = None) -> CardCharge:
    """As a merchant, collect an authorized charge: by default its amount, and at most 20% more."""
    call.require_status(card_charge, "authorized", to="capture it")
    amount = amount or card_charge.amount
    if amount > card_charge.amount * CAPTURE_TOLERANCE:
        raise Invalid(f"{amount} is over 20% more than was authorized.", fix="Authorize the rest as a new charge.")
    account = _hold(call, card_charge.card, -card_charge.amount)
    booked = book(call, account.code, "card", -amount, card_charge.merchant, f"Card {card_charge.card}")
    return call.move(card_charge, "captured", amount=amount, transaction=booked.id)


@app.operation("POST /card-charges/{card_charge}/release", role="admin")
def release_card_hold(call: Call, card_charge: CardCharge) -> CardCharge:
    """As a merchant, give up an authorization, which frees the funds that it held."""
    call.move(card_charge, "released")
    _hold(call, card_charge.card, -card_charge.amount)
    return card_charge


@app.operation("POST /card-charges/{card_charge}/dispute")
def dispute_card_charge(
    call: Call, card_charge: CardCharge, reason: Literal["fraud", "duplicate", "not_received", "wrong_amount"]
) -> CardCharge:
    """Ask for a chargeback of a captured card charge, within 120 days. The reason fraud also freezes the card."""
    call.move(card_charge, "disputed", status_note=reason)
    if (call.now - card_charge.created_at).days > DISPUTE_DAYS:
        raise Conflict(f"The charge is over {DISPUTE_DAYS} days old.", fix="Take it up with the merchant.")
    if reason == "fraud" and (card := call.get(Card, card_charge.card)).status == "active":
        call.move(card, "frozen")
    return card_charge


@app.operation("POST /card-charges/{card_charge}/decide", role="admin")
def decide_card_dispute(call: Call, card_charge: CardCharge, refund: bool) -> CardCharge:
    """As the bank, end a card dispute: credit the charge back, or uphold it."""
    call.move(card_charge, "refunded" if refund else "upheld")
    if refund:
        account = call.get(Card, card_charge.card).account
        book(
            call, account, "refund", card_charge.amount, card_charge.merchant, f"Chargeback of charge {card_charge.id}"
        )
    return card_charge
