"""A fictional maker of bicycle repair kits, with two warehouses and purchases at every stage."""

from cle_services import Client

DANA, LEE = "dana@company.example", "lee@company.example"


def seed(api: Client) -> None:
    api.create_warehouse(code="MAIN", name="Main warehouse")
    api.create_warehouse(code="EAST", name="Eastern depot")
    for code, warehouse in [("A-01", "MAIN"), ("A-02", "MAIN"), ("E-01", "EAST")]:
        api.create_location(code=code, warehouse=warehouse)
    api.create_location(code="Q-01", warehouse="MAIN", kind="quarantine")
    api.create_item(
        sku="PATCH", name="Tube patch", category="parts", pack_size=50, reorder_point=200, reorder_up_to=900
    )
    api.create_item(sku="GLUE", name="Rubber cement, 5 ml", category="chemicals", unit="tube", lot_tracked=True)
    api.create_item(sku="KIT", name="Puncture repair kit", category="kits")
    api.create_component(item="KIT", part="PATCH", quantity=6)
    api.create_component(item="KIT", part="GLUE", quantity=1)
    api.create_supplier(code="RUBBERCO", name="Example Rubber Works", email="orders@rubber.example")
    api.create_supplier(code="VELOPART", name="Example Cycle Parts", payment_days=14)
    api.create_price(supplier="RUBBERCO", item="PATCH", unit_price="0.20")
    api.create_price(supplier="RUBBERCO", item="PATCH", min_quantity=1000, unit_price="0.16")
    api.create_price(supplier="RUBBERCO", item="GLUE", unit_price="0.90", lead_days=10)
    api.create_price(supplier="VELOPART", item="PATCH", unit_price="0.22", lead_days=2)

    dana = api.acting_as(DANA).at("2026-02-09T10:00:00Z")
    for patches, tubes in [(500, 200), (5000, 400)]:
        lines = [{"item": "PATCH", "quantity": patches}, {"item": "GLUE", "quantity": tubes}]
        order = dana.create_purchase_order(supplier="RUBBERCO", warehouse="MAIN", lines=lines)
        dana.submit_purchase_order(purchase_order=order["number"])
    dana.send_purchase_order(purchase_order="PO-1")
    dana.create_purchase_order(supplier="VELOPART", warehouse="EAST", lines=[{"item": "PATCH", "quantity": 100}])

    lee = api.acting_as(LEE).at("2026-02-18T14:00:00Z")
    glue = {"item": "GLUE", "quantity": 120, "lot": "G2601", "expires_on": "2026-03-25"}
    lee.receive_goods(purchase_order="PO-1", location="A-01", lines=[{"item": "PATCH", "quantity": 500}, glue])
    lee.assemble_item(item="KIT", location="A-02", quantity=40)
    lee.reserve_stock(item="KIT", warehouse="MAIN", quantity=25, reference="SO-1041")
    lee.dispatch_transfer(source="MAIN", destination="EAST", lines=[{"item": "KIT", "quantity": 10}])
    lee.submit_requisition(warehouse="EAST", purpose="Spring workshops", lines=[{"item": "PATCH", "quantity": 300}])
    lee.start_count(location="Q-01")
    for reference, item, quantity, price in [("R-8841", "PATCH", 500, "0.20"), ("R-8850", "GLUE", 200, "0.95")]:
        lines = [{"item": item, "quantity": quantity, "unit_price": price}]
        dana.at("2026-02-20T09:00:00Z").enter_invoice(
            purchase_order="PO-1", reference=reference, invoice_date="2026-02-19", lines=lines
        )
    api.approve_invoice(invoice="INV-1")
