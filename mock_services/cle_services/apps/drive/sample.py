"""A fictional finance folder, a policy that waits for your approval, and some untidiness of your own."""

from cle_services import Client

YOU, DANA, LEE = "you@company.example", "dana@company.example", "lee@company.example"


def seed(api: Client) -> None:
    you, dana, lee = (api.acting_as(person).at("2026-02-23T10:00:00Z") for person in (YOU, DANA, LEE))
    api.create_group(name="finance", members=[DANA, YOU])
    you.create_folder(name="Finance")
    you.share_item(item=1, group="finance", role="editor")
    you.create_folder(name="Audit 2025", parent=1)
    you.share_item(item=2, person="auditor@audit.example", role="viewer", expires_at="2026-04-30T00:00:00Z")
    ledger = {"filename": "ledger.csv", "text": "account,balance\ncash,18200\n"}
    you.upload_file(folder=2, file=ledger)
    api.place_legal_hold(item=2, matter="Tax enquiry")

    budget = {"filename": "budget.csv", "text": "team,amount\nsales,40000\n"}
    you.upload_file(folder=1, file=budget)
    dana.upload_revision(item=4, file=budget | {"text": "team,amount\nsales,42500\n"}, note="Adds the trade fair.")
    dana.create_comment(item=4, body="Is the fair still going ahead?")
    you.create_link(item=4)
    you.star_item(item=4)
    dana.upload_file(folder=1, file={"filename": "travel-policy.md", "text": "Book trains at least a week ahead.\n"})
    dana.request_approval(item=5, approvers=[YOU], due_date="2026-03-06")
    lee.request_access(item_id=1, role="viewer", message="I need the budget for my plan.")
    you.upload_file(file=ledger | {"filename": "ledger copy.csv"})
    you.trash_item(item=you.upload_file(file={"filename": "notes.txt", "text": "Call the bank.\n"})["id"])
