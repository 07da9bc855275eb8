"""The programs and Python packages that a ladder requires."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from pytest_cle.errors import SetupError
from pytest_cle.ladder.cache import cache_folder, filled_once
from pytest_cle.ladder.finding import LADDER_FILE
from pytest_cle.ladder.index import configured_index
from pytest_cle.ladder.model import Ladder


def base_python() -> Path:
    """The interpreter behind any venv that pytest runs in."""
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def check_programs(ladder: Ladder, search_path: str) -> None:
    problems, packages = [], []
    for name, program in ladder.spec.requires.programs.items():
        if shutil.which(name, path=search_path):
            continue
        if outside := shutil.which(name):
            problems.append(f"{outside} is outside the sandbox. Add --cle-mount {Path(outside).parents[1]}")
        else:
            packages.append((name, (program.brew if sys.platform == "darwin" else program.apt) or name))
    if packages:
        installer = "brew install" if sys.platform == "darwin" else "sudo apt-get install"
        names, line = ", ".join(name for name, _ in packages), " ".join(package for _, package in packages)
        problems.append(f"{names} is not installed. Run: {installer} {line}")
    if problems:
        raise SetupError("\n".join(f"{ladder.folder / LADDER_FILE}: requires.programs: {text}" for text in problems))


def python_environment(ladder: Ladder) -> Path | None:
    packages = sorted(ladder.spec.requires.python)
    if not packages:
        return None

    def fill(folder: Path) -> None:
        from uv import find_uv_bin

        index = configured_index()
        variables = {**os.environ, "UV_LINK_MODE": "copy", **({"UV_DEFAULT_INDEX": index} if index else {})}
        steps: list[list[str | Path]] = [
            ["venv", "--no-project", "--python", base_python(), folder],
            ["pip", "install", "--compile-bytecode", "--python", folder, *packages],
        ]
        for step in steps:
            done = subprocess.run([find_uv_bin(), "-q", *step], env=variables, cwd="/", capture_output=True, text=True)
            if done.returncode:
                raise SetupError(
                    f"{ladder.folder / LADDER_FILE}: requires.python: cannot install {' '.join(packages)}. Check the"
                    f" names and the network, with: uv pip install {' '.join(packages)}\n{done.stderr.strip()[-1500:]}"
                )

    name = environment_name([str(base_python()), sys.version, *packages])
    return filled_once(cache_folder() / "environments" / name, fill)


def environment_name(contents: list[str]) -> str:
    return hashlib.sha256(repr(sorted(contents)).encode()).hexdigest()[:20]
