"""The only requests that are passed on. A key opens much more: files, batches, fine-tuning, billing."""

import re
from dataclasses import dataclass
from typing import Literal

Wire = Literal["responses", "chat", "embeddings", "messages"]


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    provider: str
    wire: Wire | None
    """None for a look-up, which costs nothing and which a harness can do without."""


ROUTES = (
    Route("POST", "/v1/responses", "openai", "responses"),
    Route("POST", "/v1/responses/compact", "openai", "responses"),
    Route("POST", "/v1/chat/completions", "openai", "chat"),
    Route("POST", "/v1/embeddings", "openai", "embeddings"),
    Route("GET", "/v1/models", "openai", None),
    Route("POST", "/v1/messages", "anthropic", "messages"),
    Route("POST", "/v1/messages/count_tokens", "anthropic", None),
)
# No part starts with a dot, so a name cannot lead to another route.
_ONE_MODEL = re.compile(r"/v1/models(/\w[\w.:@-]*)+", re.ASCII)


def find_route(method: str, path: str) -> Route | None:
    if method == "GET" and _ONE_MODEL.fullmatch(path):
        return Route(method, path, "openai", None)
    return next((route for route in ROUTES if (route.method, route.path) == (method, path)), None)
