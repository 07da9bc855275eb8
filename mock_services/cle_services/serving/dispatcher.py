"""What every way in has in common: one transaction a call, one log row, one shape of error."""

import hashlib
import json
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from cle_services.kit.app import App
from cle_services.kit.call import Call
from cle_services.kit.database import Database
from cle_services.kit.errors import Conflict, Refusal
from cle_services.kit.fields import require_storable
from cle_services.kit.generic_quirks import enforce_rate_limit, enforce_required_header
from cle_services.kit.operation import Operation
from cle_services.kit.perform import perform
from cle_services.kit.request_log import LogEntry

CLOCK = "clock"


@dataclass(frozen=True)
class Caller:
    actor: str
    is_author: bool
    via: str
    # Names are in lower case.
    headers: Mapping[str, str]
    # An author may date a call otherwise than by the world's clock.
    time: datetime | None = None


@dataclass(frozen=True)
class Reply:
    status: int
    body: Any
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Dispatcher:
    apps: Mapping[str, App]
    database: Database
    faults: list[str] = field(default_factory=list)

    def now(self) -> datetime:
        return datetime.fromisoformat(self.database.recall(CLOCK))

    def call(self, caller: Caller, operation: Operation, arguments: Mapping[str, Any]) -> Reply:
        def work() -> Any:
            app, now = self.apps[operation.app_name], caller.time or self.now()
            call = Call(app, self.database, caller.actor, now, caller.is_author, caller.via)
            # Outside the inner transaction, since a refused call counts towards the limit too.
            enforce_rate_limit(call)
            enforce_required_header(call, operation, caller.headers)
            with self.database.transaction():
                key = caller.headers.get("idempotency-key")
                if key and operation.writes:
                    return _perform_once(call, operation, arguments, key)
                return perform(call, operation, arguments)

        return self.answer(caller, LogEntry.of(operation, arguments), work)

    def refuse(self, caller: Caller, entry: LogEntry, refusal: Refusal) -> Reply:
        def work() -> None:
            raise refusal

        return self.answer(caller, entry, work)

    def answer(self, caller: Caller, entry: LogEntry, work: Callable[[], Any]) -> Reply:
        with self.database.transaction():
            try:
                reply = Reply(200, work())
            except Refusal as refusal:
                reply = Reply(refusal.status, refusal.body(), refusal.headers)
            except Exception:
                reply = self.record_fault()
            now = caller.time or self.now()
            entry.write(self.database, now, caller.actor, caller.is_author, caller.via, reply.status)
        return reply

    def record_fault(self) -> Reply:
        """Keep the traceback of the exception being handled, and tell the caller nothing of it."""
        self.faults.append(traceback.format_exc())
        fault = Refusal("The app failed. Nothing was changed.", fix="The fault is not in your call.", code="app_fault")
        return Reply(500, fault.body())


def _perform_once(call: Call, operation: Operation, arguments: Mapping[str, Any], key: str) -> Any:
    require_storable({"Idempotency-Key": key, **arguments})
    name = f"idempotency/{call.app.name}/{call.actor}/{key}"
    request = hashlib.sha256(json.dumps([operation.name, arguments], sort_keys=True).encode()).hexdigest()
    earlier = call.database.recall(name)
    if earlier is None:
        earlier = {"request": request, "result": perform(call, operation, arguments)}
        call.database.remember(name, earlier)
    if earlier["request"] != request:
        raise Conflict(
            "This Idempotency-Key was used for a different call.", fix="Use a new key.", code="idempotency_conflict"
        )
    return earlier["result"]
