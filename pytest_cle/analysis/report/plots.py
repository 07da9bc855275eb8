"""Which charts a report has, and their data."""

import re
import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pytest_cle.analysis.comparison import Table, show
from pytest_cle.analysis.report.charts import Chart, Series, bars, curves
from pytest_cle.runs.plan import Plan
from pytest_cle.runs.results import LevelResult
from pytest_cle.text import dollars, duration, percent

Rows = Sequence[Mapping[str, Any]]
Runs = Mapping[str, tuple[Plan, Mapping[str, LevelResult]]]
_LEVEL = re.compile(r"L(\d+)")
# For each table: the column to draw, and how to label its rows.
_BARS = {
    "recall_by_kind": ("recall", "{kind}"),
    "conditional_pass_rates": ("rate", "{level}"),
    "feedback_gain": ("gain", "{harness} {model}"),
    "state_gain": ("gain", "{measure}, {harness} {model}"),
    "harnesses": ("lead", "{harness} / {against}, K={K}"),
    "rank_correlations": ("rho", "{by} / {and by}"),
}


def plots(group: str, tables: Mapping[str, Table], runs: Runs) -> Iterator[Chart]:
    """`group` is `ladders` or `drills`."""
    rows: dict[str, Rows] = {name: [row for row in at.rows if row["slice"] == group] for name, at in tables.items()}
    survival = {row["run"]: _by_level(row) for row in rows["results"]}
    yield curves("Survival", "Ladders that cleared every level up to this one", survival, "L{:.0f}".format)
    yield from _learning(group, runs)
    if rows.get("recall_by_distance"):
        forgetting = _series(rows["recall_by_distance"], "distance", "recall")
        yield curves("Forgetting", "Recall, by levels since the lesson was taught", forgetting, "{:.0f}".format)
    places = [column for column in tables["stops"].columns if column not in ("slice", "run")]
    stops = [(place, row["run"], row[place] or 0) for place in places for row in rows["stops"]]
    yield bars("Where ladders stop", "Climbs, by the first level not cleared", stops, "{:.0f}".format)
    for name, (column, label) in _BARS.items():
        if known := [row for row in rows.get(name, []) if row[column] is not None]:
            yield _bar_chart(tables[name], known, column, label)
    for name, spent, format in (("cost_frontier", "cost", dollars), ("time_frontier", "time", duration)):
        if rows.get(name):
            points = _series(rows[name], spent, "completion")
            yield curves(f"{spent.capitalize()} frontier", f"Completion, by {spent} a climb", points, format, False)


def _bar_chart(table: Table, rows: Rows, column: str, label: str) -> Chart:
    kind = table.columns[column]
    title, _, note = table.title.partition(" (")
    named = [(label.format_map({key: cell or "" for key, cell in row.items()}), row) for row in rows]
    data = [(text.replace("_", " ").strip(), row.get("run", ""), row[column]) for text, row in named]
    data.sort(key=lambda bar: bar[0])
    shown = percent if kind == "share" else lambda value: show(value, kind)
    return bars(title, note.removesuffix(")").capitalize(), data, shown, full=0 if kind == "points" else 1)


def _by_level(row: Mapping[str, Any]) -> list[tuple[float, float]]:
    levels = ((_LEVEL.fullmatch(column), rate) for column, rate in row.items())
    return [(int(level[1]), rate) for level, rate in levels if level and rate is not None]


def _series(rows: Rows, x: str, y: str) -> Series:
    series: dict[str, list[tuple[float, float]]] = {}
    for row in rows:
        series.setdefault(row["run"], []).append((row[x], row[y]))
    return series


def _learning(group: str, runs: Runs) -> Iterator[Chart]:
    """Against the ladders that a stream has climbed, or against the level where each stream has just one ladder."""
    samples: list[tuple[str, int, int, float]] = []
    for name, (plan, results) in runs.items():
        order: dict[tuple[int, int], list[str]] = {}
        for step in plan.steps:
            climbed = order.setdefault((step.repeat, step.stream), [])
            climbed += [] if step.ladder in climbed else [step.ladder]
            result = results.get(step.key)
            if result and result.submissions and plan.ladders[step.ladder].drill == (group == "drills"):
                met = statistics.fmean(item.met for item in result.submissions[0].items)
                samples.append((name, len(climbed), step.level, met))
    along_streams = any(place > 2 for _, place, _, _ in samples)
    scores: dict[str, dict[int, list[float]]] = {}
    for name, place, level, met in samples:
        scores.setdefault(name, {}).setdefault(place if along_streams else level, []).append(met)
    if scores:
        series = {name: [(x, statistics.fmean(met)) for x, met in by_x.items()] for name, by_x in scores.items()}
        note = f"Items met at the first submission, by {'the place in the stream' if along_streams else 'level'}"
        yield curves("Learning", note, series, ("{:.0f}" if along_streams else "L{:.0f}").format)
