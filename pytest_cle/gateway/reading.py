"""Reads a provider's reply for its model, its usage, its errors and whether it is whole."""

import json
from typing import Any

from pytest_cle.gateway.routes import Wire
from pytest_cle.usage import UNKNOWN, Usage, priced

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed", "message_stop")


def json_object(data: bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(data.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


class Reading:
    def __init__(self, wire: Wire, model: str) -> None:
        self.model = model
        """The one asked for, until the provider names the one that it used."""
        self.error: str | None = None
        self.whole = False
        """The model's answer has all arrived."""
        self.ended = False
        """Nothing more is to come. A chat stream gives its usage between the two."""
        self._wire = wire
        self._counts: dict[str, Any] = {}
        self._counts_final = False
        self._updates = 0

    def take_body(self, body: dict[str, Any]) -> None:
        self._take(body)
        self.whole = self.ended = self._counts_final = True

    def take_event(self, event: dict[str, Any]) -> None:
        kind = event.get("type")
        if kind == "error":
            self.error = json.dumps(event)
        elif self._wire == "responses":
            self._take(_part(event, "response") or event)
            if kind == "response.failed":
                self.error = self.error or "the response failed"
        elif self._wire == "messages":
            self._take(_part(event, "message") or event)
        else:
            self._take(event)
            choices = event.get("choices")
            if isinstance(choices, list):
                self.whole |= any(isinstance(choice, dict) and choice.get("finish_reason") for choice in choices)
            self._counts_final |= self.whole and bool(_part(event, "usage"))
        if kind in _LAST_EVENTS:
            self._end()

    def take_done(self) -> None:
        """Some proxies send [DONE] on the other wires too, even after half an answer."""
        if self._wire == "chat":
            self._end()

    def usage(self) -> Usage:
        counted = _anthropic(self.model, self._counts) if self._wire == "messages" else self._openai()
        # No prompt is empty, so zeros are a server's placeholder.
        if not counted.known_tokens:
            return Usage(calls=1) + UNKNOWN
        return counted if self._counts_final else counted + UNKNOWN

    def _end(self) -> None:
        self.whole = self.ended = True
        # The first usage of a Messages stream has only a placeholder for the output.
        self._counts_final |= self._wire != "messages" or self._updates > 1

    def _take(self, holder: dict[str, Any]) -> None:
        if isinstance(model := holder.get("model"), str) and model:
            self.model = model
        if holder.get("error"):
            self.error = json.dumps({"error": holder["error"]})
        if (_part(holder, "delta") or holder).get("stop_reason") == "model_context_window_exceeded":
            self.error = "the answer stopped with model_context_window_exceeded"
        self._updates += bool(_part(holder, "usage"))
        # Counts are running totals: a later one replaces an earlier one.
        self._counts |= {name: value for name, value in _part(holder, "usage").items() if value is not None}

    def _openai(self) -> Usage:
        counts = self._counts
        sent, written = ("input", "output") if self._wire == "responses" else ("prompt", "completion")
        prompt, output = _number(counts, f"{sent}_tokens"), _number(counts, f"{written}_tokens")
        details = _part(counts, f"{sent}_tokens_details")
        if prompt is None:
            return Usage()
        read = min(_number(details, "cached_tokens") or 0, prompt)
        write = min(_number(details, "cache_write_tokens") or 0, prompt - read)
        # Some servers leave reasoning out of the output, though not out of the total.
        beyond_prompt = (_number(counts, "total_tokens") or 0) - prompt
        usage = priced(
            self.model,
            input=prompt - read - write,
            cache_read=read,
            cache_write=write,
            output=max(output or 0, beyond_prompt),
        )
        return usage if output is not None or self._wire == "embeddings" else usage + UNKNOWN


def _anthropic(model: str, counts: dict[str, Any]) -> Usage:
    sent, output = _number(counts, "input_tokens"), _number(counts, "output_tokens")
    usage = priced(
        model,
        input=sent or 0,
        cache_read=_number(counts, "cache_read_input_tokens") or 0,
        cache_write=_number(counts, "cache_creation_input_tokens") or 0,
        output=output or 0,
    )
    iterations = counts.get("iterations")
    for step in iterations if isinstance(iterations, list) else []:
        # The reply's own figures cover only the steps that wrote it, and not a compaction or an advisor.
        if isinstance(step, dict) and step.get("type") in ("compaction", "advisor_message"):
            usage += _anthropic(str(step.get("model") or model), step).model_copy(update={"calls": 0})
    return usage + UNKNOWN if sent is None or output is None else usage


def _part(holder: dict[str, Any], name: str) -> dict[str, Any]:
    value = holder.get(name)
    return value if isinstance(value, dict) else {}


def _number(holder: dict[str, Any], name: str) -> int | None:
    value = holder.get(name)
    return value if type(value) is int and value >= 0 else None
