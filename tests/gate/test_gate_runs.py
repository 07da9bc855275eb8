"""The gate in real pytest runs."""

import re
import shutil

import pytest
from gate_support import DIRECT, NAMES, SECRET, add_drill

from pytest_cle.analysis.gate import load_verdict
from support.project import Project
from support.scripted_model import Say, ScriptedModel

FORGET_UNIT = "--cle-harness-option=forget=unit"
REMEMBER = """
echo "$message" | grep '^[a-z]*=' >> "$CLE_STATE_DIR/notes"
while IFS== read -r name value; do printf %s "$value" > "$name"; done < "$CLE_STATE_DIR/notes"
"""
ASK_MODEL = """
python3 -S - <<'PY'
import json, os, urllib.request
body = json.dumps({"model": "gpt-5.6-terra", "input": "word " * %d}).encode()
headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "Content-Type": "application/json"}
urllib.request.urlopen(urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/responses", body, headers)).read()
PY
"""


def gated(project, *arguments):
    return project.exam("reference", "drills", *DIRECT, "--cle-baseline=baseline.json", *arguments)


def gate_case(run, verdict, outcome):
    """The exit code, the JUnit file, gate.json and the terminal must all tell the same."""
    cases = run.cases
    case = cases["cle::gate"]
    assert (case.outcome, case.properties["cle_gate_verdict"]) == (outcome, verdict), run.output
    assert run.status == (outcome != "passed") == any(c.outcome in ("failure", "error") for c in cases.values())
    saved = run.json("gate.json")
    assert (saved["format"], saved["verdict"], saved["passed"]) == (1, verdict, outcome == "passed")
    assert f"gate {'passed' if outcome == 'passed' else 'FAILED'}, {verdict}: " in run.output
    return case


@pytest.fixture
def copy(recorded, tmp_path):
    """The drills and their baseline in another place, free to be changed."""
    project = Project(tmp_path / "moved")
    shutil.copytree(recorded.path / "drills", project.path / "drills")
    shutil.copy(recorded.path / "baseline.json", project.path)
    return project


def test_an_unchanged_agent_passes_against_a_run_folder_and_gives_the_same_baseline(recorded):
    run = gated(recorded, "--cle-baseline=run-1", "-m", "cle_drill", "-x")
    case = gate_case(run, "no regression", "passed")
    assert -0.25 < float(case.properties["cle_gate_low"]) < 0 == float(case.properties["cle_gate_change"])
    assert "cle gate: recall against run-1, over 6 streams, margin 25 points" in run.output
    assert recorded.cle("baseline", run.folder, "-o", "again.json").returncode == 0
    assert (recorded.path / "again.json").read_bytes() == (recorded.path / "baseline.json").read_bytes()


@pytest.mark.parametrize("selection", [["-x", "-m", "cle_drill"], ["-n2", "-x", "-k", "not gate_case"]], ids=" ".join)
def test_a_regression_fails_one_case_that_names_what_was_forgotten(recorded, selection):
    run = gated(recorded, FORGET_UNIT, *selection)
    case = gate_case(run, "regression", "failure")
    assert run.outcomes == ".s" * 6 + "F"
    assert case.message.startswith("regression: recall 100% -> 75.0%, 6 lessons newly lost")
    for name in NAMES:
        assert re.search(rf"forgot `unit` \(taught at {name} L1, needed at L2\): expected zq., found zq.", case.message)
    assert "changed since the baseline: option forget unset -> unit" in case.message
    assert load_verdict(run.folder).effect.p_worse == 1 / 64

    compared = recorded.cle("compare", "baseline.json", run.folder)
    assert compared.returncode == 1 and case.message in compared.stdout
    assert re.search(r"user_context +66.7% +18 +6 +0 +0", compared.stdout)
    assert SECRET not in recorded.cle("compare", "run-1", run.folder, "--private").stdout


def test_one_lapse_is_listed_but_is_no_regression(recorded):
    run = gated(recorded, "--cle-harness-option=forget=bravo.code")
    gate_case(run, "no regression", "passed")
    assert run.cases["TestBravo::test_L2"].outcome == "skipped"
    assert "forgot `code` (taught at bravo L1, needed at L2)" in run.output.partition("gate passed")[2]


@pytest.mark.parametrize("choice, outcome", [("fail", "failure"), ("pass", "passed")])
def test_an_inconclusive_run_fails_unless_the_user_opts_out(recorded, choice, outcome):
    forget = "--cle-harness-option=forget=alpha.unit,alpha.code,bravo.unit,bravo.code"
    run = gated(recorded, forget, f"--cle-inconclusive={choice}")
    gate_case(run, "inconclusive", outcome)
    assert "would settle it with --cle-repeats 3" in run.output


def test_an_improvement_prints_a_command_that_refreshes_the_baseline(copy):
    poor = copy.exam("reference", "drills", *DIRECT, FORGET_UNIT)
    assert copy.cle("baseline", poor.folder).returncode == 0
    run = gated(copy)
    gate_case(run, "improved", "passed")
    assert copy.cle(*re.search("refresh the baseline: cle (.*)", run.output)[1].split()).returncode == 0
    assert "forgotten" not in (copy.path / "baseline.json").read_text()


def test_ladders_on_one_side_only_are_named(copy):
    add_drill(copy, "golf")
    run = gated(copy, "-k", "not alpha", "--cle-harness-option=forget=golf.unit")
    case = gate_case(run, "no regression", "passed")
    assert case.properties["cle_gate_units"] == "5"
    assert case.properties["cle_gate_summary"].endswith("on a part of the baseline only")
    assert case.properties["cle_gate_left_out"] == "alpha (not in this run)"
    for line in ["in the baseline, but not compared: alpha", "not gated yet, as the baseline lacks them: golf"]:
        assert run.output.count(line) == 2, "once before the run and once after"


@pytest.mark.parametrize("stop", [["-x"], ["-n2"]], ids=" ".join)
def test_an_error_is_never_an_expected_failure_and_never_passes(recorded, stop):
    crash = f'{REMEMBER}\ncase "$message" in *again*) exit 3;; esac'
    run = recorded.agent(crash, "drills", *DIRECT, "--cle-baseline=baseline.json", "--cle-inconclusive=pass", *stop)
    gate_case(run, "incomplete", "error")
    assert run.cases["TestAlpha::test_L2"].outcome == "error"
    refused = recorded.cle("baseline", run.folder, "-o", "never.json")
    assert refused.returncode == 2 and "it is incomplete" in refused.stderr
    assert not (recorded.path / "never.json").exists()


def test_private_keeps_values_out_of_every_output_of_the_gate(recorded):
    run = gated(recorded, FORGET_UNIT, "--cle-private")
    assert "forgot `unit` (taught at alpha L1, needed at L2)\n" in gate_case(run, "regression", "failure").message
    compared = recorded.cle("compare", "run-1", run.folder).stdout
    baseline = (recorded.path / "baseline.json").read_text()
    for text in [run.output, run.junit.read_text(), run.text("gate.json"), compared, baseline]:
        assert "unit" in text and not re.search(rf"\b{SECRET}[a-e]\b", text)


@pytest.mark.parametrize(
    "arguments, causes",
    [
        (["--cle-seed=3", "--cle-streams=2"], ["--cle-seed is 3, but 0", "--cle-streams is 2, but each"]),
        (["-k", "alpha or bravo"], ["needs 5 units", "has 2 (2 streams)", "--cle-repeats 3", "left out: charlie, "]),
        (["-k", "L2"], ["no recall to compare", "L1 L2 in the baseline, L2 in this run"]),
        (["--cle-baseline=absent.json"], ["absent.json does not exist"]),
        (["--cle-baseline=run-1/summary.json"], ["Give the run folder, run-1"]),
    ],
    ids=["settings", "units", "levels", "missing", "part of a run"],
)
def test_what_cannot_be_judged_is_refused_before_any_spending(recorded, arguments, causes):
    run = gated(recorded, *arguments)
    assert run.status == 4 and not run.folder.exists()
    assert all(cause in run.output for cause in causes), run.output


def test_a_changed_ladder_is_refused(copy):
    copy.write({"drills/delta/L2/task.md": "Write them once more.\n"})
    run = gated(copy)
    assert run.status == 4 and "the content of delta has changed" in run.output


def test_judged_items_need_an_explicit_reviewer(copy):
    add_drill(copy, "golf")
    spec, rubric = copy.path / "drills/golf/ladder.yaml", copy.path / "drills/golf/L2/rubric.yaml"
    spec.write_text(spec.read_text().replace("drill: true\n", ""))
    rubric.write_text(rubric.read_text() + "- {id: tone, text: It is polite., reference: Please.}\n")
    run = gated(copy)
    assert run.status == 4 and "Add --cle-reviewer" in run.output


def test_one_stream_takes_its_repeats_as_units_and_gated_mode_measures_completion(project):
    add_drill(project, "alpha")
    exam = ["reference", "drills", "--cle-attempts=1", "--cle-repeats=5"]
    recorded = project.cle("baseline", project.exam(*exam).folder)
    # One slip can cost a gated ladder everything, so five tries prove little.
    assert "cannot rule out a loss of 25 points, even if no result changes. Use --cle-repeats 11" in recorded.stdout
    run = project.exam(*exam, "--cle-baseline=baseline.json", FORGET_UNIT)
    message = gate_case(run, "regression", "failure").message
    assert "cle note: 5 units (1 stream x 5 repeats) cannot rule out" in run.output
    assert "completion 100% -> 50.0%" in message and "alpha L2; cleared 0 of 5, was 5 of 5" in message


def test_more_tokens_and_cost_fail_the_gate_though_recall_holds(copy):
    with ScriptedModel(lambda request: Say("done")) as model:
        options = ["drills", *DIRECT, "-k", "not alpha", "--cle-base-url", model.url, "--cle-model=gpt-5.6-terra"]
        env = {"OPENAI_API_KEY": model.key}
        # Only the turn that asks again calls the model, to keep the test short.
        lean, wordy = (f'{REMEMBER}case "$message" in *again*){ASK_MODEL % words};; esac' for words in (1000, 2000))
        assert copy.cle("baseline", copy.agent(lean, *options, env=env).folder).returncode == 0
        limits = ["--cle-max-token-increase=0.5", "--cle-max-cost-increase=5"]
        run = copy.agent(wordy, *options, "--cle-baseline=baseline.json", *limits, env=env)
    case = gate_case(run, "no regression", "failure")
    assert (case.properties["cle_gate_tokens_limit"], case.properties["cle_gate_cost_limit"]) == ("exceeded", "kept")
    assert "tokens over the limit" in case.message.splitlines()[0]
    assert "OPENAI" not in (copy.path / "baseline.json").read_text(), "a command line may hold a secret"
