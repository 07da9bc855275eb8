"""Tokens and what they cost. What is unknown stays unknown: it is never counted as zero."""

from contextlib import suppress
from typing import TYPE_CHECKING

from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelResponse


class Usage(BaseModel):
    model_config = ConfigDict(frozen=True)

    calls: int = 0
    input: int = 0
    """Input tokens that were neither read from nor written to a cache."""
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    """Reasoning included."""
    tokens_known: bool = True
    """If not, the counts above are only the part that is known."""
    known_cost: float = 0.0
    cost_known: bool = True

    def __add__(self, other: "Usage") -> "Usage":
        counts = ("calls", "input", "cache_read", "cache_write", "output", "known_cost")
        return Usage(
            **{name: getattr(self, name) + getattr(other, name) for name in counts},
            tokens_known=self.tokens_known and other.tokens_known,
            cost_known=self.cost_known and other.cost_known,
        )

    @property
    def known_tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output

    @property
    def tokens(self) -> int | None:
        return self.known_tokens if self.tokens_known else None

    @property
    def cost(self) -> float | None:
        """In US dollars."""
        return self.known_cost if self.cost_known else None


UNKNOWN = Usage(tokens_known=False, cost_known=False)


def priced(model: str, *, input: int, cache_read: int, cache_write: int, output: int) -> Usage:
    """One call, at the list price that genai-prices has for the model."""
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=input + cache_read + cache_write,
        cache_read_tokens=cache_read,
        cache_write_tokens=cache_write,
        output_tokens=output,
    )
    cost = None
    # Some names, such as those of embedding models, are found only under their provider.
    for provider in (None, "openai", "openrouter"):
        with suppress(LookupError):
            cost = float(genai_prices.calc_price(counts, model, provider_id=provider).total_price)
            break
    return Usage(
        calls=1,
        input=input,
        cache_read=cache_read,
        cache_write=cache_write,
        output=output,
        known_cost=cost or 0.0,
        cost_known=cost is not None,
    )


def of_response(response: "ModelResponse") -> Usage:
    """One call that pydantic-ai made, round the gateway."""
    used = response.usage
    cached = {"cache_read": used.cache_read_tokens, "cache_write": used.cache_write_tokens}
    uncached = used.input_tokens - sum(cached.values())
    usage = priced(response.model_name or "", input=uncached, output=used.output_tokens, **cached)
    return usage if usage.known_tokens else usage + UNKNOWN
