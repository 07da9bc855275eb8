"""Finds the command that was asked for, and runs it."""

import argparse
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib.metadata import version

from pytest_cle.cli import commands
from pytest_cle.errors import SetupError


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(prog="cle", description="Tools around the Continual Learning Exam.")
    parser.add_argument("--version", action="version", version=f"pytest-cle {version('pytest-cle')}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    # Only the overall help needs every command, and some are slow to import.
    for name in words[:1] if words[:1] and words[0] in names else names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        summary = (module.__doc__ or "").partition("\n")[0]
        subparser = subparsers.add_parser(name, help=summary, description=module.__doc__, allow_abbrev=False)
        module.add_arguments(subparser)
        subparser.set_defaults(run=module.run)
    arguments, others = parser.parse_known_args(words or ["--help"])
    if hasattr(arguments, "for_pytest"):
        arguments.for_pytest = others
    elif others:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    try:
        status = int(arguments.run(arguments) or 0)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (SetupError, OSError) as error:
        print(f"cle: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return status
