"""What shipping refuses, and its quirks."""

from datetime import UTC, datetime

import pytest

from support.apps import assert_has, each, refused
from support.shipping import ABROAD, HOME, lamps, packed, set_up


@pytest.fixture(autouse=True)
def carrier(admin):
    set_up(admin)


def test_no_more_is_packed_than_was_ordered_until_some_is_lost(api):
    for shipment in ("SH-1", "SH-2"):
        assert_has(api.create_shipment(site="HQ", order="ORD-1"), number=shipment)
    api.pack_parcel(shipment="SH-1", box="M", contents=lamps(3))
    with refused(409, "Only 0 of LAMP is left"):
        api.pack_parcel(shipment="SH-2", box="M", contents=lamps(1))
    api.buy_label(shipment="SH-1", service="AIR")
    api.record_scan(shipment="SH-1", kind="lost")
    assert_has(api.get_order(order="ORD-1"), status="open")
    api.pack_parcel(shipment="SH-2", box="M", contents=lamps(3))


def test_no_more_comes_back_than_was_delivered(api):
    api.record_scan(shipment=packed(api, service="AIR"), kind="delivered")
    api.authorise_return(shipment="SH-1")
    with refused(409, "Only 2 of LAMP is left"):
        api.pack_parcel(shipment="SH-2", box="M", contents=lamps(3))


def test_boxes_and_services_have_limits(api):
    shipment = packed(api, HOME | {"street": "PO Box 9"})
    with refused(409, "takes 10 kg, not 10.5"):
        api.pack_parcel(shipment=shipment, box="M", contents=lamps(10))
    api.pack_parcel(shipment=shipment, size=[151, 9, 9], contents=lamps(31))
    with refused(409, "over 30 kg; a side is over 150 cm; it does not deliver to PO boxes"):
        api.buy_label(shipment=shipment, service="AIR")


@pytest.mark.parametrize(
    ("recipient", "words"),
    [
        (HOME | {"region": None}, "needs its state"),
        (HOME | {"name": "Bad Trading Co"}, "restricted: Denied"),
        (ABROAD, "needs a customs declaration"),
        (ABROAD | {"phone": None}, "recipient's phone"),
    ],
)
def test_a_recipient_can_block_the_label(api, recipient, words):
    api.create_restriction(name="Bad Trading", reason="Denied")
    with refused(409, words):
        packed(api, recipient, "AIR")


def test_a_held_order_gets_no_label(api):
    api.create_shipment(site="HQ", order="ORD-1")
    api.pack_parcel(shipment="SH-1", box="M", contents=lamps(1))
    api.hold_order(order="ORD-1", reason="Fraud check")
    with refused(409, "order is on hold"):
        api.rate_shop(shipment="SH-1")


def test_repacking_withdraws_the_declaration_and_dear_goods_need_a_filing(api):
    shipment = packed(api, ABROAD)
    api.declare_customs(shipment=shipment)
    api.pack_parcel(shipment=shipment, size=[50, 50, 50], contents=lamps(30))
    assert api.get_shipment(shipment=shipment)["customs"] is None
    with refused(422, "Give export_reference"):
        api.declare_customs(shipment=shipment)


def test_dangerous_goods_need_a_declaration_and_a_willing_service(api):
    api.update_product(product="LAMP", un_number="UN3481")
    with refused(409, "dangerous goods declaration"):
        packed(api, service="GROUND")
    api.declare_dangerous_goods(shipment="SH-1", emergency_phone="555-0199")
    with refused(409, "takes no dangerous goods"):
        api.buy_label(shipment="SH-1", service="AIR")


def test_a_label_freezes_the_shipment_and_a_manifest_freezes_the_label(api):
    shipment = packed(api, service="AIR")
    with refused(409, "change its recipient"):
        api.update_shipment(shipment=shipment, recipient=ABROAD)
    with refused(409, "change its parcels"):
        api.delete_parcel(parcel=1)
    api.close_manifest(carrier="FOX", site="HQ")
    with refused(409, "manifested and cannot become draft"):
        api.void_label(shipment=shipment)


def test_scans_keep_their_order_and_end_with_delivery(api):
    shipment = packed(api)
    api.update_shipment(shipment=shipment, signature_required=True)
    api.buy_label(shipment=shipment, service="AIR")
    api.record_scan(shipment=shipment, kind="picked_up")
    with refused(422, "before the last scan"):
        api.record_scan(shipment=shipment, kind="in_transit", scanned_at="2026-03-02T08:00:00Z")
    with refused(422, "requires a signature"):
        api.record_scan(shipment=shipment, kind="delivered")
    api.record_scan(shipment=shipment, kind="delivered", signed_by="Ada")
    with refused(409, "is delivered"):
        api.record_scan(shipment=shipment, kind="lost")


def test_a_pickup_needs_a_working_day_and_a_manifest(api):
    with refused(409, "next day is 2026-03-09"):
        api.schedule_pickup(carrier="FOX", site="HQ", day="2026-03-07")
    api.schedule_pickup(carrier="FOX", site="HQ", day="2026-03-02")
    with refused(409, "Use close_manifest"):
        api.complete_pickup(pickup="PU-1")


def test_a_claim_needs_cover_evidence_and_time(api, world):
    api.record_scan(shipment=packed(api, service="AIR"), kind="delivered")
    claim = {"shipment": "SH-1", "description": "Broken"}
    with refused(422, "At most 100.00"):
        api.file_claim(kind="damage", amount=160, **claim)
    with refused(409, "needs a photo"):
        api.file_claim(kind="damage", amount=100, **claim)
    with refused(409, "Only a late delivery"):
        api.file_claim(kind="delay", amount=1, **claim)
    world.set_time(datetime(2026, 5, 2, tzinfo=UTC))
    with refused(409, "ended on 2026-05-01"):
        api.file_claim(kind="damage", amount=100, **claim)


def test_only_an_admin_pays_an_overcharge(api, admin):
    api.enter_bill(carrier="FOX", reference="F1", lines=[{"tracking_number": "X1", "amount": 5}])
    with refused(409, "has overcharges"):
        api.approve_bill(bill="BILL-1")
    with refused(403, "accept overcharges"):
        api.approve_bill(bill="BILL-1", accept_overcharges=True)
    assert_has(admin.approve_bill(bill="BILL-1", accept_overcharges=True), payable="5.00")


def test_quirk_imperial_scales(api, admin):
    admin.set_quirk("imperial_scales", True)
    parcel = api.pack_parcel(shipment=packed(api), size=[10, 5, 1], weight=10, contents=lamps(1))
    assert_has(parcel, size_cm=["25.4", "12.7", "2.54"], weight_kg="4.536")


def test_quirk_cutoff(api, admin):
    admin.set_quirk("cutoff", "09:00")
    packed(api, service="AIR")
    assert each(api.list_shipments(), "ships_on", "arrives_on") == [("2026-03-03", "2026-03-04")]
    with refused(409, "No label is due"):
        api.close_manifest(carrier="FOX", site="HQ")


def test_quirk_signature_above(api, admin):
    admin.set_quirk("signature_above", 150)
    with refused(409, "over 150.00 need signature_required"):
        packed(api, service="AIR")
    api.update_shipment(shipment="SH-1", signature_required=True)
    assert api.check_shipment(shipment="SH-1") == []
