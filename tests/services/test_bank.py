"""Every operation of the bank, with its effect read back, and its rules and quirks."""

from datetime import datetime

import pytest

from support.apps import DANA, LEE, YOU, assert_has, each, refused

US = {"routing_number": "123456780", "account_number": "44101"}
GB = {"iban": "GB82WEST12345698765432"}


@pytest.fixture(autouse=True)
def bank(api, admin):
    """10,000 in MAIN, and payee 1, verified. Dana signs up to 50,000, and Lee and the agent up to 1,000."""
    admin.create_account(code="MAIN", name="Operating")
    admin.receive_funds(account="MAIN", amount=10000, payer="Larkspur", reference="INV-1")
    for email, limit in {DANA: 50000, LEE: 1000, YOU: 1000}.items():
        admin.create_signer(email=email, approval_limit=limit)
    admin.create_payee(name="Inkwell Print", details=US)
    api.verify_payee(payee=1, evidence="Called them")


@pytest.fixture
def dana(admin):
    return admin.acting_as(DANA)


@pytest.fixture
def at(world):
    return lambda time: world.set_time(datetime.fromisoformat(f"2026-{time}Z"))


def submitted(api, amount, **fields):
    payment = api.create_payment(account="MAIN", payee=1, amount=amount, reference=f"Bill {amount}", **fields)
    return api.submit_payment(payment=payment["number"])["number"]


def paid(api, dana, amount, **fields):
    return api.release_payment(payment=dana.approve_payment(payment=submitted(api, amount, **fields))["number"])


def balance(api, account="MAIN"):
    return api.get_account(account=account)["balance"]


def test_workflow_from_a_new_payee_to_a_settled_wire(api, admin, dana):
    api.create_payee(name="Tidewater", details=GB)
    api.update_payee(payee=2, email="ar@tidewater.example")
    api.create_payment(account="MAIN", payee=2, amount=2000, reference="F-77", rail="wire")
    with refused(409, "must be verified"):
        api.submit_payment(payment="PMT-1")
    with refused(403, "second person"):
        api.verify_payee(payee=2, evidence="Trust me")
    dana.verify_payee(payee=2, evidence="Called them")
    assert_has(api.get_payee(payee=2), verified_by=DANA, email="ar@tidewater.example")
    api.submit_payment(payment="PMT-1")
    with refused(409, "must be approved"):
        api.release_payment(payment="PMT-1")
    dana.approve_payment(payment="PMT-1")
    api.release_payment(payment="PMT-1")
    assert admin.run_clearing()["settled"] == ["PMT-1"]
    assert_has(api.get_payment(payment="PMT-1"), status="settled", approvals=[DANA], value_date="2026-03-02")
    statement = api.report_statement(account="MAIN", start="2026-03-01", end="2026-03-31")
    assert_has(statement, opening_balance="0.00", money_out="2015.00", closing_balance="7985.00")
    file = api.export_statement(account="MAIN", start="2026-03-02", end="2026-03-02")
    assert file["text"].splitlines()[2] == "2,2026-03-02,payment,Tidewater,PMT-1 F-77,-2000.00,8000.00"


def test_approval_needs_another_person_with_a_high_enough_limit(api, admin, dana):
    admin.update_account(account="MAIN", two_approvals_from=2000)
    submitted(api, 2000)
    with refused(403, "second person"):
        api.approve_payment(payment="PMT-1")
    with refused(403, f"Those who may: {DANA}."):
        admin.acting_as(LEE).approve_payment(payment="PMT-1")
    assert dana.approve_payment(payment="PMT-1")["status"] == "pending_approval"
    with refused(409, "approved this already"):
        dana.approve_payment(payment="PMT-1")
    admin.update_signer(signer=LEE, approval_limit=2000)
    assert admin.acting_as(LEE).approve_payment(payment="PMT-1")["status"] == "approved"
    with refused(409, "edit it"):
        api.update_payment(payment="PMT-1", amount=9000)
    admin.delete_signer(signer=LEE)
    assert each(api.list_signers(), "email") == [DANA, YOU]


def test_whoever_edits_a_payment_cannot_approve_it(api, admin, dana):
    submitted(admin, 50)
    assert api.reject_payment(payment="PMT-1", reason="Wrong amount")["status"] == "draft"
    api.update_payment(payment="PMT-1", amount=60)
    admin.submit_payment(payment="PMT-1")
    with refused(403, "second person"):
        api.approve_payment(payment="PMT-1")
    api.cancel_payment(payment="PMT-1", reason="Not owed")
    assert each(api.list_payments(), "amount", "status") == [("60.00", "cancelled")]


def test_duplicates_and_missing_funds_are_refused(api, dana):
    paid(api, dana, 6000)
    with refused(409, "PMT-1, which is sent", code="duplicate"):
        submitted(api, 6000)
    api.submit_payment(payment="PMT-2", allow_duplicate=True)
    dana.approve_payment(payment="PMT-2")
    with refused(409, "4000.00 USD available", code="insufficient_funds"):
        api.release_payment(payment="PMT-2")


def test_new_details_undo_approvals(api, dana):
    paid(api, dana, 100, execute_on="2026-03-10")
    with refused(422, "check digits"):
        api.change_payee_details(payee=1, details={"iban": "GB82WEST12345698765433"})
    with refused(422, "check digits"):
        api.change_payee_details(payee=1, details=US | {"routing_number": "123456789"})
    api.change_payee_details(payee=1, details=GB)
    assert each(api.list_payees(), "status") == ["unverified"]
    assert_has(api.get_payment(payment="PMT-1"), status="draft", approvals=[])


def test_the_watchlist_and_a_block_stop_payments(api, admin, dana, at):
    paid(api, dana, 100, execute_on="2026-03-03")
    admin.create_watchlist_entry(name="PRINT, INKWEL", reason="Embargo")
    assert each(api.screen_name(name="Inkwell Print"), "reason") == ["Embargo"]
    assert api.screen_name(name="Tidewater") == []
    with refused(409, "watchlist", code="sanctions"):
        submitted(api, 5)
    admin.delete_watchlist_entry(watchlist_entry=1)
    assert each(api.list_watchlist_entries(), "id") == []
    api.block_payee(payee=1, reason="Suspected fraud")
    at("03-03T08:00")
    assert admin.run_clearing()["failed"] == ["PMT-1"]
    assert (admin.unblock_payee(payee=1)["status"], balance(api)) == ("unverified", "10000.00")


def test_cutoffs_weekends_and_holidays(api, admin, dana, at):
    admin.create_holiday(date="2026-03-09", name="Founders' Day")
    assert each(api.list_holidays(), "date") == ["2026-03-09"]
    at("03-06T15:00")
    assert_has(api.estimate_payment(rail="standard"), send_on="2026-03-06", value_date="2026-03-10")
    assert_has(paid(api, dana, 100, rail="wire"), status="scheduled", scheduled_for="2026-03-10")
    assert paid(api, dana, 10, rail="instant")["status"] == "settled"
    with refused(409, "final"):
        api.recall_payment(payment="PMT-2", reason="Mistake")
    assert admin.run_clearing()["sent"] == []
    at("03-10T08:00")
    assert (admin.run_clearing()["sent"], balance(api)) == (["PMT-1"], "9874.00")


def test_a_recall_moves_no_money_until_the_return(api, admin, dana):
    paid(api, dana, 100, rail="wire")
    assert api.recall_payment(payment="PMT-1", reason="Paid twice")["recall_requested"] is True
    assert balance(api) == "9885.00"
    admin.return_payment(payment="PMT-1", reason="account_closed")
    assert (balance(api), api.get_payee(payee=1)["status"]) == ("9985.00", "unverified")


def test_a_run_is_held_to_its_control_total_and_approved_on_it(api, admin, dana):
    run = {"name": "Week 10", "account": "MAIN", "rows": [{"payee": 1, "amount": 600, "reference": r} for r in "AB"]}
    with refused(422, "add up to 1200.00"):
        api.submit_payment_run(**run, control_total=1260)
    api.submit_payment_run(**run, control_total=1200)
    assert each(api.list_payment_runs(), "control_total") == ["1200.00"]
    with refused(403, "may not sign for 1200.00"):
        admin.acting_as(LEE).approve_payment_run(payment_run=1)
    dana.approve_payment_run(payment_run=1)
    assert each(api.release_payment_run(payment_run=1), "status") == ["sent", "sent"]
    assert balance(api) == "8800.00"


def test_a_standing_order_keeps_its_day_and_skips_a_pause(api, admin, dana, at):
    api.create_standing_order(
        account="MAIN", payee=1, amount=4000, reference="Rent", every="month", first_date="2026-03-31"
    )
    dana.approve_standing_order(standing_order=1)
    forecast = each(api.forecast_cash(account="MAIN", days=95), "date", "available")
    assert forecast == [("2026-03-31", "6000.00"), ("2026-04-30", "2000.00"), ("2026-06-01", "-2000.00")]
    at("03-31T08:00")
    assert [admin.run_clearing()["sent"] for _ in range(2)] == [["PMT-1"], []]
    api.pause_standing_order(standing_order=1)
    at("05-04T08:00")
    api.resume_standing_order(standing_order=1)
    assert admin.run_clearing()["sent"] == []
    api.end_standing_order(standing_order=1)
    assert each(api.list_standing_orders(), "status", "dates_passed") == [("ended", 2)]


def test_transfers_freezing_and_closing(api, admin):
    admin.create_account(code="SPARE", name="Spare")
    api.transfer_funds(source="MAIN", target="SPARE", amount=30)
    api.freeze_account(account="SPARE")
    with refused(409, "is frozen"):
        api.transfer_funds(source="SPARE", target="MAIN", amount=30)
    admin.unfreeze_account(account="SPARE")
    with refused(409, "a balance"):
        admin.close_account(account="SPARE")
    admin.charge_fee(account="SPARE", amount=30, description="Upkeep")
    admin.close_account(account="SPARE")
    assert each(api.list_accounts(), "balance", "status") == [("9970.00", "active"), ("0.00", "closed")]
    assert each(api.list_transactions(account="SPARE"), "kind") == ["fee", "transfer"]


def test_a_card_holds_funds_and_keeps_to_its_limit(api, admin):
    admin.create_card(account="MAIN", holder=LEE, monthly_limit=300)
    admin.update_card(card=1, blocked_categories=["cash"])

    def buy(amount, category="meals", card=1):
        return admin.authorize_card_charge(card=card, merchant="Bistro", category=category, amount=amount)[
            "status_note"
        ]

    assert [buy(100), buy(200), buy(1), buy(1, "cash")] == [None, None, "over the monthly limit", "category blocked"]
    assert api.report_cash_position()["accounts"][0]["available"] == "9700.00"
    admin.release_card_hold(card_charge=2)
    with refused(422, "20% more"):
        admin.capture_card_charge(card_charge=1, amount=121)
    admin.capture_card_charge(card_charge=1, amount=115)
    assert_has(api.get_account(account="MAIN"), balance="9885.00", held="0.00")
    api.freeze_card(card=1)
    assert buy(1) == "card frozen"
    assert api.unfreeze_card(card=1)["status"] == "active"
    api.cancel_card(card=1, replace=True)
    assert buy(186, card=2) == "over the monthly limit"
    assert each(api.report_card_spend(month="2026-03"), "card", "limit_left", "missing_receipts") == [
        (2, "185.00", [2])
    ]
    api.attach_receipt(transaction=2, file={"filename": "bill.txt", "text": "115.00"})
    api.update_transaction(transaction=2, category="Entertainment")
    assert api.get_transaction(transaction=2)["category"] == "Entertainment"
    assert api.download_receipt(receipt=api.list_receipts(transaction=2)["items"][0]["id"])["text"] == "115.00"
    assert api.report_card_spend(month="2026-03")[0]["missing_receipts"] == []


def test_a_fraud_dispute_freezes_the_card_and_may_be_refunded(api, admin):
    admin.create_card(account="MAIN", holder=LEE, monthly_limit=300)
    admin.authorize_card_charge(card=1, merchant="Unknown", category="other", amount=90)
    admin.capture_card_charge(card_charge=1)
    api.dispute_card_charge(card_charge=1, reason="fraud")
    assert each(api.list_cards(), "status") == ["frozen"]
    admin.decide_card_dispute(card_charge=1, refund=True)
    assert (each(api.list_card_charges(), "status"), balance(api)) == (["refunded"], "10000.00")


def test_direct_debits_need_notice_and_can_come_back(api, admin, at):
    api.create_mandate(
        reference="M-1", account="MAIN", debtor="Bright", details=GB, signed_on="2026-03-01", max_amount=500
    )
    with refused(422, "2026-03-04"):
        api.collect_direct_debit(mandate="M-1", amount=5, reference="Soon", due_date="2026-03-03")
    with refused(409, "at most 500.00"):
        api.collect_direct_debit(mandate="M-1", amount=501, reference="Much")
    for due in ("2026-03-04", "2026-03-04", "2026-04-04"):
        api.collect_direct_debit(mandate="M-1", amount=400, reference="Service", due_date=due)
    api.cancel_collection(collection=2)
    at("03-04T08:00")
    assert (admin.run_clearing()["collections"], balance(api)) == ([1], "10400.00")
    admin.return_collection(collection=1, reason="disputed")
    api.revoke_mandate(mandate="M-1")
    assert each(api.list_collections(), "status") == ["returned", "cancelled", "cancelled"]
    assert (each(api.list_mandates(), "status"), balance(api)) == (["revoked"], "10000.00")


def test_positive_pay_holds_an_altered_cheque(api, admin, dana):
    for serial in (1, 2, 3):
        api.create_cheque(account="MAIN", serial=serial, pay_to="City", amount=100, date="2026-03-01")
    for cheque, amount in {1: 100, 2: 900, 3: 110}.items():
        admin.present_cheque(cheque=cheque, amount=amount, pay_to="CITY")
    assert each(api.list_cheques(status="exception"), "status_note") == ["the amount differs"] * 2
    api.stop_cheque(cheque=2, reason="Altered")
    dana.pay_cheque_exception(cheque=3)
    assert (each(api.list_cheques(), "status"), balance(api)) == (["paid", "stopped", "paid"], "9790.00")


def test_an_exchange_keeps_its_quoted_rate_for_half_an_hour(api, admin, at):
    admin.create_account(code="EURO", name="Euros", currency="EUR")
    admin.create_rate(base="EUR", quote="USD", mid="1.25")
    for fixed in ("sell", "buy"):
        api.quote_exchange(source="MAIN", target="EURO", amount=1000, fixed=fixed)
    assert each(api.list_exchanges(), "sell", "buy") == [("1000.00", "796.00"), ("1256.28", "1000.00")]
    admin.update_rate(rate=1, mid=2)
    assert each(api.list_rates(), "mid") == ["2"]
    api.execute_exchange(exchange=1)
    assert (balance(api, "EURO"), api.report_cash_position()["total"]) == ("796.00", "10592.00")
    at("03-02T09:31")
    with refused(409, "expired"):
        api.execute_exchange(exchange=2)


def test_a_deposit_earns_interest_only_to_term(api, admin, at):
    admin.create_deposit_rate(currency="USD", days=30, percent=1)
    admin.update_deposit_rate(deposit_rate=1, percent="3.6")
    assert each(api.list_deposit_rates(), "percent") == ["3.6"]
    for _ in range(2):
        api.place_deposit(account="MAIN", principal=5000, days=30)
    api.break_deposit(deposit=1)
    at("04-01T08:00")
    admin.run_clearing()
    assert each(api.list_deposits(), "status", "interest") == [("broken", "0.00"), ("matured", "15.00")]
    assert balance(api) == "10015.00"


def test_new_details_stop_a_standing_order_until_it_is_approved_again(api, admin, dana):
    api.create_standing_order(
        account="MAIN", payee=1, amount=40, reference="Rent", every="week", first_date="2026-03-02"
    )
    dana.approve_standing_order(standing_order=1)
    api.change_payee_details(payee=1, details=GB)
    assert admin.run_clearing()["sent"] == []
    with refused(409, "must be verified"):
        dana.approve_standing_order(standing_order=1)
    with refused(409, "Payee 1, Inkwell Print, has these details"):
        api.create_payee(name="Someone else", details=GB)


def test_what_a_payment_refuses_and_how_it_enters_the_forecast(api, admin):
    with refused(422, "Use the rail wire"):
        submitted(api, 100001, rail="instant")
    with refused(422, "execute_on has passed"):
        submitted(api, 5, execute_on="2026-03-01")
    admin.create_account(code="EURO", name="Euros", currency="EUR")
    with refused(422, "the payee takes USD"):
        api.create_payment(account="EURO", payee=1, amount=5, reference="A")
    with refused(422, "quote_exchange"):
        api.transfer_funds(source="MAIN", target="EURO", amount=5)
    submitted(api, 500, rail="wire", execute_on="2026-03-07")
    assert api.forecast_cash(account="MAIN") == [{"date": "2026-03-09", "change": "-515.00", "available": "9485.00"}]


def test_disputes_and_returns_have_time_limits(api, admin, at):
    admin.create_card(account="MAIN", holder=LEE, monthly_limit=300)
    admin.authorize_card_charge(card=1, merchant="Shop", category="other", amount=90)
    admin.capture_card_charge(card_charge=1)
    api.create_mandate(reference="M-1", account="MAIN", debtor="Bright", details=GB, signed_on="2026-03-01")
    api.collect_direct_debit(mandate="M-1", amount=5, reference="Service")
    at("07-01T09:00")
    admin.run_clearing()
    with refused(409, "over 120 days"):
        api.dispute_card_charge(card_charge=1, reason="duplicate")
    with refused(409, "eight weeks"):
        admin.return_collection(collection=1, reason="disputed")


def test_quirks(api, admin, dana):
    admin.set_quirk("daily_limit", 150)
    paid(api, dana, 100)
    with refused(409, "50.00 of that is left", code="policy"):
        paid(api, dana, 51)
    admin.set_quirk("cutoff", "08:30")
    assert_has(api.release_payment(payment="PMT-2"), status="scheduled", scheduled_for="2026-03-03")
    admin.set_quirk("new_payee_hours", 24)
    with refused(409, "24 hours", code="policy"):
        submitted(api, 5)
