"""The builtin agent's model. OpenAI's and Anthropic's APIs go through the gateway, and other providers directly."""

from typing import Any, Literal

import httpx2
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider

from pytest_cle.errors import SetupError
from pytest_cle.serving import Endpoint

Wire = Literal["openai", "anthropic", "none"]
_WIRES: dict[str, Wire] = {
    "openai": "openai",
    "openai-chat": "openai",
    "openai-responses": "openai",
    "anthropic": "anthropic",
}


def full_name(model: str) -> str:
    return model if ":" in model else f"{'anthropic' if model.startswith('claude') else 'openai'}:{model}"


def wire_of(model: str) -> Wire:
    return _WIRES.get(model.partition(":")[0], "none")


def open_model(name: str, gateway: Endpoint | None) -> Model:
    if gateway is None:
        try:
            return infer_model(name)
        except (UserError, ValueError, ImportError) as error:
            raise SetupError(
                f"--cle-model {name}: {error}\nFor any Chat Completions server, use openai-chat:NAME."
            ) from None
    return infer_model(name, lambda _: _through(gateway, wire_of(name)))


def _through(gateway: Endpoint, wire: Wire) -> Provider[Any]:
    # The gateway retries, and decides when a provider has been silent for too long.
    http = httpx2.AsyncClient(trust_env=False)
    options: dict[str, Any] = {"api_key": gateway.token, "http_client": http, "max_retries": 0, "timeout": 86_400}
    if wire == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicProvider(anthropic_client=AsyncAnthropic(base_url=gateway.url, **options))
    from openai import AsyncOpenAI
    from pydantic_ai.providers.openai import OpenAIProvider

    return OpenAIProvider(openai_client=AsyncOpenAI(base_url=f"{gateway.url}/v1", **options))
