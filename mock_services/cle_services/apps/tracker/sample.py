"""A fictional team, half way to the first release of a web shop."""

from cle_services import Client

YOU, DANA, LEE = "you@company.example", "dana@company.example", "lee@company.example"


def seed(api: Client) -> None:
    api.create_project(key="SHOP", name="Web shop", lead=DANA)
    api.create_project(key="OPS", name="Operations", lead=LEE)
    api.create_milestone(name="v1.0", description="The first public release.", due_date="2026-03-20")
    api.create_milestone(name="v1.1", due_date="2026-05-01")

    dana = api.acting_as(DANA).at("2026-02-23T10:00:00Z")
    dana.create_issue(project="SHOP", title="Checkout", type="epic", milestone="v1.0")
    part = {"project": "SHOP", "parent": "SHOP-1", "milestone": "v1.0", "labels": ["checkout"]}
    dana.create_issue(title="Pay by card", type="feature", assignee=LEE, **part)
    dana.create_issue(title="The total ignores the discount", type="bug", priority="high", assignee=YOU, **part)
    dana.create_issue(project="OPS", title="Renew the payment certificate", due_date="2026-02-27")
    dana.link_issues(issue="OPS-1", type="blocks", target="SHOP-3")

    lee = api.acting_as(LEE).at("2026-02-26T15:30:00Z")
    lee.transition_issue(issue="SHOP-2", status="closed", resolution="fixed", comment="Live on the test site.")
    lee.create_comment(issue="SHOP-3", body="It happens only with two vouchers. The log is attached.")
    lee.attach_file(issue="SHOP-3", file={"filename": "order.log", "text": "subtotal=40.00 discount=0.00\n"})
