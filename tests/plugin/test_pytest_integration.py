"""Collection, markers, fixtures, hooks, xdist and other plugins."""

import pytest

from support.project import SOLVER

FAILS_ALPHA_L2 = f"""case "$message" in *"2.txt for alpha"*) ;; *) {SOLVER} ;; esac"""
LOG_TURNS = """echo "$message" | grep -o '[0-9].txt for [a-z]*' >> $CLE_STATE_DIR/log; cp $CLE_STATE_DIR/log .\n"""


def on_levels(body):
    return f"import pytest\ndef pytest_collection_modifyitems(items):\n    for item in items:\n        {body}\n"


def ids(run):
    return [line for line in run.output.splitlines() if "::" in line]


def test_bundled_ladders_have_ids_that_can_be_pasted_and_k_matches_only_the_ladder(project):
    def listed(*arguments):
        return ids(project.pytest("--cle-harness=idle", "--collect-only", "-q", *arguments))

    assert listed("-k", "ibex") == [f"bundled/ibex::TestIbex::test_L{level}" for level in range(1, 6)]
    assert listed("bundled/ibex::TestIbex::test_L3") == ["bundled/ibex::TestIbex::test_L3"]
    assert listed("-k", "project or ladders or site or bundled") == []
    assert not any("ibex" in nodeid for nodeid in listed("-m", "cle_drill"))
    assert (
        "not found: bundled/ibex::TestIbex::test_L9" in project.exam("idle", "bundled/ibex::TestIbex::test_L9").output
    )


def test_the_ini_file_gives_ladders_and_options(project):
    project.add_ladder("own/alpha", levels=1)
    toml = '[tool.pytest]\ncle_ladders = ["own", "bundled/invoices"]\ncle_attempts = 3\ncle_shuffle = true\n'
    project.write({"pyproject.toml": toml + 'python_classes = ["Check"]\npython_functions = ["check"]\n'})
    run = project.exam("reference", "--cle-seed=4")
    assert run.outcomes == "......", run.output
    assert "K=3" in run.output and "seed 4, shuffled" in run.output
    project.write({"pytest.ini": "[pytest]\ncle_ladders = own\ncle_attempts = 3\ncle_shuffle = false\n"})
    assert "K=1" in project.exam("reference", "--cle-attempts=1").output


def test_last_failed_finds_bundled_and_own_levels_together(project):
    project.add_ladder(levels=1)
    arguments = ["steps", "bundled/invoices"]
    assert project.exam("idle", *arguments).outcomes == "FssssF"
    assert sorted(project.exam("reference", *arguments, "--lf").cases) == [
        "TestInvoices::test_L1",
        "TestSteps::test_L1",
    ]


def test_a_conftest_reaches_bundled_ladders(project):
    conftest = """
        import pytest
        @pytest.fixture(autouse=True)
        def tag(record_property):
            record_property("from_fixture", 1)
        def pytest_runtest_setup(item):
            item.user_properties.append(("from_hook", 1))
    """
    project.write(
        {"conftest.py": conftest, "pytest.ini": "[pytest]\ntestpaths = tests\njunit_family = xunit1", "tests/x": ""}
    )
    run = project.exam("reference", "-k", "invoices and L1")
    assert {"from_fixture", "from_hook"} <= run.cases["TestInvoices::test_L1"].properties.keys()


def test_markers_changed_in_a_conftest_change_the_run(project):
    project.add_ladder()
    body = "item.add_marker(pytest.mark.cle_attempts(3)); item.add_marker(pytest.mark.cle_depends())"
    project.write({"conftest.py": on_levels(body)})
    run = project.agent("", "steps")
    assert run.outcomes == "FFF"
    assert {case.properties["cle_submissions"] for case in run.cases.values()} == {"3"}


def test_a_skip_marker_deselects_but_a_skip_while_running_leaves_the_run_incomplete(project):
    project.add_ladder()
    project.write({"conftest.py": on_levels("item.add_marker(pytest.mark.skipif(item.name == 'test_L3', reason=''))")})
    marked = project.agent(SOLVER, "steps")
    assert (marked.status, marked.outcomes, marked.summary["levels"]) == (0, "..s", 2)

    project.write({"conftest.py": "import pytest\n@pytest.fixture(autouse=True)\ndef no():\n    pytest.skip('no GPU')"})
    skipped = project.agent(SOLVER, "steps")
    assert (skipped.status, skipped.outcomes) == (1, "sssE")


HAND_WRITTEN = """
    import pytest

    class TestSteps:
        @pytest.mark.cle_level(1)
        @pytest.mark.cle_attempts(2)
        def test_L1(self, cle_level, cle_workspace, cle_apps, cle_session, cle_reviewer):
            assert (cle_level.ladder, cle_level.number, cle_apps) == ("steps", 1, None)
            cle_session.take_turn("Do nothing yet.")
            verdict = cle_reviewer.submit()
            assert not verdict.passed and not verdict.final and "Delivery" in verdict.feedback
            cle_session.take_turn(cle_level.message)
            assert (cle_workspace / "1.txt").exists()

        @pytest.mark.cle_level(2)
        @pytest.mark.cle_depends("test_L1")
        def test_L2(self, cle_level, cle_workspace, cle_apps, cle_session, cle_reviewer): ...

        @pytest.mark.cle_level(3)
        @pytest.mark.cle_depends("test_L2")
        def test_L3(self): ...
"""


def test_a_hand_written_class_replaces_the_generated_one_and_an_empty_body_still_climbs(project):
    project.add_ladder()
    project.write({"test_exam.py": HAND_WRITTEN})
    run = project.agent(f"""case "$message" in *3.txt*) ;; *) {SOLVER} ;; esac""", ".")
    assert run.outcomes == "..F", run.output
    assert project.pytest("test_exam.py").outcomes == "sss"


def test_a_test_that_breaks_before_its_verdict_is_an_error(project):
    project.add_ladder()
    project.write({"test_exam.py": HAND_WRITTEN.replace('("steps", 1, None)', "None")})
    run = project.agent(SOLVER, "test_exam.py")
    assert run.outcomes == "Ess"
    assert "test fault" in run.cases["TestSteps::test_L1"].message


def test_hooks_add_a_harness_a_sandbox_and_an_app(project):
    checks = "def written(work):\n    assert work.text('1.txt') == 'marked' and not work.rows('notes_notes')\n"
    project.add_ladder(levels=1, spec="apps: [notes]", files={"checks.py": checks})
    conftest = """
        from dataclasses import replace
        from cle_services import App
        from cle_services.kit import Record
        from pytest_cle import HarnessInfo
        from pytest_cle.sandboxes.local import Local

        class Mine:
            def __init__(self, settings): pass
            def prepare(self): return HarnessInfo(version="7.1", provider="none")
            def take_turn(self, turn): turn.run(["sh", "-c", "printf $MARK > 1.txt"])

        class Marking(Local):
            def start(self, job): return super().start(replace(job, env={**job.env, "MARK": "marked"}))

        notes = App("notes", "Notes.")

        @notes.resource("notes")
        class Note(Record):
            text: str

        def pytest_cle_harnesses(): return {"mine": Mine}
        def pytest_cle_sandboxes(): return {"marking": lambda settings: Marking()}
        def pytest_cle_apps(): return [notes]
    """
    project.write({"conftest.py": conftest})
    run = project.exam("mine", "steps", "--cle-sandbox=marking")
    assert run.outcomes == ".", run.output
    assert "harness: mine 7.1" in run.output


@pytest.mark.parametrize(
    "arguments",
    [
        ["-n2"],
        ["-n2", "--dist=loadscope", "-p", "randomly"],
        ["-p", "randomly", "-p", "rerunfailures", "--reruns=2"],
        ["-n2", "-p", "rerunfailures", "--reruns=2"],
    ],
    ids=" ".join,
)
def test_workers_shuffles_and_reruns_change_no_result(project, arguments):
    project.add_ladder("alpha")
    project.add_ladder("beta", levels=2)
    project.write({"test_plain.py": "def test_plain(): pass"})
    run = project.agent(LOG_TURNS + FAILS_ALPHA_L2, ".", *arguments)

    assert (run.status, run.outcomes) == (1, ".Fs..."), run.output
    log = run.text("levels/beta/L2/submission-1/files/log").splitlines()
    assert log == ["1.txt for alpha", "2.txt for alpha", "1.txt for beta", "2.txt for beta"]
    assert run.summary["completion"] == 0.6
    assert ("1 of 2 workers will idle" in run.output) == ("-n2" in arguments)


def test_streams_go_to_workers_whole(project):
    for name in ("alpha", "beta", "gamma"):
        project.add_ladder(name, levels=2)
    run = project.agent(LOG_TURNS + SOLVER, ".", "-n2", "--cle-streams=2", "-v")
    assert run.outcomes == "......"
    assert run.text("levels/gamma/L2/submission-1/files/log").split()[2::3] == ["alpha", "alpha", "gamma", "gamma"]
    assert run.text("levels/beta/L2/submission-1/files/log").split()[2::3] == ["beta", "beta"]
    assert "[gw0]" in run.output and "[gw1]" in run.output


def test_a_dead_worker_is_one_error_and_other_streams_finish(project):
    for name in ("alpha", "beta", "gamma"):
        project.add_ladder(name)
    conftest = """
        import os
        def pytest_runtest_call(item):
            with open("calls", "a") as calls:
                print(item.nodeid, file=calls)
            if item.nodeid.endswith("Alpha::test_L2"):
                os._exit(1)
    """
    project.write({"conftest.py": conftest})
    run = project.agent(SOLVER, ".", "-n1", "--cle-streams=each", "-p", "rerunfailures", "--reruns=2")

    assert (run.status, run.outcomes) == (1, ".Es......"), run.output
    assert run.cases["TestAlpha::test_L2"].properties["cle_fault"] == "worker"
    calls = (project.path / "calls").read_text().split()
    assert len(calls) == len(set(calls)) == 8


def test_stopping_at_the_first_failure_still_reports_every_level(project):
    project.add_ladder("alpha")
    project.add_ladder("beta", levels=1)
    run = project.agent(FAILS_ALPHA_L2, ".", "-x")
    assert run.outcomes == ".Fss"
    assert run.summary["outcomes"] == {"passed": 1, "failed": 1, "locked": 1, "error": 0, "not_run": 1}


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_one_broken_ladder_stops_the_run_before_any_level(project, workers):
    project.add_ladder("alpha")
    project.add_ladder("beta", spec="colour: red")
    run = project.agent(SOLVER, ".", workers)
    assert (run.status, run.folder.exists()) == (2, False)
    assert "beta/ladder.yaml:6: colour: unknown key" in run.output


def test_listing_tests_or_fixtures_needs_no_key_and_writes_no_run(project):
    project.add_ladder()
    for option in ("--collect-only", "--fixtures", "--setup-plan"):
        run = project.pytest("--cle-harness=codex", "steps", option)
        assert (run.status, run.folder.exists()) == (0, False), run.output


def test_private_keeps_expected_values_out_of_the_terminal_and_junit(project):
    project.add_weights()
    run = project.exam("reference", "weights", "--cle-reset=level", "--cle-private")
    assert "forgot `unit` (taught at weights L1, needed at L2)\n" in run.cases["TestWeights::test_L2"].message
    assert "expected " not in (shown := run.output + run.junit.read_text())
    assert "expected:" not in shown
