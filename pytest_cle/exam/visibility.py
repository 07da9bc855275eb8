"""What of this machine a sandbox shows, and what it hides even there."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from pytest_cle.errors import SetupError
from pytest_cle.exam.scratch import scratch_root
from pytest_cle.ladder.cache import cache_folder
from pytest_cle.ladder.finding import LADDER_FILE, bundled_folder
from pytest_cle.ladder.tools import base_python
from pytest_cle.runs.folder import JOURNAL_FILE, PLAN_FILE
from pytest_cle.sandboxes.base import SYSTEM_FOLDERS
from pytest_cle.text import GENERATOR

_OUR_PACKAGES = ("pytest_cle", "cle_reviewer", "cle_services")
_SECRET_NAMES = re.compile(r"\.git|\.cle|\.pytest_cache|pytest[-_]cle-\d.*|" + "|".join(_OUR_PACKAGES))
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_TOO_WIDE = ("/tmp", "/proc", "/sys", "/dev", "/run", "/var/run", "/etc", "/cle", "/workspace", "/state")


@dataclass(frozen=True)
class View:
    shared: list[Path]
    hidden: list[Path]
    isolated: bool
    in_image: bool = False
    """The system's folders and its PATH are then an image's, and not this machine's."""

    def shows(self, path: Path) -> bool:
        places = [path, path.resolve()]
        roots = [*SYSTEM_FOLDERS, *self.shared, *(root.resolve() for root in self.shared)]
        shown = all(any(place.is_relative_to(root) for root in roots) for place in places)
        return not self.isolated or (shown and not any(places[1].is_relative_to(secret) for secret in self.hidden))

    @cached_property
    def search_path(self) -> list[str]:
        """The user's own PATH as far as it can be seen, then the system's."""
        own = [entry for entry in os.get_exec_path() if Path(entry).is_absolute() and self.shows(Path(entry))]
        if self.in_image:
            return [entry for entry in own if any(Path(entry).is_relative_to(root) for root in self.shared)]
        return list(dict.fromkeys([*own, *_SYSTEM_PATH, str(base_python().parent)]))

    def require(self, name: str) -> None:
        """Refuse a program or script that exists on this machine, but that the agent would not find."""
        if "/" not in name and shutil.which(name, path=None if self.in_image else os.pathsep.join(self.search_path)):
            return
        path = Path(name if Path(name).is_file() else shutil.which(name) or name)
        if not path.is_file() or (path.is_absolute() and self.shows(path)):
            return
        whole = path.absolute()
        folder = whole.parents[1] if whole.parent.name == "bin" else whole.parent
        fixes = [] if path.is_absolute() else [f"name it {whole}, since the agent starts in its workspace"]
        fixes += [] if self.shows(whole) else [f"add --cle-mount {folder}"]
        raise SetupError(f"the agent could not find {name}. To mend that, {', and '.join(fixes)}")


def exam_view(secrets: Iterable[Path], isolated: bool, in_image: bool = False) -> View:
    """The system and the interpreter, without the exam itself."""
    specs = [find_spec(name) for name in _OUR_PACKAGES]
    packages = [Path(spec.origin).parent for spec in specs if spec and spec.origin]
    records = [record for package in packages for record in package.parent.glob("pytest_cle-*-info")]
    caches = [cache_folder() / "sources", cache_folder() / "built"]
    hidden = [*secrets, *packages, *records, bundled_folder(), *caches, scratch_root()]
    interpreter = set() if in_image else {Path(sys.base_prefix).resolve(), base_python().parents[1]}
    return View(sorted(interpreter), list(dict.fromkeys(path.resolve() for path in hidden)), isolated, in_image)


def without_project_secrets(view: View, projects: Iterable[Path]) -> View:
    """A project may lie where the sandbox looks anyway, such as /usr/src/app. It is then surveyed like a mount."""
    in_sight = {
        project.resolve() for project in projects if view.isolated and not view.in_image and view.shows(project)
    }
    found = [path for project in in_sight for path, is_secret in _survey(project) if is_secret]
    return replace(view, hidden=[*view.hidden, *found, *(project / ".env" for project in in_sight)])


def agent_view(base: View, programs: Sequence[Path], mounts: Sequence[Path]) -> View:
    shared, hidden = [*base.shared, *programs], list(base.hidden)
    for mount in mounts:
        if not mount.exists():
            raise SetupError(f"--cle-mount: {mount} does not exist. Check the path.")
        real = mount.resolve()
        if any(Path(wide).is_relative_to(real) for wide in _TOO_WIDE) or real.is_relative_to("/proc"):
            raise SetupError(
                f"--cle-mount: {mount} would undo the sandbox. Mount just the folder that the agent needs."
            )
        shared += [mount, real]
        if base.isolated:
            for path, is_secret in _survey(real):
                (hidden if is_secret else shared).append(path)
            if secret := next((secret for secret in hidden if real.is_relative_to(secret)), None):
                raise SetupError(
                    f"--cle-mount: {mount} is hidden from agents, like all of {secret}. Move it elsewhere."
                )
    if base.in_image:
        # A venv that was made from the system's Python must do with the image's, not cover the image's system.
        shared = [path for path in shared if not any(Path(own).is_relative_to(path) for own in _SYSTEM_PATH)]
        shared = [path for path in shared if str(path.parent) not in _SYSTEM_PATH or path in programs]
    return replace(base, shared=list(dict.fromkeys(shared)), hidden=hidden)


def _survey(mount: Path) -> Iterator[tuple[Path, bool]]:
    """What a mount must hide (True), and the interpreters that its venvs bring along (False)."""
    for place, folders, files in os.walk(mount):
        folder = Path(place)
        if LADDER_FILE in files or {PLAN_FILE, JOURNAL_FILE} <= set(files):
            yield folder, True
            folders.clear()
            continue
        if "pyvenv.cfg" in files:
            yield from ((prefix, False) for prefix in _interpreter_prefixes(folder))
        for name in [*folders, *files]:
            if _SECRET_NAMES.fullmatch(name) or (name in files and _is_report(folder / name)):
                if not (folder / name).is_symlink():
                    yield folder / name, True
                if name in folders:
                    folders.remove(name)


def _is_report(file: Path) -> bool:
    with suppress(OSError):
        if file.suffix in (".xml", ".html") and file.is_file():
            with file.open("rb") as stream:
                return f'"{GENERATOR}"'.encode() in stream.read(4096)
    return False


def _interpreter_prefixes(venv: Path) -> Iterator[Path]:
    """Each installation on the chain of links from the venv's python to the real one."""
    python = venv / "bin/python"
    for _ in range(10):
        if not python.is_symlink():
            break
        python = Path(os.path.normpath(python.parent / python.readlink()))
        if not python.is_relative_to(venv) and python.exists() and len(python.parents) > 2:
            # A link in ~/.local/bin, say, must not bring the whole of ~/.local with it.
            yield python if python.is_symlink() else python.parents[1]
            yield python.resolve().parents[1]
