"""A fictional company's contracts, one at each step. The clauses are samples, not legal advice."""

from cle_services import Client

YOU, DANA, LEE = "you@company.example", "dana@company.example", "lee@company.example"
INES = "ines@larkspur.example"

_CLAUSES = [
    ("SCOPE", "Scope", "preferred", "We will provide {{services}} to {{counterparty}} from {{effective_date}}."),
    ("FEES", "Fees", "preferred", "The fees are {{value}} a year, payable within 30 days of each invoice."),
    ("CAP", "Liability", "preferred", "Neither side is liable for more than one year's fees."),
    ("CAP-2X", "Liability", "fallback", "Neither side is liable for more than two years' fees."),
]
_SIGNERS = [
    {"name": "Ines Varga", "email": INES, "side": "counterparty"},
    {"name": "Dana Reyes", "email": DANA, "side": "us"},
]


def seed(api: Client) -> None:
    for code, heading, position, text in _CLAUSES:
        api.create_clause(code=code, heading=heading, position=position, text=text)
    api.create_template(
        code="MSA",
        title="Services agreement",
        type="services",
        clauses=["SCOPE", "FEES", "CAP"],
        term_months=12,
        renewal_months=12,
    )
    api.create_approval_rule(name="Legal", approver=LEE, only_if_nonstandard=True)
    api.create_approval_rule(name="Budget", approver=YOU, step=2, from_value=50000)
    api.create_signatory(email=DANA, limit=500000)
    api.create_signatory(email=YOU, limit=10000)
    api.create_counterparty(name="Larkspur Foods Inc.")
    api.create_counterparty(name="Tidewater Freight Ltd")
    api.record_due_diligence(counterparty=1, outcome="cleared", findings="In good standing.")

    def draft(client: Client, counterparty: int, day: str, value: int, services: str) -> None:
        client.draft_from_template(
            template="MSA", counterparty=counterparty, effective_date=day, value=value, fields={"services": services}
        )

    last_year = api.acting_as(YOU).at("2025-04-22T10:00:00Z")
    draft(last_year, 1, "2025-05-01", 24000, "label design")
    last_year.submit_contract(contract="C-1")
    last_year.send_for_signature(contract="C-1", signers=_SIGNERS)
    for signer in (INES, DANA):
        last_year.acting_as(signer).sign_envelope(envelope=1)
    api.create_obligation(
        contract="C-1", description="Send the service report", owed_by="us", due_date="2026-02-28", every_months=3
    )

    dana = api.acting_as(DANA).at("2026-02-24T11:00:00Z")
    draft(dana, 1, "2026-04-01", 9000, "photography")
    dana.submit_contract(contract="C-2")
    dana.send_for_signature(contract="C-2", signers=[{"name": "Alex Moor", "email": YOU, "side": "us"}, _SIGNERS[0]])
    draft(dana, 2, "2026-04-01", 80000, "a new fleet livery")
    dana.submit_contract(contract="C-3")
    draft(dana, 2, "2026-05-01", 15000, "signage")
    dana.snapshot_contract(contract="C-4", note="Sent to Tidewater")
    fees = dana.list_sections(contract="C-4")["items"][1]["id"]
    dana.propose_redline(section=fees, side="counterparty", old_text="30 days", new_text="60 days")
    dana.create_comment(contract="C-4", body="Finance would accept 45 days.")
    dana.attach_file(contract="C-4", file={"filename": "quote.txt", "text": "Signage for 3 depots: 15,000\n"})
