"""OpenClaw: `openclaw agent` under its own daemon, since its skill review runs only there."""

import shutil
from pathlib import Path
from typing import Any

from pytest_cle.errors import SetupError
from pytest_cle.harnesses.base import HarnessInfo, Turn
from pytest_cle.harnesses.launching import launch
from pytest_cle.harnesses.packages import from_image, package_of
from pytest_cle.harnesses.programs import chosen_api, find_program, json_event, program_version, required_model
from pytest_cle.settings import Settings

INSTALL = f"npm install -g {package_of('openclaw')}  (on Node 24.16 or a later 24)"
_APIS = {"chat": "openai-completions", "responses": "openai-responses", "messages": "anthropic-messages"}
_OFFLINE = "OFFLINE NO_AUTO_UPDATE NO_RESPAWN DISABLE_BONJOUR SKIP_CHANNELS SKIP_CRON"
# Its usual memory search would call OpenAI's embeddings directly. This one goes by keywords.
_UNDER_THE_USERS = {"memory": {"search": {"provider": "none"}}}


class OpenClaw:
    def __init__(self, settings: Settings) -> None:
        options = settings.harness_options(program="openclaw", api="", model_entry="")
        self._model = required_model(settings)
        self._api = chosen_api(options["api"], self._model)
        self._entry = json_event(options["model_entry"])
        if options["model_entry"] and not self._entry:
            raise SetupError('--cle-harness-option model_entry takes a JSON object, such as {"reasoning": true}.')
        self._in_image = from_image(settings, "openclaw")
        self._program = self._in_image or find_program(options["program"], INSTALL)
        self._package = self._program.parent
        if not (self._in_image or (self._package / "package.json").exists()):
            raise SetupError(
                f"{self._program} is a wrapper. Name the script: --cle-harness-option program=openclaw.mjs"
            )
        self._node = Path("node") if self._in_image else _node_for(self._package)

    def prepare(self) -> HarnessInfo:
        return HarnessInfo(
            in_image=bool(self._in_image),
            version="" if self._in_image else program_version(self._node, self._program),
            carries_over="its workspace (MEMORY.md, daily notes), skills and conversations in OPENCLAW_STATE_DIR",
            provider=self._api.provider,
            shared=[] if self._in_image else self._installation(),
            never_saved=[".env", "credentials", "agents/*/agent/auth*.json", "tmp"],
        )

    def _installation(self) -> list[Path]:
        # Outside a global install, npm puts a package's dependencies beside it.
        siblings = self._package.parent if self._package.parent.name == "node_modules" else self._package
        # A Node from conda or Homebrew needs the libraries beside it.
        libraries = self._node.parents[1] / "lib"
        return [siblings, self._node, *([libraries] if any(libraries.glob("libnode*")) else [])]

    def take_turn(self, turn: Turn) -> None:
        assert turn.gateway
        env = {f"OPENCLAW_{switch}": "1" for switch in _OFFLINE.split()}
        env |= {"OPENCLAW_STATE_DIR": turn.state, "CLE_GATEWAY_TOKEN": turn.gateway.token, "DO_NOT_TRACK": "1"}
        env |= {f"CLE_MCP_{name.upper()}": server.token for name, server in turn.mcp_servers.items()}
        job = {
            "argv": [str(self._node), str(self._program)],
            "defaults": _UNDER_THE_USERS,
            "config": self._config(turn),
            "session": turn.conversation,
            "message": turn.message,
        }
        launch(turn, "OpenClaw", Path(turn.python), "openclaw_turn", job, env=env, home_links={".openclaw": turn.state})

    def _config(self, turn: Turn) -> dict[str, Any]:
        """What goes over the user's openclaw.json."""
        assert turn.gateway
        provider = {
            "baseUrl": turn.gateway.url + self._api.path,
            "apiKey": "${CLE_GATEWAY_TOKEN}",
            "api": _APIS[self._api.name],
            # The gateway decides when a provider has been silent for too long.
            "timeoutSeconds": 86400,
            "models": [{"name": self._model, **self._entry, "id": self._model}],
        }
        servers = {
            name: {
                "url": f"{server.url}/mcp",
                "transport": "streamable-http",
                "headers": {"Authorization": f"Bearer ${{CLE_MCP_{name.upper()}}}"},
                "connectionTimeoutMs": 60_000,
                "requestTimeoutMs": 600_000,
            }
            for name, server in turn.mcp_servers.items()
        }
        agent = {"model": {"primary": f"cle/{self._model}"}, "heartbeat": {"every": "0m"}}
        # What OpenClaw calls its workspace is its memory. By default its tools run there too.
        folders = {"workspace": f"{turn.state}/workspace", "cwd": turn.workspace}
        return {
            "models": {"mode": "replace", "catalogRefresh": {"enabled": False}, "providers": {"cle": provider}},
            "agents": {"defaults": agent | folders},
            "mcp": {"servers": servers},
            "tools": {"deny": ["group:web", "browser", "ask_user"]},
            "update": {"checkOnStart": False},
            "telemetry": {"enabled": False},
        }


def _node_for(package: Path) -> Path:
    """The Node that a global install belongs to, or else the user's."""
    own = package.parent.parent.parent / "bin/node"
    found = own if own.exists() else shutil.which("node")
    if found is None:
        raise SetupError("OpenClaw needs Node 24.16 or a later 24. Put it on the PATH.")
    return Path(found).resolve()
