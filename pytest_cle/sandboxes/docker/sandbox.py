"""A new container for each job."""

import ipaddress
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import docker
from docker.errors import ImageNotFound, NotFound
from docker.types import LogConfig
from docker.types import Mount as DockerMount

from pytest_cle.errors import Fault, SetupError
from pytest_cle.sandboxes import supervise
from pytest_cle.sandboxes.base import Job, Mount, Process
from pytest_cle.sandboxes.docker import warden
from pytest_cle.sandboxes.docker.engine import ENGINE_ERRORS, OWNER_LABEL, connect, owner, remove_orphans
from pytest_cle.sandboxes.docker.process import ContainerProcess
from pytest_cle.sandboxes.masks import masks
from pytest_cle.sandboxes.ports import Route, routes_for
from pytest_cle.settings import Settings

MAX_PROCESSES = 2048
_HOME = "/cle/home"
_WARDEN = Path(warden.__file__).read_text(encoding="utf-8")


class Docker:
    isolated = True

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._images: dict[str, str] = {}

    @property
    def image_id(self) -> str:
        return self._images[self._settings.image]

    @cached_property
    def _client(self) -> docker.DockerClient:
        return connect()

    def check(self) -> None:
        settings = self._settings
        for host, _ in settings.allow_host:
            with suppress(ValueError):
                if not ipaddress.IPv4Address(host).is_loopback:
                    raise SetupError(f"--cle-allow-host {host}: in Docker an allowed host needs a name. Give its name.")
        try:
            remove_orphans(self._client)
            for name in filter(None, [settings.image, settings.agent_image]):
                # By id, so that a tag that moves during a long run changes nothing.
                self._images[name] = str(self._client.images.get(name).id)
        except ImageNotFound:
            fix = f"cle image build --tag {name}" if name == settings.image else f"docker pull {name}"
            raise SetupError(f"Docker has no image {name}. Run: {fix}") from None
        except ENGINE_ERRORS as error:
            raise SetupError(f"the Docker engine fails: {error}") from None
        for for_agent in {False, bool(settings.agent_image)}:
            try:
                supervise.run(self, Job(["true"], "/", {}, for_agent=for_agent), "", supervise.after(120))
            except Fault as fault:
                raise SetupError(f"{fault}\nThe image needs python3 and /bin/sh.") from None

    def locate(self, mount: Mount) -> str:
        return mount.target

    @contextmanager
    def start(self, job: Job) -> Iterator[Process]:
        api, routes = self._client.api, routes_for(job)
        try:
            with ExitStack() as stack:
                container = api.create_container(**self._container(job, routes))["Id"]
                stack.callback(self._remove, container)
                streams = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
                process = ContainerProcess(api.attach_socket(container, streams), routes)
                stack.callback(process.close)
                api.start(container)
                env = {"HOME": _HOME, "TMPDIR": "/tmp", **job.env}
                process.begin({"argv": list(job.argv), "cwd": job.cwd, "env": env})
                yield process
                if process.lost:
                    killed = api.inspect_container(container)["State"].get("OOMKilled")
                    cause = "it ran out of memory; see --cle-memory-limit" if killed else process.complaint.decode()
                    raise Fault("sandbox", f"the container ended before its job did: {cause}")
        except ENGINE_ERRORS as error:
            raise Fault("sandbox", f"the Docker engine failed: {error}") from None

    def _container(self, job: Job, routes: list[Route]) -> dict[str, Any]:
        settings, memory = self._settings, int(self._settings.memory_limit * 2**30)
        host_config = self._client.api.create_host_config(
            network_mode="bridge" if job.way_out.open else "none",
            extra_hosts={
                route.host: route.address for route in routes if route.host not in (route.address, "localhost")
            },
            sysctls={"net.ipv4.ip_unprivileged_port_start": "0"},
            mounts=_mounts(job),
            tmpfs=dict.fromkeys(("/tmp", _HOME), "exec,mode=1777"),
            read_only=True,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=memory,
            memswap_limit=memory,
            pids_limit=MAX_PROCESSES,
            # The engine's default may be another first process, and a log would keep the job's tokens.
            init=False,
            log_config=LogConfig(type="none"),
        )
        return {
            "image": self._images[(settings.agent_image if job.for_agent else None) or settings.image],
            "entrypoint": ["python3", "-I", "-S", "-c", _WARDEN],
            "command": [],
            "user": f"{os.getuid()}:{os.getgid()}",
            "hostname": "exam",
            "stdin_open": True,
            "labels": {OWNER_LABEL: owner()},
            "healthcheck": {"test": ["NONE"]},
            "use_config_proxy": False,
            "host_config": host_config,
        }

    def _remove(self, container: str) -> None:
        """This returns once all its processes have ended."""
        with suppress(NotFound):
            self._client.api.remove_container(container, force=True, v=True)


def _mounts(job: Job) -> list[DockerMount]:
    shown = [path for path in set(job.shared) if not any(outer in path.parents for outer in job.shared)]
    mounts = [DockerMount(str(path), str(path), "bind", read_only=True) for path in shown]
    for place, is_folder in masks(shown, job.hidden).items():
        cover = DockerMount(str(place), None, "tmpfs") if is_folder else DockerMount(str(place), os.devnull, "bind")
        mounts.append(cover)
    return mounts + [DockerMount(at.target, str(at.source), "bind", read_only=not at.writable) for at in job.mounts]
