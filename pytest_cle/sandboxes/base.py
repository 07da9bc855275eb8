"""What a sandbox is asked to do."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol

SYSTEM_FOLDERS = [Path("/", name) for name in ("usr", "bin", "sbin", "lib", "lib32", "lib64")]


@dataclass(frozen=True)
class Mount:
    source: Path
    target: str
    writable: bool = False


@dataclass(frozen=True)
class WayOut:
    """What a job may reach beyond the exam's own servers."""

    hosts: Sequence[tuple[str, int]] = ()
    """Names or IPv4 addresses with their ports, forwarded as plain TCP. `localhost` is the host's own."""
    open: bool = False
    on_connection: Callable[[bytes], None] = lambda first_bytes: None
    """Told how each connection to one of `hosts` begins."""


@dataclass(frozen=True)
class Job:
    argv: Sequence[str]
    cwd: str
    env: Mapping[str, str]
    """The whole environment, but for HOME and TMPDIR, which the sandbox points at new, empty folders."""
    mounts: Sequence[Mount] = ()
    shared: Sequence[Path] = ()
    """Host paths to show read-only under their own names."""
    hidden: Sequence[Path] = ()
    """Host paths that must not be seen, even where they lie in the system's folders or in a shared one."""
    ports: Sequence[int] = ()
    """Ports on the host's loopback that the job can reach on its own, under the same numbers."""
    way_out: WayOut = WayOut()
    for_agent: bool = False
    """Whether it is the agent's turn, as against a script, a review or submitted code."""


class Process(Protocol):
    @property
    def stdin(self) -> IO[bytes] | None: ...

    @property
    def stdout(self) -> IO[bytes] | None: ...

    @property
    def stderr(self) -> IO[bytes] | None: ...

    def poll(self) -> int | None: ...


class Sandbox(Protocol):
    @property
    def isolated(self) -> bool: ...

    def check(self) -> None:
        """Raise SetupError, with the fix, if this sandbox cannot start here."""

    def locate(self, mount: Mount) -> str:
        """The path at which a job finds this mount."""

    def start(self, job: Job) -> AbstractContextManager[Process]:
        """On leaving, every process of the job has ended. A sandbox that fails raises Fault."""
