"""Our own reviewer loop against providers and models that misbehave. Each ladder of one real run meets one of them."""

import io
import json
import threading
from types import SimpleNamespace

import pytest
from PIL import Image

from cle_reviewer import model_loop
from cle_reviewer.dialogue import Line
from cle_reviewer.models import open_model
from cle_reviewer.rubric import Item
from cle_reviewer.tools import MAX_REFUSALS, ReviewTools
from support.project import Project
from support.reviewing import (
    add_judged_ladder,
    asked,
    chat_reply,
    items_of,
    key_of,
    ladder_of,
    pass_all,
    reviewed_by,
    submit,
    verdict,
)
from support.scripted_model import BreakStream, Refuse, Say, ScriptedModel, Use

READ = Use("read_file", {"path": "note.md"})
NOW = {"retry-after": "0"}
KEY = ScriptedModel.key
BOTH_GROUPS = threading.Barrier(2)


def in_turn(*replies):
    """Then a pass."""
    return lambda request, number: replies[number] if number < len(replies) else pass_all(request)


def always(reply):
    return lambda request, number: reply


def wants_reasoning(request, number):
    if any(
        "reasoning_content" not in message for message in request.body["messages"] if message["role"] == "assistant"
    ):
        return Refuse(400, {"error": {"message": "The reasoning_content must be passed back."}})
    if len(request.results) < 2:
        return chat_reply(("list_files", "{}"), reasoning_content=["", "Let me look again."][len(request.results)])
    return pass_all(request)


def sees(request, number):
    look = Use("read_image", {"path": "chart.png"})
    return submit(verdict("cause", True, "image", "chart.png", "A red square.")) if number else look


def blind(request, number):
    if "data:image/png" in json.dumps(request.body):
        return Refuse(400, {"error": {"message": "unknown variant image_url"}})
    return sees(request, number) if number < 3 else pass_all(request)


def meets_the_other_group(request, number):
    BOTH_GROUPS.wait(30)
    return pass_all(request)


HALF = json.dumps({"verdicts": [verdict("cause", met=False)]})
RECOVERS = {
    "malformed": in_turn(
        submit(verdict("cause", False), verdict("cause", False)),
        submit(verdict("cause", False), verdict("other")),
        submit(verdict("cause") | {"met": "no"}),
    ),
    "bare": in_turn(submit(verdict("cause", False) | {"citations": []}), chat_reply(("submit_verdicts", HALF[:40]))),
    "prose": in_turn(Say('{"id": "cause", "met": false}')),
    "cut": in_turn(chat_reply(("submit_verdicts", HALF), "length", 6000), chat_reply(None, "length", 12_000)),
    "flaky": in_turn(BreakStream(), Refuse(429, headers=NOW), READ, Refuse(503, headers=NOW)),
    "slow": lambda request, number: pass_all(request) if "Call submit_verdicts now" in request.last_user else READ,
    "reasoning": wants_reasoning,
    "sees": sees,
    "blind": blind,
    "groups": meets_the_other_group,
    "snoops": in_turn(Use("run_command", {"command": "env; cat /proc/*/environ; ls /cle; rm note.md"}), READ),
}
FAILS = {
    "silent": (always(Say("All items are met.")), 3, "no usable verdict on cause"),
    "inventing": (always(submit(verdict("cause", quote="All is well."))), MAX_REFUSALS, "not in that file"),
    "endless": (always(READ), model_loop.MAX_ROUNDS + 2, "no usable verdict on cause"),
    "rambling": (always(chat_reply(None, "length")), 3, "token limit"),
    "down": (always(Refuse(503, headers=NOW)), 3, "tried 3 times"),
    "broke": (always(Refuse(429, {"error": {"code": "insufficient_quota"}}, NOW)), 1, "insufficient_quota"),
    "locked-out": (always(Refuse(401, {"error": {"message": f"Wrong key {KEY}"}})), 1, "Wrong key [secret]"),
}


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    project, picture = Project(tmp_path_factory.mktemp("loop") / "project"), io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(picture, "png")
    scripts = RECOVERS | {name: script for name, (script, _, _) in FAILS.items()}
    heard = {name: [] for name in scripts}
    for name in scripts:
        items = list("abcdef") if name == "groups" else ["cause"]
        add_judged_ladder(project, name, items, {"chart.png": picture.getvalue()})

    def script(request):
        heard[name := ladder_of(request)].append(request)
        return scripts[name](request, len(heard[name]) - 1)

    with ScriptedModel(script) as model:
        options = ["--cle-reset=ladder", "--cle-attempts=1", "--cle-provider-retries=2", *reviewed_by(model)]
        run = project.exam("reference", *scripts, *options, env=key_of(model))
    return SimpleNamespace(run=run, heard=heard, result=lambda name: run.json(f"levels/{name}/L1/result.json"))


@pytest.mark.parametrize("name", RECOVERS)
def test_the_review_recovers(day, name):
    assert day.result(name)["outcome"] == "passed", day.result(name)["reason"]


@pytest.mark.parametrize("name", FAILS)
def test_a_review_without_verdicts_is_an_error_after_a_bounded_number_of_calls(day, name):
    _, calls, cause = FAILS[name]
    result = day.result(name)
    assert (result["outcome"], result["blame"], result["submissions"]) == ("error", "reviewer", [])
    assert cause in result["reason"] and len(day.heard[name]) == calls


def test_each_mistake_in_a_verdict_is_named(day):
    twice, unknown, mistyped = day.heard["malformed"][-1].results
    assert "two verdicts" in twice and "other is not in the rubric" in unknown and "valid boolean" in mistyped
    uncited, torn = day.heard["bare"][-1].results
    assert "citations" in uncited and "Invalid JSON" in torn


def test_a_cut_reply_is_paid_for_and_asked_again_with_more_room(day):
    assert [request.body.get("max_completion_tokens") for request in day.heard["cut"]] == [None, 12_000, 24_000]
    assert day.result("cut")["review_usage"]["output"] > 18_000


def test_reasoning_goes_back_even_when_empty(day):
    messages = day.heard["reasoning"][-1].body["messages"]
    assert [one["reasoning_content"] for one in messages if one["role"] == "assistant"] == ["", "Let me look again."]


def test_no_tool_is_ever_forced(day):
    assert {request.body.get("tool_choice", "auto") for heard in day.heard.values() for request in heard} == {"auto"}


def test_the_round_limit_ends_with_a_request_for_verdicts(day):
    assert len(day.heard["slow"]) == model_loop.MAX_ROUNDS + 1


def test_images_are_shown_until_a_model_refuses_them(day):
    assert "data:image/png;base64," in json.dumps(day.heard["sees"][-1].body)
    assert items_of(day.run, "sees")["cause"]["citations"][0]["kind"] == "image"
    last = day.heard["blind"][-1]
    assert "read_image" not in last.tool_names and "not looked at" in last.results[-1]


def test_the_key_is_in_no_sandbox_and_no_record_and_commands_get_a_copy(day):
    environment, note = day.heard["snoops"][-1].results
    assert "TZ=UTC" in environment and "OPENAI" not in environment and "ladder" not in environment
    assert "Rows 7 and 9" in note
    records = [file for file in day.run.folder.rglob("*") if file.is_file()]
    assert KEY not in day.run.output and not [file for file in records if KEY.encode() in file.read_bytes()]


def test_a_second_reviewer_looks_blind_at_unmet_items_and_its_verdict_stands(project):
    def script(request):
        if request.wire == "chat":
            return submit(*(verdict(name, met=name == "fine") for name in asked(request)))
        return submit(*(verdict(name, met=name == "disputed") for name in asked(request)))

    add_judged_ladder(project, "twice", ["fine", "disputed", "bad"])
    with ScriptedModel(script) as model:
        second = ["--cle-second-reviewer=anthropic:claude-haiku-4-5", f"--cle-second-reviewer-base-url={model.url}"]
        env = key_of(model) | {"ANTHROPIC_API_KEY": model.key}
        run = project.exam("reference", "twice", "--cle-attempts=1", *reviewed_by(model), *second, env=env)
    assert run.outcomes == "F", run.output
    again, items = model.requests[1], items_of(run, "twice")
    assert asked(again) == ["disputed", "bad"] and "That fails" not in again.text
    assert "cache_control" in again.body["messages"][0]["content"][0]
    assert [items[name]["met"] for name in ("fine", "disputed", "bad")] == [True, True, False]
    assert items["fine"]["first_opinion"] is None and items["disputed"]["first_opinion"]["met"] is False
    assert "disagreed" in items["disputed"]["evidence"] and "disagreed" not in items["bad"]["evidence"]
    assert run.summary["review_tokens"] == model.tokens


@pytest.mark.parametrize(
    ("name", "variable", "host"),
    [
        ("deepseek:deepseek-v4-flash", "DEEPSEEK_API_KEY", "api.deepseek.com"),
        ("openrouter:deepseek/deepseek-v4-flash", "OPENROUTER_API_KEY", "openrouter.ai"),
    ],
)
def test_the_documented_spellings_open_and_name_their_key(monkeypatch, name, variable, host):
    monkeypatch.delenv(variable, raising=False)
    with pytest.raises(model_loop.ReviewError, match=variable):
        open_model(name, None)
    monkeypatch.setenv(variable, "dummy")
    model = open_model(name, None)
    assert host in model.base_url and model.model_name == name.partition(":")[2]


@pytest.mark.parametrize("name", ["deepseek:deepseek-v4-flash", "openrouter:deepseek/deepseek-v4-flash"])
def test_the_documented_spellings_hold_a_conversation(monkeypatch, name):
    """With each provider's own client and profile, though not its server."""

    def script(request):
        if not request.results:
            return chat_reply(("read_file", '{"path": "note.md"}'), reasoning_content="")
        return chat_reply(("submit_verdicts", json.dumps({"verdicts": [verdict("cause")]})))

    evidence = SimpleNamespace(has_apps=False, browse=lambda tool, arguments: "[1]", was_handed_out=lambda path: False)
    tools, responses = ReviewTools([Item(id="cause", text="Right.")], "", evidence, lambda entry: None), []
    monkeypatch.setenv(f"{name.partition(':')[0].upper()}_API_KEY", KEY)
    with ScriptedModel(script) as server:
        line = Line(open_model(name, f"{server.url}/v1"), 30, 0, lambda *error: None, lambda: None, responses.append)
        model_loop.judge(line, [tools], "An assignment.")
    assert tools.verdicts["cause"].met and len(responses) == 2
    assert name.startswith("openrouter") or server.requests[1].body["messages"][2]["reasoning_content"] == ""
