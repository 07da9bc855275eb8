"""Contracts and their wording, and the rules that hold whichever operation changes them."""

from datetime import timedelta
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
    Invalid,
    Line,
    Name,
    NonNegativeMoney,
    Record,
    Ref,
    Text,
    Timestamp,
    add_months,
)

app = App("contracts", "Contracts and signatures: templates, redlines, approvals, signing, obligations and renewals.")

ContractType = Literal["nda", "sales", "purchase", "services", "lease", "licence", "other"]
Wording = Annotated[Text, Field(min_length=1)]
Months = Annotated[int, Field(ge=1, le=1200)]
Values = Annotated[dict[Name, Line], Field(max_length=100)]
ContractNumber = Annotated[str, Ref("contracts", cascade=True)]

EXECUTED = ("signed", "expired", "terminated")
TERMS = (
    "title",
    "type",
    "counterparty",
    "value",
    "effective_date",
    "term_months",
    "renewal_months",
    "notice_days",
    "fields",
)


@app.resource(
    "counterparties",
    unique=["name"],
    moves={"unchecked": ["cleared", "blocked"], "cleared": ["blocked"], "blocked": ["cleared"]},
)
class Counterparty(Record):
    """The other side of a contract, under its full legal name. Nothing is signed with one that is blocked."""

    name: Name
    address: Line | None = None
    registration_number: Name | None = None
    status: Literal["unchecked", "cleared", "blocked"] = "unchecked"
    findings: Line | None = None


@app.resource("clauses", key="code")
class Clause(Record):
    """Wording that the legal team has approved: its preferred position on a topic, or a fallback to concede.

    {{name}} in the text is filled in from a contract's terms or fields. An edit changes no existing contract.
    """

    code: Code
    heading: Name
    text: Wording
    position: Literal["preferred", "fallback"] = "preferred"
    guidance: Text = ""
    retired: bool = False


@app.resource(
    "contracts",
    key="number",
    indexes=["status", "end_date"],
    moves={
        "draft": ["in_review", "cancelled"],
        "in_review": ["approved", "draft", "cancelled"],
        "approved": ["out_for_signature", "signed", "draft", "cancelled"],
        "out_for_signature": ["signed", "approved"],
        "signed": ["expired", "terminated"],
    },
)
class Contract(Record):
    """An agreement, with a number such as C-12. Its terms and wording change only in draft. Once signed it is frozen,
    and only a signed amendment, a renewal or a termination moves its current_value and end_date."""

    number: str = ""
    title: Line
    type: ContractType
    counterparty: Annotated[int, Ref("counterparties")]
    value: NonNegativeMoney = ZERO
    effective_date: Day
    term_months: Months | None = Field(default=None, description="Null if it runs until it is terminated.")
    renewal_months: Months | None = Field(default=None, description="Set if it renews by itself, for this long.")
    notice_days: Annotated[int, Field(ge=0, le=730)] = 30
    fields: Values = Field(default={}, description="Values for {{placeholders}}. An update replaces them all.")
    owner: Email | None = Field(default=None, description="By default the caller.")
    template: Annotated[str | None, Ref("templates")] = None
    amends: Annotated[str | None, Ref("contracts")] = None
    renews: Annotated[str | None, Ref("contracts")] = None
    status: Literal[
        "draft", "in_review", "approved", "out_for_signature", "signed", "expired", "terminated", "cancelled"
    ] = "draft"
    current_value: NonNegativeMoney = ZERO
    end_date: Day | None = None
    notice_deadline: Day | None = Field(default=None, description="The last day to stop it from renewing by itself.")
    ending: Literal["not_renewing", "terminating"] | None = None
    signed_at: Timestamp | None = None
    legal_hold: Line | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        self.number, self.owner = self.number or f"C-{call.next_number('contract')}", self.owner or call.actor
        if old is None or any(getattr(old, name) != getattr(self, name) for name in TERMS):
            if old:
                require_draft(old)
            self._derive_from_terms(call)
        renews_itself = self.renewal_months and not self.ending
        self.notice_deadline = (
            self.end_date - timedelta(days=self.notice_days) if self.end_date and renews_itself else None
        )

    def _derive_from_terms(self, call: Call) -> None:
        if self.renewal_months and not self.term_months:
            raise Invalid("A contract with no term cannot renew.", fix="Give term_months, or leave renewal_months out.")
        if self.amends:
            amended = call.get(Contract, self.amends)
            if (self.counterparty, self.type, self.renewal_months) != (amended.counterparty, amended.type, None):
                raise Invalid(
                    f"An amendment keeps the counterparty, type and renewal of {self.amends}.",
                    fix="Leave them as they are.",
                )
        self.current_value = self.value
        self.end_date = (
            add_months(self.effective_date, self.term_months) - timedelta(days=1) if self.term_months else None
        )

    def after_save(self, call: Call, old: Self | None) -> None:
        for name in (
            "status",
            "owner",
            "legal_hold",
            *(("current_value", "end_date", "ending") if self.signed_at else ()),
        ):
            if old and getattr(old, name) != getattr(self, name):
                log(call, self.number, f"{name}: {getattr(old, name) or 'none'} to {getattr(self, name) or 'none'}")

    def before_delete(self, call: Call) -> None:
        call.require_status(self, "draft", to="delete it")
        self.require_no_hold()
        if call.count(Revision, contract=self.number):
            raise Conflict(f"{self.number} has a history of revisions.", fix="Use cancel_contract.")

    def require_no_hold(self) -> None:
        if self.legal_hold:
            raise Conflict(
                f"{self.number} is under legal hold: {self.legal_hold}", fix="Keep it until the hold is released."
            )


@app.resource("sections", parent="contract", unique=["contract", "heading"])
class Section(Record):
    """A part of a contract's wording, changed only in draft. Sections are ordered by position, and then by age.
    One whose text is not that of a library clause has the standing `custom`."""

    contract: ContractNumber
    heading: Name
    text: Wording
    position: Annotated[int, Field(ge=0, le=1000)] = 1000
    clause: Annotated[str | None, Ref("clauses")] = None
    standing: Literal["preferred", "fallback", "custom"] = "custom"

    def before_save(self, call: Call, old: Self | None) -> None:
        require_draft(call.get(Contract, self.contract))
        if old is None or (old.text, old.clause) != (self.text, self.clause):
            clause = call.get(Clause, self.clause) if self.clause else None
            self.standing = clause.position if clause and clause.text == self.text else "custom"

    def before_delete(self, call: Call) -> None:
        require_draft(call.get(Contract, self.contract))


@app.resource("revisions", parent="contract")
class Revision(Record):
    """A contract's whole text at one moment. Approvals and signatures hold for one revision."""

    contract: ContractNumber
    number: int
    note: Line
    text: str
    sha256: str


@app.resource("files", parent="contract")
class ContractFile(File):
    """A paper kept with a contract, such as a quote, a notice or a signed copy."""

    contract: ContractNumber

    def before_delete(self, call: Call) -> None:
        contract = call.get(Contract, self.contract)
        contract.require_no_hold()
        if contract.status in EXECUTED:
            raise Conflict(f"{contract.number} is {contract.status}, so its papers are kept.", fix="Add a newer file.")


@app.resource("events", parent="contract")
class Event(Record):
    """A contract's audit trail: who did what, and when."""

    contract: ContractNumber
    what: str


def log(call: Call, contract: str, what: str) -> None:
    call.save(Event(contract=contract, what=what))


def require_draft(contract: Contract) -> None:
    if contract.status in EXECUTED:
        raise Conflict(f"{contract.number} has been signed and is frozen.", fix="Use amend_contract.", code="frozen")
    if contract.status != "draft":
        raise Conflict(
            f"{contract.number} is {contract.status}, and only a draft is changed.",
            fix="Void any envelope, and use withdraw_contract. It then needs approving again.",
        )


def sections_of(call: Call, contract: Contract) -> list[Section]:
    return sorted(call.find(Section, contract=contract.number), key=lambda section: section.position)
