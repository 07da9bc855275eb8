"""Every operation of inventory, with its effect read back. Refusals and quirks are in test_inventory_rules.py."""

from datetime import UTC, datetime

import pytest

from support.apps import DANA, YOU, assert_has, each

JANUARY = "2026-01-05T09:00:00Z"


@pytest.fixture(autouse=True)
def stock(admin):
    """MAIN has 100 BOLT at 2.00, and GLUE at 5.00 in two lots: 10 that last until June and 4 until 20 March."""
    for warehouse, location in [("MAIN", "A1"), ("EAST", "E1")]:
        admin.create_warehouse(code=warehouse, name=warehouse.title())
        admin.create_location(code=location, warehouse=warehouse)
    admin.create_item(sku="BOLT", name="Bolt M8", pack_size=25, reorder_point=40, reorder_up_to=150)
    admin.create_item(sku="GLUE", name="Thread lock", lot_tracked=True)
    admin.create_supplier(code="ACME", name="Acme")
    admin.create_price(supplier="ACME", item="BOLT", unit_price=3, lead_days=5)
    earlier = admin.at(JANUARY)
    earlier.adjust_stock(item="BOLT", location="A1", change=100, unit_cost=2, reason="opening")
    for lot, change, day in [("JUNE", 10, "2026-06-30"), ("MARCH", 4, "2026-03-20")]:
        earlier.adjust_stock(
            item="GLUE", location="A1", change=change, unit_cost=5, lot=lot, expires_on=day, reason="opening"
        )


def bolts(quantity, **more):
    return [{"item": "BOLT", "quantity": quantity, **more}]


def draft(api, lines):
    return api.create_purchase_order(supplier="ACME", warehouse="MAIN", lines=lines)["number"]


def sent(api, lines):
    order = draft(api, lines)
    api.submit_purchase_order(purchase_order=order)
    api.send_purchase_order(purchase_order=order)
    return order


def levels(api, item="BOLT"):
    return each(api.check_availability(item=item), "on_hand", "reserved", "available", "incoming")


def test_workflow_from_requisition_to_payment(api, admin):
    admin.acting_as(DANA).submit_requisition(warehouse="MAIN", purpose="Line 2", lines=bolts(150) + bolts(250))
    api.approve_requisition(requisition="REQ-1")
    assert_has(api.order_requisition(requisition="REQ-1", supplier="ACME"), number="PO-1", total="1200.00")
    assert each(api.list_requisitions(), "status", "decided_by", "purchase_order") == [("ordered", YOU, "PO-1")]
    assert_has(api.submit_purchase_order(purchase_order="PO-1"), status="pending_approval")
    admin.approve_purchase_order(purchase_order="PO-1")
    assert_has(api.send_purchase_order(purchase_order="PO-1"), status="sent", expected_on="2026-03-07")

    api.receive_goods(purchase_order="PO-1", location="A1", lines=bolts(300))
    assert levels(api)[0] == ("400", "0", "400", "100")
    api.receive_goods(purchase_order="PO-1", location="A1", lines=bolts(100), delivery_note="DN-2")
    assert each(api.list_receipts(), "number", "note") == [("GRN-1", None), ("GRN-2", "DN-2")]
    assert_has(api.get_item(item="BOLT"), owned="500", stock_value="1400.00", average_cost="2.8")
    assert each(api.report_received_not_invoiced(), "quantity", "value") == [("400", "1200.00")]

    api.enter_invoice(
        purchase_order="PO-1", reference="A-77", invoice_date="2026-03-01", lines=bolts(400, unit_price=3)
    )
    assert api.match_invoice(invoice="INV-1") == []
    api.approve_invoice(invoice="INV-1")
    api.pay_invoice(invoice="INV-1", payment_reference="BACS-9")
    assert_has(api.get_invoice(invoice="INV-1"), status="paid", total="1200.00", due_on="2026-03-31")
    assert api.report_received_not_invoiced() == []
    api.close_purchase_order(purchase_order="PO-1")
    assert_has(api.get_purchase_order(purchase_order="PO-1"), status="closed")


def test_the_catalogue(api):
    api.update_item(item="BOLT", category="fixings")
    api.discontinue_item(item="GLUE")
    api.update_supplier(supplier="ACME", payment_days=14)
    assert each(api.list_items(), "category", "status") == [("fixings", "active"), (None, "discontinued")]
    assert each(api.list_suppliers(), "payment_days") == [14]
    assert each(api.list_warehouses(), "code") == ["MAIN", "EAST"]
    assert each(api.list_locations(warehouse="EAST"), "code") == ["E1"]


def test_offers_follow_breaks_expiry_and_holds(api, admin):
    api.create_supplier(code="BULK", name="Bulk")
    api.create_price(supplier="BULK", item="BOLT", unit_price=4)
    cheap = api.create_price(supplier="BULK", item="BOLT", unit_price="2.50", min_quantity=100)

    def offers(quantity):
        return each(api.compare_suppliers(item="BOLT", quantity=quantity), "supplier", "total")

    assert offers(99) == [("ACME", "297.00"), ("BULK", "396.00")]
    assert offers(100) == [("BULK", "250.00"), ("ACME", "300.00")]
    api.update_price(price=cheap["id"], valid_until="2026-03-01")
    assert each(api.list_prices(supplier="BULK"), "valid_until") == [None, "2026-03-01"]
    api.hold_supplier(supplier="ACME", reason="Audit")
    assert offers(100) == [("BULK", "400.00")]
    admin.reinstate_supplier(supplier="ACME")
    assert offers(100)[0] == ("ACME", "300.00")


def test_editing_and_dropping_an_order(api):
    order = draft(api, bolts(10))
    glue = api.add_order_line(purchase_order=order, item="GLUE", quantity=2, unit_price=6)
    api.submit_purchase_order(purchase_order=order)
    api.send_back_purchase_order(purchase_order=order, reason="Too few")
    api.update_order_line(order_line=1, quantity=20)
    assert_has(api.update_purchase_order(purchase_order=order, warehouse="EAST"), total="72.00", warehouse="EAST")
    api.delete_order_line(order_line=glue["id"])
    assert each(api.list_order_lines(purchase_order=order), "item", "quantity") == [("BOLT", "20")]
    api.cancel_purchase_order(purchase_order=order, reason="Not needed")
    assert each(api.list_purchase_orders(), "status", "total") == [("cancelled", "60.00")]


def test_a_rejected_requisition_keeps_the_reason(api):
    api.submit_requisition(warehouse="MAIN", purpose="Spare", lines=bolts(1))
    api.reject_requisition(requisition="REQ-1", reason="In stock")
    assert each(api.list_requisitions(status="rejected"), "rejection_reason") == ["In stock"]


def test_voids_returns_and_lateness_show_in_the_reports(api, world):
    order = sent(api, bolts(50))
    api.receive_goods(purchase_order=order, location="A1", lines=bolts(50))
    api.enter_invoice(purchase_order=order, reference="A", invoice_date="2026-03-02", lines=bolts(50, unit_price=3))
    api.approve_invoice(invoice="INV-1")
    assert_has(api.score_supplier(supplier="ACME"), spend="150.00")
    api.void_invoice(invoice="INV-1", reason="Faulty goods")
    assert each(api.list_invoices(), "status") == ["void"]
    api.return_goods(purchase_order=order, item="BOLT", location="A1", quantity=20, reason="Rust")
    assert api.report_late_deliveries() == []
    world.set_time(datetime(2026, 3, 8, tzinfo=UTC))
    assert each(api.report_late_deliveries(), "quantity", "value") == [("20", "60.00")]
    api.receive_goods(purchase_order=order, location="A1", lines=bolts(20))
    expected = {"deliveries": 2, "on_time_percent": "50", "returns": 1, "spend": "0.00"}
    assert api.score_supplier(supplier="ACME") == expected


def test_a_reservation_is_picked_first_to_expire_first(api):
    api.reserve_stock(item="GLUE", warehouse="MAIN", quantity=9, reference="SO-1")
    assert levels(api, "GLUE")[0] == ("14", "9", "5", "0")
    assert each(api.plan_picks(reservation="RES-1"), "lot", "quantity") == [("MARCH", "4"), ("JUNE", "5")]
    api.fulfil_reservation(reservation="RES-1", quantity=6)
    api.release_reservation(reservation="RES-1")
    assert each(api.list_reservations(), "status", "issued") == [("released", "6")]
    assert levels(api, "GLUE")[0] == ("8", "0", "8", "0")
    assert each(api.list_movements(reference="SO-1"), "lot", "value") == [("MARCH", "-20.00"), ("JUNE", "-10.00")]


def test_quarantine_holds_and_expiry_take_stock_out_of_use(api, world):
    api.create_location(code="Q", warehouse="MAIN", kind="quarantine")
    api.move_stock(item="GLUE", lot="JUNE", source="A1", destination="Q", quantity=3)
    api.hold_lot(lot="MARCH", reason="Complaint")
    assert each(api.list_lots(status="on_hold"), "code") == ["MARCH"]
    assert levels(api, "GLUE")[0] == ("14", "0", "7", "0")
    api.release_lot(lot="MARCH")
    assert levels(api, "GLUE")[0] == ("14", "0", "11", "0")
    assert each(api.report_expiring_lots(days=18), "lot", "on_hand") == [("MARCH", "4")]
    world.set_time(datetime(2026, 3, 21, tzinfo=UTC))
    assert levels(api, "GLUE")[0] == ("14", "0", "7", "0")
    assert each(api.scrap_expired_stock(warehouse="MAIN"), "lot", "value") == [("MARCH", "-20.00")]
    assert each(api.list_balances(item="GLUE", min_on_hand=1), "location", "on_hand") == [("A1", "7"), ("Q", "3")]


def test_a_transfer_stays_in_the_valuation(api):
    api.dispatch_transfer(source="MAIN", destination="EAST", lines=bolts(30))
    assert levels(api) == [("70", "0", "70", "0"), ("0", "0", "0", "30")]
    assert api.report_valuation()["items"][0] == {"item": "BOLT", "quantity": "100", "value": "200.00"}
    api.receive_transfer(transfer="TR-1", location="E1")
    assert levels(api)[1] == ("30", "0", "30", "0")
    assert each(api.list_transfers(), "status") == ["received"]


def test_a_count_posts_its_differences(api):
    api.start_count(location="A1")
    api.cancel_count(count="CNT-1")
    api.start_count(location="A1")
    for item, lot, counted in [("BOLT", None, 9), ("BOLT", None, 97), ("GLUE", "JUNE", 12), ("GLUE", "MARCH", 4)]:
        api.enter_count(count="CNT-2", item=item, lot=lot, counted=counted)
    api.post_count(count="CNT-2")
    assert_has(api.get_count(count="CNT-2"), variance_value="4.00")
    assert each(api.list_counts(), "status") == ["cancelled", "posted"]
    assert each(api.list_balances(), "on_hand") == ["97", "12", "4"]


def test_an_assembly_costs_its_parts_and_can_be_traced(api):
    api.create_item(sku="KIT", name="Kit", lot_tracked=True)
    api.delete_component(component=api.create_component(item="KIT", part="BOLT", quantity=9)["id"])
    api.create_component(item="KIT", part="BOLT", quantity=4)
    api.create_component(item="KIT", part="GLUE", quantity="0.5")
    assert each(api.list_components(item="KIT"), "quantity") == ["4", "0.5"]
    api.assemble_item(item="KIT", location="A1", quantity=2, lot="K1")
    assert_has(api.get_item(item="KIT"), owned="2", average_cost="10.5")

    order = sent(api, [{"item": "GLUE", "quantity": 1, "unit_price": 5}])
    api.receive_goods(purchase_order=order, location="A1", lines=[{"item": "GLUE", "quantity": 1, "lot": "MARCH"}])
    api.issue_stock(item="GLUE", warehouse="MAIN", quantity=3, reference="SO-2")
    trace = {"purchase_orders": [order], "issued_to": {"SO-2": "3"}, "built_into": ["K1"], "on_hand": {"A1": "1"}}
    assert api.trace_lot(lot="MARCH") == trace


def test_usage_drives_reorders_valuation_and_dead_stock(api):
    assert api.suggest_reorders(warehouse="MAIN") == []
    api.issue_stock(item="BOLT", warehouse="MAIN", quantity=60, reference="Job 7")
    expected = {"item": "BOLT", "position": "40", "quantity": "125", "supplier": "ACME"}
    assert api.suggest_reorders(warehouse="MAIN") == [expected]
    sent(api, bolts(125))
    assert api.suggest_reorders(warehouse="MAIN") == []
    assert (api.report_valuation()["total"], api.report_valuation(as_of="2026-02-28")["total"]) == ("150.00", "270.00")
    assert each(api.report_slow_moving(days=30), "item", "value") == [("GLUE", "70.00")]
