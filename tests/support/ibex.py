"""One reference run of the Ibex ladder for all its tests, and that run's work in a form that an agent can repeat."""

import json
import re
import shlex
import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache

from cle_services import load_app
from pytest_cle.ladder.loading import load_ladder
from support.project import REPOSITORY, Project, require

LADDER = REPOSITORY / "ladders/ibex"
LEVELS = range(1, 6)


def exam(project, harness, *arguments, env=None):
    require(all(map(shutil.which, ("verilator", "g++", "make"))), "sudo apt-get install verilator g++ make")
    return project.exam(harness, "-k", "ibex", *arguments, env=env)


def reference_run(tmp_path_factory):
    return _reference_run(tmp_path_factory.getbasetemp() / "ibex-reference")


@cache
def _reference_run(folder):
    # With a conversation for each level, the same run also measures recall.
    run = exam(Project(folder / "project"), "reference", "--cle-conversation=level")
    assert run.outcomes == ".....", run.output
    return run


@cache
def rubric(level):
    return load_ladder(LADDER).level(level).items


def result(run, level):
    return run.json(f"levels/ibex/L{level}/result.json")


def verdicts(run, level, submission=1):
    return {item["id"]: item for item in result(run, level)["submissions"][submission - 1]["items"]}


def unmet(run, level, submission=1):
    return {name for name, item in verdicts(run, level, submission).items() if not item["met"]}


def workspace(run, level, submission=1):
    return run.folder / f"levels/ibex/L{level}/submission-{submission}/files"


def app_calls(run, level, submission=1):
    """The agent's calls that changed something, from level 1 up to this submission."""
    content = run.json(f"levels/ibex/L{level}/submission-{submission}/checkpoint.json")["apps"]
    database = run.folder / "store" / content[:2] / content
    with closing(sqlite3.connect(f"{database.as_uri()}?immutable=1", uri=True)) as connection:
        connection.row_factory = sqlite3.Row
        return connection.execute("SELECT * FROM requests WHERE role = 'agent' AND method != 'GET'").fetchall()


@dataclass(frozen=True)
class Work:
    """What an agent does in one turn."""

    files: dict[str, str | None]
    """None removes the file."""
    calls: tuple[tuple[str, dict], ...] = ()
    first: str = "true"
    """A command to run before the files are written."""
    last: str = "true"

    def with_files(self, files):
        return replace(self, files=self.files | files)

    def commands(self):
        writes = [_writing(name, text) for name, text in self.files.items()]
        calls = [shlex.join(["apps", "call", name, json.dumps(arguments)]) for name, arguments in self.calls]
        return [self.first, *writes, *calls, self.last]


def _writing(name, text):
    if text is None:
        return f"rm {name}"
    return f"mkdir -p $(dirname {name}) && cat > {name} <<'END_OF_FILE'\n{text.rstrip()}\nEND_OF_FILE"


def reference_work(run, level):
    """What the reference changed at this level."""
    now, before = _texts(workspace(run, level)), _texts(workspace(run, level - 1)) if level > 1 else {}
    first = "true"
    if "rtl/ibex_core.sv" in now.keys() - before.keys():
        first = "mkdir -p rtl && cp inputs/house/rtl/* rtl"
        before |= {name.removeprefix("inputs/house/"): text for name, text in before.items()}
    files = {name: text for name, text in now.items() if text != before.get(name) and not name.startswith("inputs/")}
    rows = app_calls(run, level)[len(app_calls(run, level - 1)) if level > 1 else 0 :]
    return Work(files, tuple((row["operation"], _arguments(row)) for row in rows), first)


def _texts(folder):
    files = (file for file in sorted(folder.rglob("*")) if file.is_file() and file.parent.name != ".sim")
    return {str(file.relative_to(folder)): file.read_text("utf-8") for file in files}


def _arguments(row):
    app, name = row["operation"].split(".")
    path = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", load_app(app).operations[name].full_path)
    return re.fullmatch(path, row["path"]).groupdict() | json.loads(row["body"])


def edited(text, old, new):
    assert old in text, f"nothing to replace: {old!r}"
    return text.replace(old, new)
