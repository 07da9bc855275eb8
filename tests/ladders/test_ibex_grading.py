"""Wrong work misses exactly the items that it should, and right work of another form passes. One climb holds it all."""

import pytest

from support import ibex
from support.ibex import LEVELS
from support.ibex_trials import trials
from support.project import Project


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    return trials(ibex.reference_run(tmp_path_factory))


@pytest.fixture(scope="module")
def run(tmp_path_factory, planned):
    project = Project(tmp_path_factory.mktemp("trials") / "project")
    turns = [trial.work for level in planned.values() for trial in level.values()]
    project.write({f"turns/{number}.sh": "\n".join(work.commands()).encode() for number, work in enumerate(turns)})
    script = f"{project.path}/turns/$(ls $CLE_STATE_DIR | wc -l).sh"
    command = f'script={script}; mktemp -p $CLE_STATE_DIR; test ! -e "$script" || sh -e "$script"'
    options = [f"--cle-command={command}", f"--cle-mount={project.path / 'turns'}", "--cle-reviewer=none"]
    return ibex.exam(project, "command", *options, "--cle-attempts=3")


@pytest.mark.parametrize("level", LEVELS)
def test_each_submission_misses_just_its_items(run, planned, level):
    assert len(ibex.result(run, level)["submissions"]) >= len(planned[level]), run.output
    found = {name: ibex.unmet(run, level, number) for number, name in enumerate(planned[level], 1)}
    assert found == {name: trial.unmet for name, trial in planned[level].items()}


def test_the_naive_backport_of_the_debug_fix_fails_level_3(run, planned):
    assert next(iter(planned[3])) == "the debug fix as upstream made it"
    halt = ibex.verdicts(run, 3, submission=1)["debug-halt"]
    assert (halt["met"], halt["expected"], halt["found"]) == (False, "'exit 0'", "'exit 1'")
    assert "It fell short in: Debugger access;" in run.text("levels/ibex/L3/submission-2/prompt.md")
