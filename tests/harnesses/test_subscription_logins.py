"""Logins that go round the gateway. Every token here is a dummy, and the provider is a server on loopback."""

import base64
import json
import time

import pytest

from support.harness_dialects import CLAUDE_CODE, CODEX, Actor
from support.project import tool
from support.scripted_model import Hang, Refuse, ScriptedModel, Use

TASK = "for steps."


def jwt(name, lifetime=86400):
    account = {"chatgpt_account_id": "dummy-account", "chatgpt_plan_type": "plus"}
    claims = {"sub": name, "exp": int(time.time()) + lifetime, "https://api.openai.com/auth": account}
    parts = [base64.urlsafe_b64encode(json.dumps(part).encode()).rstrip(b"=") for part in ({"alg": "none"}, claims)]
    return b".".join([*parts, b"dummy"]).decode()


def codex_login(folder, access_token):
    tokens = {"id_token": jwt("id"), "access_token": access_token, "refresh_token": "dummy-refresh-0123456789"}
    login = {"tokens": tokens | {"account_id": "dummy-account"}, "last_refresh": time.strftime("%FT%TZ", time.gmtime())}
    folder.mkdir()
    (folder / "auth.json").write_text(json.dumps(login))
    return folder / "auth.json"


def exam(project, dialect, model, *arguments, env=None):
    """`model.key` is the subscription's token."""
    if dialect is CODEX:
        file = project.path / "home/auth.json"
        login = file if file.exists() else codex_login(file.parent, model.key)
    else:
        login, env = "token", {"CLAUDE_CODE_OAUTH_TOKEN": model.key}
    way_out = f"--cle-allow-host={model.url.removeprefix('http://')}"
    return project.exam(dialect.harness, *dialect.arguments(model, f"login={login}"), way_out, *arguments, env=env)


def subscription(script):
    model = ScriptedModel(script)
    model.key, model.takes_zstd = jwt("access"), True
    return model


def holders(run, secret):
    return [file for file in run.folder.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()]


both = pytest.mark.parametrize("dialect", [CODEX, CLAUDE_CODE], ids=["codex", "claude-code"])


@both
def test_usage_comes_from_the_programs_records_and_the_login_is_not_stored(project, dialect):
    project.add_ladder(levels=1)
    steps = [dialect.shell("echo done > 1.txt; env | grep OAUTH")]
    if dialect is CLAUDE_CODE:
        steps.append(Use("Agent", {"description": "Help", "prompt": "A side job.", "run_in_background": False}))
    # The folder of the login is also the initial state, as a user's ~/.codex would be.
    state = ["--cle-state-from=home"] if dialect is CODEX else []
    with subscription(actor := Actor(dialect, {TASK: steps, "A side job.": []})) as model:
        run = exam(project, dialect, model, "steps", *state)
    assert run.outcomes == ".", run.output
    assert bool(actor.heard["A side job."]) == (dialect is CLAUDE_CODE)
    assert run.summary["tokens"] == model.tokens > 0
    assert not holders(run, model.key) and not holders(run, "dummy-refresh")
    assert "auth.json" not in run.json("levels/steps/L1/closing/checkpoint.json")["state"]


def test_codexs_login_is_renewed_in_the_users_own_file_which_the_agent_cannot_change(project):
    project.add_ladder(levels=1)
    file = codex_login(project.path / "home", jwt("expired", -60))
    project.write({"home/history.jsonl": "private"})
    work = CODEX.shell(f"echo done > 1.txt; ls {file.parent}; echo > {file}")
    with subscription(actor := Actor(CODEX, {TASK: [work]})) as model:
        model.open_routes["/oauth/token"] = {"access_token": model.key, "refresh_token": "dummy-renewed-0123456789"}
        renewal = {"CODEX_REFRESH_TOKEN_URL_OVERRIDE": f"{model.url}/oauth/token"}
        run = exam(project, CODEX, model, "steps", f"--cle-env={min(renewal)}", env=renewal)
    assert run.outcomes == ".", run.output
    assert json.loads(file.read_text())["tokens"]["refresh_token"] == "dummy-renewed-0123456789"
    assert not holders(run, "dummy-renewed")
    assert "Read-only" in actor.results(TASK)[0] and "history" not in actor.results(TASK)[0]


@both
def test_a_refusal_or_silence_is_an_error(project, dialect):
    project.add_ladder("refused", 1)
    project.add_ladder("silent", 1, "timeout: 5")
    refusal = Refuse(400, {"error": {"type": "invalid_request_error", "message": "Not in your plan."}})
    with subscription(Actor(dialect, {"for refused.": [refusal], "for silent.": [Hang()]})) as model:
        run = exam(project, dialect, model, "refused", "silent", "--cle-reset=ladder")
    assert run.outcomes == "EE", run.output
    assert "Not in your plan." in run.cases["TestRefused::test_L1"].message
    assert "before the provider had answered" in run.cases["TestSilent::test_L1"].message
    assert run.summary["tokens"] is None


@pytest.mark.parametrize(
    ("dialect", "login", "env", "advice"),
    [
        (CODEX, "missing.json", {}, "Run: codex login"),
        (CODEX, "home/auth.json", {}, "--cle-allow-host chatgpt.com:443 --cle-allow-host auth.openai.com:443"),
        (CLAUDE_CODE, "token", {}, "claude setup-token"),
        (CLAUDE_CODE, "token", {"CLAUDE_CODE_OAUTH_TOKEN": "dummy"}, "--cle-allow-host api.anthropic.com:443"),
        (CLAUDE_CODE, "dummy-pasted", {}, "takes the word token"),
    ],
)
def test_a_login_that_cannot_work_is_refused_with_the_fix(project, dialect, login, env, advice):
    project.add_ladder(levels=1)
    codex_login(project.path / "home", "dummy")
    options = [f"--cle-harness-option={option}" for option in (f"program={tool(dialect.program)}", f"login={login}")]
    run = project.exam(dialect.harness, "steps", "--cle-model=scripted", *options, env=env)
    assert run.status == 4
    assert advice in run.output and "dummy-pasted" not in run.output
