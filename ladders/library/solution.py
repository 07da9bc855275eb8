from xml.etree.ElementTree import Element, ElementTree, SubElement

from catalogue import barcode, read_books


def solve(work):
    letters = work.lessons["second_letters" if work.level in (2, 4) else "first_letters"]
    records = Element("records")
    for book in read_books(work):
        record = SubElement(records, "book", accession=book["accession"], shelf_mark=book["surname"][:letters].upper())
        record.set("barcode", barcode(book["accession"], work.lessons["check_digit"]))
        record.set("loan_days", str(work.lessons["loan_days"]))
        if "handling" in work.lessons:
            record.set("replacement", f"{float(book['price']) + work.lessons['handling']:.2f}")
    ElementTree(records).write(work.path / "records.xml")
