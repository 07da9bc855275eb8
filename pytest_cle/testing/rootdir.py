"""Keeps a path that is an option's value from moving pytest's rootdir.

pytest chooses its rootdir and ini file before it knows our options, so it takes the value in `--cle-mount ../agent` for
a test path. The project's ini file, with its cost limit and baseline, could be dropped without a word.
"""

from collections.abc import Sequence
from pathlib import Path

import pytest
from _pytest.config.findpaths import determine_setup

from pytest_cle.options import OPTIONS

_TAKE_VALUES = {"--cle-harness", *(option.flag for option in OPTIONS if option.kind != "switch")}


def run_again_if_misled(config: pytest.Config) -> int | None:
    given = config.invocation_params
    joined = _joined(list(map(str, given.args)))
    if len(joined) == len(given.args) or hasattr(config, "workerinput"):
        return None
    rootpath, inipath, *_ = determine_setup(
        inifile=config.option.inifilename,
        override_ini=None,
        args=config.option.file_or_dir,
        rootdir_cmd_arg=config.option.rootdir,
        invocation_dir=Path(given.dir),
    )
    if (rootpath, inipath) == (config.rootpath, config.inipath):
        return None
    return pytest.main(joined, list(given.plugins or ()))


def _joined(arguments: Sequence[str]) -> list[str]:
    """With each of our options written as --option=value."""
    joined: list[str] = []
    for argument in arguments:
        if joined and joined[-1] in _TAKE_VALUES:
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined
