"""Linux namespaces, through bubblewrap."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

import psutil

from pytest_cle.errors import Fault, SetupError
from pytest_cle.sandboxes import supervise
from pytest_cle.sandboxes.base import SYSTEM_FOLDERS, Job, Mount, Process
from pytest_cle.sandboxes.masks import masks
from pytest_cle.sandboxes.ports import PortRelay, hosts_file, routes_for

# As root, a command that kept its capabilities could remount a read-only folder.
_ISOLATION = "--unshare-all --unshare-user --uid 1000 --gid 1000 --hostname exam --cap-drop ALL --new-session"
# The rest of /etc may hold credentials.
_SETTINGS = (
    "alternatives ld.so.cache ld.so.conf ld.so.conf.d fonts java* libreoffice mime.types os-release perl protocols"
    " services ssl/certs ssl/openssl.cnf terminfo"
)
_HOME = "/cle/home"
_MADE_UP = {
    "/etc/passwd": f"agent:x:1000:1000::{_HOME}:/bin/bash\n",
    "/etc/group": "agent:x:1000:\n",
}
_UBUNTU_FIX = "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"


class Bubblewrap:
    isolated = True

    def __init__(self) -> None:
        self._program = shutil.which("bwrap")
        self._settings = [path for pattern in _SETTINGS.split() for path in Path("/etc").glob(pattern) if path.exists()]

    def check(self) -> None:
        if sys.platform != "linux":
            raise SetupError("bubblewrap runs only on Linux. Use a Linux machine or container.")
        if self._program is None:
            raise SetupError("bubblewrap is not installed. Run: sudo apt-get install bubblewrap")
        try:
            supervise.run(self, Job(["/bin/sh", "-c", ":"], "/", {}), "", supervise.after(30))
        except Fault as fault:
            raise SetupError(
                f"{fault}\nIt needs user namespaces. On Ubuntu 24.04, run: {_UBUNTU_FIX}\n"
                "In a container, start that with --privileged."
            ) from None

    def locate(self, mount: Mount) -> str:
        return mount.target

    @contextmanager
    def start(self, job: Job) -> Iterator[Process]:
        with ExitStack() as stack:
            status, status_end = _pipe(stack)
            options = [*_ISOLATION.split(), "--die-with-parent", "--json-status-fd", str(status_end.fileno())]
            passed = [status_end]
            routes = [] if job.way_out.open else routes_for(job)
            hosts = "127.0.0.1 localhost exam\n" + hosts_file(routes)
            if job.way_out.open:
                options += ["--share-net", "--ro-bind-try", "/etc/resolv.conf", "/etc/resolv.conf"]
                hosts += Path("/etc/hosts").read_text()
            for name, content in (_MADE_UP | {"/etc/hosts": hosts}).items():
                reader, writer = _pipe(stack)
                writer.write(content.encode())
                writer.close()
                options += ["--file", str(reader.fileno()), name]
                passed.append(reader)
            # The shell turns a missing program into exit status 127, which tells it from a sandbox that failed.
            argv = ["/bin/sh", "-c", 'exec "$@"', "sh", *job.argv]
            if routes:
                relay = stack.enter_context(PortRelay(routes))
                argv = [*relay.launcher, *argv]
                passed.append(relay.inner_end)
            process = subprocess.Popen(
                [self._program or "bwrap", *options, *self._layout(job), "--chdir", job.cwd, "--", *argv],
                env={"HOME": _HOME, "TMPDIR": "/tmp", **job.env},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[file.fileno() for file in passed],
                start_new_session=True,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            for file in passed:
                file.close()
            stack.callback(_end_namespace, _first_process(status))
            yield process
            os.set_blocking(status.fileno(), False)
            if routes and relay.failure:
                raise Fault("sandbox", f"cannot open the sandbox's ports: {relay.failure}")
            # bwrap reports an exit code only if it got as far as running the command.
            if process.returncode is not None and b"exit-code" not in (status.read() or b""):
                raise Fault("sandbox", f"bubblewrap failed, with exit status {process.returncode}")

    def _layout(self, job: Job) -> list[str]:
        options = ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--dir", _HOME]
        shown = list(self._settings)
        for folder in SYSTEM_FOLDERS:
            if folder.is_symlink():
                options += ["--symlink", str(folder.readlink()), str(folder)]
            elif folder.is_dir():
                shown.append(folder)
        for path in sorted(job.shared):
            if not any(path.is_relative_to(outer) for outer in [*shown, *SYSTEM_FOLDERS]):
                shown.append(path)
        for path in shown:
            options += ["--ro-bind", str(path), str(path)]
        for place, is_folder in masks(shown[len(self._settings) :], job.hidden).items():
            options += ["--tmpfs", str(place)] if is_folder else ["--ro-bind", os.devnull, str(place)]
        for mount in job.mounts:
            options += ["--bind" if mount.writable else "--ro-bind", str(mount.source), mount.target]
        return options


def _pipe(stack: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
    reader, writer = os.pipe()
    return stack.enter_context(os.fdopen(reader, "rb", 0)), stack.enter_context(os.fdopen(writer, "wb", 0))


def _first_process(status: IO[bytes]) -> psutil.Process | None:
    with suppress(ValueError, psutil.Error):
        return psutil.Process(json.loads(status.readline())["child-pid"])
    return None


def _end_namespace(first: psutil.Process | None) -> None:
    """The first process of a namespace takes all the others with it, and is the last to go."""
    out_of_patience = supervise.after(30)
    with suppress(psutil.NoSuchProcess):
        while first and first.is_running() and first.status() != psutil.STATUS_ZOMBIE:
            first.kill()
            if out_of_patience():
                raise Fault("sandbox", f"process {first.pid} of the sandbox does not end")
            time.sleep(0.001)
