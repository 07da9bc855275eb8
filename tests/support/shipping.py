"""The world that the tests of shipping start from."""

HOME = {
    "name": "Ada Shop",
    "street": "1 Main St",
    "city": "Troy",
    "region": "NY",
    "postal_code": "12180",
    "country": "US",
}
ABROAD = HOME | {"city": "Bonn", "region": None, "postal_code": "53111", "country": "DE", "phone": "555-0100"}


def lamps(quantity):
    return [{"product": "LAMP", "quantity": quantity}]


def set_up(admin):
    """ORD-1 is for three lamps. Two in the box M bill as 5 kg, and cost 11.00 by GROUND or 33.00 by AIR."""
    admin.create_site(code="HQ", address=HOME | {"name": "Us"})
    admin.create_carrier(code="FOX", name="Fox", fuel_percent=10, residential_fee=3, signature_fee=2)
    admin.create_service(code="GROUND", carrier="FOX", name="Ground", takes_dangerous_goods=True)
    admin.create_service(code="AIR", carrier="FOX", name="Air", guaranteed=True)
    admin.create_rate(service="GROUND", origin="US", destination="US", per_parcel=5, per_kg=1, transit_days=5)
    for country in ("US", "DE"):
        admin.create_rate(service="AIR", origin="US", destination=country, per_parcel=20, per_kg=2, transit_days=1)
    admin.create_box(code="M", size_cm=[40, 30, 20], tare_kg="0.5", max_weight_kg=10)
    admin.create_product(sku="LAMP", description="Lamp", weight_kg=1, value=80, hs_code="940521", origin_country="US")
    admin.create_order(reference="WEB-1", recipient=HOME, lines=lamps(3), deliver_by="2026-03-04")


def packed(api, recipient=HOME, service=None):
    """A new shipment of two lamps, with a label if a service is named."""
    shipment = api.create_shipment(site="HQ", recipient=recipient)["number"]
    api.pack_parcel(shipment=shipment, box="M", contents=lamps(2))
    if service:
        api.buy_label(shipment=shipment, service=service)
    return shipment
