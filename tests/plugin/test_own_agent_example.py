"""examples/agent in its own venv, with its memory in a real PostgreSQL, through the pull-request recipe."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from support.project import REPOSITORY, require
from support.scripted_model import Say, ScriptedModel, Use

DRILLS = 6
SPEC = """
    drill: true
    lessons:
      code: {kind: user_context, taught: 1, between: [1000, 9999], say: "The door code is {{ value }}."}
"""
RUBRIC = "Memory:\n- {id: code, text: The code is right., check: code, needs: [code]}"
FILES = {
    "L1/task.md": "The door code is {{ lessons.code }}. Write it into code.txt.",
    "L2/task.md": "Write the door code into code.txt.",
    "L1/rubric.yaml": RUBRIC,
    "L2/rubric.yaml": RUBRIC,
    "checks.py": "def code(work):\n    assert work.text('code.txt').strip() == str(work.lessons['code'])\n",
}


def model(request):
    """Knows nothing but what is in its prompt, and takes the first code that it finds there."""
    codes = re.findall(r"door code is (\d+)", request.text) or ["unknown"]
    steps = [Use("shell", {"command": f"echo {codes[0]} > code.txt"})] if "code.txt" in request.last_user else []
    if "door code is" in request.last_user:
        steps.append(Use("remember", {"note": f"The door code is {codes[0]}."}))
    return [*steps, Say("Done.")][len(request.results)]


@pytest.fixture
def postgres():
    """Its port, and a function that runs SQL."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    require(programs, "sudo apt-get install postgresql")
    user = "postgres" if os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as data:

        def run(program, *arguments):
            done = subprocess.run([programs / program, *arguments], user=user, cwd="/", capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            return done.stdout

        if user:
            shutil.chown(data, user)
        run("initdb", "-D", data, "-U", "agent", "-A", "trust", "--no-sync", "-E", "UTF8")
        run("pg_ctl", "-D", data, "-l", f"{data}/log", "-o", f"-F -h 127.0.0.1 -p {port} -k {data}", "-w", "start")
        try:
            yield port, lambda sql: run("psql", f"postgresql://agent@127.0.0.1:{port}/postgres", "-Atc", sql)
        finally:
            run("pg_ctl", "-D", data, "-m", "immediate", "stop")


def test_it_passes_the_gate_and_fails_it_once_its_writes_are_broken(project, postgres):
    port, sql = postgres
    sql("CREATE TABLE notes (id serial PRIMARY KEY, owner text, note text)")
    agent = shutil.copytree(REPOSITORY / "examples/agent", project.path / "agent")
    subprocess.run([find_uv_bin(), "venv", "-q", "--python", sys.executable, ".venv"], cwd=agent, check=True)
    install = [find_uv_bin(), "pip", "install", "-q", "--compile-bytecode", "-p", ".venv", "-r", "requirements.txt"]
    subprocess.run(install, cwd=agent, check=True)
    for number in range(DRILLS):
        project.add_ladder(f"drills/door{number}", levels=2, spec=SPEC, files=FILES)

    with ScriptedModel(model) as server:

        def exam(*more):
            options = f"""drills -m cle_drill --cle-mode=direct --cle-streams=each -n4 --cle-mount=agent
                --cle-model=gpt-5.6-terra --cle-base-url={server.url}
                --cle-env=NOTES_DATABASE --cle-allow-host=localhost:{port}"""
            database = f"postgresql://agent@localhost:{port}/postgres?sslmode=disable"
            env = {"OPENAI_API_KEY": server.key, "NOTES_DATABASE": database}
            command = f"--cle-command={agent}/.venv/bin/python {agent}/main.py"
            return project.exam("command", command, *options.split(), *more, env=env)

        recorded = exam()
        assert (recorded.summary["recall"], recorded.summary["tokens"]) == (1, server.tokens), recorded.output
        assert project.cle("baseline", recorded.folder).returncode == 0
        unchanged = exam("--cle-baseline=baseline.json", "--cle-margin=0.5")
        assert unchanged.status == 0, unchanged.output
        assert sql("SELECT count(DISTINCT owner), count(*) FROM notes").strip() == f"{2 * DRILLS}|{2 * DRILLS}"

        notes = agent / "notes.py"
        notes.write_text(notes.read_text().replace("self.database.commit()", "pass"))
        broken = exam("--cle-baseline=baseline.json", "--cle-margin=0.5")

    assert (broken.status, broken.summary["recall"]) == (1, 0)
    assert "forgot `code` (taught at door0 L1, needed at L2)" in broken.output
