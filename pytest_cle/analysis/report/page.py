"""The HTML report. It has no script and loads nothing, and the template escapes all that it is given."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from pytest_cle.analysis.comparison import caveats, show, tables
from pytest_cle.analysis.gate import describe
from pytest_cle.analysis.header import header
from pytest_cle.analysis.report import charts
from pytest_cle.analysis.report.levels import level_views
from pytest_cle.analysis.report.plots import plots
from pytest_cle.analysis.report.subject import Subject
from pytest_cle.analysis.table import mark
from pytest_cle.text import GENERATOR, count, dollars, duration, percent, printable, thousands

PAGE_BYTES = 20_000_000
LEAST_ROOM, MOST_ROOM = 2_000, 100_000


def html_report(subjects: Sequence[Subject]) -> str:
    runs = [subject.run for subject in subjects]
    found = tables(runs)
    steps = sum(len(subject.folder.plan.steps) for subject in subjects)
    room = min(max(PAGE_BYTES // (4 * steps), LEAST_ROOM), MOST_ROOM)
    records = {subject.run.name: (subject.folder.plan, subject.run.results) for subject in subjects}
    groups = dict.fromkeys(str(row["slice"]) for row in found["results"].rows)
    template = _environment().get_template("page.html.j2")
    return template.render(
        subjects=subjects,
        caveats=list(caveats(runs)),
        tables=found,
        plots={group: list(plots(group, found, records)) for group in groups},
        colours={run.name: index % 8 for index, run in enumerate(runs)},
        levels=[list(level_views(at.folder, at.run.results, at.run.private, room)) for at in subjects],
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = (count, describe, dollars, duration, header, mark, percent, show, thousands)
    environment.globals |= {helper.__name__: helper for helper in helpers}
    environment.globals |= {"charts": charts, "generator": GENERATOR, "version": version("pytest-cle")}
    return environment


def _printable(value: Any) -> Any:
    return printable(value, 2 * MOST_ROOM) if type(value) is str else value
