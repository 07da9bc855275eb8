"""Serves an ASGI app on a loopback port, from a thread."""

import socket
import threading
import time
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Endpoint:
    """A server that the agent may reach, at the same address inside its sandbox as outside."""

    port: int
    token: str

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


class Server:
    def __init__(self, app: Any, port: int = 0) -> None:
        import uvicorn

        # Without the explicit protocol asyncio leaves Nagle's algorithm on, which delays each reply by 40 ms.
        listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, bool(port))
        listener.bind(("127.0.0.1", port))
        self.port: int = listener.getsockname()[1]
        config = uvicorn.Config(
            app, log_config=None, access_log=False, ws="none", lifespan="on", timeout_graceful_shutdown=1
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        while not self._server.started:
            if not self._thread.is_alive():
                listener.close()
                raise OSError("a server on loopback did not start")
            time.sleep(0.002)

    def close(self, wait: bool = True) -> None:
        """uvicorn takes about 0.15 s to stop. With no client left, there is no need to wait for it."""
        self._server.should_exit = True
        if wait:
            self._thread.join(10)
