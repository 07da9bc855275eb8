"""Working on a draft: its text, redlines, comments and papers."""

import difflib
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.contracts.records import (
    TERMS,
    Contract,
    ContractFile,
    ContractNumber,
    Event,
    Revision,
    Section,
    Wording,
    app,
    require_draft,
)
from cle_services.apps.contracts.wording import latest_revision, render, take_revision
from cle_services.kit import Call, Conflict, Download, Email, Invalid, Line, NotFound, Record, Ref, Shape, Upload


@app.resource("redlines", parent="contract", moves={"open": ["accepted", "rejected"]})
class Redline(Record):
    """A change that one side proposes to the words of a section."""

    contract: ContractNumber
    section: Annotated[int, Ref("sections", cascade=True)]
    side: Literal["us", "counterparty"]
    old_text: str
    new_text: str
    reason: Line | None = None
    status: Literal["open", "accepted", "rejected"] = "open"
    answer: Line | None = None


@app.resource("comments", parent="contract", moves={"open": ["resolved"]})
class Comment(Record):
    """An internal remark on a contract. It is no part of the text."""

    contract: ContractNumber
    body: Wording
    status: Literal["open", "resolved"] = "open"
    resolved_by: Email | None = None


app.offer(Contract).get().create(*TERMS, "owner").update(*TERMS, "owner").delete().list(
    filters=["status", "type", "counterparty", "owner", "current_value", "end_date", "amends", "legal_hold"],
    search=["number", "title", "fields"],
    sort=["id", "end_date", "current_value"],
)
sections = app.offer(Section).list(filters=["standing"], sort=["position"]).delete()
sections.create("heading", "text", "position").update("heading", "text", "position")
app.offer(Revision).list()
app.offer(Redline).list(filters=["status", "side"])
app.offer(Comment).list(filters=["status"]).create("body")
app.offer(ContractFile).list().delete()
app.offer(Event).list()


def text_of(call: Call, contract: Contract) -> str:
    return render(call, contract) if contract.status in ("draft", "cancelled") else latest_revision(call, contract).text


@app.operation("GET /contracts/{contract}/text")
def render_contract(call: Call, contract: Contract) -> Download:
    """Give a contract's whole text with its placeholders filled in. After draft, it is the text that was submitted."""
    return Download(filename=f"{contract.number}.txt", media_type="text/plain", text=text_of(call, contract))


@app.operation("POST /contracts/{contract}/revisions")
def snapshot_contract(call: Call, contract: Contract, note: Line) -> Revision:
    """Keep a draft's present text as a numbered revision, as before sending it to the other side, unless unchanged."""
    require_draft(contract)
    return take_revision(call, contract, note)


class Comparison(Shape):
    diff: str = Field(description="A unified diff. Empty if the texts are the same.")


@app.operation("GET /contracts/{contract}/comparison")
def compare_revisions(call: Call, contract: Contract, old: int, new: int | None = None) -> Comparison:
    """Show what changed between two revisions of a contract or, without `new`, from one to the present text."""

    def lines(number: int | None) -> list[str]:
        if number is None:
            return text_of(call, contract).splitlines(keepends=True)
        if revision := call.first(Revision, contract=contract.number, number=number):
            return revision.text.splitlines(keepends=True)
        raise NotFound(f"{contract.number} has no revision {number}.", fix="See list_revisions.")

    return Comparison(diff="".join(difflib.unified_diff(lines(old), lines(new), str(old), str(new or "present"), n=1)))


def _require_once(section: Section, words: str) -> None:
    if (count := section.text.count(words)) != 1:
        raise Conflict(
            f"The section {section.heading} has those words {count} times.",
            fix="A redline must quote words that its present text has exactly once.",
        )


@app.operation("POST /sections/{section}/redlines")
def propose_redline(
    call: Call,
    section: Section,
    side: Literal["us", "counterparty"],
    old_text: Wording,
    new_text: str,
    reason: Line | None = None,
) -> Redline:
    """Propose, for us or for the counterparty, to replace some words in a draft. The text stays for now."""
    require_draft(call.get(Contract, section.contract))
    _require_once(section, old_text)
    if old_text == new_text:
        raise Invalid("new_text is the same as old_text.", fix="Give the words that should replace it.")
    return call.save(
        Redline(
            contract=section.contract,
            section=section.id,
            side=side,
            old_text=old_text,
            new_text=new_text,
            reason=reason,
        )
    )


@app.operation("POST /redlines/{redline}/accept")
def accept_redline(call: Call, redline: Redline) -> Section:
    """Make a redline's change to its section, which then counts as custom wording."""
    call.move(redline, "accepted")
    section = call.get(Section, redline.section)
    _require_once(section, redline.old_text)
    return call.save(section, text=section.text.replace(redline.old_text, redline.new_text))


@app.operation("POST /redlines/{redline}/reject")
def reject_redline(call: Call, redline: Redline, answer: Line) -> Redline:
    """Turn a redline down, and leave its section as it is."""
    return call.move(redline, "rejected", answer=answer)


@app.operation("POST /comments/{comment}/resolve")
def resolve_comment(call: Call, comment: Comment) -> Comment:
    """Mark a comment on a contract as dealt with."""
    return call.move(comment, "resolved", resolved_by=call.actor)


@app.operation("POST /contracts/{contract}/files")
def attach_file(call: Call, contract: Contract, file: Upload) -> ContractFile:
    """Keep a paper with a contract, in any status. It is no part of the signed text."""
    return call.save(ContractFile(contract=contract.number, **file.file_fields()))


@app.operation("GET /files/{contract_file}/content")
def download_file(call: Call, contract_file: ContractFile) -> Download:
    """Read the content of a paper that is kept with a contract."""
    return contract_file.download()
