"""Anthropic's Claude Code, through `claude -p`."""

import json
import os
from typing import Any

from pytest_cle.errors import Fault, SetupError
from pytest_cle.harnesses.base import HarnessInfo, Turn
from pytest_cle.harnesses.packages import from_image, package_of
from pytest_cle.harnesses.programs import (
    Ending,
    crash,
    cut_short,
    find_program,
    json_event,
    program_version,
    require_way_out,
    required_model,
    with_home_links,
)
from pytest_cle.settings import Settings
from pytest_cle.usage import UNKNOWN, Usage, priced

INSTALL = f"npm install -g {package_of('claude-code')}"
TOKEN_VARIABLE = "CLAUDE_CODE_OAUTH_TOKEN"
_FLAGS = "-p --output-format stream-json --verbose --dangerously-skip-permissions --disallowedTools WebSearch,WebFetch"
_FIXED = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    # Or it refuses to skip permissions as root.
    "IS_SANDBOX": "1",
    "MCP_TIMEOUT": "60000",
}
# The gateway retries, and decides when a provider has been silent for too long.
_THROUGH_GATEWAY = {"CLAUDE_CODE_MAX_RETRIES": "2", "API_TIMEOUT_MS": "86400000"}


class ClaudeCode:
    def __init__(self, settings: Settings) -> None:
        options = settings.harness_options(program="claude", login="")
        self._model, self._base_url = required_model(settings), settings.base_url
        self._in_image = from_image(settings, "claude")
        self._program = self._in_image or find_program(options["program"], INSTALL)
        self._token = _subscription_token(options["login"], settings) if options["login"] else None

    def prepare(self) -> HarnessInfo:
        return HarnessInfo(
            in_image=bool(self._in_image),
            version="" if self._in_image else program_version(self._program),
            carries_over="its auto memory, CLAUDE.md, skills and files in CLAUDE_CONFIG_DIR",
            provider="none" if self._token else "anthropic",
            shared=[] if self._in_image else [self._program],
            never_saved=[".credentials.json", "shell-snapshots", "session-env"],
            reports_usage=bool(self._token),
            secrets=[self._token] if self._token else [],
        )

    def take_turn(self, turn: Turn) -> None:
        if turn.gateway:
            route = {**_THROUGH_GATEWAY, "ANTHROPIC_BASE_URL": turn.gateway.url}
            env = {"ANTHROPIC_API_KEY": turn.gateway.token}
        else:
            route = {"CLAUDE_CODE_MAX_RETRIES": "4"}
            route["ANTHROPIC_BASE_URL"] = (self._base_url or "https://api.anthropic.com").removesuffix("/v1")
            env = {TOKEN_VARIABLE: self._token or ""}
        env |= {**_FIXED, **route, "CLAUDE_CONFIG_DIR": turn.state}
        servers = {}
        for name, server in turn.mcp_servers.items():
            env[variable := f"CLE_MCP_{name.upper()}"] = server.token
            headers = {"Authorization": f"Bearer ${{{variable}}}"}
            servers[name] = {"type": "http", "url": f"{server.url}/mcp", "headers": headers}
        # These go over the user's settings.json. By default, memory is filed under the workspace's path or git root.
        settings = {"autoMemoryDirectory": f"{turn.state}/memory", "env": route}
        argv = [str(self._program), *_FLAGS.split(), "--model", self._model, "--settings", json.dumps(settings)]
        argv += ["--mcp-config", json.dumps({"mcpServers": servers})]
        argv += ["--resume", turn.memo["session"]] if "session" in turn.memo else []
        events = _Events(turn, counts_usage=bool(self._token))
        argv = with_home_links({".claude": turn.state}, argv)
        done = turn.run(argv, env=env, stdin=turn.message, on_line=events.read, until=events.over)
        if events.failure:
            raise Fault("harness", f"Claude Code gave up: {events.failure}")
        if events.ending.reached:
            return
        if done.returncode is not None:
            raise crash("Claude Code", done)
        if self._token:
            cut_short(turn, events.answered)


class _Events:
    def __init__(self, turn: Turn, counts_usage: bool) -> None:
        self._turn, self._counts_usage = turn, counts_usage
        self._subagents: set[str] = set()
        self.ending = Ending()
        self.failure = ""
        self.answered = False

    def read(self, line: str) -> None:
        match event := json_event(line):
            case {"type": "system", "subtype": "init", "session_id": str(session), "tools": list(tools)}:
                self.ending.withdraw()
                if self._turn.memo.setdefault("session", session) != session:
                    self.failure = "it started a new conversation instead of resuming the one that it had"
                for name in self._turn.mcp_servers:
                    if not any(str(tool).startswith(f"mcp__{name}__") for tool in tools):
                        self.failure = f"it has no tools from the MCP server {name}"
            case {"subtype": "task_started", "task_type": "local_agent", "task_id": str(task)}:
                self._subagents.add(task)
            case {"subtype": "task_notification", "task_id": str(task)} if task in self._subagents:
                self._subagents.remove(task)
                self.ending.postpone()
            case {"type": "assistant", "message": {"content": [*_, dict(block)]}}:
                self.answered = True
                self._turn.report_action(_action(block))
            case {"type": "result"}:
                self.ending.reach()
                if event.get("is_error"):
                    self.failure = self.failure or str(event.get("result") or event.get("errors") or event)
                if self._counts_usage:
                    self._turn.report_usage(_usage(event.get("model_usage_since_last_result")))

    def over(self) -> bool:
        """A sub-agent in the background outlives the result, and then starts another round."""
        return bool(self.failure) or (self.ending.overdue() and not self._subagents)


def _action(block: dict[str, Any]) -> str:
    arguments = block.get("input")
    command = arguments.get("command") if isinstance(arguments, dict) else None
    return str(command or block.get("name") or block.get("text") or "thinking")


def _usage(by_model: object) -> Usage:
    """The result's other counts leave out sub-agents, or run on across turns."""
    if not isinstance(by_model, dict):
        return UNKNOWN
    total = Usage()
    for model, used in by_model.items():
        cached = {"cache_read": used["cacheReadInputTokens"], "cache_write": used["cacheCreationInputTokens"]}
        total += priced(model, input=used["inputTokens"], output=used["outputTokens"], **cached)
    return total


def _subscription_token(option: str, settings: Settings) -> str:
    # The value is not shown, because it may be the token itself.
    if option != "token":
        raise SetupError(f"--cle-harness-option login takes the word token, and then reads {TOKEN_VARIABLE}.")
    if not (token := os.environ.get(TOKEN_VARIABLE, "").strip()):
        raise SetupError(f"{TOKEN_VARIABLE} is not set. Run `claude setup-token`, and export what it prints.")
    require_way_out(settings, "api.anthropic.com")
    return token
