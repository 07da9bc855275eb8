"""Has Codex turn its finished conversations into memories, and waits until it has.

Codex does that in the background of a later interactive turn, for interactive threads that have been idle for hours.
An exam has neither, so this marks the threads as such, and begins a turn that a hook stops before any model call.
"""

import json
import os
import queue
import sqlite3
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

_WAKE_UP = "pytest-cle-wake-up"
_HOOK = {"type": "command", "command": f"grep -q {_WAKE_UP} || exit 0; echo 'No work.' >&2; exit 2"}
_THREAD_CONFIG = {
    "bypass_hook_trust": True,
    "features.hooks": True,
    "hooks.UserPromptSubmit": [{"hooks": [_HOOK]}],
    "memories.min_rollout_idle_hours": 1,
}
_AGE_THREADS = """UPDATE threads SET source = 'cli', updated_at = updated_at - 7200,
    updated_at_ms = updated_at_ms - 7200000 WHERE source = 'exec'"""
# Consolidation rests for hours after a success, and any job for an hour after a failure.
_AGE_JOBS = "UPDATE jobs SET finished_at = finished_at - 86400, retry_at = retry_at - 86400, lease_until = 0"
_JOBS = "SELECT kind, status, last_error FROM jobs WHERE worker_id = ?"
_IDLE_SECONDS = 60


def main(job: dict[str, Any], tell: Callable[..., object]) -> None:
    tell("action", text="turning earlier conversations into memories")
    _execute("state_*.sqlite", _AGE_THREADS)
    _execute("memories_*.sqlite", _AGE_JOBS)
    server = _AppServer(job["argv"])
    server.ask("initialize", clientInfo={"name": "pytest-cle", "version": "1"})
    server.send(method="initialized")
    options = {"model": job["model"], "approvalPolicy": "never", "sandbox": "danger-full-access"}
    thread = server.ask("thread/start", config=_THREAD_CONFIG, **options)["thread"]["id"]
    server.ask("turn/start", threadId=thread, input=[{"type": "text", "text": _WAKE_UP}])
    tell("finished")
    jobs = _wait_for_jobs(server, thread)
    # A job that failed is Codex's own affair, as it is for its users: the provider's faults are seen elsewhere.
    tell("learned", jobs=jobs)
    server.ask("thread/delete", threadId=thread)
    server.close()


def _wait_for_jobs(server: "_AppServer", thread: str) -> list[Any]:
    """Consolidation comes last. Codex skips it, with no record, when a subscription is near its limit."""
    busy_at = time.monotonic()
    while server.process.poll() is None:
        jobs = _execute("memories_*.sqlite", _JOBS, thread)
        if any(status == "running" for _, status, _ in jobs):
            busy_at = time.monotonic()
        elif any("consolidate" in kind for kind, _, _ in jobs) or time.monotonic() - busy_at > _IDLE_SECONDS:
            return jobs
        time.sleep(0.1)
    raise SystemExit("Its app-server ended.")


def _execute(pattern: str, statement: str, *parameters: str) -> list[Any]:
    rows = []
    for file in Path(os.environ["CODEX_HOME"]).glob(pattern):
        with closing(sqlite3.connect(file, timeout=60)) as database, database:
            # A database that Codex has only just created has no tables yet.
            if database.execute("SELECT 1 FROM sqlite_master WHERE name IN ('jobs', 'threads')").fetchone():
                rows += database.execute(statement, parameters).fetchall()
    return rows


class _AppServer:
    def __init__(self, argv: list[str]) -> None:
        self.process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        self._replies: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, **message: object) -> None:
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def ask(self, method: str, **params: object) -> Any:
        self.send(id=method, method=method, params=params)
        reply = self._replies.get()
        if "error" in reply:
            raise SystemExit(f"Its app-server refused {method}: {reply['error']}")
        return reply["result"]

    def close(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(10)

    def _read(self) -> None:
        for line in self.process.stdout or ():
            if "method" not in (message := json.loads(line)):
                self._replies.put(message)
        self._replies.put({"error": "it has ended"})
