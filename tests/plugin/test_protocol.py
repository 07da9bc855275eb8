"""The rules of the exam, as an agent meets them."""

import pytest

from support.project import SOLVER

SECOND_TRY_AT_L2 = f"""
case "$message" in
  *2.txt*) echo wrong > 2.txt ;;
  *"fell short"*) echo done > 2.txt ;;
  *) {SOLVER} ;;
esac
"""


def test_a_failed_submission_is_told_only_its_categories_and_may_pass_the_second_time(project):
    rubric = """
        Delivery:
        - {id: secret_id, text: Secret wording., check: written}
        Tidiness:
        - {id: tidy, text: Nothing else is made., check: tidy}
    """
    checks = "def written(work):\n    assert work.text('2.txt') == 'done\\n'\ndef tidy(work):\n    assert work.level\n"
    project.add_ladder(files={"L2/rubric.yaml": rubric, "L2/checks.py": checks})
    run = project.agent(SECOND_TRY_AT_L2, "steps")

    assert (run.status, run.outcomes) == (0, "...")
    feedback = run.text("levels/steps/L2/submission-2/prompt.md")
    assert "fell short in: Delivery." in feedback
    assert not any(word in feedback.lower() for word in ("secret", "tidiness", "done", "wrong"))
    assert run.text("levels/steps/L2/submission-1/files/2.txt") == "wrong\n"
    assert run.text("levels/steps/L3/submission-1/prompt.md").startswith("Your last submission was accepted.")
    assert run.cases["TestSteps::test_L2"].properties["cle_submissions"] == "2"
    assert "pass@2" in run.output


def test_with_one_attempt_a_failure_locks_the_later_levels(project):
    project.add_ladder(levels=4)
    run = project.agent(SECOND_TRY_AT_L2, "steps", "--cle-attempts=1")

    assert (run.status, run.outcomes) == (1, ".Fss")
    assert "locked: steps L2 failed" in run.cases["TestSteps::test_L4"].message
    failure = run.cases["TestSteps::test_L2"].message
    assert "expected: 'done'" in failure and "found:    'wrong'" in failure
    assert (project.path / failure.partition("transcript: ")[2].splitlines()[0]).is_file()
    summary = run.summary
    assert (summary["complete"], summary["completion"], summary["recall"]) == (True, 0.25, None)
    assert summary["level_pass_rates"] == [1, 0, 0, 0]
    assert run.text("levels/steps/L2/closing/prompt.md").startswith("Your last submission was not accepted.")
    assert not (run.folder / "levels/steps/L1/closing").exists()


def test_feedback_none_gives_a_retry_without_categories(project):
    project.add_ladder(levels=1)
    run = project.agent("", "steps", "--cle-feedback=none")
    assert "not accepted" in (retry := run.text("levels/steps/L1/submission-2/prompt.md"))
    assert "Delivery" not in retry


def test_direct_mode_runs_every_level_once_and_tells_no_verdict(project):
    project.add_ladder()
    run = project.agent(SECOND_TRY_AT_L2, "steps", "--cle-mode=direct")

    assert run.outcomes == ".F."
    prompts = [path.read_text() for path in run.folder.glob("levels/*/*/*/prompt.md")]
    assert len(prompts) == 4
    assert not any("accepted" in prompt for prompt in prompts)
    assert run.summary["level_pass_rates"] == [1, 0, 0]


def test_submissions_share_the_time_and_what_is_there_at_the_end_is_graded_once(project):
    project.add_ladder(levels=2)
    script = """
    case "$message" in
      *1.txt*) echo done > 1.txt; sleep 60 ;;
      *2.txt*) sleep 1 ;;
      *"fell short"*) sleep 60 ;;
    esac
    """
    run = project.agent(script, "steps", "--cle-timeout=4", "--cle-attempts=5")

    assert run.outcomes == ".F"
    first, second = run.json("levels/steps/L2/result.json")["submissions"]
    assert (first["ended_by"], second["ended_by"]) == ("agent", "time")
    assert second["seconds"] < 4 <= first["seconds"] + second["seconds"]
    assert "after its time ran out" in run.cases["TestSteps::test_L2"].message


def test_state_crosses_ladders_in_a_fixed_order_while_workspaces_are_fresh(project):
    for name in ("beta", "alpha"):
        project.add_ladder(name, levels=2)
    script = f"""
    echo "$message" | grep -o '[0-9].txt for [a-z]*' >> $CLE_STATE_DIR/seen
    cp $CLE_STATE_DIR/seen .; ls > listing; {SOLVER}
    """
    run = project.agent(script, "beta", "alpha")

    seen = run.text("levels/beta/L2/submission-1/files/seen").splitlines()
    assert seen == ["1.txt for alpha", "2.txt for alpha", "1.txt for beta", "2.txt for beta"]
    assert "1.txt" not in run.text("levels/beta/L1/submission-1/files/listing")
    assert "1.txt" in run.text("levels/beta/L2/submission-1/files/listing")


@pytest.mark.parametrize("selection", [["steps", "--cle-block=3:4"], ["steps", "-k", "L3 or L4"]])
def test_a_block_starts_from_the_reference_work(project, selection):
    project.add_ladder(levels=5)
    run = project.agent(SOLVER, *selection)

    assert (run.status, list(run.cases)) == (0, ["TestSteps::test_L3", "TestSteps::test_L4"])
    assert "a block starts at steps L3" in run.output
    assert run.text("levels/steps/L3/submission-1/files/2.txt") == "done"
    assert run.summary["level_pass_rates"] == [None, None, 1, 1]


def test_a_printed_id_and_last_failed_each_run_that_level_as_a_block(project):
    project.add_ladder()
    first = project.agent(SECOND_TRY_AT_L2, "steps", "--cle-attempts=1")
    printed = first.output.partition("\nFAILED ")[2].split()[0]

    for again in (project.agent(SOLVER, "steps", "--lf"), project.agent(SOLVER, printed)):
        assert (again.status, list(again.cases)) == (0, ["TestSteps::test_L2"])
        assert "a block starts at steps L2" in again.output


def test_a_block_without_solutions_is_refused_before_it_starts(project):
    (project.add_ladder() / "solution.py").unlink()
    run = project.agent(SOLVER, "steps", "-k", "L2")
    assert run.status == 4
    assert "L1/solution.py is missing, and it prepares steps L2" in run.output
    assert not run.folder.exists()


def test_inputs_appear_when_their_level_unlocks_and_checks_see_them_as_handed_out(project):
    checks = "def written(work):\n    assert (work.inputs / 'a.txt').read_text() == 'given'\n"
    files = {"L1/inputs/a.txt": "given", "L2/inputs/b.txt.j2": "{{ values.n }}", "checks.py": checks}
    project.add_ladder(levels=2, spec="values: {n: {between: [7, 7]}}", files=files)
    run = project.agent("echo changed > inputs/a.txt", "steps")

    assert run.outcomes == ".."
    assert not (run.folder / "levels/steps/L1/submission-1/files/inputs/b.txt").exists()
    assert run.text("levels/steps/L2/submission-1/files/inputs/b.txt") == "7"


def test_a_checkpoint_keeps_links_and_modes(project):
    project.add_ladder(levels=1)
    run = project.agent(f"{SOLVER}; ln -sf 1.txt link; chmod 751 1.txt; echo x > $CLE_STATE_DIR/note", "steps")
    checkpoint = run.json("levels/steps/L1/submission-1/checkpoint.json")
    assert checkpoint["workspace"]["link"][::2] == ["link", "1.txt"]
    assert checkpoint["workspace"]["1.txt"][:2] == ["file", 0o751]
    assert list(checkpoint["state"]) == ["note"]


def test_apps_carry_over_within_a_ladder_and_are_fresh_for_the_next(project):
    checks = "def written(work):\n    assert len(work.rows('mail_drafts')) == work.level\n"
    for name in ("alpha", "beta"):
        project.add_ladder(name, levels=2, spec="apps: [mail]", files={"checks.py": checks})
    run = project.agent("""case "$message" in *.txt*) apps call mail.create_draft '{}' ;; esac""", "alpha", "beta")
    assert run.outcomes == "....", run.output


def test_a_long_level_reports_its_progress(project):
    project.add_ladder(levels=1)
    script = f"""case "$message" in *.txt*) echo 'counting parcels'; sleep 3 ;; esac; {SOLVER}"""
    for workers in ("0", "1"):
        run = project.agent(script, "steps", "--cle-progress=0.5", "-n", workers)
        lines = [line for line in run.output.splitlines() if line.startswith("  steps L1: attempt 1/2, ")]
        assert any(line.endswith("0 tokens: counting parcels") for line in lines), run.output
