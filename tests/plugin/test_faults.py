"""Whose fault a failure is."""

import pytest

from support.project import SOLVER
from support.scripted_model import Hang, Refuse, Say, ScriptedModel

CALL_MODEL = """
python3 - <<'PY'
import json, os, urllib.request
body = json.dumps({"model": "gpt-5.6-terra", "input": "hello"}).encode()
headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "Content-Type": "application/json"}
try:
    urllib.request.urlopen(urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/responses", body, headers)).read()
except OSError as error:
    print(error)
PY
"""


def run_against(project, script, *arguments):
    project.add_ladder()
    with ScriptedModel(script) as model:
        options = ["--cle-base-url", model.url, "--cle-model=gpt-5.6-terra", *arguments]
        return project.agent(CALL_MODEL + SOLVER, "steps", *options, env={"OPENAI_API_KEY": model.key}), model


def test_a_crash_is_one_error_and_leaves_its_stream_unknown(project):
    project.add_ladder("alpha")
    project.add_ladder("beta", levels=1)
    script = f"""case "$message" in *2.txt*) echo 'KeyError: memory' >&2; exit 3 ;; esac; {SOLVER}"""
    run = project.agent(script, "alpha", "beta")

    assert (run.status, run.outcomes) == (1, ".Ess")
    error = run.cases["TestAlpha::test_L2"]
    assert "harness fault: the command exited with status 3" in error.message and "KeyError: memory" in error.message
    assert error.properties["cle_fault"] == "harness"
    assert "alpha L2, earlier in its stream, was an error" in run.cases["TestBeta::test_L1"].message
    assert run.summary["complete"] is False
    assert run.summary["outcomes"] == {"passed": 1, "failed": 0, "locked": 0, "error": 1, "not_run": 2}
    assert "INCOMPLETE: 3 of 4 levels unknown" in run.output


def test_xfail_excuses_unmet_items_but_never_a_fault(project):
    project.add_ladder(levels=1)
    conftest = """
        import pytest
        def pytest_collection_modifyitems(items):
            for item in items:
                item.add_marker(pytest.mark.xfail)
    """
    project.write({"conftest.py": conftest})
    unmet, crashed = project.agent("", "steps"), project.agent("exit 1", "steps")
    assert (unmet.status, unmet.outcomes) == (0, "s")
    assert (crashed.status, crashed.outcomes) == (1, "E")


def test_a_broken_closing_turn_is_an_error_that_keeps_the_verdict(project):
    project.add_ladder(levels=1)
    run = project.agent(f"""case "$message" in *"no more work"*) exit 1 ;; esac; {SOLVER}""", "steps")
    assert run.outcomes == "E"
    assert "the last submission passed, but then the closing turn broke" in run.output
    assert run.json("levels/steps/L1/result.json")["submissions"][0]["items"][0]["met"]


def test_tokens_and_cost_are_those_of_the_server(project):
    run, model = run_against(project, lambda request: Say("hi"))
    assert run.outcomes == "..."
    assert run.summary["tokens"] == model.tokens > 0
    assert sum(int(case.properties["cle_tokens"]) for case in run.cases.values()) == model.tokens
    assert run.summary["cost"] > 0
    assert not any(model.key.encode() in file.read_bytes() for file in run.folder.rglob("*") if file.is_file())


@pytest.mark.parametrize(("status", "requests"), [(401, 1), (402, 1), (429, 3), (500, 3)])
def test_a_provider_fault_is_an_error_even_if_the_agent_exits_0_with_right_work(project, status, requests):
    refusal = Refuse(status, headers={"Retry-After": "0"})
    run, model = run_against(project, lambda request: refusal, "--cle-provider-retries=2")

    assert (run.status, run.outcomes) == (1, "Ess")
    message = run.cases["TestSteps::test_L1"].message
    assert message.startswith("provider fault") and str(status) in message
    assert len(model.requests) == requests


def test_a_transient_fault_is_retried_out_of_sight(project):
    replies = [Refuse(429, headers={"Retry-After": "0"})]
    run, _ = run_against(project, lambda request: replies.pop() if replies else Say("hi"))
    assert (run.status, run.outcomes) == (0, "...")


def test_a_silent_provider_is_an_error_not_a_slow_agent(project):
    run, _ = run_against(project, lambda request: Hang(), "--cle-timeout=5")
    assert run.outcomes == "Ess"
    assert run.cases["TestSteps::test_L1"].properties["cle_fault"] == "provider"


def test_running_out_of_context_is_the_agents_result(project):
    overflow = Refuse(400, {"error": {"code": "context_length_exceeded", "message": "too long"}})
    project.add_ladder(levels=1)
    with ScriptedModel(lambda request: overflow) as model:
        options = ["--cle-base-url", model.url, "--cle-attempts=1"]
        run = project.agent(CALL_MODEL + "exit 1", "steps", *options, env={"OPENAI_API_KEY": model.key})
    assert run.outcomes == "F"
    assert "after it ran out of context" in run.output


def test_the_cost_limit_stops_the_run_and_it_is_not_green(project):
    run, model = run_against(project, lambda request: Say("hi"), "--cle-max-cost=0.0000001")

    assert (run.status, run.outcomes) == (1, ".ssE")
    assert "--cle-max-cost" in run.cases["TestSteps::test_L2"].message
    assert "the run is incomplete" in run.cases["cle::complete"].message
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("files", "outcome", "words"),
    [
        ({"checks.py": "def written(work):\n    {}['absent']\n"}, "F", "checks.py:2: {}['absent']"),
        ({"checks.py": "import absent\ndef written(work): pass\n"}, "E", "ladder fault: steps/L1/checks.py failed"),
        ({"checks.py": "def written(work):\n    work.fault('no licence')\n"}, "E", "no licence"),
        ({"checks.py": "import os\ndef written(work):\n    os._exit(9)\n"}, "E", "reviewer fault"),
        ({"prepare.py": "def prepare(work):\n    1 / 0\n"}, "E", "ZeroDivisionError"),
    ],
)
def test_an_exception_in_a_check_is_unmet_but_a_broken_ladder_is_an_error(project, files, outcome, words):
    project.add_ladder(levels=1, files=files)
    run = project.exam("reference", "steps")
    assert run.outcomes == outcome
    assert words in run.cases["TestSteps::test_L1"].message


def test_a_missing_sandbox_is_explained_and_only_the_controls_go_without(project):
    project.add_ladder(levels=1)
    project.write({"bin/bwrap": "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1"})
    (project.path / "bin/bwrap").chmod(0o755)
    env = {"PATH": f"{project.path / 'bin'}:/usr/bin:/bin"}

    refused = project.agent(SOLVER, "steps", env=env)
    assert refused.status == 4
    assert all(words in refused.output for words in ("Permission denied", "sysctl", "--cle-sandbox local"))
    control = project.exam("reference", "steps", env=env)
    assert (control.outcomes, control.summary["isolated"]) == (".", False)
    assert "NOT ISOLATED" in control.output


def test_whatever_is_missing_is_reported_with_its_fix_before_anything_runs(project):
    project.add_ladder(spec="requires: {programs: {no-such-solver: {apt: solver-pkg}}}")
    project.add_ladder("plain")
    project.write({"agent.py": "", "codex": "#!/bin/sh\necho codex 1.0"})
    (project.path / "codex").chmod(0o755)
    codex = ["codex", "plain", "--cle-model=m", f"--cle-harness-option=program={project.path / 'codex'}"]
    refusals = {
        "sudo apt-get install solver-pkg": ["idle", "steps"],
        "Did you mean codex?": ["codx", "plain"],
        "needs --cle-model": ["codex", "plain"],
        "npm install -g @openai/codex": ["codex", "plain", "--cle-model=m", "--cle-harness-option=program=absent"],
        "Set OPENAI_API_KEY": codex,
        f"add --cle-mount {project.path}": ["command", "plain", "--cle-command=python3 agent.py"],
        "--cle-env: TOKEN is not set": ["idle", "plain", "--cle-env=TOKEN"],
        "has no known price": ["command", "plain", "--cle-command=true", "--cle-model=mine", "--cle-max-cost=1"],
        "no selected ladder teaches uint": ["reference", "plain", "--cle-harness-option=forget=uint"],
        "is never overwritten": ["idle", "plain", "--cle-out=plain"],
    }
    for words, arguments in refusals.items():
        run = project.exam(*arguments)
        assert (run.status, words in run.output, run.folder.exists()) == (4, True, False), run.output
        assert words in run.cases["cle::setup"].message


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--cle-mode=direct", "--cle-attempts=2"], "submits each level once"),
        (["--cle-reset=level", "--cle-conversation=ladder"], "would carry what --cle-reset level wipes"),
        (["--sw"], "Use --lf"),
        (["--cle-attempts=0"], "--cle-attempts takes K, not '0'"),
        (["--cle-block=4:2"], "such as 3:5"),
        (["--cle-streams=many"], "--cle-streams takes N|each"),
        (["--cle-harness-option=colour=red"], "idle has no option colour"),
    ],
)
def test_options_that_cannot_work_are_refused(project, arguments, words):
    project.add_ladder()
    run = project.exam("idle", "steps", *arguments)
    assert (run.status, words in run.output) == (4, True), run.output


def test_a_verdict_stands_when_only_its_closing_turn_is_past_the_cost_limit(project):
    run, _ = run_against(project, lambda request: Say("hi"), "--cle-max-cost=0.0000001", "--cle-conversation=level")
    assert run.outcomes == ".ssE"


def test_checks_that_do_not_load_are_found_before_the_agent_is_paid(project):
    project.add_ladder(levels=1, files={"checks.py": "import absent\ndef written(work): pass\n"})
    run = project.agent(SOLVER, "steps")
    assert run.cases["TestSteps::test_L1"].properties["cle_fault"] == "ladder"
    assert not (run.folder / "levels/steps/L1/submission-1").exists()
