"""Word documents. python-docx opens them, but its own text leaves out tracked changes, text boxes and notes."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from cle_reviewer.inside.readers.model import Document, Grid
from cle_reviewer.inside.readers.packages import refuse_bombs

_CHARACTERS = {"tab": "\t", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_CHANGES = {"ins": "inserted", "moveTo": "inserted", "del": "deleted", "moveFrom": "deleted"}
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
# A fallback repeats its neighbour, for older programs.
_SILENT = ("Fallback", "pPr", "rPr", "txbxContent")


def read(file: Path, document: Document) -> None:
    refuse_bombs(file)
    with file.open("rb") as stream:
        main = docx.Document(stream)
    _blocks(main.element.body, "", document)
    links = [link for link in main.part.rels.values() if not link.is_external]
    for kind in ("header", "footer", "footnotes", "endnotes", "comments"):
        for link in (link for link in links if link.reltype.endswith(f"/{kind}")):
            root = parse_xml(link.target_part.blob)
            if kind in ("header", "footer"):
                _blocks(root, kind, document)
            else:
                _notes(root, kind.removesuffix("s"), document)


def _notes(root: Any, kind: str, document: Document) -> None:
    for note in root.iterchildren(qn(f"w:{kind}")):
        author, first = note.get(qn("w:author")), len(document.lines)
        _blocks(note, f"{kind} {note.get(qn('w:id'))}" + (f" by {author}" if author else ""), document)
        if kind == "comment":  # A remark on the document is no part of its text.
            document.lines[first:] = [line._replace(plain="") for line in document.lines[first:]]


def _blocks(container: Any, place: str, document: Document) -> None:
    paragraphs, tables = count(1), count(1)
    for block in _children(container, "p", "tbl"):
        if _name(block) == "tbl":
            _table(block, f"{place} table {next(tables)}".strip(), document)
            continue
        here = place or f"paragraph {next(paragraphs)}{_role(block)}"
        document.add(here, *_text(block))
        _text_boxes(block, here, document)


def _table(table: Any, place: str, document: Document) -> None:
    grid = Grid(place, [])
    document.tables.append(grid)
    for number, row in enumerate(_children(table, "tr"), 1):
        cells = list(_children(row, "tc"))
        texts = [[_text(paragraph) for paragraph in _children(cell, "p")] for cell in cells]
        shown, plain = ([" ".join(pair[side] for pair in cell).strip() for cell in texts] for side in (0, 1))
        if row.find(f"{qn('w:trPr')}/{qn('w:del')}") is not None:
            document.add(f"{place} row {number}", f"[deleted row: {' | '.join(shown)}]", "")
            continue
        if any(shown):
            document.add(f"{place} row {number}", " | ".join(shown), "\t".join(plain))
        spread = ([text] + [""] * (cell.grid_span - 1) for cell, text in zip(cells, plain, strict=True))
        grid.rows.append((number, [text for columns in spread for text in columns]))
        for column, cell in enumerate(cells, 1):
            here = f"{place} row {number} cell {column}"
            for index, nested in enumerate(_children(cell, "tbl"), 1):
                _table(nested, f"{here} table {index}", document)
            for paragraph in _children(cell, "p"):
                _text_boxes(paragraph, here, document)


def _text_boxes(paragraph: Any, place: str, document: Document) -> None:
    for box in _children(paragraph, "txbxContent"):
        _blocks(box, f"{place} text box", document)


def _children(element: Any, *names: str) -> Iterator[Any]:
    """The nearest elements of these names, through wrappers such as content controls."""
    for child in element:
        if _name(child) in names:
            yield child
        elif _name(child) not in ("p", "tbl", "Fallback"):
            yield from _children(child, *names)


def _text(element: Any) -> tuple[str, str]:
    """With marks, and as it reads once all changes are accepted."""
    name = _name(element)
    if name in ("t", "delText") or name in _CHARACTERS:
        text = _CHARACTERS.get(name, element.text or "")
        return text, text
    if name in _NOTES:
        return f"[{_NOTES[name]} {element.get(qn('w:id'))}]", ""
    if name in ("pic", "chart"):
        return "[a picture]" if name == "pic" else "[a chart]", ""
    parts = [_text(child) for child in element if _name(child) not in _SILENT]
    shown, plain = "".join(part[0] for part in parts), "".join(part[1] for part in parts)
    if shown and name in _CHANGES:
        return f"[{_CHANGES[name]}: {shown}]", plain if _CHANGES[name] == "inserted" else ""
    vanish = element.find(f"{qn('w:rPr')}/{qn('w:vanish')}") if name == "r" else None
    if shown and vanish is not None and vanish.get(qn("w:val")) not in ("0", "false", "off"):
        return f"[hidden: {shown}]", ""
    return shown, plain


def _role(paragraph: Any) -> str:
    style = (paragraph.style or "").lower()
    if style.startswith(("heading", "title")):
        return " heading"
    numbered = paragraph.find(f"{qn('w:pPr')}/{qn('w:numPr')}") is not None
    return " list item" if numbered or style.startswith("list") else ""


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
