"""Check that ladders are valid and fair, with no model. It exits 1, with the reasons, if one is not."""

import argparse
import textwrap

from pytest_cle.authoring.checking import problems
from pytest_cle.ladder.finding import named_ladders
from pytest_cle.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", metavar="LADDER", nargs="*", help="a path or a bundled id (all bundled ladders)")
    add("--seeds", type=int, choices=range(1, 101), default=3, metavar="N", help="how many seeds to try (3)")
    add("--quick", action="store_true", help="leave out the slow trials: single changes, and forgetting")


def run(arguments: argparse.Namespace) -> int:
    failed = False
    for folder in named_ladders(arguments.names):
        found = list(problems(folder, arguments.seeds, arguments.quick))
        print(f"{'FAILED' if found else 'ok':<6} {printable(folder.resolve().name, 200)}", flush=True)
        for problem in found:
            print(textwrap.indent(printable(problem, 2000), "  "), flush=True)
        failed |= bool(found)
    return int(failed)
