"""A small app that uses each part of the kit, for the kit's own tests."""

from typing import Annotated, Literal

from cle_services.kit import (
    ZERO,
    App,
    Call,
    Conflict,
    Day,
    Download,
    File,
    Limit,
    Money,
    Name,
    Page,
    PositiveQuantity,
    Quantity,
    Record,
    Ref,
    Shape,
    Timestamp,
    Upload,
    Zone,
    matches,
    page_of,
    round_money,
)

app = App("depot", "Parts in bins.")


class Size(Shape):
    width: PositiveQuantity


@app.resource("bins", key="name")
class Bin(Record):
    name: Name
    secret: bool = False

    def is_visible(self, call: Call) -> bool:
        return call.is_author or not self.secret


@app.resource("parts", key="code", moves={"new": ["stocked", "scrapped"], "stocked": ["scrapped"]})
class Part(Record):
    code: str = ""
    name: Name
    bin: Annotated[str | None, Ref("bins")] = None
    price: Money = ZERO
    stock: Quantity = ZERO
    value: Money = ZERO
    grade: Literal["low", "medium", "high"] = "low"
    status: Literal["new", "stocked", "scrapped"] = "new"
    tags: list[Name] = []
    size: Size | None = None
    expires: Day | None = None
    seen_at: Timestamp | None = None
    zone: Zone = "UTC"

    def before_save(self, call: Call, old) -> None:
        self.code = self.code or f"P-{call.next_number('part')}"
        self.value = round_money(self.price * self.stock)


@app.resource("manuals", parent="part", unique=["part", "filename"])
class Manual(File):
    part: Annotated[str, Ref("parts", cascade=True)]


_FIELDS = ("name", "bin", "price", "stock", "grade", "tags", "size", "expires", "seen_at", "zone")

app.offer(Bin).list(sort=["id", "secret"]).get().create("name", "secret").delete()
app.offer(Part).get().create(*_FIELDS).update(*_FIELDS, "status").delete(role="admin").list(
    filters=["bin", "price", "grade", "tags", "expires"],
    search=["name", "tags"],
    sort=["id", "price", "grade", "expires", "code"],
)
app.offer(Manual).list()


@app.operation("POST /parts/{part}/count")
def count_in(call: Call, part: Part, quantity: Quantity) -> Part:
    """Add to the stock. It writes before it refuses, so that tests can see the write undone."""
    call.save(part, stock=part.stock + quantity)
    if part.stock < 0:
        raise Conflict("The stock would be negative.", fix="Take less.")
    return part


@app.operation("POST /parts/{part}/scrap")
def scrap_part(call: Call, part: Part) -> Part:
    """Scrap a part."""
    return call.move(part, "scrapped")


@app.operation("POST /parts/{part}/discount")
def discount_part(call: Call, part: Part, factor: Quantity) -> Part:
    """Multiply the price of a stocked part."""
    call.require_status(part, "stocked", to="discount it")
    return call.save(part, price=round_money(part.price * factor))


@app.operation("POST /parts/{part}/trim")
def trim_part(call: Call, part: Part, by: Quantity) -> Part:
    """Changes a nested value in place, where no validation sees it."""
    part.size.width -= by
    return call.save(part)


@app.operation("POST /parts/{part}/break")
def break_down(call: Call, part: Part) -> Part:
    """Has the bug of saving a stale copy."""
    call.save(call.get(Part, part.code), name="half done")
    return call.save(part, name="never")


@app.operation("POST /parts/{part}/manuals")
def upload_manual(call: Call, part: Part, file: Upload) -> Manual:
    """Store a manual."""
    return call.save(Manual(part=part.code, **file.file_fields()))


@app.operation("GET /manuals/{manual}")
def download_manual(call: Call, manual: Manual) -> Download:
    """Read a manual."""
    return manual.download()


@app.operation("GET /parts/names")
def part_names(call: Call, prices: list[Money], q: str = "", limit: Limit = 25, cursor: str | None = None) -> Page[str]:
    """The names of the parts that have these prices."""
    names = [part.name for price in prices for part in call.find(Part, price=price) if matches(q, part.name)]
    return page_of(call, names, limit, cursor)
