"""The commands in docs/ci.md, as they stand there, with the reference harness."""

import json
import re
import shlex

from support.project import REPOSITORY, require_bubblewrap
from support.scripted_model import Say, ScriptedModel

PULL_REQUEST, NIGHTLY, TRIALS = (REPOSITORY / "docs/ci.md").read_text().split("\n## ")[1:]


def follow(project, recipe, *more, env=None):
    require_bubblewrap()
    for line in re.findall(r"^(?:pytest|cle) .*", recipe, re.MULTILINE):
        program, *words = shlex.split(line)
        if program == "cle":
            done = project.cle(*words)
            yield done.returncode, done.stdout + done.stderr
        else:
            run = project.pytest("--cle-harness=reference", *words, *more, env=env)
            yield run.status, run.output


def test_the_pull_request_recipe_passes_an_unchanged_memory(project):
    steps = list(follow(project, PULL_REQUEST))
    assert [status for status, _ in steps] == [0, 0, 0], steps
    assert "no regression" in steps[-1][1]


def test_the_nightly_recipe_runs_each_repeat_as_one_stream(project):
    [(status, output)] = follow(project, NIGHTLY, "bundled/invoices", "bundled/bakery")
    assert status == 0, output
    steps = json.loads((project.path / "run-1/plan.json").read_text())["steps"]
    assert len({step["state"] for step in steps}) == 5
    assert (
        len({step["ladder"] for step in steps if step["level"] == 1 and step == steps[10 * (step["repeat"] - 1)]}) == 2
    )


def test_the_two_trials_differ_only_in_k_and_can_be_compared(project):
    project.add_weights()
    with ScriptedModel(lambda request: Say("There is nothing to judge.")) as model:
        reviewer = ["--cle-reviewer=openai-chat:judge", f"--cle-reviewer-base-url={model.url}/v1"]
        *runs, (_, comparison) = follow(project, TRIALS, "weights", "bundled/invoices", *reviewer)
    assert [status for status, _ in runs] == [0, 0]
    assert all("ladders: weights (5 levels)" in output for _, output in runs)
    assert "gain from feedback" in comparison.lower()
