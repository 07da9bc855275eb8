"""Who may be paid: checked bank details, a second person's verification, and sanctions screening."""

import re
from difflib import SequenceMatcher
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.bank.records import app
from cle_services.kit import (
    Call,
    Conflict,
    Currency,
    Email,
    Forbidden,
    Invalid,
    Line,
    Name,
    Record,
    Shape,
    Timestamp,
)

HIT_PERCENT = 85

Iban = Annotated[str, Field(pattern=r"^[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}$", examples=["GB82WEST12345698765432"])]
RoutingNumber = Annotated[str, Field(pattern=r"^[0-9]{9}$", examples=["123456780"])]
AccountNumber = Annotated[str, Field(pattern=r"^[0-9]{4,17}$")]


class BankDetails(Shape):
    """Either an IBAN, without spaces, or a US routing number with an account number."""

    iban: Iban | None = None
    routing_number: RoutingNumber | None = None
    account_number: AccountNumber | None = None

    def require_valid(self) -> None:
        if self.iban and not (self.routing_number or self.account_number):
            is_right = int("".join(str(int(sign, 36)) for sign in self.iban[4:] + self.iban[:4])) % 97 == 1
        elif self.routing_number and self.account_number and not self.iban:
            is_right = (
                sum(int(digit) * weight for digit, weight in zip(self.routing_number, (3, 7, 1) * 3, strict=True)) % 10
                == 0
            )
        else:
            raise Invalid(
                "The bank details are incomplete or mixed.", fix="Give iban, or routing_number and account_number."
            )
        if not is_right:
            raise Invalid(
                f"The check digits of {self.iban or self.routing_number} are wrong.",
                fix="Copy it again from its source.",
            )


@app.resource(
    "payees",
    moves={"unverified": ["verified", "blocked"], "verified": ["unverified", "blocked"], "blocked": ["unverified"]},
)
class Payee(Record):
    """Someone to be paid. Only a verified payee is paid, and a change of bank details undoes the verification."""

    name: Name
    currency: Currency = "USD"
    details: BankDetails
    email: Email | None = None
    status: Literal["unverified", "verified", "blocked"] = "unverified"
    status_note: Line | None = None
    details_entered_by: str = ""
    details_entered_at: Timestamp | None = None
    verified_by: Email | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        if old is None or old.details != self.details:
            self.details.require_valid()
            self.details_entered_by, self.details_entered_at = call.actor, call.now
            for twin in call.find(Payee, currency=self.currency):
                if twin.details == self.details:
                    raise Conflict(
                        f"Payee {twin.id}, {twin.name}, has these details.",
                        fix="Use that payee.",
                        code="already_exists",
                    )

    def require_payable(self, call: Call) -> None:
        call.require_status(self, "verified", to="pay them")
        if hits := screen_name(call, self.name):
            raise Conflict(
                f"{self.name} matches {hits[0].name} on the watchlist.", fix="Do not pay them.", code="sanctions"
            )


@app.resource("watchlist_entries")
class WatchlistEntry(Record):
    """A sanctioned name. A payee whose name is much like it is neither verified nor paid."""

    name: Name
    reason: Line


app.offer(Payee).list(filters=["status", "currency"], search=["name", "details"]).get().create(
    "name", "currency", "details", "email"
).update("email")
app.offer(WatchlistEntry).list(search=["name"]).create("name", "reason", role="admin").delete(role="admin")


class Hit(Shape):
    name: str
    reason: str
    similarity_percent: int


def _comparable(name: str) -> str:
    return " ".join(sorted(re.findall(r"\w+", name.casefold())))


@app.operation("GET /screening")
def screen_name(call: Call, name: Name) -> list[Hit]:
    """Screen a name against the sanctions watchlist. A hit is 85% alike, whatever the case and the order of words."""
    hits = []
    for entry in call.find(WatchlistEntry):
        percent = round(100 * SequenceMatcher(None, _comparable(name), _comparable(entry.name)).ratio())
        if percent >= HIT_PERCENT:
            hits.append(Hit(name=entry.name, reason=entry.reason, similarity_percent=percent))
    return hits


@app.operation("POST /payees/{payee}/verify")
def verify_payee(call: Call, payee: Payee, evidence: Line) -> Payee:
    """Confirm a payee's bank details, as after a call to a known number. Whoever entered them may not."""
    if call.actor == payee.details_entered_by:
        raise Forbidden("You entered these details, so a second person must verify them.", fix="Ask a colleague.")
    call.move(payee, "verified", verified_by=call.actor, status_note=evidence).require_payable(call)
    return payee


@app.operation("POST /payees/{payee}/block")
def block_payee(call: Call, payee: Payee, reason: Line) -> Payee:
    """Stop all payments to a payee that have not yet been sent. Only an admin can undo it."""
    return call.move(payee, "blocked", status_note=reason, verified_by=None)


@app.operation("POST /payees/{payee}/unblock", role="admin")
def unblock_payee(call: Call, payee: Payee) -> Payee:
    """Lift a payee's block. They must then be verified again."""
    call.require_status(payee, "blocked", to="unblock them")
    return call.move(payee, "unverified", status_note=None)
