"""The process that parses one file, under limits of time and memory. Its working folder is its own to write in."""

import importlib
import json
import logging
import os
import resource
import site
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from cle_reviewer.inside.failures import Unreadable
from cle_reviewer.inside.readers import REQUIREMENTS
from cle_reviewer.inside.readers.model import Document, Grid

MAX_REPLY = 64 * 2**20
MAX_TABLE_CELLS = 1_000_000


def main() -> None:
    request = json.load(sys.stdin)
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    # A ladder's own environment hides the packages of the interpreter behind it.
    sys.path += request["libraries"] or site.getsitepackages([sys.base_prefix])
    # openpyxl would import NumPy, whose threads alone can reserve more than the limit.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    warnings.simplefilter("ignore")
    logging.disable()
    try:
        job = _job(request)
        _limit(request["seconds"], request["memory"])
        # From here on, a crash is the file's doing.
        print("started", file=replies, flush=True)
        reply = _answer(job, request["memory"])
    except ImportError as error:
        fault = f"a library for reading documents is missing ({error}). The readers need: {' '.join(REQUIREMENTS)}"
        reply = "\n" + json.dumps({"fault": fault})
    replies.write(reply)
    replies.flush()
    os._exit(0)  # Freeing a large document takes longer than reading it.


def _job(request: dict[str, Any]) -> Callable[[], Any]:
    file, part = Path(request["file"]), request["part"]
    reader = importlib.import_module(f"{__package__}.{'images' if part == 'image' else request['format']}")

    def job() -> Any:
        if part == "image":
            return reader.for_a_model(file)
        document = Document(datetime.fromisoformat(request["now"]))
        reader.read(file, document)
        # The parent has no limit on memory, and makes an object of every cell, filled or not.
        if part == "tables" and sum(map(_area, document.tables)) > MAX_TABLE_CELLS:
            raise Unreadable(f"its tables have more than {MAX_TABLE_CELLS} cells")
        return getattr(document, part)

    return job


def _area(grid: Grid) -> int:
    return len(grid.rows) * max((len(values) - values.count(None) for _, values in grid.rows), default=0)


def _limit(seconds: int, memory: int) -> None:
    for kind, soft in ((resource.RLIMIT_CPU, seconds), (resource.RLIMIT_AS, memory), (resource.RLIMIT_CORE, 0)):
        # macOS refuses a limit on memory, and a sandbox may have set a lower one.
        with suppress(ValueError, OSError):
            resource.setrlimit(kind, (soft, resource.getrlimit(kind)[1]))


def _answer(job: Callable[[], Any], memory: int) -> str:
    try:
        reply = json.dumps({"done": job()}, default=_spell)
        if len(reply) <= MAX_REPLY:
            return reply
        reason = f"it holds more than {MAX_REPLY // 2**20} MB of text"
    except MemoryError:
        reason = f"it needs more than {memory // 2**20} MB of memory"
    except ImportError:
        raise
    except Exception as error:
        reason = why(error)
    return json.dumps({"unreadable": reason})


def why(error: Exception) -> str:
    """Parsers raise all kinds of errors on damaged input."""
    return str(error) if isinstance(error, Unreadable) else f"it is damaged ({type(error).__name__}: {error!s:.200})"


def _spell(value: object) -> object:
    return {f"\0{type(value).__name__}": value.isoformat()} if isinstance(value, date | time) else str(value)
