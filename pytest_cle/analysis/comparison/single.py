"""The tables that describe each run by itself."""

from collections import Counter
from collections.abc import Callable, Sequence

from pytest_cle.analysis.comparison.entries import Entry
from pytest_cle.analysis.comparison.table import Kind, Row, Table
from pytest_cle.analysis.gate.scores import CLEARED, Ending, PairScore
from pytest_cle.analysis.summary import share

_LAPSES = ("forgotten", "stale", "misapplied")


def results(entries: Sequence[Entry]) -> Table:
    levels = _levels(entries)
    columns: dict[str, Kind] = {"run": "text", "harness": "text", "model": "text", "mode": "text", "K": "count"}
    columns |= {"reset": "text", "climbs": "count", "complete": "flag", "completion": "share"}
    columns |= {f"L{k}": "share" for k in levels}
    columns |= {"recall": "share", "tokens": "count", "time": "seconds", "cost": "dollars"}
    table = Table("results", "Results (tokens, time and cost are for one climb of a ladder)", columns)
    for entry in entries:
        setting = entry.setting
        row: Row = {"run": entry.run.name, "harness": setting.harness, "model": setting.model, "mode": setting.mode}
        row |= {"K": setting.attempts, "reset": setting.reset, "climbs": len(entry.climbs)}
        row |= {"complete": entry.complete, "completion": entry.completion}
        for k in levels:
            cleared = [_cleared_below(climb, k + 1) for climb in entry.climbs if k in climb]
            row[f"L{k}"] = share(sum(cleared), len(cleared))
        row |= {"recall": entry.recall, "tokens": entry.tokens, "time": entry.seconds, "cost": entry.cost}
        table.rows.append(row)
    return table


def stops(entries: Sequence[Entry]) -> Table:
    places = [*(f"L{k}" for k in _levels(entries)), "cleared", "unknown"]
    columns: dict[str, Kind] = {"run": "text", **dict.fromkeys(places, "count")}
    table = Table("stops", "Where ladders stop (climbs, by the first level not cleared)", columns)
    for entry in entries:
        counts = Counter(map(_stop, entry.climbs))
        table.rows.append({"run": entry.run.name, **{place: counts[place] for place in places}})
    return table


def conditional_pass_rates(entries: Sequence[Entry]) -> Table:
    columns: dict[str, Kind] = {"run": "text", "level": "text", "passed": "count", "reached": "count", "rate": "share"}
    table = Table("conditional_pass_rates", "Pass rates of the climbs that cleared every level below", columns)
    for entry in entries:
        for k in _levels([entry]):
            known = [climb for climb in entry.climbs if climb.get(k, "unknown") != "unknown"]
            passed = [climb[k] in CLEARED for climb in known if _cleared_below(climb, k)]
            counts: Row = {"passed": sum(passed), "reached": len(passed), "rate": share(sum(passed), len(passed))}
            table.rows.append({"run": entry.run.name, "level": f"L{k}", **counts})
    return table


def recall(entries: Sequence[Entry]) -> Table:
    return _recall(entries, "recall", "Recall, and how lessons were lost", {}, lambda pair: ())


def recall_by_kind(entries: Sequence[Entry]) -> Table:
    title = "Recall by kind of knowledge"
    return _recall(entries, "recall_by_kind", title, {"kind": "text"}, lambda pair: (pair.kind,))


def recall_by_distance(entries: Sequence[Entry]) -> Table:
    title = "Recall by distance (levels since the teaching one)"
    return _recall(entries, "recall_by_distance", title, {"distance": "count"}, lambda pair: (pair.distance,))


def _recall(
    entries: Sequence[Entry],
    name: str,
    title: str,
    keys: dict[str, Kind],
    key_of: Callable[[PairScore], tuple[str | int, ...]],
) -> Table:
    columns: dict[str, Kind] = {"run": "text", **keys, "recall": "share", "pairs": "count"}
    table = Table(name, title, columns | dict.fromkeys(_LAPSES, "count"))
    for entry in entries:
        groups: dict[tuple[str | int, ...], Counter[str]] = {}
        for pair in (pair for ladder in entry.ladders.values() for pair in ladder.recall):
            if known := [status for status in pair.results if status and status != "unknown"]:
                groups.setdefault(key_of(pair), Counter()).update(known)
        for key, counts in sorted(groups.items()):
            row: Row = {"run": entry.run.name, **dict(zip(keys, key, strict=True))}
            row |= {"recall": counts["recalled"] / counts.total(), "pairs": counts.total()}
            table.rows.append(row | {lapse: counts[lapse] for lapse in _LAPSES})
    return table


def _levels(entries: Sequence[Entry]) -> list[int]:
    return sorted({level for entry in entries for climb in entry.climbs for level in climb})


def _cleared_below(climb: dict[int, Ending], level: int) -> bool:
    return all(ending in CLEARED for number, ending in climb.items() if number < level)


def _stop(climb: dict[int, Ending]) -> str:
    level = next((number for number, ending in climb.items() if ending not in CLEARED), None)
    return "cleared" if level is None else "unknown" if climb[level] == "unknown" else f"L{level}"
