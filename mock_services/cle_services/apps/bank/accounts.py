"""Accounts, their transactions and their signers."""

from cle_services.apps.bank.cheques import Cheque
from cle_services.apps.bank.direct_debits import Collection
from cle_services.apps.bank.payments import Payment
from cle_services.apps.bank.records import Account, Holiday, Receipt, Signer, Transaction, app, book, withdraw
from cle_services.apps.bank.treasury import Deposit
from cle_services.kit import Call, Conflict, Download, Invalid, Line, Name, PositiveMoney, Upload

_TERMS = ("name", "overdraft_limit", "two_approvals_from")

accounts = app.offer(Account).list(filters=["currency", "status"]).get()
accounts.create("code", "currency", *_TERMS, role="admin").update(*_TERMS, role="admin")
app.offer(Transaction).get().update("category", "note").list(
    filters=["account", "kind", "date", "amount", "category"],
    search=["counterparty", "reference", "note"],
    sort=["-id", "amount"],
)
app.offer(Receipt).list()
signers = app.offer(Signer).list().create("email", "approval_limit", role="admin")
signers.update("approval_limit", role="admin").delete(role="admin")
app.offer(Holiday).list(sort=["date"]).create("date", "name", role="admin")


@app.operation("POST /accounts/{account}/freeze")
def freeze_account(call: Call, account: Account) -> Account:
    """Stop all money from leaving an account, as on a suspicion of fraud. Only an admin can undo it."""
    return call.move(account, "frozen")


@app.operation("POST /accounts/{account}/unfreeze", role="admin")
def unfreeze_account(call: Call, account: Account) -> Account:
    """Let money leave a frozen account again."""
    return call.move(account, "active")


@app.operation("POST /accounts/{account}/close", role="admin")
def close_account(call: Call, account: Account) -> Account:
    """Close, for good, an account with no balance and nothing on its way in or out."""
    under_way = {
        "a balance": account.balance,
        "card authorizations": account.held,
        "payments under way": sum(call.count(Payment, account=account.code, status=s) for s in ("scheduled", "sent")),
        "pending collections": call.count(Collection, account=account.code, status="pending"),
        "outstanding cheques": call.count(Cheque, account=account.code, status="issued"),
        "term deposits": call.count(Deposit, account=account.code, status="running"),
    }
    if left := [what for what, some in under_way.items() if some]:
        raise Conflict(f"{account.code} still has {' and '.join(left)}.", fix="Settle or move that first.")
    return call.move(account, "closed")


@app.operation("POST /transfers")
def transfer_funds(
    call: Call, source: Account, target: Account, amount: PositiveMoney, reference: Line = "Transfer"
) -> list[Transaction]:
    """Move money at once between two of the company's accounts in one currency. It needs no approval."""
    if source.id == target.id or source.currency != target.currency:
        raise Invalid("A transfer needs two accounts in one currency.", fix="Between currencies, use quote_exchange.")
    out = withdraw(call, source.code, "transfer", amount, target.code, reference)
    return [out, book(call, target.code, "transfer", amount, source.code, reference)]


@app.operation("POST /accounts/{account}/incoming", role="admin")
def receive_funds(call: Call, account: Account, amount: PositiveMoney, payer: Name, reference: Line) -> Transaction:
    """As the bank, credit money that someone has sent to an account."""
    return book(call, account.code, "incoming", amount, payer, reference)


@app.operation("POST /accounts/{account}/fees", role="admin")
def charge_fee(call: Call, account: Account, amount: PositiveMoney, description: Line) -> Transaction:
    """As the bank, debit a service charge, even if that overdraws the account."""
    return book(call, account.code, "fee", -amount, "The bank", description)


@app.operation("POST /transactions/{transaction}/receipts")
def attach_receipt(call: Call, transaction: Transaction, file: Upload) -> Receipt:
    """Attach a receipt or an invoice to a transaction."""
    return call.save(Receipt(transaction=transaction.id, **file.file_fields()))


@app.operation("GET /receipts/{receipt}/content")
def download_receipt(call: Call, receipt: Receipt) -> Download:
    """Read the content of a transaction's receipt."""
    return receipt.download()
