"""The account of one agent turn: what it spent, how long it was held up, and whether the provider failed it."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel, ConfigDict

from pytest_cle.errors import CostLimitReached, Fault
from pytest_cle.gateway.failures import Failure, Kind
from pytest_cle.serving import Endpoint
from pytest_cle.usage import Usage


class Call(BaseModel):
    """One request of the agent's, with all the gateway's tries at it."""

    model_config = ConfigDict(frozen=True)

    time: datetime
    route: str
    model: str
    """The one that answered, or else the one asked for."""
    status: int | None
    """Of the provider's last reply, if there was one."""
    seconds: float
    usage: Usage
    error: str | None
    retries: int
    request: str
    """The body, cut in the middle if it is long."""


@dataclass(frozen=True)
class Outcome:
    """What a call says about its route and model."""

    number: int
    """Calls are ordered by their start: one that was already under way cannot be the retry of another."""
    subject: tuple[str, str]
    failure: Failure | None
    only_if_timed_out: bool = False


class Meter:
    def __init__(self, endpoint: Endpoint, on_call: Callable[[Call], None], may_spend: Callable[[], bool]) -> None:
        self.endpoint = endpoint
        self.usage = Usage()
        self.started = time.monotonic()
        self._on_call = on_call
        self._may_spend = may_spend
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._last_words: dict[tuple[str, str], Outcome] = {}
        self._delays: list[tuple[float, float]] = []
        self._doom: Exception | None = None

    @property
    def doomed(self) -> bool:
        return self._doom is not None

    @property
    def overflowed(self) -> bool:
        outcomes = self._outcomes()
        failure = outcomes[-1].failure if outcomes else None
        return failure is not None and failure.kind is Kind.OVERFLOW

    @property
    def waited(self) -> float:
        """Seconds lost to tries that failed and to the pauses after them. Parallel delays count once."""
        now = time.monotonic()
        total = covered = 0.0
        with self._lock:
            delays = sorted(self._delays)
        for start, end in delays:
            start, end = max(start, covered), min(end, now)
            if end > start:
                total, covered = total + end - start, end
        return total

    def settle(self, timed_out: bool) -> None:
        """Raises if the turn's result cannot be laid at the agent's door."""
        if self._doom:
            raise self._doom
        for outcome in reversed(self._outcomes()):
            failure = outcome.failure
            if failure and failure.kind is not Kind.OVERFLOW and (timed_out or not outcome.only_if_timed_out):
                raise _fault(failure)

    # The rest is for the gateway.

    def refusal(self) -> str | None:
        """Why no call may be made now, if so."""
        if not self._doom and not self._may_spend():
            self.doom(CostLimitReached("The run has spent what --cle-max-cost allows."))
        return None if self._doom is None else f"This turn has been stopped. {self._doom}"

    def next_number(self) -> int:
        return next(self._numbers)

    def doom(self, cause: Exception) -> None:
        self._doom = self._doom or cause

    @contextmanager
    def delayed(self, since: float) -> Iterator[None]:
        with self._lock:
            index = len(self._delays)
            self._delays.append((since, float("inf")))
        try:
            yield
        finally:
            with self._lock:
                self._delays[index] = (since, time.monotonic())

    def lost(self, since: float) -> None:
        with self._lock:
            self._delays.append((since, time.monotonic()))

    def record(self, call: Call) -> None:
        self.usage += call.usage
        self._on_call(call)

    def note(self, outcome: Outcome) -> None:
        with self._lock:
            known = self._last_words.get(outcome.subject)
            if known is None or known.number < outcome.number:
                self._last_words[outcome.subject] = outcome
        if outcome.failure and outcome.failure.kind is Kind.PERMANENT:
            self.doom(_fault(outcome.failure))

    def _outcomes(self) -> list[Outcome]:
        with self._lock:
            return sorted(self._last_words.values(), key=lambda outcome: outcome.number)


def _fault(failure: Failure) -> Fault:
    return Fault("provider", f"{failure.cause.rstrip('.')}. {failure.fix}")
