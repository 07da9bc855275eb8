"""What a generated case is made from."""

from dataclasses import dataclass
from typing import NamedTuple


class Fact(NamedTuple):
    """One rubric item, and the passage that decides it. No other passage of its scenario may give the answer away."""

    id: str
    asks: str
    """Completes "The file ...". The right passage is the item's reference."""
    right: str
    reworded: str
    """The same substance in other words, units or layout."""
    wrong: str
    """Much like the right passage, with one flaw."""


@dataclass(frozen=True)
class Scenario:
    task: str
    inputs: dict[str, str]
    file: str
    title: str
    facts: list[Fact]
