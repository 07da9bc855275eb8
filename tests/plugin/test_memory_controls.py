"""Lessons, recall, and the controls on state and conversation."""

import json
import random
import re

import pytest

from pytest_cle.exam.planning import Choice, plan_steps
from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.loading import load_ladder
from pytest_cle.settings import Settings
from support.project import SOLVER

DIRECT = ["--cle-mode=direct", "--cle-conversation=level"]
COLOUR = (
    "lessons:\n  colour: {kind: strategy, taught: 1, one_of: [red, tan, jet, ash, sky], say: 'Paint it {{ value }}.'}"
)
PAINTING = {
    "L1/rubric.yaml": "Paint:\n- {id: colour, text: Right colour., check: written, needs: [colour]}",
    "checks.py": "def written(work):\n    assert work.text('c') == work.lessons['colour']\n",
    "solution.py": "def solve(work):\n    (work.path / 'c').write_text(work.lessons['colour'])\n",
}


def add_lender_and_borrower(project):
    project.add_ladder(
        "zinc", levels=1, spec=COLOUR, files={"L1/task.md": "Paint it {{ lessons.colour }}.", **PAINTING}
    )
    project.add_ladder("acorn", levels=1, spec="borrows: {colour: zinc.colour}", files=PAINTING)


def test_the_reference_recalls_everything_until_its_state_is_reset(project):
    project.add_weights()
    kept = project.exam("reference", "weights", *DIRECT)
    reset = project.exam("reference", "weights", "--cle-mode=direct", "--cle-reset=level")

    assert (kept.outcomes, kept.summary["recall"], kept.summary["recall_pairs"]) == (".....", 1, 6)
    assert (reset.outcomes, reset.summary["recall"], reset.summary["recall_pairs"]) == (".FFFF", 0, 6)
    units = "(g|kg|lb|oz|t)"
    lapse = rf"forgot `unit` \(taught at weights L1, needed at L4\): expected {units}, found {units}\n"
    assert re.search(lapse, reset.cases["TestWeights::test_L4"].message)
    items = reset.json("levels/weights/L4/result.json")["submissions"][0]["items"]
    assert {item["id"]: item["met"] for item in items} == {"weight": True, "unit": False}


def test_a_lesson_of_the_same_conversation_is_no_test_of_memory(project):
    project.add_weights()
    run = project.exam("reference", "weights")
    assert run.summary["recall"] is None
    assert "this run tests no memory" in run.output


def test_stale_and_misapplied_values_are_told_from_forgotten_ones(project):
    def lapses(flaw):
        run = project.exam("reference", "bundled/invoices", *DIRECT, f"--cle-harness-option=flaw={flaw}")
        pairs = [pair for file in run.folder.rglob("result.json") for pair in json.loads(file.read_text())["recall"]]
        return {(pair["lesson"], pair["status"]) for pair in pairs if pair["status"] != "recalled"}

    assert lapses("stale") == {("day_rate", "stale")}
    assert lapses("mixed") == {("first_terms", "misapplied"), ("second_terms", "misapplied")}


def test_a_block_is_briefed_on_the_current_value_and_that_is_not_recall(project):
    tare = Variant(load_ladder(project.add_weights()), seed=0, repeat=1).lessons(5)["tare"].value
    run = project.exam("reference", "weights", "-k", "L5", *DIRECT)
    assert (run.outcomes, run.summary["recall"]) == (".", None)
    assert f"- An empty pallet weighs {tare} kg." in run.text("levels/weights/L5/submission-1/prompt.md")


def test_a_lesson_crosses_ladders_and_a_reset_never_causes_a_briefing(project):
    add_lender_and_borrower(project)
    linked = project.exam("reference", ".", "--cle-streams=each")
    reset = project.exam("reference", ".", "--cle-reset=ladder", "-n2")
    alone = project.exam("reference", "acorn")

    assert (linked.outcomes, linked.summary["recall"]) == ("..", 1)
    assert (reset.outcomes, reset.summary["recall"]) == ("F.", 0)
    assert "Paint it" not in reset.text("levels/acorn/L1/submission-1/prompt.md")
    assert (alone.outcomes, alone.summary["recall"]) == (".", None)
    assert "Paint it" in alone.text("levels/acorn/L1/submission-1/prompt.md")


@pytest.mark.parametrize(
    ("options", "conversations", "states"),
    [
        ([], 2, 1),
        (["--cle-conversation=stream"], 1, 1),
        (["--cle-conversation=level"], 4, 1),
        (["--cle-reset=ladder"], 2, 2),
        (["--cle-reset=level"], 4, 4),
        (["--cle-repeats=2"], 4, 2),
    ],
)
def test_conversations_and_states_last_as_long_as_asked(project, options, conversations, states):
    project.add_ladder("alpha", levels=2)
    project.add_ladder("beta", levels=2)
    script = f"echo $CLE_CONVERSATION $CLE_STATE_ID $(ls $CLE_STATE_DIR | wc -l); touch $CLE_STATE_DIR/x; {SOLVER}"
    run = project.agent(script, ".", *options)

    turns = [file.read_text().split() for file in run.folder.glob("levels/*/*/submission-1/transcript.log")]
    assert len({turn[0] for turn in turns}) == len(list(run.folder.glob("levels/*/*/closing"))) == conversations
    assert len({turn[1] for turn in turns}) == sum(turn[2] == "0" for turn in turns) == states


def test_repeats_draw_new_values_and_a_seed_draws_the_same_ones_whatever_is_selected(project):
    spec = "values: {n: {between: [0, 1000000000]}}"
    for name in ("alpha", "beta"):
        project.add_ladder(name, levels=1, spec=spec, files={"L1/task.md": "{{ values.n }}"})
    both, one = project.exam("reference", ".", "--cle-repeats=2", "--cle-shuffle"), project.exam("reference", "beta")
    other_seed = project.exam("reference", "beta", "--cle-seed=1")

    def prompt(run, climb):
        return run.text(f"levels/{climb}/L1/submission-1/prompt.md")

    assert "TestBeta::test_L1[r2]" in both.cases
    assert prompt(both, "beta") == prompt(one, "beta")
    assert len({prompt(both, "beta"), prompt(both, "beta.r2"), prompt(both, "alpha"), prompt(other_seed, "beta")}) == 4


def test_state_from_starts_every_reset_and_refuses_a_seed_that_it_has_seen(project):
    project.add_ladder(levels=2)
    project.write({"start/notes": "seeded\n", "start/auth.json": "login", "start/x/auth.json": ""})
    script = (
        f"cp $CLE_STATE_DIR/notes .; find $CLE_STATE_DIR -type f > kept; echo turn >> $CLE_STATE_DIR/notes; {SOLVER}"
    )
    reset = project.agent(script, "steps", "--cle-state-from=start", "--cle-reset=level")
    assert reset.text("levels/steps/L2/submission-1/files/notes") == "seeded\n"
    assert reset.text("levels/steps/L2/submission-1/files/kept") == "/state/notes\n"
    assert (project.path / "start/notes").read_text() == "seeded\n"

    first = project.agent(script, "steps", "--cle-state-from=start")
    second = project.agent(script, "steps", f"--cle-state-from={first.folder}", "--cle-seed=1")
    assert second.text("levels/steps/L1/submission-1/files/notes") == "seeded\n" + "turn\n" * 3
    for source in (first, second):
        refused = project.agent(script, "steps", f"--cle-state-from={source.folder}")
        assert (refused.status, "holds this run's answers" in refused.output) == (4, True)


def test_hooks_settle_save_restore_and_drop_memory_that_is_kept_elsewhere(project):
    project.add_ladder(levels=1)
    conftest = """
        def log(*words):
            with open("log", "a") as file:
                print(*words, file=file)
        def pytest_cle_settle_memory(state_id): log("settle", state_id)
        def pytest_cle_save_memory(state_id, folder): log("save", state_id); (folder / "dump").write_text(state_id)
        def pytest_cle_restore_memory(state_id, folder): log("restore", (folder / "dump").read_text())
        def pytest_cle_drop_memory(state_id): log("drop", state_id)
    """
    project.write({"conftest.py": conftest})
    first = project.agent(SOLVER, "steps")
    project.agent(SOLVER, "steps", f"--cle-state-from={first.folder}", "--cle-seed=1")

    words = (project.path / "log").read_text().split()
    one_run = ["settle", "save", "settle", "save", "drop"]
    assert words[::2] == [*one_run, "restore", *one_run]
    assert len(set(words[1:12:2])) == len(set(words[13::2])) == 1 and words[1] != words[-1]


def test_any_selection_gives_a_plan_whose_lanes_share_nothing(project):
    add_lender_and_borrower(project)
    folders = [project.path / "zinc", project.path / "acorn", project.add_weights(), project.add_ladder()]
    ladders = [load_ladder(folder) for folder in folders]
    draw = random.Random(5)
    for _ in range(300):
        reset, conversation = draw.choice(
            [("never", "stream"), ("never", "level"), ("ladder", "ladder"), ("level",) * 2]
        )
        options = {"streams": draw.choice([1, 2, 9, "each"]), "shuffle": draw.random() < 0.5, "seed": draw.randrange(9)}
        settings = Settings(harness="idle", reset=reset, conversation=conversation, **options)
        everything = [Choice(at, level.number, r, 1, []) for at in ladders for level in at.levels for r in (1, 2)]
        choices = draw.sample(everything, draw.randint(1, len(everything)))
        steps = plan_steps(choices, settings)

        assert steps == plan_steps(choices[::-1], settings)
        assert len(steps) == len(choices)
        assert [step.lane for step in steps] == sorted(step.lane for step in steps)
        assert len({(step.state, step.lane) for step in steps}) == len({step.state for step in steps})
        assert len({(step.conversation, step.state) for step in steps}) == len({step.conversation for step in steps})
        for index, step in enumerate(steps):
            before = {(s.ladder, s.level) for s in steps[:index] if (s.repeat, s.stream) == (step.repeat, step.stream)}
            assert all(
                (need.distance is not None) == ((need.taught_in, need.taught_at) in before) for need in step.needs
            )
