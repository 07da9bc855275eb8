"""The line to the host: JSON messages on the standard streams."""

import json
import os
import sys
import threading
from typing import Any


class Host:
    """Takes over stdin and stdout, so that a script's own printing cannot be mistaken for a message."""

    def __init__(self) -> None:
        self._incoming = os.fdopen(os.dup(0), "rb")
        self._outgoing = os.fdopen(os.dup(1), "wb")
        self._asking = threading.Lock()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

    def receive(self) -> Any:
        return json.loads(self._incoming.readline())

    def send(self, kind: str, body: Any) -> None:
        self._outgoing.write(json.dumps({"kind": kind, "body": body}, default=str).encode() + b"\n")
        self._outgoing.flush()

    def ask(self, kind: str, body: Any) -> Any:
        with self._asking:
            self.send(kind, body)
            return self.receive()
