"""What the user asked for, validated."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_serializer, field_validator, model_validator

from pytest_cle.errors import SetupError
from pytest_cle.options import OPTIONS

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NotNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Url = Annotated[str, Field(pattern=r"^https?://\S+$")]
Span = Literal["level", "ladder", "stream"]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    harness: str
    model: str | None = None
    base_url: Url | None = None
    command: str | None = None
    harness_option: dict[str, str] = {}
    attempts: int = Field(default=2, ge=1, le=100)
    feedback: Literal["categories", "none"] = "categories"
    mode: Literal["gated", "direct"] = "gated"
    reset: Literal["never", "ladder", "level"] = "never"
    state_from: Path | None = None
    conversation: Span = "ladder"
    streams: Annotated[int, Field(ge=1)] | Literal["each"] = 1
    repeats: int = Field(default=1, ge=1, le=1000)
    seed: int = 0
    shuffle: bool = False
    block: tuple[int, int] | None = None
    reviewer: str | None = None
    reviewer_base_url: Url | None = None
    second_reviewer: str | None = None
    second_reviewer_base_url: Url | None = None
    sandbox: str = "auto"
    image: str = "pytest-cle"
    agent_image: str | None = None
    memory_limit: Positive = 8
    mount: list[Path] = []
    env: list[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")]] = []
    allow_host: list[tuple[str, int]] = []
    network: Literal["none", "open"] = "none"
    timeout: Positive | None = None
    max_cost: Positive | None = None
    provider_retries: int = Field(default=4, ge=0)
    provider_timeout: Positive = 300
    progress: NotNegative = 20
    out: Path | None = None
    private: bool = False
    baseline: Path | None = None
    margin: float = Field(default=0.25, gt=0, lt=1)
    inconclusive: Literal["fail", "pass"] = "fail"
    max_cost_increase: NotNegative | None = None
    max_token_increase: NotNegative | None = None

    @model_validator(mode="before")
    @classmethod
    def _defaults_that_follow_others(cls, given: dict[str, Any]) -> dict[str, Any]:
        attempts = {"attempts": 1} if given.get("mode") == "direct" else {}
        conversation = {"conversation": "level"} if given.get("reset") == "level" else {}
        return attempts | conversation | given

    @field_validator("harness_option", mode="before")
    @classmethod
    def _split_pairs(cls, pairs: Any) -> Any:
        if isinstance(pairs, list) and not all("=" in pair for pair in pairs):
            raise ValueError("each needs an =")
        return dict(pair.split("=", 1) for pair in pairs) if isinstance(pairs, list) else pairs

    @field_validator("block", mode="before")
    @classmethod
    def _split_block(cls, block: Any) -> Any:
        if not isinstance(block, str):
            return block
        match = re.fullmatch(r"L?(\d+)(?::L?(\d+))?", block)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
            raise ValueError("give the first and the last level, such as 3:5")
        return match[1], match[2] or match[1]

    @field_validator("allow_host", mode="before")
    @classmethod
    def _split_hosts(cls, hosts: list[Any]) -> list[Any]:
        return [_host_and_port(host) if isinstance(host, str) else host for host in hosts]

    @field_serializer("base_url", "reviewer_base_url", "second_reviewer_base_url")
    def _without_credentials(self, url: str | None) -> str | None:
        return url and re.sub(r"//[^/@]*@", "//", url).partition("?")[0]

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.mode == "direct" and self.attempts > 1:
            raise SetupError("--cle-mode direct submits each level once. Remove --cle-attempts, or use gated mode.")
        widths = ["level", "ladder", "stream", "never"]
        if widths.index(self.conversation) > widths.index(self.reset):
            raise SetupError(
                f"--cle-conversation {self.conversation} would carry what --cle-reset {self.reset} wipes."
                f" Use --cle-conversation {self.reset}."
            )
        if self.command and self.harness != "command":
            raise SetupError(f"--cle-command is for --cle-harness command, not {self.harness}. Change one of them.")
        return self

    def harness_options(self, **defaults: str) -> dict[str, str]:
        """The values of --cle-harness-option, over these defaults. Any other key is refused."""
        if unknown := self.harness_option.keys() - defaults.keys():
            known = f"It takes: {', '.join(defaults)}." if defaults else "It takes none."
            raise SetupError(f"--cle-harness-option: {self.harness} has no option {min(unknown)}. {known}")
        return defaults | self.harness_option


def _host_and_port(text: str) -> tuple[str, int]:
    match = re.fullmatch(r"([A-Za-z0-9][A-Za-z0-9._-]*)(?::(\d+))?", text)
    if not match or not 0 < int(match[2] or 443) < 2**16:
        raise ValueError("give a name or an IPv4 address, such as api.example.com or localhost:5432")
    return match[1].lower(), int(match[2] or 443)


def parse_settings(given: dict[str, Any]) -> Settings:
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        option = next(option for option in OPTIONS if option.name == problem["loc"][0])
        cause = "not of that form" if "pattern" in problem["type"] else problem["msg"].removeprefix("Value error, ")
        raise SetupError(f"{option.flag} takes {option.metavar}, not {given[option.name]!r}: {cause}.") from None
