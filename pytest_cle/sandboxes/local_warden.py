"""Runs one job of the local sandbox, and ends all that it started once it exits or pytest lets go of the lifeline.

It is a process of its own so that it outlives a pytest that is killed.
"""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36


def main() -> int:
    lifeline = os.fdopen(int(sys.argv[1]))
    job = json.loads(lifeline.readline())
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    mark = f"{os.getpid()}-{time.time_ns()}"
    process = subprocess.Popen(
        ["/bin/sh", "-c", 'exec "$@"', "sh", *job["argv"]],
        cwd=job["cwd"],
        env={**job["env"], "CLE_JOB": mark},
        start_new_session=True,
    )

    def kill_when_let_go() -> None:
        os.read(lifeline.fileno(), 1)
        process.kill()

    threading.Thread(target=kill_when_let_go, daemon=True).start()
    returncode = process.wait()
    while strays := _strays(mark):
        for stray in strays:
            with suppress(psutil.Error):
                stray.kill()
        psutil.wait_procs(strays, timeout=1)
    return returncode if returncode >= 0 else 128 - returncode


def _strays(mark: str) -> list[psutil.Process]:
    """On Linux orphans become our children. Elsewhere they are known by the variable that they inherit."""
    if sys.platform == "linux":
        return psutil.Process().children(recursive=True)
    return [found for found in psutil.process_iter(["environ"]) if (found.info["environ"] or {}).get("CLE_JOB") == mark]


if __name__ == "__main__":
    sys.exit(main())
