"""What is installed and configured on this machine, and the line that mends each thing that is not."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from pytest_cle.errors import SetupError
from pytest_cle.exam.equipment import BUNDLED_SANDBOXES
from pytest_cle.exam.visibility import exam_view
from pytest_cle.gateway.providers import KEY_VARIABLES, find_providers
from pytest_cle.harnesses import BUNDLED_HARNESSES, JUDGING_HARNESSES
from pytest_cle.ladder.finding import bundled_folder, ladders_in
from pytest_cle.ladder.loading import load_ladder
from pytest_cle.ladder.model import Ladder
from pytest_cle.ladder.tools import check_programs
from pytest_cle.settings import Settings


class Finding(NamedTuple):
    kind: str
    name: str
    ready: bool
    detail: str


def findings() -> Iterator[Finding]:
    for name in BUNDLED_SANDBOXES:
        yield _probe("sandbox", name, partial(_sandbox, name))
    for name in [*JUDGING_HARNESSES, "builtin"]:
        yield _probe("harness", name, partial(_harness, name))
    for name in KEY_VARIABLES:
        yield _probe("key", name, partial(_key, name))
    for ladder in map(load_ladder, ladders_in(bundled_folder())):
        if ladder.spec.requires.programs:
            yield _probe("programs", ladder.id, partial(_programs, ladder))


def _probe(kind: str, name: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(kind, name, True, check())
    except SetupError as error:
        return Finding(kind, name, False, str(error).rpartition("requires.programs: ")[2])


def _sandbox(name: str) -> str:
    sandbox = BUNDLED_SANDBOXES[name](Settings(harness="idle"))
    sandbox.check()
    return "" if sandbox.isolated else "not isolated"


def _harness(name: str) -> str:
    return BUNDLED_HARNESSES[name](Settings(harness=name, model="any")).prepare().version


def _key(name: str) -> str:
    try:
        provider = find_providers(name, None, os.environ)[0]
    except SetupError as error:
        raise SetupError(str(error).removeprefix(f"The harness needs a key for {name}. ")) from None
    return f"{'set' if provider.key else 'none needed'}, for {provider.base_url}; not tried"


def _programs(ladder: Ladder) -> str:
    check_programs(ladder, os.pathsep.join(exam_view([], isolated=True).search_path))
    return ", ".join(ladder.spec.requires.programs)
