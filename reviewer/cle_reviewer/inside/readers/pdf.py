"""PDF files, page by page."""

import re
from pathlib import Path

from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError

from cle_reviewer.inside.failures import Unreadable
from cle_reviewer.inside.readers.model import Document


def read(file: Path, document: Document) -> None:
    try:
        pdf = PdfReader(file)
        texts = [page.extract_text() for page in pdf.pages]
    except (FileNotDecryptedError, DependencyError) as error:
        raise Unreadable("it is encrypted") from error
    if not any(text.strip() for text in texts):
        document.note("", f"no text on any of this PDF's {len(texts)} pages: it may be a scan or a drawing")
    for number, (page, text) in enumerate(zip(pdf.pages, texts, strict=True), 1):
        if not text.strip():
            document.note(f"page {number}", "no text on this page")
        document.add(f"page {number}", re.sub(r"[ \t\0]+", " ", text))
        _comments(page, f"page {number} comment", document)
    for name, field in (pdf.get_fields() or {}).items():
        if field.value:
            document.add("form", f"{name}: {field.value}")


def _comments(page: PageObject, place: str, document: Document) -> None:
    for annotation in page.annotations or ():
        entries = annotation.get_object()
        if isinstance(entries, dict) and entries.get("/Contents"):
            document.add(place, str(entries["/Contents"]), "")
