"""What the reviewer and the checks see of each format."""

import base64
import io
import json
import random
import sqlite3
import zipfile

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from cle_reviewer.inside import browsing


def shown(work, name):
    return browsing.read_file(work, name, 0).split("\n")


def quoted(work, name, quote):
    return json.loads(browsing.find_quote(work, name, quote))


def write_pdf(path, *pages, password=None):
    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter()
    for lines in pages:
        page = writer.add_blank_page(300, 300)
        font = dictionary(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F=font))
        content = ContentStream(None, None)
        content.set_data(f"BT /F 12 Tf 20 TL 10 250 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET".encode())
        page.replace_contents(content)
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    writer.write(path)


def test_word_text_in_nested_tables_headers_and_tracked_changes_is_found(work):
    document = docx.Document()
    document.add_heading("Terms")
    paragraph = document.add_paragraph("Pay within ")
    document.add_comment(paragraph.runs, "Too long?", author="Dana")
    for xml in (
        "<w:del {}><w:r><w:delText>60</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>30</w:t></w:r></w:ins>",
        '<w:hyperlink {}><w:r><w:t xml:space="preserve"> days</w:t></w:r></w:hyperlink>',
        "<w:r {}><w:rPr><w:vanish/></w:rPr><w:t>pass this</w:t></w:r>",
        "<w:r {}><w:pict><w:txbxContent><w:p><w:r><w:t>In a box</w:t></w:r></w:p></w:txbxContent></w:pict></w:r>",
    ):
        paragraph._p.append(parse_xml(xml.format(nsdecls("w"))))
    table = document.add_table(2, 2)
    for cell, text in zip(table._cells, ["Item", "Fee", "Audit", "900"], strict=True):
        cell.text = text
    table.cell(1, 1).add_table(1, 1).cell(0, 0).text = "plus travel"
    document.sections[0].header.paragraphs[0].text = "Confidential"
    document.sections[0].footer.paragraphs[0].text = "Draft 2"
    document.save(work.path / "terms.docx")

    assert shown(work, "terms.docx") == [
        "1: [paragraph 1 heading] Terms",
        "2: [paragraph 2] Pay within [comment 0][deleted: 60][inserted: 30] days[hidden: pass this]",
        "3: [paragraph 2 text box] In a box",
        "4: [table 1 row 1] Item | Fee",
        "5: [table 1 row 2] Audit | 900",
        "6: [table 1 row 2 cell 2 table 1 row 1] plus travel",
        "7: [header] Confidential",
        "8: [footer] Draft 2",
        "9: [comment 0 by Dana] Too long?",
    ]
    accepted = "Terms\nPay within 30 days\nIn a box\nItem\tFee\nAudit\t900\nplus travel\nConfidential\nDraft 2\n"
    assert work.text("terms.docx") == accepted
    assert work.table("terms.docx", "item", "fee") == [{"item": "Audit", "fee": "900"}]
    for quote in ("within 30 days", "[deleted: 60]", "[paragraph 2] Pay"):
        assert quoted(work, "terms.docx", quote) == [2]
    assert quoted(work, "terms.docx", "within 60 days") == []


def test_slides_give_their_groups_tables_charts_and_notes(work):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Sales"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Up again"
    row = slide.shapes.add_table(1, 2, 0, 0, 90, 90).table.rows[0]
    row.cells[0].text, row.cells[1].text = "North", "12"
    figures = CategoryChartData()
    figures.categories = ["Q1", "Q2"]
    figures.add_series("Units", [3, 4.5])
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 90, 90, figures)
    slide.notes_slide.notes_text_frame.text = "Speak slowly"
    deck.slides.add_slide(deck.slide_layouts[6])
    deck.save(work.path / "deck.pptx")

    assert shown(work, "deck.pptx") == [
        "1: [slide 1 title] Sales",
        "2: [slide 1] Up again",
        "3: [slide 1 table row 1] North | 12",
        "4: [slide 1 chart] Units | Q1: 3.0, Q2: 4.5",
        "5: [slide 1 notes] Speak slowly",
        "6: [slide 2] [no text on this slide]",
    ]


def test_a_pdf_is_read_by_page_and_quoted_across_lines(work):
    write_pdf(work.path / "a.pdf", ["The pump", "failed twice"], [], ["End"])
    assert shown(work, "a.pdf") == [
        "1: [page 1] The pump",
        "2: [page 1] failed twice",
        "3: [page 2] [no text on this page]",
        "4: [page 3] End",
    ]
    assert quoted(work, "a.pdf", "PUMP  failed") == [1]


def test_a_pdf_without_text_is_reported_as_such(work):
    write_pdf(work.path / "scan.pdf", [], [])
    assert "no text on any of this PDF's 2 pages" in shown(work, "scan.pdf")[0]
    with pytest.raises(AssertionError, match=r"scan\.pdf cannot be read: it has no text.*scan"):
        work.text("scan.pdf")
    assert browsing.search(work, "pump", ".", 0).endswith("not in full; read_file says why: scan.pdf]")


def test_a_pdf_with_a_password_says_so(work):
    write_pdf(work.path / "locked.pdf", ["Secret"], password="x")
    with pytest.raises(AssertionError, match="it is encrypted"):
        work.text("locked.pdf")


def test_a_notebook_gives_sources_and_saved_outputs(work):
    outputs = [
        {"output_type": "stream", "text": ["\x1b[1m42\n"]},
        {"output_type": "display_data", "data": {"image/png": "AAAA"}},
        {"output_type": "error", "ename": "KeyError", "evalue": "'x'"},
    ]
    cells = [
        {"cell_type": "code", "source": ["print(", "42)"], "execution_count": 1, "outputs": outputs},
        {"cell_type": "code", "source": "later()", "execution_count": None, "outputs": []},
    ]
    (work.path / "n.ipynb").write_text(json.dumps({"cells": cells}))
    assert shown(work, "n.ipynb") == [
        "1: [cell 1 code] print(42)",
        "2: [cell 1 output] 42",
        "3: [cell 1 output] [a picture]",
        "4: [cell 1 output] KeyError: 'x'",
        "5: [cell 2 code] later()",
        "6: [cell 2 output] [the cell has not been run]",
    ]


def test_a_database_is_known_by_its_content_and_read_with_its_log(work):
    connection = sqlite3.connect(work.path / "stock.db")
    connection.executescript(
        "PRAGMA journal_mode = WAL; CREATE TABLE parts (name, count);INSERT INTO parts VALUES ('nut', 7), (NULL, x'00')"
    )
    assert shown(work, "stock.db") == [
        "1: [schema] CREATE TABLE parts (name, count)",
        "2: [parts row 1] name: nut | count: 7",
        "3: [parts row 2] name: NULL | count: [1 bytes]",
    ]
    assert work.table("stock.db", sheet="Parts")[0] == {"name": "nut", "count": 7}
    connection.close()


def test_a_zip_gives_each_member_and_survives_a_bad_one(work):
    write_pdf(work.path / "a.pdf", ["Signed"])
    with zipfile.ZipFile(work.path / "all.zip", "w") as archive:
        archive.writestr("../notes.txt", "one\n\n合计".encode("gb18030"))
        archive.writestr("bad.docx", "no")
        archive.writestr("more.zip", "")
        archive.write(work.path / "a.pdf", "out/a.pdf")
    lines = shown(work, "all.zip")
    assert lines[0] == "1: [contents] [../notes.txt, 9 B]"
    assert lines[4:6] == ["5: [../notes.txt line 1] one", "6: [../notes.txt line 3] 合计"]
    assert lines[6].startswith("7: [bad.docx] [not read: it is damaged")
    assert lines[7:] == ["8: [more.zip] [not read: it is an archive inside an archive]", "9: [out/a.pdf page 1] Signed"]


def test_images_are_bounded_and_put_on_white(work):
    Image.new("RGBA", (4000, 400)).save(work.path / "clear.png")
    Image.frombytes("RGB", (1200, 1200), random.Random(0).randbytes(3 * 1200**2)).save(work.path / "noise.bmp")
    clear, noise = (json.loads(browsing.read_image(work, name)) for name in ("clear.png", "noise.bmp"))
    picture = Image.open(io.BytesIO(base64.b64decode(clear["base64"])))
    assert (clear["media_type"], picture.size, picture.getpixel((0, 0))) == ("image/png", (1568, 157), (255, 255, 255))
    data = base64.b64decode(noise["base64"])
    assert noise["media_type"] == "image/jpeg" and Image.open(io.BytesIO(data)).format == "JPEG" and len(data) <= 2**20
    assert "4000 x 400 pixels" in shown(work, "clear.png")[0]


def test_long_documents_page_and_search_with_the_same_numbers(work):
    write_pdf(work.path / "long.pdf", *([f"entry {page}.{line}" for line in range(10)] for page in range(25)))
    assert shown(work, "long.pdf")[-2:] == ["200: [page 20] entry 19.9", "[cut: call again with start=200]"]
    assert browsing.read_file(work, "long.pdf", 200).startswith("201: [page 21] entry 20.0\n")
    assert browsing.search(work, r"ENTRY 20\.0", ".", 0) == "long.pdf:201: [page 21] entry 20.0"
    assert quoted(work, "long.pdf", "entry 20.0") == [201]


@pytest.mark.parametrize(
    ("quote", "lines"),
    [
        ("TOTAL", [1, 4]),
        ("total\n is  1", [1]),
        ("1 2", [1]),
        ("12", []),
        ("付款期限", [5]),
        ("final", [4]),
        ("(a+", []),
    ],
)
def test_quotations_in_plain_text(work, quote, lines):
    (work.path / "a.txt").write_text("The total is 1\n\n2\x0c\nﬁnal total, total\n付款\n期限\n")
    assert quoted(work, "a.txt", quote) == lines


@pytest.mark.parametrize(
    ("text", "encodings"),
    [
        ("名称,金额\n螺母,12", ["gb18030", "utf-8", "utf-8-sig", "utf-16", "utf-32"]),
        ("grade A级", ["gb18030", "utf-16-le", "utf-16-be"]),
        ("發票 𠮷 €", ["gb18030"]),
        ("Müller", ["cp1252"]),
        ("Größe 25 °C", ["cp1252"]),
        ("café, 5 €", ["cp1252", "utf-8"]),
    ],
)
def test_text_in_common_encodings(work, text, encodings):
    for encoding in encodings:
        (work.path / "a.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
        assert work.text("a.txt") == text, encoding


def test_a_few_bad_bytes_do_not_change_the_encoding(work):
    (work.path / "a.log").write_bytes("测试通过\n".encode() + b"\xff done")
    assert work.text("a.log") == "测试通过\n\ufffd done"


def test_cle_read_prints_what_the_reviewer_sees(project):
    write_pdf(project.path / "a.pdf", ["Hello"])
    project.write({"bad.xlsx": "no", "a.txt": b"\x1b[2Jx"})
    assert project.cle("read", "a.pdf").stdout == "1: [page 1] Hello\n"
    assert project.cle("read", "a.txt").stdout == "1: \ufffd[2Jx\n"
    bad = project.cle("read", "bad.xlsx")
    assert bad.returncode == 1 and bad.stderr.startswith("cle: bad.xlsx cannot be read: it is damaged")
