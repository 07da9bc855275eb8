"""Jupyter notebooks, with the outputs that were saved. Nothing is run."""

import json
import re
from pathlib import Path
from typing import Any

from cle_reviewer.inside.readers.decoding import decode
from cle_reviewer.inside.readers.model import Document


def read(file: Path, document: Document) -> None:
    for number, cell in enumerate(json.loads(decode(file.read_bytes()))["cells"], 1):
        document.add(f"cell {number} {cell['cell_type']}", "".join(cell["source"]))
        if cell["cell_type"] == "code" and cell.get("execution_count") is None and not cell.get("outputs"):
            document.note(f"cell {number} output", "the cell has not been run")
        for output in cell.get("outputs", ()):
            _output(output, f"cell {number} output", document)


def _output(output: dict[str, Any], place: str, document: Document) -> None:
    data = output.get("data", {})
    text = output.get("text") or data.get("text/markdown") or data.get("text/plain") or data.get("text/html") or ""
    if output["output_type"] == "error":
        text = f"{output['ename']}: {output['evalue']}"
    document.add(place, re.sub(r"\x1b\[[0-9;]*m", "", "".join(text)))
    if any(kind.startswith("image/") for kind in data):
        document.note(place, "a picture")
