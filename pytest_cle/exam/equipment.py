"""Gathers all that a run needs, so that whatever is missing is reported before a token is spent."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_cle.errors import SetupError
from pytest_cle.exam.visibility import View, agent_view, exam_view
from pytest_cle.gateway.providers import Provider, find_providers
from pytest_cle.harnesses import BUNDLED_HARNESSES
from pytest_cle.harnesses.base import Harness, HarnessInfo
from pytest_cle.ladder.finding import LADDER_FILE
from pytest_cle.ladder.model import Ladder
from pytest_cle.ladder.sources import source_folders
from pytest_cle.ladder.tools import check_programs, python_environment
from pytest_cle.ladder.yaml_file import suggestion
from pytest_cle.sandboxes.base import Sandbox
from pytest_cle.sandboxes.bubblewrap import Bubblewrap
from pytest_cle.sandboxes.local import Local
from pytest_cle.settings import Settings

if TYPE_CHECKING:
    from cle_services import App

CONTROLS = ("reference", "idle")
BUNDLED_SANDBOXES: dict[str, Callable[[Settings], Sandbox]] = {
    "bubblewrap": lambda _: Bubblewrap(),
    "local": lambda _: Local(),
}


def _nothing(**arguments: Any) -> None:
    pass


@dataclass(frozen=True)
class Extensions:
    """What the user's hooks add."""

    harnesses: Mapping[str, Callable[[Settings], Harness]] = field(default_factory=dict)
    sandboxes: Mapping[str, Callable[[Settings], Sandbox]] = field(default_factory=dict)
    apps: Sequence["App"] = ()
    settle_memory: Callable[..., object] = _nothing
    save_memory: Callable[..., object] = _nothing
    restore_memory: Callable[..., object] = _nothing
    drop_memory: Callable[..., object] = _nothing


@dataclass(frozen=True)
class Supplies:
    """What one ladder requires."""

    sources: dict[str, Path]
    environment: Path | None
    apps: list["App"]


class Equipment:
    def __init__(
        self, settings: Settings, ladders: Mapping[str, Ladder], extensions: Extensions, secrets: Sequence[Path]
    ) -> None:
        """`secrets` are further paths that no agent may see, such as the run folder."""
        self.settings, self.ladders, self.extensions = settings, ladders, extensions
        self.harness = _build("harness", settings.harness, BUNDLED_HARNESSES, extensions.harnesses, settings)
        self.info: HarnessInfo = self.harness.prepare()
        self.providers = _providers(self.info, settings)
        self.sandbox_name, self.sandbox = _sandbox(settings, extensions)
        self.view = exam_view([*secrets, *(ladder.folder for ladder in ladders.values())], self.sandbox.isolated)
        self.agent_view = agent_view(self.view, self.info.shared, settings.mount)
        for name in self.info.needs_visible:
            self.agent_view.require(name)
        if missing := [name for name in settings.env if name not in os.environ]:
            raise SetupError(f"--cle-env: {missing[0]} is not set. Export it, or leave it out.")
        self.passed_env = {name: os.environ[name] for name in settings.env}
        self.supplies = _supplies(ladders, self.agent_view, extensions)


def _build(kind: str, name: str, bundled: Mapping[str, Any], added: Mapping[str, Any], settings: Settings) -> Any:
    if name in added and name in bundled:
        raise SetupError(f"a hook adds a {kind} called {name}, as a bundled one is. Give yours another name.")
    known = {**bundled, **added}
    if name not in known:
        hint = suggestion(name, known) or f"Choose from: {', '.join(sorted(known))}."
        raise SetupError(f"--cle-{kind}: there is no {kind} {name!r}. {hint}")
    return known[name](settings)


def _providers(info: HarnessInfo, settings: Settings) -> list[Provider]:
    if info.provider == "none":
        return []
    return find_providers(None if info.provider == "any" else info.provider, settings.base_url, os.environ)


def _sandbox(settings: Settings, extensions: Extensions) -> tuple[str, Sandbox]:
    name = "bubblewrap" if settings.sandbox == "auto" else settings.sandbox
    sandbox = _build("sandbox", name, BUNDLED_SANDBOXES, extensions.sandboxes, settings)
    try:
        sandbox.check()
    except SetupError as error:
        if settings.sandbox != "auto":
            raise
        if settings.harness in CONTROLS:
            return "local", Local()
        raise SetupError(f"{error}\nOr pass --cle-sandbox local: the agent then runs as you, unisolated.") from None
    return name, sandbox


def _supplies(ladders: Mapping[str, Ladder], view: View, extensions: Extensions) -> dict[str, Supplies]:
    supplies, problems = {}, []
    search_path = os.pathsep.join(view.search_path)
    for name, ladder in ladders.items():
        try:
            check_programs(ladder, search_path)
            apps = [_app(app, ladder, extensions) for app in ladder.spec.apps]
            supplies[name] = Supplies(source_folders(ladder), python_environment(ladder), apps)
        except SetupError as error:
            problems.append(str(error))
    if problems:
        raise SetupError("\n".join(problems))
    return supplies


def _app(name: str, ladder: Ladder, extensions: Extensions) -> "App":
    from cle_services import bundled_app_names, load_app

    added = {app.name: app for app in extensions.apps}
    known = [*added, *bundled_app_names()]
    if name not in known:
        hint = suggestion(name, known) or f"Choose from: {', '.join(known)}."
        raise SetupError(f"{ladder.folder / LADDER_FILE}: apps: there is no app {name}. {hint}")
    return added.get(name) or load_app(name)
