"""Every operation of shipping, with its effect read back. Refusals and quirks are in test_shipping_rules.py."""

from datetime import UTC, datetime

import pytest

from support.apps import NOW, assert_has, each
from support.shipping import ABROAD, HOME, lamps, packed, set_up


@pytest.fixture(autouse=True)
def carrier(admin):
    set_up(admin)


def test_workflow_from_an_order_to_the_door_and_back(api):
    api.create_shipment(site="HQ", order="ORD-1")
    api.pack_parcel(shipment="SH-1", box="M", contents=lamps(2))
    assert api.print_packing_slip(shipment="SH-1")["text"].endswith("2 x LAMP Lamp\nTo follow: 1 x LAMP")
    api.pack_parcel(shipment="SH-1", size=[10, 10, 10], weight="1.1", contents=lamps(1))
    assert api.check_shipment(shipment="SH-1") == []
    # Ground is cheaper but too slow. 2 parcels at 20.00 and 6.5 kg at 2.00, plus a tenth for fuel.
    assert_has(api.rate_shop(shipment="SH-1"), service="AIR", cost="58.30", arrives_on="2026-03-03")
    assert "AIR FOX000000001\nParcel 1 of 2: 2.5 kg" in api.print_label(shipment="SH-1")["text"]
    assert_has(api.get_order(order="ORD-1"), status="shipped")

    api.close_manifest(carrier="FOX", site="HQ")
    assert each(api.list_manifests(), "shipments", "parcels", "weight_kg") == [(["SH-1"], 2, "3.6")]
    api.schedule_pickup(carrier="FOX", site="HQ", day="2026-03-02")
    assert_has(api.complete_pickup(pickup="PU-1"), shipments=["SH-1"])
    api.record_scan(shipment="SH-1", kind="address_problem")
    api.redirect_shipment(shipment="SH-1", recipient=HOME | {"street": "11 Main St"})
    api.record_scan(shipment="SH-1", kind="delivered", signed_by="Ada")
    tracked = api.track_shipment(tracking_number="fox000000001")
    assert each(tracked["scans"], "kind") == ["picked_up", "address_problem", "in_transit", "delivered"]
    assert_has(api.get_shipment(shipment="SH-1"), status="delivered", delivered_at=NOW, signed_by="Ada")

    back = api.authorise_return(shipment="SH-1")
    assert (back["sender"]["street"], back["recipient"]["name"]) == ("11 Main St", "Us")
    assert each(api.list_shipments(return_of="SH-1"), "status") == ["draft"]


def test_a_quote_has_surcharges_and_skips_weekends_and_holidays(api):
    shipment = packed(api, HOME | {"residential": True})
    api.update_shipment(shipment=shipment, signature_required=True, insured_value=150)
    api.update_carrier(carrier="FOX", holidays=["2026-03-04"])
    ground, air = api.compare_rates(shipment=shipment)["quotes"]
    charges = {"freight": "10.00", "fuel": "1.00", "residential": "3.00", "signature": "2.00", "insurance": "1.50"}
    assert_has(ground, charges=charges, total="17.50", billable_kg="5", arrives_on="2026-03-10")
    assert_has(air, total="39.50")


def test_the_longest_postal_prefix_sets_the_rate(api):
    shipment, lane = packed(api), {"service": "GROUND", "origin": "US", "destination": "US"}
    local = api.create_rate(**lane, postal_prefix="121", per_parcel=1, per_kg=1, transit_days=1)["id"]
    api.update_rate(rate=local, per_kg=0)
    assert each(api.compare_rates(shipment=shipment)["quotes"], "total") == ["1.10", "33.00"]
    api.delete_rate(rate=local)
    assert each(api.list_rates(service="GROUND"), "postal_prefix") == [""]


def test_a_suspended_carrier_gives_no_quotes(api):
    shipment = packed(api)
    api.suspend_carrier(carrier="FOX")
    assert "suspended" in api.compare_rates(shipment=shipment)["unavailable"]["AIR"]
    api.resume_carrier(carrier="FOX")
    assert each(api.list_carriers(), "status") == ["active"]


def test_the_standing_data(api, admin):
    admin.update_site(site="HQ", address=HOME | {"name": "New us"})
    api.update_product(product="LAMP", value=90)
    assert [address["name"] for address in each(api.list_sites(), "address")] == ["New us"]
    assert each(api.list_products(), "value") == ["90.00"]
    assert each(api.list_services(carrier="FOX"), "code") == ["GROUND", "AIR"]
    assert each(api.list_boxes(), "size_cm") == [["40", "30", "20"]]


def test_an_order_is_held_released_and_cancelled(api):
    api.create_shipment(site="HQ", order="ORD-1")
    api.update_order(order="ORD-1", deliver_by="2026-03-09")
    api.hold_order(order="ORD-1", reason="Credit check")
    row = {"order": "ORD-1", "on_hold": True, "deliver_by": "2026-03-09", "unshipped": {"LAMP": 3}}
    assert api.report_backlog() == [row]
    assert_has(api.release_order(order="ORD-1"), status="open")
    api.cancel_order(order="ORD-1", reason="Refused credit")
    assert each(api.list_orders(), "status") == each(api.list_shipments(), "status") == ["cancelled"]


def test_undoing_a_label_a_parcel_a_shipment_and_a_pickup(api):
    shipment = packed(api, service="AIR")
    assert_has(api.void_label(shipment=shipment), status="draft", cost="0.00", tracking_number=None, service=None)
    api.delete_parcel(parcel=1)
    assert each(api.list_parcels(shipment=shipment), "id") == []
    assert_has(api.cancel_shipment(shipment=shipment), status="cancelled")
    api.cancel_pickup(pickup=api.schedule_pickup(carrier="FOX", site="HQ", day="2026-03-03")["number"])
    assert each(api.list_pickups(), "status") == ["cancelled"]


def test_customs_papers_and_duties(api):
    shipment = packed(api, ABROAD)
    api.declare_customs(shipment=shipment, incoterm="DDP")
    text = api.print_commercial_invoice(shipment=shipment)["text"]
    assert text.endswith("2 x Lamp, HS 940521, made in US: 160.00\nTotal: 160.00")
    api.create_tariff(country="DE", duty_percent=0, tax_percent=19)
    api.update_tariff(
        tariff=api.create_tariff(country="DE", hs_prefix="9405", duty_percent=1, tax_percent=19)["id"], duty_percent=5
    )
    assert each(api.list_tariffs(), "duty_percent") == ["0", "5"]
    duties = {"goods": "160.00", "duty": "8.00", "tax": "31.92", "paid_by": "sender"}
    assert api.estimate_duties(shipment=shipment) == duties


def test_dangerous_goods_show_on_the_label(api):
    api.update_product(product="LAMP", un_number="UN3481")
    shipment = packed(api)
    api.declare_dangerous_goods(shipment=shipment, emergency_phone="555-0199")
    api.buy_label(shipment=shipment, service="GROUND")
    assert "Dangerous goods UN3481: call 555-0199" in api.print_label(shipment=shipment)["text"]


def test_screening_and_address_checks(api, admin):
    entry = api.create_restriction(name="Bad Trading", reason="Denied")
    assert each(api.screen_party(name="Trading, BAD Ltd", country="FR"), "reason") == ["Denied"]
    assert api.screen_party(name="Good Trading", country="FR") == []
    admin.delete_restriction(restriction=entry["id"])
    assert each(api.list_restrictions(), "id") == []
    checked = api.validate_address(address=HOME | {"street": "P.O. Box 4", "postal_code": "1218"})
    assert checked == {"problems": ["a postal_code in US looks like 10001"], "is_po_box": True}


def test_a_claim_for_damage_is_denied_appealed_and_settled(api):
    shipment = packed(api, service="AIR")
    api.record_scan(shipment=shipment, kind="delivered")
    api.attach_document(shipment=shipment, kind="photo", file={"filename": "dent.txt", "text": "A dent"})
    (photo,) = each(api.list_documents(shipment=shipment), "id")
    assert_has(api.download_document(document=photo), text="A dent")
    for amount in (8, 80):
        claim = api.file_claim(shipment=shipment, kind="damage", amount=amount, description="Dented")["number"]
        if amount == 8:
            api.withdraw_claim(claim=claim)
    assert_has(api.record_claim_decision(claim=claim, paid=0, decision="Poor packing"), status="denied")
    api.appeal_claim(claim=claim, grounds="Double-walled box")
    api.record_claim_decision(claim=claim, paid=60, decision="Goodwill")
    assert each(api.list_claims(), "status", "paid") == [("withdrawn", None), ("settled", "60.00")]


def test_a_bill_is_paid_less_its_overcharges(api):
    packed(api, service="GROUND")
    billed = [("FOX000000001", 14), ("FOX000000001", 11), ("FOX000000009", 5)]
    api.enter_bill(carrier="FOX", reference="F1", lines=[{"tracking_number": n, "amount": a} for n, a in billed])
    found = each(api.audit_bill(bill="BILL-1"), "kind", "excess")
    assert found == [("above_quote", "3.00"), ("billed_twice", "11.00"), ("unknown_label", "5.00")]
    api.dispute_bill(bill="BILL-1", note="See audit")
    api.approve_bill(bill="BILL-1")
    assert each(api.list_bills(), "total", "disputed", "payable") == [("30.00", "19.00", "11.00")]


def test_reports_on_a_bad_week(api, world):
    prompt, late, lost, overdue = (packed(api, service="AIR") for _ in range(4))
    quiet, stuck = (packed(api, service="GROUND") for _ in range(2))
    api.record_scan(shipment=prompt, kind="delivered")
    world.set_time(datetime(2026, 3, 5, tzinfo=UTC))
    for shipment, kind in [(late, "delivered"), (lost, "lost"), (stuck, "delivery_failed")]:
        api.record_scan(shipment=shipment, kind=kind)
    risks = each(api.report_shipments_at_risk(), "shipment", "problem")
    assert risks == [(stuck, "exception"), (overdue, "overdue"), (quiet, "no_scans")]
    assert each(api.report_claimable(), "shipment", "amount") == [(lost, "100.00"), (late, "33.00")]
    rows = each(api.report_carrier_performance(by="service"), "value", "spend", "on_time_percent", "lost")
    assert rows == [("AIR", "132.00", "50", 1), ("GROUND", "22.00", None, 0)]
    assert api.report_carrier_performance(since="2026-03-03") == []
