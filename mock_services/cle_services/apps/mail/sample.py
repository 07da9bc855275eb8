"""A few days of a fictional buyer's mail."""

from cle_services import Client

YOU, DANA, SUPPLIER = "you@company.example", "dana@company.example", "sales@boxes.example"


def seed(api: Client) -> None:
    you = api.acting_as(YOU)
    api.acting_as(SUPPLIER).at("2026-02-25T11:00:00Z").send_message(
        to=[YOU],
        cc=[DANA],
        subject="Prices from April",
        body="Our new price list is attached. Orders placed in March keep the old prices.",
        attachments=[{"filename": "prices.csv", "text": "item,price\nsmall box,0.42\nlarge box,0.95\n"}],
    )
    prices = you.list_messages()["items"][0]["id"]
    you.at("2026-02-25T14:20:00Z").reply_to_message(message=prices, body="Is there a discount above 5,000 pieces?")
    you.create_folder(name="Suppliers")
    you.move_messages(messages=[prices], folder="Suppliers")
    you.label_messages(messages=[prices], add=["prices"])

    dana = api.acting_as(DANA).at("2026-02-27T16:45:00Z")
    dana.send_message(to=[YOU], subject="Boxes for spring", body="Please order enough to last until June.")
    you.create_draft(to=[SUPPLIER], subject="Order for March", body="We would like to order")
