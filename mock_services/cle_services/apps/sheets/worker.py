"""The program that calculates workbooks with IronCalc: a job on each line of its input, a reply on each of its output.

It is a process of its own because a formula can ask native code for any amount of time, memory or stack. It keeps
nothing between jobs, and imports nothing of ours so that it starts at once.
"""

import base64
import json
import math
import resource
import signal
import sys
from contextlib import suppress
from typing import Any

import ironcalc

SECONDS, BYTES = 10, 1 << 30
_KINDS = {"Number": "number", "Text": "text", "LogicalValue": "boolean", "ErrorValue": "error"}
_ISO_FORMATS = {"m/d/yyyy": "yyyy-mm-dd", "mm-dd-yy": "yyyy-mm-dd"}


def answer(job: dict[str, Any]) -> dict[str, Any]:
    model = _model_of(job)
    if job["xlsx"]:
        return {"xlsx": base64.b64encode(model.to_xlsx()).decode()}
    cells = model.get_all_cells()
    if len(cells) > job["most_cells"]:
        return {"error": f"it would have over {job['most_cells']} cells"}
    return {"cells": [[*place, *_result(model, *place)] for place in cells]}


def _model_of(job: dict[str, Any]) -> ironcalc.Model:
    model = ironcalc.create("workbook")
    model.rename_sheet(0, job["sheets"][0])
    for name in job["sheets"][1:]:
        model.add_sheet(name)
    for name, target in job["names"].items():
        model.new_defined_name(name, None, target)
    # Constants first: a formula takes its format, such as a date's, from the cells that it reads.
    for sheet, row, column, text, number_format in sorted(
        job["cells"], key=lambda cell: (cell[3][:1] == "=", cell[:3])
    ):
        model.set_user_input(sheet, row, column, text)
        style = model.get_cell_style(sheet, row, column)
        if wanted := number_format or _ISO_FORMATS.get(style["num_fmt"]):
            model.set_cell_style(sheet, row, column, {**style, "num_fmt": wanted})
    model.evaluate()
    return model


def _result(model: ironcalc.Model, sheet: int, row: int, column: int) -> tuple[str, float | None, str]:
    value, text = model.get_cell_value(sheet, row, column), model.get_formatted_cell_value(sheet, row, column)
    kind = _KINDS.get(str(model.get_cell_type(sheet, row, column)).removeprefix("CellType."), "text")
    if value is None:
        return "empty", None, ""
    if not isinstance(value, float):
        return kind, None, text
    if not math.isfinite(value):
        return "error", None, "#NUM!"
    is_date = "yy" in model.get_cell_style(sheet, row, column)["num_fmt"].lower() and 61 <= value < 2_958_465
    # Fifteen digits, as in any spreadsheet, so that 0.1 + 0.2 is 0.3.
    return "date" if is_date else "number", float(f"{value:.15g}"), text


def main() -> None:
    # macOS has no such limit.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for line in sys.stdin:
        signal.alarm(SECONDS)
        try:
            reply = answer(json.loads(line))
        except ironcalc.WorkbookError as error:
            reply = {"error": str(error)}
        signal.alarm(0)
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
