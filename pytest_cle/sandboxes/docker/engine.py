"""Reaching the Docker engine, and clearing away what a killed run left in it."""

import json
import os
import socket
from contextlib import suppress
from pathlib import Path

import docker
import psutil
from docker.errors import DockerException
from requests import RequestException

from pytest_cle.errors import SetupError

ENGINE_ERRORS = (DockerException, RequestException)
OWNER_LABEL = "pytest-cle.owner"


def connect() -> docker.DockerClient:
    environment = dict(os.environ)
    # Docker Desktop may have no socket at the usual place.
    desktop = Path.home() / ".docker/run/docker.sock"
    if "DOCKER_HOST" not in environment and desktop.exists():
        environment["DOCKER_HOST"] = f"unix://{desktop}"
    try:
        return docker.from_env(environment=environment, version="auto", timeout=300)
    except ENGINE_ERRORS as error:
        raise SetupError(f"no Docker engine answers. Start it, or set DOCKER_HOST.\n({error})") from None


def owner() -> str:
    return json.dumps([_machine(), os.getpid(), psutil.Process().create_time()])


def remove_orphans(client: docker.DockerClient) -> None:
    """Only ours, and only where we can see that the process which made them is gone."""
    for container in client.api.containers(all=True, filters={"label": OWNER_LABEL}):
        with suppress(ValueError, TypeError, *ENGINE_ERRORS):
            machine, pid, created = json.loads(container["Labels"][OWNER_LABEL])
            if machine == _machine() and not _lives(pid, created):
                client.api.remove_container(container["Id"], force=True, v=True)


def _machine() -> str:
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()} {namespace.readlink() if namespace.exists() else ''}"


def _lives(pid: int, created: float) -> bool:
    try:
        process = psutil.Process(pid)
        return abs(process.create_time() - created) < 5 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
    except psutil.Error:
        return True
