"""The general ledger, and the rules that hold whichever operation posts to it."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.kit import (
    ZERO,
    App,
    Call,
    Code,
    Conflict,
    Day,
    Email,
    File,
    Forbidden,
    Invalid,
    Line,
    Money,
    Month,
    Name,
    NonNegativeMoney,
    Record,
    Ref,
    Shape,
    add_months,
)

app = App(
    "ledger", "Double-entry accounting: journal, periods, invoices, bills, assets, reconciliation and statements."
)

COST_CENTER_REQUIRED = app.quirk("cost_center_required", bool, "true if expense lines and items need a cost center")
SECOND_PERSON_FROM = app.quirk(
    "second_person_from", NonNegativeMoney, "the total from which nobody posts their own entry or bill"
)

Purpose = Literal["bank", "receivable", "payable", "sales_tax", "purchase_tax", "retained_earnings"]
Source = Literal["manual", "invoice", "bill", "payment", "credit", "write_off", "schedule", "asset", "closing"]
AccountCode = Annotated[str, Ref("accounts")]
MaybeCostCenter = Annotated[str | None, Ref("cost_centers")]
MaybeEntry = Annotated[str | None, Ref("entries")]

_TYPE_OF_PURPOSE = {
    "bank": "asset",
    "receivable": "asset",
    "purchase_tax": "asset",
    "payable": "liability",
    "sales_tax": "liability",
    "retained_earnings": "equity",
}


@app.resource("accounts", key="code")
class Account(Record):
    """An account in the chart of accounts. Its purpose tells invoices, bills and the year end where to post; only
    bank accounts share one. The receivable and payable accounts take no manual entries."""

    code: Code
    name: Name
    type: Literal["asset", "liability", "equity", "income", "expense"]
    purpose: Purpose | None = None
    cash_flow: Literal["operating", "investing", "financing"] = "operating"
    archived: bool = False

    def before_save(self, call: Call, old: Self | None) -> None:
        if self.purpose and self.type != (needed := _TYPE_OF_PURPOSE[self.purpose]):
            raise Invalid(f"A {self.purpose} account is of the type {needed}.", fix="Change the type or the purpose.")
        if not old and self.purpose not in (None, "bank") and (twin := call.first(Account, purpose=self.purpose)):
            raise Conflict(f"{twin.code} is the {self.purpose} account already.", fix="Use it.", code="already_exists")

    @property
    def sign(self) -> int:
        """Turns debits less credits into the balance on the account's normal side."""
        return 1 if self.type in ("asset", "expense") else -1

    @property
    def is_profit_and_loss(self) -> bool:
        return self.type in ("income", "expense")


@app.resource("cost_centers", key="code")
class CostCenter(Record):
    """A department or project that income and expenses are tagged with."""

    code: Code
    name: Name


@app.resource("periods", key="month", moves={"open": ["closed"], "closed": ["open", "locked"]})
class Period(Record):
    """A month of the books. Only an open one takes postings. Closing the year locks its months for good."""

    month: Month
    status: Literal["open", "closed", "locked"] = "open"
    reopened_because: Line | None = None


class EntryLine(Shape):
    """Give either a debit or a credit."""

    account: Code
    debit: NonNegativeMoney = ZERO
    credit: NonNegativeMoney = ZERO
    cost_center: Code | None = None
    memo: Line | None = None


Lines = Annotated[list[EntryLine], Field(min_length=2, max_length=1000)]


@app.resource("entries", key="number", indexes=["date"], moves={"draft": ["posted"]})
class Entry(Record):
    """A journal entry, with a number such as JE-12. Its debits equal its credits. A draft affects no balance until
    post_entry. A posted entry is never changed or deleted: use reverse_entry."""

    number: str = ""
    date: Day
    memo: Line
    lines: Lines
    source: Source = "manual"
    status: Literal["draft", "posted"] = "draft"
    posted_by: Email | None = None
    reverses: MaybeEntry = None

    def before_save(self, call: Call, old: Self | None) -> None:
        if old:
            call.require_status(old, "draft", to="change it")
        self.number = self.number or f"JE-{call.next_number('entry')}"
        self.lines = checked_lines(call, self.lines, is_manual=self.source == "manual")
        if self.status == "posted":
            self.posted_by = call.actor
            if self.source != "closing":
                require_open_period(call, self.date)

    def after_save(self, call: Call, old: Self | None) -> None:
        if self.status == "posted":
            for line in self.lines:
                posting = Posting(
                    entry=self.number,
                    date=self.date,
                    source=self.source,
                    account=line.account,
                    amount=line.debit - line.credit,
                )
                call.save(posting, cost_center=line.cost_center, memo=line.memo or self.memo)

    def before_delete(self, call: Call) -> None:
        call.require_status(self, "draft", to="delete it")


@app.resource("postings", indexes=["date"])
class Posting(Record):
    """One line of a posted entry. A debit is positive and a credit negative."""

    entry: Annotated[str, Ref("entries")]
    date: Day
    source: Source
    account: AccountCode
    amount: Money
    cost_center: MaybeCostCenter = None
    memo: str = ""
    reconciliation: Annotated[int | None, Ref("reconciliations")] = None


@app.resource("attachments", parent="entry")
class Attachment(File):
    entry: Annotated[str, Ref("entries", cascade=True)]


def checked_lines(call: Call, lines: list[EntryLine], *, is_manual: bool) -> list[EntryLine]:
    """Balanced lines, with each code spelt as in its own record."""
    checked = []
    for place, line in enumerate(lines, 1):
        if bool(line.debit) == bool(line.credit):
            raise Invalid(f"Line {place} needs either a debit or a credit.", fix="Give one of the two, above zero.")
        account = usable_account(call, line.account)
        if is_manual:
            require_free_to_use(call, account, line.cost_center)
        center = call.get(CostCenter, line.cost_center).code if line.cost_center else None
        checked.append(line.model_copy(update={"account": account.code, "cost_center": center}))
    debits, credits = sum(line.debit for line in lines), sum(line.credit for line in lines)
    if debits != credits:
        raise Invalid(
            f"The entry does not balance: debits are {debits:.2f} and credits {credits:.2f}.",
            fix=f"Account for the difference of {abs(debits - credits):.2f}.",
            code="unbalanced",
        )
    return checked


def usable_account(call: Call, code: str) -> Account:
    account = call.get(Account, code)
    if account.archived:
        raise Conflict(f"The account {account.code} is archived.", fix="Use another, or have an admin restore it.")
    return account


def require_free_to_use(call: Call, account: Account, cost_center: str | None) -> None:
    """For an account that the caller chose, as against one that the app posts to by its purpose."""
    if account.purpose in ("receivable", "payable"):
        raise Invalid(
            f"{account.code} is a control account.", fix="It moves only with invoices, bills, credits and payments."
        )
    if account.type == "expense" and not cost_center and call.quirk(COST_CENTER_REQUIRED):
        known = ", ".join(center.code for center in call.find(CostCenter))
        raise Invalid(f"An expense on {account.code} needs a cost_center.", fix=f"Use one of: {known}.", code="policy")


def require_second_person(call: Call, draft: Record, total: Decimal | int) -> None:
    limit = call.quirk(SECOND_PERSON_FROM)
    if limit is not None and total >= limit and draft.created_by == call.actor:
        raise Forbidden(
            f"From {limit} up, nobody posts what they drafted.", fix="Leave the draft for a colleague.", code="policy"
        )


def require_open_period(call: Call, day: date) -> None:
    period = call.first(Period, month=f"{day:%Y-%m}")
    if period is None:
        raise Conflict(f"The books have no period {day:%Y-%m}.", fix="Check the date, or use open_fiscal_year.")
    if period.status != "open":
        still_open = min((other.month for other in call.find(Period, status="open")), default="none")
        raise Conflict(
            f"The period {period.month} is {period.status} and takes no postings.",
            fix=f"Use a date in an open period (the earliest: {still_open}), or have an admin reopen a closed one.",
            code="period_closed",
        )


def account_for(call: Call, purpose: Purpose) -> str:
    if account := call.first(Account, purpose=purpose):
        return account.code
    raise Conflict(f"No account has the purpose {purpose}.", fix="Have an admin create one.")


def signed(account: str, amount: Decimal, cost_center: str | None = None) -> EntryLine:
    """A debit if the amount is positive, and a credit if it is negative."""
    return EntryLine(account=account, debit=max(amount, ZERO), credit=max(-amount, ZERO), cost_center=cost_center)


def post(call: Call, source: Source, day: date, memo: str, lines: Iterable[EntryLine]) -> Entry:
    """Post an entry that the app has worked out. Lines of zero are dropped."""
    kept = [line for line in lines if line.debit or line.credit]
    return call.save(Entry(date=day, memo=memo[:500], lines=kept, source=source, status="posted"))


def reverse(call: Call, entry: Entry, day: date, reason: str) -> Entry:
    if earlier := call.first(Entry, reverses=entry.number):
        raise Conflict(f"{earlier.number} has reversed {entry.number} already.", fix="Nothing needs doing.")
    require_not_before(day, entry.date, entry.number)
    lines = [line.model_copy(update={"debit": line.credit, "credit": line.debit}) for line in entry.lines]
    memo = f"Reversal of {entry.number}: {reason}"[:500]
    return call.save(
        Entry(date=day, memo=memo, lines=lines, source=entry.source, status="posted", reverses=entry.number)
    )


def require_not_before(day: date, earliest: date, what: str) -> None:
    if day < earliest:
        raise Invalid(f"{day} is before {what}.", fix=f"Use {earliest} or a later day.")


def balances(
    call: Call, until: date, since: date = date.min, *, skip_closing: bool = False, **equal: object
) -> dict[str, Decimal]:
    """Debits less credits by account code, with both days included."""
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for posting in call.find(Posting, **equal):
        if since <= posting.date <= until and not (skip_closing and posting.source == "closing"):
            sums[posting.account] += posting.amount
    return sums


def month_end(month: str) -> date:
    return date.fromordinal(add_months(date.fromisoformat(f"{month}-01"), 1).toordinal() - 1)
