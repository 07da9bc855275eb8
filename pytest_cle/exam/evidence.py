"""A frozen submission, as the reviewer's tools reach it."""

import filecmp
import json
import posixpath
from pathlib import PurePosixPath
from typing import Any

from pytest_cle.exam.hall import WORKSPACE, Hall
from pytest_cle.exam.scripts import Frozen, Scripts
from pytest_cle.files import copy_files
from pytest_cle.text import printable

COMMAND_SECONDS = 120
MAX_COMMAND_OUTPUT = 20_000


class SandboxedEvidence:
    def __init__(self, hall: Hall, scripts: Scripts, frozen: Frozen) -> None:
        self.has_apps = frozen.snapshots is not None
        self._hall, self._scripts, self._frozen = hall, scripts, frozen
        self._replies: dict[str, str] = {}

    def browse(self, tool: str, arguments: dict[str, Any]) -> str:
        # The groups of one review read much the same, and a look costs a sandbox.
        key = json.dumps([tool, arguments], sort_keys=True)
        if key not in self._replies:
            self._replies[key] = _encodable(self._hall.mask(self._scripts.browse(self._frozen, tool, arguments)))
        return self._replies[key]

    def run_command(self, command: str, *, untouched: bool = False) -> str:
        with self._scripts.scratch() as copy:
            copy_files(self._frozen.inputs, copy, "inputs") if untouched else copy_files(self._frozen.files, copy)
            done = self._scripts.run_submitted(["sh", "-c", command.replace("\0", "")], copy, "", COMMAND_SECONDS)
        ending = f"stopped after {COMMAND_SECONDS} s" if done.returncode is None else f"exit status {done.returncode}"
        return f"{printable(self._hall.mask(done.stdout + done.stderr), MAX_COMMAND_OUTPUT)}\n[{ending}]"

    def was_handed_out(self, path: str) -> bool:
        place = PurePosixPath(posixpath.normpath(posixpath.join(WORKSPACE, path)))
        if not place.is_relative_to(f"{WORKSPACE}/inputs"):
            return False
        name = place.relative_to(f"{WORKSPACE}/inputs")
        given, submitted = self._frozen.inputs / name, self._frozen.files / "inputs" / name
        return given.is_file() and submitted.is_file() and filecmp.cmp(given, submitted, shallow=False)


def _encodable(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8, and no provider takes those."""
    return text.encode(errors="replace").decode()
