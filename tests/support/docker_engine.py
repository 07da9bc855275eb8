"""A Docker engine of the tests' own, with a base image that needs no registry."""

import json
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import docker

from support.project import TOOLS, require

FOLDER = TOOLS / "docker"
BASE = "cle-test-base:latest"
_TRUST = "/etc/ssl/certs/ca-certificates.crt"


@contextmanager
def docker_engine():
    """Yields its DOCKER_HOST. Its images stay under .tools, so a second run builds nothing."""
    require((FOLDER / "base.tar").exists() and os.geteuid() == 0, "root, and scripts/install-docker-engine")
    with tempfile.TemporaryDirectory(prefix="dockerd-") as run:
        host, group = f"unix://{run}/docker.sock", f"cle-test-{os.getpid()}"
        Path(run, "daemon.json").write_text(json.dumps({"deprecated-key-path": f"{run}/key.json"}))
        options = f"""--config-file {run}/daemon.json --data-root {FOLDER}/data --exec-root {run}/x --pidfile {run}/pid
            -H {host} --cgroup-parent /{group} --bridge=none --iptables=false --ip-forward=false --ip-masq=false"""
        # The engine writes into /run and /opt whatever it is told, so it gets its own.
        private = 'mount -t tmpfs run /run && mkdir -p /run/opt && mount --bind /run/opt /opt && exec "$@"'
        env = {"PATH": f"{FOLDER}/engine/usr/sbin:{FOLDER}/engine/usr/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
        with (FOLDER / "engine.log").open("w") as log:
            argv = ["unshare", "--mount", "sh", "-c", private, "sh", "dockerd", *options.split()]
            engine = subprocess.Popen(argv, env=env, stdout=log, stderr=log)
        try:
            client = _wait_for(engine, host)
            if not client.images.list(BASE):
                trust = [f"ENV {name}={_TRUST}" for name in ("PIP_CERT", "NODE_EXTRA_CA_CERTS")]
                client.api.import_image_from_file(str(FOLDER / "base.tar"), *BASE.split(":"), changes=trust)
            yield host
        finally:
            engine.terminate()
            engine.wait(120)
            for leftover in Path("/sys/fs/cgroup").glob(f"*/{group}"):
                with suppress(OSError):
                    leftover.rmdir()


def _wait_for(engine, host):
    deadline = time.monotonic() + 180
    while engine.poll() is None and time.monotonic() < deadline:
        with suppress(docker.errors.DockerException):
            return docker.DockerClient(base_url=host, version="auto", timeout=600)
        time.sleep(0.2)
    raise AssertionError(f"dockerd did not start:\n{(FOLDER / 'engine.log').read_text()[-3000:]}")
