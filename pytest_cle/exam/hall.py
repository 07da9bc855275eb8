"""What all the levels that one process runs have in common."""

import compileall
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import cle_reviewer
from pytest_cle.exam.equipment import Equipment
from pytest_cle.exam.scratch import Scratch
from pytest_cle.exam.visibility import View
from pytest_cle.runs.checkpoints import Store
from pytest_cle.runs.folder import RunFolder
from pytest_cle.runs.live import LiveStatus
from pytest_cle.runs.plan import Step
from pytest_cle.runs.spending import Ledger, Spender
from pytest_cle.sandboxes.base import Job, Mount
from pytest_cle.text import mask
from pytest_cle.usage import Usage

if TYPE_CHECKING:
    from pytest_cle.gateway.server import Gateway

WORKSPACE = "/workspace"


class Hall:
    def __init__(self, equipment: Equipment, folder: RunFolder) -> None:
        self.equipment, self.folder = equipment, folder
        self.settings, self.sandbox = equipment.settings, equipment.sandbox
        self.store = Store(folder)
        self.ledger = Ledger(folder, self.settings.max_cost)
        self.scratch = Scratch()
        self.checks_that_load: set[Path] = set()
        self._closing = ExitStack()
        self._closing.callback(self.scratch.close)
        self._closing.callback(getattr(equipment.harness, "close", lambda: None))
        keys = [provider.key or "" for provider in equipment.providers]
        self._secrets = [*equipment.passed_env.values(), *keys, *equipment.info.secrets]

    @cached_property
    def gateway(self) -> "Gateway":
        from pytest_cle.gateway.server import Gateway

        gateway = Gateway(self.equipment.providers, self.settings.provider_retries, self.settings.provider_timeout)
        self._closing.callback(gateway.close)
        return gateway

    @cached_property
    def runner(self) -> Mount:
        """A compiled copy of what runs scripts. Sandboxes cannot write bytecode, and would compile it at each start."""
        source, copy = Path(cle_reviewer.__file__).parent, self.scratch.new_folder()
        shutil.copy(source / "__init__.py", copy)
        shutil.copytree(source / "inside", copy / "inside")
        compileall.compile_dir(copy, quiet=2, optimize=0)
        return Mount(copy, "/cle/runner")

    def mask(self, text: str) -> str:
        return mask(text, self._secrets)

    def job(
        self,
        ladder: str,
        argv: Sequence[str],
        mounts: Sequence[Mount],
        *,
        env: Mapping[str, str] | None = None,
        ports: Sequence[int] = (),
        view: View | None = None,
    ) -> Job:
        """A job with the ladder's tools, which starts in the first mount. A PATH in `env` goes before the usual one."""
        view = view or self.equipment.agent_view
        environment = self.equipment.supplies[ladder].environment
        tools = [environment] if environment else []
        own = dict(env or {})
        search_path = [own.pop("PATH", ""), *(str(folder / "bin") for folder in tools), *view.search_path]
        variables = {"PATH": os.pathsep.join(filter(None, search_path)), "LANG": "C.UTF-8", "TZ": "UTC", **own}
        shared = [*view.shared, *([] if view.in_image else tools)]
        return Job(argv, self.sandbox.locate(mounts[0]), variables, mounts, shared, view.hidden, ports)

    def close(self) -> None:
        self._closing.close()


class Tab:
    """What one level has spent so far, in tokens and in the agent's time."""

    def __init__(self, hall: Hall, step: Step) -> None:
        self.usage: dict[Spender, Usage] = {"agent": Usage(), "reviewer": Usage()}
        self.seconds = 0.0
        self.live = LiveStatus(hall.folder, step)
        self._ledger, self._level = hall.ledger, step.key

    def charge(self, spender: Spender, usage: Usage) -> None:
        self.usage[spender] += usage
        self._ledger.add(self._level, spender, usage)

    def tick(self) -> None:
        self.live.tick(sum(usage.known_tokens for usage in self.usage.values()))
