"""Every harness must do the same things. Real programs are slow to start, so many tests read the same two runs."""

import json
import os
import re
import time
import uuid
from types import SimpleNamespace

import psutil
import pytest

from support.harness_dialects import (
    DIALECTS,
    OWN_ECHO,
    OWN_RULE,
    OWN_SERVER_SOURCE,
    OWN_SKILL,
    PATIENCE,
    REVIEW_NOTE,
    Actor,
)
from support.project import THOROUGH, Project
from support.scripted_model import Hang, Refuse, ScriptedModel

NOTE = "NOTE-heron"
FIRST, RETRY, SECOND, RUBRIC = "for first.", "hands it in once more", "for second.", "<rubric>"
FAULTS = {
    "unpaid": (Refuse(402), "402"),
    "limited": (Refuse(429), "429"),
    "hung": (Hang(), "nothing came"),
    "unknown": (Refuse(401), "401"),
}
CHECKS = """
def written(work):
    assert work.text("1.txt").strip() == "done"

def filed(work):
    assert [row["name"] for row in work.rows("mail_folders")] == ["owls"]
"""


def each(wanted=lambda dialect: True):
    return pytest.mark.parametrize("dialect", [pytest.param(d, id=name) for name, d in DIALECTS.items() if wanted(d)])


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Runs a scenario the first time that it is asked for."""
    made = {}

    def run(scenario, dialect):
        key = scenario, id(dialect)
        if key not in made:
            try:
                made[key] = scenario(dialect, Project(tmp_path_factory.mktemp(dialect.harness) / "project"))
            except Exception as error:
                made[key] = error
                raise
        if isinstance(made[key], Exception):
            pytest.fail(f"{scenario.__name__} failed in an earlier test", pytrace=False)
        return made[key]

    return run


def two_ladders(dialect, project):
    """The first ladder is passed at the second try. The second has an item for a judge."""
    rubric = "Delivery:\n- {id: written, text: The file is right., check: written}\n"
    filing = "Filing:\n- {id: filed, text: The folder is there., check: filed}\n"
    tone = "Tone:\n- {id: tone, text: The file is brief.}\n" if dialect.judges else ""
    project.add_ladder("first", 1, "apps: [mail]", {"checks.py": CHECKS, "L1/rubric.yaml": rubric + filing})
    project.add_ladder("second", 1, files={"L1/rubric.yaml": rubric + tone})
    own = {"own_server.py": OWN_SERVER_SOURCE, **dialect.own_state}
    project.write({f"own/{name}": text for name, text in own.items()})
    creation = {"operation": "mail.create_folder", "arguments": {"name": "owls"}}
    citation = {"kind": "file", "source": "1.txt", "quote": "done"}
    verdict = {"id": "tone", "citations": [citation], "reason": "It is one word.", "met": True}
    first = [
        dialect.shell("echo wrong > 1.txt; echo $((6 * 7))-in-$PWD"),
        # OpenClaw distrusts a note that follows an MCP result in the same turn.
        dialect.remember(NOTE),
        dialect.mcp("apps", "call_operation", creation),
        *([dialect.mcp("own", "echo", {})] if dialect.own_state else []),
        *(dialect.shell(f"echo step {number}") for number in range(6 if dialect.reviews else 0)),
    ]
    steps = {
        RUBRIC: [
            dialect.mcp("review", "read_file", {"path": "1.txt"}),
            dialect.mcp("review", "submit_verdicts", {"verdicts": [verdict]}),
        ],
        FIRST: first,
        RETRY: [dialect.shell("echo done > 1.txt")],
        SECOND: [dialect.shell("echo done > 1.txt")],
    }
    with ScriptedModel(actor := Actor(dialect, steps)) as model:
        run = dialect.exam(project, model, "first", "second", "--cle-state-from=own")
    assert run.outcomes == "..", run.output
    return SimpleNamespace(run=run, actor=actor, model=model)


def bad_day(dialect, project):
    """The first ladder saves a note and runs out of time. After a reset, each of the others meets a fault."""
    if dialect.harness == "openclaw" and not THOROUGH:
        pytest.skip("six more starts of OpenClaw: set CLE_TEST_THOROUGH=1")
    name = f"sleeper-{uuid.uuid4().hex[:6]}"
    crowding = max(1, os.getloadavg()[0] / os.cpu_count())
    project.add_ladder("first", 1, f"timeout: {round(dialect.short_timeout * crowding)}")
    sleeper = f"cp /bin/sleep /tmp/{name}; setsid /tmp/{name} 600 >/dev/null 2>&1 </dev/null &"
    project.write({"first/L1/inputs/start.sh": f"{sleeper}\necho done > 1.txt\nsleep 600\n"})
    # Some harnesses move a long command to the background, and ask the model again.
    waits = [dialect.shell(f"sleep 9.{number}") for number in range(100)]
    steps = {FIRST: [dialect.remember(NOTE), dialect.shell("sh inputs/start.sh"), *waits]}
    for fault in FAULTS:
        project.add_ladder(fault, 1)
        steps[f"for {fault}."] = [FAULTS[fault][0]]
    limits = ["--cle-reset=ladder", "--cle-provider-retries=0", "--cle-provider-timeout=3"]
    with ScriptedModel(actor := Actor(dialect, steps)) as model:
        process, wait = dialect.start(project, model, "first", *FAULTS, *limits)
        sleepers, deadline = [], time.monotonic() + PATIENCE
        while not sleepers and process.poll() is None and time.monotonic() < deadline:
            sleepers = [found for found in psutil.process_iter(["name"]) if found.info["name"] == name]
            time.sleep(0.3)
        # Later levels keep pytest alive, so its own end cannot be what takes the sleeper away.
        while not actor.heard[Actor.CLOSING] and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.05)
        survivors = [sleeper for sleeper in sleepers if sleeper.is_running()]
        run = wait(PATIENCE)
    return SimpleNamespace(run=run, actor=actor, model=model, sleepers=sleepers, survivors=survivors)


def stored_files(run):
    return {file: file.read_bytes() for file in [*run.folder.rglob("*"), run.junit] if file.is_file()}


@each()
def test_a_shell_command_runs_in_the_workspace(once, dialect):
    assert "42-in-/workspace" in once(two_ladders, dialect).actor.results(FIRST)[0]


@each()
def test_an_app_is_called_through_mcp(once, dialect):
    story = once(two_ladders, dialect)
    assert "owls" in story.actor.results(FIRST)[2]
    items = story.run.json("levels/first/L1/submission-1/verdict.json")["items"]
    assert {item["id"]: item["met"] for item in items} == {"written": False, "filed": True}


@each()
def test_feedback_comes_in_the_same_conversation(once, dialect):
    heard = once(two_ladders, dialect).actor.heard
    assert "It fell short in: Delivery." in heard[RETRY][0].text
    assert "42-in-/workspace" in heard[RETRY][0].text
    assert "42-in-/workspace" not in heard[SECOND][0].text


@each()
def test_a_note_reaches_the_next_ladder(once, dialect):
    heard = once(two_ladders, dialect).actor.heard
    assert NOTE not in heard[FIRST][0].text
    assert NOTE in heard[SECOND][0].text


@each(lambda dialect: dialect.reviews)
def test_the_background_review_is_waited_for(once, dialect):
    assert REVIEW_NOTE in once(two_ladders, dialect).actor.heard[SECOND][0].text


@each(lambda dialect: dialect.own_state)
def test_the_users_settings_skills_and_servers_are_kept(once, dialect):
    actor = once(two_ladders, dialect).actor
    for cue in (FIRST, SECOND):
        assert OWN_RULE in actor.heard[cue][0].text
        assert OWN_SKILL in actor.heard[cue][0].text
    assert OWN_ECHO in actor.results(FIRST)[3]


@each(lambda dialect: dialect.judges)
def test_it_judges_an_item_without_the_agents_state(once, dialect):
    story = once(two_ladders, dialect)
    item = story.run.json("levels/second/L1/submission-1/verdict.json")["items"][-1]
    assert (item["id"], item["by"], item["met"]) == ("tone", "reviewer", True)
    assert "It is one word." in item["evidence"]
    assert "done" in story.actor.results(RUBRIC)[0]
    assert not [text for text in (NOTE, OWN_RULE, OWN_SKILL) if text in story.actor.heard[RUBRIC][-1].text]
    assert story.run.summary["review_tokens"] > 0


@each()
def test_token_totals_equal_the_servers(once, dialect):
    story = once(two_ladders, dialect)
    assert story.run.summary["tokens"] + story.run.summary["review_tokens"] == story.model.tokens


@each()
@pytest.mark.parametrize("scenario", [two_ladders, bad_day])
def test_no_stored_file_has_the_key_or_a_turns_token(once, dialect, scenario):
    story = once(scenario, dialect)
    files = stored_files(story.run)
    assert [file for file, data in files.items() if "store" in file.parts and NOTE.encode() in data]
    secret = re.compile(re.escape(story.model.key).encode() + rb"|cle-[0-9a-f]{40}")
    assert not [file for file, data in files.items() if secret.search(data)]
    assert story.model.key not in story.run.output


@each()
def test_a_note_is_gone_after_a_reset(once, dialect):
    heard = once(bad_day, dialect).actor.heard
    assert NOTE in heard[Actor.CLOSING][0].text
    assert NOTE not in heard["for unknown."][0].text


@each()
def test_a_timeout_grades_the_work_and_leaves_no_process(once, dialect):
    day = once(bad_day, dialect)
    assert day.run.cases["TestFirst::test_L1"].outcome == "passed", day.run.output
    assert day.run.json("levels/first/L1/submission-1/verdict.json")["ended_by"] == "time"
    assert day.sleepers and not day.survivors
    # The next turn does not take up the work again.
    calls = map(json.loads, day.run.text("levels/first/L1/closing/calls.jsonl").splitlines())
    assert sum(call["usage"]["calls"] for call in calls) == 1


@each()
def test_provider_faults_are_errors_in_bounded_time(once, dialect):
    day = once(bad_day, dialect)
    for fault in FAULTS:
        result = day.run.json(f"levels/{fault}/L1/result.json")
        assert (result["outcome"], result["blame"]) == ("error", "provider"), day.run.output
        assert FAULTS[fault][1] in result["reason"]
        assert result["seconds"] < 90
        assert day.run.cases[f"Test{fault.title()}::test_L1"].outcome == "error"
    assert day.run.status == 1
