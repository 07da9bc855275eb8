"""The chart of accounts, and entries made by hand."""

from datetime import date as calendar_date

from cle_services.apps.ledger.records import (
    Account,
    Attachment,
    CostCenter,
    Entry,
    Posting,
    app,
    balances,
    require_second_person,
    reverse,
    signed,
)
from cle_services.kit import Call, Conflict, Day, Download, Invalid, Line, Upload

accounts = app.offer(Account).get().create("code", "name", "type", "purpose", "cash_flow", role="admin")
accounts.update("name", "cash_flow", role="admin")
accounts.list(filters=["type", "purpose", "archived"], search=["code", "name"], sort=["code"])
app.offer(CostCenter).list(sort=["code"]).create("code", "name", role="admin")
entries = app.offer(Entry).get().create("date", "memo", "lines").update("date", "memo", "lines").delete()
entries.list(filters=["status", "source", "date", "created_by", "reverses"], search=["memo"], sort=["id", "date"])
app.offer(Posting).list(
    filters=["account", "entry", "date", "amount", "cost_center", "source", "reconciliation"],
    search=["memo"],
    sort=["date", "amount"],
)
app.offer(Attachment).list()


@app.operation("POST /accounts/{account}/archive", role="admin")
def archive_account(call: Call, account: Account) -> Account:
    """Stop all posting to an account whose balance is zero. Of those with a purpose, only a bank is archived."""
    if account.purpose not in (None, "bank"):
        raise Conflict(f"The books need their {account.purpose} account.", fix="Leave it in use.")
    if balance := balances(call, calendar_date.max, account=account.code)[account.code]:
        raise Conflict(f"{account.code} has a balance of {account.sign * balance}.", fix="Move that elsewhere first.")
    return call.save(account, archived=True)


@app.operation("POST /accounts/{account}/restore", role="admin")
def restore_account(call: Call, account: Account) -> Account:
    """Let an archived account take postings again."""
    return call.save(account, archived=False)


@app.operation("POST /entries/{entry}/post")
def post_entry(call: Call, entry: Entry, reverse_on: Day | None = None) -> Entry:
    """Post a draft journal entry to the ledger. Its date must lie in an open period.

    For an accrual, `reverse_on` also posts its reversal on that day.
    """
    call.move(entry, "posted")
    require_second_person(call, entry, sum(line.debit for line in entry.lines))
    if reverse_on:
        reverse(call, entry, reverse_on, entry.memo)
    return entry


@app.operation("POST /entries/{entry}/reverse")
def reverse_entry(call: Call, entry: Entry, date: Day, reason: Line) -> Entry:
    """Undo a posted manual journal entry, once, by posting its mirror image. Returns the reversal."""
    call.require_status(entry, "posted", to="reverse it")
    if entry.source != "manual":
        raise Conflict(
            f"{entry.number} has the source {entry.source}.", fix="Void its document, or post a correcting entry."
        )
    return reverse(call, entry, date, reason)


@app.operation("POST /postings/{posting}/reclassify")
def reclassify_posting(
    call: Call, posting: Posting, account: Account, date: Day, cost_center: CostCenter | None = None
) -> Entry:
    """Draft the journal entry that moves a posting to another account or cost center. Post it with post_entry."""
    center = cost_center.code if cost_center else posting.cost_center
    if (account.code, center) == (posting.account, posting.cost_center):
        raise Invalid("The posting is there already.", fix="Name another account or cost center.")
    lines = [
        signed(account.code, posting.amount, center),
        signed(posting.account, -posting.amount, posting.cost_center),
    ]
    return call.save(Entry(date=date, memo=f"Reclassification from {posting.entry}", lines=lines))


@app.operation("POST /entries/{entry}/attachments")
def attach_file(call: Call, entry: Entry, file: Upload) -> Attachment:
    """Attach a supporting document, such as a receipt, to a draft or posted journal entry."""
    return call.save(Attachment(entry=entry.number, **file.file_fields()))


@app.operation("GET /attachments/{attachment}/content")
def download_attachment(call: Call, attachment: Attachment) -> Download:
    """Read the content of a journal entry's supporting document."""
    return attachment.download()
