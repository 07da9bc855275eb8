"""Envelopes, in which an approved text goes from signer to signer."""

from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.contracts.drafting import attach_file
from cle_services.apps.contracts.lifecycle import take_effect
from cle_services.apps.contracts.records import Contract, ContractNumber, Counterparty, Revision, app, log
from cle_services.apps.contracts.wording import latest_revision
from cle_services.kit import (
    Call,
    Conflict,
    Email,
    Forbidden,
    Invalid,
    Line,
    Name,
    NonNegativeMoney,
    Record,
    Ref,
    Shape,
    Timestamp,
    Upload,
)

COUNTERPARTY_FIRST = app.quirk("counterparty_signs_first", bool, "true if our side must sign after the other")
DILIGENCE_FROM = app.quirk("diligence_from", NonNegativeMoney, "the value from which the counterparty must be cleared")

REMINDER_GAP = timedelta(hours=24)

Side = Literal["us", "counterparty"]
ValidDays = Annotated[int, Field(ge=1, le=120)]


@app.resource("signatories", key="email")
class Signatory(Record):
    """A person who may sign for the company, up to a contract value."""

    email: Email
    limit: NonNegativeMoney


@app.resource("envelopes", moves={"sent": ["completed", "declined", "voided"]})
class Envelope(Record):
    """A request to sign one revision of a contract. After expires_at nobody can sign until it is extended."""

    contract: ContractNumber
    revision: int
    sha256: str
    expires_at: Timestamp
    status: Literal["sent", "completed", "declined", "voided"] = "sent"
    status_note: Line | None = None


@app.resource(
    "signers",
    unique=["envelope", "email"],
    moves={"waiting": ["pending", "void"], "pending": ["signed", "declined", "void"]},
)
class Signer(Record):
    """A person asked to sign an envelope. They are waiting until those before them have signed, and then pending."""

    envelope: Annotated[int, Ref("envelopes")]
    name: Name
    email: Email
    side: Side
    status: Literal["waiting", "pending", "signed", "declined", "void"] = "waiting"
    signed_at: Timestamp | None = None
    reminded_at: Timestamp | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        # Authority is checked again at the signature, since it may have been taken away meanwhile.
        if self.side == "us" and (old is None or old.email != self.email or self.status == "signed"):
            _require_authority(call, self.email, call.get(Contract, call.get(Envelope, self.envelope).contract))


signatories = app.offer(Signatory).list().create("email", "limit", role="admin")
signatories.update("limit", role="admin").delete(role="admin")
app.offer(Envelope).list(filters=["contract", "status", "expires_at"])
app.offer(Signer).list(filters=["envelope", "email", "status", "side"])


def _require_authority(call: Call, email: str, contract: Contract) -> None:
    able = [signatory.email for signatory in call.find(Signatory) if signatory.limit >= contract.value]
    if email not in able:
        raise Conflict(
            f"{email} may not sign for {contract.value}.", fix=f"Those who may: {', '.join(able) or 'nobody'}."
        )


def _require_acceptable(call: Call, contract: Contract) -> None:
    counterparty, limit = call.get(Counterparty, contract.counterparty), call.quirk(DILIGENCE_FROM)
    call.require_status(counterparty, "unchecked", "cleared", to="sign with them")
    if limit is not None and contract.value >= limit and counterparty.status != "cleared":
        raise Conflict(
            f"From {limit} up, the counterparty must be cleared.", fix="See record_due_diligence.", code="policy"
        )


def _pass_on(call: Call, envelope: Envelope) -> Envelope:
    if following := call.first(Signer, envelope=envelope.id, status="waiting"):
        call.move(following, "pending")
        return envelope
    take_effect(call, call.get(Contract, envelope.contract))
    return call.move(envelope, "completed")


def _abandon(call: Call, envelope: Envelope, status: str, reason: str) -> Envelope:
    call.move(envelope, status, status_note=reason)
    for signer in call.find(Signer, envelope=envelope.id):
        if signer.status in ("waiting", "pending"):
            call.move(signer, "void")
    log(call, envelope.contract, f"{status} envelope {envelope.id}: {reason}")
    call.move(call.get(Contract, envelope.contract), "approved")
    return envelope


def _callers_turn(call: Call, envelope: Envelope) -> Signer:
    call.require_status(envelope, "sent", to="sign or decline it")
    signer = call.first(Signer, envelope=envelope.id, email=call.actor)
    if signer is None:
        raise Forbidden("You are not a signer of this envelope.", fix="Nobody signs for another. See list_signers.")
    call.require_status(signer, "pending", to="sign or decline now")
    return signer


class Recipient(Shape):
    name: Name
    email: Email
    side: Side


@app.operation("POST /contracts/{contract}/envelopes")
def send_for_signature(
    call: Call,
    contract: Contract,
    signers: Annotated[list[Recipient], Field(min_length=2, max_length=20)],
    valid_days: ValidDays = 30,
) -> Envelope:
    """Send an approved contract for electronic signature, one signer after another in the order given.

    Both sides must sign, and ours through signatories whose limit covers its value.
    """
    call.move(contract, "out_for_signature")
    _require_acceptable(call, contract)
    sides = [signer.side for signer in signers]
    if len(set(sides)) < 2:
        raise Invalid("Both sides must sign.", fix="Name a signer for us and one for the counterparty.")
    if call.quirk(COUNTERPARTY_FIRST) and "counterparty" in sides[sides.index("us") :]:
        raise Invalid("We sign last.", fix="Put the counterparty's signers first.", code="policy")
    revision, expires_at = latest_revision(call, contract), call.now + timedelta(days=valid_days)
    envelope = call.save(
        Envelope(contract=contract.number, revision=revision.number, sha256=revision.sha256, expires_at=expires_at)
    )
    for signer in signers:
        call.save(Signer(envelope=envelope.id, **dict(signer)))
    return _pass_on(call, envelope)


@app.operation("POST /envelopes/{envelope}/sign")
def sign_envelope(call: Call, envelope: Envelope) -> Envelope:
    """Sign a contract as yourself, when it is your turn. The last signature makes it signed, and frozen."""
    signer = _callers_turn(call, envelope)
    if call.now > envelope.expires_at:
        raise Conflict(f"Envelope {envelope.id} has expired.", fix="The sender can use extend_envelope.")
    _require_acceptable(call, call.get(Contract, envelope.contract))
    call.move(signer, "signed", signed_at=call.now)
    log(call, envelope.contract, f"signed revision {envelope.revision} as {signer.name}")
    return _pass_on(call, envelope)


@app.operation("POST /envelopes/{envelope}/decline")
def decline_envelope(call: Call, envelope: Envelope, reason: Line) -> Envelope:
    """Refuse to sign, when it is your turn. That ends the envelope, and the contract is merely approved again."""
    call.move(_callers_turn(call, envelope), "declined")
    return _abandon(call, envelope, "declined", reason)


@app.operation("POST /envelopes/{envelope}/void")
def void_envelope(call: Call, envelope: Envelope, reason: Line) -> Envelope:
    """Call back an envelope before its last signature. Those given no longer count, and the contract stays approved."""
    return _abandon(call, envelope, "voided", reason)


@app.operation("POST /envelopes/{envelope}/extend")
def extend_envelope(call: Call, envelope: Envelope, valid_days: ValidDays) -> Envelope:
    """Let an unfinished envelope, even an expired one, be signed for some days from now."""
    call.require_status(envelope, "sent", to="extend it")
    return call.save(envelope, expires_at=max(envelope.expires_at, call.now + timedelta(days=valid_days)))


@app.operation("POST /signers/{signer}/remind")
def remind_signer(call: Call, signer: Signer) -> Signer:
    """Record a reminder to the signer whose turn it is, at most once in 24 hours."""
    call.require_status(signer, "pending", to="remind them")
    if signer.reminded_at and call.now - signer.reminded_at < REMINDER_GAP:
        raise Conflict(f"{signer.name} was reminded in the last 24 hours.", fix="Wait, or use replace_signer.")
    log(call, call.get(Envelope, signer.envelope).contract, f"reminded {signer.email}")
    return call.save(signer, reminded_at=call.now)


@app.operation("POST /signers/{signer}/replace")
def replace_signer(call: Call, signer: Signer, name: Name, email: Email) -> Signer:
    """Put another person of the same side in the place of one who has not signed, or correct their address."""
    call.require_status(signer, "waiting", "pending", to="replace them")
    log(call, call.get(Envelope, signer.envelope).contract, f"replaced the signer {signer.email} with {email}")
    return call.save(signer, name=name, email=email, reminded_at=None)


@app.operation("POST /contracts/{contract}/signed-copy")
def record_paper_signature(call: Call, contract: Contract, signatory: Signatory, file: Upload) -> Contract:
    """Record that an approved contract was signed on paper by one of our signatories, and file the signed copy."""
    call.require_status(contract, "approved", to="record a signed copy")
    _require_acceptable(call, contract)
    _require_authority(call, signatory.email, contract)
    log(call, contract.number, f"filed {attach_file(call, contract, file).filename}, signed by {signatory.email}")
    return take_effect(call, contract)


class Certificate(Shape):
    contract: str
    sha256: str = Field(description="Of the signed text, in UTF-8.")
    sent_by: str
    sent_at: Timestamp
    signers: list[Signer]


@app.operation("GET /envelopes/{envelope}/certificate")
def certify_envelope(call: Call, envelope: Envelope) -> Certificate:
    """Give the certificate of completion of a signed envelope: the text's fingerprint, and who signed when."""
    call.require_status(envelope, "completed", to="certify it")
    signers = call.find(Signer, envelope=envelope.id)
    return Certificate(
        contract=envelope.contract,
        sha256=envelope.sha256,
        sent_by=envelope.created_by,
        sent_at=envelope.created_at,
        signers=signers,
    )


class Verdict(Shape):
    revision: int | None = Field(description="The latest revision with exactly this text, if any.")
    is_signed_text: bool


@app.operation("POST /contracts/{contract}/verify", role="viewer")
def verify_copy(call: Call, contract: Contract, file: Upload) -> Verdict:
    """Check whether a file is, byte for byte, the text that was signed, or some other revision. It changes nothing."""
    same = call.find(Revision, contract=contract.number, sha256=file.file_fields()["sha256"])
    is_signed = bool(same and contract.signed_at and same[-1].id == latest_revision(call, contract).id)
    return Verdict(revision=same[-1].number if same else None, is_signed_text=is_signed)
