"""No isolation: a plain process with a clean environment, for machines without bubblewrap."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_cle.files import remove
from pytest_cle.sandboxes.base import Job, Mount, Process


class Local:
    isolated = False

    def check(self) -> None:
        pass

    def locate(self, mount: Mount) -> str:
        return str(mount.source)

    @contextmanager
    def start(self, job: Job) -> Iterator[Process]:
        private = Path(tempfile.mkdtemp(prefix="cle-"))
        folders = {"HOME": private / "home", "TMPDIR": private / "tmp"}
        for folder in folders.values():
            folder.mkdir()
        env = {name: str(folder) for name, folder in folders.items()} | dict(job.env)
        reader, writer = os.pipe()
        try:
            with (
                subprocess.Popen(
                    [sys.executable, "-P", str(Path(__file__).with_name("local_warden.py")), str(reader)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    pass_fds=[reader],
                    start_new_session=True,
                ) as process,
                os.fdopen(writer, "w") as lifeline,
            ):
                print(json.dumps({"argv": list(job.argv), "cwd": job.cwd, "env": env}), file=lifeline, flush=True)
                yield process
        finally:
            os.close(reader)
            remove(private)
