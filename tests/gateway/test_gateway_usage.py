import json
import random

import pytest

from pytest_cle.gateway.events import EventStream
from pytest_cle.gateway.reading import Reading
from pytest_cle.usage import priced
from support.scripted_model import sse

WORDS = ["é", "漢", "\u2028", "\x85", "\n", "data: [DONE]", ', "usage": null', '"usage": {"input_tokens": 1}', "😀"]


def events_of(wire, rng, fresh, read, write, output):
    """With running totals on the way, and text that looks like usage."""
    texts = ["".join(rng.choices(WORDS, k=4)) for _ in range(rng.randrange(5))]
    prompt, cached = fresh + read + write, {"cached_tokens": read, "cache_write_tokens": write}
    if wire == "responses":
        usage = {"input_tokens": prompt, "input_tokens_details": cached, "output_tokens": output}
        usage["output_tokens_details"] = {"reasoning_tokens": output // 2}
        return [
            {"type": "response.created", "response": {"model": "used", "usage": None, "error": None}},
            *({"type": "response.output_text.delta", "delta": text} for text in texts),
            {"type": rng.choice(["response.completed", "response.incomplete"]), "response": {"usage": usage}},
        ]
    if wire == "messages":
        usage = {"input_tokens": fresh, "cache_read_input_tokens": read, "cache_creation_input_tokens": write}
        again = rng.choice([{}, usage, dict.fromkeys(usage)])
        return [
            {"type": "message_start", "message": {"model": "used", "usage": usage | {"output_tokens": 1}}},
            *({"type": "content_block_delta", "delta": {"text": text}} for text in texts),
            *({"type": "message_delta", "usage": again | {"output_tokens": n}} for n in (output // 2, output)),
            {"type": "message_stop"},
        ]
    usage = {"prompt_tokens": prompt, "prompt_tokens_details": cached, "completion_tokens": output}
    so_far = rng.choice([None, usage | {"completion_tokens": 1}])
    return [
        *({"choices": [{"delta": {"content": text}}], "usage": so_far} for text in texts),
        {"model": "used", "choices": [{"finish_reason": "stop"}], "usage": None},
        {"choices": [], "usage": usage},
    ]


def encode(wire, events, rng, newline, indent=None):
    lines = []
    for event in events:
        lines += rng.choice([[], [": ping", ""], ["event: name"]])
        lines += [f"data: {line}" for line in json.dumps(event, ensure_ascii=False, indent=indent).split("\n")] + [""]
    return newline.join([*lines, *(["data: [DONE]", ""] if wire == "chat" else []), ""]).encode()


def pass_in_pieces(wire, data, rng, hide_usage=False):
    reading = Reading(wire, "asked")
    stream = EventStream(reading, hide_usage)
    cuts = sorted(rng.sample(range(len(data)), min(len(data), rng.choice([0, 3, 40, len(data)]))))
    passed = b"".join(stream.feed(data[start:end]) for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    return reading, passed + stream.finish()


@pytest.mark.parametrize("wire", ["responses", "messages", "chat"])
def test_usage_and_bytes_do_not_depend_on_how_a_stream_is_split(wire):
    for seed in range(300):
        rng = random.Random(seed)
        fresh, read, write, output = (rng.randrange(least, 10**5) for least in (1, 0, 0, 2))
        events = events_of(wire, rng, fresh, read, write, output)
        data = encode(wire, events, rng, rng.choice(["\n", "\r\n", "\r"]), rng.choice([None, None, 1]))
        reading, passed = pass_in_pieces(wire, data, rng)
        assert (passed, reading.ended, reading.error) == (data, True, None), seed
        assert reading.usage() == priced("used", input=fresh, cache_read=read, cache_write=write, output=output), seed
        cut_short, _ = pass_in_pieces(wire, data[: rng.randrange(data.rindex(b"_tokens"))], rng)
        assert (cut_short.ended, cut_short.usage().tokens) == (False, None), seed


def test_hiding_usage_gives_the_stream_that_had_none_however_it_is_split():
    for seed in range(200):
        rng = random.Random(seed)
        *plain, last = events_of("chat", rng, 5, 4, 3, 2)
        plain = [{"choices": event["choices"]} for event in plain]
        newline = rng.choice([b"\n", b"\r\n"])
        expected, data = (
            b"".join([*map(sse, events), b"data: [DONE]\n\n"]).replace(b"\n", newline)
            for events in (plain, [*(event | {"usage": None} for event in plain), last])
        )
        reading, passed = pass_in_pieces("chat", data, rng, hide_usage=True)
        assert (passed, reading.usage().tokens) == (expected, 14), seed


def usage_of(wire, usage):
    reading = Reading(wire, "claude-sonnet-4-5" if wire == "messages" else "gpt-4o")
    reading.take_body({"usage": usage})
    return reading.usage()


@pytest.mark.parametrize("wire", ["responses", "messages", "chat"])
@pytest.mark.parametrize(
    "counts", [(None, None), (0, 0), (5, None), (None, 5), ("5", "5"), (-1, 5), (True, True), ([], {})]
)
def test_usage_that_is_missing_or_senseless_is_unknown(wire, counts):
    names = ("prompt_tokens", "completion_tokens") if wire == "chat" else ("input_tokens", "output_tokens")
    usage = usage_of(wire, dict(zip(names, counts, strict=True)))
    assert (usage.calls, usage.tokens, usage.cost) == (1, None, None)


def test_reasoning_that_is_only_in_the_total_is_output():
    assert usage_of("chat", {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 40}).output == 30


def test_a_compaction_inside_a_message_is_added_and_its_other_steps_are_not():
    own = {"input_tokens": 10, "output_tokens": 2}
    steps = [{"type": "compaction", "input_tokens": 100, "output_tokens": 20}, {"type": "message", **own}]
    usage = usage_of("messages", own | {"iterations": steps})
    assert (usage.calls, usage.input, usage.output, usage.tokens) == (1, 110, 22, 132)


def test_the_opening_figures_of_a_message_are_not_its_usage():
    reading = Reading("messages", "m")
    reading.take_event({"type": "message_start", "message": {"usage": {"input_tokens": 10, "output_tokens": 1}}})
    reading.take_event({"type": "message_stop"})
    assert (reading.usage().input, reading.usage().tokens) == (10, None)
