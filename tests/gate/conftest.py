import pytest
from gate_support import DIRECT, NAMES, add_drill

from pytest_cle.cli.main import main
from support.project import Project


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """A project with six drills, a perfect run of them as run-1, and its baseline.json. Tests only add to it."""
    project = Project(tmp_path_factory.mktemp("gate") / "project")
    for name in NAMES:
        add_drill(project, name)
    run = project.exam("reference", "drills", *DIRECT)
    assert run.status == 0, run.output
    done = project.cle("baseline", run.folder)
    assert done.returncode == 0, done.stderr
    return project


@pytest.fixture
def cle(capsys, monkeypatch, tmp_path):
    """The command in this process, which is quicker. It gives the exit code and all that was printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, "".join(capsys.readouterr())

    return run
