"""The `batch` operation that every app has."""

from typing import Annotated, Any

from pydantic import Field

from cle_services.kit.call import Call
from cle_services.kit.errors import Invalid, Refusal, did_you_mean
from cle_services.kit.perform import perform
from cle_services.kit.records import Shape
from cle_services.kit.request_log import LogEntry


class BatchedCall(Shape):
    operation: str = Field(description="The name of an operation of this app.")
    arguments: dict[str, Any] = Field(default={}, description="Its path, query and body fields in one flat object.")


class BatchResults(Shape):
    results: list[Any]


def batch(call: Call, calls: Annotated[list[BatchedCall], Field(min_length=1, max_length=100)]) -> BatchResults:
    """Make up to 100 calls to this app in order. If one is refused, none takes effect."""
    offered = {name: operation for name, operation in call.app.operations.items() if name != "batch"}
    results = []
    for index, step in enumerate(calls):
        name = step.operation.removeprefix(f"{call.app.name}.")
        try:
            if name not in offered:
                raise Invalid(
                    f"{step.operation} cannot be called here.",
                    fix=f"{did_you_mean(name, offered)}Name an operation of {call.app.name} other than batch.",
                )
            results.append(perform(call, offered[name], step.arguments))
        except Refusal as refusal:
            refusal.message = f"calls[{index}] was refused, so nothing was changed. {refusal.message}"
            raise
        entry = LogEntry.of(offered[name], step.arguments)
        entry.write(call.database, call.now, call.actor, call.is_author, call.via, 200)
    return BatchResults(results=results)
