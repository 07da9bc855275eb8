"""Write runs as one HTML file that works offline, or as Markdown for a pull request."""

import argparse
import sys
from pathlib import Path

from pytest_cle.analysis.report.markdown import markdown_report
from pytest_cle.analysis.report.page import html_report
from pytest_cle.analysis.report.subject import load_subjects
from pytest_cle.errors import SetupError
from pytest_cle.files import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", metavar="RUN", type=Path, nargs="+", help="a run folder")
    add("-o", "--out", metavar="FILE", type=Path, help="where to write (report.html; for Markdown, standard output)")
    add("--markdown", action="store_true", help="a short summary instead of the page; so does a FILE that ends in .md")
    add("--private", action="store_true", help="leave out all that could give an expected value away")


def run(arguments: argparse.Namespace) -> None:
    out: Path | None = arguments.out
    if out and out.is_dir():
        raise SetupError(f"--out: {out} is a folder. Name a file, such as {out / 'report.html'}.")
    subjects = load_subjects(arguments.runs, arguments.private)
    as_markdown = arguments.markdown or (out and out.suffix == ".md")
    text = markdown_report(subjects) if as_markdown else html_report(subjects)
    if as_markdown and not out:
        sys.stdout.buffer.write(text.encode(errors="replace"))
        return
    write_atomically(out := out or Path("report.html"), text)
    print(f"wrote {out}")
