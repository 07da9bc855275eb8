"""The gateway's server, and the turns during which it answers."""

import asyncio
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pytest_cle.gateway.agent import Agent, Message, Receive, Refused, Send
from pytest_cle.gateway.failures import Failure, Kind
from pytest_cle.gateway.meter import Call, Meter, Outcome
from pytest_cle.gateway.providers import Provider, how_to_configure
from pytest_cle.gateway.relay import Relay
from pytest_cle.gateway.routes import ROUTES, Route, find_route
from pytest_cle.gateway.upstream import Upstream
from pytest_cle.serving import Endpoint, Server
from pytest_cle.text import mask

__all__ = ["Call", "Gateway", "Meter"]


@dataclass
class _Turn:
    meter: Meter
    over: asyncio.Future[None]
    calls: set[asyncio.Task[None]] = field(default_factory=set)


class Gateway:
    def __init__(self, providers: Iterable[Provider], retries: int = 4, timeout: float = 300.0) -> None:
        self._app = _App([Upstream(provider, retries, timeout) for provider in providers])
        self._server = Server(self._app)
        self._closed = False

    @contextmanager
    def turn(self, on_call: Callable[[Call], None], may_spend: Callable[[], bool]) -> Iterator[Meter]:
        """Both functions run on the gateway's thread. If one raises, the turn is doomed and `settle` raises that."""
        token = f"cle-{secrets.token_hex(20)}"
        meter = Meter(Endpoint(self._server.port, token), on_call, may_spend)
        self._app.turns[token] = _Turn(meter, self._app.loop.create_future())
        try:
            yield meter
        finally:
            self._end([token])

    def close(self) -> None:
        self._end(list(self._app.turns))
        self._closed = True
        self._server.close()

    def _end(self, tokens: list[str]) -> None:
        if not self._closed:
            asyncio.run_coroutine_threadsafe(self._app.end(tokens), self._app.loop).result()


class _App:
    loop: asyncio.AbstractEventLoop

    def __init__(self, upstreams: list[Upstream]) -> None:
        self.turns: dict[str, _Turn] = {}
        self._upstreams = {upstream.provider.name: upstream for upstream in upstreams}
        self._keys = [upstream.provider.key for upstream in upstreams if upstream.provider.key]

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
            return
        agent = Agent(scope, receive, send)
        try:
            await self._answer(agent)
        except Refused as refusal:
            await agent.refuse(refusal.status, str(refusal))
        await agent.drop()

    async def end(self, tokens: list[str]) -> None:
        turns = [self.turns.pop(token) for token in tokens if token in self.turns]
        for turn in turns:
            turn.over.set_result(None)
        await asyncio.gather(*(call for turn in turns for call in turn.calls), return_exceptions=True)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        self.loop = asyncio.get_running_loop()
        await send({"type": "lifespan.startup.complete"})
        await receive()
        for upstream in self._upstreams.values():
            await upstream.close()
        await send({"type": "lifespan.shutdown.complete"})

    async def _answer(self, agent: Agent) -> None:
        route = find_route(agent.method, agent.path)
        if route is None:
            raise Refused(404, f"Only these are passed on: {', '.join(f'{r.method} {r.path}' for r in ROUTES)}.")
        self._turn_of(agent)
        body = await agent.body()
        # Again, because the turn may have ended while the body arrived.
        turn = self._turn_of(agent)
        call = asyncio.create_task(self._relay(agent, route, body, turn))
        turn.calls.add(call)
        call.add_done_callback(turn.calls.discard)
        await call

    def _turn_of(self, agent: Agent) -> _Turn:
        for token in agent.tokens():
            if turn := self.turns.get(token):
                return turn
        raise Refused(401, "The key is not this turn's. Each turn has a new one, in the agent's environment.")

    async def _relay(self, agent: Agent, route: Route, body: bytes, turn: _Turn) -> None:
        meter = turn.meter
        try:
            if reason := meter.refusal():
                # Of all statuses, 400 is the one that no harness retries.
                raise Refused(400, reason)
            hidden = [*self._keys, meter.endpoint.token]
            await Relay(agent, route, body, self._upstream_for(route, meter), meter, hidden).run(turn.over)
        except Refused:
            raise
        except Exception as error:
            # A call that went unrecorded, as on a full disk, must not leave a turn that looks sound.
            meter.doom(error)
            if not agent.reply_begun:
                raise Refused(400, f"This turn has been stopped. {mask(str(error), self._keys)}") from error

    def _upstream_for(self, route: Route, meter: Meter) -> Upstream:
        if upstream := self._upstreams.get(route.provider):
            return upstream
        cause = f"The agent called {route.path}, but the run has no key for {route.provider}"
        failure = Failure(Kind.OPEN, cause, how_to_configure(route.provider))
        if route.wire:
            meter.note(Outcome(meter.next_number(), (route.path, ""), failure))
        raise Refused(404, f"{cause}. {failure.fix}")
