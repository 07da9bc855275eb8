"""What a provider's error means for the turn."""

import json
import random
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from pytest_cle.gateway.providers import KEY_VARIABLES, URL_VARIABLES

LONGEST_PAUSE = 60.0
FIRST_PAUSE = 1.0
TRY_LATER = "Check that the server is up, then run again."

_NO_CREDIT = re.compile(
    r"insufficient_quota|billing_(error|hard_limit|not_active)|credit balance is too low"
    r"|specified (workspace )?API usage limits",
    re.IGNORECASE,
)
_OVERFLOW = re.compile(
    r"context_(length|window)_exceeded|exceed_context_size|request_too_large|(prompt|input) is too long"
    r"|maximum (context|prompt) length|maximum model length|exceeds? (the )?(available |model's )?context"
    r"|input token count.{0,40}exceeds",
    re.IGNORECASE,
)


class Kind(Enum):
    TRANSIENT = auto()
    """Worth another try."""
    PERMANENT = auto()
    """No later call can do better."""
    OPEN = auto()
    """A fault, unless a later call on the same route and model succeeds."""
    OVERFLOW = auto()
    """The agent's prompt was too long, which is its own doing."""


@dataclass(frozen=True)
class Failure:
    kind: Kind
    cause: str
    fix: str = TRY_LATER


def classify(provider: str, status: int, body: str) -> Failure:
    """Judges an error reply or, with a status of 200, an error inside a reply that began well."""
    codes, message = _parts(body)
    cause = f"{'an error inside the reply' if status == 200 else f'HTTP {status}'}: {message}"
    # Further on, an error may quote the prompt, which can say anything.
    gist = f"{codes} {message[:300]}"
    if status == 402 or _NO_CREDIT.search(gist):
        return Failure(Kind.PERMANENT, cause, "Add credit or raise the quota, then run again.")
    if status in (401, 403):
        return Failure(Kind.PERMANENT, cause, f"Check {KEY_VARIABLES[provider][0]}, and that it may use this model.")
    if status == 429:
        return Failure(Kind.TRANSIENT, cause, "Use fewer workers or raise the limit, then run again.")
    # Local servers report a long prompt with all sorts of statuses, 500 among them.
    if status == 413 or _OVERFLOW.search(gist):
        return Failure(Kind.OVERFLOW, cause)
    if status in (408, 409) or (status >= 500 and status != 501):
        return Failure(Kind.TRANSIENT, cause)
    return Failure(Kind.OPEN, cause, TRY_LATER if status == 200 else check_the_address(provider))


def check_the_address(provider: str) -> str:
    return f"Check the model's name, and that the server (--cle-base-url or {URL_VARIABLES[provider]}) has this API."


def pause_before(retry: int, headers: Mapping[str, str]) -> float:
    """Seconds to wait before a retry, the first being number 0."""
    asked = _retry_after(headers)
    if asked is None:
        # Jitter keeps parallel workers from coming back together.
        asked = FIRST_PAUSE * 2.0 ** min(retry, 10) * random.uniform(0.75, 1)
    return min(max(0.0, asked), LONGEST_PAUSE)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    try:
        return parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
    except (ValueError, OverflowError):
        return None


def _parts(body: str) -> tuple[str, str]:
    """An error's type and code, and its message."""
    try:
        error: Any = json.loads(body)
    except (ValueError, RecursionError):
        error = None
    codes = ""
    if isinstance(error, dict):
        error = error.get("error", error)
    if isinstance(error, dict):
        codes = f"{error.get('type')} {error.get('code')}"
        error = error.get("message")
    return codes, " ".join((error if isinstance(error, str) else body).split()) or "(no message)"
