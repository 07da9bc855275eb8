"""OpenAI's Codex CLI, through `codex exec`."""

import json
from pathlib import Path

from pytest_cle.errors import Fault
from pytest_cle.harnesses.base import HarnessInfo, Turn
from pytest_cle.harnesses.programs import Ending, find_program, json_event, program_version, required_model
from pytest_cle.settings import Settings

INSTALL = "npm install -g @openai/codex@0.177.3"
_FLAGS = "exec --json --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox"
_FIXED = {
    "model_provider": "cle",
    "model_providers.cle.name": "cle",
    "model_providers.cle.wire_api": "responses",
    "model_providers.cle.env_key": "CLE_GATEWAY_TOKEN",
    # The gateway retries, and decides when a provider has been silent for too long.
    "model_providers.cle.request_max_retries": 0,
    "model_providers.cle.stream_max_retries": 2,
    "model_providers.cle.stream_idle_timeout_ms": 86_400_000,
    "features.unbounded_connection_retries": False,
    "web_search": "disabled",
    "check_for_update_on_startup": False,
    "analytics.enabled": False,
    "feedback.enabled": False,
    "features.plugins": False,
    "features.apps": False,
    "features.shell_snapshot": False,
    # A login shell would replace the PATH that holds the ladder's tools.
    "allow_login_shell": False,
}


class Codex:
    def __init__(self, settings: Settings) -> None:
        self._model = required_model(settings)
        self._program = _native(find_program(settings.harness_options(program="codex")["program"], INSTALL))

    def prepare(self) -> HarnessInfo:
        package = self._program.parents[1]
        return HarnessInfo(
            version=program_version(self._program),
            carries_over="AGENTS.md, skills and files in CODEX_HOME; `codex exec` writes no memories by itself",
            provider="openai",
            shared=[package if (package / "codex-package.json").exists() else self._program],
        )

    def take_turn(self, turn: Turn) -> None:
        assert turn.gateway
        config = {**_FIXED, "model_providers.cle.base_url": f"{turn.gateway.url}/v1"}
        env = {"CODEX_HOME": turn.state, "CLE_GATEWAY_TOKEN": turn.gateway.token}
        for name, server in turn.mcp_servers.items():
            env[variable := f"CLE_MCP_{name.upper()}"] = server.token
            table = {"url": f"{server.url}/mcp", "bearer_token_env_var": variable, "required": True}
            table |= {"startup_timeout_sec": 60, "tool_timeout_sec": 600}
            config |= {f"mcp_servers.{name}.{key}": value for key, value in table.items()}
        overrides = [word for key, value in config.items() for word in ("-c", f"{key}={json.dumps(value)}")]
        resume = ["resume", turn.memo["thread"]] if "thread" in turn.memo else []
        argv = [str(self._program), *_FLAGS.split(), "-C", turn.workspace, "-m", self._model, *overrides, *resume, "-"]
        events = _Events(turn)
        done = turn.run(argv, env=env, stdin=turn.message, on_line=events.read, until=events.ending.overdue)
        if events.failure:
            raise Fault("harness", f"Codex gave up: {events.failure}")
        if done.returncode is not None and not events.ending.reached:
            said = done.stderr.strip()[-2000:]
            raise Fault("harness", f"Codex exited with status {done.returncode} before it finished its turn.\n{said}")


class _Events:
    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self.ending = Ending()
        self.failure = ""

    def read(self, line: str) -> None:
        match json_event(line):
            case {"type": "thread.started", "thread_id": str(thread)}:
                if self._turn.memo.setdefault("thread", thread) != thread:
                    self.failure = "it started a new conversation instead of resuming the one that it had"
            case {"item": {"command": str(action)} | {"tool": str(action)} | {"text": str(action)}}:
                self._turn.report_action(action)
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                self.failure = message
                self.ending.reach()
            case {"type": "turn.completed"}:
                self.ending.reach()


def _native(program: Path) -> Path:
    """npm installs a Node launcher. The binary behind it needs no Node in the sandbox."""
    if program.suffix != ".js":
        return program
    package = program.parents[1]
    places = [package / "node_modules/@openai", package.parent]
    return next((found for place in places for found in place.glob("codex*/vendor/*/bin/codex")), program).resolve()
