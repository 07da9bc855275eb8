"""Every analysis of some runs, on every slice."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pytest_cle.analysis.comparison import paired, single
from pytest_cle.analysis.comparison.entries import slices
from pytest_cle.analysis.comparison.table import Kind, Table
from pytest_cle.analysis.gate.sources import Run
from pytest_cle.text import count

Dimension = Literal["domain", "language"]
ANALYSES = [
    single.results,
    single.stops,
    single.conditional_pass_rates,
    single.recall,
    single.recall_by_kind,
    single.recall_by_distance,
    paired.feedback_gain,
    paired.feedback_summary,
    paired.state_gain,
    paired.harnesses,
    paired.rank_correlations,
    paired.cost_frontier,
    paired.time_frontier,
]


def tables(runs: Sequence[Run], by: Sequence[Dimension] = ()) -> dict[str, Table]:
    """The tables that have rows, by name. Each row starts with its `slice`: `drills`, or `ladders, language zh`."""
    whole = slices(runs, None)
    parts = {dimension: slices(runs, dimension) for dimension in by}
    every = whole | {label: entries for part in parts.values() for label, entries in part.items()}
    found = [(label, analysis(entries)) for analysis in ANALYSES for label, entries in every.items()]
    for dimension, part in parts.items():
        for group in whole:
            siblings = {label: entries for label, entries in part.items() if label.startswith(group)}
            found.append((f"{group}, by {dimension}", paired.correlations_between(siblings)))
    merged: dict[str, Table] = {}
    for label, table in found:
        target = merged.setdefault(table.name, Table(table.name, table.title, {"slice": "text"}))
        target.columns = _united(target, table)
        target.rows += [{"slice": label, **row} for row in table.rows]
    for table in merged.values():
        table.rows = [{column: row.get(column) for column in table.columns} for row in table.rows]
    return {name: table for name, table in merged.items() if table.rows}


def caveats(runs: Sequence[Run]) -> Iterator[str]:
    """What a reader of the tables must know."""
    for run in runs:
        if unknown := run.scores.unknown_levels:
            yield (
                f"{run.name} is incomplete ({count(unknown, 'level')} unknown): its completion is a lower bound, and"
                " it is set against no other run where it has a gap"
            )
        if run.scores.exam.reviewer == "none":
            yield f"{run.name} had no reviewer, so only checks counted"
        if run.scores.agent.sandbox == "local":
            yield f"{run.name} was not isolated"
    for label, entries in slices(runs, None).items():
        if others := [entry.run.name for entry in entries if entry.setting.ladders != entries[0].setting.ladders]:
            yield (
                f"the {label} of {', '.join(others)} differ from those of {entries[0].run.name} in selection or"
                " content: only runs with the same ones are set against each other"
            )


def _united(target: Table, table: Table) -> dict[str, Kind]:
    """Slices may have different levels. A new column goes after the one that it follows in its own table."""
    names, previous = list(target.columns), "slice"
    for name in table.columns:
        if name not in names:
            names.insert(names.index(previous) + 1, name)
        previous = name
    return {name: (target.columns | table.columns)[name] for name in names}
