"""Gathers all that a run needs, so that whatever is missing is reported before a token is spent."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pytest_cle.errors import SetupError
from pytest_cle.exam.systems import Image, System, ThisMachine
from pytest_cle.exam.visibility import View, agent_view, exam_view, without_project_secrets
from pytest_cle.gateway.providers import Provider, find_providers
from pytest_cle.harnesses import BUNDLED_HARNESSES
from pytest_cle.harnesses.base import Harness, HarnessInfo
from pytest_cle.ladder.finding import LADDER_FILE
from pytest_cle.ladder.model import Ladder
from pytest_cle.ladder.sources import source_folders
from pytest_cle.ladder.yaml_file import suggestion
from pytest_cle.sandboxes import supervise
from pytest_cle.sandboxes.base import Job, Sandbox
from pytest_cle.sandboxes.bubblewrap import Bubblewrap
from pytest_cle.sandboxes.docker.image import harness_in_image
from pytest_cle.sandboxes.local import Local
from pytest_cle.settings import Settings

if TYPE_CHECKING:
    from cle_services import App
    from pytest_cle.sandboxes.docker.sandbox import Docker

CONTROLS = ("reference", "idle")


def _docker(settings: Settings) -> Sandbox:
    from pytest_cle.sandboxes.docker.sandbox import Docker

    return Docker(settings)


BUNDLED_SANDBOXES: dict[str, Callable[[Settings], Sandbox]] = {
    "bubblewrap": lambda _: Bubblewrap(),
    "docker": _docker,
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
        self,
        settings: Settings,
        ladders: Mapping[str, Ladder],
        extensions: Extensions,
        secrets: Sequence[Path],
        projects: Sequence[Path] = (),
    ) -> None:
        """`secrets` are further paths that no agent may see, such as the run folder."""
        self.ladders, self.extensions = ladders, extensions
        name, self.sandbox = _sandbox(settings, extensions)
        self.settings = settings = settings.model_copy(update={"sandbox": name})
        self.system: System = Image(cast("Docker", self.sandbox), settings.image) if name == "docker" else ThisMachine()
        self.harness = _build("harness", settings.harness, BUNDLED_HARNESSES, extensions.harnesses, settings)
        self.info: HarnessInfo = self.harness.prepare()
        self.providers = _providers(self.info, settings)
        if self.info.in_image:
            self.info = replace(self.info, version=self._version_in_image())
        hidden = [*secrets, *(ladder.folder for ladder in ladders.values())]
        view = exam_view(hidden, self.sandbox.isolated, in_image=name == "docker")
        self.view = without_project_secrets(view, [Path.cwd(), *projects])
        self.agent_view = agent_view(self.view, self.info.shared, settings.mount)
        for program in self.info.needs_visible:
            self.agent_view.require(program)
        if missing := [name for name in settings.env if name not in os.environ]:
            raise SetupError(f"--cle-env: {missing[0]} is not set. Export it, or leave it out.")
        self.passed_env = {name: os.environ[name] for name in settings.env}
        self.supplies = _supplies(ladders, self.system, self.agent_view, extensions)

    def _version_in_image(self) -> str:
        harness, image = self.settings.harness, self.settings.agent_image or self.settings.image
        job = Job(["cat", f"{harness_in_image(harness)}/version"], "/", {}, for_agent=True)
        if version := supervise.run(self.sandbox, job, "", supervise.after(120)).stdout.strip():
            return version
        raise SetupError(f"the image {image} has no {harness}. Run: cle image build --harness {harness} --tag {image}")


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
    if settings.agent_image and settings.sandbox != "docker":
        raise SetupError("--cle-agent-image is for the docker sandbox. Add --cle-sandbox docker.")
    problems = []
    for name in ["bubblewrap", "docker"] if settings.sandbox == "auto" else [settings.sandbox]:
        try:
            sandbox: Sandbox = _build("sandbox", name, BUNDLED_SANDBOXES, extensions.sandboxes, settings)
            sandbox.check()
        except SetupError as error:
            problems.append(str(error))
        else:
            return name, sandbox
    if settings.sandbox != "auto":
        raise SetupError(problems[0])
    if settings.harness in CONTROLS:
        return "local", Local()
    last_resort = "pass --cle-sandbox local: the agent then runs as you, unisolated."
    raise SetupError("\n- ".join(["no sandbox starts here. Mend one of these:", *problems, f"Or {last_resort}"]))


def _supplies(ladders: Mapping[str, Ladder], system: System, view: View, extensions: Extensions) -> dict[str, Supplies]:
    supplies, problems = {}, []
    for name, ladder in ladders.items():
        try:
            environment = system.equip(ladder, view)
            apps = [_app(app, ladder, extensions) for app in ladder.spec.apps]
            supplies[name] = Supplies(source_folders(ladder), environment, apps)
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
