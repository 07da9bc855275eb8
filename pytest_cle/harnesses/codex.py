"""OpenAI's Codex CLI: `codex exec` for the turns, and `codex app-server` for its memories."""

import json
import tomllib
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from pytest_cle.errors import Fault
from pytest_cle.harnesses.base import HarnessInfo, Turn
from pytest_cle.harnesses.codex_login import LOGIN_FILE, Login
from pytest_cle.harnesses.launching import launch
from pytest_cle.harnesses.packages import from_image, package_of
from pytest_cle.harnesses.programs import (
    Ending,
    crash,
    cut_short,
    find_program,
    json_event,
    program_version,
    required_model,
    with_home_links,
)
from pytest_cle.harnesses.state_files import has_folder, read_text
from pytest_cle.settings import Settings
from pytest_cle.usage import UNKNOWN

INSTALL = f"npm install -g {package_of('codex')}"
_FLAGS = "exec --json --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox"
_FIXED = {
    "features.unbounded_connection_retries": False,
    "web_search": "disabled",
    "check_for_update_on_startup": False,
    "analytics.enabled": False,
    "feedback.enabled": False,
    "features.apps": False,
    # A snapshot would leave the turn's tokens in the state folder.
    "features.shell_snapshot": False,
    # A login shell would replace the PATH that holds the ladder's tools.
    "allow_login_shell": False,
}
_THROUGH_GATEWAY = {
    "model_provider": "cle",
    "model_providers.cle.name": "cle",
    "model_providers.cle.wire_api": "responses",
    "model_providers.cle.env_key": "CLE_GATEWAY_TOKEN",
    # The gateway retries, and decides when a provider has been silent for too long.
    "model_providers.cle.request_max_retries": 0,
    "model_providers.cle.stream_max_retries": 2,
    "model_providers.cle.stream_idle_timeout_ms": 86_400_000,
}


class Codex:
    def __init__(self, settings: Settings) -> None:
        options = settings.harness_options(program="codex", login="")
        self._model = required_model(settings)
        self._in_image = from_image(settings, "codex")
        self._program = self._in_image or _native(find_program(options["program"], INSTALL))
        self._login = Login(options["login"], self._program, settings) if options["login"] else None
        self._mounts = self._login.mounts if self._login else []

    def prepare(self) -> HarnessInfo:
        package = self._program.parents[1]
        shared = package if (package / "codex-package.json").exists() else self._program
        return HarnessInfo(
            in_image=bool(self._in_image),
            version="" if self._in_image else program_version(self._program),
            carries_over="its memories, AGENTS.md, skills and files in CODEX_HOME",
            provider="none" if self._login else "openai",
            shared=[] if self._in_image else [shared],
            never_saved=[LOGIN_FILE, ".credentials.json", ".env", "shell_snapshots", "tmp", "logs_*.sqlite*"],
            reports_usage=bool(self._login),
            secrets=self._login.secrets if self._login else [],
        )

    def take_turn(self, turn: Turn) -> None:
        config = self._config(turn)
        env = {"CODEX_HOME": turn.state, **({"CLE_GATEWAY_TOKEN": turn.gateway.token} if turn.gateway else {})}
        env |= self._login.env if self._login else {}
        with self._login.lent(turn) if self._login else nullcontext():
            if config["features.memories"] and "thread" not in turn.memo and not self._learn(turn, config, env):
                return
            self._work(turn, config, env)

    def _config(self, turn: Turn) -> dict[str, Any]:
        """What goes over the user's config.toml."""
        try:
            own = tomllib.loads(read_text(turn.state_on_host, "config.toml"))
        except tomllib.TOMLDecodeError as error:
            raise Fault("harness", f"Codex cannot read config.toml in its state folder: {error}") from None
        # With no past there is nothing to recall, and Codex would spend a model call on finding that out.
        has_past = any(has_folder(turn.state_on_host, name) for name in ("sessions", "memories", "memories_v2"))
        defaults = {
            "features.memories": turn.memo.setdefault("has past", str(has_past)) == "True",
            "memories.extract_model": self._model,
            "memories.consolidation_model": self._model,
            "features.plugins": False,
        }
        config = {key: _look_up(own, key, default) for key, default in defaults.items()} | _FIXED
        if self._login:
            return config | self._login.config
        assert turn.gateway
        return config | _THROUGH_GATEWAY | {"model_providers.cle.base_url": f"{turn.gateway.url}/v1"}

    def _learn(self, turn: Turn, config: dict[str, Any], env: dict[str, str]) -> bool:
        if self._login:
            turn.report_usage(UNKNOWN)  # Codex keeps no record of these calls.
        job = {"argv": [str(self._program), "app-server", *_overrides(config)], "model": self._model}
        python, links = Path(turn.python), _home_links(turn)
        ended = launch(turn, "Codex", python, "codex_memories", job, env=env, home_links=links, mounts=self._mounts)
        turn.start_clock()
        return ended

    def _work(self, turn: Turn, config: dict[str, Any], env: dict[str, str]) -> None:
        for name, server in turn.mcp_servers.items():
            env[variable := f"CLE_MCP_{name.upper()}"] = server.token
            table = {"url": f"{server.url}/mcp", "bearer_token_env_var": variable, "required": True, "enabled": True}
            table |= {"startup_timeout_sec": 60, "tool_timeout_sec": 600}
            config |= {f"mcp_servers.{name}.{key}": value for key, value in table.items()}
        resume = ["resume", turn.memo["thread"]] if "thread" in turn.memo else []
        argv = [str(self._program), *_FLAGS.split(), "-C", turn.workspace, "-m", self._model, *_overrides(config)]
        argv = with_home_links(_home_links(turn), [*argv, *resume, "-"])
        events = _Events(turn)
        until = events.ending.overdue
        done = turn.run(argv, env=env, stdin=turn.message, on_line=events.read, until=until, mounts=self._mounts)
        if events.failure:
            raise Fault("harness", f"Codex gave up: {events.failure}")
        if events.ending.reached:
            return
        if done.returncode is not None:
            raise crash("Codex", done)
        if self._login:
            cut_short(turn, events.answered)


class _Events:
    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self.ending = Ending()
        self.failure = ""
        self.answered = False

    def read(self, line: str) -> None:
        match json_event(line):
            case {"type": "thread.started", "thread_id": str(thread)}:
                if self._turn.memo.setdefault("thread", thread) != thread:
                    self.failure = "it started a new conversation instead of resuming the one that it had"
            case {"item": {"type": "error"}}:
                pass
            case {"item": dict(item)}:
                self.answered = True
                self._turn.report_action(str(item.get("command") or item.get("tool") or item.get("text") or ""))
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                self.failure = message
                self.ending.reach()
            case {"type": "turn.completed"}:
                self.ending.reach()


def _home_links(turn: Turn) -> dict[str, str]:
    return {".codex": turn.state, ".agents": f"{turn.state}/.agents"}


def _look_up(table: Any, key: str, default: object) -> Any:
    for part in key.split("."):
        table = table.get(part) if isinstance(table, dict) else None
    return default if table is None else table


def _overrides(config: dict[str, Any]) -> list[str]:
    return [word for key, value in config.items() for word in ("-c", f"{key}={json.dumps(value)}")]


def _native(program: Path) -> Path:
    """npm installs a Node launcher. The binary behind it needs no Node in the sandbox."""
    if program.suffix != ".js":
        return program
    package = program.parents[1]
    places = [package / "node_modules/@openai", package.parent]
    return next((found for place in places for found in place.glob("codex*/vendor/*/bin/codex")), program).resolve()
