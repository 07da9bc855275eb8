"""The package as users install it: from a wheel, and from a git URL."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from uv import find_uv_bin

from support.leaks import MARKED_FILES, search_script
from support.project import REPOSITORY, Project

LIST_IMPORTS = """
import sys
def test_lists_imports():
    print("imported:", *sorted({name.partition(".")[0] for name in sys.modules}))
    print("ours:", *sorted(name for name in sys.modules if name.startswith("pytest_cle")))
"""


def run(*argv, cwd=None):
    done = subprocess.run(argv, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The project's files as a git repository, with one more bundled ladder, full of markers."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("pytest_cle", "reviewer", "mock_services", "ladders"):
        shutil.copytree(REPOSITORY / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / name, folder)
    Project(folder / "ladders").add_ladder("marked", levels=2, files=MARKED_FILES)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        run(*git, *words, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source):
    run(find_uv_bin(), "build", "--wheel", "--python", sys.executable, cwd=source)
    return next(source.glob("dist/*.whl"))


def install(folder, requirement):
    run(find_uv_bin(), "venv", "--python", sys.executable, folder)
    run(find_uv_bin(), "pip", "install", "--link-mode=copy", "--python", folder, requirement)
    return folder / "bin/python"


@pytest.fixture(scope="module")
def python_with_wheel(wheel, tmp_path_factory):
    return install(tmp_path_factory.mktemp("venv"), wheel)


def test_the_wheel_holds_every_file_of_the_ladders_and_claims_only_our_names(source, wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    ladders = run("git", "ls-files", "-z", cwd=source / "ladders").split("\0")[:-1]
    assert {f"pytest_cle/bundled/{name}" for name in ladders} <= names
    tops = {name.partition("/")[0] for name in names if ".dist-info" not in name}
    assert tops == {"pytest_cle", "cle_reviewer", "cle_services"}


def test_from_a_wheel_the_first_ibex_level_runs_in_an_empty_folder_by_its_printed_id(project, python_with_wheel):
    project.python = python_with_wheel
    listed = project.pytest("--cle-harness=reference", "--collect-only", "-q", "-k", "ibex or site or venv").output
    assert [line.rpartition("::")[0] for line in listed.splitlines() if "::" in line] == ["bundled/ibex::TestIbex"] * 5
    assert project.exam("reference", listed.splitlines()[0]).outcomes == "."


def test_from_a_wheel_no_marker_is_found_even_with_the_venv_mounted(project, python_with_wheel):
    project.python = python_with_wheel
    venv = python_with_wheel.parents[1]
    script = f"{search_script(venv)}\nls {venv}/lib/*/site-packages/pytest/__init__.py > sight"
    result = project.agent(script, "bundled/marked", "--cle-mount", venv)
    assert "__init__.py" in result.text("levels/marked/L1/submission-2/files/sight")
    assert result.text("levels/marked/L1/submission-2/files/found") == "/workspace/planted\n"


def test_from_a_git_url_a_drill_runs(project, source, tmp_path):
    project.python = install(tmp_path / "venv", f"git+{source.as_uri()}")
    assert project.exam("reference", "-k", "invoices").outcomes == "....."
    assert project.cle("--version").stdout.startswith("pytest-cle ")


def test_in_an_unrelated_project_the_plugin_prints_writes_and_imports_nothing(project, python_with_wheel):
    project.write({"test_mine.py": LIST_IMPORTS})

    def output(*arguments):
        argv = [python_with_wheel, "-B", "-m", "pytest", "-qs", "-p", "no:cacheprovider", *arguments]
        env = {"HOME": str(project.path), "TMPDIR": str(project.path)}
        return subprocess.run(argv, cwd=project.path, env=env, capture_output=True, text=True).stdout.splitlines()

    loaded, without = output(), output("-p", "no:cle")
    assert set(loaded[0].split()) - set(without[0].split()) == {"pytest_cle"}
    assert loaded[1] == "ours: pytest_cle pytest_cle.hookspecs pytest_cle.options pytest_cle.plugin"
    assert loaded[2:-1] == without[2:-1]
    assert [path.name for path in project.path.iterdir()] == ["test_mine.py"]
