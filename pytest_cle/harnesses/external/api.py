"""A desk over HTTP, as `POST /<action>` with JSON arguments, and over MCP at /mcp."""

import json
import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import ValidationError, validate_call
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from pytest_cle.harnesses.external.desk import Desk, Refusal


def desk_api(desk: Desk, token: str) -> ASGIApp:
    actions = {name: _with_plain_errors(getattr(desk, name)) for name in Desk.ACTIONS}
    server = MCPServer("exam", log_level="CRITICAL")
    for action in actions.values():
        server.add_tool(action, structured_output=False)

    async def over_http(request: Request) -> Response:
        action = actions.get(request.path_params["action"])
        if action is None:
            return _reply(404, {"error": f"the actions are {', '.join(actions)}."})
        try:
            arguments = json.loads(await request.body() or "{}")
            return _reply(200, await run_in_threadpool(action, **arguments))
        except (ToolError, ValueError, TypeError) as error:
            return _reply(400, {"error": str(error)})

    server.custom_route("/{action}", ["POST"])(over_http)
    app = server.streamable_http_app(json_response=True, stateless_http=True)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        offered = dict(scope.get("headers", ())).get(b"authorization", b"")
        allowed = scope["type"] == "lifespan" or secrets.compare_digest(offered, f"Bearer {token}".encode())
        await (app if allowed else _reply(401, {"error": "send the ticket's token as the bearer."}))(
            scope, receive, send
        )

    return guarded


def _with_plain_errors(method: Callable[..., Any]) -> Callable[..., Any]:
    validated = validate_call(method)

    @wraps(method)
    def action(**arguments: Any) -> Any:
        try:
            return validated(**arguments)
        except ValidationError as error:
            raise ToolError("; ".join(f"{problem['loc'][0]}: {problem['msg']}" for problem in error.errors())) from None
        except (Refusal, ValueError) as error:
            raise ToolError(str(error)) from None
        except OSError as error:
            raise ToolError(error.strerror) from None

    return action


def _reply(status: int, body: Any) -> Response:
    return Response(json.dumps(body), status, media_type="application/json")
