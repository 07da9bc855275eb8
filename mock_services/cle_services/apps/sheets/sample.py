"""A fictional order book, with a protected tax rate and one total that someone has typed over."""

from cle_services import Client

YOU, DANA, LEE = "you@company.example", "dana@company.example", "lee@company.example"
ORDERS = [
    ["Order", "Date", "Region", "Units", "Price", "Total"],
    ["SO-101", "2026-02-02", "North", 12, 19.5, "=D2*E2"],
    ["SO-102", "2026-02-09", "South", 3, 240, 700],
    ["SO-103", "2026-02-17", "North", 40, 4.25, "=D4*E4"],
]


def seed(api: Client) -> None:
    dana = api.acting_as(DANA).at("2026-02-23T10:00:00Z")
    dana.create_workbook(title="Orders 2026", sheet_names=["Orders", "Summary"])
    dana.write_range(sheet=1, values=ORDERS)
    dana.format_range(sheet=1, range="E2:F", number_format="#,##0.00")
    dana.add_validation(sheet=1, range="C2:C", rule={"kind": "list", "choices": ["North", "South"]})
    dana.set_named_range(sheet=2, name="TaxRate", range="B1")
    dana.write_range(sheet=2, values=[["Tax rate", "20%"], ["Net", "=SUM(Orders!F:F)"], ["Gross", "=B2*(1+TaxRate)"]])
    dana.protect_range(sheet=2, range="B1", reason="Finance sets the rate.")
    dana.save_snapshot(workbook=1, name="February")
    api.acting_as(LEE).create_comment(sheet=1, address="F3", body="Is this a discount or a slip?", assignee=YOU)

    you = api.acting_as(YOU)
    you.create_workbook(title="Travel budget", company_access="none")
    you.write_range(sheet=3, values=[["Trip", "Cost"], ["Trade fair", 860], ["Site visit", 215]])
