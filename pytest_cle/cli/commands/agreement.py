"""Measure a reviewer against labels: those of `cle label`, or those of generated cases.

With RUN it compares that run's verdicts and regrades with its labels, and calls no model. With --reviewer it has that
model judge generated submissions whose labels are known by construction. The exit code is 2 if a review failed.
"""

import argparse
import json
import sys
from pathlib import Path

from pytest_cle.analysis.agreement.cases import generate
from pytest_cle.analysis.agreement.measures import Measurement, Observation, measure
from pytest_cle.analysis.agreement.of_run import measure_run
from pytest_cle.analysis.agreement.wording import describe
from pytest_cle.cli.reviewer_options import add_reviewer_options, given_settings, in_our_spelling
from pytest_cle.errors import SetupError
from pytest_cle.runs.folder import RunFolder, timestamp, write_record
from pytest_cle.settings import parse_settings
from pytest_cle.text import count, dollars, printable, short_path
from pytest_cle.usage import Usage

AGREEMENT_FILE = "agreement.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="RUN", type=Path, nargs="?", help="a run folder with labels")
    add_reviewer_options(parser, "the model to measure on generated cases, as provider:name")
    add("--cases", metavar="N", type=_positive, help="judge only this many, spread over the kinds (default: all)")
    add("--repeats", metavar="R", type=_positive, default=2, help="how often each is judged (%(default)s)")
    add("--jobs", metavar="N", type=_positive, default=4, help="reviews at once (%(default)s)")
    add("--seed", type=int, default=0, help="draws the cases' figures (%(default)s)")
    add("--out", metavar="DIR", type=Path, help="for the records (default: a new folder under .cle/agreement)")
    add("--list", action="store_true", help="print the generated cases and their labels, and call no model")
    add("--json", action="store_true", help="print a list of objects")


def run(arguments: argparse.Namespace) -> int:
    if arguments.folder and (arguments.list or given_settings(arguments)):
        raise SetupError(
            "give RUN or --reviewer, not both. To try another reviewer on a run: cle regrade RUN --reviewer MODEL"
        )
    if arguments.list:
        return _list(arguments)
    if not (arguments.folder or ":" in (arguments.reviewer or "")):
        raise SetupError(
            "give a run folder that has labels, or --reviewer provider:name to measure on generated cases."
        )
    found = measure_run(RunFolder(arguments.folder)) if arguments.folder else [_on_cases(arguments)]
    if arguments.json:
        print(json.dumps([one.model_dump() for one in found], indent=1))
    else:
        print("\n\n".join(printable("\n".join(describe(one)), 100_000) for one in found))
    return 2 if any(one.without_verdict for one in found) else 0


def _list(arguments: argparse.Namespace) -> int:
    cases = generate(arguments.seed)[: arguments.cases]
    if arguments.json:
        print(json.dumps([case.model_dump() for case in cases], indent=1))
    else:
        for case in cases:
            print(f"{case.id:<44} {'met' if case.met else 'unmet':<6} {case.kind:<18} {case.item.text}")
    return 0


def _on_cases(arguments: argparse.Namespace) -> Measurement:
    from pytest_cle.exam.trying_reviewers import Sample, Trial

    cases = {case.id: case for case in generate(arguments.seed)[: arguments.cases]}
    folder = RunFolder((arguments.out or Path(".cle/agreement", timestamp().replace(":", "-"))).resolve())
    with in_our_spelling():
        settings = parse_settings({"harness": "idle", **given_settings(arguments)})
        samples = [Sample(case.id, case.task, case.item, case.inputs, case.files) for case in cases.values()]
        trial = Trial(settings, samples, folder)
    verdicts: dict[str, list[bool | None]] = {name: [None] * arguments.repeats for name in cases}
    usage, total = Usage(), len(cases) * arguments.repeats
    print(f"{count(total, 'review')} to do; the records go to {short_path(folder.path)}", file=sys.stderr)
    for done, result in enumerate(trial.run(arguments.repeats, arguments.jobs), 1):
        verdicts[result.sample][result.repeat - 1], usage = result.met, usage + result.usage
        if result.error:
            print(printable(f"{result.sample}: {result.error}", 600), file=sys.stderr)
        if done % 10 == 0:
            outlook = "" if usage.cost is None else f", so about {dollars(usage.cost * total / done)} in all"
            print(f"{done}/{total}; cost {dollars(usage.cost)}{outlook}", file=sys.stderr)
    if trial.stopped:
        print(f"stopped early: {trial.stopped}", file=sys.stderr)
    observations = [
        Observation(case.id, case.family, case.kind, case.met, verdicts[case.id]) for case in cases.values()
    ]
    name = " then ".join(filter(None, [settings.reviewer, settings.second_reviewer]))
    measurement = measure(name, f"generated cases, seed {arguments.seed}", observations, usage)
    write_record(folder.path / AGREEMENT_FILE, measurement)
    return measurement


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"takes a whole number from 1, not {text!r}")
    return int(text)
