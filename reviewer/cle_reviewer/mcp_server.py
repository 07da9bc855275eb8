"""The review tools over MCP, for a harness that judges."""

import secrets
from typing import Any

import anyio.to_thread
from mcp import types
from mcp.server.lowlevel import Server
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from cle_reviewer.tools import ReviewTools


def mcp_app(tools: ReviewTools, token: str) -> ASGIApp:
    one_at_a_time = anyio.CapacityLimiter(1)

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema)
                for tool in tools.catalogue()
            ]
        )

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        reply = await anyio.to_thread.run_sync(tools.call, params.name, params.arguments, limiter=one_at_a_time)
        content: list[types.ContentBlock] = [types.TextContent(type="text", text=reply.text)]
        if reply.image:
            content.append(types.ImageContent(type="image", data=reply.image.base64, mime_type=reply.image.media_type))
        return types.CallToolResult(content=content)

    server: Server[Any] = Server("review", on_list_tools=list_tools, on_call_tool=call_tool)
    app = server.streamable_http_app(json_response=True, stateless_http=True)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        offered = dict(scope.get("headers", ())).get(b"authorization", b"")
        allowed = scope["type"] == "lifespan" or secrets.compare_digest(offered, f"Bearer {token}".encode())
        await (app if allowed else Response(status_code=401))(scope, receive, send)

    return guarded
