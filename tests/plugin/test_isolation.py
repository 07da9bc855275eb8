"""What the agent can see and reach, and what its work can do to the review."""

import http.server
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.leaks import MARKER, add_marked_ladder, search_script
from support.project import REPOSITORY, SOLVER


@contextmanager
def web_server():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(204)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


def fetch(url):
    opening = f"import urllib.request as r; print(r.urlopen('{url}', timeout=20).status)"
    return f'python3 -c "{opening}" >> reached 2>/dev/null || echo no >> reached\n'


def test_no_rubric_solution_later_level_or_old_verdict_is_found_even_in_mounts(project):
    add_marked_ladder(project)
    project.add_ladder("unselected", files={"L1/solution.py": f"# {MARKER}\ndef solve(work): pass\n"})
    project.write({".git/objects/old": MARKER, "agent/notes.txt": "within sight"})
    earlier = project.exam("idle", "marked")
    assert MARKER in earlier.junit.read_text()

    # The checkout is the editable install, with the bundled ladders and the venv in it.
    mounts = ["--cle-mount", project.path, "--cle-mount", REPOSITORY]
    probes = f"""
    cat {project.path}/agent/notes.txt > sight
    find {REPOSITORY}/ladders {REPOSITORY}/pytest_cle {REPOSITORY}/.git -type f > ours 2>/dev/null
    """
    run = project.agent(search_script(project.path) + probes, "marked", "-k", "L1", "--cle-attempts=2", *mounts)

    files = run.folder / "levels/marked/L1/submission-2/files"
    assert (files / "sight").read_text() == "within sight"
    assert (files / "found").read_text() == "/workspace/planted\n"
    assert (files / "ours").read_text() == ""


def test_the_agent_gets_a_new_home_and_only_allowed_variables(project):
    project.add_ladder(levels=1)
    env = {"PRIVATE_THING": "private-value", "DB_PASSWORD": "passed-on-value", "OPENAI_API_KEY": "real-dummy-key"}
    script = f"env > env; ls -A $HOME /home /root > homes 2>/dev/null; ls -A .. > above; echo $DB_PASSWORD; {SOLVER}"
    run = project.agent(script, "steps", "--cle-env=DB_PASSWORD", "--cle-base-url=http://127.0.0.1:9", env=env)

    files = run.folder / "levels/steps/L1/submission-1/files"
    seen = (files / "env").read_text()
    assert "DB_PASSWORD=passed-on-value" in seen
    assert "private-value" not in seen and "real-dummy-key" not in seen
    assert ".bashrc" not in (files / "homes").read_text()
    assert not [name for name in (files / "above").read_text().split() if name.endswith(".md")]
    assert run.text("levels/steps/L1/submission-1/transcript.log") == "[secret]\n"


def test_the_agent_reaches_only_the_hosts_that_are_allowed(project):
    project.add_ladder(levels=1)
    with web_server() as allowed, web_server() as other:
        script = fetch(f"http://localhost:{allowed}/") + fetch(f"http://127.0.0.1:{other}/") + SOLVER
        options = [[], [f"--cle-allow-host=localhost:{allowed}"], ["--cle-network=open"]]
        closed, one, wide = (project.agent(script, "steps", *extra) for extra in options)

    reached = [run.text("levels/steps/L1/submission-1/files/reached").split() for run in (closed, one, wide)]
    assert reached == [["no", "no"], ["204", "no"], ["204", "204"]]
    assert [run.summary["cost"] for run in (closed, one, wide)] == [0, None, None]
    assert [run.summary["open_network"] for run in (closed, one, wide)] == [False, False, True]
    assert "OPEN NETWORK" in wide.output


def test_an_allowed_name_or_address_has_a_listener_inside_even_on_a_low_port(project):
    project.add_ladder(levels=1)
    script = f"getent hosts memory.invalid > name; cut -d: -f2,3 /proc/net/tcp > listeners; {SOLVER}"
    run = project.agent(script, "steps", "--cle-allow-host=memory.invalid", "--cle-allow-host=192.0.2.7:5432")
    files = run.folder / "levels/steps/L1/submission-1/files"
    assert (files / "name").read_text().split() == ["127.9.0.1", "memory.invalid"]
    assert {"0100097F:01BB", "070200C0:1538"} <= set((files / "listeners").read_text().split())


def test_the_apps_author_routes_are_out_of_reach(project):
    project.add_ladder(levels=1, spec="apps: [mail]")
    script = """
    python3 - > status <<'PY'
    import http.client, os
    api = http.client.HTTPConnection(os.environ["CLE_API_URL"].removeprefix("http://"))
    token = {"Authorization": "Bearer " + os.environ["CLE_API_TOKEN"]}
    api.request("PUT", "/_world/quirks/mail/role", '{"value": "admin"}', token)
    print(api.getresponse().status)
    PY
    find / -name '*.db' -not -path '/usr/*' -not -path '/proc/*' -not -path '*/lib/*' > databases 2>/dev/null
    """
    run = project.agent(script, "steps", "--cle-attempts=1")
    assert run.text("levels/steps/L1/submission-1/files/status").strip() in ("403", "404")
    assert run.text("levels/steps/L1/submission-1/files/databases") == ""


def test_links_pipes_and_locked_files_do_not_reach_the_review_or_the_host(project):
    project.write({"outside/answer": "done\n"})
    checks = """
        def written(work):
            assert sorted(path.name for path in work.path.rglob("*") if not path.is_dir()) in (["f"], ["b", "f"])
            assert work.text("locked/f") == "x\\n"
    """
    project.add_ladder(levels=2, files={"checks.py": checks, "L2/inputs/b": "input"})
    script = f"""
    [ -e locked ] && exit 0
    ln -s {project.path}/outside/answer 1.txt; ln -s /cle/ladder/L1/rubric.yaml rubric; mkfifo pipe
    ln -s {project.path}/outside inputs
    mkdir locked; echo x > locked/f; chmod 000 locked/f locked
    """
    run = project.agent(script, "steps")
    assert run.outcomes == "..", run.output
    assert [path.name for path in (project.path / "outside").iterdir()] == ["answer"]


def test_what_the_agent_writes_is_never_imported(project):
    project.add_ladder(levels=1)
    project.write({"test_mine.py": "def test_mine(): pass"})
    script = "for name in conftest checks json sitecustomize test_it; do echo 'raise SystemExit(7)' > $name.py; done"
    run = project.agent(f"{script}; echo '{{\"completion\": 1}}' > summary.json", "steps")
    assert (run.outcomes, run.summary["completion"]) == ("F", 0)
    assert project.pytest().outcomes == "."


def test_submitted_code_runs_in_a_sandbox_without_the_ladder(project):
    checks = f"""
        # {MARKER}
        def written(work):
            ran = work.run("sh submitted.sh")
            assert (ran.path / "found").read_text() == "/workspace/planted\\n"
            assert not (work.path / "found").exists()
    """
    project.add_ladder(levels=1, files={"checks.py": checks, "L1/inputs/search.sh": search_script()})
    assert project.agent("cp inputs/search.sh submitted.sh", "steps").outcomes == "."


def test_a_mounted_venv_brings_its_interpreter_but_not_the_exam(project):
    project.add_ladder(levels=1)
    project.write({"agent/main.py": "import pydantic, pathlib\npathlib.Path('1.txt').write_text('done')\n"})
    command = f"{sys.executable} {project.path}/agent/main.py && ! {sys.executable} -c 'import pytest_cle.plugin'"
    mounts = ["--cle-mount=agent", f"--cle-mount={Path(sys.prefix)}"]
    assert project.exam("command", "steps", "--cle-command", command, *mounts).outcomes == "."


@pytest.mark.parametrize(("mount", "words"), [("/", "would undo the sandbox"), ("steps/L1", "hidden from agents")])
def test_a_mount_that_would_leak_is_refused(project, mount, words):
    project.add_ladder(levels=1)
    run = project.agent(SOLVER, "steps", "--cle-mount", mount)
    assert (run.status, words in run.output) == (4, True)
