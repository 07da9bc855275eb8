"""One turn of `hermes chat`, which by itself reports nothing as it goes and drops its background review on exit.

It runs on Hermes's own Python, and relies on private names of the version that was tested.
"""

import importlib
import json
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

# These need the internet or a person. The list is added to the user's own.
_OFF = ["web", "browser", "image_gen", "tts", "cronjob", "clarify"]


def main(job: dict[str, Any], tell: Callable[..., object]) -> None:
    managed = Path(tempfile.mkdtemp())
    os.environ["HERMES_MANAGED_DIR"] = str(managed)
    config = job["config"] | {"agent": {"disabled_toolsets": [*_disabled_by_user(), *_OFF]}}
    (managed / "config.yaml").write_text(json.dumps(config, ensure_ascii=False), encoding="utf-8")
    sys.argv = job["argv"]
    entry = importlib.import_module("hermes_cli.main")
    cli: Any = importlib.import_module("cli")
    # Hermes looks for MCP servers only if the user's own file names one.
    discovery: Any = importlib.import_module("hermes_cli.mcp_startup")
    discovery._has_configured_mcp_servers = lambda: True
    start, finalize = cli.HermesCLI._init_agent, cli._finalize_single_query

    def start_and_watch(session: Any, *arguments: Any, **options: Any) -> bool:
        if not start(session, *arguments, **options):
            return False
        _watch(session.agent, job, tell)
        return True

    def wait_and_finalize(session: Any) -> None:
        for thread in threading.enumerate():
            if thread.name == "bg-review":
                tell("action", text="background review")
                thread.join()
        finalize(session)

    cli.HermesCLI._init_agent, cli._finalize_single_query = start_and_watch, wait_and_finalize
    entry.main()


def _disabled_by_user() -> list[str]:
    config = importlib.import_module("hermes_cli.config").read_raw_config()
    return list((config.get("agent") or {}).get("disabled_toolsets") or [])


def _watch(agent: Any, job: dict[str, Any], tell: Callable[..., object]) -> None:
    statuses = {status["name"]: status for status in importlib.import_module("tools.mcp_tool").get_mcp_status()}
    for name in job["config"]["mcp_servers"]:
        status = statuses.get(name, {})
        if not status.get("tools"):
            cause = status.get("error") or "Check that the server is enabled, and that Hermes has its mcp extra."
            tell("failed", text=f"it has no tools from the MCP server {name}. {cause}")
            raise SystemExit(1)
    converse = agent.run_conversation

    def on_tool(stage: str, name: str = "", preview: str | None = None, *rest: object, **more: object) -> None:
        if stage == "tool.started":
            tell("action", text=f"{name} {preview or ''}")

    def converse_and_report(*arguments: Any, **options: Any) -> Any:
        tell("memo", session=agent.session_id)
        tell("started")
        result = converse(*arguments, **options)
        # Compaction may continue the conversation under a new id.
        tell("memo", session=agent.session_id, steps=agent._iters_since_skill)
        if result.get("failed") or (result.get("error") and not result.get("final_response")):
            tell("failed", text=str(result.get("error") or result.get("final_response") or "no reason given"))
        tell("finished", answer=result.get("final_response"))
        return result

    # In a user's terminal one process lasts the whole conversation, so the steps towards a review add up.
    agent._iters_since_skill = int(job["memo"].get("steps", 0))
    agent.tool_progress_callback, agent.run_conversation = on_tool, converse_and_report
