"""A world's ASGI app."""

import importlib
from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

from cle_services.serving.dispatcher import Reply
from cle_services.serving.front_door import FrontDoor, as_http
from cle_services.serving.routing import LARGEST_BODY


def build_asgi(door: FrontDoor) -> ASGIApp:
    # The router only answers lifespan events. FastAPI would add nothing here, and is slower to import than three apps.
    return Router(default=_Endpoint(door), redirect_slashes=False)


@dataclass(frozen=True)
class _Endpoint:
    door: FrontDoor

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        try:
            respond = await self._responder(Request(scope, receive))
        except ClientDisconnect:
            return None
        except Exception:
            respond = _response(self.door.dispatcher.record_fault())
        return await respond(scope, receive, send)

    async def _responder(self, request: Request) -> ASGIApp:
        scope = request.scope
        via = "mcp" if scope["path"] == "/mcp" else "rest"
        target = b"?".join(filter(None, [scope["raw_path"], scope["query_string"]])).decode(errors="replace")
        caller = self.door.admit(request.method, target, request.headers, via)
        if isinstance(caller, Reply):
            return _response(caller)
        if via == "mcp":
            # The SDK takes a second or more to import, and most worlds are never asked for it.
            tools = await run_in_threadpool(importlib.import_module, "cle_services.serving.mcp_tools")
            endpoint: ASGIApp = tools.McpEndpoint(self.door.dispatcher, caller)
            return endpoint
        return _response(self.door.answer(caller, request.method, target, await _capped_body(request)))


async def _capped_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        # An oversized body is read to its end and dropped, so that the client lives to see the refusal.
        if len(body) <= LARGEST_BODY:
            body += chunk
    return bytes(body)


def _response(reply: Reply) -> Response:
    status, headers, body = as_http(reply)
    return Response(body, status, headers)
