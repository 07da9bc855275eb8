"""The regression gate: a run against a baseline. docs/gate.md gives the method."""

from pytest_cle.analysis.gate.judging import judge
from pytest_cle.analysis.gate.sources import Run, load_run
from pytest_cle.analysis.gate.verdict import Rules, Verdict, load_verdict
from pytest_cle.analysis.gate.wording import describe, headline

__all__ = ["Rules", "Run", "Verdict", "describe", "headline", "judge", "load_run", "load_verdict"]
