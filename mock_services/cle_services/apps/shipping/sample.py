"""A fictional maker of lamps, with two carriers and shipments at every stage."""

from cle_services import Client

_US = {"street": "1 Example Road", "city": "Springfield", "region": "IL", "postal_code": "62701", "country": "US"}
_CANADA = _US | {"city": "Ottawa", "region": "ON", "postal_code": "K1A 0B1", "country": "CA", "phone": "555-0100"}


def seed(api: Client) -> None:
    api.create_site(code="HQ", address=_US | {"name": "Example Lamps"})
    api.create_carrier(code="HARE", name="Hare Express", fuel_percent=12, signature_fee=4)
    api.create_carrier(code="MULE", name="Mule Freight", residential_fee=3, dangerous_goods_fee=25)
    api.create_service(code="HARE-AIR", carrier="HARE", name="Next day", guaranteed=True)
    api.create_service(code="MULE-GROUND", carrier="MULE", name="Ground", takes_dangerous_goods=True)
    for service, destination, price, days in [("HARE-AIR", "US", 18, 1), ("HARE-AIR", "CA", 29, 2)]:
        api.create_rate(
            service=service, origin="US", destination=destination, per_parcel=price, per_kg=2, transit_days=days
        )
    api.create_rate(service="MULE-GROUND", origin="US", destination="US", per_parcel=7, per_kg="0.80", transit_days=4)
    api.create_box(code="MEDIUM", size_cm=[40, 30, 20], tare_kg="0.3", max_weight_kg=15)
    api.create_product(
        sku="LAMP", description="Desk lamp", weight_kg=1, value=45, hs_code="940521", origin_country="US"
    )
    api.create_product(sku="CELL", description="Lithium-ion battery", weight_kg="0.3", value=20, un_number="UN3480")
    api.create_tariff(country="CA", duty_percent=7, tax_percent=13)
    api.create_restriction(name="Shady Example Trading", reason="On the denied parties list.")

    dana = api.acting_as("dana@company.example").at("2026-02-23T10:00:00Z")
    for number, (address, sku) in enumerate([(_US, "LAMP")] * 4 + [(_CANADA, "LAMP"), (_US, "CELL")], 1):
        lines = [{"product": sku, "quantity": 2}]
        dana.create_order(reference=f"WEB-70{number}", recipient=address | {"name": f"Shop {number}"}, lines=lines)
        dana.create_shipment(site="HQ", order=f"ORD-{number}")
        dana.pack_parcel(shipment=f"SH-{number}", box="MEDIUM", contents=lines)
    dana.declare_customs(shipment="SH-5")
    for shipment in ("SH-1", "SH-2", "SH-3"):
        dana.buy_label(shipment=shipment, service="HARE-AIR")
    dana.close_manifest(carrier="HARE", site="HQ")
    dana.schedule_pickup(carrier="HARE", site="HQ", day="2026-02-23")
    dana.complete_pickup(pickup="PU-1")

    for shipment, kind in [("SH-1", "delivered"), ("SH-2", "address_problem"), ("SH-3", "lost")]:
        api.record_scan(shipment=shipment, kind=kind, scanned_at="2026-02-26T16:00:00Z")
    api.attach_document(shipment="SH-3", kind="proof_of_value", file={"filename": "sale.txt", "text": "2 lamps: 90.00"})
    api.file_claim(shipment="SH-3", kind="loss", amount=90, description="Lost at the hub.")
    api.enter_bill(carrier="HARE", reference="H-0226", lines=[{"tracking_number": "HARE000000001", "amount": "36.40"}])
    api.buy_label(shipment="SH-4", service="MULE-GROUND")
    api.schedule_pickup(carrier="MULE", site="HQ", day="2026-03-02")
