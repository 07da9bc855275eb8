"""A verdict in words."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from pytest_cle.analysis.gate.verdict import Effect, Limit, Verdict
from pytest_cle.text import count, dollars, percent, printable, thousands


def headline(verdict: Verdict) -> str:
    """One line, which is all that many CI pages show."""
    effect = verdict.effect
    if effect is None:
        return f"incomplete: the run has {count(verdict.unknown_levels, 'unknown level')}, so it cannot pass the gate"
    parts = [f"{verdict.verdict}: {verdict.measure} {percent(effect.baseline)} -> {percent(effect.run)}"]
    if verdict.lost_lessons:
        parts.append(f"{count(len(verdict.lost_lessons), 'lesson')} newly lost")
    for limit in verdict.limits:
        if limit.state != "kept":
            parts.append(f"{limit.name} {'over the limit' if limit.state == 'exceeded' else 'unknown'}")
    if verdict.left_out:
        parts.append("on a part of the baseline only")
    return ", ".join(parts)


def describe(verdict: Verdict) -> list[str]:
    """The headline, then the evidence, what was lost, and what to do."""
    details = [*_evidence(verdict), *map(_limit, verdict.limits), *scope(verdict)]
    for title, losses in {"lessons": verdict.lost_lessons, "levels": verdict.lost_levels}.items():
        if losses:
            details += [f"newly lost {title}:", *(f"  {loss.message}" for loss in losses)]
    lines = [headline(verdict), *(f"  {line}" for line in [*details, *_advice(verdict)])]
    return [printable(" ".join(line.splitlines()), 2000) for line in lines]


def scope(verdict: Verdict) -> Iterator[str]:
    if verdict.differences:
        yield f"changed since the baseline: {'; '.join(verdict.differences)}"
    if verdict.not_gated:
        yield f"not gated yet, as the baseline lacks them: {', '.join(verdict.not_gated)}"
    for reason in verdict.left_out:
        yield f"in the baseline, but not compared: {reason}"


def sensitivity(verdict: Verdict) -> str:
    if verdict.detectable is None:
        return "so few units may miss even a total loss"
    return f"the smallest loss that such a run detects 4 times in 5 is about {verdict.detectable * 100:.0f} points"


def _evidence(verdict: Verdict) -> Iterator[str]:
    if effect := verdict.effect:
        yield (
            f"change against {verdict.baseline}: {_points(effect.change)} points"
            f" (90% interval {_points(effect.low)} to {_points(effect.high)}), {_p(effect)}"
        )
        same = verdict.units - effect.units_worse - effect.units_better
        yield f"{verdict.unit}: {effect.units_worse} worse, {effect.units_better} better, {same} unchanged"
        yield sensitivity(verdict)


def _p(effect: Effect) -> str:
    p, side = (effect.p_better, "gain") if effect.p_better < effect.p_worse else (effect.p_worse, "loss")
    return f"{'p < 0.0001' if p < 0.0001 else f'p = {p:.2g}' if p < 0.01 else f'p = {p:.3g}'} for a {side}"


def _points(change: float) -> str:
    return f"{change * 100:+z.1f}"


def _limit(limit: Limit) -> str:
    before, after = (
        dollars(amount) if limit.name == "cost" or amount is None else thousands(round(amount))
        for amount in (limit.baseline, limit.run)
    )
    states = {"kept": "within", "exceeded": "OVER", "unknown": "so it cannot be held to"}
    allowed = f"+{limit.allowed_increase * 100:g}%"
    return f"{limit.name} for each level: {before} -> {after}, {states[limit.state]} the limit of {allowed}"


def _advice(verdict: Verdict) -> Iterator[str]:
    loss = f"a loss of {verdict.rules.margin * 100:g} points"
    if verdict.verdict == "no regression":
        yield f"{loss} is ruled out"
    elif verdict.verdict == "inconclusive":
        repeats = f"--cle-repeats {verdict.repeats_advised}" if verdict.repeats_advised else "many more repeats"
        yield f"no loss is proven, but {loss} is not ruled out"
        yield f"results like these would settle it with {repeats}, in the baseline and in the run"
    elif verdict.verdict == "improved":
        # A baseline that is a run folder cannot be overwritten.
        target = ["--out", verdict.baseline] if Path(verdict.baseline).suffix == ".json" else []
        whole = " (from a run of the whole baseline)" if verdict.left_out else ""
        command = shlex.join(["cle", "baseline", "RUN" if whole else verdict.run, *target])
        yield f"to hold on to the gain, refresh the baseline{whole}: {command}"
