"""Analyses of several runs, as plain data. docs/compare.md lists the tables.

runs = [load_run(path) for path in paths]
for row in tables(runs, by=["language"])["results"].rows: ...
"""

from pytest_cle.analysis.comparison.assembly import caveats, tables
from pytest_cle.analysis.comparison.output import as_csv, as_text, show
from pytest_cle.analysis.comparison.table import Table
from pytest_cle.analysis.gate.sources import Run, load_run

__all__ = ["Run", "Table", "as_csv", "as_text", "caveats", "load_run", "show", "tables"]
