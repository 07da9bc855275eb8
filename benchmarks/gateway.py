"""What the gateway adds to a call: the same calls with and without it, in turn, within one run.

    python benchmarks/gateway.py [--calls 300]

Client and model run in processes of their own, as an agent and a provider do. Exits 1 if a median is over the limit.
"""

import argparse
import http.client
import json
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path

# For the scripted model.
sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from pytest_cle.gateway.providers import Provider
from pytest_cle.gateway.server import Gateway
from support.scripted_model import Raw, Reply, Request, Say, ScriptedModel, sse

LIMIT_MS = 5.0
WARM_UP = 10
# Name, route, streamed, kB of prompt, and events at a model's pace.
CASES = [
    ("Responses, streamed, 1 kB", "responses", True, 1, 0),
    ("Responses, streamed, 100 kB", "responses", True, 100, 0),
    ("Responses, 50 events 1 ms apart, 100 kB", "responses", True, 100, 50),
    ("Messages, streamed, 100 kB", "messages", True, 100, 0),
    ("Chat Completions, streamed, 100 kB", "chat/completions", True, 100, 0),
    ("Chat Completions, whole, 100 kB", "chat/completions", False, 100, 0),
]


def paced(events: int) -> Iterator[bytes]:
    for _ in range(events):
        yield sse({"type": "response.output_text.delta", "delta": "word "})
        time.sleep(0.001)
    yield sse({"type": "response.completed", "response": {"usage": {"input_tokens": 9, "output_tokens": events}}})


def script(request: Request) -> Reply:
    return Raw(paced(request.body["events"])) if request.body["events"] else Say("word " * 200)


def serve_model(parent: Connection) -> None:
    with ScriptedModel(script) as model:
        parent.send(model.url)
        while parent.recv():
            model.requests.clear()


def time_calls(targets: list[tuple[str, str]], route: str, body: bytes, calls: int) -> list[list[tuple[float, float]]]:
    """For each target, the milliseconds to each reply's first byte and to its last."""
    connections = [http.client.HTTPConnection(url.removeprefix("http://")) for url, _ in targets]
    times: list[list[tuple[float, float]]] = [[] for _ in targets]
    for _ in range(WARM_UP + calls):
        for connection, (_, key), taken in zip(connections, targets, times, strict=True):
            start = time.perf_counter()
            connection.request("POST", f"/v1/{route}", body, {"authorization": f"Bearer {key}"})
            response = connection.getresponse()
            response.read(1)
            first = time.perf_counter()
            rest = response.read()
            taken.append(((first - start) * 1000, (time.perf_counter() - start) * 1000))
            assert response.status == 200, rest
    return [taken[WARM_UP:] for taken in times]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--calls", type=int, default=300)
    calls = parser.parse_args().calls
    context = get_context("spawn")
    model, child = context.Pipe()
    context.Process(target=serve_model, args=(child,), daemon=True).start()
    url = model.recv()
    gateway = Gateway([Provider(name, url, ScriptedModel.key) for name in ("openai", "anthropic")])
    print(f"{'Milliseconds':42}{'direct':>8}{'added':>8}{'added, p95':>12}{'added to first byte':>21}")
    worst = 0.0
    with ProcessPoolExecutor(1, context) as client:
        for name, route, stream, size, events in CASES:
            prompt = [{"role": "user", "content": "word " * 200}] * size
            request = {"model": "gpt-4o", "stream": stream, "events": events}
            body = json.dumps(request | {"input" if route == "responses" else "messages": prompt}).encode()
            with gateway.turn(lambda call: None, lambda: True) as meter:
                targets = [(url, ScriptedModel.key), (meter.endpoint.url, meter.endpoint.token)]
                direct, through = client.submit(time_calls, targets, route, body, calls).result()
            assert meter.usage.calls == WARM_UP + calls and meter.usage.tokens_known
            model.send(True)
            first, last = ([b[at] - a[at] for a, b in zip(direct, through, strict=True)] for at in (0, 1))
            added, p95 = statistics.median(last), statistics.quantiles(last, n=20)[-1]
            alone = statistics.median(end for _, end in direct)
            print(f"{name:42}{alone:8.1f}{added:8.1f}{p95:12.1f}{statistics.median(first):21.1f}")
            worst = max(worst, added, statistics.median(first))
    gateway.close()
    model.send(False)
    print(f"The worst median is {worst:.1f} ms; the limit is {LIMIT_MS:.0f} ms.")
    return int(worst >= LIMIT_MS)


if __name__ == "__main__":
    sys.exit(main())
