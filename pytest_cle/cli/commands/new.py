"""Start a ladder of your own, from a small one that passes."""

import argparse
import shlex
from pathlib import Path

from pytest_cle.authoring.scaffold import scaffold


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="a new folder, whose name becomes the ladder's id")
    parser.add_argument("--levels", type=int, choices=range(1, 21), default=5, metavar="N", help="1 to 20 (5)")
    parser.add_argument("--drill", action="store_true", help="a new conversation and workspace at each level")


def run(arguments: argparse.Namespace) -> None:
    scaffold(arguments.folder.absolute(), arguments.levels, arguments.drill)
    print(f"wrote {arguments.folder}. Try it: pytest --cle-harness reference {shlex.quote(str(arguments.folder))}")
