"""A world's ASGI app."""

import importlib
from dataclasses import dataclass

from fastapi import FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from cle_services.kit.errors import Refusal
from cle_services.kit.request_log import LogEntry
from cle_services.serving.authoring import AGENT, DEFAULT_AUTHOR, Tokens, actor_of
from cle_services.serving.dispatcher import Caller, Dispatcher, Reply
from cle_services.serving.routing import LARGEST_BODY, route


def build_asgi(dispatcher: Dispatcher, tokens: Tokens) -> FastAPI:
    # Each app has an OpenAPI document of its own.
    api = FastAPI(openapi_url=None, redirect_slashes=False)
    api.router.default = _FrontDoor(dispatcher, tokens)
    return api


@dataclass(frozen=True)
class _FrontDoor:
    dispatcher: Dispatcher
    tokens: Tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        try:
            respond = await self._responder(Request(scope, receive))
        except ClientDisconnect:
            return None
        except Refusal as refusal:
            respond = _response(Reply(refusal.status, refusal.body()))
        except Exception:
            respond = _response(self.dispatcher.record_fault())
        return await respond(scope, receive, send)

    async def _responder(self, request: Request) -> ASGIApp:
        headers, scope = dict(request.headers), request.scope
        is_author = self.tokens.is_author(headers)
        via = "mcp" if scope["path"] == "/mcp" else "rest"
        target = b"?".join(filter(None, [scope["raw_path"], scope["query_string"]])).decode(errors="replace")
        try:
            caller = Caller(actor_of(headers, is_author), is_author, via, headers)
        except Refusal as refusal:
            caller = Caller(DEFAULT_AUTHOR if is_author else AGENT, is_author, via, headers)
            return _response(self.dispatcher.refuse(caller, LogEntry(None, request.method, target), refusal))
        if via == "mcp":
            # The SDK takes a second or more to import, and most worlds are never asked for it.
            tools = await run_in_threadpool(importlib.import_module, "cle_services.serving.mcp_tools")
            endpoint: ASGIApp = tools.McpEndpoint(self.dispatcher, caller)
            return endpoint
        return _response(route(self.dispatcher, caller, request.method, target, await _capped_body(request)))


async def _capped_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        # An oversized body is read to its end and dropped, so that the client lives to see the refusal.
        if len(body) <= LARGEST_BODY:
            body += chunk
    return bytes(body)


def _response(reply: Reply) -> JSONResponse:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}.get(reply.status)
    return JSONResponse(reply.body, reply.status, headers)
