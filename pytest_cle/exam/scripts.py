"""Runs a ladder's own scripts, each in a new sandbox. `cle_reviewer.inside` is the other end of the line."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cle_reviewer.rubric import Item
from pytest_cle.errors import Blame, Fault
from pytest_cle.exam.hall import WORKSPACE, Hall
from pytest_cle.files import copy_files, keep_only_regular_files, remove
from pytest_cle.ladder.cache import cache_folder
from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.model import DEFAULT_NOW, Level
from pytest_cle.sandboxes import supervise
from pytest_cle.sandboxes.base import Mount
from pytest_cle.serving import Endpoint

SCRIPT_SECONDS = 3600
BROWSE_SECONDS = 60
_SCRIPTS = {"prepare": "prepare.py", "solve": "solution.py", "check": "checks.py"}


@dataclass(frozen=True)
class Frozen:
    """A submission as the reviewer gets it."""

    files: Path
    inputs: Path
    snapshots: Path | None
    """The folder of before.db and after.db, if the ladder has apps."""


class Scripts:
    def __init__(self, hall: Hall, variant: Variant, level: Level) -> None:
        self._hall, self._variant, self._level = hall, variant, level
        self._ladder, self._system = variant.ladder, hall.equipment.system
        self._supplies = hall.equipment.supplies[self._ladder.id]

    def prepare(self, inputs: Path, api: Endpoint | None) -> None:
        self._ask({"job": "prepare"}, {"inputs": Mount(inputs, "/cle/inputs", writable=True)}, api=api, authoring=True)

    def solve(self, workspace: Path, lessons: Mapping[str, Any], api: Endpoint | None) -> None:
        places = {"workspace": Mount(workspace, WORKSPACE, writable=True)}
        inputs = f"{self._hall.sandbox.locate(places['workspace'])}/inputs"
        self._ask({"job": "solve", "given": {"lessons": lessons, "inputs": inputs}}, places, api=api)

    def check(self, frozen: Frozen, items: Sequence[Item]) -> list[dict[str, Any]]:
        lessons = self._variant.lessons(self._level.number)
        asked = [
            item.model_dump(include={"id", "check", "args", "timeout"})
            | {"alternatives": {name: lessons[name].alternatives for name in item.needs}}
            for item in items
        ]
        request = {"job": "check", "items": asked, "given": {"reviewing": True}}
        seconds = SCRIPT_SECONDS + sum(item.timeout for item in items)
        return list(self._ask(request, _evidence(frozen), authoring=True, submission=frozen.files, seconds=seconds))

    def browse(self, frozen: Frozen, tool: str, arguments: Mapping[str, Any]) -> str:
        request = {"job": "browse", "tool": tool, "arguments": arguments}
        return str(self._ask(request, _evidence(frozen), seconds=BROWSE_SECONDS))

    def run_submitted(self, argv: Sequence[str], folder: Path, stdin: str, seconds: float) -> supervise.Finished:
        """In a sandbox that holds nothing of the ladder but its tools."""
        job = self._hall.job(self._ladder.id, argv, [Mount(folder, WORKSPACE, writable=True)])
        done = supervise.run(self._hall.sandbox, job, stdin, supervise.after(seconds))
        keep_only_regular_files(folder)
        return done

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        folder = self._hall.scratch.new_folder()
        try:
            yield folder
        finally:
            remove(folder)

    def _ask(
        self,
        request: dict[str, Any],
        places: dict[str, Mount],
        *,
        api: Endpoint | None = None,
        authoring: bool = False,
        submission: Path | None = None,
        seconds: float = SCRIPT_SECONDS,
    ) -> Any:
        """`authoring` adds what only prepare.py and checks.py may have: the seed, the sources and the cache."""
        locate = self._hall.sandbox.locate
        answers: dict[str, Any] = {}

        def on_line(line: str) -> str | None:
            message = json.loads(line)
            if message["kind"] == "run" and submission:
                return json.dumps(self._run_for_check(message["body"], scratch, submission)) + "\n"
            answers[message["kind"]] = message["body"]
            return None

        with self.scratch() as scratch:
            places = {"scratch": Mount(scratch, "/cle/scratch", writable=True), **places, **self._own_places(authoring)}
            sources = {name: Mount(path, f"/cle/sources/{name}") for name, path in self._supplies.sources.items()}
            given = self._facts(api) | {name: locate(mount) for name, mount in places.items()}
            if authoring:
                given |= {"seed": self._variant.seed, "sources": {name: locate(at) for name, at in sources.items()}}
            given["libraries"] = [*map(locate, self._system.reader_mounts), *self._system.reader_folders]
            job = self._hall.job(
                self._ladder.id,
                [*self._python(), f"{locate(self._hall.runner)}/inside/boot.py"],
                [
                    *places.values(),
                    *(sources.values() if authoring else ()),
                    self._hall.runner,
                    *self._system.reader_mounts,
                ],
                env={"PYTHONHASHSEED": "0"},
                ports=[api.port] if api else [],
            )
            line = json.dumps({**request, "given": given | request.get("given", {})}) + "\n"
            done = supervise.run(self._hall.sandbox, job, line, supervise.after(seconds), on_line, dialogue=True)
        return self._outcome(request["job"], answers, done)

    def _own_places(self, authoring: bool) -> dict[str, Mount]:
        places = {"ladder": Mount(self._ladder.folder, "/cle/ladder")}
        if authoring:
            cache = cache_folder() / "built" / f"{self._ladder.id}-{self._ladder.digest[:16]}-{self._system.name}"
            cache.mkdir(parents=True, exist_ok=True)
            places["cache"] = Mount(cache, "/cle/cache", writable=True)
        return places

    def _facts(self, api: Endpoint | None) -> dict[str, Any]:
        return {
            **self._variant.names(self._level.number),
            "level": self._level.number,
            "now": (self._level.now or DEFAULT_NOW).isoformat(),
            "api": api and {"port": api.port, "token": api.token},
        }

    def _python(self) -> list[str]:
        environment = self._supplies.environment
        return [*([str(environment / "bin/python")] if environment else [self._system.python, "-S"]), "-s", "-P", "-B"]

    def _run_for_check(self, asked: dict[str, Any], scratch: Path, submission: Path) -> dict[str, Any]:
        folder = scratch / asked["folder"]
        if asked["copy_submission"]:
            copy_files(submission, folder)
        done = self.run_submitted(asked["argv"], folder, asked["stdin"], asked["timeout"])
        returncode = -9 if done.returncode is None else done.returncode
        return {"returncode": returncode, "stdout": done.stdout, "stderr": done.stderr, "timed_out": returncode == -9}

    def _outcome(self, job: str, answers: dict[str, Any], done: supervise.Finished) -> Any:
        if "done" in answers:
            return answers["done"]
        if job == "browse" and done.returncode is None:
            return f"Error: this took more than {BROWSE_SECONDS} s. Ask for less."
        blame: Blame = "ladder" if "fault" in answers and job in _SCRIPTS else "reviewer"
        script = f"{self._ladder.id}/L{self._level.number}/{_SCRIPTS[job]}" if job in _SCRIPTS else "a review tool"
        ending = "did not finish in time" if done.returncode is None else f"ended with status {done.returncode}"
        cause = f"failed: {answers['fault']}" if "fault" in answers else f"{ending}\n{done.stderr[-2000:]}"
        raise Fault(blame if job in ("check", "browse") else "ladder", f"{script} {cause}".strip())


def _evidence(frozen: Frozen) -> dict[str, Mount]:
    places = {"workspace": Mount(frozen.files, WORKSPACE), "inputs": Mount(frozen.inputs, "/cle/inputs")}
    return places | ({"snapshots": Mount(frozen.snapshots, "/cle/snapshots")} if frozen.snapshots else {})
