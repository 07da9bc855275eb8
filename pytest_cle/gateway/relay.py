"""Carries one call from the agent to the provider and back, with retries, and accounts for it once."""

import asyncio
import json
import time
from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import httpx

from pytest_cle.gateway.agent import Agent
from pytest_cle.gateway.events import EventStream
from pytest_cle.gateway.failures import Failure, Kind, check_the_address, classify, pause_before
from pytest_cle.gateway.meter import Call, Meter, Outcome
from pytest_cle.gateway.reading import Reading, json_object
from pytest_cle.gateway.routes import Route
from pytest_cle.gateway.upstream import SHORTEST_REAL_KEY, Upstream
from pytest_cle.text import SHORTEST_SECRET, count, duration, mask, printable
from pytest_cle.usage import UNKNOWN, Usage

GRACE = 2.0
"""How long a call that nobody waits for may still run, so that its usage becomes known."""
NEVER_A_HANG, ALWAYS_A_HANG = 1.0, 120.0
RECORDED_REQUEST, RECORDED_ERROR, RECORDED_NAME = 64_000, 1_000, 200


@dataclass(frozen=True)
class Setback:
    """A try that failed before anything was sent on, with the provider's reply if it gave one."""

    failure: Failure
    response: httpx.Response | None = None
    body: bytes = b""


class Relay:
    def __init__(self, agent: Agent, route: Route, body: bytes, upstream: Upstream, meter: Meter, secrets: list[str]):
        self._agent, self._route, self._body = agent, route, body
        self._upstream, self._meter, self._secrets = upstream, meter, secrets
        self._request = json_object(body) or {}
        self._model = str(self._request.get("model") or "")
        self._number = meter.next_number()
        self._time = datetime.now(UTC)
        self._started = self._try_started = self._last_heard = time.monotonic()
        self._longest_silence = 0.0
        self._status: int | None = None
        self._retries = 0
        self._spent = Usage()
        """By earlier tries."""
        self._reading: Reading | None = None
        """Of the present try, while the provider may be charging for it."""
        self._pausing_after: Failure | None = None
        self._abandoned = False
        self._accounted = False

    async def run(self, turn_over: asyncio.Future[None]) -> None:
        work = asyncio.create_task(self._work())
        gone = asyncio.create_task(self._agent.gone())
        try:
            await asyncio.wait([work, gone, turn_over], return_when=asyncio.FIRST_COMPLETED)
            if not work.done():
                await self._wind_up(work, agent_left=gone.done())
            if not work.cancelled():
                work.result()
        finally:
            work.cancel()
            gone.cancel()

    async def _wind_up(self, work: asyncio.Task[None], agent_left: bool) -> None:
        # The provider is judged as things stand now. What goes wrong later did the agent no harm.
        if self._reading and self._reading.error:
            self._account(self._error_in(self._reading))
        elif trouble := self._pausing_after or self._hang():
            # An agent that hung up had been waiting. One that ended its turn in time had not.
            self._account(trouble, only_if_timed_out=not agent_left)
        self._abandoned = True
        if not self._accounted or (self._reading and self._reading.ended):
            await asyncio.wait([work], timeout=GRACE)
        # The HTTP library can swallow a cancellation that meets one of its own.
        while work.cancel():
            await asyncio.wait([work], timeout=0.1)
        if self._reading and self._reading.whole:
            self._account(self._error_in(self._reading))
        self._record("cut off: the agent no longer waited for it")

    def _hang(self) -> Failure | None:
        """Models think in silence, so a silence is weighed against the turn and against this server's habits."""
        now = time.monotonic()
        usual = max(NEVER_A_HANG, (now - self._meter.started) / 4, 2 * self._upstream.longest_silence)
        silence = now - self._last_heard
        if silence < min(usual, ALWAYS_A_HANG):
            return None
        return Failure(Kind.OPEN, f"it was hanging, and had sent nothing for {duration(silence)}")

    async def _work(self) -> None:
        retries = self._upstream.retries if self._route.wire else 0
        while True:
            setback = await self._try_with_usage()
            if setback is None:
                return
            failure = setback.failure
            if failure.kind is not Kind.TRANSIENT or self._abandoned or self._meter.doomed:
                break
            if self._retries == retries:
                cause = f"gave up after {count(self._retries + 1, 'attempt')}: {failure.cause}"
                failure = Failure(Kind.PERMANENT, cause, failure.fix)
                break
            self._pausing_after = failure
            with self._meter.delayed(since=self._try_started):
                await asyncio.sleep(pause_before(self._retries, setback.response.headers if setback.response else {}))
            self._pausing_after = None
            self._retries += 1
        self._account(failure)
        if setback.response is None:
            await self._agent.refuse(502, self._describe(failure.cause))
            return
        headers = self._upstream.headers_for_agent(setback.response)
        if failure.kind is Kind.PERMANENT:
            headers = [header for header in headers if header[0] != b"x-should-retry"] + [(b"x-should-retry", b"false")]
        await self._agent.reply(setback.response.status_code, headers, setback.body)

    async def _try_with_usage(self) -> Setback | None:
        """A chat stream has usage only on request. If the agent did not ask, we do, and keep the answer from it."""
        options = self._request.get("stream_options") or {}
        unasked = self._route.wire == "chat" and isinstance(options, dict) and not options.get("include_usage")
        if not (unasked and self._request.get("stream")) or self._model in self._upstream.refuses_stream_options:
            return await self._try(self._body)
        asking = self._request | {"stream_options": options | {"include_usage": True}}
        setback = await self._try(json.dumps(asking).encode(), hide_usage=True)
        if setback and setback.failure.kind is Kind.OPEN and self._status in (400, 422):
            setback = await self._try(self._body)
            if setback is None:
                self._upstream.refuses_stream_options.add(self._model)
        return setback

    async def _try(self, body: bytes, hide_usage: bool = False) -> Setback | None:
        self._status = None
        self._try_started = self._last_heard = time.monotonic()
        self._reading = Reading(self._route.wire, self._model) if self._route.wire else None
        try:
            async with aclosing(await self._upstream.send(self._agent, self._route, body)) as response:
                self._status = response.status_code
                self._hear()
                if not response.is_success:
                    self._reading = None
                    return await self._read_refusal(response)
                if self._reading and self._is_stream(response):
                    await self._pass_stream(response, self._reading, hide_usage)
                    return None
                return await self._pass_body(response)
        except httpx.RequestError as error:
            # The model may have been at work, and charged for it, if it had begun to answer or took its time.
            if self._reading and (self._status or isinstance(error, httpx.ReadTimeout)):
                self._spent += UNKNOWN
            self._reading = None
            return Setback(Failure(Kind.TRANSIENT, self._explain(error)))

    def _is_stream(self, response: httpx.Response) -> bool:
        kind = response.headers.get("content-type", "").lower()
        return "event-stream" in kind or (bool(self._request.get("stream")) and not ("json" in kind or "html" in kind))

    async def _read_refusal(self, response: httpx.Response) -> Setback:
        body = self._upstream.without_key(await response.aread(), SHORTEST_SECRET)
        failure = classify(self._route.provider, response.status_code, body.decode(errors="replace"))
        return Setback(failure, response, body)

    async def _pass_body(self, response: httpx.Response) -> Setback | None:
        chunks = []
        async for chunk in response.aiter_bytes():
            self._hear()
            chunks.append(chunk)
        body = b"".join(chunks)
        failure = None
        if self._reading:
            if (document := json_object(body)) is None:
                cause = f"the reply is not JSON: {body.decode(errors='replace')}"
                return Setback(Failure(Kind.OPEN, cause, check_the_address(self._route.provider)))
            self._reading.take_body(document)
            failure = self._error_in(self._reading)
        self._account(failure)
        await self._agent.reply(response.status_code, self._upstream.headers_for_agent(response), self._clean(body))
        return None

    async def _pass_stream(self, response: httpx.Response, reading: Reading, hide_usage: bool) -> None:
        await self._agent.start(response.status_code, self._upstream.headers_for_agent(response))
        stream = EventStream(reading, hide_usage)
        problem = None
        try:
            async for chunk in response.aiter_bytes():
                self._hear()
                lines = stream.feed(chunk)
                if reading.ended:
                    # Before the agent sees the end, so that its next call meets a cost limit that knows of this one.
                    self._account(self._error_in(reading))
                await self._write(lines)
        except httpx.RequestError as error:
            problem = self._explain(error)
        rest = stream.finish()
        failure = self._error_in(reading)
        broken = not (failure or reading.whole)
        if broken:
            failure = Failure(Kind.OPEN, f"the stream broke off: {problem or 'it ended before its last event'}")
        self._account(failure)
        await self._agent.write(self._clean(rest), last=not broken)

    async def _write(self, lines: bytes) -> None:
        # While the agent is slow to read, the silence is not the provider's.
        self._last_heard = float("inf")
        await self._agent.write(self._clean(lines))
        self._last_heard = time.monotonic()

    def _clean(self, data: bytes) -> bytes:
        in_error = self._reading and self._reading.error
        return self._upstream.without_key(data, SHORTEST_SECRET if in_error else SHORTEST_REAL_KEY)

    def _hear(self) -> None:
        now = time.monotonic()
        self._longest_silence = max(self._longest_silence, now - self._last_heard)
        self._last_heard = now

    def _error_in(self, reading: Reading) -> Failure | None:
        return classify(self._route.provider, 200, reading.error) if reading.error else None

    def _explain(self, error: httpx.RequestError) -> str:
        if isinstance(error, httpx.ReadTimeout):
            return f"nothing came for {duration(self._upstream.timeout)}"
        verb = "could not connect" if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout) else "lost the reply"
        return f"{verb} ({str(error) or type(error).__name__})"

    def _account(self, failure: Failure | None, only_if_timed_out: bool = False) -> None:
        if self._accounted:
            return
        if failure and self._abandoned:
            self._record(failure.cause)
            return
        if self._route.wire:
            told = failure and replace(failure, cause=self._describe(failure.cause))
            self._meter.note(Outcome(self._number, (self._route.path, self._model), told, only_if_timed_out))
        if failure is None:
            self._upstream.longest_silence = max(self._upstream.longest_silence, self._longest_silence)
        elif self._reading and self._status and failure.kind is not Kind.OVERFLOW:
            # A reply that failed half way is for the harness to retry, but the time is lost all the same.
            self._meter.lost(since=self._try_started)
        self._record(failure.cause if failure else None)

    def _record(self, error: str | None) -> None:
        if self._accounted:
            return
        self._accounted = True
        call = Call(
            time=self._time,
            route=self._route.path,
            model=self._safe(self._reading.model if self._reading else self._model, RECORDED_NAME),
            status=self._status,
            seconds=time.monotonic() - self._started,
            usage=self._spent + self._reading.usage() if self._reading else self._spent,
            error=error and self._safe(error, RECORDED_ERROR),
            retries=self._retries,
            request=self._safe(self._body.decode(errors="replace"), RECORDED_REQUEST),
        )
        self._meter.record(call)

    def _describe(self, cause: str) -> str:
        model = self._safe(self._model, RECORDED_NAME) or "no model"
        return f"{self._upstream.host} failed {self._route.path} for {model}: {self._safe(cause, RECORDED_ERROR)}"

    def _safe(self, text: str, limit: int) -> str:
        return printable(mask(text, self._secrets), limit)
