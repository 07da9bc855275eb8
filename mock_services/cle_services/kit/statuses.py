"""The moves that a record's `status` may make."""

from collections.abc import Sequence

from cle_services.kit.errors import Conflict
from cle_services.kit.records import Record
from cle_services.kit.resource import Resource


def verify_moves(resource: Resource) -> None:
    named = {*resource.moves, *(status for following in resource.moves.values() for status in following)}
    column = resource.columns.get("status")
    if unknown := named - set(column.choices if column else ()):
        raise ValueError(f"The Literal field `status` of {resource.name} has no {', '.join(sorted(unknown))}.")


def describe_moves(resource: Resource) -> str:
    moves = [f"{status} to {' or '.join(following)}" for status, following in resource.moves.items() if following]
    return f"Its status moves from {'; '.join(moves)}." if moves else ""


def require_move(resource: Resource, record: Record, status: str) -> None:
    if not resource.moves:
        raise RuntimeError(f"The resource {resource.name} declares no moves.")
    present = vars(record)["status"]
    following = resource.moves.get(present, ())
    if status in following:
        return
    if status == present:
        raise Conflict(f"{_named(resource, record)} is already {status}.", fix="Nothing needs doing.")
    raise Conflict(
        f"{_named(resource, record)} is {present} and cannot become {status}.",
        fix=f"From {present} it can become: {', '.join(following)}." if following else f"{present} is final.",
    )


def require_status(resource: Resource, record: Record, allowed: Sequence[str], action: str) -> None:
    present = vars(record)["status"]
    if present not in allowed:
        raise Conflict(
            f"{_named(resource, record)} is {present}, so you cannot {action}.",
            fix=f"It must be {' or '.join(allowed)} for that.",
        )


def _named(resource: Resource, record: Record) -> str:
    return f"The {resource.noun} {getattr(record, resource.key)}"
