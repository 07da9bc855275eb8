"""Does the one job that the host asks for: a ladder's script, its checks, or a reviewer's look at the submission."""

import importlib
from typing import Any

from cle_reviewer.inside.assertions import import_from
from cle_reviewer.inside.checking import describe, run_checks
from cle_reviewer.inside.failures import LadderFault, ReaderFault, Unreadable
from cle_reviewer.inside.host import Host
from cle_reviewer.inside.work import Work

SCRIPTS = {"prepare": "prepare", "solve": "solution", "check": "checks"}


def main() -> None:
    host = Host()
    request = host.receive()
    work = Work(request["given"], host)
    try:
        host.send("done", _browse(request, work) if request["job"] == "browse" else _run_script(request, work, host))
    except LadderFault as fault:
        host.send("fault", str(fault))
    except (Exception, SystemExit) as error:
        host.send("fault", describe(error, work))


def _run_script(request: dict[str, Any], work: Work, host: Host) -> Any:
    import_from(work.ladder, work.ladder / f"L{work.level}")
    module = importlib.import_module(SCRIPTS[request["job"]])
    if request["job"] != "check":
        getattr(module, request["job"])(work)
        return None

    def work_with(lesson: str, value: Any) -> Work:
        return Work({**request["given"], "lessons": {**work.lessons, lesson: value}}, host, work._reader)

    return run_checks(module, request["items"], work, work_with)


def _browse(request: dict[str, Any], work: Work) -> str:
    import re
    import sqlite3

    from cle_reviewer.inside import browsing

    try:
        return str(getattr(browsing, request["tool"])(work, **request["arguments"]))
    except ReaderFault:
        raise
    except (ValueError, OSError, Unreadable, re.error, sqlite3.Error, LadderFault) as mistake:
        return f"Error: {mistake}"
