"""A fictional importer's bank, with payments at each step. The bank details are made up."""

from cle_services import Client

YOU, DANA, LEE = "you@company.example", "dana@company.example", "lee@company.example"


def _details(account_number: str) -> dict[str, str]:
    return {"routing_number": "123456780", "account_number": account_number}


def seed(api: Client) -> None:
    bank = api.at("2026-02-20T10:00:00Z")
    bank.create_account(code="OPERATING", name="Operating", overdraft_limit=5000, two_approvals_from=25000)
    bank.create_account(code="RESERVE", name="Reserve")
    bank.create_account(code="EURO", name="Suppliers in Europe", currency="EUR")
    bank.create_signer(email=YOU, approval_limit=10000)
    bank.create_signer(email=DANA, approval_limit=250000)
    bank.create_holiday(date="2026-05-25", name="Memorial Day")
    bank.create_rate(base="EUR", quote="USD", mid="1.08")
    bank.create_deposit_rate(currency="USD", days=30, percent="3.6")
    bank.create_watchlist_entry(name="Blackreef Trading", reason="A fictional embargo")
    bank.receive_funds(account="OPERATING", amount=120000, payer="Larkspur Foods", reference="INV-1041")
    bank.transfer_funds(source="OPERATING", target="RESERVE", amount=40000)
    bank.place_deposit(account="RESERVE", principal=30000, days=30)
    bank.create_card(account="OPERATING", holder=LEE, monthly_limit=3000, blocked_categories=["cash"])
    bank.authorize_card_charge(card=1, merchant="Harbour Hotel", category="travel", amount=420)
    stay = bank.capture_card_charge(card_charge=1)["transaction"]
    bank.attach_receipt(transaction=stay, file={"filename": "hotel.txt", "text": "2 nights at 210.00\n"})
    api.authorize_card_charge(card=1, merchant="Corner Bistro", category="meals", amount=64)

    lee, dana = api.acting_as(LEE), api.acting_as(DANA)
    for number, name in enumerate(["Inkwell Print", "Quayside Properties", "Tidewater Freight"], 1):
        lee.create_payee(name=name, details=_details(f"0004410{number}"))
    for payee in (1, 2):
        dana.verify_payee(payee=payee, evidence="Called the number on the contract.")
    for amount in (408, 1290, 8650, 75):
        lee.create_payment(account="OPERATING", payee=1, amount=amount, reference=f"P-{amount}")
    for payment in ("PMT-1", "PMT-2", "PMT-3"):
        lee.submit_payment(payment=payment)
    for payment in ("PMT-1", "PMT-2"):
        dana.approve_payment(payment=payment)
    lee.release_payment(payment="PMT-1")
    rows = [{"payee": 1, "amount": 300, "reference": "P-300"}, {"payee": 2, "amount": 650, "reference": "Parking"}]
    lee.submit_payment_run(name="Week 10", account="OPERATING", rows=rows, control_total=950)
    lee.create_standing_order(
        account="OPERATING", payee=2, amount=4500, reference="Rent", every="month", first_date="2026-03-31"
    )
    lee.create_mandate(
        reference="M-001",
        account="OPERATING",
        debtor="Brightwell Labs",
        details=_details("778812"),
        signed_on="2026-02-02",
    )
    lee.collect_direct_debit(mandate="M-001", amount=1800, reference="March service")
    lee.create_cheque(account="OPERATING", serial=1001, pay_to="City Treasurer", amount=260, date="2026-02-25")
    lee.quote_exchange(source="OPERATING", target="EURO", amount=5000, fixed="buy")
