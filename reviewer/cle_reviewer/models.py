"""Opens a model of any provider that pydantic-ai knows."""

import os
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider, infer_provider_class

from cle_reviewer.tools import ReviewError


def open_model(name: str, base_url: str | None) -> Model:
    """Fails, without a request, on an unknown provider, a missing package or a missing key."""

    def provider(kind: str) -> Provider[Any]:
        if base_url is None:
            return infer_provider(kind)
        settings = {"base_url": base_url}
        if kind == "anthropic" and "ANTHROPIC_API_KEY" not in os.environ:
            settings["api_key"] = "none"
        return infer_provider_class(kind)(**settings)

    try:
        model = infer_model(name, provider)
    except TypeError as error:
        raise ReviewError(f"{name} takes no base URL; for any Chat Completions server use openai-chat:NAME") from error
    except (UserError, ValueError, ImportError) as error:
        raise ReviewError(str(error)) from error
    # The loop retries by itself. The SDK's retries would multiply with its own, and wait for credit that is gone.
    if hasattr(client := getattr(model, "client", None), "max_retries"):
        client.max_retries = 0  # type: ignore[union-attr]
    return model


def secrets_of(name: str, base_url: str | None) -> list[str]:
    """The values that an error from this model's server could repeat."""
    address = urlsplit(base_url or "")
    values = [address.password or "", *(value for _, value in parse_qsl(address.query))]
    with suppress(ValueError, ImportError):
        values += [os.environ.get(key, "") for key in infer_provider_class(name.partition(":")[0]).credential_env_vars]
    return list(filter(None, values))
