"""A player outside the sandbox, through `cle play` and over MCP."""

import asyncio
import json
import time

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support.project import require_bubblewrap


@pytest.fixture
def play(project):
    require_bubblewrap()
    yield lambda *words, stdin="": project.cle("play", *words, stdin=stdin, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": ""})
    project.cle("play", "leave")


def summary(project):
    while " in " not in (project.path / ".cle/play.log").read_text().strip().rpartition("\n")[2]:
        time.sleep(0.1)
    return json.loads((project.path / "out/summary.json").read_text())


def test_a_person_climbs_a_ladder_and_gets_an_ordinary_run_folder(project, play):
    project.add_ladder(levels=2, spec="apps: [mail]", files={"L1/inputs/scan.bin": b"\xff\x00"})
    assert play("start", "steps", "-k", "L1 or L2", "--cle-out", "out").returncode == 0
    assert "still open" in play("start", "steps").stderr
    assert "Read it first" in play("put", "1.txt").stderr

    assert "Write done into 1.txt" in play("task").stdout
    assert play("ls").stdout.split() == ["2", "inputs/scan.bin"]
    play("get", "inputs/scan.bin", "copy.bin")
    assert (project.path / "copy.bin").read_bytes() == b"\xff\x00"
    assert "fell short in: Delivery" in play("submit").stdout
    play("put", "1.txt", stdin="done")
    assert "was accepted" in play("submit").stdout

    assert json.loads(play("apps", "call", "mail.create_draft", "subject=a b").stdout)["subject"] == "a b"
    assert play("run", "echo done > 2.txt; exit 7").returncode == 7
    assert "no more work" in play("submit").stdout
    assert play("submit").stdout == "The exam is over.\n"
    figures = summary(project)
    assert (figures["completion"], figures["cost"], figures["isolated"]) == (1, None, False)
    assert "> write_file 1.txt" in (project.path / "out/levels/steps/L1/submission-2/transcript.log").read_text()


def test_files_stay_inside_the_workspace_and_leaving_is_no_failure(project, play):
    ladder = project.add_ladder()
    play("start", "steps", "--cle-out=out")
    play("task")
    play("run", f"ln -s {ladder}/L1 folder; ln -s {ladder}/L1/rubric.yaml file")
    for path in ("file", "folder/rubric.yaml", "../state", str(ladder / "L1/rubric.yaml")):
        fetched = play("get", path)
        assert (fetched.returncode, fetched.stdout) == (2, "")
    play("put", "folder/task.md", stdin="changed")
    assert "Write done" in (ladder / "L1/task.md").read_text()

    play("leave")
    assert summary(project)["outcomes"] == {"passed": 0, "failed": 0, "locked": 0, "error": 1, "not_run": 2}


def test_an_agent_climbs_over_mcp_and_needs_the_token(project, play):
    project.add_ladder(levels=1, spec="apps: [mail]")
    play("start", "steps", "--cle-out=out")
    ticket = json.loads((project.path / ".cle/play.json").read_text())
    assert httpx2.post(f"{ticket['url']}/get_task", trust_env=False).status_code == 401

    async def climb():
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {ticket['token']}"}, trust_env=False, timeout=60)
        async with http, Client(streamable_http_client(f"{ticket['url']}/mcp", http_client=http)) as client:

            async def call(tool, **arguments):
                return (await client.call_tool(tool, arguments)).content[0].text

            assert "1.txt" in await call("get_task")
            assert "mail" in await call("call_app", method="GET", path="/")
            assert "no regular file" in await call("read_file", path="absent")
            await call("write_file", path="1.txt", text="done")
            assert "was accepted" in await call("submit")

    asyncio.run(climb())
    play("submit")
    assert summary(project)["completion"] == 1


def test_the_next_conversation_stays_unread_until_it_is_asked_for(project, play):
    project.add_ladder(levels=2, spec="drill: true")
    play("start", "steps", "--cle-mode=direct")
    play("task")
    play("submit")
    assert play("submit").stdout.startswith("This conversation is over.")
    assert "2.txt" in play("task").stdout


def test_a_refused_start_shows_why(project, play):
    started = play("start", "absent-ladder")
    assert (started.returncode, "absent-ladder" in started.stderr) == (2, True)
    assert "no exam is open" in play("task").stderr
