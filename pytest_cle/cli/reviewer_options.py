"""The options of the commands that call a reviewer outside pytest."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pytest_cle.errors import SetupError

NAMES = ("reviewer", "reviewer_base_url", "second_reviewer", "second_reviewer_base_url", "sandbox", "max_cost")


def add_reviewer_options(parser: argparse.ArgumentParser, reviewer_help: str) -> None:
    add = parser.add_argument
    add("--reviewer", metavar="MODEL", help=reviewer_help)
    add("--reviewer-base-url", metavar="URL", help="that model's server")
    add("--second-reviewer", metavar="MODEL", help="a model that looks again at the judged items that were found unmet")
    add("--second-reviewer-base-url", metavar="URL", help="that model's server")
    add("--sandbox", choices=["auto", "bubblewrap", "docker", "local"], help="where the review's tools run")
    add("--max-cost", metavar="USD", help="make no more model calls once this much is spent")


def given_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in NAMES if (value := getattr(arguments, name)) is not None}


@contextmanager
def in_our_spelling() -> Iterator[None]:
    """The exam's messages name pytest's options, which these commands have without the prefix."""
    try:
        yield
    except SetupError as error:
        message = str(error)
        for name in NAMES:
            message = message.replace(f"--cle-{name.replace('_', '-')}", f"--{name.replace('_', '-')}")
        raise SetupError(message) from None
