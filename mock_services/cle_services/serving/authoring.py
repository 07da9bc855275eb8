"""Who is calling, and what only a ladder's author may do."""

import hmac
import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter, ValidationError

from cle_services.kit.dates import Timestamp
from cle_services.kit.errors import Forbidden, Invalid, NotFound, Refusal, describe_problems
from cle_services.kit.fields import Email, require_storable
from cle_services.serving.dispatcher import Dispatcher

AGENT = "you@company.example"
DEFAULT_AUTHOR = "admin@company.example"


@dataclass(frozen=True)
class Tokens:
    """Kept out of the database, so that a snapshot holds no secret."""

    agent: str = field(default_factory=lambda: secrets.token_hex(20))
    author: str = field(default_factory=lambda: secrets.token_hex(20))

    def is_author(self, headers: Mapping[str, str]) -> bool:
        """Refuses a request that has neither token."""
        scheme, _, sent = headers.get("authorization", "").partition(" ")
        for token in (self.agent, self.author):
            if scheme.lower() == "bearer" and hmac.compare_digest(sent.strip().encode(), token.encode()):
                return token == self.author
        raise Refusal(
            "The bearer token is missing or wrong.",
            fix="Send the header Authorization: Bearer <your token>.",
            status=401,
            code="unauthorized",
            headers={"WWW-Authenticate": "Bearer"},
        )


def actor_of(headers: Mapping[str, str], is_author: bool) -> str:
    person = headers.get("x-act-as")
    if person is None:
        return DEFAULT_AUTHOR if is_author else AGENT
    if not is_author:
        raise Forbidden(f"You can act only as {AGENT}.", fix="Leave out the X-Act-As header.")
    return str(_read(Email, person, "X-Act-As", "an address such as name@host.example"))


def time_of(text: object) -> Any:
    return _read(Timestamp, text, "_at", "a time such as 2026-03-02T09:00:00Z")


def set_quirk(dispatcher: Dispatcher, app_name: str, name: str, body: Mapping[str, Any]) -> dict[str, Any]:
    if app_name not in dispatcher.apps:
        raise NotFound(f"There is no app {app_name}.", fix=f"Use one of: {', '.join(dispatcher.apps)}.")
    quirks = dispatcher.apps[app_name].quirks
    if name not in quirks:
        raise NotFound(f"{app_name} has no quirk {name}.", fix=f"Use one of: {', '.join(quirks)}.")
    quirk = quirks[name]
    fix = f'Send {{"value": ...}} with {quirk.summary}; or with null to switch it off.'
    if set(body) != {"value"}:
        raise Invalid("The body must have the one key `value`.", fix=fix)
    if body["value"] is not None:
        require_storable(body)
        try:
            value = quirk.adapter.validate_json(json.dumps(body["value"]), strict=True)
        except ValidationError as error:
            raise Invalid(f"Bad value for {name}. {describe_problems(error)}", fix=fix) from None
        if quirk.verify:
            quirk.verify(value)
    dispatcher.database.remember(quirk.state_name, body["value"])
    return {"app": app_name, "quirk": name, "value": body["value"]}


def _read(kind: Any, value: object, name: str, wanted: str) -> Any:
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError:
        raise Invalid(f"{name} cannot be {value}.", fix=f"Give {wanted}.") from None
