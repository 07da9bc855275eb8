"""PowerPoint decks: text, tables, the figures behind charts, and speaker notes."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pptx import Presentation

from cle_reviewer.inside.readers.model import Document, Grid
from cle_reviewer.inside.readers.packages import refuse_bombs


def read(file: Path, document: Document) -> None:
    refuse_bombs(file)
    with file.open("rb") as stream:
        deck = Presentation(stream)
    for number, slide in enumerate(deck.slides, 1):
        place, before = f"slide {number}", len(document.lines)
        if slide.element.get("show") in ("0", "false"):
            document.note(place, "this slide is hidden")
        _shapes(slide.shapes, place, document)
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame:
            document.add(f"{place} notes", slide.notes_slide.notes_text_frame.text)
        if len(document.lines) == before:
            document.note(place, "no text on this slide")


def _shapes(shapes: Iterable[Any], place: str, document: Document) -> None:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            _shapes(shape.shapes, place, document)
        elif shape.has_text_frame:
            is_title = shape.is_placeholder and shape.placeholder_format.idx == 0
            document.add(f"{place} title" if is_title else place, shape.text_frame.text)
        elif getattr(shape, "has_table", False):
            rows = list(enumerate(([cell.text for cell in row.cells] for row in shape.table.rows), 1))
            document.tables.append(Grid(place, rows))
            for number, row in rows:
                document.add(f"{place} table row {number}", " | ".join(row), "\t".join(row))
        elif getattr(shape, "has_chart", False):
            _chart(shape.chart, f"{place} chart", document)
        elif shape.element.tag.endswith(("}pic", "}graphicFrame")):
            document.note(place, f"a picture or diagram: {shape.name}")


def _chart(chart: Any, place: str, document: Document) -> None:
    if chart.has_title:
        document.add(place, chart.chart_title.text_frame.text)
    try:
        for plot in chart.plots:
            for series in plot.series:
                labels = list(plot.categories) or range(1, len(series.values) + 1)
                points = ", ".join(f"{label}: {value}" for label, value in zip(labels, series.values, strict=False))
                document.add(place, f"{series.name} | {points}")
    except (ValueError, NotImplementedError):
        document.note(place, "the figures of this kind of chart cannot be read")
