"""What inventory refuses, and its quirks."""

import pytest

from support.apps import assert_has, each, refused

TEN = [{"item": "BOLT", "quantity": 10, "unit_price": 2}]


@pytest.fixture(autouse=True)
def order(admin):
    """30 BOLT in A1, and PO-1 sent for 100 more at 2.00 and 5 GLUE."""
    admin.create_warehouse(code="MAIN", name="Main")
    admin.create_location(code="A1", warehouse="MAIN")
    admin.create_item(sku="BOLT", name="Bolt", pack_size=25)
    admin.create_item(sku="GLUE", name="Glue", lot_tracked=True)
    admin.create_supplier(code="ACME", name="Acme")
    admin.adjust_stock(item="BOLT", location="A1", change=30, unit_cost=1, reason="opening")
    lines = [{"item": "BOLT", "quantity": 100, "unit_price": 2}, {"item": "GLUE", "quantity": 5, "unit_price": 1}]
    admin.create_purchase_order(supplier="ACME", warehouse="MAIN", lines=lines)
    admin.submit_purchase_order(purchase_order="PO-1")
    admin.send_purchase_order(purchase_order="PO-1")


def receive(api, quantity, item="BOLT", **more):
    return api.receive_goods(purchase_order="PO-1", location="A1", lines=[{"item": item, "quantity": quantity, **more}])


def bill(api, quantity, price, reference="A-1"):
    lines = [{"item": "BOLT", "quantity": quantity, "unit_price": price}]
    return api.enter_invoice(purchase_order="PO-1", reference=reference, invoice_date="2026-03-02", lines=lines)[
        "number"
    ]


def test_stock_cannot_go_negative(api):
    with refused(409, "cannot go negative"):
        api.adjust_stock(item="BOLT", location="A1", change=-31, reason="Lost")
    with refused(409, "only 30 usable"):
        api.issue_stock(item="BOLT", warehouse="MAIN", quantity=31, reference="Job")


def test_reserved_stock_is_for_its_reservation_alone(api):
    wanted = {"item": "BOLT", "warehouse": "MAIN", "quantity": 20, "reference": "SO-1"}
    api.reserve_stock(**wanted)
    for operation in (api.reserve_stock, api.issue_stock):
        with refused(409, "Only 10 of BOLT is available"):
            operation(**wanted)
    with refused(409, "Only 10 of BOLT is available"):
        api.adjust_stock(item="BOLT", location="A1", change=-11, reason="Lost")
    with refused(409, "Only 20 is left"):
        api.fulfil_reservation(reservation="RES-1", quantity=21)
    assert_has(api.fulfil_reservation(reservation="RES-1"), status="fulfilled")


def test_the_last_unit_takes_the_last_cent(api):
    receive(api, 40)
    for quantity in (23, 23, 24):
        api.issue_stock(item="BOLT", warehouse="MAIN", quantity=quantity, reference="Job")
    assert_has(api.get_item(item="BOLT"), owned="0", stock_value="0.00")


def test_a_count_freezes_its_location_until_all_is_counted(api):
    api.start_count(location="A1")
    with refused(409, "being counted"):
        receive(api, 1)
    with refused(409, "BOLT is not counted yet"):
        api.post_count(count="CNT-1")


def test_a_receipt_must_fit_the_order_and_the_item(api):
    with refused(409, "only 100 is outstanding"):
        receive(api, 101)
    with refused(422, "GLUE is tracked by lot"):
        receive(api, 1, "GLUE")
    with refused(409, "has expired"):
        receive(api, 1, "GLUE", lot="OLD", expires_on="2026-03-01")
    receive(api, 1)
    with refused(409, "Use close_purchase_order"):
        api.cancel_purchase_order(purchase_order="PO-1", reason="Late")
    with refused(422, "closing it short"):
        api.close_purchase_order(purchase_order="PO-1")


def test_only_a_lot_of_the_order_goes_back_on_it(api):
    receive(api, 2, "GLUE", lot="NEW")
    api.adjust_stock(item="GLUE", location="A1", change=2, lot="OTHER", reason="Found")
    with refused(409, "did not come on PO-1"):
        api.return_goods(purchase_order="PO-1", item="GLUE", location="A1", quantity=1, lot="OTHER", reason="Dry")


def test_an_invoice_must_match_the_receipts_and_is_counted_once(api, admin):
    first, second = bill(api, 60, 2), bill(api, 60, 2, "A-2")
    with refused(409, "billed 60, but 0 is received"):
        admin.approve_invoice(invoice=first, variance_reason="Trust them")
    receive(api, 100)
    api.approve_invoice(invoice=first)
    with refused(409, "billed 60, but 40 is received"):
        api.approve_invoice(invoice=second)
    with refused(409, "duplicate of INV-1"):
        bill(api, 1, 2, "a-1")
    with refused(409, "Only 40 of BOLT is received and not invoiced"):
        api.return_goods(purchase_order="PO-1", item="BOLT", location="A1", quantity=41, reason="Rust")


def test_only_an_admin_accepts_another_price(api, admin):
    receive(api, 10)
    invoice = bill(api, 10, "2.04")
    with refused(409, "billed at 2.04, but ordered at 2.00"):
        api.approve_invoice(invoice=invoice)
    with refused(403, "accept a price variance"):
        api.approve_invoice(invoice=invoice, variance_reason="Surcharge")
    assert_has(admin.approve_invoice(invoice=invoice, variance_reason="Surcharge"), status="approved")


def test_a_supplier_on_hold_gets_neither_orders_nor_money(api):
    receive(api, 10)
    api.approve_invoice(invoice=bill(api, 10, 2))
    api.hold_supplier(supplier="ACME", reason="Bank details in doubt")
    with refused(409, "cannot pay it"):
        api.pay_invoice(invoice="INV-1", payment_reference="P1")
    with refused(409, "cannot order from it"):
        api.create_purchase_order(supplier="ACME", warehouse="MAIN", lines=TEN)


def test_what_has_been_used_is_fixed(api):
    with refused(409, "cannot change its lines"):
        api.update_order_line(order_line=1, unit_price=9)
    with refused(409, "unit and tracking are fixed"):
        api.update_item(item="BOLT", unit="box")


def test_nothing_is_made_of_itself(api):
    api.create_component(item="BOLT", part="GLUE", quantity=1)
    with refused(409, "made of itself"):
        api.create_component(item="GLUE", part="BOLT", quantity=1)


def test_an_amount_too_large_to_hold_is_refused(api):
    with refused(422, "less than"):
        api.adjust_stock(item="BOLT", location="A1", change="99999999.999999", unit_cost="999999999.99", reason="Typo")


def test_quirk_approval_limit_and_nobody_approves_their_own(api, admin):
    admin.set_quirk("approval_limit", 0)
    api.create_purchase_order(supplier="ACME", warehouse="MAIN", lines=TEN)
    assert_has(api.submit_purchase_order(purchase_order="PO-2"), status="pending_approval")
    with refused(403, "your own order"):
        api.approve_purchase_order(purchase_order="PO-2")
    api.submit_requisition(warehouse="MAIN", purpose="Spares", lines=[{"item": "BOLT", "quantity": 1}])
    with refused(403, "your own requisition"):
        api.approve_requisition(requisition="REQ-1")


def test_quirk_receive_in_packs(api, admin):
    admin.set_quirk("receive_in_packs", True)
    assert each(receive(api, 2)["lines"], "quantity") == ["50"]


def test_quirk_price_tolerance(api, admin):
    admin.set_quirk("price_tolerance", 2)
    receive(api, 10)
    assert api.match_invoice(invoice=bill(api, 10, "2.04")) == []
    assert each(api.match_invoice(invoice=bill(api, 10, "2.05", "A-2")), "kind") == ["price"]
