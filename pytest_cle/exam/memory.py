"""The harness's state: a folder, and through hooks whatever it keeps elsewhere."""

import traceback
from collections.abc import Callable
from pathlib import Path

from pytest_cle.errors import Fault
from pytest_cle.exam.hall import Hall
from pytest_cle.files import fresh_folder, remove
from pytest_cle.runs.checkpoints import INITIAL_STATE_FILE, Checkpoint, Tree
from pytest_cle.runs.folder import read_record


class Memory:
    def __init__(self, hall: Hall, folder: Path) -> None:
        self.folder = folder
        self.id = ""
        self._hall, self._hooks = hall, hall.equipment.extensions
        self._outside = folder.with_name("outside-memory")

    def use(self, number: int) -> None:
        """A number that is not the current one starts again from the initial state."""
        wanted = f"cle_{self._hall.folder.plan.id}_{number}"
        if wanted == self.id:
            return
        self.drop()
        self.id = wanted
        initial = read_record(self._hall.folder.path / INITIAL_STATE_FILE, Checkpoint)
        self._hall.store.restore(initial.state, self.folder)
        if initial.outside_memory:
            self._hall.store.restore(initial.outside_memory, self._outside)
            _call(self._hooks.restore_memory, state_id=self.id, folder=self._outside)

    def settle(self) -> None:
        _call(self._hooks.settle_memory, state_id=self.id)

    def save_outside(self) -> Tree:
        _call(self._hooks.save_memory, state_id=self.id, folder=fresh_folder(self._outside))
        tree = self._hall.store.save(self._outside)
        remove(self._outside)
        return tree

    def drop(self) -> None:
        dropped, self.id = self.id, ""
        try:
            if dropped:
                self._hooks.drop_memory(state_id=dropped)
        except Exception as error:
            # The id is never used again, so no result depends on this.
            self._hall.folder.log("warning", text=self._hall.mask(f"the memory {dropped} was not dropped: {error!r}"))


def _call(hook: Callable[..., object], **arguments: object) -> None:
    try:
        hook(**arguments)
    except Exception:
        raise Fault("harness", f"a memory hook failed:\n{traceback.format_exc(limit=-3)}") from None
