"""Print a file as the reviewer would see it: workbooks recalculated, documents as numbered lines."""

import argparse
import re
import sys
from pathlib import Path

from cle_reviewer.inside.browsing import numbered
from cle_reviewer.inside.failures import ReaderFault, Unreadable
from cle_reviewer.inside.readers.files import Reader
from pytest_cle.errors import SetupError
from pytest_cle.ladder.model import DEFAULT_NOW

# A submitted file must not be able to steer the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="text, xlsx, docx, pptx, pdf, ipynb, sqlite or zip")


def run(arguments: argparse.Namespace) -> int:
    if not arguments.file.is_file():
        raise SetupError(f"there is no file {arguments.file}")
    libraries = [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    try:
        lines = Reader(libraries, DEFAULT_NOW.isoformat()).lines(arguments.file)
    except ReaderFault as fault:
        raise SetupError(str(fault)) from None
    except Unreadable as reason:
        print(f"cle: {reason}", file=sys.stderr)
        return 1
    for line in numbered(lines) if lines else ["There is no text here."]:
        sys.stdout.buffer.write(_CONTROLS.sub("\ufffd", line).encode(errors="replace") + b"\n")
    return 0
