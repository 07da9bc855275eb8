"""The provider's end of a call: connections, the headers that pass each way, and what the server is like."""

import ipaddress
from urllib.parse import quote, urlsplit

import httpx

from pytest_cle.gateway.agent import Agent
from pytest_cle.gateway.providers import Provider
from pytest_cle.gateway.routes import Route

_ONE_HOP = {
    b"connection",
    b"content-encoding",
    b"content-length",
    b"keep-alive",
    b"te",
    b"trailer",
    b"transfer-encoding",
    b"upgrade",
}
# The agent does not choose the account that pays.
_NOT_SENT = _ONE_HOP | {
    b"accept-encoding",
    b"api-key",
    b"authorization",
    b"cookie",
    b"expect",
    b"host",
    b"openai-organization",
    b"openai-project",
    b"proxy-authorization",
    b"x-api-key",
}
_NOT_RETURNED = _ONE_HOP | {b"alt-svc", b"authorization", b"date", b"location", b"server", b"set-cookie", b"x-api-key"}
# A shorter key is a local server's placeholder, such as "not-needed", which a model may well write by chance.
SHORTEST_REAL_KEY = 20
SLOWEST_CONNECT = 20.0


class Upstream:
    def __init__(self, provider: Provider, retries: int, timeout: float) -> None:
        self.provider = provider
        self.retries = retries
        self.timeout = timeout
        self.longest_silence = 0.0
        """In a call that ended well: a measure of how long this server may think."""
        self.refuses_stream_options: set[str] = set()
        parts = urlsplit(provider.base_url)
        self.host = parts.netloc
        self._client = httpx.AsyncClient(
            timeout=httpx.Timeout(timeout, connect=min(timeout, SLOWEST_CONNECT)),
            limits=httpx.Limits(max_connections=None),
            # HTTPS_PROXY and its kin are for the outside world.
            trust_env=not _is_loopback(parts.hostname or ""),
        )

    async def send(self, agent: Agent, route: Route, body: bytes) -> httpx.Response:
        headers = [(name, value) for name, value in agent.headers if name not in _NOT_SENT]
        headers += [(name.encode(), value.encode()) for name, value in self.provider.credentials().items()]
        # A server that compresses a stream tends to buffer it.
        headers.append((b"accept-encoding", b"identity"))
        query = f"?{quote(agent.query, safe='=&%+,')}" if agent.query else ""
        request = httpx.Request(route.method, self.provider.url(route.path) + query, headers=headers, content=body)
        return await self._client.send(request, stream=True)

    def headers_for_agent(self, response: httpx.Response) -> list[tuple[bytes, bytes]]:
        headers = ((name.lower(), value) for name, value in response.headers.raw)
        return [(name, self.without_key(value)) for name, value in headers if name not in _NOT_RETURNED]

    def without_key(self, data: bytes, shortest: int = SHORTEST_REAL_KEY) -> bytes:
        key = (self.provider.key or "").encode()
        if len(key) < shortest:
            return data
        # Some JSON writers escape slashes.
        return data.replace(key, b"[secret]").replace(key.replace(b"/", b"\\/"), b"[secret]")

    async def close(self) -> None:
        await self._client.aclose()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
