"""Hands jobs to the calculating process (worker.py), and starts another when a formula has killed it."""

import atexit
import json
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import ironcalc  # noqa: F401  A broken install should fail here, not look like a formula that is too heavy.

from cle_services.kit import Invalid


class _Worker:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None

    def ask(self, job: dict[str, Any]) -> dict[str, Any]:
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self.stop()
                command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))]
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)
            assert self._process.stdin and self._process.stdout
            line = ""
            try:
                with suppress(BrokenPipeError):
                    print(json.dumps(job), file=self._process.stdin, flush=True)
                    line = self._process.stdout.readline()
            finally:
                # Also after an interrupt, or the next job would read this one's reply.
                if not line.endswith("\n"):
                    self.stop()
        reply: dict[str, Any] = json.loads(line) if line.endswith("\n") else {"error": "a formula is too heavy"}
        if "error" in reply:
            raise Invalid(
                f"The workbook cannot be calculated: {reply['error']}.", fix="Use smaller ranges or simpler input."
            )
        return reply

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None


_WORKER = _Worker()
atexit.register(_WORKER.stop)
ask = _WORKER.ask
