"""Files that are broken or too much fail their items. A reader that cannot run is our error."""

import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import openpyxl
import pytest

from cle_reviewer.inside import runner
from cle_reviewer.inside.failures import LadderFault
from cle_reviewer.inside.readers import files


def write_view(path, query):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"CREATE VIEW trap AS {query}")


def write_book(path, value):
    book = openpyxl.Workbook()
    book.active.append(["total"])
    book.active.append([value])
    book.save(path)


def test_a_corrupt_file_a_zip_bomb_and_a_gigabyte_fail_their_items_and_the_run_goes_on(project):
    write_book(project.path / "good.xlsx", "=2*3")
    with zipfile.ZipFile(project.path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(300 * 2**20))
    names = ["corrupt.xlsx", "bomb.xlsx", "huge.csv", "good.xlsx"]
    items = [f"- {{id: {name.split('.')[0]}, text: T., check: total, args: {{name: {name}}}}}\n" for name in names]
    content = {
        "L1/inputs/good.xlsx": (project.path / "good.xlsx").read_bytes(),
        "L1/inputs/bomb.xlsx": (project.path / "bomb.xlsx").read_bytes(),
        "L1/rubric.yaml": "Files:\n" + "".join(items),
        "L2/rubric.yaml": "Files:\n" + items[-1],
        "checks.py": "def total(work, name):\n    work.expect(work.table(name)[0]['total'], 6)\n",
        # A ladder's modules must not get in the way of the readers' libraries.
        "openpyxl.py": "raise SystemExit\n",
    }
    ladder = project.add_ladder(levels=2, files=content)
    script = """
        if [ -e huge.csv ]; then rm huge.csv; else
          cp inputs/*.xlsx .; head -c 2000 good.xlsx > corrupt.xlsx; truncate -s 1G huge.csv
        fi
    """
    run = project.agent(script, ladder, "--cle-mode", "direct")

    assert run.outcomes == "F.", run.output
    message = run.cases["TestSteps::test_L1"].message
    assert "corrupt.xlsx cannot be read: it is damaged" in message
    assert "bomb.xlsx cannot be read: it unpacks to 300 MB" in message
    assert "huge.csv cannot be read: it is larger than 64 MB" in message
    assert "good.xlsx cannot" not in message
    for stored in run.folder.glob("store/*/*"):
        stored.unlink()  # pytest keeps old temporary folders.


@pytest.mark.parametrize("suffix", ["docx", "pptx", "pdf", "ipynb", "sqlite", "zip", "png", "json"])
def test_a_corrupt_file_of_any_format_fails_plainly(work, suffix):
    (work.path / f"a.{suffix}").write_text("not what its name says")
    with pytest.raises(AssertionError, match=rf"^a\.{suffix} cannot be read: it is (damaged|not valid JSON)"):
        work.table(f"a.{suffix}")


def test_a_file_that_never_ends_is_stopped_and_costs_its_time_once(make_work, monkeypatch):
    monkeypatch.setattr(files, "CPU_SECONDS", 1)
    work = make_work()
    write_view(work.path / "a.db", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n")
    for _ in range(2):
        with pytest.raises(AssertionError, match="takes more than 1 s"):
            work.text("a.db")
        monkeypatch.delattr(subprocess, "run", raising=False)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_small_file_cannot_take_much_memory(work):
    write_view(work.path / "a.db", "SELECT zeroblob(900000000)")
    with pytest.raises(AssertionError, match="needs more than 1024 MB of memory"):
        work.text("a.db")


def test_a_small_file_cannot_spread_into_a_huge_table(work):
    (work.path / "a.csv").write_text(",".join(map(str, range(2000))) + "\n1,2" * 2000)
    with pytest.raises(AssertionError, match="more than 1000000 cells"):
        work.table("a.csv")


def test_a_missing_library_is_our_error_for_checks_and_for_the_reviewer(make_work, tmp_path):
    work = make_work(libraries=[str(tmp_path / "nothing")])
    write_book(tmp_path / "a.xlsx", 1)
    with pytest.raises(LadderFault, match="a library for reading documents is missing"):
        work.text("a.xlsx")
    with pytest.raises(LadderFault, match="The readers need: formualizer openpyxl"):
        runner._browse({"tool": "search", "arguments": {"pattern": "x", "folder": ".", "start": 0}}, work)


def test_the_reviewer_is_told_of_a_broken_file(work):
    (work.path / "a.pdf").write_text("no")
    for tool, more in {"read_file": {"start": 0}, "find_quote": {"quote": "no"}, "read_image": {}}.items():
        reply = runner._browse({"tool": tool, "arguments": {"path": "a.pdf", **more}}, work)
        assert reply.startswith("Error: a.pdf cannot be read: it is damaged")


def test_readers_in_parallel_share_nothing_and_leave_nothing(make_work, tmp_path):
    (tmp_path / "scratch").mkdir()

    def read(number):
        write_view(tmp_path / f"{number}.db", f"SELECT {number} AS n")
        return make_work(scratch=str(tmp_path / "scratch")).table(f"{number}.db")[0]["n"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, range(4))) == [0, 1, 2, 3]
    assert list((tmp_path / "scratch").iterdir()) == []


def test_plain_checks_load_no_reader():
    code = "import sys, cle_reviewer.inside.runner; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "cle_reviewer.inside.work" in loaded
    assert not {"subprocess", "csv", "zipfile", "openpyxl", "cle_reviewer.inside.answers"} & set(loaded)
