"""The `apps` command."""

import io
import json
import shutil
import socket
import subprocess
import sys

import pytest

from cle_services import shell
from support.apps import YOU, assert_has, each


@pytest.fixture
def apps(url, world, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLE_API_URL", url)
    monkeypatch.setenv("CLE_API_TOKEN", world.agent_token)

    def run(*words, status=0):
        assert shell.main(list(words)) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out)

    return run


def test_a_lone_copy_runs_with_only_the_standard_library(url, world, api, tmp_path):
    copy = shutil.copy(shell.__file__, tmp_path / "apps")
    # The proxy is the world itself, which would answer a proxied request with a 404.
    environment = {"CLE_API_URL": url, "CLE_API_TOKEN": world.agent_token, "http_proxy": url, "LC_ALL": "C"}
    command = [sys.executable, "-I", "-S", copy, "call", "depot.create_part", "name=Große Mutter"]
    assert json.loads(subprocess.check_output(command, env=environment)) == api.get_part(part="P-1")
    assert api.get_part(part="P-1")["name"] == "Große Mutter"


def test_finding_an_operation(apps):
    assert apps()["you"] == YOU
    assert apps("search", "scrap", "part")["operations"][0]["operation"] == "depot.scrap_part"
    assert apps("describe", "depot.scrap_part")["route"] == "POST /depot/parts/{part}/scrap"


def test_every_form_of_argument(apps, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO('{"grade": "high"}'))
    words = ["-", '{"price": 2}', "name=a@b := c=d", 'size:={"width": 3}', "tags[]=7", 'tags[]:="x"']
    part = apps("call", "depot.create_part", *words)
    assert_has(part, grade="high", price="2.00", name="a@b := c=d", size={"width": "3"}, tags=["7", "x"])
    assert each(apps("call", "depot.list_parts", "grade=high", "limit=1"), "code") == ["P-1"]


@pytest.mark.parametrize("content", ["é\r\n".encode(), b"\0\xff", b""])
def test_a_file_goes_up_and_comes_down_unchanged(apps, api, tmp_path, content):
    api.create_part(name="Bolt")
    (tmp_path / "up").write_bytes(content)
    assert apps("call", "depot.upload_manual", "part=P-1", "file@up")["filename"] == "up"
    apps("call", "depot.download_manual", "manual=1", "--save", "down")
    assert (tmp_path / "down").read_bytes() == content


def test_a_refusal_exits_1_with_the_fix(apps, admin):
    admin.set_quirk("required_header", {"name": "X-Ref"})
    assert "with the header X-Ref" in apps("call", "depot.create_bin", "name=A", status=1)
    assert apps("call", "depot.create_bin", "name=A", "-H", "X-Ref: 1")["name"] == "A"
    assert apps("call", "depot.create_bin", "-H", "X-Ref: 1", "name=B")["name"] == "B"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["name"], "write NAME=TEXT"),
        (["size:=big"], "is not JSON"),
        (["file@absent"], "No such file"),
        (["tags=a", "tags=b"], "tags[]="),
        (["-H", "X-Ref"], "NAME: VALUE"),
        (["--limit", "1"], "write NAME=TEXT"),
        (["--save", "page"], "it is not a file"),
    ],
)
def test_bad_usage_exits_2_and_says_why(apps, capsys, words, message):
    with pytest.raises(SystemExit, match="2"):
        apps("call", "depot.list_parts", *words)
    assert message in capsys.readouterr().err


def test_an_absent_server_exits_3(apps, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("CLE_API_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert "no answer from" in apps(status=3)
