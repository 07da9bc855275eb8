"""Pinned data and a ladder's own Python packages."""

import functools
import hashlib
import http.server
import io
import tarfile
import threading
import zipfile

import pytest

COPY = "import shutil\ndef prepare(work):\n    shutil.copytree(work.sources['data'], work.inputs, dirs_exist_ok=True)\n"


@pytest.fixture
def site(tmp_path):
    """A folder that is served on loopback, and its URL."""
    folder = tmp_path / "site"
    folder.mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def make_zip(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return hashlib.sha256(path.read_bytes()).hexdigest()


def run_with(project, source, env=None):
    project.add_ladder(levels=1, spec=f"sources:\n  data: {{terms: Ours., {source}}}", files={"prepare.py": COPY})
    return project.exam("reference", "steps", env={"CLE_CACHE_DIR": str(project.path / "cache"), **(env or {})})


def inputs(run):
    folder = run.folder / "levels/steps/L1/submission-1/files/inputs"
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_only_the_named_members_are_unpacked_and_the_download_is_cached(project, site):
    folder, url = site
    digest = make_zip(folder / "d.zip", {"top/a.csv": "a", "top/deep/b.csv": "b", "top/other.txt": "c"})
    source = f"url: '{url}/d.zip', sha256: '{digest}', root: top, members: [a.csv, deep]"
    assert inputs(run_with(project, source)) == ["a.csv", "deep/b.csv"]
    (folder / "d.zip").unlink()
    assert inputs(run_with(project, source)) == ["a.csv", "deep/b.csv"]


def test_a_file_comes_from_the_configured_index_and_packages_get_their_own_environment(project, site):
    folder, url = site
    wheel = "scale-1.0-py3-none-any.whl"
    files = {
        "scale.py": "TARE = 21",
        "scale-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: scale\nVersion: 1.0\n",
        "scale-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "scale-1.0.dist-info/RECORD": "",
    }
    digest = make_zip(folder / "scale" / wheel, files)
    env = {"UV_DEFAULT_INDEX": url, "UV_NO_CACHE": "1", "CLE_CACHE_DIR": str(project.path / "cache")}
    source = f"package: scale, file: {wheel}, sha256: '{digest}', members: [scale.py]"
    assert inputs(run_with(project, source, env)) == ["scale.py"]

    checks = "import scale\ndef written(work):\n    assert int(work.text('tare')) == scale.TARE\n"
    project.add_ladder("tools", levels=1, spec="requires: {python: [scale==1.0]}", files={"checks.py": checks})
    assert project.agent("python -c 'import scale; print(scale.TARE)' > tare", "tools", env=env).outcomes == "."


def test_a_wrong_hash_or_a_missing_file_stops_the_run_before_it_starts(project, site):
    folder, url = site
    digest = make_zip(folder / "d.zip", {"a.csv": "a"})
    problems = {
        f"has the sha256 {digest}": f"url: '{url}/d.zip', sha256: '{'0' * 64}'",
        "cannot download absent.zip": f"url: '{url}/absent.zip', sha256: '{digest}'",
        "b.csv": f"url: '{url}/d.zip', sha256: '{digest}', members: [b.csv]",
    }
    for words, source in problems.items():
        run = run_with(project, source)
        assert (run.status, "ladder.yaml: sources.data" in run.output, words in run.output) == (4, True, True), (
            run.output
        )


def test_an_archive_cannot_write_outside_its_folder_or_plant_a_link(project, site):
    folder, url = site
    with tarfile.open(folder / "d.tar.gz", "w:gz") as archive:
        for name in ("ok.txt", "../../../escaped.txt"):
            member = tarfile.TarInfo(name)
            member.size = 1
            archive.addfile(member, io.BytesIO(b"x"))
        link = tarfile.TarInfo("link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(project.path)
        archive.addfile(link)
    digest = hashlib.sha256((folder / "d.tar.gz").read_bytes()).hexdigest()
    run = run_with(project, f"url: '{url}/d.tar.gz', sha256: '{digest}', members: ['*.txt']")

    assert run.status == 4 and "escaped.txt" in run.output, run.output
    assert not list(project.path.parent.rglob("escaped.txt"))
    assert not list(project.path.rglob("link.txt"))
