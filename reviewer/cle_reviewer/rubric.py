"""What is asked of a submission, and what was found."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class Item(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    id: str = Field(pattern=r"^[\w.-]+$")
    text: str = Field(min_length=1)
    check: str | None = None
    args: dict[str, Any] = {}
    reference: str | None = None
    needs: list[str] = []
    guard: bool = False
    timeout: float = Field(default=120, gt=0, le=86_400)


class Citation(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    kind: Literal["file", "query", "command", "absent", "image"]
    source: str = Field(
        min_length=1,
        max_length=10_000,
        description="file, image: its path. query: the SQL. command: the command. absent: the file or folder searched.",
    )
    quote: str = Field(
        min_length=1,
        max_length=2000,
        description="Words copied exactly from the file, the rows or the output. absent: the regular expression that"
        " matches nothing. image: what it shows.",
    )


class VerifiedCitation(Citation):
    model_config = ConfigDict(extra="ignore")

    source: str
    quote: str
    place: str = ""
    """What the code found: the line of a quotation, or why there was nothing to search."""

    def __str__(self) -> str:
        source = f"{self.source}, {self.place}" if self.place else self.source
        if self.kind == "absent":
            return f"{source}: nothing matches /{self.quote}/"
        return (
            f"{source} (as the reviewer saw it): {self.quote}" if self.kind == "image" else f'{source}: "{self.quote}"'
        )


class Opinion(BaseModel):
    """One reviewer's verdict on one item."""

    met: bool
    reason: str
    citations: list[VerifiedCitation]

    def __str__(self) -> str:
        return "\n".join([self.reason, *(f"- {citation}" for citation in self.citations)])


class ItemVerdict(BaseModel):
    id: str
    category: str
    text: str
    met: bool
    by: Literal["check", "reviewer"]
    guard: bool = False
    needs: list[str] = []
    evidence: str = ""
    expected: str | None = None
    found: str | None = None
    used: dict[str, Any] = {}
    """For each lesson that an unmet item needs: the value that the work would have been right for, if there is one."""
    citations: list[VerifiedCitation] = []
    first_opinion: Opinion | None = None
    """Set if a second reviewer looked at the item. The two disagreed if the item is met."""
