"""Compare run folders or baselines.

With exactly two, the first is the baseline of a gate. The exit code is then 0 for no regression or an improvement,
1 for a regression or an exceeded limit, and 2 when it cannot tell.
"""

import argparse
import json
import math
import sys
from dataclasses import asdict, replace
from pathlib import Path

from pytest_cle.analysis.comparison import as_csv, as_text, caveats, tables
from pytest_cle.analysis.gate import Rules, Run, describe, judge, load_run
from pytest_cle.errors import SetupError
from pytest_cle.files import write_atomically
from pytest_cle.text import count, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", metavar="RUN", type=Path, nargs="+", help="a run folder or a baseline file")
    add("--by", choices=["domain", "language"], action="append", default=[], help="also slice by this; repeatable")
    add("--csv", metavar="DIR", type=Path, help="also write each table into this folder")
    add("--json", action="store_true", help="print the tables as a list of objects, and the rest on stderr")
    add("--private", action="store_true", help="keep lessons' values out of the verdict")
    add("--margin", metavar="SHARE", type=_margin, default=Rules().margin, help="the loss to rule out (%(default)s)")
    add("--max-cost-increase", metavar="SHARE", type=_increase, help="how much more a level may cost")
    add("--max-token-increase", metavar="SHARE", type=_increase, help="how many more tokens a level may take")


def run(arguments: argparse.Namespace) -> int:
    runs = [load_run(path) for path in arguments.runs]
    found = tables(runs, arguments.by)
    lines = [printable(f"note: {caveat}", 2000) for caveat in caveats(runs)]
    if arguments.csv:
        for name, table in found.items():
            write_atomically(arguments.csv / f"{name}.csv", as_csv(table))
        lines.append(f"wrote {count(len(found), 'table')} into {arguments.csv}")
    status, verdict = _gate(runs[0], runs[1], arguments) if len(runs) == 2 else (0, [])
    if arguments.json:
        print(json.dumps([asdict(table) for table in found.values()], indent=1))
    else:
        for table in found.values():
            print(*as_text(table), "", sep="\n")
    for line in lines + verdict:
        print(line, file=sys.stderr if arguments.json else sys.stdout)
    return status


def _gate(baseline: Run, candidate: Run, arguments: argparse.Namespace) -> tuple[int, list[str]]:
    rules = Rules(**{name: value for name, value in vars(arguments).items() if name in Rules.model_fields})
    try:
        verdict = judge(baseline, replace(candidate, private=candidate.private or arguments.private), rules)
    except SetupError as error:
        return 2, [printable(f"no verdict: {error}", 5000)]
    worse = verdict.verdict == "regression" or any(limit.state == "exceeded" for limit in verdict.limits)
    return 0 if verdict.passed else 1 if worse else 2, describe(verdict)


def _margin(text: str) -> float:
    if not 0 < _number(text) < 1:
        raise argparse.ArgumentTypeError(f"takes a share between 0 and 1, such as 0.25, not {text!r}")
    return float(text)


def _increase(text: str) -> float:
    if not 0 <= _number(text) < math.inf:
        raise argparse.ArgumentTypeError(f"takes a share, such as 0.2 for 20% more, not {text!r}")
    return float(text)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
