"""The sales and purchase ledgers: who owes what, and what has been set against it."""

from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from cle_services.apps.ledger.records import (
    AccountCode,
    CostCenter,
    EntryLine,
    MaybeEntry,
    Purpose,
    account_for,
    app,
    require_free_to_use,
    signed,
    usable_account,
)
from cle_services.kit import (
    ZERO,
    Call,
    Code,
    Conflict,
    Day,
    Email,
    Invalid,
    Line,
    Money,
    Name,
    NonNegativeMoney,
    NonNegativeQuantity,
    PositiveMoney,
    PositiveQuantity,
    Record,
    Ref,
    Shape,
    round_money,
)

PartyCode = Annotated[str, Ref("parties")]
_MOVES = {"draft": ["open"], "open": ["settled", "void"], "settled": ["open"]}


@app.resource("parties", key="code")
class Party(Record):
    """A customer, a vendor or both. One on hold is neither invoiced nor paid."""

    code: Code
    name: Name
    email: Email | None = None
    terms_days: Annotated[int, Field(ge=0, le=365)] = 30
    credit_limit: NonNegativeMoney | None = Field(default=None, description="The most they may owe on open invoices.")
    on_hold: bool = False

    def require_not_held(self) -> None:
        if self.on_hold:
            raise Conflict(
                f"{self.code} is on hold.", fix="Clear on_hold with update_party once the matter is settled."
            )


@app.resource("tax_rates", key="code")
class TaxRate(Record):
    """A rate of sales tax or VAT. It never changes: a new rate gets a new code."""

    code: Code
    percent: Annotated[NonNegativeQuantity, Field(le=100)]


class Item(Shape):
    """The price is before tax. The amount and the tax are each rounded to cents, item by item."""

    description: Line
    account: Code
    quantity: PositiveQuantity = Decimal(1)
    unit_price: PositiveMoney
    tax_rate: Code | None = None
    cost_center: Code | None = None

    def net(self) -> Decimal:
        return round_money(self.quantity * self.unit_price)

    def tax(self, call: Call) -> Decimal:
        return round_money(self.net() * call.get(TaxRate, self.tax_rate).percent / 100) if self.tax_rate else ZERO


Items = Annotated[list[Item], Field(min_length=1, max_length=200)]


class Document(Record):
    """What invoices and bills share. They mirror each other, and `sign` is that of the control account's line."""

    prefix: ClassVar[str]
    sign: ClassVar[int]
    control: ClassVar[Purpose]
    tax_purpose: ClassVar[Purpose]

    number: str = ""
    party: PartyCode
    date: Day
    due_date: Day | None = Field(default=None, description="By default the date plus the party's terms.")
    items: Items
    tax: Money = ZERO
    total: Money = ZERO
    amount_due: Money = ZERO
    status: Literal["draft", "open", "settled", "void"] = "draft"
    entry: MaybeEntry = None
    voided_on: Day | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        self.number = self.number or f"{self.prefix}-{call.next_number(self.prefix)}"
        if old and old.status != "draft":
            # Only settling and voiding change a posted document, and both change what is due.
            if self.amount_due == old.amount_due:
                call.require_status(old, "draft", to="edit it")
            return
        terms = timedelta(days=call.get(Party, self.party).terms_days)
        if self.due_date is None or (old and self.due_date == old.due_date == old.date + terms):
            self.due_date = self.date + terms
        if self.due_date < self.date:
            raise Invalid("due_date is before date.", fix="Give a later due_date.")
        self.tax, self.total = totals(call, self.items)

    def before_delete(self, call: Call) -> None:
        call.require_status(self, "draft", to="delete it")

    def lines(self, call: Call, items: list[Item], *, is_credit: bool = False) -> list[EntryLine]:
        sign = -self.sign if is_credit else self.sign
        tax, total = totals(call, items)
        lines = [signed(account_for(call, self.control), sign * total)]
        lines += [signed(item.account, -sign * item.net(), item.cost_center) for item in items]
        return [*lines, signed(account_for(call, self.tax_purpose), -sign * tax)] if tax else lines


@app.resource("invoices", key="number", moves=_MOVES)
class Invoice(Document):
    """A sales invoice to a customer, with a number such as INV-12. Only a draft is edited or deleted."""

    prefix, sign, control, tax_purpose = "INV", 1, "receivable", "sales_tax"

    reference: Name | None = Field(default=None, description="The customer's order number.")


@app.resource("bills", key="number", unique=["party", "reference"], moves=_MOVES)
class Bill(Document):
    """A vendor's invoice to us, with a number such as BILL-12. Only a draft is edited or deleted."""

    prefix, sign, control, tax_purpose = "BILL", -1, "payable", "purchase_tax"

    reference: Name = Field(description="The vendor's invoice number. The same one is not entered twice.")


@app.resource("payments", key="number", moves={"posted": ["void"]})
class Payment(Record):
    """Money in from a customer or out to a vendor, with a number such as PAY-12."""

    number: str
    direction: Literal["in", "out"]
    party: PartyCode
    account: AccountCode
    date: Day
    amount: PositiveMoney
    unapplied: Money
    entry: Annotated[str, Ref("entries")]
    status: Literal["posted", "void"] = "posted"
    voided_on: Day | None = None


@app.resource("allocations", indexes=["document"])
class Allocation(Record):
    """A payment, credit note or write-off set against an invoice or bill. A negative amount undoes an earlier one."""

    document: str
    kind: Literal["payment", "credit", "write_off"]
    date: Day
    amount: Money
    payment: Annotated[str | None, Ref("payments")] = None
    entry: MaybeEntry = None
    items: list[Item] = []


def totals(call: Call, items: list[Item]) -> tuple[Decimal, Decimal]:
    """The tax and the total with tax."""
    for item in items:
        require_free_to_use(call, usable_account(call, item.account), item.cost_center)
        if item.cost_center:
            call.get(CostCenter, item.cost_center)
    tax = sum((item.tax(call) for item in items), ZERO)
    total = tax + sum(item.net() for item in items)
    if not total:
        raise Invalid("The items come to nothing.", fix="Give a quantity and price that make at least a cent.")
    return tax, total


def allocate(call: Call, document: Document, allocation: Allocation) -> Allocation:
    if allocation.amount > 0:
        call.require_status(document, "open", to="set anything against it")
    due = document.amount_due - allocation.amount
    if due < 0:
        raise Conflict(
            f"Only {document.amount_due} is due on {document.number}.", fix="Set no more than that against it."
        )
    call.save(document, amount_due=due, status="open" if due else "settled")
    return call.save(allocation)


def last_movement(call: Call, record: Document | Payment) -> date:
    """Nothing is dated before this, so that the aging of any past day agrees with the control account."""
    name = "payment" if isinstance(record, Payment) else "document"
    return max([record.date, *(allocation.date for allocation in call.find(Allocation, **{name: record.number}))])
