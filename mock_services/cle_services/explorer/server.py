"""Serves bundled apps with their sample data."""

import socket
import tempfile
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from cle_services.apps import bundled_app_names, load_app
from cle_services.samples import sample_world


def serve_samples(names: Sequence[str] = (), port: int = 8000) -> None:
    """Serve these apps, or all, on loopback until Ctrl-C. Port 0 picks a free one. The data is then thrown away.

    Raises LookupError for an unknown name, and OSError if the port is taken.
    """
    import uvicorn

    from cle_services.explorer.pages import build_explorer

    names = list(dict.fromkeys(names)) or bundled_app_names()
    apps = [load_app(name) for name in names]
    with (
        # Without the explicit protocol asyncio leaves Nagle's algorithm on, which delays each reply by 40 ms.
        socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener,
        tempfile.TemporaryDirectory(prefix="cle-apps-") as folder,
    ):
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(("127.0.0.1", port))
        listener.listen()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with closing(sample_world(names, Path(folder, "apps.sqlite"))) as world, suppress(KeyboardInterrupt):
            server = uvicorn.Server(uvicorn.Config(build_explorer(world, apps), log_level="warning", ws="none"))
            print(f"Docs: {url}/docs\nMCP: {url}/mcp\nThe author's token: {world.author_token}")
            print(f"export CLE_API_URL={url} CLE_API_TOKEN={world.agent_token}", flush=True)
            server.run([listener])
