"""`cle regrade`, `cle label` and `cle agreement RUN`, on copies of one real run."""

import json
import shutil

import pytest

from support.project import Project
from support.reviewing import add_judged_ladder, asked, key_of, ladder_of, pass_all, reviewed_by, submit, verdict
from support.scripted_model import Refuse, ScriptedModel

APPS_CHECK = """
def written(work):
    assert [row["name"] for row in work.changes("mail_folders").added] == [f"owls{work.level}"]
    assert "9,12" in (work.inputs / "stock.csv").read_text()
"""


def fail_all(request):
    return submit(*(verdict(name, met=False) for name in asked(request)))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """`good` passes both its levels, `bad` fails L1 twice, and the review of `lost` is an error."""
    project = Project(tmp_path_factory.mktemp("regrade") / "project")
    solve = "work.call('POST', '/mail/folders', {'name': f'owls{work.level}'})"
    solve += "; (work.path / 'inputs/stock.csv').unlink(True)"
    add_judged_ladder(project, "good", levels=2, spec="apps: [mail]", solve=solve)
    project.write({"good/checks.py": APPS_CHECK})
    add_judged_ladder(project, "bad", levels=2)
    add_judged_ladder(project, "lost")
    scripts = {"good": pass_all, "bad": fail_all, "lost": lambda request: Refuse(401)}
    with ScriptedModel(lambda request: scripts[ladder_of(request)](request)) as model:
        run = project.exam("reference", *scripts, "--cle-reset=ladder", *reviewed_by(model), env=key_of(model))
    assert run.outcomes == "Fs..E", run.output
    return project


@pytest.fixture
def copy(original, tmp_path):
    return Project(shutil.copytree(original.path, tmp_path / "project"))


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file() and "regrades" not in file.parts}


def test_a_regrade_says_what_the_gates_would_have_done_and_overwrites_nothing(copy):
    before = contents(copy.path / "run-1")
    with ScriptedModel(lambda request: (fail_all if ladder_of(request) == "good" else pass_all)(request)) as model:
        done = copy.cle("regrade", "run-1", *reviewed_by(model, prefix="--"), env=key_of(model))
    assert done.returncode == 1, done.stderr
    for line in (
        "bad/L1: failed -> passed",
        "submission 1, cause: unmet -> met",
        "submission 1 would have passed",
        "L2 would have been unlocked",
        "good/L1: passed -> undecided",
        "the agent would have had submission 2",
        "L2 would have been locked, unless",
        "lost/L1: error -> passed",
        "5 submissions: 4 verdicts changed",
        f"{model.tokens:,} tokens; cost $0.00",
    ):
        assert line in done.stdout
    assert contents(copy.path / "run-1") == before
    assert json.loads((copy.path / "run-1/regrades/1/regrade.json").read_text())["format"] == 1


def test_checks_run_again_on_the_stored_inputs_and_apps_with_the_ladder_as_it_is_now(copy):
    def regrade():
        done = copy.cle("regrade", "run-1", "--reviewer=none", "--ladder=.", "--json")
        return done.returncode, {level["level"]: level for level in json.loads(done.stdout)}

    status, levels = regrade()
    assert status == 0 and [level["after"] for level in levels.values()] == ["failed", "passed", "passed", "unknown"]
    copy.write(
        {
            "good/checks.py": APPS_CHECK + "    assert work.level == 1\n",
            "bad/checks.py": f"import nowhere\n{APPS_CHECK}",
        }
    )
    status, levels = regrade()
    assert status == 2 and "nowhere" in levels["bad/L1"]["errors"][0] and levels["bad/L1"]["after"] == "unknown"
    assert [(one["item"], one["after"]) for one in levels["good/L2"]["changes"]["1"]] == [("written", False)]
    assert sorted(path.name for path in (copy.path / "run-1/regrades").iterdir()) == ["1", "2"]


@pytest.mark.parametrize(("file", "part"), [("L2/task.md", "task"), ("L1/inputs/stock.csv", "inputs")])
def test_a_ladder_that_now_asks_something_else_is_refused(copy, file, part):
    copy.write({f"good/{file}": "Something else.\n"})
    done = copy.cle("regrade", "run-1", "--reviewer=none", "--ladder=good", "--only=good")
    assert done.returncode == 2 and f"what changed: {part}." in done.stderr
    assert not (copy.path / "run-1/regrades").exists()


def test_labels_are_blind_are_saved_as_they_come_and_measure_each_reviewer(copy):
    assert "cle label" in copy.cle("agreement", "run-1").stderr
    first = copy.cle("label", "run-1", stdin="r note.md\nr ../verdict.json\nwhat\nn\nb\ny\ny\n")
    assert "2: The true count is 112 crates." in first.stdout and "has no file ../verdict.json" in first.stdout
    assert "The note is right." in first.stdout and "2 of 5 items labelled" in first.stdout
    with (copy.path / "run-1/labels.jsonl").open("a") as file:
        file.write('{"format": 1, "submi')
    second = copy.cle("label", "run-1", stdin="a SELECT name FROM mail_folders\ny\n" * 3)
    assert "[1/3]" in second.stdout and "5 of 5 items labelled" in second.stdout
    assert not [word for word in ("That meets", "That fails", "submission-") if word in first.stdout + second.stdout]

    done = copy.cle("agreement", "run-1")
    assert done.returncode == 2 and "INCOMPLETE: 1 of 5 items" in done.stdout
    with ScriptedModel(pass_all) as model:
        copy.cle("regrade", "run-1", *reviewed_by(model, prefix="--"), env=key_of(model))
    (measured,) = json.loads(copy.cle("agreement", "run-1", "--json").stdout)
    figures = {name: one and (one["value"], one["of"]) for name, one in measured["figures"].items()}
    assert (figures["agreement"], figures["false_failures"], figures["repeatability"]) == ((0.6, 5), (0.4, 5), (0.5, 4))
    assert figures["false_passes"] is None and measured["always_pass"]["agreement"]["value"] == 1
