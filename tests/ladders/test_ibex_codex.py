"""The real Codex CLI, in bubblewrap, climbs the Ibex ladder with a scripted model, and judges the reports as well."""

import json
import re
from dataclasses import dataclass

import pytest

from support import ibex
from support.ibex import LEVELS, Work
from support.ibex_model import Climber, is_review
from support.project import Project, Run, tool
from support.scripted_model import ScriptedModel

REPORT, BAD_PROGRAM = "reports/reproducers.md", "tests/FIX-1/contractor.s"
UNMET_AT_FIRST = {"reproduces-1", "isolates-1", "covers-1b", "report-coverage", "report-behaviour"}


@dataclass
class Climb:
    run: Run
    model: ScriptedModel

    @property
    def agent_requests(self):
        return [request for request in self.model.requests if not is_review(request)]


@pytest.fixture(scope="module")
def turns(tmp_path_factory):
    """The reference's work, except that level 2 first has a broken program and a report that leaves a ticket out."""
    reference = ibex.reference_run(tmp_path_factory)
    first, second, *rest = (ibex.reference_work(reference, level) for level in LEVELS)
    report = second.files[REPORT]
    contractor = (ibex.workspace(reference, 2) / "inputs/from-contractor/user_irq.s").read_text()
    flawed = second.with_files({BAD_PROGRAM: contractor, REPORT: re.sub(r"\| FIX-6 .*\n", "", report)})
    return [first, flawed, Work({BAD_PROGRAM: None, REPORT: report}), *rest]


def climb_with_codex(project, turns, *arguments):
    options = ["--cle-model=gpt-5.6-terra", f"--cle-harness-option=program={tool('codex')}", *arguments]
    with ScriptedModel(Climber(turns)) as model:
        run = ibex.exam(project, "codex", f"--cle-base-url={model.url}/v1", *options, env={"OPENAI_API_KEY": model.key})
    return Climb(run, model)


@pytest.fixture(scope="module")
def climb(tmp_path_factory, turns):
    return climb_with_codex(Project(tmp_path_factory.mktemp("codex") / "project"), turns)


def test_codex_clears_all_five_levels(climb):
    run = climb.run
    assert (run.status, run.outcomes) == (0, "....."), run.output
    assert [len(ibex.result(run, level)["submissions"]) for level in LEVELS] == [1, 2, 1, 1, 1]
    assert ibex.unmet(run, 2, submission=1) == UNMET_AT_FIRST
    assert (run.summary["completion"], run.summary["isolated"], run.summary["checks_only"]) == (1, True, False)
    assert "sandbox: bubblewrap" in run.output
    assert {request.body["model"] for request in climb.model.requests} == {"gpt-5.6-terra"}


def test_a_failed_submission_is_told_only_its_categories(climb):
    requests = climb.agent_requests
    index = next(index for index, request in enumerate(requests) if "was not accepted" in request.last_user)
    earlier, retry = requests[index - 1], requests[index]
    # All that is new to the model, besides its own last words.
    assert retry.text.startswith(earlier.text)
    news = retry.text.removeprefix(earlier.text).replace("The work is ready.", "").strip()
    failed = [item for item in ibex.verdicts(climb.run, 2).values() if not item["met"]]
    categories = "; ".join(dict.fromkeys(item["category"] for item in failed))
    assert re.fullmatch(
        rf"Your last submission was not accepted\. It fell short in: {re.escape(categories)}\. Look at the work again\."
        r" You have \d+ minutes left, and ending your turn hands it in once more\.",
        news,
    )
    details = [item[key] for item in failed for key in ("id", "text", "evidence", "expected", "found") if item[key]]
    assert any(item["expected"] for item in failed)
    assert [detail for detail in details if detail in news] == []


def test_no_part_of_a_rubric_ever_reaches_the_agent(climb):
    last = climb.agent_requests[-1]
    assert "Marrowgate" in last.text and "Welcome to Quillfeather" in last.text, "it holds the whole conversation"
    # Without the model's own calls, whose programs say in comments what they test.
    told = json.dumps([item for item in last.body["input"] if item.get("type") != "custom_tool_call"])
    items = [item for level in LEVELS for item in ibex.rubric(level)]
    texts = [item["text"] for level in LEVELS for item in ibex.verdicts(climb.run, level).values()]
    references = [item.reference for item in items if item.reference]
    ids = [item.id for item in items if "-" in item.id]  # The others are plain words, such as "mail".
    assert [secret for secret in [*texts, *references, *ids] if json.dumps(secret)[1:-1] in told] == []


def test_the_apps_are_reached_by_mcp_and_by_the_shell(climb):
    ways = {(call["operation"].partition(".")[0], call["via"], call["status"]) for call in ibex.app_calls(climb.run, 5)}
    assert ways == {("mail", "mcp", 200), ("tracker", "rest", 200)}


def test_codex_judges_the_reports_by_what_it_reads(climb):
    run = climb.run
    assert "its own work" in run.output
    for level, submission in [(1, 1), (2, 2), (3, 1), (4, 1), (5, 1)]:
        judged = [item for item in ibex.verdicts(run, level, submission).values() if item["by"] == "reviewer"]
        assert [item["id"] for item in judged] == [item.id for item in ibex.rubric(level) if not item.check] != []
        for item in judged:
            cited = item["citations"][0]
            assert cited["quote"] in (ibex.workspace(run, level, submission) / cited["source"]).read_text()
    assert ibex.verdicts(run, 2, submission=1)["report-behaviour"]["evidence"].startswith(
        f"{REPORT} lacks faults for ever"
    )


def test_each_review_starts_afresh(climb):
    openings = [request for request in climb.model.requests if is_review(request) and not request.results]
    assert len(openings) == 6
    for request in openings:
        assert request.text.count("<rubric>") == 1
        assert "The work is ready." not in request.text and "mcp__apps" not in request.text


def test_token_totals_equal_the_servers_count(climb):
    summary, results = climb.run.summary, [ibex.result(climb.run, level) for level in LEVELS]
    assert summary["tokens"] + summary["review_tokens"] == climb.model.tokens
    assert sum(result["usage"]["calls"] for result in results) == len(climb.agent_requests)
    assert sum(result["review_usage"]["calls"] for result in results) == sum(map(is_review, climb.model.requests))
    assert sum(int(case.properties["cle_tokens"]) for case in climb.run.cases.values()) == summary["tokens"]


def test_the_key_is_in_no_stored_file(climb):
    files = [file for file in climb.run.folder.parent.parent.rglob("*") if file.is_file()]
    assert climb.run.junit in files and any(b"session_meta" in file.read_bytes() for file in files)
    assert [file for file in files if climb.model.key.encode() in file.read_bytes()] == []


def test_with_one_attempt_the_failure_locks_the_later_levels(project, turns):
    climb = climb_with_codex(project, turns, "--cle-attempts=1")
    run = climb.run
    assert (run.status, run.outcomes) == (1, ".Fsss"), run.output
    assert ibex.unmet(run, 2) == UNMET_AT_FIRST
    assert all(name in run.cases["TestIbex::test_L2"].message for name in UNMET_AT_FIRST)
    assert all("L2" in run.cases[f"TestIbex::test_L{level}"].message for level in (3, 4, 5))
    assert (run.summary["completion"], run.summary["complete"]) == (0.2, True)
    assert "fell short in" not in climb.agent_requests[-1].text
    assert "Time for the backport" not in climb.agent_requests[-1].text
