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
