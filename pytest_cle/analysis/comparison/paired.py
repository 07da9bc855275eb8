"""The tables that set runs against each other. They use complete runs only, and average runs of one setting."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from pytest_cle.analysis.comparison.entries import Entry, Setting
from pytest_cle.analysis.comparison.table import Kind, Row, Table

MIN_RANKED = 3
_SPENDING = {"cost": "cost", "time": "seconds", "tokens": "tokens"}


def feedback_gain(entries: Sequence[Entry]) -> Table:
    columns: dict[str, Kind] = {"harness": "text", "model": "text", "K": "count", "feedback": "text"}
    columns |= {"at K=1": "share", "at K": "share", "gain": "points"}
    table = Table("feedback_gain", "Gain from feedback (completion)", columns)
    for setting, single, retried in _retries(entries):
        row: Row = {"harness": setting.harness, "model": setting.model, "K": setting.attempts}
        table.rows.append(row | {"feedback": setting.feedback, "at K=1": single, "at K": retried})
        table.rows[-1]["gain"] = retried - single
    return table


def feedback_summary(entries: Sequence[Entry]) -> Table:
    columns: dict[str, Kind] = {"K": "count", "feedback": "text", "agents": "count", "improved": "count"}
    table = Table("feedback_summary", "Gain from feedback, over agents", columns | {"median gain": "points"})
    for setting, pairs in _retries_by_exam(entries).items():
        gains = [retried - single for single, retried in pairs]
        row: Row = {"K": setting.attempts, "feedback": setting.feedback, "agents": len(gains)}
        table.rows.append(row | {"improved": sum(gain > 0 for gain in gains), "median gain": statistics.median(gains)})
    return table


def state_gain(entries: Sequence[Entry]) -> Table:
    columns: dict[str, Kind] = {"harness": "text", "model": "text", "K": "count", "reset": "text", "measure": "text"}
    columns |= {"with reset": "share", "state kept": "share", "gain": "points"}
    table = Table("state_gain", "Gain from retained state", columns)
    for measure in ("completion", "recall"):
        means = _means(entries, measure)
        for setting, score in means.items():
            # A reset narrows the conversation. Best is a partner with the same one; failing that, the next wider.
            spans = ["level", "ladder", "stream"] if setting.conversation == setting.reset else [setting.conversation]
            spans = spans[spans.index(setting.conversation) :]
            partners = (setting._replace(reset="never", conversation=span) for span in spans)
            kept = next((means[partner] for partner in partners if partner in means), None)
            if setting.reset != "never" and kept is not None:
                row: Row = {"harness": setting.harness, "model": setting.model, "K": setting.attempts}
                row |= {"reset": setting.reset, "measure": measure}
                table.rows.append(row | {"with reset": score, "state kept": kept, "gain": kept - score})
    return table


def harnesses(entries: Sequence[Entry]) -> Table:
    columns: dict[str, Kind] = {"harness": "text", "against": "text", "K": "count", "models": "count", "wins": "count"}
    table = Table("harnesses", "Harness against harness on shared models (completion)", columns | {"lead": "points"})
    for exam, first, second, pairs in _duels(entries):
        leads = [ours - theirs for ours, theirs in pairs]
        if sum(leads) < 0:
            first, second, leads = second, first, [-lead for lead in leads]
        row: Row = {"harness": first, "against": second, "K": exam.attempts, "models": len(leads)}
        table.rows.append(row | {"wins": sum(lead > 0 for lead in leads), "lead": statistics.fmean(leads)})
    return table


def rank_correlations(entries: Sequence[Entry]) -> Table:
    table = correlation_table()
    for exam, pairs in _retries_by_exam(entries).items():
        add_correlation(table, "agents", "K=1", f"K={exam.attempts}, feedback {exam.feedback}", pairs)
    for exam, first, second, pairs in _duels(entries):
        add_correlation(table, f"models at K={exam.attempts}", first, second, pairs)
    completion = _means(entries, "completion")
    for label, attribute in _SPENDING.items():
        by_exam: dict[Setting, list[tuple[float, float]]] = {}
        for setting, amount in _means(entries, attribute).items():
            by_exam.setdefault(_exam(setting), []).append((completion[setting], amount))
        for exam, pairs in by_exam.items():
            add_correlation(table, f"agents at K={exam.attempts}", "completion", label, pairs)
    return table


def correlations_between(slices: Mapping[str, Sequence[Entry]]) -> Table:
    """Whether one domain or language ranks the runs as another does."""
    table = correlation_table()
    for first, second in combinations(slices, 2):
        ours, theirs = ({e.run.name: e.completion for e in slices[name] if e.complete} for name in (first, second))
        add_correlation(table, "runs", first, second, [(ours[run], theirs[run]) for run in ours if run in theirs])
    return table


def correlation_table() -> Table:
    columns: dict[str, Kind] = {"ranked": "text", "by": "text", "and by": "text", "n": "count", "rho": "number"}
    return Table("rank_correlations", "Rank correlations (Spearman)", columns)


def add_correlation(table: Table, ranked: str, first: str, second: str, pairs: Sequence[tuple[float, float]]) -> None:
    sides = list(zip(*pairs, strict=True))
    if len(pairs) >= MIN_RANKED and all(len(set(side)) > 1 for side in sides):
        rho = statistics.correlation(_ranks(sides[0]), _ranks(sides[1]))
        table.rows.append({"ranked": ranked, "by": first, "and by": second, "n": len(pairs), "rho": rho})


def cost_frontier(entries: Sequence[Entry]) -> Table:
    return _frontier(entries, "cost", "dollars")


def time_frontier(entries: Sequence[Entry]) -> Table:
    return _frontier(entries, "time", "seconds")


def _frontier(entries: Sequence[Entry], label: str, kind: Kind) -> Table:
    title = f"{label.capitalize()} frontier (no other run completes as much for less, or more for as little)"
    table = Table(f"{label}_frontier", title, {"run": "text", label: kind, "completion": "share", "frontier": "flag"})
    by_work: dict[object, list[tuple[float, float, str]]] = {}
    for entry in entries:
        if entry.complete and (amount := getattr(entry, _SPENDING[label])) is not None:
            work = entry.setting.mode, entry.setting.ladders
            by_work.setdefault(work, []).append((amount, entry.completion, entry.run.name))
    for points in by_work.values():
        if len(points) > 1 and any(amount for amount, _, _ in points):
            for amount, score, name in sorted(points):
                beaten = any(a <= amount and s >= score and (a, s) != (amount, score) for a, s, _ in points)
                table.rows.append({"run": name, label: amount, "completion": score, "frontier": not beaten})
    return table


def _means(entries: Sequence[Entry], attribute: str) -> dict[Setting, float]:
    values: dict[Setting, list[float]] = {}
    for entry in entries:
        if entry.complete and (value := getattr(entry, attribute)) is not None:
            # With one submission no feedback is given, whatever the option says.
            setting = entry.setting._replace(feedback="") if entry.setting.attempts == 1 else entry.setting
            values.setdefault(setting, []).append(value)
    # Rounded, so that the order of a sum never breaks a tie.
    return {setting: round(statistics.fmean(found), 12) for setting, found in values.items()}


def _exam(setting: Setting) -> Setting:
    return setting._replace(harness="", model=None)


def _retries(entries: Sequence[Entry]) -> Iterator[tuple[Setting, float, float]]:
    means = _means(entries, "completion")
    for setting, retried in means.items():
        single = means.get(setting._replace(attempts=1, feedback=""))
        if setting.attempts > 1 and single is not None:
            yield setting, single, retried


def _retries_by_exam(entries: Sequence[Entry]) -> dict[Setting, list[tuple[float, float]]]:
    grouped: dict[Setting, list[tuple[float, float]]] = {}
    for setting, single, retried in _retries(entries):
        grouped.setdefault(_exam(setting), []).append((single, retried))
    return grouped


def _duels(entries: Sequence[Entry]) -> Iterator[tuple[Setting, str, str, list[tuple[float, float]]]]:
    scores: dict[Setting, dict[str, dict[str, float]]] = {}
    for setting, score in _means(entries, "completion").items():
        if setting.model:
            scores.setdefault(_exam(setting), {}).setdefault(setting.harness, {})[setting.model] = score
    for exam, by_harness in scores.items():
        for (first, ours), (second, theirs) in combinations(by_harness.items(), 2):
            if pairs := [(ours[model], theirs[model]) for model in ours if model in theirs]:
                yield exam, first, second, pairs


def _ranks(values: Sequence[float]) -> list[float]:
    """Ties share their mean rank."""
    return [sum(other < value for other in values) + (values.count(value) + 1) / 2 for value in values]
