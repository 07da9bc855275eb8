"""Internal approval: rules decide who must agree, and they agree to one revision."""

from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.contracts.drafting import Comment, Redline
from cle_services.apps.contracts.library import Template
from cle_services.apps.contracts.records import (
    Clause,
    Contract,
    ContractNumber,
    ContractType,
    Section,
    app,
    log,
    require_draft,
    sections_of,
)
from cle_services.apps.contracts.wording import blanks_in, render, take_revision
from cle_services.kit import ZERO, Call, Conflict, Email, Forbidden, Line, Name, NonNegativeMoney, Record, Shape

REQUIRED_SECTIONS = app.quirk(
    "required_sections", list[Name], "the headings that every contract but an amendment needs"
)


@app.resource("approval_rules", key="name")
class ApprovalRule(Record):
    """Who must approve a contract that meets all of these conditions. Lower steps decide first."""

    name: Name
    approver: Email
    step: Annotated[int, Field(ge=1, le=20)] = 1
    type: ContractType | None = None
    from_value: NonNegativeMoney = ZERO
    only_if_nonstandard: bool = Field(
        default=False, description="Only with custom wording, or a template's section gone."
    )


@app.resource(
    "approvals",
    moves={"waiting": ["pending", "void"], "pending": ["approved", "rejected", "void"], "approved": ["void"]},
)
class Approval(Record):
    """One person's say on one revision. It is waiting until the steps before it are done, and then pending."""

    contract: ContractNumber
    revision: int
    rule: str
    approver: Email
    step: int
    submitted_by: Email
    status: Literal["waiting", "pending", "approved", "rejected", "void"] = "waiting"
    comment: Line | None = None


_RULE = ("approver", "step", "type", "from_value", "only_if_nonstandard")

app.offer(ApprovalRule).list(sort=["step"]).create("name", *_RULE, role="admin").update(*_RULE, role="admin").delete(
    role="admin"
)
app.offer(Approval).list(filters=["contract", "approver", "status"])


class Readiness(Shape):
    blockers: list[str]
    deviations: dict[str, str] = Field(description="By heading: fallback, custom, or missing from the template's.")
    approvers: list[ApprovalRule]


def _missing_by_policy(call: Call, contract: Contract) -> list[str]:
    headings = {section.heading.casefold() for section in sections_of(call, contract)}
    return [] if contract.amends else [h for h in call.quirk(REQUIRED_SECTIONS) or [] if h.casefold() not in headings]


def deviations_of(call: Call, contract: Contract) -> dict[str, str]:
    sections = sections_of(call, contract)
    found: dict[str, str] = {
        section.heading: section.standing for section in sections if section.standing != "preferred"
    }
    for code in call.get(Template, contract.template).clauses if contract.template else []:
        if (heading := call.get(Clause, code).heading) not in (section.heading for section in sections):
            found[heading] = "missing"
    return found


@app.operation("GET /contracts/{contract}/readiness")
def check_contract(call: Call, contract: Contract) -> Readiness:
    """Review a draft against the playbook: what blocks its submission, where it deviates, and who must approve it."""
    number = contract.number
    blockers = [] if call.count(Section, contract=number) else ["add a section"]
    blockers += [f"fill in {name}" for name in blanks_in(render(call, contract))]
    blockers += [f"decide redline {redline.id}" for redline in call.find(Redline, contract=number, status="open")]
    blockers += [f"resolve comment {comment.id}" for comment in call.find(Comment, contract=number, status="open")]
    blockers += [f"add the section {heading}" for heading in _missing_by_policy(call, contract)]
    deviations = deviations_of(call, contract)
    is_standard = set(deviations.values()) <= {"fallback"}
    rules = [
        rule
        for rule in sorted(call.find(ApprovalRule), key=lambda rule: rule.step)
        if rule.type in (None, contract.type)
        and contract.value >= rule.from_value
        and not (rule.only_if_nonstandard and is_standard)
    ]
    return Readiness(blockers=blockers, deviations=deviations, approvers=rules)


def _go_on(call: Call, contract: Contract) -> Contract:
    if call.count(Approval, contract=contract.number, status="pending"):
        return contract
    if not (waiting := call.find(Approval, contract=contract.number, status="waiting")):
        return call.move(contract, "approved")
    step = min(approval.step for approval in waiting)
    for approval in waiting:
        if approval.step == step:
            call.move(approval, "pending")
    return contract


def _void_approvals(call: Call, contract: Contract) -> None:
    for approval in call.find(Approval, contract=contract.number):
        if approval.status not in ("rejected", "void"):
            call.move(approval, "void")


@app.operation("POST /contracts/{contract}/submit")
def submit_contract(call: Call, contract: Contract) -> Contract:
    """Fix a draft's text and send it for approval. It needs no blockers in check_contract.

    If no approval rule applies, it is approved at once.
    """
    require_draft(contract)
    readiness = check_contract(call, contract)
    if readiness.blockers:
        code = "policy" if _missing_by_policy(call, contract) else None
        raise Conflict(f"{contract.number} is not ready.", fix=f"First: {'; '.join(readiness.blockers)}.", code=code)
    revision = take_revision(call, contract, "Submitted for approval").number
    for rule in readiness.approvers:
        call.save(
            Approval(
                contract=contract.number,
                revision=revision,
                rule=rule.name,
                approver=rule.approver,
                step=rule.step,
                submitted_by=call.actor,
            )
        )
    return _go_on(call, call.move(contract, "in_review"))


@app.operation("POST /approvals/{approval}/decide")
def decide_approval(
    call: Call, approval: Approval, decision: Literal["approved", "rejected"], comment: Line | None = None
) -> Contract:
    """Approve or reject a contract, as the approver whose turn it is. Nobody approves what they submitted.

    The last approval approves the contract. A rejection sends it back to draft, and voids the other approvals.
    """
    if call.actor != approval.approver:
        raise Forbidden(f"This approval is for {approval.approver}.", fix="Ask them, or have it delegated.")
    if call.actor == approval.submitted_by and decision == "approved":
        raise Forbidden("You submitted this contract.", fix="Pass the approval on with delegate_approval.")
    call.move(approval, decision, comment=comment)
    log(call, approval.contract, f"{decision} revision {approval.revision} for {approval.rule}")
    contract = call.get(Contract, approval.contract)
    return _go_on(call, contract) if decision == "approved" else withdraw_contract(call, contract)


@app.operation("POST /approvals/{approval}/delegate")
def delegate_approval(call: Call, approval: Approval, to: Email) -> Approval:
    """Pass an undecided approval to another person, as its approver or an admin."""
    call.require_status(approval, "waiting", "pending", to="delegate it")
    if call.actor != approval.approver:
        call.require_role("admin", "delegate another person's approval")
    log(call, approval.contract, f"delegated {approval.rule} from {approval.approver} to {to}")
    return call.save(approval, approver=to)


@app.operation("POST /contracts/{contract}/withdraw")
def withdraw_contract(call: Call, contract: Contract) -> Contract:
    """Take a contract that is in review or approved back to draft, to change it. All its approvals become void."""
    _void_approvals(call, contract)
    return call.move(contract, "draft")


@app.operation("POST /contracts/{contract}/cancel")
def cancel_contract(call: Call, contract: Contract, reason: Line) -> Contract:
    """Abandon, for good, a contract that is neither signed nor out for signature. Its history is kept."""
    _void_approvals(call, contract)
    log(call, contract.number, f"cancelled: {reason}")
    return call.move(contract, "cancelled")
