"""Where a sandbox's programs come from: this machine, or a Docker image."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from pytest_cle.errors import SetupError
from pytest_cle.exam.visibility import View
from pytest_cle.ladder.model import Ladder
from pytest_cle.ladder.tools import base_python, check_programs, python_environment
from pytest_cle.sandboxes import supervise
from pytest_cle.sandboxes.base import Job, Mount
from pytest_cle.sandboxes.docker.image import READERS, environment_in_image
from pytest_cle.text import short_path

if TYPE_CHECKING:
    from pytest_cle.sandboxes.docker.sandbox import Docker


class System(Protocol):
    name: str
    """What is built on one system is not reused on another."""
    python: str
    shebang: str
    reader_mounts: list[Mount]
    reader_folders: list[str]
    """With `reader_mounts`, where the packages that read documents are. No agent or submitted code gets the mounts."""

    def equip(self, ladder: Ladder, view: View) -> Path | None:
        """Check the ladder's programs, and give its Python environment if it has one."""


class ThisMachine:
    name = "host"

    def __init__(self) -> None:
        self.python = str(base_python())
        self.shebang = f"#!{self.python} -IS"
        folders = [Path(entry) for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
        self.reader_mounts = [Mount(at, f"/cle/libraries/{n}") for n, at in enumerate(filter(Path.is_dir, folders))]
        self.reader_folders: list[str] = []

    def equip(self, ladder: Ladder, view: View) -> Path | None:
        check_programs(ladder, os.pathsep.join(view.search_path))
        return python_environment(ladder)


class Image:
    python = "python3"
    shebang = "#!/usr/bin/env python3"

    def __init__(self, sandbox: "Docker", tag: str) -> None:
        self.name = sandbox.image_id.removeprefix("sha256:")[:12]
        self.reader_mounts: list[Mount] = []
        self.reader_folders = [str(READERS)]
        self._sandbox, self._tag = sandbox, tag

    def equip(self, ladder: Ladder, view: View) -> Path | None:
        environment = environment_in_image(ladder)
        wanted = [*ladder.spec.requires.programs, *([f"{environment}/bin/python"] if environment else [])]
        if wanted:
            argv = ["sh", "-c", 'for name; do command -v "$name" >/dev/null || echo "$name"; done', "sh", *wanted]
            job = Job(argv, "/", {"PATH": os.pathsep.join(view.search_path)}, shared=view.shared, hidden=view.hidden)
            if missing := supervise.run(self._sandbox, job, "", supervise.after(120)).stdout.split():
                names = ", ".join("its Python packages" if name.endswith("/bin/python") else name for name in missing)
                fix = f"cle image build --tag {self._tag} {short_path(ladder.folder)}"
                raise SetupError(f"{ladder.id} needs {names}, which the image {self._tag} lacks. Run: {fix}")
        return environment
