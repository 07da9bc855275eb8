"""Agreeing a bank account in the books with the bank's statement."""

from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.ledger.payments import require_bank
from cle_services.apps.ledger.records import Account, AccountCode, Posting, app
from cle_services.kit import ZERO, Call, Conflict, Day, Invalid, Money, Record, Shape

PostingIds = Annotated[list[int], Field(min_length=1, max_length=1000)]


@app.resource("reconciliations", moves={"in_progress": ["completed"]})
class Reconciliation(Record):
    """A bank account's reconciliation with one statement. An account has one in progress at a time, in date order."""

    account: AccountCode
    statement_date: Day
    statement_balance: Money
    status: Literal["in_progress", "completed"] = "in_progress"

    def before_save(self, call: Call, old: Self | None) -> None:
        if old:
            call.require_status(old, "in_progress", to="change it")
            return
        require_bank(call.get(Account, self.account))
        for other in call.find(Reconciliation, account=self.account):
            if other.status == "in_progress" or other.statement_date >= self.statement_date:
                raise Conflict(
                    f"Reconciliation {other.id}, up to {other.statement_date}, is {other.status}.",
                    fix="Complete or delete one that is in progress, and give a later statement_date than the last.",
                )

    def before_delete(self, call: Call) -> None:
        call.require_status(self, "in_progress", to="delete it")
        for posting in call.find(Posting, reconciliation=self.id):
            call.save(posting, reconciliation=None)


reconciliations = app.offer(Reconciliation).list(filters=["account", "status"]).update("statement_balance").delete()
reconciliations.create("account", "statement_date", "statement_balance")


class Worksheet(Shape):
    book_balance: Money
    cleared_balance: Money
    difference: Money = Field(description="The statement's balance less the cleared balance.")
    outstanding: list[Posting] = Field(description="In the books by the statement's date, and not cleared.")


@app.operation("GET /reconciliations/{reconciliation}/worksheet")
def report_reconciliation(call: Call, reconciliation: Reconciliation) -> Worksheet:
    """Show a bank reconciliation's book and cleared balances, its difference, and the outstanding postings."""
    postings = [
        p for p in call.find(Posting, account=reconciliation.account) if p.date <= reconciliation.statement_date
    ]
    outstanding = [p for p in postings if p.reconciliation is None or p.reconciliation > reconciliation.id]
    book = sum((posting.amount for posting in postings), ZERO)
    cleared = book - sum(posting.amount for posting in outstanding)
    return Worksheet(
        book_balance=book,
        cleared_balance=cleared,
        difference=reconciliation.statement_balance - cleared,
        outstanding=outstanding,
    )


@app.operation("POST /reconciliations/{reconciliation}/clear")
def clear_postings(call: Call, reconciliation: Reconciliation, postings: PostingIds, cleared: bool = True) -> Worksheet:
    """Tick off the postings that appear on the bank's statement or, with `cleared` false, untick them."""
    call.require_status(reconciliation, "in_progress", to="change what is cleared")
    for key in postings:
        posting = call.get(Posting, key)
        fits = posting.account == reconciliation.account and posting.date <= reconciliation.statement_date
        if not fits or posting.reconciliation not in (None, reconciliation.id):
            raise Invalid(
                f"Posting {key} is no part of this reconciliation.", fix="report_reconciliation lists those that are."
            )
        call.save(posting, reconciliation=reconciliation.id if cleared else None)
    return report_reconciliation(call, reconciliation)


@app.operation("POST /reconciliations/{reconciliation}/complete")
def complete_reconciliation(call: Call, reconciliation: Reconciliation) -> Reconciliation:
    """Finish a bank reconciliation whose difference is zero, and freeze what it cleared."""
    if difference := report_reconciliation(call, reconciliation).difference:
        raise Conflict(
            f"The statement differs from the cleared postings by {difference}.",
            fix="Clear what is on the statement, and post what the books lack, such as fees or interest.",
        )
    return call.move(reconciliation, "completed")
