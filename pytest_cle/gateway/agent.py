"""The agent's end of one call: its request, and the connection on which it waits for the reply."""

import gzip
import io
import json
import zlib
from collections.abc import Awaitable, Callable, Iterable, MutableMapping
from typing import Any

import zstandard

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Headers = Iterable[tuple[bytes, bytes]]

LARGEST_BODY = 64 * 2**20


class Refused(Exception):
    """The gateway answers this request itself."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Agent:
    def __init__(self, scope: Message, receive: Receive, send: Send) -> None:
        self.method: str = scope["method"]
        self.path: str = scope["path"]
        self.query: bytes = scope["query_string"]
        self.headers: list[tuple[bytes, bytes]] = scope["headers"]
        self.reply_begun = False
        self._receive = receive
        self._send = send
        self._answered = False

    def header(self, name: bytes) -> str:
        return next((value.decode("latin-1").strip() for key, value in self.headers if key == name), "")

    def tokens(self) -> list[str]:
        return [self.header(b"authorization").partition(" ")[2].strip(), self.header(b"x-api-key")]

    async def body(self) -> bytes:
        """Decompressed, since not every server takes a compressed request."""
        body = bytearray()
        more = True
        while more:
            message = await self._receive()
            if message["type"] == "http.disconnect":
                raise Refused(400, "The request was cut off.")
            body += message["body"]
            more = message.get("more_body", False)
            _check_size(body)
        decompressed = _decompress(bytes(body), self.header(b"content-encoding").lower())
        _check_size(decompressed)
        return decompressed

    async def gone(self) -> None:
        """Returns when the agent has hung up, or has had its whole reply."""
        while (await self._receive())["type"] != "http.disconnect":
            pass

    async def start(self, status: int, headers: Headers) -> None:
        self.reply_begun = True
        await self._send({"type": "http.response.start", "status": status, "headers": list(headers)})

    async def write(self, data: bytes, last: bool = False) -> None:
        if data or last:
            await self._send({"type": "http.response.body", "body": data, "more_body": not last})
            self._answered = last

    async def reply(self, status: int, headers: Headers, body: bytes) -> None:
        await self.start(status, [*headers, (b"content-length", b"%d" % len(body))])
        await self.write(body, last=True)

    async def refuse(self, status: int, message: str) -> None:
        # Both providers' SDKs understand this shape, and the header that stops their own retries.
        error = {"type": "error", "error": {"type": "gateway_error", "message": f"pytest-cle gateway: {message}"}}
        headers = [(b"content-type", b"application/json"), (b"x-should-retry", b"false")]
        await self.reply(status, headers, json.dumps(error).encode())

    async def drop(self) -> None:
        """Breaks off a reply that is not whole. After a tidy end, SDKs would take half an answer for all of it."""
        if self._answered:
            return
        # ASGI has no message for this. Just returning has the same effect, but uvicorn then logs an error.
        transport = getattr(getattr(self._send, "__self__", None), "transport", None)
        if transport is not None:
            # Closing would wait for an agent that has stopped reading.
            transport.abort()
            await self.gone()


def _check_size(body: bytes | bytearray) -> None:
    if len(body) > LARGEST_BODY:
        raise Refused(413, f"The request is larger than {LARGEST_BODY // 2**20} MB.")


def _decompress(body: bytes, encoding: str) -> bytes:
    enough = LARGEST_BODY + 1
    try:
        if encoding in ("", "identity"):
            return body
        if encoding == "gzip":
            return gzip.GzipFile(fileobj=io.BytesIO(body)).read(enough)
        if encoding == "deflate":
            return zlib.decompressobj().decompress(body, enough)
        if encoding == "zstd":
            return zstandard.ZstdDecompressor().stream_reader(body, read_across_frames=True).read(enough)
    except (OSError, EOFError, zlib.error, zstandard.ZstdError) as error:
        raise Refused(400, f"The body is not valid {encoding}: {error}.") from error
    raise Refused(415, f"Content-Encoding {encoding} is not known. Use gzip, deflate, zstd or none.")
