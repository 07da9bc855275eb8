"""Small conversions for text that people read."""

import re
from collections.abc import Iterable
from pathlib import Path

_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
SHORTEST_SECRET = 8
GENERATOR = "pytest-cle"
"""Reports name their generator near their start, which is how an old one is recognised and hidden from agents."""


def printable(text: str, limit: int) -> str:
    """Safe for a terminal and for XML, and cut in the middle if it is longer than the limit."""
    if len(text) > limit:
        text = f"{text[: limit // 2]} [... {len(text) - limit} characters cut ...] {text[-(limit // 2) :]}"
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def mask(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, "[secret]")
    return text


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f}s"
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes}m{seconds:02}s" if minutes < 60 else f"{minutes // 60}h{minutes % 60:02}m"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}" if share in (0, 1) else f"{share:.1%}"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def thousands(number: int | None) -> str:
    return "unknown" if number is None else f"{number:,}"


def dollars(amount: float | None) -> str:
    return "unknown" if amount is None else f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


def short_path(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
