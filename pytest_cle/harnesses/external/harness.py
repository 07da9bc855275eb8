"""Lays each turn on the desk, and waits until the player has submitted."""

import secrets
from pathlib import Path

from pytest_cle.errors import Fault, SetupError
from pytest_cle.harnesses.base import HarnessInfo, Turn
from pytest_cle.harnesses.external.api import desk_api
from pytest_cle.harnesses.external.desk import Desk
from pytest_cle.harnesses.external.ticket import DEFAULT_TICKET, write_ticket
from pytest_cle.sandboxes.supervise import after
from pytest_cle.serving import Endpoint, Server
from pytest_cle.settings import Settings
from pytest_cle.usage import UNKNOWN


class External:
    def __init__(self, settings: Settings) -> None:
        options = settings.harness_options(ticket=DEFAULT_TICKET, port="0", wait="86400")
        for name in ("port", "wait"):
            if not options[name].isdecimal():
                raise SetupError(f"--cle-harness-option {name} takes a whole number, not {options[name]!r}.")
        self._ticket, self._port, self._wait = Path(options["ticket"]), int(options["port"]), int(options["wait"])
        self._desk = Desk()
        self._server: Server | None = None

    def prepare(self) -> HarnessInfo:
        keeps = f"$CLE_STATE_DIR, and whatever the player keeps. Play with `cle play task` (ticket: {self._ticket})"
        return HarnessInfo(version="", carries_over=keeps, provider="none", outside_sandbox=True)

    def take_turn(self, turn: Turn) -> None:
        turn.stop_clock()
        turn.report_usage(UNKNOWN)
        turn.report_action("waiting for the player")
        self._server = self._server or self._serve()
        desk, tired_of_waiting = self._desk, after(self._wait)
        with desk.changed:
            desk.turn, desk.taken = turn, False
            desk.changed.notify_all()
            try:
                while desk.turn and not turn.must_stop():
                    if desk.left:
                        raise Fault("harness", "the player left.")
                    if not desk.taken and tired_of_waiting():
                        raise Fault("harness", f"nobody asked for the task within {self._wait} s.")
                    desk.changed.wait(0.2)
            finally:
                desk.turn = None

    def close(self) -> None:
        with self._desk.changed:
            self._desk.over = True
            self._desk.changed.notify_all()
        if self._server:
            self._server.close()

    def _serve(self) -> Server:
        token = secrets.token_hex(20)
        try:
            server = Server(desk_api(self._desk, token), self._port)
        except (OSError, OverflowError) as error:
            raise Fault("machine", f"cannot listen on port {self._port}: {error}. Choose another.") from None
        write_ticket(self._ticket, Endpoint(server.port, token).url, token)
        return server
