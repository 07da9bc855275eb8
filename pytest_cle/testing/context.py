"""What the parts of the plugin share within one pytest process."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import pytest

from pytest_cle.errors import SetupError
from pytest_cle.exam.equipment import Equipment, Extensions
from pytest_cle.ladder.model import Ladder
from pytest_cle.runs.folder import RunFolder
from pytest_cle.runs.plan import Step
from pytest_cle.settings import Settings

STEP = pytest.StashKey[Step]()


class Context:
    def __init__(self, config: pytest.Config, settings: Settings, folder: RunFolder) -> None:
        self.config, self.settings, self.folder = config, settings, folder
        self.ladders: dict[str, Ladder] = {}
        """The selected ones."""
        self.all_ladders: list[Ladder] = []
        self.items: dict[str, pytest.Item] = {}
        """The selected levels by their keys, in the plan's order."""
        self.reported: set[str] = set()

    @property
    def steps(self) -> list[Step]:
        return [item.stash[STEP] for item in self.items.values()]

    @cached_property
    def equipment(self) -> Equipment:
        hook = self.config.hook
        extensions = Extensions(
            harnesses=_merged(hook.pytest_cle_harnesses()),
            sandboxes=_merged(hook.pytest_cle_sandboxes()),
            apps=[app for apps in hook.pytest_cle_apps() for app in apps],
            settle_memory=hook.pytest_cle_settle_memory,
            save_memory=hook.pytest_cle_save_memory,
            restore_memory=hook.pytest_cle_restore_memory,
            drop_memory=hook.pytest_cle_drop_memory,
        )
        here, junit = self.config.invocation_params.dir, self.config.getoption("xmlpath", None)
        secrets = [self.folder.path, here / ".cle", *(ladder.folder for ladder in self.all_ladders)]
        secrets += [here / junit] if junit else []
        return Equipment(self.settings, self.ladders, extensions, secrets, [self.config.rootpath])


CONTEXT = pytest.StashKey[Context]()


def _merged(mappings: list[dict[str, Any]]) -> dict[str, Any]:
    return {name: value for mapping in reversed(mappings) for name, value in mapping.items()}


@contextmanager
def usage_errors() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise pytest.UsageError(str(error)) from None
