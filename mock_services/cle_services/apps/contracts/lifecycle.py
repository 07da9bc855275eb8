"""A signed contract's life: amendment, renewal, notice, termination and legal hold."""

from datetime import date, timedelta
from typing import Literal

from cle_services.apps.contracts.obligations import Obligation
from cle_services.apps.contracts.records import TERMS, Contract, Months, Section, Wording, app, log, sections_of
from cle_services.kit import Call, Conflict, Day, Invalid, Line, NonNegativeMoney, Shape, add_months

_DAY = timedelta(days=1)


def _require_in_force(call: Call, contract: Contract, action: str) -> None:
    if contract.amends:
        raise Conflict(f"{contract.number} is an amendment.", fix=f"Act on {contract.amends}.")
    call.require_status(contract, "signed", to=action)


def take_effect(call: Call, contract: Contract) -> Contract:
    if contract.amends:
        amended = call.get(Contract, contract.amends)
        _require_in_force(call, amended, "amend it")
        if contract.end_date and amended.ending == "terminating":
            raise Conflict(f"{amended.number} is being terminated.", fix="Amend it without a new term.")
        call.save(amended, current_value=contract.value, end_date=contract.end_date or amended.end_date)
    if contract.renews and (replaced := call.get(Contract, contract.renews)).status == "signed":
        call.save(replaced, ending=replaced.ending or "not_renewing")
    return call.move(contract, "signed", signed_at=call.now)


def _lapse_later_obligations(call: Call, contract: Contract) -> None:
    """One that does not repeat may be meant to outlive the contract, as the return of documents is."""
    for obligation in call.find(Obligation, contract=contract.number, status="open"):
        if obligation.every_months and obligation.due_date > (contract.end_date or date.max):
            call.move(obligation, "lapsed")


def _catch_up(call: Call, contract: Contract) -> Contract:
    while contract.status == "signed" and contract.end_date and contract.end_date < call.now.date():
        if contract.renewal_months and not contract.ending:
            call.save(contract, end_date=add_months(contract.end_date + _DAY, contract.renewal_months) - _DAY)
        else:
            call.move(contract, "terminated" if contract.ending == "terminating" else "expired")
            _lapse_later_obligations(call, contract)
    return contract


@app.operation("POST /contracts/{contract}/amendments")
def amend_contract(
    call: Call,
    contract: Contract,
    effective_date: Day,
    changes: Wording,
    value: NonNegativeMoney | None = None,
    term_months: Months | None = None,
) -> Contract:
    """Draft an amendment to a signed contract. It is approved and signed like any contract, one at a time.

    Its signing makes `value` the contract's new total, and ends the contract `term_months` after effective_date.
    """
    _require_in_force(call, contract, "amend it")
    earlier = [other for other in call.find(Contract, amends=contract.number) if other.status != "cancelled"]
    if earlier and earlier[-1].status != "signed":
        raise Conflict(f"The amendment {earlier[-1].number} is {earlier[-1].status}.", fix="Finish or cancel it first.")
    if effective_date < contract.effective_date:
        raise Invalid(
            "The amendment would precede the contract.", fix=f"Give {contract.effective_date} or a later day."
        )
    title = f"Amendment {len(earlier) + 1} to {contract.title}"
    amendment = Contract(
        title=title,
        type=contract.type,
        counterparty=contract.counterparty,
        effective_date=effective_date,
        amends=contract.number,
    )
    call.save(
        amendment,
        value=contract.current_value if value is None else value,
        term_months=term_months,
        notice_days=contract.notice_days,
    )
    call.save(Section(contract=amendment.number, heading="Changes", text=changes))
    return amendment


@app.operation("POST /contracts/{contract}/renewal")
def draft_renewal(call: Call, contract: Contract, value: NonNegativeMoney | None = None) -> Contract:
    """Draft a successor with the same wording, starting on the day after a contract ends. Amendments are not merged in.

    Once the successor is signed, the old contract no longer renews by itself.
    """
    call.require_status(contract, "signed", "expired", to="renew it")
    if contract.amends or contract.end_date is None:
        raise Conflict("Only a main contract with an end date is renewed.", fix="Use amend_contract on the main one.")
    for other in call.find(Contract, renews=contract.number):
        if other.status != "cancelled":
            raise Conflict(f"{other.number} is its renewal already.", fix="Work on that one.", code="already_exists")
    successor = call.save(
        Contract(**contract.model_dump(include={*TERMS, "template"})),
        effective_date=contract.end_date + _DAY,
        value=contract.current_value if value is None else value,
        renews=contract.number,
    )
    for section in sections_of(call, contract):
        call.save(
            Section(contract=successor.number, **section.model_dump(include={"heading", "text", "position", "clause"}))
        )
    return successor


@app.operation("POST /contracts/{contract}/notice")
def give_non_renewal_notice(call: Call, contract: Contract, by: Literal["us", "counterparty"] = "us") -> Contract:
    """Record notice that a self-renewing contract is to end with its term. It is refused after the notice_deadline."""
    _require_in_force(call, _catch_up(call, contract), "give notice")
    if contract.notice_deadline is None or contract.end_date is None:
        raise Conflict(
            f"{contract.number} is not set to renew by itself.", fix="To end it early, use terminate_contract."
        )
    if contract.notice_deadline < call.now.date():
        raise Conflict(
            f"Notice was due by {contract.notice_deadline}, so it renews on {contract.end_date + _DAY}.",
            fix="Give notice in the next term, or agree an end with the counterparty.",
            code="deadline_passed",
        )
    log(call, contract.number, f"notice of non-renewal by {by}")
    call.save(contract, ending="not_renewing")
    _lapse_later_obligations(call, contract)
    return contract


@app.operation("POST /contracts/{contract}/terminate", role="admin")
def terminate_contract(
    call: Call, contract: Contract, last_day: Day, ground: Literal["convenience", "breach", "mutual"], reason: Line
) -> Contract:
    """End a signed contract early. For convenience, last_day must be notice_days or more from today.

    It stays signed through last_day. Repeating obligations after that day lapse.
    """
    _require_in_force(call, _catch_up(call, contract), "terminate it")
    earliest = call.now.date() + timedelta(days=contract.notice_days if ground == "convenience" else 0)
    if last_day < earliest:
        raise Conflict(f"On the ground {ground} it cannot end before {earliest}.", fix="Give that day or a later one.")
    if contract.end_date and last_day > contract.end_date:
        raise Conflict(f"Its term ends on {contract.end_date}, before that.", fix="Use give_non_renewal_notice.")
    log(call, contract.number, f"terminated for {ground}: {reason}")
    call.save(contract, end_date=last_day, ending="terminating")
    _lapse_later_obligations(call, contract)
    return contract


class TermEnds(Shape):
    renewed: list[str] = []
    ended: list[str] = []


@app.operation("POST /term-ends")
def process_term_ends(call: Call) -> TermEnds:
    """Bring all signed contracts whose end date has passed up to date: each renews by itself, expires or terminates."""
    result = TermEnds()
    for contract in call.find(Contract, status="signed", amends=None):
        if contract.end_date and contract.end_date < call.now.date():
            (result.renewed if _catch_up(call, contract).status == "signed" else result.ended).append(contract.number)
    return result


@app.operation("POST /contracts/{contract}/hold")
def place_legal_hold(call: Call, contract: Contract, matter: Line) -> Contract:
    """Preserve a contract for a dispute: neither it nor its files can be deleted until an admin lifts the hold."""
    return call.save(contract, legal_hold=matter)


@app.operation("DELETE /contracts/{contract}/hold", role="admin")
def release_legal_hold(call: Call, contract: Contract) -> Contract:
    """Lift a contract's legal hold."""
    return call.save(contract, legal_hold=None)
