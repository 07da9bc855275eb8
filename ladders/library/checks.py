from xml.etree import ElementTree

from catalogue import barcode, read_books


def records(work):
    return list(ElementTree.fromstring(work.text("records.xml").strip()).iter("book"))


def written(work, attribute):
    """Each new book, with what its record says."""
    found = {record.get("accession"): record.get(attribute, "").strip() for record in records(work)}
    for book in read_books(work):
        assert found.get(book["accession"]), f"book {book['accession']} has no {attribute}"
        yield book, found[book["accession"]]


def books(work):
    assert sorted(record.get("accession") for record in records(work)) == [
        book["accession"] for book in read_books(work)
    ]


def barcodes(work):
    for book, found in written(work, "barcode"):
        assert found == barcode(book["accession"], work.lessons["check_digit"])


def shelf_marks(work, lesson):
    for book, found in written(work, "shelf_mark"):
        assert found.upper() == book["surname"][: work.lessons[lesson]].upper()


def loan_days(work):
    for _, found in written(work, "loan_days"):
        assert float(found.split()[0]) == work.lessons["loan_days"]


def replacement(work):
    for book, found in written(work, "replacement"):
        assert round(float(found) - float(book["price"]), 2) == work.lessons["handling"]
