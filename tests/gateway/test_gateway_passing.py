"""What gets through the gateway, and what does not."""

import gzip
import json
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
import zstandard

from pytest_cle.errors import CostLimitReached
from pytest_cle.gateway.providers import Provider, sdk_variables
from pytest_cle.usage import priced
from support.scripted_model import Raw, Refuse, Say, Use, sse

DONE = sse({"type": "response.completed", "response": {"usage": {"input_tokens": 9, "output_tokens": 2}}})
JSON = {"content-type": "application/json"}


@pytest.mark.parametrize(
    ("route", "stream"),
    [(route, stream) for route in ("responses", "messages", "chat/completions") for stream in (False, True)]
    + [("embeddings", False), ("responses/compact", False)],
)
def test_tokens_equal_the_servers_own_count(rig, route, stream):
    with rig.turn(Say("one"), Use("shell", {"cmd": "ls"})) as meter:
        for calls in (1, 2):
            assert rig.post(route, stream=stream).status_code == 200
            assert (meter.usage.calls, meter.usage.tokens) == (calls, rig.model.tokens)
    meter.settle(timed_out=False)
    assert [(call.route, call.model, call.status, call.error) for call in rig.calls] == [
        (f"/v1/{route}", "m", 200, None)
    ] * 2


def test_the_providers_own_sdks_work_from_the_variables(rig, monkeypatch):
    import anthropic
    import openai

    ask = {"model": "m", "messages": [{"role": "user", "content": "hi"}]}
    with rig.turn(Say("hello")) as meter:
        monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)
        for name, value in (sdk_variables(meter.endpoint) | {"no_proxy": "*"}).items():
            monkeypatch.setenv(name, value)
        with openai.OpenAI() as client:
            with client.responses.stream(model="m", input="hi") as stream:
                assert stream.get_final_response().output_text == "hello"
            chunks = client.chat.completions.create(**ask, stream=True)
            assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "hello"
            assert len(client.embeddings.create(model="m", input=["a", "b"]).data) == 2
            assert [model.id for model in client.models.list()] == ["scripted"]
        with anthropic.Anthropic() as client:
            with client.messages.stream(**ask, max_tokens=9) as stream:
                assert stream.get_final_text() == "hello"
            assert client.messages.count_tokens(**ask).input_tokens > 0
    assert (meter.usage.calls, meter.usage.tokens, len(rig.calls)) == (4, rig.model.tokens, 6)


def test_a_stream_arrives_unchanged_and_before_its_end(rig):
    first = b': ping\r\n\r\nevent: x\ndata:{"delta": "\xff\xe2\x80\xa8"}\n\n'
    seen = threading.Event()

    def chunks():
        yield first
        assert seen.wait(5)
        yield DONE

    with rig.turn(Raw(chunks())) as meter:
        parts = rig.open().iter_raw()
        assert next(parts) == first
        seen.set()
        assert b"".join(parts) == DONE
    assert meter.usage.tokens == 11


def test_the_request_and_its_headers_pass_but_not_the_token_or_the_account(rig):
    headers = {"anthropic-beta": "b", "openai-project": "other", "cookie": "c"}
    reply = Raw([b"{}"], JSON | {"request-id": "7", "set-cookie": "s=1"})
    with rig.turn(reply) as meter:
        headers["x-api-key"] = meter.endpoint.token
        response = rig.client.post(f"{rig.url}/v1/messages?beta=true", json={"model": "m", "x": [1]}, headers=headers)
    (request,) = rig.model.requests
    assert (request.path, request.body) == ("/v1/messages?beta=true", {"model": "m", "x": [1]})
    assert request.headers["anthropic-beta"] == "b"
    assert not {"openai-project", "cookie", "authorization"} & set(request.headers)
    assert response.headers["request-id"] == "7"
    assert "set-cookie" not in response.headers


def test_each_provider_gets_only_its_own_key(new_rig):
    rig = new_rig(
        providers=lambda model: [Provider("openai", model.url, model.key), Provider("anthropic", model.url, None)]
    )
    with rig.turn():
        assert rig.post("responses").status_code == 200
        assert rig.post("messages").json()["error"]["message"] == "Wrong key: "


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/v1/files"),
        ("GET", "/v1/responses"),
        ("POST", "/v1/messages/batches"),
        ("DELETE", "/v1/models/m"),
        ("GET", "/v1/models/%2e%2e/files"),
        ("GET", "/v1/models/m%3Fx"),
    ],
)
def test_unknown_routes_stop_at_the_gateway(rig, method, path):
    with rig.turn() as meter:
        response = rig.client.request(method, rig.url + path, headers=rig.auth)
    assert (response.status_code, response.json()["error"]["type"], rig.calls) == (404, "gateway_error", [])
    meter.settle(timed_out=False)


def test_a_token_works_only_in_its_own_turn(rig):
    with rig.turn():
        old = rig.request()
        assert rig.client.send(old).status_code == 200
    with rig.turn():
        assert rig.client.send(old).status_code == 401
        assert rig.client.post(f"{rig.url}/v1/responses", json={}).status_code == 401
    assert rig.model.requests == []


def test_parallel_calls_and_turns_are_kept_apart(rig):
    with rig.turn() as first:
        one = rig.request(stream=True)
        with rig.turn() as second, ThreadPoolExecutor(8) as pool:
            list(pool.map(rig.client.send, [one, rig.request("messages"), rig.request("embeddings")] * 10))
    assert (first.usage.calls, second.usage.calls) == (10, 20)
    assert (first.usage + second.usage).tokens == rig.model.tokens


def test_a_key_that_the_provider_repeats_reaches_neither_agent_nor_record(rig):
    key = rig.model.key
    event = sse({"type": "error", "message": f"bad {key}"})
    replies = [
        Raw([event[:-15], event[-15:]]),
        Raw([json.dumps({"echo": key}).encode()], JSON | {"x-echo": key}),
        Refuse(401, {"error": {"message": "x" * 480 + key + "x" * 2000}}),
    ]
    with rig.turn(*replies) as meter:
        responses = [rig.post(stream=True), rig.post(input=f"{key} {meter.endpoint.token}"), rig.post()]
    with pytest.raises(Exception, match="HTTP 401") as raised:
        meter.settle(timed_out=False)
    texts = [f"{dict(response.headers)} {response.text}" for response in responses]
    for text in [*texts, *(call.model_dump_json() for call in rig.calls), str(raised.value)]:
        assert "[secret]" in text
        assert key[:10] not in text
        assert meter.endpoint.token not in text


def test_a_short_key_is_masked_in_errors_but_not_in_the_models_words(new_rig):
    def providers(model):
        model.key = "anything"
        return [Provider("openai", model.url, model.key)]

    rig = new_rig(providers=providers)
    error = {"type": "error", "message": "Bad key anything."}
    with rig.turn(Say("Ask me anything."), Raw([sse(error)]), Refuse(400, error)):
        assert "Ask me anything." in rig.post(stream=True).text
        assert "Bad key [secret]." in rig.post(stream=True).text
        assert "Bad key [secret]." in rig.post().text


def test_a_call_is_counted_before_the_agent_sees_its_last_event(rig):
    def lingering():
        yield DONE
        rig.model.closing.wait()

    with rig.turn(Raw(lingering())) as meter:
        parts = rig.open().iter_raw()
        assert next(parts) == DONE
        assert meter.usage.tokens == 11
    meter.settle(timed_out=True)
    assert len(rig.calls) == 1


def test_a_record_is_capped_and_can_be_stored_whatever_the_bytes(rig):
    with rig.turn():
        body = b'{"model": "m\\ud800", "input": "' + b"x" * 500_000 + b'the end"}'
        assert rig.client.post(f"{rig.url}/v1/responses", content=body, headers=rig.auth).status_code == 200
    stored = json.loads(rig.calls[0].model_dump_json())
    assert len(stored["request"]) < 65_000
    assert stored["request"].endswith('the end"}')


@pytest.mark.parametrize(
    ("name", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress), ("zstd", zstandard.compress)]
)
def test_compressed_bodies(rig, name, pack, monkeypatch):
    def post(content):
        return rig.client.post(f"{rig.url}/v1/responses", content=content, headers=rig.auth | encoding)

    encoding = {"content-encoding": name}
    packed = pack(DONE)
    monkeypatch.setattr("pytest_cle.gateway.agent.LARGEST_BODY", 1000)
    with rig.turn(Raw([packed[:15], packed[15:]], {"content-type": "text/event-stream"} | encoding)) as meter:
        assert post(pack(b'{"model": "packed", "stream": true}')).content == DONE
        assert post(b"not packed").status_code == 400
        assert post(pack(b" " * 2000)).status_code == 413
    assert [request.body["model"] for request in rig.model.requests] == ["packed"]
    assert (meter.usage.tokens, rig.calls[0].model) == (11, "packed")


def test_the_price_is_that_of_the_model_that_answered(rig):
    body = {"model": "gpt-4o-mini", "usage": {"prompt_tokens": 100, "completion_tokens": 5}}
    with rig.turn(Raw([json.dumps(body).encode()], JSON)) as meter:
        rig.post("chat/completions", model="gpt-4o")
    assert meter.usage == priced("gpt-4o-mini", input=100, cache_read=0, cache_write=0, output=5)
    assert meter.usage.cost > 0
    assert rig.calls[0].model == "gpt-4o-mini"


@pytest.mark.parametrize("options", [{}, {"stream_options": {"include_usage": True}}])
def test_a_chat_stream_is_counted_and_is_what_the_agent_asked_for(rig, options):
    def events(response):
        lines = response.text.split("\n")
        return [json.loads(line[5:]) | {"id": 0, "created": 0} if "{" in line else line for line in lines]

    with rig.turn() as meter:
        request = rig.request("chat/completions", stream=True, **options)
        through = rig.client.send(request)
    assert meter.usage.tokens == rig.model.tokens
    key = {"authorization": f"Bearer {rig.model.key}"}
    direct = rig.client.post(f"{rig.model.url}/v1/chat/completions", content=request.content, headers=key)
    assert events(through) == events(direct)


def test_a_server_that_refuses_stream_options_is_asked_only_once(rig):
    with rig.turn(Refuse(400), Say("ok")) as meter:
        assert [rig.post("chat/completions", model="strict", stream=True).status_code for _ in "12"] == [200, 200]
    assert ["stream_options" in request.body for request in rig.model.requests] == [True, False, False]
    assert (meter.usage.calls, meter.usage.tokens, meter.usage.cost) == (2, None, None)
    meter.settle(timed_out=False)


def test_the_cost_limit_stops_the_next_call(rig):
    with rig.turn(may_spend=lambda: not rig.calls) as meter:
        assert (rig.post(stream=True).status_code, meter.doomed) == (200, False)
        assert "--cle-max-cost" in rig.post().json()["error"]["message"]
        assert meter.doomed
    assert len(rig.model.requests) == 1
    with pytest.raises(CostLimitReached):
        meter.settle(timed_out=True)


def test_a_call_that_cannot_be_recorded_spoils_the_turn(rig):
    def on_call(call):
        raise OSError("disk full")

    with rig.turn(on_call=on_call) as meter:
        assert "disk full" in rig.post().json()["error"]["message"]
    with pytest.raises(OSError, match="disk full"):
        meter.settle(timed_out=False)
