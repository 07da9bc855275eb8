"""What contracts are made from: counterparties, approved clauses and templates."""

from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.contracts.records import (
    Clause,
    Contract,
    ContractType,
    Counterparty,
    Months,
    Section,
    Values,
    app,
)
from cle_services.kit import ZERO, Call, Code, Conflict, Day, Invalid, Line, Name, NonNegativeMoney, Record


@app.resource("templates", key="code")
class Template(Record):
    """A standard form of contract: library clauses in order, and the usual term."""

    code: Code
    title: Name
    type: ContractType
    clauses: Annotated[list[Code], Field(min_length=1, max_length=100)]
    term_months: Months | None = None
    renewal_months: Months | None = None
    notice_days: Annotated[int, Field(ge=0, le=730)] = 30

    def before_save(self, call: Call, old: Self | None) -> None:
        clauses = [_in_use(call.get(Clause, code)) for code in self.clauses]
        if len({clause.heading for clause in clauses}) < len(clauses):
            raise Invalid("Two of the clauses have one heading.", fix="Name one clause for each topic.")
        self.clauses = [clause.code for clause in clauses]


_FORM = ("title", "clauses", "term_months", "renewal_months", "notice_days")

counterparties = app.offer(Counterparty).list(filters=["status"], search=["name", "registration_number"]).get()
counterparties.create("name", "address", "registration_number").update("name", "address", "registration_number")
clauses = app.offer(Clause).list(filters=["heading", "position", "retired"], search=["heading", "text", "guidance"])
clauses.create("code", "heading", "text", "position", "guidance", role="admin").update("text", "guidance", role="admin")
templates = app.offer(Template).list(filters=["type", "clauses"], search=["title"])
templates.create("code", "type", *_FORM, role="admin").update(*_FORM, role="admin")


def _in_use(clause: Clause) -> Clause:
    if clause.retired:
        raise Conflict(f"The clause {clause.code} is retired.", fix=f"Use another with the heading {clause.heading}.")
    return clause


@app.operation("POST /counterparties/{counterparty}/diligence")
def record_due_diligence(
    call: Call, counterparty: Counterparty, outcome: Literal["cleared", "blocked"], findings: Line
) -> Counterparty:
    """Record the outcome of a check on a counterparty. Only an admin clears one that is blocked."""
    if (counterparty.status, outcome) == ("blocked", "cleared"):
        call.require_role("admin", "clear a blocked counterparty")
    return call.save(counterparty, status=outcome, findings=findings)


@app.operation("POST /clauses/{clause}/retire", role="admin")
def retire_clause(call: Call, clause: Clause) -> Clause:
    """Take a clause out of use for new wording. No template may still have it."""
    if template := call.first(Template, clauses=clause.code):
        raise Conflict(f"The template {template.code} has this clause.", fix="Replace it there first.")
    return call.save(clause, retired=True)


@app.operation("POST /contracts/{contract}/clauses")
def insert_clause(call: Call, contract: Contract, clause: Clause) -> Section:
    """Put a library clause into a draft. It replaces a section with its heading, as when conceding a fallback."""
    section = call.first(Section, contract=contract.number, heading=_in_use(clause).heading)
    return call.save(
        section or Section(contract=contract.number, heading=clause.heading, text=clause.text),
        text=clause.text,
        clause=clause.code,
    )


@app.operation("POST /templates/{template}/draft")
def draft_from_template(
    call: Call,
    template: Template,
    counterparty: Counterparty,
    effective_date: Day,
    value: NonNegativeMoney = ZERO,
    fields: Values | None = None,
) -> Contract:
    """Draft a contract from a template, with its clauses and its usual term. `fields` fills its {{placeholders}}."""
    contract = Contract(
        title=f"{template.title} with {counterparty.name}",
        type=template.type,
        counterparty=counterparty.id,
        effective_date=effective_date,
    )
    usual = template.model_dump(include={"term_months", "renewal_months", "notice_days"})
    call.save(contract, template=template.code, value=value, fields=fields or {}, **usual)
    for place, code in enumerate(template.clauses, 1):
        # Gaps leave room for sections in between.
        call.save(insert_clause(call, contract, call.get(Clause, code)), position=10 * place)
    return contract
