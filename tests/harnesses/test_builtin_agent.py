"""What is particular to the builtin agent. The conformance suite covers the rest."""

import pytest

from support.project import REPOSITORY
from support.scripted_model import Raw, Say, ScriptedModel, Use


def climb(project, script, *arguments, model="openai-chat:small", env=None):
    with ScriptedModel(script) as server:
        keys = {"OPENAI_API_KEY": server.key, "ANTHROPIC_API_KEY": server.key}
        options = [f"--cle-model={model}", f"--cle-base-url={server.url}", "--cle-conversation=level"]
        return project.exam("builtin", "steps", *options, *arguments, env=keys | (env or {})), server


def in_order(*calls):
    return lambda request: (
        [*calls, Say("Finished.")][len(request.results)] if ".txt" in request.last_user else Say("Bye.")
    )


@pytest.mark.parametrize(
    ("model", "wire"),
    [("openai-chat:small", "chat"), ("gpt-5.6-terra", "responses"), ("claude-sonnet-4-5", "messages")],
)
def test_files_and_apps_work_on_each_wire(project, model, wire):
    checks = "def written(work):\n    assert work.text('-out/1.txt') == 'é $x' and len(work.rows('mail_drafts')) == 1\n"
    project.add_ladder(levels=1, spec="apps: [mail]", files={"L1/inputs/a": "one\ntwo\n", "checks.py": checks})
    script = in_order(
        Use("read_file", {"path": "inputs/a", "first_line": 2}),
        Use("write_file", {"path": "-out/1.txt", "text": "é $x"}),
        Use("call_operation", {"operation": "mail.create_draft", "arguments": {}}),
    )
    run, server = climb(project, script, model=model, env={"HTTP_PROXY": "http://127.0.0.1:9", "NO_PROXY": "127.0.0.1"})

    assert run.outcomes == ".", run.output
    assert {request.wire for request in server.requests} == {wire}
    assert server.requests[1].results == ["two\n"]
    assert run.summary["tokens"] == server.tokens


def test_with_no_memory_the_shell_cannot_keep_anything_either(project):
    project.add_ladder(levels=2)
    script = in_order(Use("shell", {"command": "cat /state/kept ~/kept; echo kept-value | tee /state/kept ~/kept >&-"}))
    _, server = climb(project, script, "--cle-harness-option=memory=none", "--cle-mode=direct")
    assert "remember" not in server.requests[0].tool_names
    assert not any("kept-value" in result for request in server.requests for result in request.results)


def test_the_example_memory_recalls_what_it_observed(project):
    project.add_ladder(levels=2, files={"L1/task.md": "Write 1.txt. Parcels weigh in stone.", "L2/task.md": "Parcels?"})
    option = f"--cle-harness-option=memory={REPOSITORY / 'examples/keyword_memory.py'}:KeywordMemory"
    _, server = climb(project, in_order(), option, "--cle-mode=direct")
    asked = next(request for request in server.requests if "Parcels?" in request.last_user)
    assert "weigh in stone" in asked.text


def test_a_model_that_cannot_use_its_tools_fails_but_a_memory_that_crashes_is_an_error(project):
    project.add_ladder(levels=1)
    clumsy, _ = climb(project, lambda request: Use("no_such_tool", {}))
    assert clumsy.outcomes == "F", clumsy.output

    memory = "from pytest_cle import Memory\nclass Broken(Memory):\n"
    project.write({"m.py": memory + "    def __init__(self, *_): pass\n    def recall(self, message): 1 / 0\n"})
    broken, _ = climb(project, in_order(), "--cle-harness-option=memory=m.py:Broken")
    assert broken.outcomes == "E"
    assert "ZeroDivisionError" in broken.output


def test_a_provider_that_the_gateway_does_not_speak_is_called_directly_and_counted(project):
    project.add_ladder(levels=1)
    with ScriptedModel(in_order(Use("shell", {"command": "echo done > 1.txt"}))) as server:
        env = {"OLLAMA_BASE_URL": f"{server.url}/v1", "OLLAMA_API_KEY": server.key}
        run = project.exam("builtin", "steps", "--cle-model=ollama:small", env=env)
    assert (run.outcomes, run.summary["tokens"], run.summary["cost"]) == (".", server.tokens, None), run.output


@pytest.mark.parametrize("body", [b'{"success": false}', b'{"id": "1", "object": "chat.completion", "choices": []}'])
def test_a_reply_that_is_no_completion_is_the_providers_fault(project, body):
    project.add_ladder(levels=1)
    run, _ = climb(project, lambda request: Raw([body], {"content-type": "application/json"}))
    assert run.cases["TestSteps::test_L1"].properties.get("cle_fault") == "provider", run.output


def test_a_memory_that_hangs_is_an_error(project):
    project.add_ladder(levels=1)
    stuck = (
        "import time\nfrom pytest_cle import Memory\nclass Stuck(Memory):\n    def __init__(self, *_): time.sleep(999)"
    )
    project.write({"m.py": stuck})
    run, _ = climb(project, in_order(), "--cle-harness-option=memory=m.py:Stuck", "--cle-provider-timeout=1")
    assert (run.outcomes, "the memory did not answer in 1 s" in run.output) == ("E", True)
