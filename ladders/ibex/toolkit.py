"""The bench's own scripts, imported from the ladder's untouched copy."""

import sys
from pathlib import Path

LADDER = Path(__file__).resolve().parent
BENCH = LADDER / "bench"
PROGRAMS = LADDER / "programs"
PASS = "exit 0"

# They import each other by bare name, so that the agent can run them from any folder.
sys.path.insert(0, str(BENCH))

from asm import assemble  # noqa: E402
from sim import BuildError, build  # noqa: E402
from source import AssemblyError  # noqa: E402

__all__ = ["BENCH", "LADDER", "PASS", "PROGRAMS", "AssemblyError", "BuildError", "assemble", "build"]
