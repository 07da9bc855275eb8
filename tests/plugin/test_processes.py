"""No process outlives its turn or its pytest, and no output is too much."""

import os
import secrets
import signal
import time

import psutil
import pytest

from support.project import SOLVER, require_bubblewrap

SANDBOXES = ["bubblewrap", "local"]


def sleepers(seconds):
    return [found for found in psutil.process_iter(["cmdline"]) if found.info["cmdline"] == ["sleep", seconds]]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def seconds():
    """A duration that marks this test's own processes."""
    return f"300.{secrets.randbelow(10**9)}"


@pytest.mark.parametrize("sandbox", SANDBOXES)
def test_children_end_with_the_turn_before_the_work_is_frozen(project, sandbox, seconds):
    project.add_ladder(levels=2)
    script = f"""
    setsid sleep {seconds} & nohup sleep {seconds} &
    case "$message" in *1.txt*) (setsid sh -c 'sleep 3; touch late' &) ;; esac
    {SOLVER}
    case "$message" in *2.txt*) sleep {seconds} ;; esac
    """
    run = project.agent(script, "steps", f"--cle-sandbox={sandbox}", "--cle-timeout=4")
    assert run.outcomes == ".."
    assert not (run.folder / "levels/steps/L2/submission-1/files/late").exists()
    assert not sleepers(seconds)


@pytest.mark.parametrize(
    ("ending", "sandbox", "workers"),
    [
        (signal.SIGINT, "bubblewrap", 0),
        (signal.SIGTERM, "bubblewrap", 0),
        (signal.SIGTERM, "bubblewrap", 1),
        (signal.SIGKILL, "bubblewrap", 0),
        (signal.SIGKILL, "local", 0),
    ],
)
def test_sandboxes_die_with_pytest_and_finished_levels_are_kept(project, ending, sandbox, workers, seconds):
    require_bubblewrap()
    project.add_ladder()
    temporary = project.path / "tmp"
    temporary.mkdir()
    command = f"""message=$(cat); case "$message" in *2.txt*) setsid sleep {seconds} & wait ;; esac; {SOLVER}"""
    arguments = ["--cle-harness=command", "--cle-command", command, f"--cle-sandbox={sandbox}", f"-n{workers}", "steps"]
    # A shell that ran this suite in the background has left SIGINT ignored, and children inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process, wait = project.start(*arguments, env={"TMPDIR": str(temporary)})
    signal.signal(signal.SIGINT, before)
    wait_until(lambda: sleepers(seconds))
    process.send_signal(ending)
    run = wait()

    wait_until(lambda: not sleepers(seconds))
    assert run.status != 0
    assert run.json("levels/steps/L1/result.json")["outcome"] == "passed"
    assert run.summary["complete"] is False
    if ending != signal.SIGKILL:
        assert run.outcomes == ".ssE"
        assert run.text("journal.jsonl").splitlines()[-1].endswith('"run ended"}')
    assert project.exam("reference", "steps", env={"TMPDIR": str(temporary)}).status == 0
    assert not list(temporary.glob(f"pytest-cle-{os.getuid()}/*"))


def test_a_large_prompt_that_starts_like_an_option_arrives_whole(project):
    task = "--help kill pytest $(touch injected) " + "é" * 300_000
    project.add_ladder(levels=1, files={"L1/task.md": task})
    run = project.exam("command", "steps", "--cle-command", "cat >> prompt", "--cle-attempts=1")
    assert task in run.text("levels/steps/L1/submission-1/files/prompt")
    assert [path.name for path in (run.folder / "levels/steps/L1/submission-1/files").iterdir()] == ["prompt"]


def test_enormous_and_broken_output_is_cut_and_keeps_its_end(project):
    project.add_ladder(levels=1)
    script = r"""
    case "$message" in *.txt*)
      head -c 60000000 /dev/zero | tr '\0' x; echo; yes "$(printf %0999d 0)" | head -n 60000
      printf '\377\376 bad bytes\nthe final event\n'; yes | head -c 9000000 >&2
      printf 'a\000\033[31m\377\355\240\200b' > 1.txt; touch "$(printf 'odd\377name')" ;;
    esac
    """
    run = project.agent(script, "steps", "--cle-attempts=1")
    transcript = run.text("levels/steps/L1/submission-1/transcript.log")
    assert len(transcript) < 35_000_000
    assert "lines cut]" in transcript and transcript.endswith("bad bytes\nthe final event\n")
    assert run.outcomes == "F"
    assert "\x1b[31m" not in run.output
