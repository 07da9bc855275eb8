"""One turn of OpenClaw: start its daemon, send the message, wait for sub-agents and the skill review, and stop it."""

import json
import os
import re
import secrets
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

# OpenClaw begins a review after 30 seconds of quiet.
_REVIEW_BEGUN_SECONDS = 60
_MARK_STOPPED = """UPDATE session_nodes SET status = 'killed', entry_json = json_remove(
    json_set(entry_json, '$.status', 'killed'), '$.activeWriterRunId', '$.lifecycleRunId') WHERE session_key = ?"""
_TOOL_START = re.compile(r"embedded run tool start: .*?tool=(\S+)")
_MCP_FAILURE = re.compile(r'failed to start server "([^"]+)"')


def main(job: dict[str, Any], tell: Callable[..., object]) -> None:
    daemon = _Daemon(job, tell)
    daemon.wait(daemon.is_ready)
    began = time.time()
    (message := daemon.folder / "message.txt").write_text(job["message"], encoding="utf-8")
    reply = daemon.ask("agent", "--session-id", job["session"], "--message-file", str(message), "--timeout", "0")
    result = reply.get("result") or {}
    meta, payloads = result.get("meta") or {}, result.get("payloads") or []
    answer = "\n".join(payload.get("text") or "" for payload in payloads)
    if reply.get("status") != "ok" or meta.get("error"):
        tell("failed", text=json.dumps(reply.get("error") or meta.get("error") or answer or reply, ensure_ascii=False))
        return
    if "sessions_spawn" in daemon.tools_used:
        daemon.wait(daemon.stays_idle)
    tell("finished", answer=answer)
    if daemon.review_scheduled:
        tell("action", text="skill review")
        due = time.time() + _REVIEW_BEGUN_SECONDS
        # A review that OpenClaw drops before it begins leaves no outcome.
        daemon.wait(lambda: bool(_reviews_since(began)) or (time.time() > due and daemon.stays_idle()))
        tell("learned", reviews=_reviews_since(began))
    daemon.stop()


class _Daemon:
    def __init__(self, job: dict[str, Any], tell: Callable[..., object]) -> None:
        self._argv, self._servers, self._tell = job["argv"], job["config"]["mcp"]["servers"], tell
        self.folder = Path(tempfile.mkdtemp())
        self.tools_used: set[str] = set()
        self.review_scheduled = self._started = False
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        (log := self.folder / "openclaw.log").touch()
        self._log, self._unread = log.open("rb"), b""
        self._configure(job, log)
        self._process = subprocess.Popen([*self._argv, "gateway", "run"], stdin=subprocess.DEVNULL)

    def _configure(self, job: dict[str, Any], log: Path) -> None:
        state = Path(os.environ["OPENCLAW_STATE_DIR"])
        _clear_up_after_a_kill(state)
        # With this folder there, OpenClaw writes its usual AGENTS.md but does not interview its new user.
        (state / "workspace/memory").mkdir(parents=True, exist_ok=True)
        layers = [self.folder / "defaults.json", state / "openclaw.json"]
        # The other plugins need devices or the internet, and slow the start. A list here would shut out the user's.
        has_plugins = layers[1].exists() and b"plugins" in layers[1].read_bytes()
        plugins = {} if has_plugins else {"plugins": {"allow": ["memory-core"]}}
        layers[0].write_text(json.dumps(job["defaults"] | plugins))
        auth = {"mode": "token", "token": "${OPENCLAW_GATEWAY_TOKEN}"}
        config = {
            "$include": [str(layer) for layer in layers if layer.exists()],
            **job["config"],
            "gateway": {"mode": "local", "bind": "loopback", "port": self._port, "auth": auth},
            "logging": {"file": str(log), "level": "debug", "maxFileBytes": 2**40},
        }
        (file := self.folder / "openclaw.json").write_text(json.dumps(config))
        os.environ["OPENCLAW_CONFIG_PATH"], os.environ["OPENCLAW_INCLUDE_ROOTS"] = str(file), str(state)
        os.environ["OPENCLAW_GATEWAY_TOKEN"] = secrets.token_hex(20)

    def is_ready(self) -> bool:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with suppress(OSError), direct.open(f"http://127.0.0.1:{self._port}/readyz", timeout=10):
            return True
        return False

    def stays_idle(self) -> bool:
        """Asked twice, because there is a gap between a sub-agent's end and its parent's next run."""
        return all(self.ask("gateway", "call", "gateway.restart.preflight").get("safe") for _ in range(2))

    def ask(self, *arguments: str) -> dict[str, Any]:
        with tempfile.TemporaryFile() as output:
            client = subprocess.Popen([*self._argv, *arguments, "--json"], stdin=subprocess.DEVNULL, stdout=output)
            self.wait(lambda: client.poll() is not None)
            output.seek(0)
            try:
                return dict(json.load(output))
            except ValueError:
                sys.exit(f"`openclaw {arguments[0]}` gave no JSON, and exited with status {client.returncode}.")

    def wait(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._read_log()
            if self._process.poll() is not None:
                sys.exit(f"Its daemon exited with status {self._process.returncode}.")
            time.sleep(0.2)
        self._read_log()

    def stop(self) -> None:
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(60)

    def _read_log(self) -> None:
        *lines, self._unread = (self._unread + self._log.read()).split(b"\n")
        for line in lines:
            text = ""
            with suppress(ValueError):
                text = str(json.loads(line).get("message"))
            # Preparing a run takes OpenClaw seconds of its own, which are not the agent's.
            if text.startswith("embedded run prompt start") and not self._started:
                self._started = True
                self._tell("started")
            self.review_scheduled |= text.startswith("experience review scheduled")
            if tool := _TOOL_START.match(text):
                self.tools_used.add(tool[1])
                self._tell("action", text=tool[1])
            if (failure := _MCP_FAILURE.search(text)) and failure[1] in self._servers:
                self._tell("failed", text=f"it has no tools from the MCP server {failure[1]}: {text}")


def _clear_up_after_a_kill(state: Path) -> None:
    # Its locks name process ids, which every sandbox uses again.
    shutil.rmtree(state / "tmp", ignore_errors=True)
    # The daemon would take up a turn that ran out of time, and so carry on with work that has been graded.
    for file in state.glob("agents/*/agent/openclaw-agent.sqlite"):
        with closing(sqlite3.connect(file)) as database, database:
            for (key,) in database.execute("SELECT session_key FROM session_nodes WHERE status = 'running'").fetchall():
                database.execute(_MARK_STOPPED, [key])
                # A trigger has just marked the entry as unchecked.
                database.execute("UPDATE session_nodes SET entry_valid = 1 WHERE session_key = ?", [key])


def _reviews_since(moment: float) -> list[Any]:
    file = Path(os.environ["OPENCLAW_STATE_DIR"], "state/openclaw.sqlite")
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=60)) as database:
        row = database.execute("SELECT value_json FROM config_machine_state WHERE state_key = 'skills.curatorState'")
        state = json.loads((row.fetchone() or ["{}"])[0])
    reviews = (state.get("lastResult") or {}).get("experienceReviews") or {}
    return [review for review in reviews.values() if review["attemptedAtMs"] >= moment * 1000]
