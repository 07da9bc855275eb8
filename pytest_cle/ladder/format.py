"""The contents of ladder.yaml."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)

FORMAT = 1

Kind = Literal["tools_and_skills", "data_dependency", "strategy", "user_context", "domain_knowledge"]
Name = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
Text = Annotated[str, Field(min_length=1)]
Seconds = Annotated[float, Field(gt=0)]
Moment = Annotated[AwareDatetime, Field(strict=False)]


def _scalar(value: Any) -> Any:
    if not isinstance(value, str | int | float):
        raise ValueError("must be a text or a number")
    return value


def _requirement(text: str) -> str:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        Requirement(text)
    except InvalidRequirement:
        raise ValueError("must be a requirement such as openpyxl==3.1.5") from None
    return text


Scalar = Annotated[Any, PlainValidator(_scalar), WithJsonSchema({})]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class Draw(_Strict):
    """A value that the seed decides."""

    one_of: list[Scalar] | None = Field(default=None, min_length=1)
    between: list[int] | None = Field(default=None, min_length=2, max_length=2)

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        if (self.one_of is None) == (self.between is None):
            raise ValueError("give either one_of or between")
        if not self.choices:
            raise ValueError("between takes the lower bound first")
        if self.one_of and len(set(self.one_of)) < len(self.one_of):
            raise ValueError("one_of holds a value twice")
        return self

    @property
    def choices(self) -> list[Any] | range:
        return range(self.between[0], self.between[1] + 1) if self.between else self.one_of or []


class LessonSpec(Draw):
    kind: Kind
    taught: int = Field(ge=1)
    say: Text
    revised: int | None = None
    differs_from: Name | None = None


class Program(_Strict):
    apt: Text | None = None
    brew: Text | None = None


class Requires(_Strict):
    programs: dict[Text, Program] = {}
    python: list[Annotated[str, AfterValidator(_requirement)]] = []


class Source(_Strict):
    package: Text | None = None
    url: str | None = Field(default=None, pattern=r"^https?://")
    file: str | None = Field(default=None, pattern=r"^[^/\\.][^/\\]*$")
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    root: str = ""
    members: list[Text] | None = Field(default=None, min_length=1)
    terms: Text

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if (self.package is None) == (self.url is None):
            raise ValueError("give either package or url")
        if self.package and not self.file:
            raise ValueError("a package source needs file, the exact name of its wheel or archive")
        return self


class LevelSpec(_Strict):
    title: Text | None = None
    timeout: Seconds | None = None
    now: Moment | None = None


class LadderSpec(_Strict):
    format: Literal[1]
    title: Text
    role: Text
    domain: Text
    language: Text
    drill: bool = False
    timeout: Seconds = 3600
    now: Moment | None = None
    levels: dict[Annotated[int, Field(strict=False)], LevelSpec] = {}
    apps: list[Text] = []
    lessons: dict[Name, LessonSpec] = {}
    borrows: dict[Name, Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*\.\w+$")]] = {}
    values: dict[Name, Draw] = {}
    requires: Requires = Requires()
    sources: dict[Name, Source] = {}
