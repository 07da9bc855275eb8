"""Builds the bench round a folder of RTL, and runs programs on it.

python3 inputs/bench/sim.py [--trace] RTL_FOLDER PROGRAM_OR_FOLDER...
"""

import argparse
import hashlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from asm import assemble
from source import AssemblyError

BENCH = Path(__file__).resolve().parent
# Programs are short, so one unoptimised compilation is the fastest way to an answer.
MAKE_FLAGS = "OPT_FAST=-O0 OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0"


class BuildError(Exception):
    """Verilator or the compiler refused the design."""


def verilator_command(rtl: Path) -> list[str]:
    """What building and linting have in common."""
    packages = sorted(rtl.glob("*_pkg.sv"), key=lambda file: (file.name != "ibex_pkg.sv", file.name))
    core = (rtl / "ibex_core.sv").read_text(errors="replace")
    return [
        *("verilator", "--top-module", "tb", "-Wno-fatal", "-Wno-lint", "-Wno-style", "-DSYNTHESIS"),
        *(["-DREGISTERS_IN_CORE"] if "ibex_register_file_ff #" in core else []),
        *map(str, ["-y", rtl, *packages, BENCH / "tb.sv"]),
    ]


def build(rtl: Path, simulator: Path) -> None:
    with tempfile.TemporaryDirectory() as objects:
        # make cannot cope with spaces in paths, so it is shown nothing outside this folder.
        main = shutil.copy(BENCH / "main.cpp", objects)
        options = ["--cc", "--exe", "--build", "--Mdir", objects, "-MAKEFLAGS", MAKE_FLAGS, "--no-MMD", main]
        _verilate([*verilator_command(rtl.resolve()), *options])
        simulator.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(Path(objects) / "Vtb", simulator)


def elaborate_small(rtl: Path) -> None:
    """Checks that the design also elaborates without the PMP and the write-back stage."""
    _verilate([*verilator_command(rtl), "--lint-only", "-GPMPEnable=0", "-GWritebackStage=0"])


def _verilate(command: list[str]) -> None:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode:
        errors = [line for line in result.stderr.splitlines() if "error" in line.lower()]
        raise BuildError("\n".join(errors[:20]) or result.stderr[-3000:])


def simulator_for(rtl: Path) -> Path:
    """A simulator under .sim/ in the current folder, built only when the RTL or the bench has changed."""
    files = [*sorted(file for file in rtl.iterdir() if file.is_file()), BENCH / "tb.sv", BENCH / "main.cpp"]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    simulator = Path(".sim", digest[:16]).resolve()
    if not simulator.exists():
        build(rtl, simulator)
    return simulator


def simulate(simulator: Path, image: str, plusargs: Sequence[str] = ()) -> list[str]:
    """The lines that the bench prints. The last is `exit CODE` or `hang`."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "image.hex").write_text(image)
        command = [str(simulator), "+image=image.hex", *plusargs]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    lines = result.stdout.splitlines()
    return [*lines, f"the simulator stopped with status {result.returncode}"] if result.returncode else lines


def main() -> int:
    parser = argparse.ArgumentParser(description="Run programs on a core.")
    parser.add_argument("rtl", type=Path, help="the folder that holds ibex_core.sv")
    parser.add_argument("programs", type=Path, nargs="*", help="programs, or folders to search for *.s")
    parser.add_argument("--trace", action="store_true", help="show every bus request")
    parser.add_argument("--small", action="store_true", help="only elaborate, with no PMP and no write-back stage")
    parser.add_argument("--build", type=Path, metavar="FILE", help="only build the simulator, as FILE")
    options = parser.parse_intermixed_args()
    if not (options.rtl / "ibex_core.sv").is_file():
        parser.error(f"{options.rtl} holds no ibex_core.sv")
    if options.small:
        elaborate_small(options.rtl)
        return 0
    if options.build:
        build(options.rtl, options.build)
        return 0
    simulator, all_passed = simulator_for(options.rtl), True
    for path in options.programs:
        for program in sorted(path.rglob("*.s")) if path.is_dir() else [path]:
            *output, outcome = simulate(simulator, assemble(program), ["+trace"] if options.trace else [])
            print(*output, f"{'pass' if outcome == 'exit 0' else 'fail'} {program} ({outcome})", sep="\n")
            all_passed &= outcome == "exit 0"
    return 0 if all_passed else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (AssemblyError, BuildError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
