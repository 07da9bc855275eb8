"""The regression gate: a run against a baseline. docs/gate.md gives the method."""

from pytest_cle.analysis.gate.sources import Run, load_run
from pytest_cle.analysis.gate.verdict import Rules, Verdict, load_verdict

__all__ = ["Rules", "Run", "Verdict", "load_run", "load_verdict"]
