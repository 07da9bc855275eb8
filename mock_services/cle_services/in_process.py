"""The REST API with no server, for an agent that runs in the test's own process."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from cle_services.world import World

if TYPE_CHECKING:
    import httpx

# The domain .invalid never resolves, so a call that misses the mount reaches nobody.
BASE_URL = "http://apps.invalid"


def httpx_options(world: World) -> dict[str, Any]:
    """`httpx.Client(**httpx_options(world))` calls the apps as the agent, and so does an AsyncClient."""
    import httpx

    def handle(request: httpx.Request) -> httpx.Response:
        status, headers, body = world.respond(
            request.method, request.url.raw_path.decode(), request.headers, request.content
        )
        return httpx.Response(status, headers=headers, content=body)

    return {
        "transport": httpx.MockTransport(handle),
        "base_url": BASE_URL,
        "headers": {"Authorization": f"Bearer {world.agent_token}"},
    }


@contextmanager
def mount_for_requests(world: World) -> Iterator[str]:
    """While open, `requests` reaches the apps at the URL that this yields. Calls to other URLs go out as usual."""
    import responses

    def handle(request: Any) -> tuple[int, dict[str, str], bytes]:
        return world.respond(request.method, request.path_url, request.headers, _as_bytes(request.body))

    with responses.RequestsMock(assert_all_requests_are_fired=False) as mock:
        for method in ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"):
            mock.add_callback(method, re.compile(re.escape(f"{BASE_URL}/")), handle, content_type=None)
        mock.add_passthru("")
        yield BASE_URL


def _as_bytes(body: Any) -> bytes:
    """`requests` leaves a body as it was given: bytes, text, an open file or a generator."""
    if isinstance(body, bytes | None):
        return body or b""
    return body.encode() if isinstance(body, str) else b"".join(map(_as_bytes, body))
