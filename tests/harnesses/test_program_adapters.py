"""What the adapters of the four programs do beyond the conformance suite."""

import dataclasses
import os
import time

import pytest

from pytest_cle.errors import SetupError
from pytest_cle.harnesses import BUNDLED_HARNESSES
from pytest_cle.harnesses.programs import chosen_api
from pytest_cle.harnesses.state_files import has_folder, read_text
from pytest_cle.settings import Settings
from support.harness_dialects import CLAUDE_CODE, CODEX, HERMES, NOTE, OPENCLAW, Actor
from support.project import slow
from support.scripted_model import Say, ScriptedModel, Use

TASK = "for steps."
LOCKED_OUT = """
from dataclasses import replace
from pytest_cle.harnesses import BUNDLED_HARNESSES

def locked_out(settings):
    harness = BUNDLED_HARNESSES["%s"](settings)
    take_turn, wrong = harness.take_turn, lambda turn: {"apps": replace(turn.mcp_servers["apps"], token="wrong")}
    harness.take_turn = lambda turn: take_turn(replace(turn, mcp_servers=wrong(turn)))
    return harness

def pytest_cle_harnesses():
    return {"locked-out": locked_out}
"""


def name_of(value):
    return getattr(value, "harness", None)


@pytest.mark.parametrize("dialect", [CODEX, CLAUDE_CODE, HERMES, pytest.param(OPENCLAW, marks=slow)], ids=name_of)
def test_missing_mcp_tools_are_an_error(project, dialect):
    project.add_ladder(levels=1, spec="apps: [mail]")
    project.write({"conftest.py": LOCKED_OUT % dialect.harness})
    with ScriptedModel(Actor(dialect, {TASK: []})) as model:
        run = dataclasses.replace(dialect, harness="locked-out").exam(project, model, "steps")
    assert run.outcomes == "E", run.output
    result = run.json("levels/steps/L1/result.json")
    assert result["blame"] == "harness"
    assert "MCP server" in result["reason"] and "apps" in result["reason"]


@slow
@pytest.mark.parametrize("api", ["responses", "messages"])
@pytest.mark.parametrize("dialect", [HERMES, OPENCLAW], ids=name_of)
def test_the_api_option_chooses_the_wire(project, dialect, api):
    project.add_ladder(levels=1)
    dialect = dataclasses.replace(dialect, key_variable="ANTHROPIC_API_KEY" if api == "messages" else "OPENAI_API_KEY")
    with ScriptedModel(Actor(dialect, {TASK: [dialect.shell("echo done > 1.txt")]})) as model:
        run = dialect.exam(project, model, "steps", options=[f"api={api}"])
    assert run.outcomes == ".", run.output
    assert {request.wire for request in model.requests} == {api}
    assert run.summary["tokens"] == model.tokens


@pytest.mark.parametrize(
    ("dialect", "spawn"),
    [
        (CLAUDE_CODE, Use("Agent", {"description": "Help", "prompt": "A side job.", "run_in_background": True})),
        pytest.param(OPENCLAW, Use("tool_call", {"id": "sessions_spawn", "args": {"task": "A side job."}}), marks=slow),
    ],
    ids=name_of,
)
def test_a_sub_agent_in_the_background_finishes_before_the_work_is_graded(project, dialect, spawn):
    project.add_ladder(levels=1)
    actor = Actor(dialect, {TASK: [spawn], "A side job.": [dialect.shell("echo done > /workspace/1.txt")]})

    def script(request):
        if any(TASK in text for _, text in request.history):
            return actor(request) if len(actor.heard[TASK]) < 1 else Say("Done.")
        if not actor.heard["A side job."]:
            time.sleep(7)  # Longer than a program may linger after its result.
        return actor(request)

    with ScriptedModel(script) as model:
        run = dialect.exam(project, model, "steps", "--cle-attempts=1")
    assert run.outcomes == ".", run.output
    assert run.summary["tokens"] == model.tokens


def test_codex_learns_from_every_conversation_though_it_would_rest_between_them(project):
    notes = {"first": "NOTE-heron", "second": "NOTE-crane", "third": "NOTE-stork"}
    for name in notes:
        project.add_ladder(name, 1)
    steps = {f"for {name}.": [CODEX.shell(f"echo done > 1.txt; echo {note}")] for name, note in notes.items()}
    with ScriptedModel(actor := Actor(CODEX, steps)) as model:
        run = CODEX.exam(project, model, *notes)
    assert run.outcomes == "...", run.output
    assert set(NOTE.findall(actor.heard["for third."][0].text)) == {"NOTE-heron", "NOTE-crane"}
    assert sum(request.last_user.startswith("Analyze this rollout") for request in model.requests) == 2


def test_hermes_counts_steps_towards_its_review_across_turns(project):
    project.add_ladder(levels=1)
    project.write({"own/config.yaml": "skills: {creation_nudge_interval: 3}"})
    # Two model calls in the level, and the third in the closing turn.
    with ScriptedModel(Actor(HERMES, {TASK: [HERMES.shell("echo done > 1.txt")]})) as model:
        run = HERMES.exam(project, model, "steps", "--cle-state-from=own")
    assert run.outcomes == ".", run.output
    skill = "skills/learned/SKILL.md"
    assert skill not in run.json("levels/steps/L1/submission-1/checkpoint.json")["state"]
    assert skill in run.json("levels/steps/L1/closing/checkpoint.json")["state"]


def test_the_user_can_switch_off_codexs_memories_and_its_home_folder_still_carries_over(project):
    project.add_ladder("first", 1)
    project.add_ladder("second", 1)
    project.write({"own/config.toml": "features.memories = false"})
    steps = {
        "for first.": [CODEX.shell("echo done > 1.txt; echo Mind the gap. > ~/.codex/AGENTS.md; echo NOTE-heron")],
        "for second.": [CODEX.shell("echo done > 1.txt")],
    }
    with ScriptedModel(actor := Actor(CODEX, steps)) as model:
        run = CODEX.exam(project, model, "first", "second", "--cle-state-from=own")
    assert run.outcomes == "..", run.output
    prompt = actor.heard["for second."][0].text
    assert "Mind the gap." in prompt and "NOTE-heron" not in prompt


@pytest.mark.parametrize("harness", ["codex", "claude-code", "hermes", "openclaw"])
def test_a_missing_program_or_model_is_refused_with_the_fix(harness, tmp_path):
    options = {"program": str(tmp_path / "absent")}
    with pytest.raises(SetupError, match="needs --cle-model"):
        BUNDLED_HARNESSES[harness](Settings(harness=harness, harness_option=options))
    with pytest.raises(SetupError, match=r"absent is not installed\. Run: (npm|uv) "):
        BUNDLED_HARNESSES[harness](Settings(harness=harness, model="scripted", harness_option=options))


def test_the_api_follows_the_models_name_unless_it_is_given():
    assert [chosen_api("", model).name for model in ("claude-x", "gpt-x", "qwen")] == ["messages", "responses", "chat"]
    assert chosen_api("chat", "claude-x").provider == "openai"
    with pytest.raises(SetupError, match="one of chat, responses, messages"):
        chosen_api("grpc", "qwen")


def test_the_state_folder_is_read_without_following_links_or_opening_pipes(tmp_path):
    state, outside = tmp_path / "state", tmp_path / "outside"
    for folder in (state / "real", outside):
        folder.mkdir(parents=True)
        (folder / "file").write_text(folder.name)
    (state / "to-file").symlink_to(outside / "file")
    (state / "to-folder").symlink_to(outside)
    (state / "loop").symlink_to("loop")
    os.mkfifo(state / "pipe")
    names = ["real/file", "to-file", "to-folder/file", "loop", "pipe", "absent"]
    assert [read_text(state, name) for name in names] == ["real", "", "", "", "", ""]
    assert has_folder(state, "real") and not has_folder(state, "to-folder")
