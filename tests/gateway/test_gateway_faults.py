"""Whose fault it is."""

import itertools
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from email.utils import formatdate

import httpx
import pytest

from pytest_cle.errors import Fault
from pytest_cle.gateway.failures import pause_before
from pytest_cle.gateway.providers import Provider
from support.scripted_model import BreakStream, Hang, Raw, Refuse, Say, sse

CREATED = sse({"type": "response.created", "response": {}})
DONE = sse({"type": "response.completed", "response": {"usage": {"input_tokens": 9, "output_tokens": 2}}})


def error(status, **fields):
    return Refuse(status, {"error": fields})


def failed(code):
    return Raw([CREATED, sse({"type": "response.failed", "response": {"error": {"code": code, "message": "No."}}})])


def stalling(rig, first=CREATED):
    yield first
    rig.model.closing.wait()


def fault(meter, timed_out=False):
    with pytest.raises(Fault) as raised:
        meter.settle(timed_out)
    assert raised.value.blame == "provider"
    return str(raised.value)


def wait_until(condition):
    deadline = time.monotonic() + 5
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def quick_to_hang(monkeypatch):
    monkeypatch.setattr("pytest_cle.gateway.relay.ALWAYS_A_HANG", 0.15)


@pytest.fixture
def slow_to_hang(monkeypatch):
    monkeypatch.setattr("pytest_cle.gateway.relay.NEVER_A_HANG", 30)


@pytest.mark.parametrize("status", [408, 429, 500, 503, 529])
def test_transient_faults_are_retried_unseen(rig, status):
    with rig.turn(Refuse(status), Refuse(status), Say("ok")) as meter:
        assert rig.post(stream=True).status_code == 200
    meter.settle(timed_out=False)
    assert [(call.retries, call.error) for call in rig.calls] == [(2, None)]
    assert (meter.usage.calls, meter.usage.tokens) == (1, rig.model.tokens)
    assert meter.waited > 0


def test_retries_run_out_and_the_harness_cannot_add_its_own(rig):
    with rig.turn(Refuse(429)) as meter:
        response = rig.post()
        assert (response.status_code, response.headers["x-should-retry"], meter.doomed) == (429, "false", True)
        assert rig.post().status_code == 400
    assert len(rig.model.requests) == 3
    assert "gave up after 3 attempts: HTTP 429" in fault(meter)


def test_retry_after_is_waited_for_and_shown_live_and_once(rig):
    pause = Refuse(429, headers={"retry-after": "0.6"})
    with rig.turn(pause, pause, Say("ok")) as meter, ThreadPoolExecutor() as pool:
        started = time.monotonic()
        replies = [pool.submit(rig.post) for _ in "12"]
        wait_until(lambda: meter.waited > 0.05)
        assert not any(reply.done() for reply in replies)
        assert [reply.result().status_code for reply in replies] == [200, 200]
        assert 0.59 <= meter.waited <= time.monotonic() - started


def test_pauses_are_bounded_and_follow_the_headers():
    assert pause_before(0, {"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    assert pause_before(0, {"retry-after": "86400"}) == 60
    assert 20 < pause_before(0, {"retry-after": formatdate(time.time() + 30, usegmt=True)}) <= 30
    assert pause_before(0, {"retry-after": formatdate(0, usegmt=True)}) == 0
    assert 0 < pause_before(0, {"retry-after": "soon"}) < pause_before(1, {}) < pause_before(9999, {}) <= 60


@pytest.mark.parametrize(
    ("reply", "fix"),
    [
        (Refuse(401), "Check OPENAI_API_KEY"),
        (Refuse(403), "Check OPENAI_API_KEY"),
        (Refuse(402), "Add credit"),
        (error(429, code="insufficient_quota", message="Over."), "Add credit"),
        (error(400, message="Your credit balance is too low"), "Add credit"),
        (failed("insufficient_quota"), "Add credit"),
    ],
)
def test_permanent_faults_stop_the_turn_at_once(rig, reply, fix):
    with rig.turn(reply, Say("ok")) as meter:
        rig.post(stream=True)
        assert meter.doomed
        rig.post()
    assert len(rig.model.requests) == 1
    assert fix in fault(meter)


@pytest.mark.parametrize(
    ("route", "reply", "cause"),
    [
        ("responses", Refuse(400), "HTTP 400: Scripted 400"),
        ("responses", Refuse(404, b"<h1>\xff</h1>"), "HTTP 404: <h1>"),
        ("responses", Refuse(307, headers={"location": "/v1/responses"}), "HTTP 307"),
        ("responses", error(422, message="Bad field", input="the prompt is too long"), "HTTP 422: Bad field"),
        ("responses", Raw([b"<p>Log in</p>"], {"content-type": "text/html"}), "not JSON: <p>Log in"),
        ("responses", error(200, message="Busy"), "inside the reply: Busy"),
        ("responses", failed("server_error"), "inside the reply: No."),
        ("responses", Raw([CREATED, b"data: [DONE]\n\n"]), "ended before its last event"),
        ("messages", Raw([sse({"type": "error", "error": {"message": "Overloaded"}})]), "Overloaded"),
        ("chat/completions", Raw([sse({"error": {"message": "Busy"}}), b"data: [DONE]\n\n"]), "Busy"),
        ("chat/completions", Raw([b'error: {"message": "Busy"}\n\ndata: [DONE]\n\n']), "Busy"),
        ("messages", BreakStream(), "broke off"),
    ],
)
def test_other_errors_count_unless_the_same_route_and_model_works_later(rig, route, reply, cause):
    with rig.turn(reply, Say("ok")) as meter:
        with suppress(httpx.TransportError):
            rig.post(route, stream=True)
        rig.post(route, model="another")
        rig.post("embeddings")
        assert not meter.doomed
        assert cause in fault(meter)
        rig.post(route)
    meter.settle(timed_out=False)
    assert len(rig.model.requests) == 4


def test_a_call_that_was_already_under_way_does_not_clear_a_fault(rig):
    go_on = threading.Event()

    def slow():
        yield CREATED
        go_on.wait(5)
        yield DONE

    with rig.turn(Raw(slow()), Refuse(400)) as meter:
        earlier = rig.open()
        rig.post()
        go_on.set()
        assert earlier.read().endswith(DONE)
    assert "HTTP 400" in fault(meter)


@pytest.mark.parametrize(
    "reply",
    [
        error(400, code="context_length_exceeded", message="Too much."),
        error(400, message="prompt is too long: 210000 tokens > 200000 maximum"),
        error(500, message="the request exceeds the available context size"),
        Refuse(413),
        failed("context_length_exceeded"),
        Refuse(200, {"stop_reason": "model_context_window_exceeded"}),
    ],
)
def test_a_full_context_is_the_agents_result(rig, reply):
    with rig.turn(reply, Say("ok")) as meter:
        rig.post(stream=True)
        assert (meter.overflowed, meter.doomed, meter.waited) == (True, False, 0)
        meter.settle(timed_out=False)
        rig.post()
        assert not meter.overflowed


def test_a_look_up_that_fails_is_no_fault(new_rig):
    rig = new_rig(providers=lambda model: [Provider("openai", model.url, "wrong")])
    with rig.turn() as meter:
        assert rig.client.get(f"{rig.url}/v1/models", headers=rig.auth).status_code == 401
        assert rig.post("messages/count_tokens").status_code == 404
    meter.settle(timed_out=False)
    assert (meter.usage.calls, meter.usage.tokens) == (0, 0)


def test_a_call_to_a_provider_with_no_key_names_the_variable(new_rig):
    rig = new_rig(providers=lambda model: [])
    with rig.turn() as meter:
        assert rig.post("messages").status_code == 404
    assert "Set ANTHROPIC_API_KEY" in fault(meter)


def test_a_server_that_is_down(new_rig):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        rig = new_rig(providers=lambda model: [Provider("openai", url, None)], retries=1, timeout=1)
        with rig.turn() as meter:
            assert rig.post().status_code == 502
    assert "gave up after 2 attempts: could not connect" in fault(meter)
    assert meter.usage.tokens == 0


def test_a_silent_server_is_retried_but_a_stalled_stream_is_not(new_rig):
    rig = new_rig(retries=1, timeout=0.3)
    with rig.turn(Hang(), Raw(stalling(rig))) as meter, pytest.raises(httpx.TransportError):
        rig.post(stream=True)
    assert "the stream broke off: nothing came for 0.3s" in fault(meter)
    assert (len(rig.model.requests), meter.usage.tokens, meter.doomed) == (2, None, False)
    assert meter.waited >= 0.59


def test_a_broken_body_is_retried_and_its_cost_is_unknown(rig):
    with rig.turn(BreakStream(), Say("ok")) as meter:
        assert rig.post().json()["status"] == "completed"
    meter.settle(timed_out=False)
    assert (meter.usage.tokens, meter.usage.known_tokens) == (None, rig.model.tokens)


def test_the_agent_sees_a_broken_stream_break(rig):
    with rig.turn(BreakStream()), pytest.raises(httpx.TransportError):
        rig.post("chat/completions", stream=True)


@pytest.mark.parametrize("timed_out", [False, True])
def test_an_agent_that_hangs_up_on_a_hanging_provider(rig, quick_to_hang, timed_out):
    with rig.turn(Hang()) as meter:
        with pytest.raises(httpx.ReadTimeout):
            rig.post(timeout=0.3)
        wait_until(lambda: rig.calls)
    assert "it was hanging" in fault(meter, timed_out)


def test_a_hanging_call_that_outlives_the_turn_is_a_fault_only_if_time_ran_out(rig, quick_to_hang):
    with rig.turn(Raw(stalling(rig))) as meter:
        response = rig.open()
        time.sleep(0.3)
    with pytest.raises(httpx.TransportError):
        response.read()
    meter.settle(timed_out=False)
    assert "it was hanging" in fault(meter, timed_out=True)


def test_a_provider_that_had_only_just_been_asked_is_not_at_fault(rig, slow_to_hang):
    with ThreadPoolExecutor() as pool, rig.turn(Hang()) as meter:
        pool.submit(rig.post)
        assert rig.asked.wait(5)
    meter.settle(timed_out=True)
    assert (meter.usage.calls, meter.usage.tokens) == (1, None)
    assert "cut off" in rig.calls[0].error


def test_a_provider_that_is_known_to_think_for_long_is_not_hanging(new_rig, monkeypatch):
    def slow():
        time.sleep(0.6)
        yield DONE

    monkeypatch.setattr("pytest_cle.gateway.relay.NEVER_A_HANG", 0.05)
    rig = new_rig()
    for knows_its_pace in (False, True):
        with rig.turn(Hang()) as meter, pytest.raises(httpx.ReadTimeout):
            rig.post(timeout=0.2)
        if knows_its_pace:
            meter.settle(timed_out=True)
        else:
            assert "it was hanging" in fault(meter, timed_out=True)
            with rig.turn(Raw(slow())):
                rig.post()


def test_a_stream_that_flows_when_time_runs_out_is_cut_and_counted_as_far_as_known(rig, monkeypatch):
    def endless():
        yield sse({"type": "message_start", "message": {"usage": {"input_tokens": 50, "output_tokens": 1}}})
        while not rig.model.closing.wait(0.01):
            yield sse({"type": "content_block_delta"})

    monkeypatch.setattr("pytest_cle.gateway.relay.ALWAYS_A_HANG", 0.4)
    with rig.turn(Raw(endless())) as meter:
        response = rig.open("messages")
        time.sleep(0.5)
    response.close()
    meter.settle(timed_out=True)
    assert (meter.usage.calls, meter.usage.input, meter.usage.tokens) == (1, 50, None)


def test_a_call_that_ends_just_after_the_agent_has_left_is_counted_in_full(rig, monkeypatch, slow_to_hang):
    def late():
        yield CREATED
        time.sleep(0.2)
        yield DONE

    monkeypatch.setattr("pytest_cle.gateway.relay.GRACE", 5)
    with rig.turn(Raw(late())) as meter:
        rig.open().close()
    meter.settle(timed_out=False)
    assert (len(rig.calls), meter.usage.tokens) == (1, 11)


def test_a_turn_that_ends_during_a_pause_is_not_held_up_by_it(rig):
    with ThreadPoolExecutor() as pool, rig.turn(Refuse(503, headers={"retry-after": "60"})) as meter:
        pool.submit(rig.post)
        wait_until(lambda: meter.waited)
    assert meter.waited < 30
    assert "HTTP 503" in fault(meter, timed_out=True)


def test_closing_the_gateway_during_a_turn_cuts_its_calls(new_rig):
    rig = new_rig()
    with rig.turn(Raw(stalling(rig))) as meter:
        response = rig.open()
        rig.gateway.close()
    with pytest.raises(httpx.TransportError):
        response.read()
    assert (meter.usage.calls, meter.usage.tokens) == (1, None)


def test_an_error_that_comes_after_the_agent_has_left_is_only_recorded(rig, monkeypatch, slow_to_hang):
    def late():
        yield CREATED
        time.sleep(0.3)
        yield sse({"type": "error", "message": "Late"})

    monkeypatch.setattr("pytest_cle.gateway.relay.GRACE", 5)
    with rig.turn(Raw(late())) as meter:
        rig.open().close()
    meter.settle(timed_out=True)
    assert "Late" in rig.calls[0].error


def test_an_error_on_which_the_agent_hangs_up_is_a_fault(rig, slow_to_hang):
    with rig.turn(Raw(stalling(rig, sse({"type": "error", "message": "Busy"})))) as meter:
        response = rig.open()
        assert b"Busy" in next(response.iter_raw())
        response.close()
    assert "Busy" in fault(meter)


def test_an_agent_that_stops_reading_neither_blames_the_provider_nor_holds_the_turn_open(rig, monkeypatch):
    monkeypatch.setattr("pytest_cle.gateway.relay.ALWAYS_A_HANG", 0.4)
    flood = itertools.repeat(b": " + b"x" * 60_000 + b"\n")
    with rig.turn(Raw(flood)) as meter:
        response = rig.open()
        time.sleep(0.7)
    response.close()
    meter.settle(timed_out=True)
    assert "cut off" in rig.calls[0].error
