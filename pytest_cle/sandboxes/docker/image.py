"""What our image holds, and where."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

from pytest_cle.ladder.model import Ladder
from pytest_cle.ladder.tools import environment_name

ROOT = Path("/opt/cle")
READERS = ROOT / "readers"


def environment_in_image(ladder: Ladder) -> Path | None:
    packages = ladder.spec.requires.python
    return ROOT / "environments" / environment_name(packages) if packages else None


def harness_in_image(harness: str) -> Path:
    """The prefix of its install, whose bin/ holds the program."""
    return ROOT / "harnesses" / harness


def pinned(packages: Sequence[str]) -> list[str]:
    """At this machine's versions, so that both sandboxes read a document alike."""
    return [f"{name}=={version(name)}" for name in packages]


def dockerfile(base: str, ladders: Sequence[Ladder], readers: Sequence[str], harnesses: dict[str, str]) -> str:
    """`harnesses` gives each one's package, as `npm:NAME` or `pip:NAME`. The slowest layers to change come first."""
    programs = {program.apt or name for ladder in ladders for name, program in ladder.spec.requires.programs.items()}
    steps = [_apt(["bash", "ca-certificates", "python3", "python3-venv", "python-is-python3", *sorted(programs)])]
    steps.append(f"python3 -m venv {ROOT}/installer && {_pip(ROOT / 'installer', [f'--target={READERS}', *readers])}")
    environments = {environment_in_image(ladder): ladder.spec.requires.python for ladder in ladders}
    steps += [_venv(folder, packages) for folder, packages in environments.items() if folder]
    steps += [step for name, package in harnesses.items() for step in _harness(harness_in_image(name), package)]
    runs = (f"RUN {json.dumps(['/bin/sh', '-c', step])}" for step in steps)
    return "\n".join([f"FROM {base}", "USER root", *runs, ""])


def _harness(prefix: Path, package: str) -> Iterator[str]:
    installer, _, name = package.partition(":")
    if installer == "pip":
        yield _venv(prefix, [name])
    else:
        yield f"command -v npm || ({_apt(['nodejs', 'npm'])})"
        options = f"--global --prefix {prefix} --engine-strict --no-audit --no-fund"
        yield f"npm install {options} {shlex.quote(name)} && npm cache clean --force"
    yield f"echo {shlex.quote(re.split('[@=]', name)[-1])} > {prefix}/version"


def _apt(packages: Sequence[str]) -> str:
    install = f"DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends -- {shlex.join(packages)}"
    return f"apt-get update -qq && {install} >/dev/null && rm -rf /var/lib/apt/lists/*"


def _venv(folder: Path, packages: Sequence[str]) -> str:
    return f"python3 -m venv {folder} && {_pip(folder, sorted(packages))}"


def _pip(venv: Path, arguments: Sequence[str]) -> str:
    return f"{venv}/bin/pip install --quiet --no-cache-dir {shlex.join(arguments)}"
