"""A measurement of a reviewer, for the terminal."""

from collections.abc import Iterator

from pytest_cle.analysis.agreement.measures import Estimate, Measurement
from pytest_cle.analysis.table import aligned
from pytest_cle.text import count, dollars, thousands

_WRONG_SHOWN = 10


def describe(measured: Measurement) -> Iterator[str]:
    yield f"reviewer: {measured.reviewer}"
    yield f"labels: {measured.labels}; {count(measured.items, 'item')} in {count(measured.clusters, 'cluster')}"
    rows = [["", "reviewer", "95% interval", "items", "always pass"]]
    for name, estimate in measured.figures:
        style = ".2f" if name == "kappa" else ".1%"
        rows.append(
            [name.replace("_", " "), *_cells(estimate, style), _cells(getattr(measured.always_pass, name), style)[0]]
        )
    if len(measured.by_kind) > 1:
        rows += [[f"agreement: {kind}", *_cells(estimate, ".1%"), ""] for kind, estimate in measured.by_kind.items()]
    yield from ["", *aligned(rows), ""]
    if measured.figures.repeatability is None:
        yield "repeatability needs two verdicts on an item: cle regrade RUN, or --repeats 2"
    if wrong := measured.wrong:
        more = f" and {len(wrong) - _WRONG_SHOWN} more (--json has all)" if len(wrong) > _WRONG_SHOWN else ""
        yield f"against the label: {', '.join(wrong[:_WRONG_SHOWN])}{more}"
    if measured.usage:
        yield (
            f"{count(measured.usage.calls, 'model call')}, {thousands(measured.usage.tokens)} tokens; cost "
            f"{dollars(measured.usage.cost)}"
        )
    if measured.without_verdict:
        yield (
            f"INCOMPLETE: {measured.without_verdict} of {count(measured.items, 'item')} got no verdict, and "
            "count neither way"
        )


def _cells(estimate: Estimate | None, style: str) -> list[str]:
    if estimate is None:
        return ["-", "-", "0"]
    return [f"{estimate.value:{style}}", f"{estimate.low:{style}} to {estimate.high:{style}}", str(estimate.of)]
