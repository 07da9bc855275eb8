"""The user's own agent: any program, run once a turn with the message on stdin."""

import re
import shlex
from pathlib import Path

from pytest_cle.errors import Fault, SetupError
from pytest_cle.gateway.providers import sdk_variables
from pytest_cle.harnesses.base import HarnessInfo, Turn
from pytest_cle.settings import Settings

_INTERPRETER = re.compile(r"(python|node|bash|sh|ruby|perl)[\d.]*")
_NOT_FOUND = re.compile(r"not found|No such file|No module named|Cannot find module")
_MOUNT_HINT = "The command runs in the workspace, in a sandbox. Give absolute paths, and show them with --cle-mount."


class Command:
    def __init__(self, settings: Settings) -> None:
        settings.harness_options()
        if not settings.command:
            raise SetupError('--cle-harness command needs --cle-command "...", a program that reads a task on stdin.')
        self._command, self._model = settings.command, settings.model

    def prepare(self) -> HarnessInfo:
        try:
            words = shlex.split(self._command)
        except ValueError:  # The shell is the judge of its own syntax.
            words = []
        runs_a_script = len(words) > 1 and _INTERPRETER.fullmatch(Path(words[0]).name)
        return HarnessInfo(version="", carries_over="CLE_STATE_DIR", needs_visible=words[: 2 if runs_a_script else 1])

    def take_turn(self, turn: Turn) -> None:
        env = {
            "CLE_STATE_DIR": turn.state,
            "CLE_STATE_ID": turn.state_id,
            "CLE_CONVERSATION": turn.conversation,
            "CLE_MODEL": self._model or "",
            **(sdk_variables(turn.gateway) if turn.gateway else {}),
        }
        done = turn.run(["/bin/sh", "-c", self._command], env=env, stdin=turn.message, on_line=turn.report_action)
        if done.returncode:
            said = done.stderr.strip()[-2000:]
            hint = f"\n{_MOUNT_HINT}" if _NOT_FOUND.search(said) else ""
            ending = f"The end of its stderr:\n{said}{hint}" if said else "It wrote nothing to stderr."
            raise Fault("harness", f"the command exited with status {done.returncode}. {ending}")
