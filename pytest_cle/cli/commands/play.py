"""Climb ladders yourself, or let an agent of your own do it from a shell.

Begin with `cle play start -k invoices`, which takes pytest's arguments. Then read the task, do the work, and submit.
"""

import argparse
import base64
import http.client
import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pytest_cle.errors import SetupError
from pytest_cle.harnesses.external.ticket import DEFAULT_TICKET, read_ticket


class _Closed(SetupError):
    pass


def add_arguments(parser: argparse.ArgumentParser) -> None:
    ticket = os.environ.get("CLE_TICKET") or DEFAULT_TICKET
    parser.add_argument(
        "--ticket", type=Path, default=ticket, help=f"the exam's address ($CLE_TICKET, {DEFAULT_TICKET})"
    )
    steps = parser.add_subparsers(required=True, metavar="STEP")

    def step(action: Callable[[argparse.Namespace], Any], summary: str, *positionals: str, rest: str = "") -> None:
        # With another prefix, pytest's and the shell's own options pass through.
        prefix = "\0" if rest else "-"
        subparser = steps.add_parser(action.__name__[1:], help=summary, prefix_chars=prefix, add_help=not rest)
        subparser.set_defaults(step=action)
        for positional in positionals:
            subparser.add_argument(positional.rstrip("?"), nargs="?" if positional.endswith("?") else None)
        if rest:
            subparser.add_argument("words", nargs="*", metavar=rest)

    step(_start, "begin an exam in the background", rest="PYTEST_ARGUMENT")
    step(_task, "show the current message")
    step(_ls, "list the workspace's files")
    step(_get, "print a file of the workspace, or save it as LOCAL", "path", "local?")
    step(_put, "write a file of the workspace, from LOCAL or from stdin", "path", "local?")
    step(_run, "run a shell command in the workspace; with none, read it from stdin", rest="COMMAND")
    step(_apps, "find and call the apps' operations; try `cle play apps --help`", rest="ARGUMENT")
    step(_submit, "hand in the work, and show the next message with any verdict")
    step(_leave, "give up the run")


def run(arguments: argparse.Namespace) -> int:
    return int(arguments.step(arguments) or 0)


def _start(arguments: argparse.Namespace) -> int:
    ticket: Path = arguments.ticket
    if ticket.exists() and _is_open(arguments):
        raise SetupError(f"{ticket} belongs to an exam that is still open. End it with: cle play leave")
    ticket.unlink(missing_ok=True)
    log = ticket.with_suffix(".log")
    log.parent.mkdir(parents=True, exist_ok=True)
    own = ["--cle-harness=external", f"--cle-harness-option=ticket={ticket}", "--cle-progress=0"]
    with log.open("wb") as output:
        argv = [sys.executable, "-m", "pytest", *own, *arguments.words]
        exam = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True)
    while not ticket.exists():
        if exam.poll() is not None:
            raise SetupError(f"the exam did not start:\n{log.read_text(errors='replace')[-3000:]}")
        time.sleep(0.1)
    print(f"The exam is open. Its results, with the answers, go to {log}. Next: cle play task")
    return 0


def _task(arguments: argparse.Namespace, action: str = "get_task") -> None:
    try:
        reply = _ask(arguments, action)
        while reply["status"] == "waiting":
            reply = _ask(arguments, "get_task")
    except _Closed:
        reply = {"status": "finished"}
    if reply["status"] == "open":
        print(f"[conversation {reply['conversation'][:8]}]\n{reply['message']}", end="")
    elif reply["status"] == "conversation over":
        print("This conversation is over. The next begins with: cle play task")
    else:
        print("The exam is over.")


def _submit(arguments: argparse.Namespace) -> None:
    _task(arguments, "submit")


def _ls(arguments: argparse.Namespace) -> None:
    for file in _ask(arguments, "list_files"):
        _show(f"{file['size']:>10} {file['path']}\n", sys.stdout)


def _get(arguments: argparse.Namespace) -> None:
    reply = _ask(arguments, "read_file", path=arguments.path)
    content = reply["text"].encode() if "text" in reply else base64.b64decode(reply["base64"])
    (Path(arguments.local).write_bytes if arguments.local else sys.stdout.buffer.write)(content)


def _put(arguments: argparse.Namespace) -> None:
    content = Path(arguments.local).read_bytes() if arguments.local else sys.stdin.buffer.read()
    _ask(arguments, "write_file", path=arguments.path, base64=base64.b64encode(content).decode())


def _run(arguments: argparse.Namespace) -> int:
    words = arguments.words
    reply = _ask(arguments, "run_command", command=shlex.join(words) if words[1:] else "".join(words or sys.stdin))
    _show(reply["stdout"], sys.stdout)
    _show(reply["stderr"] + ("[stopped: out of time]\n" if reply["status"] is None else ""), sys.stderr)
    return 124 if reply["status"] is None else int(reply["status"])


def _apps(arguments: argparse.Namespace) -> int:
    arguments.words = ["apps", *arguments.words]
    return _run(arguments)


def _leave(arguments: argparse.Namespace) -> None:
    _ask(arguments, "leave")


def _show(text: str, stream: Any) -> None:
    stream.buffer.write(text.encode(errors="replace"))


def _is_open(arguments: argparse.Namespace) -> bool:
    try:
        _ask(arguments, "list_files")
    except SetupError as error:
        return not isinstance(error, _Closed)
    return True


def _ask(arguments: argparse.Namespace, action: str, **fields: Any) -> Any:
    url, token = read_ticket(arguments.ticket)
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    try:
        connection.request("POST", f"/{action}", json.dumps(fields), {"Authorization": f"Bearer {token}"})
        response = connection.getresponse()
        if response.status == 401:
            raise ConnectionError
        reply = json.loads(response.read())
    except (OSError, http.client.HTTPException):
        raise _Closed(f"the exam of {arguments.ticket} is over. Begin another with: cle play start") from None
    finally:
        connection.close()
    if response.status != 200:
        raise SetupError(reply["error"])
    return reply
