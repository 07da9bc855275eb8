"""What every sandbox must do. A test class inherits these and supplies the fixture `sandbox`."""

import secrets
import socket
import threading
from contextlib import contextmanager

import psutil
import pytest

from pytest_cle.ladder.tools import base_python
from pytest_cle.sandboxes import supervise
from pytest_cle.sandboxes.base import Job, Mount, WayOut


@contextmanager
def shouting_server():
    """Sends back what it got, in capitals, once the client has finished."""

    def serve():
        while True:
            try:
                connection = listener.accept()[0]
            except OSError:
                return
            with connection, connection.makefile("rb") as stream:
                connection.sendall(stream.read().upper())

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]
        listener.shutdown(socket.SHUT_RDWR)


def shout(port, size=3):
    code = f"""import socket
try:
    line = socket.create_connection(("localhost", {port}))
except OSError:
    raise SystemExit(print("unreachable"))
line.sendall(b"a" * {size}); line.shutdown(socket.SHUT_WR)
print(line.makefile("rb").read() == b"A" * {size})"""
    return f"python3 -c '{code}'\n"


class Conformance:
    interpreter = (base_python().parents[1],)

    @pytest.fixture
    def run(self, sandbox, tmp_path):
        work = Mount(tmp_path / "work", "/workspace", writable=True)
        work.source.mkdir()

        def run(script, stdin="", must_stop=None, on_line=None, mounts=(), shared=(), **more):
            env = {"PATH": "/usr/bin:/bin", "GIVEN": "a b"}
            job = Job(
                ["sh", "-c", script], sandbox.locate(work), env, [work, *mounts], [*self.interpreter, *shared], **more
            )
            return supervise.run(sandbox, job, stdin, must_stop or supervise.after(120), on_line, bool(on_line))

        run.folder = work.source
        return run

    def test_streams_status_and_files_come_back(self, run):
        done = run("wc -c; echo $GIVEN >&2; touch made; exit 7", stdin="é" * 400_000)
        assert (done.returncode, done.stdout.strip(), done.stderr) == (7, "800000", "a b\n")
        assert (run.folder / "made").stat().st_uid == run.folder.stat().st_uid

    def test_a_dialogue_goes_both_ways(self, run):
        replies = {"one": "two\n"}
        done = run("echo one; read reply; echo got $reply", on_line=replies.get)
        assert done.stdout == "one\ngot two\n"

    def test_the_environment_is_only_the_jobs_and_home_is_new(self, run, monkeypatch):
        monkeypatch.setenv("HOST_ONLY", "1")
        assert run('touch "$HOME/left" "$TMPDIR/left"').returncode == 0
        assert run('echo "[$HOST_ONLY]"; ls -A "$HOME"; ls "$TMPDIR/left"').stdout == "[]\n"

    @pytest.mark.parametrize("stopped", [False, True])
    def test_no_process_is_left(self, run, stopped):
        seconds = f"300.{secrets.randbelow(10**9)}"
        script = f"setsid sleep {seconds} & sleep 0.3; touch up; {'wait' if stopped else ''}"
        done = run(script, must_stop=(run.folder / "up").exists if stopped else None)
        assert done.returncode == (None if stopped else 0)
        assert not [at for at in psutil.process_iter(["cmdline"]) if at.info["cmdline"] == ["sleep", seconds]]

    def test_a_port_of_the_exam_carries_megabytes_both_ways(self, run):
        with shouting_server() as port:
            assert run(shout(port, 5_000_000), ports=[port]).stdout == "True\n"


class IsolatedConformance(Conformance):
    def test_only_allowed_servers_are_reached(self, run):
        openings = []
        with shouting_server() as allowed, shouting_server() as other:
            way_out = WayOut([("localhost", allowed), ("memory.invalid", 443)], on_connection=openings.append)
            done = run(shout(allowed) + shout(other) + "getent hosts memory.invalid", way_out=way_out)
        assert done.stdout.split() == ["True", "unreachable", "127.9.0.2", "memory.invalid"]
        assert openings == [b"aaa"]

    def test_read_only_stays_so_and_hidden_paths_are_covered(self, run, tmp_path):
        for name in ("evidence/file", "tools/file", "tools/key", "tools/rubrics/file", "elsewhere/file"):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(f"{name}\n")
        script = f"""mount -o remount,rw /evidence; touch /usr/x
            echo x > /evidence/file; echo x > {tmp_path}/tools/file
            cat /evidence/file; cd {tmp_path}; cat tools/file tools/key tools/rubrics/file elsewhere/file; ls /usr/x"""
        hidden = [tmp_path / "tools/key", tmp_path / "tools/rubrics"]
        done = run(
            script, mounts=[Mount(tmp_path / "evidence", "/evidence")], shared=[tmp_path / "tools"], hidden=hidden
        )
        assert done.stdout == "evidence/file\ntools/file\n"
