import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from pytest_cle.gateway.providers import Provider
from pytest_cle.gateway.server import Gateway
from support.scripted_model import Say, ScriptedModel


class Rig:
    """A gateway in front of a scripted model, and a client that plays the agent."""

    def __init__(self, stack, providers=None, **options):
        self.model = stack.enter_context(ScriptedModel(lambda request: Say("ok")))
        both = [Provider(name, self.model.url, self.model.key) for name in ("openai", "anthropic")]
        self.gateway = Gateway(providers(self.model) if providers else both, **options)
        stack.callback(self.gateway.close)
        self.client = stack.enter_context(httpx.Client(trust_env=False, timeout=10))

    @contextmanager
    def turn(self, *replies, may_spend=lambda: True, on_call=None):
        """The model gives these replies in order, and then the last one for ever."""
        queue = list(replies or [Say("ok")])
        self.asked = threading.Event()

        def script(request):
            self.asked.set()
            return queue.pop(0) if len(queue) > 1 else queue[0]

        self.model.script, self.model.requests, self.model.tokens = script, [], 0
        self.calls = []
        with self.gateway.turn(on_call or self.calls.append, may_spend) as self.meter:
            self.url = self.meter.endpoint.url
            self.auth = {"authorization": f"Bearer {self.meter.endpoint.token}"}
            yield self.meter

    def request(self, route="responses", timeout=10, **fields):
        prompt = {"messages": [{"role": "user", "content": "hi"}]}
        body = {"model": "m", **({"input": "hi"} if route.startswith(("resp", "emb")) else prompt), **fields}
        return self.client.build_request(
            "POST", f"{self.url}/v1/{route}", json=body, headers=self.auth, timeout=timeout
        )

    def post(self, route="responses", **fields):
        return self.client.send(self.request(route, **fields))

    def open(self, route="responses", **fields):
        return self.client.send(self.request(route, stream=True, **fields), stream=True)


@pytest.fixture(scope="module")
def rig():
    with ExitStack() as stack:
        yield Rig(stack, retries=2)


@pytest.fixture
def new_rig():
    with ExitStack() as stack:
        yield lambda **options: Rig(stack, **options)


@pytest.fixture(autouse=True)
def short_waits_and_a_quiet_log(monkeypatch, caplog):
    monkeypatch.setattr("pytest_cle.gateway.failures.FIRST_PAUSE", 0.01)
    monkeypatch.setattr("pytest_cle.gateway.relay.GRACE", 0.2)
    yield
    assert [record.getMessage() for record in caplog.get_records("call")] == []
