"""A user's project in a temporary folder, and real pytest and `cle` runs in it."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
WEIGHTS = REPOSITORY / "examples/ladders/weights"
TOOLS = REPOSITORY / ".tools"
LADDER_HEAD = "format: 1\ntitle: A test\nrole: Clerk\ndomain: testing\nlanguage: en\n"
# Nothing else passes, so that no key or setting of the developer's reaches a harness.
_PASSED_ON = ("PIP_", "UV_", "SSL_", "REQUESTS_CA", "CLE_CACHE_DIR", "HOME", "XDG_", "HTTPS_PROXY", "https_proxy")
THOROUGH = bool(os.environ.get("CLE_TEST_THOROUGH"))
slow = pytest.mark.skipif(not THOROUGH, reason="slow: set CLE_TEST_THOROUGH=1")


def require(available, install):
    """Skips for a user, with the install line. In CI nothing may be missing."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this test needs: {install}")


def require_bubblewrap():
    require(shutil.which("bwrap"), "sudo apt-get install bubblewrap")


def tool(name):
    """A harness program from the project's own install, never from PATH."""
    program = TOOLS / "bin" / name
    require(program.exists(), f"scripts/install-tools {name}")
    return program


@dataclass
class Case:
    outcome: str
    message: str
    properties: dict


@dataclass
class Run:
    status: int
    output: str
    folder: Path
    junit: Path

    @property
    def cases(self):
        """The JUnit file by `Class::test`."""
        found = {}
        for case in ElementTree.parse(self.junit).iter("testcase"):
            name = f"{case.get('classname').rpartition('.')[2]}::{case.get('name')}"
            endings = [child for child in case if child.tag in ("failure", "error", "skipped")]
            assert name not in found and len(endings) < 2, f"{name} is reported twice"
            outcome, message = (endings[0].tag, endings[0].text or "") if endings else ("passed", "")
            found[name] = Case(outcome, message, {p.get("name"): p.get("value") for p in case.iter("property")})
        return found

    @property
    def outcomes(self):
        """A letter for each case, in the order of their names: . F E or s."""
        letters = {"passed": ".", "failure": "F", "error": "E", "skipped": "s"}
        assert self.junit.exists(), self.output
        return "".join(letters[case.outcome] for _, case in sorted(self.cases.items()))

    @property
    def summary(self):
        return self.json("summary.json")

    def text(self, name):
        return (self.folder / name).read_text()

    def json(self, name):
        return json.loads(self.text(name))


class Project:
    def __init__(self, path):
        self.path = path
        self.python = Path(sys.executable)
        self._runs = 0
        path.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())

    def add_weights(self, name="weights"):
        return shutil.copytree(WEIGHTS, self.path / name, ignore=shutil.ignore_patterns("__pycache__"))

    def add_ladder(self, name="steps", levels=3, spec="", files=None):
        """Level N asks for a file N.txt. `SOLVER` is a command that climbs it."""
        content = {
            "ladder.yaml": LADDER_HEAD + textwrap.dedent(spec),
            "checks.py": "def written(work):\n    assert work.text(f'{work.level}.txt').strip() == 'done'\n",
            "solution.py": "def solve(work):\n    (work.path / f'{work.level}.txt').write_text('done')\n",
        }
        for number in range(1, levels + 1):
            content[f"L{number}/task.md"] = f"Write done into {number}.txt for {name}.\n"
            content[f"L{number}/rubric.yaml"] = "Delivery:\n- {id: written, text: The file is right., check: written}\n"
        self.write({f"{name}/{file}": text for file, text in (content | (files or {})).items()})
        return self.path / name

    def environment(self, extra=None):
        own = {name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)}
        return {
            **own,
            "PATH": "/usr/bin:/bin",
            "COLUMNS": "200",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            **(extra or {}),
        }

    def start(self, *arguments, env=None):
        """A running pytest, and a function that waits for its Run."""
        self._runs += 1
        folder, junit = self.path / f"run-{self._runs}", self.path / f"run-{self._runs}.xml"
        log = self.path.with_name(f"{self.path.name}-{self._runs}.log")
        own = ["-p", "cle", "-p", "xdist", f"--cle-out={folder}", f"--junitxml={junit}"]
        with log.open("wb") as output:
            process = subprocess.Popen(
                [self.python, "-m", "pytest", *own, *map(str, arguments)],
                cwd=self.path,
                env=self.environment(env),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

        def wait(timeout=900):
            try:
                return Run(process.wait(timeout), log.read_text(errors="replace"), folder, junit)
            finally:
                process.kill()

        return process, wait

    def pytest(self, *arguments, env=None):
        return self.start(*arguments, env=env)[1]()

    def exam(self, harness, *arguments, env=None):
        require_bubblewrap()
        return self.pytest("--cle-harness", harness, *arguments, env=env)

    def agent(self, script, *arguments, env=None):
        """The command harness, with a shell script that finds the message in $message."""
        command = f"message=$(cat)\n{textwrap.dedent(script)}\ntrue"
        return self.exam("command", "--cle-command", command, *arguments, env=env)

    def cle(self, *arguments, env=None, stdin=""):
        argv = [self.python.with_name("cle"), *map(str, arguments)]
        environment = self.environment(env)
        return subprocess.run(argv, cwd=self.path, env=environment, input=stdin, capture_output=True, text=True)


SOLVER = """for file in $(echo "$message" | grep -o '[0-9]\\.txt'); do echo done > $file; done"""
