"""Runs a script of `inside/` in the sandbox, for work that a program's own command line cannot do.

The script defines `main(job, tell)`. Each `tell(event, **details)` is a line of the transcript, and these also act:

    started, finished    the agent's clock runs between them, and not for start-up or background learning
    memo                 its details are kept for the conversation's next turn
    action               its `text` goes to the progress line
    failed               its `text` says why the turn is an error
"""

import json
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pytest_cle.errors import Fault
from pytest_cle.harnesses.base import Turn
from pytest_cle.harnesses.programs import crash, json_event, with_home_links
from pytest_cle.sandboxes.base import Mount

BACKGROUND_SECONDS = 1800
# This package is hidden in the sandbox, so the script comes on stdin. Whatever else is printed goes to stderr.
_BOOT = """
import json, os, sys
name, source, job = json.load(sys.stdin)
events = os.fdopen(os.dup(1), "w", 1)
os.dup2(2, 1)
exec(compile(source, name, "exec"), script := {"__name__": name})
script["main"](job, lambda event, **details: events.write(json.dumps({"event": event, **details}, default=str) + "\\n"))
"""


def launch(
    turn: Turn,
    title: str,
    python: Path,
    script: str,
    job: Mapping[str, Any],
    *,
    env: Mapping[str, str],
    home_links: Mapping[str, str],
    mounts: Sequence[Mount] = (),
) -> bool:
    """Returns whether the script ran to its end. If not, the exam stopped it."""
    source = (Path(__file__).with_name("inside") / f"{script}.py").read_text(encoding="utf-8")
    argv = with_home_links(home_links, [str(python), "-P", "-c", _BOOT])
    events = _Events(turn)
    stdin = json.dumps([script, source, job])
    done = turn.run(argv, env=env, stdin=stdin, on_line=events.read, until=events.overdue, mounts=mounts)
    if events.failure:
        raise Fault("harness", f"{title} gave up: {events.failure}")
    if done.returncode is None and events.overdue():
        stage = "finish its background learning" if events.finished else "start"
        raise Fault("harness", f"{title} did not {stage} within {BACKGROUND_SECONDS // 60} minutes.")
    if done.returncode or (done.returncode == 0 and not events.finished):
        raise crash(title, done)
    return done.returncode == 0


class _Events:
    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self.failure = ""
        self.finished = False
        self._stop_clock()

    def read(self, line: str) -> None:
        match json_event(line):
            case {"event": "started"}:
                self._deadline = float("inf")
                self._turn.start_clock()
            case {"event": "finished"}:
                self.finished = True
                self._stop_clock()
            case {"event": "memo", **details}:
                self._turn.memo.update({key: str(value) for key, value in details.items()})
            case {"event": "action", "text": str(text)}:
                self._turn.report_action(text)
            case {"event": "failed", "text": str(text)}:
                self.failure = text

    def overdue(self) -> bool:
        return bool(self.failure) or time.monotonic() > self._deadline

    def _stop_clock(self) -> None:
        self._deadline = time.monotonic() + BACKGROUND_SECONDS
        self._turn.stop_clock()
