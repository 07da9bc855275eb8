"""Collecting from customers who have signed a mandate."""

from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.bank.payees import BankDetails
from cle_services.apps.bank.payments import Reference
from cle_services.apps.bank.records import Account, AccountCode, app, book, business_day
from cle_services.kit import Call, Conflict, Day, Invalid, Line, Name, PositiveMoney, Record, Ref

NOTICE_DAYS = 2
REFUND_DAYS = 56


@app.resource("mandates", key="reference", moves={"active": ["revoked"]})
class Mandate(Record):
    """A customer's signed consent that we collect from their bank account into one of ours."""

    reference: Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9-]{0,34}$")]
    account: AccountCode
    debtor: Name
    details: BankDetails
    signed_on: Day
    max_amount: PositiveMoney | None = Field(default=None, description="The most for one collection.")
    status: Literal["active", "revoked"] = "active"

    def before_save(self, call: Call, old: Self | None) -> None:
        self.details.require_valid()
        if old is None and self.signed_on > call.now.date():
            raise Invalid("signed_on lies in the future.", fix="Enter the mandate once it is signed.")


@app.resource("collections", moves={"pending": ["collected", "cancelled"], "collected": ["returned"]})
class Collection(Record):
    """One direct debit under a mandate."""

    mandate: Annotated[str, Ref("mandates")]
    account: AccountCode
    amount: PositiveMoney
    reference: Reference
    due_date: Day
    status: Literal["pending", "collected", "returned", "cancelled"] = "pending"
    status_note: Line | None = None


mandates = app.offer(Mandate).list(filters=["status", "account"], search=["reference", "debtor"])
mandates.create("reference", "account", "debtor", "details", "signed_on", "max_amount")
app.offer(Collection).list(filters=["mandate", "status", "due_date"], search=["reference"])


@app.operation("POST /mandates/{mandate}/collect")
def collect_direct_debit(
    call: Call, mandate: Mandate, amount: PositiveMoney, reference: Reference, due_date: Day | None = None
) -> Collection:
    """Schedule a direct debit from a customer. It needs two business days' notice, which is the default due date."""
    call.require_status(mandate, "active", to="collect under it")
    call.require_status(call.get(Account, mandate.account), "active", "frozen", to="collect into it")
    if mandate.max_amount and amount > mandate.max_amount:
        raise Conflict(f"The mandate allows at most {mandate.max_amount}.", fix="Collect less, or get a new mandate.")
    earliest = business_day(call, call.now.date(), NOTICE_DAYS)
    if due_date and due_date < earliest:
        raise Invalid("The debtor would get too little notice.", fix=f"Give {earliest} or a later day.")
    due = business_day(call, due_date or earliest)
    return call.save(
        Collection(mandate=mandate.reference, account=mandate.account, amount=amount, reference=reference, due_date=due)
    )


@app.operation("POST /collections/{collection}/cancel")
def cancel_collection(call: Call, collection: Collection) -> Collection:
    """Withdraw a direct debit that has not yet been collected."""
    return call.move(collection, "cancelled")


@app.operation("POST /mandates/{mandate}/revoke")
def revoke_mandate(call: Call, mandate: Mandate) -> Mandate:
    """End a direct debit mandate for good, and cancel its pending collections."""
    for collection in call.find(Collection, mandate=mandate.reference, status="pending"):
        cancel_collection(call, collection)
    return call.move(mandate, "revoked")


@app.operation("POST /collections/{collection}/return", role="admin")
def return_collection(
    call: Call, collection: Collection, reason: Literal["insufficient_funds", "account_closed", "disputed"]
) -> Collection:
    """As the debtor's bank, take back a direct debit within eight weeks. A closed account also ends the mandate."""
    call.move(collection, "returned", status_note=reason)
    if (call.now.date() - collection.due_date).days > REFUND_DAYS:
        raise Conflict("The collection is over eight weeks old, and final.", fix="Refund it with a payment.")
    mandate = call.get(Mandate, collection.mandate)
    book(call, collection.account, "return", -collection.amount, mandate.debtor, f"{collection.reference} {reason}")
    if reason == "account_closed" and mandate.status == "active":
        revoke_mandate(call, mandate)
    return collection
