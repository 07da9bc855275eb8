#!/usr/bin/env python3
"""Find and call the operations of the apps.

  apps                            the apps, who you are, and the time
  apps search close issue         the best matches; an app's name alone lists all of its operations
  apps describe APP.OPERATION     its rules, arguments and reply
  apps call APP.OPERATION ARGUMENT...

Each ARGUMENT is one of:

  '{"title": "Hi", "size": 3}'    a JSON object, or - to read one from standard input
  title=Hi                        text
  size:=3                         any JSON value
  file@report.pdf                 a file to upload
  to[]=lee@company.example        with [], one more member of a list; also []:= and []@

The reply is JSON. The exit status is 0 if the call was done, 1 if it was refused, 2 for bad usage, and 3 if the apps
failed or could not be reached.
"""

# This file is copied into the agent's sandbox alone, and runs on whichever Python 3 is there.
from __future__ import annotations

import argparse
import base64
import http.client
import json
import os
import re
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

TIMEOUT_SECONDS = 120
_ARGUMENT = re.compile(r"(\w+)(\[\])?(:=|=|@)(.*)", re.DOTALL)


def main(argv: list[str] | None = None) -> int:
    parser = _parser()
    # argparse stops collecting arguments at an option, such as a header in their midst.
    options, more = parser.parse_known_args(argv)
    if more and options.command != "call":
        parser.error(f"unrecognized arguments: {' '.join(more)}")
    url, token = os.environ.get("CLE_API_URL"), os.environ.get("CLE_API_TOKEN")
    if not url or not token:
        parser.error("CLE_API_URL and CLE_API_TOKEN are not both set, so there are no apps to call")
    try:
        method, path, body = _request(options, more)
        headers = {**dict(map(_header, options.header)), "Authorization": f"Bearer {token}"}
    except (ValueError, OSError) as error:
        parser.error(str(error))
    try:
        status, reply = _send(url, method, path, headers, body)
    except (OSError, ValueError, http.client.HTTPException) as error:
        print(f"apps: no answer from {url}: {error}", file=sys.stderr)
        return 3
    if status != 200:
        _show(reply, sys.stderr)
        return 1 if status < 500 else 3
    try:
        _show(_save(reply, options.save) if options.save else reply, sys.stdout)
    except (ValueError, OSError) as error:
        _show(reply, sys.stdout)
        parser.error(f"the call was done, but its reply was not saved: {error}")
    return 0


def _parser() -> argparse.ArgumentParser:
    style: dict[str, Any] = {"description": __doc__, "formatter_class": argparse.RawDescriptionHelpFormatter}
    parser = argparse.ArgumentParser(prog="apps", **style)
    parser.set_defaults(header=[], save=None)
    commands = parser.add_subparsers(dest="command")
    commands.add_parser("search").add_argument("words", nargs="+")
    commands.add_parser("describe").add_argument("operation")
    call = commands.add_parser("call", allow_abbrev=False, **style)
    call.add_argument("operation")
    call.add_argument("arguments", nargs="*")
    call.add_argument("-H", "--header", action="append", default=[], metavar="'NAME: VALUE'")
    call.add_argument("--save", type=Path, metavar="PATH", help="write a downloaded file here")
    return parser


def _request(options: argparse.Namespace, more: list[str]) -> tuple[str, str, bytes | None]:
    if options.command is None:
        return "GET", "/", None
    if options.command == "search":
        return "GET", f"/operations?query={quote(' '.join(options.words))}", None
    path = f"/operations/{quote(options.operation, safe='')}"
    if options.command == "describe":
        return "GET", path, None
    return "POST", path, json.dumps(_arguments(options.arguments + more)).encode()


def _arguments(words: list[str]) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for word in words:
        if word == "-" or word.lstrip().startswith("{"):
            fields = _json(sys.stdin.read() if word == "-" else word)
            if not isinstance(fields, dict):
                raise ValueError("standard input must hold one JSON object")
            arguments.update(fields)
            continue
        match = _ARGUMENT.fullmatch(word)
        if not match:
            raise ValueError(f"cannot read {word!r}: write NAME=TEXT, NAME:=JSON, NAME@FILE or a JSON object")
        name, is_member, sign, text = match.groups()
        value = text if sign == "=" else _json(text) if sign == ":=" else _upload(Path(text))
        if name in arguments and not (is_member and isinstance(arguments[name], list)):
            raise ValueError(f"{name} is given twice: for a list, write {name}[]{sign}... each time")
        arguments[name] = [*arguments.get(name, []), value] if is_member else value
    return arguments


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise ValueError(f"{text[:60]!r} is not JSON: {error}") from None


def _upload(path: Path) -> dict[str, str]:
    content = path.read_bytes()
    text = content.decode(errors="replace")
    if text.encode() == content and "\0" not in text:
        return {"filename": path.name, "text": text}
    return {"filename": path.name, "base64": base64.b64encode(content).decode()}


def _header(line: str) -> tuple[str, str]:
    match = re.fullmatch(r"([A-Za-z0-9-]+):([ -~]*)", line)
    if not match:
        raise ValueError(f"cannot read the header {line!r}: write 'NAME: VALUE', in ASCII")
    return match[1], match[2].strip()


def _send(url: str, method: str, path: str, headers: dict[str, str], body: bytes | None) -> tuple[int, Any]:
    # Unlike urllib, this takes no notice of the proxy variables, which are for the outside world.
    address = urlsplit(url)
    kind = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
    connection = kind(address.netloc, timeout=TIMEOUT_SECONDS)
    try:
        connection.request(method, address.path.rstrip("/") + path, body, headers)
        response = connection.getresponse()
        return response.status, json.loads(response.read())
    finally:
        connection.close()


def _save(reply: Any, path: Path) -> dict[str, Any]:
    if not isinstance(reply, dict) or not {"text", "base64"} <= set(reply):
        raise ValueError("it is not a file")
    content = base64.b64decode(reply["base64"]) if reply["text"] is None else reply["text"].encode()
    path.write_bytes(content)
    return {"saved": str(path), "size": len(content)}


def _show(value: Any, stream: Any) -> None:
    # Bytes, because the sandbox's locale may be plain C. One line, because the reader pays for every token.
    stream.buffer.write(json.dumps(value, ensure_ascii=False).encode() + b"\n")
    stream.flush()


if __name__ == "__main__":
    sys.exit(main())
