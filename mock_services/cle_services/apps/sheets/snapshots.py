"""Named versions of a workbook."""

from pydantic import Field

from cle_services.apps.sheets.areas import position_of
from cle_services.apps.sheets.book import Book, Entry, Written
from cle_services.apps.sheets.records import ANCHORED, InWorkbook, Sheet, Workbook, app
from cle_services.apps.sheets.references import renamed
from cle_services.kit import Call, Limit, Name, Page, Shape, page_of


class SavedCell(Shape):
    input: str = ""
    number_format: str = ""
    text: str = ""


class SavedSheet(Shape):
    id: int
    name: str
    cells: dict[str, SavedCell]
    # The range of each name, rule and comment, by "<resource>/<id>".
    anchors: dict[str, str]


@app.resource("snapshots", parent="workbook", unique=["workbook", "name"])
class Snapshot(InWorkbook):
    """A named version of a workbook's cells."""

    name: Name
    sheets: list[SavedSheet] = Field(exclude=True)


class Difference(Shape):
    cell: str
    old_input: str
    new_input: str
    old_text: str
    new_text: str


app.offer(Snapshot).list()


def _saved(book: Book) -> list[SavedSheet]:
    return [
        SavedSheet(
            id=sheet.id,
            name=sheet.name,
            cells={
                cell.address: SavedCell(input=cell.input, number_format=cell.number_format, text=cell.text)
                for cell in map(book.cells.__getitem__, book.places(sheet))
            },
            anchors={
                f"{m.__resource_name__}/{r.id}": r.range for m in ANCHORED for r in book.call.find(m, sheet=sheet.id)
            },
        )
        for sheet in book.sheets.values()
    ]


@app.operation("POST /workbooks/{workbook}/snapshots")
def save_snapshot(call: Call, workbook: Workbook, name: Name) -> Snapshot:
    """Save a named version of a workbook's cells, to compare with or restore later."""
    return call.save(Snapshot(workbook=workbook.id, name=name, sheets=_saved(Book(call, workbook.id))))


@app.operation("GET /snapshots/{snapshot}/compare")
def compare_snapshot(call: Call, snapshot: Snapshot, limit: Limit = 25, cursor: str | None = None) -> Page[Difference]:
    """List the cells whose input or shown text has changed since a named version, address by address."""
    then, now = ({s.id: s for s in sheets} for sheets in (snapshot.sheets, _saved(Book(call, snapshot.workbook))))
    found = []
    for id_, sheet in (then | now).items():
        before, after = (version[id_].cells if id_ in version else {} for version in (then, now))
        for address in sorted(before | after, key=position_of):
            old, new = before.get(address, SavedCell()), after.get(address, SavedCell())
            if (old.input, old.text) != (new.input, new.text):
                texts = {"old_input": old.input, "new_input": new.input, "old_text": old.text, "new_text": new.text}
                found.append(Difference(cell=f"{sheet.name}!{address}", **texts))
    return page_of(call, found, limit, cursor)


@app.operation("POST /snapshots/{snapshot}/restore")
def restore_snapshot(call: Call, snapshot: Snapshot) -> Written:
    """Put a workbook's cells back as they were in a named version. Deleted sheets return, and newer sheets stay.

    Names, rules and comments go back to their old ranges, but those deleted since do not return.
    """
    sheets = {
        saved.id: call.first(Sheet, id=saved.id)
        or call.first(Sheet, workbook=snapshot.workbook, name=saved.name)
        or call.save(Sheet(workbook=snapshot.workbook, name=saved.name))
        for saved in snapshot.sheets
    }
    book, names = Book(call, snapshot.workbook), {saved.name: sheets[saved.id].name for saved in snapshot.sheets}
    for saved in snapshot.sheets:
        sheet = sheets[saved.id]
        entries = {position_of(a): Entry(renamed(c.input, names), c.number_format) for a, c in saved.cells.items()}
        for position, entry in ({place[1]: Entry() for place in book.places(sheet)} | entries).items():
            book.put(sheet, position, entry)
        for model in ANCHORED:
            for record in call.find(model, sheet=sheet.id):
                call.save(record, range=saved.anchors.get(f"{model.__resource_name__}/{record.id}", record.range))
    return book.commit(validate=False)
