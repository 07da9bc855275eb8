"""The workspace and apps that carry over from level to level of one ladder."""

import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_cle.errors import Fault
from pytest_cle.exam.hall import Hall
from pytest_cle.exam.scripts import Frozen, Scripts
from pytest_cle.files import copy_files, fresh_folder, make_way, plain_mode, remove
from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.level_files import TEMPLATE_SUFFIX
from pytest_cle.ladder.model import DEFAULT_NOW, Level, content_files
from pytest_cle.ladder.yaml_file import read_text
from pytest_cle.serving import Endpoint, Server

if TYPE_CHECKING:
    from cle_services import World


class Workbench:
    def __init__(self, hall: Hall, variant: Variant, root: Path) -> None:
        self.variant = variant
        self.workspace = fresh_folder(root / "workspace")
        self.unlocked = 0
        """The last level whose inputs are in the workspace."""
        self.api: Endpoint | None = None
        self.commands: Path | None = None
        """A folder for the agent's PATH."""
        self._hall, self._private = hall, hall.scratch.new_folder()
        self.inputs = fresh_folder(self._private / "inputs")
        self._snapshots = fresh_folder(self._private / "snapshots")
        self._author_api: Endpoint | None = None
        self._world: World | None = None
        self._closing = ExitStack()
        self._closing.callback(remove, self._private)
        if variant.ladder.spec.apps:
            self._start_apps()

    def unlock(self, level: Level) -> None:
        scripts = Scripts(self._hall, self.variant, level)
        if self._world:
            self._world.set_time(level.now or DEFAULT_NOW)
        with scripts.scratch() as new_inputs:
            self._stage(level, new_inputs)
            if level.has("prepare.py"):
                scripts.prepare(new_inputs, self._author_api)
            copy_files(new_inputs, self.inputs)
            copy_files(new_inputs, self.workspace, "inputs")
        self._snapshot("before.db")
        self.unlocked = level.number

    def solve(self, level: Level, lessons: Mapping[str, Any]) -> None:
        try:
            Scripts(self._hall, self.variant, level).solve(self.workspace, lessons, self.api)
        finally:
            self.check_apps()

    def prepare_levels_below(self, level: Level) -> None:
        for below in self.variant.ladder.levels[: level.number - 1]:
            self.unlock(below)
            self.solve(below, self.variant.names(below.number)["lessons"])

    def snapshot_apps(self) -> Path | None:
        return self._snapshot("after.db")

    def frozen(self, files: Path) -> Frozen:
        """The evidence for a review, once `snapshot_apps` has been called."""
        return Frozen(files, self.inputs, self._snapshots if self._world else None)

    def check_apps(self) -> None:
        if self._world and self._world.faults:
            raise Fault("app", f"an app failed on a call:\n{self._world.faults[0][-2000:]}")

    def close(self) -> None:
        self._closing.close()

    def _stage(self, level: Level, folder: Path) -> None:
        source = level.folder / "inputs"
        for file in content_files(source):
            target = make_way(folder, str(file.relative_to(source)).removesuffix(TEMPLATE_SUFFIX))
            if file.name.endswith(TEMPLATE_SUFFIX):
                target.write_text(self.variant.render(read_text(file), level.number), encoding="utf-8")
            else:
                shutil.copyfile(file, target)
            target.chmod(plain_mode(file.stat().st_mode))

    def _snapshot(self, name: str) -> Path | None:
        if self._world is None:
            return None
        self.check_apps()
        remove(self._snapshots / name)
        self._world.snapshot(self._snapshots / name)
        return self._snapshots / name

    def _start_apps(self) -> None:
        from cle_services import World, shell

        apps = self._hall.equipment.supplies[self.variant.ladder.id].apps
        self._world = World(apps, self._private / "apps.db", DEFAULT_NOW)
        self._closing.callback(self._world.close)
        server = Server(self._world.asgi)
        self._closing.callback(server.close, wait=False)
        self.api = Endpoint(server.port, self._world.agent_token)
        self._author_api = Endpoint(server.port, self._world.author_token)
        self.commands = fresh_folder(self._private / "bin")
        (self.commands / "apps").write_text(
            f"{self._hall.equipment.system.shebang}\n{Path(shell.__file__).read_text()}"
        )
        (self.commands / "apps").chmod(0o755)
