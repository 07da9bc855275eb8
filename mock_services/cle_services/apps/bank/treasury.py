"""Currency exchange and term deposits."""

from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.bank.records import Account, AccountCode, app, book, business_day, withdraw
from cle_services.kit import (
    Call,
    Conflict,
    Currency,
    Day,
    Invalid,
    Money,
    NonNegativeQuantity,
    PositiveMoney,
    PositiveQuantity,
    Record,
    Timestamp,
    round_money,
    round_quantity,
)

SPREAD = Decimal("0.005")
QUOTE_LIFE = timedelta(minutes=30)


@app.resource("rates", unique=["base", "quote"])
class Rate(Record):
    """The mid-market rate: what one unit of base is worth in quote. It serves both directions."""

    base: Currency
    quote: Currency
    mid: PositiveQuantity

    def before_save(self, call: Call, old: Self | None) -> None:
        if self.base == self.quote or call.first(Rate, base=self.quote, quote=self.base):
            raise Conflict("A pair of two currencies has one rate.", fix="Update the rate of the opposite direction.")


@app.resource("exchanges", moves={"quoted": ["executed"]})
class Exchange(Record):
    """A firm price for changing money between two of the company's accounts."""

    source: AccountCode
    target: AccountCode
    sell: PositiveMoney
    buy: PositiveMoney
    rate: NonNegativeQuantity
    expires_at: Timestamp
    status: Literal["quoted", "executed"] = "quoted"


@app.resource("deposit_rates", unique=["currency", "days"])
class DepositRate(Record):
    """The yearly interest that the bank offers on a term deposit."""

    currency: Currency
    days: Annotated[int, Field(ge=1, le=1830)]
    percent: Annotated[NonNegativeQuantity, Field(le=100)]


@app.resource("deposits", moves={"running": ["matured", "broken"]})
class Deposit(Record):
    """Money locked away for a term, at simple interest on the actual days over 360."""

    account: AccountCode
    principal: PositiveMoney
    percent: NonNegativeQuantity
    matures_on: Day
    interest: Money
    status: Literal["running", "matured", "broken"] = "running"


app.offer(Rate).list(filters=["base", "quote"]).create("base", "quote", "mid", role="admin").update("mid", role="admin")
app.offer(Exchange).list(filters=["status"])
deposit_rates = app.offer(DepositRate).list(filters=["currency"]).create("currency", "days", "percent", role="admin")
deposit_rates.update("percent", role="admin")
app.offer(Deposit).list(filters=["account", "status", "matures_on"])


def mid_rate(call: Call, source: str, target: str) -> Decimal:
    if source == target:
        return Decimal(1)
    if direct := call.first(Rate, base=source, quote=target):
        return direct.mid
    if inverse := call.first(Rate, base=target, quote=source):
        return 1 / inverse.mid
    raise Conflict(f"The bank has no rate between {source} and {target}.", fix="See list_rates.")


@app.operation("POST /exchanges")
def quote_exchange(
    call: Call, source: Account, target: Account, amount: PositiveMoney, fixed: Literal["sell", "buy"] = "sell"
) -> Exchange:
    """Get a foreign exchange quote, firm for 30 minutes, at the mid rate less 0.5%. No money moves yet.

    `fixed` says whether the amount is what source gives (sell) or what target gets (buy).
    """
    if source.currency == target.currency:
        raise Invalid("Both accounts hold the same currency.", fix="Use transfer_funds.")
    exact = mid_rate(call, source.currency, target.currency) * (1 - SPREAD)
    rate = round_quantity(exact)
    # A rate too small for six places is used as it is.
    sell, buy = (amount, amount * (rate or exact)) if fixed == "sell" else (amount / (rate or exact), amount)
    quote = Exchange(
        source=source.code,
        target=target.code,
        sell=round_money(sell),
        buy=round_money(buy),
        rate=rate,
        expires_at=call.now + QUOTE_LIFE,
    )
    return call.save(quote)


@app.operation("POST /exchanges/{exchange}/execute")
def execute_exchange(call: Call, exchange: Exchange) -> Exchange:
    """Change the money at a quote that has not expired. Both accounts are booked at once."""
    call.move(exchange, "executed")
    if call.now > exchange.expires_at:
        raise Conflict("The quote has expired.", fix="Get a new one with quote_exchange.")
    reference = f"Exchange {exchange.id} at {exchange.rate}"
    withdraw(call, exchange.source, "transfer", exchange.sell, exchange.target, reference)
    book(call, exchange.target, "transfer", exchange.buy, exchange.source, reference)
    return exchange


@app.operation("POST /deposits")
def place_deposit(
    call: Call, account: Account, principal: PositiveMoney, days: Annotated[int, Field(ge=1, le=1830)]
) -> Deposit:
    """Lock money away for a term from list_deposit_rates. It comes back with interest on a business day.

    An overdraft cannot fund it.
    """
    offer = call.first(DepositRate, currency=account.currency, days=days)
    if offer is None:
        raise Invalid(f"The bank offers no {days}-day deposit in {account.currency}.", fix="See list_deposit_rates.")
    account.require_funds(call, principal + account.overdraft_limit)
    matures = business_day(call, call.now.date() + timedelta(days=days))
    interest = round_money(principal * offer.percent / 100 * (matures - call.now.date()).days / 360)
    deposit = call.save(
        Deposit(account=account.code, principal=principal, percent=offer.percent, matures_on=matures, interest=interest)
    )
    withdraw(call, account.code, "deposit", principal, "The bank", f"Deposit {deposit.id}")
    return deposit


def repay(call: Call, deposit: Deposit) -> Deposit:
    book(call, deposit.account, "deposit", deposit.principal, "The bank", f"Deposit {deposit.id}")
    if deposit.interest:
        book(call, deposit.account, "interest", deposit.interest, "The bank", f"Deposit {deposit.id}")
    return deposit


@app.operation("POST /deposits/{deposit}/break")
def break_deposit(call: Call, deposit: Deposit) -> Deposit:
    """Take a term deposit back now. Before it matures, that forfeits all its interest."""
    is_early = call.now.date() < deposit.matures_on
    return repay(call, call.move(deposit, "broken", interest=0) if is_early else call.move(deposit, "matured"))
