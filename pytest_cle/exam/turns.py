"""One turn of a harness: its sandbox, its clock, its model calls, its transcript, and whose fault a failure is."""

import re
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from pytest_cle.errors import CostLimitReached, Fault
from pytest_cle.exam.hall import WORKSPACE, Hall, Tab
from pytest_cle.exam.visibility import View
from pytest_cle.files import make_folder, write_atomically
from pytest_cle.harnesses.base import AnswerKey, Harness, Turn
from pytest_cle.runs.folder import append_line
from pytest_cle.runs.spending import Spender
from pytest_cle.runs.transcript import Transcript
from pytest_cle.sandboxes import supervise
from pytest_cle.sandboxes.base import Job, Mount, WayOut
from pytest_cle.serving import Endpoint
from pytest_cle.usage import UNKNOWN, Usage

if TYPE_CHECKING:
    from pytest_cle.gateway.meter import Call, Meter

STATE = "/state"
# How TLS, HTTP/1 and HTTP/2 begin.
_WEB_OPENING = re.compile(rb"\x16\x03|[A-Z]+ [/*h]")


@dataclass(frozen=True, kw_only=True)
class Seat:
    """Who takes turns, and where."""

    spender: Spender
    harness: Harness
    ladder: str
    view: View
    workspace: Path
    state: Path
    state_id: str
    conversation: str
    memo: dict[str, str]
    mcp_servers: Mapping[str, Endpoint]
    env: Mapping[str, str] = field(default_factory=dict)
    commands: Path | None = None


class TurnEnd(NamedTuple):
    ended_by: Literal["agent", "time", "context"]
    seconds: float
    usage: Usage


class _Clock:
    """The agent's own time. It leaves out pauses, and what a provider's faults have cost."""

    def __init__(self, lost: Callable[[], float]) -> None:
        self._lost = lost
        self._banked = 0.0
        self._since: float | None = None

    @property
    def running(self) -> bool:
        return self._since is not None

    @property
    def seconds(self) -> float:
        return self._banked + (0 if self._since is None else max(0, self._now() - self._since))

    def start(self) -> None:
        self._banked, self._since = self.seconds, self._now()

    def stop(self) -> None:
        self._banked, self._since = self.seconds, None

    def _now(self) -> float:
        return time.monotonic() - self._lost()


class RunningTurn:
    def __init__(self, hall: Hall, seat: Seat, tab: Tab, records: Path, seconds: float) -> None:
        self._hall, self._seat, self._tab, self._records, self._limit = hall, seat, tab, records, seconds
        self._mounts = [Mount(seat.workspace, WORKSPACE, writable=True), Mount(seat.state, STATE, writable=True)]
        self._meter: Meter | None = None
        self._usage = Usage()
        self._clock = _Clock(lambda: self._meter.waited if self._meter else 0)
        self._stopped_for_time = False
        self._out_of_money = False
        self._handed_back = False
        self._programs: list[Job] = []
        self._went_out_by_web = False

    def take(self, message: str, answer_key: AnswerKey | None = None) -> TurnEnd:
        hall = self._hall
        if not hall.ledger.may_spend():
            raise CostLimitReached
        write_atomically(self._records / "prompt.md", message)
        with ExitStack() as stack:
            self._transcript = stack.enter_context(Transcript(self._records, hall.mask))
            if hall.equipment.info.provider != "none":
                self._meter = stack.enter_context(hall.gateway.turn(self._on_call, hall.ledger.may_spend))
            self._clock.start()
            fault = self._hand_over(message, answer_key)
            seconds = self._clock.seconds
        if self._seat.spender == "agent":
            self._tab.seconds += seconds
        if self._may_have_bypassed_gateway():
            self._charge(UNKNOWN)
        if self._meter:
            self._meter.settle(self._stopped_for_time)
        if self._out_of_money:
            raise CostLimitReached
        if self._stopped_for_time:
            return TurnEnd("time", seconds, self._usage)
        if self._meter and self._meter.overflowed and (fault is None or fault.blame == "harness"):
            return TurnEnd("context", seconds, self._usage)
        if fault:
            raise fault
        return TurnEnd("agent", seconds, self._usage)

    def _hand_over(self, message: str, answer_key: AnswerKey | None) -> Fault | None:
        seat, (workspace, state) = self._seat, map(self._hall.sandbox.locate, self._mounts)
        turn = Turn(
            message=message,
            conversation=seat.conversation,
            memo=seat.memo,
            workspace=workspace,
            state=state,
            python=self._hall.equipment.system.python,
            workspace_on_host=seat.workspace,
            state_on_host=seat.state,
            state_id=seat.state_id,
            gateway=self._meter.endpoint if self._meter else None,
            mcp_servers=seat.mcp_servers,
            run=self._run,
            log=self._transcript.add,
            report_action=lambda action: self._tab.live.act(self._hall.mask(action)),
            report_usage=self._charge,
            stop_clock=self._clock.stop,
            start_clock=self._clock.start,
            must_stop=self._must_stop,
            answer_key=answer_key,
        )
        try:
            seat.harness.take_turn(turn)
        except Fault as fault:
            if fault.blame != "harness":
                self._stopped_for_time = False
            return fault
        except Exception:
            return Fault("harness", traceback.format_exc(limit=-5))
        finally:
            # A program that the harness left running in another thread must end before the work is frozen.
            self._handed_back = True
            while self._programs:
                time.sleep(0.01)
            # The agent may have removed or locked either.
            for mount in self._mounts:
                make_folder(mount.source)
        return None

    def _run(
        self,
        argv: Sequence[str],
        *,
        env: Mapping[str, str] | None = None,
        stdin: str = "",
        on_line: Callable[[str], object] | None = None,
        until: Callable[[], bool] | None = None,
        mounts: Sequence[Mount] = (),
        with_state: bool = True,
    ) -> supervise.Finished:
        hall, seat, mounts = self._hall, self._seat, [*self._mounts[: 1 + with_state], *mounts]
        variables = {**seat.env, **(env or {})}
        if seat.commands:
            mounts.append(Mount(seat.commands, "/cle/bin"))
            variables["PATH"] = ":".join(filter(None, [hall.sandbox.locate(mounts[-1]), variables.get("PATH")]))
        servers = [*seat.mcp_servers.values(), *([self._meter.endpoint] if self._meter else [])]
        job = hall.job(seat.ladder, argv, mounts, env=variables, ports=[at.port for at in servers], view=seat.view)
        job = replace(job, for_agent=seat.spender == "agent")
        if seat.spender == "agent" or hall.equipment.info.reports_usage:
            way_out = WayOut(hall.settings.allow_host, hall.settings.network == "open", self._on_connection)
            job = replace(job, way_out=way_out)

        def read(line: str) -> None:
            self._transcript.add(line)
            if on_line:
                on_line(line)

        def must_stop() -> bool:
            return bool(until and until()) or self._must_stop()

        self._programs.append(job)
        try:
            done = supervise.run(hall.sandbox, job, stdin, must_stop, read)
            self._transcript.add_stderr(done.stderr)
        finally:
            self._programs.remove(job)
        return supervise.Finished(done.returncode, hall.mask(done.stdout), hall.mask(done.stderr))

    def _may_have_bypassed_gateway(self) -> bool:
        """A connection that is not to a database or the like could have been a model call."""
        equipment = self._hall.equipment
        if equipment.info.reports_usage or equipment.info.provider == "none":
            return False
        unwatched = not equipment.sandbox.isolated or equipment.settings.network == "open"
        return (unwatched and equipment.info.provider == "any") or self._went_out_by_web

    def _on_connection(self, first_bytes: bytes) -> None:
        self._went_out_by_web |= bool(_WEB_OPENING.match(first_bytes))

    def _must_stop(self) -> bool:
        if self._handed_back:
            return True
        self._tab.tick()
        self._out_of_money |= self._hall.equipment.info.reports_usage and not self._hall.ledger.may_spend()
        if self._out_of_money or (self._meter and self._meter.doomed):
            return True
        self._stopped_for_time |= self._clock.running and self._clock.seconds >= self._limit
        return self._stopped_for_time

    def _on_call(self, call: "Call") -> None:
        self._charge(call.usage)
        entry = call.model_dump() | {"request": self._hall.mask(call.request)}
        append_line(self._records / "calls.jsonl", entry)

    def _charge(self, usage: Usage) -> None:
        self._usage += usage
        self._tab.charge(self._seat.spender, usage)
