"""How often the gate catches a loss, raises a false alarm, and covers the true change, on the bundled drills.

    python benchmarks/gate.py [--trials 2000] [--real 12] [--keep DIR] [--only power|alarms|coverage|real]

The figures come from a simulation of `reference` losing lessons for good, fed to the gate's own test and interval.
Real pytest runs give the simulation its drills, and then check it. Exits 1 if a target is missed or a check fails.
"""

import argparse
import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from pytest_cle.analysis.gate import Rules, Verdict, judge, load_run, load_verdict
from pytest_cle.analysis.gate.decision import decide, detectable_loss, measure_effect
from pytest_cle.analysis.gate.inference import ALPHA, Unit, p_values
from pytest_cle.analysis.gate.verdict import Effect
from pytest_cle.harnesses.reference import MEMORY_FILE
from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.loading import load_ladder
from pytest_cle.runs.checkpoints import CHECKPOINT_FILE, Checkpoint, Store
from pytest_cle.runs.folder import RunFolder, read_record

MARGIN = 0.25
RECIPE = ["--cle-harness=reference", "-m", "cle_drill", "--cle-mode=direct", "--cle-streams=each"]


@dataclass(frozen=True)
class Stream:
    pairs: list[frozenset[str]]
    """For each (lesson, level) pair, the lessons that its items need. Losing any of them loses the pair."""
    lessons: list[str]
    clumps: tuple[int, ...]

    def recalled(self, lost: set[str]) -> int:
        return sum(needs.isdisjoint(lost) for needs in self.pairs)


# Each way of losing takes the chance that a lesson is lost, and gives that chance for one stream.
Losing = Callable[[random.Random, float], float]
WAYS: dict[str, Losing] = {
    "independently": lambda luck, lose: lose,
    "in bursts": lambda luck, lose: lose and luck.betavariate(2 * lose, 2 * (1 - lose)),
    "all or nothing": lambda luck, lose: float(luck.random() < lose),
}


class Simulation:
    def __init__(self, streams: Sequence[Stream], trials: int) -> None:
        self.streams, self.trials = streams, trials

    def recall(self, lose: float, way: str = "independently") -> float:
        """The true recall at this chance of losing a lesson."""
        sizes = [len(needs) for stream in self.streams for needs in stream.pairs]
        if way == "in bursts":
            return statistics.fmean(math.prod((2 * (1 - lose) + k) / (2 + k) for k in range(n)) for n in sizes)
        return statistics.fmean((1 - lose) ** (n if way == "independently" else 1) for n in sizes)

    def lose_for(self, recall: float, way: str) -> float:
        return min((step / 1000 for step in range(1000)), key=lambda lose: abs(self.recall(lose, way) - recall))

    def draws(
        self, before: float, after: float, repeats: tuple[int, int] = (1, 1), way: str = "independently"
    ) -> Iterator[list[Unit]]:
        """Each trial has a fresh baseline. Of unequal repeats, one side's are a multiple of the other's."""
        luck = random.Random(repr((before, after, repeats, way)))

        def counts(stream: Stream, lose: float, number: int) -> tuple[int, ...]:
            chances = (WAYS[way](luck, lose) for _ in range(number // min(repeats)))
            return tuple(stream.recalled({name for name in stream.lessons if luck.random() < p}) for p in chances)

        streams = list(self.streams) * min(repeats)
        for _ in range(self.trials):
            yield [Unit(counts(s, before, repeats[0]), counts(s, after, repeats[1]), s.clumps) for s in streams]

    def effects(
        self, before: float, after: float, repeats: tuple[int, int] = (1, 1), way: str = "independently"
    ) -> list[Effect]:
        return list(map(measure_effect, self.draws(before, after, repeats, way)))

    def caught(self, before: float, after: float, repeats: int = 1) -> float:
        """A regression needs only the test, which is much quicker than the interval."""
        return statistics.fmean(p_values(units)[0] <= ALPHA for units in self.draws(before, after, (repeats, repeats)))


def rate(effects: Sequence[Effect], *findings: str) -> float:
    return statistics.fmean(decide(effect, MARGIN) in findings for effect in effects)


def tail(hits: int, trials: int, chance: float) -> float:
    """The binomial chance of at least this many."""
    if chance in (0, 1):
        return float(hits <= chance * trials)
    return sum(
        math.exp(math.log(math.comb(trials, k)) + k * math.log(chance) + (trials - k) * math.log1p(-chance))
        for k in range(hits, trials + 1)
    )


def real_run(out: Path, lose: float, baseline: Path | None = None) -> RunFolder:
    """With no `luck` option, what is lost is drawn afresh for every run, whatever the seed."""
    if out.exists():
        return RunFolder(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    options = [f"--cle-out={out}", f"--cle-harness-option=lose={lose}"]
    options += [f"--cle-baseline={baseline}"] if baseline else []
    done = subprocess.run([sys.executable, "-m", "pytest", *RECIPE, *options], cwd=out.parent, capture_output=True)
    if done.returncode > 1 or not json.loads((out / "summary.json").read_text())["complete"]:
        sys.exit(f"a real run went wrong:\n{(done.stdout + done.stderr).decode()[-3000:]}")
    return RunFolder(out)


def read_streams(perfect: RunFolder) -> Iterator[Stream]:
    ladders = {name: load_ladder(info.folder) for name, info in perfect.plan.ladders.items()}
    results = perfect.results()
    for steps in perfect.plan.lanes.values():
        pairs, clumps = [], Counter[tuple[str, str]]()
        for step in steps:
            lessons, result = Variant(ladders[step.ladder], 0, 1).lessons(step.level), results[step.key]
            remembered = {pair.lesson for pair in result.recall}
            for pair in result.recall:
                if pair.status != "recalled":
                    sys.exit(f"`reference` fails {step.name} with its memory whole, so the drills are broken")
                items = [item for item in result.submissions[0].items if pair.lesson in item.needs]
                needs = {name for item in items for name in item.needs} & remembered
                pairs.append(frozenset(".".join(lessons[name].home) for name in needs))
                clumps[pair.taught_in, pair.lesson] += 1
        yield Stream(pairs, sorted(set().union(*pairs)), tuple(clumps.values()))


def predicted_counts(run: RunFolder, streams: Sequence[Stream]) -> Iterator[int]:
    """What the simulation makes of the lessons that each stream's memory really lacks at its end."""
    for stream, steps in zip(streams, run.plan.lanes.values(), strict=True):
        state = read_record(run.closing(steps[-1]) / CHECKPOINT_FILE, Checkpoint).state
        kept = json.loads(Store(run).path(state[MEMORY_FILE].content).read_text())
        yield stream.recalled(set(stream.lessons) - kept.keys())


def validate(simulation: Simulation, perfect: RunFolder, number: int) -> Iterator[bool]:
    """Each real run is gated on the perfect one. In pairs, they are also an unchanged agent with a fresh baseline."""
    runs = [real_run(perfect.path.with_name(f"run-0.25-{k}"), 0.25, perfect.path) for k in range(number)]
    against_perfect = [(perfect, run, load_verdict(run.path)) for run in runs]
    in_pairs = [(a, b, judge(load_run(a.path), load_run(b.path), Rules())) for a, b in combinations(runs, 2)]
    # Only pairs with no run in common are independent trials.
    disjoint = [case for case in in_pairs if case[:2] in list(zip(runs[::2], runs[1::2], strict=False))]
    print("\nReal runs, and in brackets the simulation")
    cases = [*against_perfect, *in_pairs]
    agreed = sum(is_predicted(*case, simulation.streams) for case in cases)
    print(f"verdict, p-values and interval follow from the lessons lost in {agreed} of {len(cases)} comparisons")
    yield agreed == len(cases)
    caught, false = ([v.verdict for _, _, v in group if v] for group in (cases[:number], disjoint))
    for label, before, trials in [("regressions caught", 0, caught), ("false alarms", 0.25, false)]:
        alarms = trials.count("regression")
        expected = simulation.caught(before, 0.25)
        print(f"{label}: {alarms} of {len(trials)} ({expected:.1%})")
        yield min(tail(alarms, len(trials), expected), tail(len(trials) - alarms, len(trials), 1 - expected)) > 0.001
    counts = (zip(predicted_counts(run, simulation.streams), simulation.streams, strict=True) for run in runs)
    real = [recalled / len(stream.pairs) for pairs in counts for recalled, stream in pairs]
    simulated = [unit.run[0] / unit.size for units in simulation.draws(0, 0.25) for unit in units]
    mean, deviation = statistics.fmean(simulated), statistics.stdev(simulated)
    print(
        f"recall of {len(real)} streams: mean {statistics.fmean(real):.3f} ({mean:.3f}),"
        f" standard deviation {statistics.stdev(real):.3f} ({deviation:.3f})"
    )
    yield abs(statistics.fmean(real) - mean) < 3.3 * deviation / math.sqrt(len(real))
    yield abs(statistics.stdev(real) - deviation) < 3.3 * deviation / math.sqrt(2 * len(real))


def is_predicted(baseline: RunFolder, run: RunFolder, verdict: Verdict | None, streams: Sequence[Stream]) -> bool:
    if verdict is None or verdict.effect is None:
        sys.exit(f"{run.path} is incomplete. Remove it.")
    counts = zip(predicted_counts(baseline, streams), predicted_counts(run, streams), streams, strict=True)
    predicted = measure_effect([Unit((old,), (new,), stream.clumps) for old, new, stream in counts])
    close = all(math.isclose(value, getattr(predicted, key), abs_tol=1e-4) for key, value in verdict.effect)
    return close and decide(predicted, MARGIN) == verdict.verdict


def power(simulation: Simulation) -> Iterator[bool]:
    print(f"\n{'Regressions caught, by repeats':44}{''.join(f'{repeats:8}' for repeats in range(1, 5))}")
    for before, after in [(0, 0.25), (0, 0.1), (0.2, 0.4), (0.2, 0.45), (0.2, 0.3)]:
        rates = [simulation.caught(before, after, repeats) for repeats in range(1, 5)]
        label = f"lose {before} -> {after}, recall {simulation.recall(before):.2f} -> {simulation.recall(after):.2f}"
        print(f"{label:44}{''.join(f'{value:8.1%}' for value in rates)}")
        if (before, after) == (0, 0.25):
            yield rates[0] >= 0.9
    for recall in (1, 0.8):
        units = [Unit((round(recall * sum(s.clumps)),), (0,), s.clumps) for s in simulation.streams]
        before, stated = simulation.lose_for(recall, "independently"), detectable_loss(units)
        assert stated
        caught = simulation.caught(before, simulation.lose_for(recall - stated, "independently"))
        print(f"from recall {recall}, the gate says that it detects {stated:.2f} in 80% of runs: {caught:.1%}")


def false_alarms(simulation: Simulation) -> Iterator[bool]:
    print(f"\n{'An unchanged agent':52}{'false alarm':>14}{'inconclusive':>14}{'passes':>14}")
    cases = [(lose, (r, r), "independently") for lose in (0.05, 0.1, 0.2, 0.5) for r in (1, 2)]
    cases += [(0.2, repeats, "independently") for repeats in [(3, 1), (1, 3)]]
    cases += [(0.2, (r, r), way) for way in list(WAYS)[1:] for r in (1, 2)]
    for lose, repeats, way in cases:
        effects = simulation.effects(lose, lose, repeats, way)
        rates = [rate(effects, "regression"), rate(effects, "inconclusive"), rate(effects, "no regression", "improved")]
        label = f"lose {lose} {way}, repeats {repeats[0]} and {repeats[1]}"
        print(f"{label:52}{''.join(f'{value:14.1%}' for value in rates)}")
        yield tail(round(rates[0] * len(effects)), len(effects), 0.05) > 0.05


def coverage(simulation: Simulation) -> Iterator[bool]:
    changes = [(1, 0.95), (1, 0.85), (1, 0.75), (1, 0.5), (0.8, 0.8), (0.8, 0.55), (0.5, 0.5)]
    print(f"\n{'Coverage, the least of 7 changes':36}{'lower bound':>14}{'upper bound':>14}{'25 points pass':>16}")
    for way in WAYS:
        for number in (5, len(simulation.streams)):
            part = Simulation(simulation.streams[:number], simulation.trials)
            low, high, passed = [], [], []
            for recalls in changes:
                before, after = (part.lose_for(recall, way) for recall in recalls)
                truth = part.recall(after, way) - part.recall(before, way)
                effects = part.effects(before, after, way=way)
                low.append(statistics.fmean(effect.low <= truth for effect in effects))
                high.append(statistics.fmean(effect.high >= truth for effect in effects))
                if math.isclose(recalls[0] - recalls[1], MARGIN):
                    passed.append(rate(effects, "no regression", "improved"))
            print(f"{f'lost {way}, {number} units':36}{min(low):14.1%}{min(high):14.1%}{max(passed):16.1%}")
            # The interval makes no promise for losses that are rare and total. docs/gate.md says so.
            if way == "independently":
                yield tail(round((1 - min(low + high)) * part.trials), part.trials, 0.05) > 0.05


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=2000, help="simulated trials for each figure")
    parser.add_argument("--real", type=int, default=12, help="real runs that lose a quarter of their lessons")
    parser.add_argument("--keep", type=Path, help="keep the real runs in this folder, and reuse those already there")
    parser.add_argument("--only", choices=["power", "alarms", "coverage", "real"], action="append", help="repeatable")
    arguments = parser.parse_args()
    if min(arguments.real, arguments.trials) < 2:
        parser.error("a spread takes at least two runs")
    with tempfile.TemporaryDirectory() as scratch:
        perfect = real_run((arguments.keep or Path(scratch)).resolve() / "perfect", 0)
        streams = list(read_streams(perfect))
        lessons, pairs = (sum(len(getattr(stream, name)) for stream in streams) for name in ("lessons", "pairs"))
        print(f"{len(perfect.plan.ladders)} drills in {len(streams)} streams: {lessons} lessons, {pairs} pairs")
        simulation = Simulation(streams, arguments.trials)
        parts = {
            "power": power(simulation),
            "alarms": false_alarms(simulation),
            "coverage": coverage(simulation),
            "real": validate(simulation, perfect, arguments.real),
        }
        missed = [name for name in arguments.only or parts if False in list(parts[name])]
    print(f"\nmissed: {', '.join(missed)}" if missed else "\nevery target is met")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
