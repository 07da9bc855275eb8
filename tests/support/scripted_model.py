"""A model server that follows a script. It speaks Responses, Messages, Chat Completions and embeddings.

    def script(request):
        return Say("done") if request.results else Use("exec_command", {"cmd": "ls"})

    with ScriptedModel(script) as model:
        ...  # point a harness at model.url, with model.key

An exception in the script is answered with a 400, and raised again when the block ends.
"""

import json
import socket
import threading
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import zstandard

WIRES = {
    "/v1/responses": "responses",
    "/v1/responses/compact": "responses",
    "/v1/messages": "messages",
    "/v1/chat/completions": "chat",
    "/v1/embeddings": "embeddings",
}


@dataclass
class Say:
    text: str


@dataclass
class Use:
    name: str
    arguments: dict[str, Any]
    namespace: str | None = None
    """Responses has a field for it. On the other wires the tool is called `namespace__name`."""


@dataclass
class Code:
    """A call of the JavaScript tool that Codex offers in code mode."""

    javascript: str


@dataclass
class Refuse:
    status: int
    body: Any = None
    headers: dict[str, str] | None = None


@dataclass
class Hang:
    """Sends nothing until the server closes."""


@dataclass
class BreakStream:
    """Begins a good reply and drops the connection."""


@dataclass
class Raw:
    """Exactly these bytes, each chunk as soon as the iterable gives it. Not counted in `tokens`."""

    chunks: Iterable[bytes]
    headers: dict[str, str] = field(default_factory=lambda: {"content-type": "text/event-stream"})
    status: int = 200


Answer = Say | Use | Code
Reply = Answer | Refuse | Hang | BreakStream | Raw


@dataclass
class Request:
    wire: str
    path: str
    body: dict[str, Any] = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    """With names in lower case."""

    @property
    def text(self) -> str:
        return _text([self.body.get(key) for key in ("instructions", "system", "input", "messages")])

    @property
    def last_user(self) -> str:
        return next((text for kind, text in reversed(self.history) if kind == "user"), "")

    @property
    def results(self) -> list[str]:
        results: list[str] = []
        for kind, text in self.history:
            results = [*results, text] if kind == "result" else []
        return results

    @property
    def tool_names(self) -> list[str]:
        """Tools in a namespace are listed by their own names."""
        extra = [item.get("tools", []) for item in self._items() if item.get("type") == "additional_tools"]
        return [name for tools in [self.body.get("tools") or [], *extra] for name in _tool_names(tools)]

    def _items(self) -> list[dict[str, Any]]:
        items = self.body.get("messages") or self.body.get("input") or []
        items = items if isinstance(items, list) else [items]
        return [item if isinstance(item, dict) else {"role": "user", "content": item} for item in items]

    @property
    def history(self) -> list[tuple[str, str]]:
        """The user's messages and the tools' results, each after its kind: `user` or `result`."""
        history = []
        for item in self._items():
            content = item.get("content")
            blocks = content if isinstance(content, list) else []
            # On Messages, results come in a user message, often beside the harness's reminders.
            results = [block for block in blocks if isinstance(block, dict) and block.get("type") == "tool_result"]
            if results:
                history += [("result", _text(block)) for block in results]
            elif item.get("role") == "tool" or item.get("type", "").endswith("_output"):
                history.append(("result", _text(item)))
            elif item.get("role") == "user":
                history.append(("user", _text(content)))
        return history


def _text(value: Any) -> str:
    if isinstance(value, dict):
        keys = ("text", "content", "output", "input", "arguments", "tool_calls", "function")
        if value.get("type") == "tool_use":
            return json.dumps(value.get("input"))
        return _text([value.get(key) for key in keys])
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text, value)))
    return value if isinstance(value, str) else ""


def _tool_names(tools: list[dict[str, Any]]) -> list[str]:
    names = []
    for tool in tools:
        own = tool.get("function", tool).get("name") or tool.get("type", "")
        names += _tool_names(tool["tools"]) if "tools" in tool else [own]
    return names


@dataclass
class Counts:
    """Four characters make a token. Every kind is above zero, so that a mix-up shows."""

    fresh: int
    read: int
    written: int
    output: int

    @classmethod
    def of(cls, request: Request, answer: Answer) -> "Counts":
        size = len(request.text) // 4
        return cls(size // 2 + 7, size // 4 + 5, size // 8 + 3, len(repr(answer)) // 4 + 1)

    @property
    def prompt(self) -> int:
        return self.fresh + self.read + self.written

    def openai(self, sent: str, written: str) -> dict[str, Any]:
        return {
            f"{sent}_tokens": self.prompt,
            f"{sent}_tokens_details": {"cached_tokens": self.read, "cache_write_tokens": self.written},
            f"{written}_tokens": self.output,
            f"{written}_tokens_details": {"reasoning_tokens": self.output // 2},
            "total_tokens": self.prompt + self.output,
        }


Rendered = tuple[dict[str, Any], list[dict[str, Any]]]
"""A reply as one body, and as the events of a stream."""


def _responses(request: Request, answer: Answer, counts: Counts, number: int) -> Rendered:
    item: dict[str, Any] = {"id": f"item_{number}", "status": "completed"}
    at = {"item_id": item["id"], "output_index": 0}
    if isinstance(answer, Say):
        part = {"type": "output_text", "text": answer.text, "annotations": []}
        item |= {"type": "message", "role": "assistant", "content": [part]}
        opening = item | {"content": []}
        deltas = [
            {"type": "response.content_part.added", **at, "content_index": 0, "part": part | {"text": ""}},
            {"type": "response.output_text.delta", **at, "content_index": 0, "delta": answer.text, "logprobs": []},
        ]
    elif isinstance(answer, Use):
        arguments = json.dumps(answer.arguments)
        item |= {"type": "function_call", "call_id": f"call_{number}", "name": answer.name, "arguments": arguments}
        item |= {"namespace": answer.namespace} if answer.namespace else {}
        opening = item | {"arguments": ""}
        deltas = [{"type": "response.function_call_arguments.delta", **at, "delta": arguments}]
    else:
        item |= {"type": "custom_tool_call", "call_id": f"call_{number}", "name": "exec", "input": answer.javascript}
        opening, deltas = item | {"input": ""}, []
    begun = {"id": f"resp_{number}", "object": "response", "created_at": int(time.time()), "status": "in_progress"}
    begun |= {"model": request.body.get("model"), "output": [], "usage": None, "error": None}
    begun |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    body = begun | {"status": "completed", "output": [item], "usage": counts.openai("input", "output")}
    if request.path.startswith("/v1/responses/compact"):
        body = {key: body[key] for key in ("id", "created_at", "output", "usage")} | {"object": "response.compaction"}
    events = [
        {"type": "response.created", "response": begun},
        {"type": "response.output_item.added", "output_index": 0, "item": opening},
        *deltas,
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": body},
    ]
    return body, [event | {"sequence_number": index} for index, event in enumerate(events)]


def _messages(request: Request, answer: Answer, counts: Counts, number: int) -> Rendered:
    if isinstance(answer, Say):
        block: dict[str, Any] = {"type": "text", "text": answer.text}
        opening, delta = block | {"text": ""}, {"type": "text_delta", "text": answer.text}
    else:
        name, arguments = _flat_call(answer)
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": arguments}
        opening, delta = block | {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    stop = {"stop_reason": "end_turn" if isinstance(answer, Say) else "tool_use", "stop_sequence": None}
    usage = {"input_tokens": counts.fresh, "output_tokens": 1}
    usage |= {"cache_read_input_tokens": counts.read, "cache_creation_input_tokens": counts.written}
    begun = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": request.body.get("model")}
    begun |= {"content": [], "stop_reason": None, "stop_sequence": None, "usage": usage}
    return begun | stop | {"content": [block], "usage": usage | {"output_tokens": counts.output}}, [
        {"type": "message_start", "message": begun},
        {"type": "content_block_start", "index": 0, "content_block": opening},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": counts.output}},
        {"type": "message_stop"},
    ]


def _chat(request: Request, answer: Answer, counts: Counts, number: int) -> Rendered:
    if isinstance(answer, Say):
        message: dict[str, Any] = {"content": answer.text}
    else:
        name, arguments = _flat_call(answer)
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        message = {"content": None, "tool_calls": [call]}
    reason = "stop" if isinstance(answer, Say) else "tool_calls"
    usage = counts.openai("prompt", "completion")
    head = {"id": f"chatcmpl-{number}", "created": int(time.time()), "model": request.body.get("model")}
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": reason}
    body = head | {"object": "chat.completion", "choices": [choice], "usage": usage}
    head["object"] = "chat.completion.chunk"
    events = [
        head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        for delta, finish in (({"role": "assistant"}, None), (message, None), ({}, reason))
    ]
    if (request.body.get("stream_options") or {}).get("include_usage"):
        events = [event | {"usage": None} for event in events] + [head | {"choices": [], "usage": usage}]
    return body, events


def _embeddings(request: Request, answer: Answer, counts: Counts, number: int) -> Rendered:
    """Whatever the script says. Texts that share words get vectors that are close."""
    data = []
    for index, item in enumerate(request._items()):
        vector = [0.0] * request.body.get("dimensions", 64)
        for word in str(item["content"]).lower().split():
            vector[zlib.crc32(word.encode()) % len(vector)] += 1
        length = sum(value * value for value in vector) ** 0.5 or 1
        data.append({"object": "embedding", "index": index, "embedding": [value / length for value in vector]})
    usage = {"prompt_tokens": counts.prompt, "total_tokens": counts.prompt}
    return {"object": "list", "model": request.body.get("model"), "data": data, "usage": usage}, []


def _flat_call(answer: Use | Code) -> tuple[str, dict[str, Any]]:
    if isinstance(answer, Code):
        raise TypeError("only Responses has code mode")
    return f"{answer.namespace}__{answer.name}" if answer.namespace else answer.name, answer.arguments


RENDERERS = {"responses": _responses, "messages": _messages, "chat": _chat, "embeddings": _embeddings}


def sse(event: dict[str, Any]) -> bytes:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


class ScriptedModel:
    """The script runs on the thread of each connection, and only for requests with the right key."""

    key = "sk-scripted-0123456789abcdef"
    takes_zstd = False

    def __init__(self, script: Callable[[Request], Reply]) -> None:
        self.script = script
        self.requests: list[Request] = []
        self.tokens = 0
        self.open_routes: dict[str, Any] = {}
        """JSON replies by path, which need no key."""
        self.closing = threading.Event()
        self._errors: list[BaseException] = []
        self._lock = threading.Lock()
        self._connections: set[socket.socket] = set()

    def __enter__(self) -> "ScriptedModel":
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        if self._errors:
            raise self._errors[0]

    def _reply_to(self, request: Request) -> Reply:
        with self._lock:
            self.requests.append(request)
            number = len(self.requests)
        try:
            reply = self.script(request)
            if isinstance(reply, Refuse | Hang | Raw):
                return reply
            return self._render(request, reply, number)
        except BaseException as error:
            self._errors.append(error)
            return Refuse(400, {"error": {"message": f"the script raised {error!r}"}})

    def _render(self, request: Request, reply: Answer | BreakStream, number: int) -> Raw:
        answer = Say("This will not arrive.") if isinstance(reply, BreakStream) else reply
        counts = Counts.of(request, answer)
        body, events = RENDERERS[request.wire](request, answer, counts, number)
        if request.body.get("stream"):
            chunks = [*map(sse, events), *([b"data: [DONE]\n\n"] if request.wire == "chat" else [])]
        else:
            data = json.dumps(body).encode()
            chunks = [data[:20], data[20:]]
        kind = {"content-type": "text/event-stream" if request.body.get("stream") else "application/json"}
        if isinstance(reply, BreakStream):
            return Raw(_then_break(chunks[0]), kind)
        with self._lock:
            self.tokens += counts.prompt + (0 if request.wire == "embeddings" else counts.output)
        return Raw(chunks, kind)


def _then_break(chunk: bytes) -> Iterable[bytes]:
    yield chunk
    raise ConnectionAbortedError


class _Server(ThreadingHTTPServer):
    model: ScriptedModel
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        self.server.model._connections.add(self.connection)
        with suppress(OSError):
            super().handle()
        self.server.model._connections.discard(self.connection)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        self.do_POST()

    def do_POST(self) -> None:
        model = self.server.model
        data = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        if model.takes_zstd and headers.get("content-encoding") == "zstd":
            data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
        path = self.path.partition("?")[0]
        offered = headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")
        if path in model.open_routes:
            self._send(_json(200, model.open_routes[path]))
        elif headers.get("upgrade") == "websocket":
            self._send(Refuse(426))
        elif offered != model.key:
            # Like some real servers, it repeats the wrong key.
            self._send(Refuse(401, {"error": {"type": "authentication_error", "message": f"Wrong key: {offered}"}}))
        elif path == "/v1/models":
            self._send(_json(200, {"object": "list", "data": [{"id": "scripted", "object": "model"}]}))
        elif path == "/v1/messages/count_tokens":
            self._send(_json(200, {"input_tokens": len(data) // 4}))
        elif path in WIRES and self.command == "POST":
            self._send(model._reply_to(Request(WIRES[path], self.path, json.loads(data), headers)))
        else:
            self._send(Refuse(404))

    def _send(self, reply: Reply) -> None:
        if isinstance(reply, Refuse):
            usual = {"type": "error", "error": {"type": "scripted_error", "message": f"Scripted {reply.status}"}}
            reply = _json(reply.status, usual if reply.body is None else reply.body, reply.headers)
        if not isinstance(reply, Raw):
            self.server.model.closing.wait()
            raise ConnectionAbortedError
        self.send_response(reply.status)
        for name, value in (reply.headers | {"transfer-encoding": "chunked"}).items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in filter(None, reply.chunks):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")


def _json(status: int, body: Any, headers: dict[str, str] | None = None) -> Raw:
    data = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
    return Raw([data], {"content-type": "application/json", **(headers or {})}, status)
