"""The papers of a shipment: those that the app prints, and those that people attach."""

from typing import Literal

from cle_services.apps.shipping.compliance import declaration_of
from cle_services.apps.shipping.rating import require_packed
from cle_services.apps.shipping.records import Order, Party, Shipment, ShipmentNumber, app
from cle_services.kit import Call, Conflict, Download, File, Upload

DocumentKind = Literal["photo", "proof_of_value", "certificate_of_origin", "safety_data_sheet", "other"]


@app.resource("documents", parent="shipment")
class Document(File):
    """A file kept with a shipment. A claim for damage needs one of the kind photo."""

    shipment: ShipmentNumber
    kind: DocumentKind


app.offer(Document).list(filters=["kind"])


@app.operation("POST /shipments/{shipment}/documents")
def attach_document(call: Call, shipment: Shipment, kind: DocumentKind, file: Upload) -> Document:
    """Upload a file to a shipment, such as a photo of damage or a certificate of origin."""
    return call.save(Document(shipment=shipment.number, kind=kind, **file.file_fields()))


@app.operation("GET /documents/{document}")
def download_document(call: Call, document: Document) -> Download:
    """Read the content of a file that is attached to a shipment."""
    return document.download()


@app.operation("GET /shipments/{shipment}/label")
def print_label(call: Call, shipment: Shipment) -> Download:
    """Print a shipment's carrier label as text, with a line for each parcel."""
    if not shipment.tracking_number:
        raise Conflict(f"{shipment.number} has no label.", fix="Use buy_label.")
    parcels = shipment.parcels(call)
    lines = [f"{shipment.service} {shipment.tracking_number}"]
    lines += [f"Parcel {place} of {len(parcels)}: {one.weight_kg} kg" for place, one in enumerate(parcels, 1)]
    if shipment.emergency_phone:
        lines.append(f"Dangerous goods {', '.join(shipment.un_numbers(call))}: call {shipment.emergency_phone}")
    if shipment.signature_required:
        lines.append("Signature required")
    return _sheet(shipment, "label", lines)


@app.operation("GET /shipments/{shipment}/packing-slip")
def print_packing_slip(call: Call, shipment: Shipment) -> Download:
    """Print a shipment's packing slip as text: what it holds, and what of the order is still to follow."""
    require_packed(call, shipment)
    lines = [f"{quantity} x {product.sku} {product.description}" for product, quantity in shipment.goods(call)]
    if shipment.order:
        order = call.get(Order, shipment.order)
        owed = order.remaining(call, count_drafts=False)
        if shipment.status == "draft":
            owed -= shipment.contents(call)
        lines = [f"Order {order.reference}", *lines, *(f"To follow: {count} x {sku}" for sku, count in owed.items())]
    return _sheet(shipment, "packing-slip", lines)


@app.operation("GET /shipments/{shipment}/commercial-invoice")
def print_commercial_invoice(call: Call, shipment: Shipment) -> Download:
    """Print the commercial invoice for customs as text, from the shipment's declaration."""
    customs = declaration_of(shipment)
    lines = [
        f"Reason: {customs.reason}. Terms: {customs.incoterm}. Export filing: {customs.export_reference or 'none'}.",
        *(
            f"{line.quantity} x {line.description}, HS {line.hs_code}, made in {line.origin_country}: {line.value}"
            for line in customs.lines
        ),
        f"Total: {sum(line.value for line in customs.lines)}",
    ]
    return _sheet(shipment, "commercial-invoice", lines)


def _sheet(shipment: Shipment, title: str, lines: list[str]) -> Download:
    head = [f"From: {_one_line(shipment.sender)}", f"To: {_one_line(shipment.recipient)}"]
    return Download(filename=f"{shipment.number}-{title}.txt", media_type="text/plain", text="\n".join(head + lines))


def _one_line(party: Party) -> str:
    parts = (party.name, party.street, party.city, party.region, party.postal_code, party.country)
    return ", ".join(filter(None, parts))
