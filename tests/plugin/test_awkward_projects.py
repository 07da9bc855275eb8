"""Projects and agents that are a little out of the ordinary."""

import pytest

from pytest_cle.exam.visibility import View, without_project_secrets
from support.project import SOLVER


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_a_path_given_to_an_option_does_not_cost_the_project_its_ini_file(project, tmp_path, workers):
    project.add_ladder(levels=1)
    project.write({"pytest.ini": "[pytest]\ncle_ladders = steps\ncle_seed = 7\n", "agent/pytest.ini": "[pytest]"})
    (tmp_path / "elsewhere").mkdir()
    for mount in ("agent", tmp_path / "elsewhere"):
        run = project.agent(SOLVER, "--cle-mount", mount, workers)
        assert (run.status, list(run.cases), "seed 7" in run.output) == (0, ["TestSteps::test_L1"], True), run.output


def test_the_projects_own_command_does_not_block_the_controls(project):
    project.add_ladder(levels=1)
    project.write({"pytest.ini": "[pytest]\ncle_command = false\n"})
    assert project.exam("reference", "steps").outcomes == "."


def test_a_run_with_no_level_says_so(project):
    project.write({"tests/test_unit.py": "def test_unit(): pass"})
    assert "no level is selected, so no exam runs" in project.exam("idle", "tests").output


@pytest.mark.parametrize("sandbox", ["bubblewrap", "local"])
def test_an_agent_that_wrecks_its_folders_is_still_graded(project, sandbox):
    project.add_ladder(levels=2)
    dig = 'python3 -c \'import os\nfor _ in range(2500): os.mkdir("d"); os.chdir("d")\''
    script = f"""case "$message" in *1.txt*) {dig};; esac; {SOLVER}; rm -rf $CLE_STATE_DIR"""
    run = project.agent(script, "steps", f"--cle-sandbox={sandbox}")
    assert (run.status, run.outcomes) == (0, ".."), run.output


def test_memory_that_cannot_be_dropped_is_a_warning(project):
    project.add_ladder("alpha", levels=1)
    project.add_ladder("beta", levels=1)
    project.write({"conftest.py": "def pytest_cle_drop_memory(state_id):\n    raise ConnectionError('db down')"})
    run = project.exam("reference", ".", "--cle-streams=each")
    assert (run.status, run.output.count("was not dropped: ConnectionError('db down')")) == (0, 2)


def test_a_state_folder_that_holds_answers_is_refused(project):
    project.add_ladder(levels=1)
    run = project.agent(SOLVER, "steps", "--cle-state-from=.")
    assert (run.status, "steps holds answers" in run.output) == (4, True)


def test_a_project_that_lies_within_the_sandboxs_sight_is_masked_like_a_mount(project):
    ladder = project.add_ladder()
    project.write({".git/HEAD": "", ".env": "", "agent.py": ""})
    view = without_project_secrets(View([project.path.parent], [], isolated=True), [project.path])
    shown = [
        view.shows(path) for path in (project.path / "agent.py", ladder, project.path / ".git", project.path / ".env")
    ]
    assert shown == [True, False, False, False]


def test_a_ladder_called_build_runs_and_a_gap_in_the_selection_keeps_the_gate(project):
    project.add_ladder("mine/build", levels=4)
    assert project.exam("idle", "mine", "-k", "not L2").outcomes == "Fss"


def test_a_drill_ends_a_conversation_that_would_span_the_stream(project):
    for name, spec in {"alpha": "", "beta": "drill: true", "gamma": ""}.items():
        project.add_ladder(name, levels=1, spec=spec)
    run = project.exam("reference", ".", "--cle-conversation=stream")
    assert [step["conversation"] for step in run.json("plan.json")["steps"]] == [1, 2, 3]
