"""Nous Research's Hermes Agent: `hermes chat`, started by a script that waits for its background review."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_cle.errors import SetupError
from pytest_cle.harnesses.base import HarnessInfo, Turn
from pytest_cle.harnesses.launching import launch
from pytest_cle.harnesses.packages import from_image, package_of
from pytest_cle.harnesses.programs import chosen_api, find_program, output_of, required_model
from pytest_cle.settings import Settings

INSTALL = f"uv tool install --python 3.11 '{package_of('hermes')}'"
_TRANSPORTS = {"chat": "chat_completions", "responses": "codex_responses", "messages": "anthropic_messages"}
_CREDENTIALS = ".env auth.json auth .anthropic_oauth.json mcp-tokens webhook_subscriptions.json cache/bws_cache.json"
# The package's folder counts too, since a checkout is installed as editable.
_DESCRIBE = """
import hermes_cli, json, os, sys
print(json.dumps([hermes_cli.__version__, sys.prefix, sys.base_prefix, os.path.dirname(hermes_cli.__path__[0])]))
"""


class Hermes:
    def __init__(self, settings: Settings) -> None:
        options = settings.harness_options(program="hermes", api="")
        self._model = required_model(settings)
        self._api = chosen_api(options["api"], self._model)
        self._in_image = from_image(settings, "hermes")
        program = self._in_image or find_program(options["program"], INSTALL)
        self._python = program.with_name("python")
        if not (self._in_image or (program.parents[1] / "pyvenv.cfg").exists()):
            raise SetupError(
                f"{program} is not in a venv. Name the one that is: --cle-harness-option program=VENV/bin/hermes"
            )

    def prepare(self) -> HarnessInfo:
        info = HarnessInfo(
            version="",
            in_image=bool(self._in_image),
            carries_over="its memories, skills and searchable conversations in HERMES_HOME",
            provider=self._api.provider,
            never_saved=_CREDENTIALS.split(),
        )
        if self._in_image:
            return info
        version, *folders = json.loads(output_of(self._python, "-c", _DESCRIBE).splitlines()[-1])
        shared = [*map(Path, folders), self._python.resolve().parents[1]]
        return replace(info, version=version, shared=shared, needs_visible=[str(self._python)])

    def take_turn(self, turn: Turn) -> None:
        assert turn.gateway
        env = {"HERMES_HOME": turn.state, "HERMES_DISABLE_LAZY_INSTALLS": "1", "CLE_GATEWAY_TOKEN": turn.gateway.token}
        env |= {f"CLE_MCP_{name.upper()}": server.token for name, server in turn.mcp_servers.items()}
        resume = ["--resume", turn.memo["session"]] if "session" in turn.memo else []
        job = {
            "argv": ["hermes", "chat", "-Q", "--yolo", "--accept-hooks", *resume, f"--query={turn.message}"],
            "config": self._config(turn),
            "memo": turn.memo,
        }
        launch(turn, "Hermes", self._python, "hermes_turn", job, env=env, home_links={".hermes": turn.state})

    def _config(self, turn: Turn) -> dict[str, Any]:
        """Hermes lays this over the user's config.yaml, key by key."""
        assert turn.gateway
        url, transport = turn.gateway.url + self._api.path, _TRANSPORTS[self._api.name]
        provider = {"base_url": url, "key_env": "CLE_GATEWAY_TOKEN", "transport": transport}
        # The gateway decides when a provider has been silent for too long.
        patience = {"request_timeout_seconds": 86400, "stale_timeout_seconds": 86400}
        servers = {
            name: {
                "url": f"{server.url}/mcp",
                "headers": {"Authorization": f"Bearer ${{CLE_MCP_{name.upper()}}}"},
                "timeout": 600,
            }
            for name, server in turn.mcp_servers.items()
        }
        return {
            "model": {"provider": "cle", "default": self._model, "base_url": url, "api_mode": transport},
            "providers": {"cle": provider | patience, "custom": patience},
            "fallback_providers": [],
            "terminal": {"backend": "local", "cwd": turn.workspace},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "model_catalog": {"enabled": False},
            "lsp": {"enabled": False},
            "auxiliary": {"title_generation": {"enabled": False}},
            "mcp_servers": servers,
            "mcp_discovery_timeout": 60,
        }
