"""The docker sandbox on a real engine. They share one engine and one image, so they stand in one file."""

import json
import time

import docker
import openpyxl
import pytest
import responses

from pytest_cle.errors import Fault
from pytest_cle.sandboxes import supervise
from pytest_cle.sandboxes.base import Job
from pytest_cle.sandboxes.docker.engine import OWNER_LABEL, owner
from pytest_cle.sandboxes.docker.sandbox import Docker
from pytest_cle.settings import Settings
from support import ibex
from support.docker_engine import BASE, docker_engine
from support.leaks import add_marked_ladder, search_script
from support.project import SOLVER, Project
from support.sandbox_conformance import IsolatedConformance
from support.scripted_model import Say, ScriptedModel, Use

TOOLS_SPEC = "apps: [mail]\nrequires: {python: [six==1.17.0]}"


@pytest.fixture(scope="module")
def engine():
    with docker_engine() as host:
        yield {"DOCKER_HOST": host}


@pytest.fixture(scope="module")
def image(engine, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("image"))
    project.add_ladder(spec=TOOLS_SPEC)
    options = ["--harness=codex", f"--base={BASE}", "--network=host"]
    built = project.cle("image", "build", "ibex", "steps", *options, env=engine)
    assert built.returncode == 0, built.stdout + built.stderr
    return engine


@pytest.fixture
def client(engine):
    return docker.DockerClient(base_url=engine["DOCKER_HOST"], version="auto")


class TestDocker(IsolatedConformance):
    interpreter = ()

    @pytest.fixture
    def sandbox(self, engine, monkeypatch):
        monkeypatch.setenv("DOCKER_HOST", engine["DOCKER_HOST"])
        sandbox = Docker(Settings(harness="idle", image=BASE, memory_limit=0.25))
        sandbox.check()
        return sandbox

    def test_memory_and_processes_are_limited(self, run, client):
        limits = []

        def look(line):
            limits.append(client.containers.list()[0].attrs["HostConfig"]["PidsLimit"])
            return "go on\n"

        assert run("echo up; read go; exec python3 -c 'b\"x\" * 2**30'", on_line=look).returncode == 137
        assert limits == [2048]
        assert client.containers.list(all=True) == []


def test_ibex_gets_the_same_verdicts_as_in_bubblewrap(project, image, tmp_path_factory):
    solved = ibex.exam(project, "reference", "--cle-conversation=level", "--cle-sandbox=docker", env=image)
    assert (solved.outcomes, "sandbox: docker" in solved.output) == (".....", True), solved.output
    for level in ibex.LEVELS:
        assert ibex.verdicts(solved, level) == ibex.verdicts(ibex.reference_run(tmp_path_factory), level)

    sandboxes = ("--cle-sandbox=docker", "--cle-sandbox=bubblewrap")
    idle = [ibex.exam(project, "idle", "--cle-block=1", "--cle-attempts=1", where, env=image) for where in sandboxes]
    assert ibex.unmet(idle[0], 1) == ibex.unmet(idle[1], 1) != set()


def test_the_images_codex_reaches_the_gateway_the_apps_and_the_ladders_packages(project, image):
    checks = "import six\ndef written(work):\n    assert work.text('1.txt').strip() == six.__version__\n"
    checks += "    assert len(work.rows('mail_drafts')) == 1 and 'forty-two' in work.text('inputs/a.xlsx')\n"
    ladder = project.add_ladder(levels=1, spec=TOOLS_SPEC, files={"checks.py": checks, "L1/inputs/a.xlsx": ""})
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = '="forty-" & "two"'
    workbook.save(ladder / "L1/inputs/a.xlsx")
    command = "python -c 'import six; print(six.__version__)' > 1.txt; apps call mail.create_draft subject=x"

    def script(request):
        working = "1.txt" in request.last_user and not request.results
        return Use("exec_command", {"cmd": command, "yield_time_ms": 30000}) if working else Say("Done.")

    with ScriptedModel(script) as model:
        options = ["--cle-model=gpt-5.6-terra", f"--cle-base-url={model.url}", "--cle-sandbox=docker"]
        run = project.exam("codex", "steps", *options, env=image | {"OPENAI_API_KEY": model.key})
    assert (run.outcomes, run.summary["tokens"]) == (".", model.tokens), run.output
    assert "harness: codex 0.177.3" in run.output


def test_an_agent_may_bring_its_own_image_and_finds_no_marker_in_a_mount(project, image):
    add_marked_ladder(project)
    script = f"{search_script(project.path)}\nls /opt > image"
    options = ["--cle-sandbox=docker", f"--cle-agent-image={BASE}", "--cle-mount=.", "--cle-attempts=1"]
    run = project.agent(script, "marked", *options, env=image)
    assert run.outcomes == "Fs", run.output
    assert run.text("levels/marked/L1/submission-1/files/found") == "/workspace/planted\n"
    assert run.text("levels/marked/L1/submission-1/files/image") == ""


def test_auto_turns_to_docker_and_a_killed_run_leaves_no_container(project, image, client):
    project.add_ladder(levels=1)
    without_bubblewrap = image | {"PATH": str(project.path)}
    process, wait = project.start(
        "--cle-harness=command", "--cle-command=echo up; sleep 300", "steps", env=without_bubblewrap
    )
    transcript = project.path / "run-1/levels/steps/L1/submission-1/transcript.log"
    while not (transcript.exists() and transcript.read_text()):
        assert process.poll() is None, wait().output
        time.sleep(0.1)
    process.kill()
    assert "sandbox: docker" in wait().output
    assert client.containers.list(all=True)[0].wait(timeout=60)["StatusCode"] == 1

    living = client.containers.create(BASE, "true", labels={OWNER_LABEL: owner()})
    assert project.agent(SOLVER, "steps", env=without_bubblewrap).outcomes == "."
    assert client.containers.list(all=True) == [living]
    living.remove()


def test_what_the_image_lacks_is_named_with_the_build_command(project, engine):
    project.add_ladder(spec="requires: {programs: {verilator: {}}}")
    in_base = ["--cle-sandbox=docker", f"--cle-image={BASE}"]
    refusals = {
        "Run: cle image build --tag absent": ["idle", "--cle-sandbox=docker", "--cle-image=absent"],
        f"steps needs verilator, which the image {BASE} lacks. Run: cle image build": ["idle", *in_base],
        "Run: cle image build --harness codex": [
            "codex",
            "--cle-model=m",
            "--cle-base-url=http://127.0.0.1:9",
            *in_base,
        ],
    }
    for words, (harness, *options) in refusals.items():
        run = project.exam(harness, "steps", *options, env=engine)
        assert (run.status, words in run.output) == (4, True), run.output


@responses.activate
def test_an_engine_that_fails_midway_is_a_sandbox_fault(monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", "tcp://engine.invalid:2375")
    api = "http://engine.invalid:2375"
    responses.get(f"{api}/version", json={"ApiVersion": "1.41"})
    responses.post(f"{api}/v1.41/containers/create", status=500, body=json.dumps({"message": "no space left"}))
    sandbox = Docker(Settings(harness="idle"))
    sandbox._images["pytest-cle"] = "sha256:0"
    with pytest.raises(Fault, match="no space left") as fault:
        supervise.run(sandbox, Job(["true"], "/", {}), "", supervise.after(60))
    assert fault.value.blame == "sandbox"
