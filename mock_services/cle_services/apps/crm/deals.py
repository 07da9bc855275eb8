"""Deals on their way through the pipeline."""

from datetime import date
from decimal import Decimal

from cle_services.apps.crm.quotes import Quote, withdraw_open_quotes
from cle_services.apps.crm.records import (
    Account,
    Deal,
    DealChange,
    LossReason,
    Percent,
    Stage,
    Stakeholder,
    app,
    pipeline,
)
from cle_services.kit import Call, Conflict, Day, Invalid, Line, Name, add_months, round_money

STAGES_IN_ORDER = app.quirk("stages_in_order", bool, "true to make a deal pass through every stage before it is won")

_FIELDS = ("name", "amount", "close_date", "forecast_category", "term_months", "next_step", "owner", "campaign")

app.offer(Deal).get().create("account", *_FIELDS).update(*_FIELDS).list(
    filters=["account", "status", "stage", "owner", "forecast_category", "amount", "close_date", "campaign"],
    search=["name", "next_step"],
    sort=["id", "amount", "close_date"],
)
app.offer(DealChange).list(filters=["field"])
app.offer(Stakeholder).list().create("contact", "role").delete()
stages = app.offer(Stage).list(sort=["position"]).delete(role="admin")
stages.create("name", "position", "probability", role="admin").update("position", "probability", role="admin")


def _require_no_skipping(call: Call, deal: Deal, target: Stage | None) -> None:
    """A target of None is the win, which follows the last stage."""
    names = [stage.name for stage in pipeline(call)]
    here, there = names.index(str(deal.stage)), names.index(target.name) if target else len(names)
    if there > here + 1 and call.quirk(STAGES_IN_ORDER):
        raise Conflict("A deal cannot skip a stage.", fix=f"Move it to {names[here + 1]} first.", code="policy")


@app.operation("POST /deals/{deal}/stage")
def move_deal(call: Call, deal: Deal, stage: Stage, next_step: Line | None = None) -> Deal:
    """Move an open deal to another stage of the pipeline, forward or back."""
    _require_no_skipping(call, deal, stage)
    return call.save(deal, stage=stage.name, next_step=next_step or deal.next_step)


@app.operation("POST /deals/{deal}/win")
def win_deal(call: Call, deal: Deal) -> Deal:
    """Close a deal as won today, which makes its account a customer.

    It needs an amount. If it has been quoted, it needs an accepted quote, whose total becomes its amount.
    """
    call.require_status(deal, "open", to="win it")
    _require_no_skipping(call, deal, None)
    accepted = call.first(Quote, deal=deal.id, status="accepted")
    if not accepted and call.count(Quote, deal=deal.id):
        raise Conflict(f"No quote of deal {deal.id} is accepted.", fix="Record the customer's yes with accept_quote.")
    amount = accepted.total if accepted else deal.amount
    if not amount:
        raise Conflict(f"Deal {deal.id} has no amount.", fix="Set it with update_deal.")
    call.save(call.get(Account, deal.account), type="customer")
    return call.move(deal, "won", amount=amount, close_date=call.now.date(), next_step=None)


@app.operation("POST /deals/{deal}/lose")
def lose_deal(call: Call, deal: Deal, reason: LossReason, competitor: Name | None = None) -> Deal:
    """Close a deal as lost today, and withdraw its open quotes. The reason `competitor` needs their name."""
    if reason == "competitor" and not competitor:
        raise Invalid("The competitor is not named.", fix="Pass competitor.")
    call.move(deal, "lost", loss_reason=reason, competitor=competitor, close_date=call.now.date(), next_step=None)
    withdraw_open_quotes(call, deal.id)
    return deal


@app.operation("POST /deals/{deal}/reopen")
def reopen_deal(call: Call, deal: Deal, close_date: Day) -> Deal:
    """Reopen a lost deal at the stage it had reached, with a new expected close date."""
    if close_date < call.now.date():
        raise Invalid("The close date has passed.", fix="Give today or a later day.")
    return call.move(deal, "open", close_date=close_date, loss_reason=None, competitor=None)


def renewal_date(deal: Deal) -> date | None:
    return add_months(deal.close_date, deal.term_months) if deal.status == "won" and deal.term_months else None


@app.operation("POST /deals/{deal}/renew")
def renew_deal(call: Call, deal: Deal, uplift_percent: Percent = Decimal(0)) -> Deal:
    """Open the renewal of a won subscription deal, due when its term ends, with an optional price rise."""
    if not (due := renewal_date(deal)):
        raise Conflict("Only a won deal with term_months is renewed.", fix="Use create_deal for other repeat business.")
    if twin := call.first(Deal, renewal_of=deal.id):
        raise Conflict(f"Deal {twin.id} is its renewal already.", fix="Work on that one.", code="already_exists")
    name, amount = f"{deal.name.removesuffix(' (renewal)')} (renewal)", deal.amount * (1 + uplift_percent / 100)
    renewal = Deal(account=deal.account, name=name, amount=round_money(amount), close_date=due)
    return call.save(renewal, term_months=deal.term_months, renewal_of=deal.id)
