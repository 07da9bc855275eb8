"""The list of apps, their reference, and the docs with sample data."""

import html
import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest

from cle_services import app_reference, bundled_app_names, list_apps, load_app, serve_samples


def test_the_list_counts_each_apps_operations_without_batch():
    counts = {app["name"]: app["operations"] for app in list_apps()}
    assert counts == {name: len(load_app(name).operations) - 1 for name in bundled_app_names()}


def test_the_reference_has_operations_tables_and_quirks(app):
    text = app_reference(app)
    assert "count_in(part*, quantity*, expected_version)\n      POST /depot/parts/{part}/count, as member." in text
    assert re.search(r"depot_parts: id INTEGER, .* tags JSON", text)
    assert "  rate_limit: the number of calls" in text


def test_the_served_samples_can_be_browsed_offline_and_tried(tmp_path):
    # A test run in the background inherits an ignored SIGINT.
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    code += "import cle_services; cle_services.serve_samples(['tracker'], 0)"
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, text=True, env={"TMPDIR": str(tmp_path)}
    ) as server:
        try:
            exported = next(line for line in server.stdout if line.startswith("export"))
            url, token = re.findall(r"=(\S+)", exported)
            with httpx.Client(base_url=url, trust_env=False) as http:
                browse(http)
                issue = http.get("/tracker/issues/SHOP-4", headers={"Authorization": f"Bearer {token}"})
            assert issue.json()["title"] == "<b>Tried</b>"
            server.send_signal(signal.SIGINT)
            assert server.wait(30) == 0
        finally:
            server.kill()
    assert list(tmp_path.iterdir()) == []


def browse(http):
    pages, waiting = {}, ["/docs"]
    while waiting:
        path = waiting.pop()
        if path not in pages:
            pages[path] = http.get(path).raise_for_status().text
            waiting += re.findall(r'<a href="([^"]+)"', pages[path])
    assert set(pages) == {"/docs", "/docs/tracker", *(f"/docs/tracker/{n}" for n in load_app("tracker").operations)}
    assert not re.search(r"<script|src=|https?://", "".join(pages.values()))
    assert '"bug" | "task"' in html.unescape(pages["/docs/tracker/create_issue"])
    assert http.get("/docs/tracker/absent").status_code == http.get("/docs/mail").status_code == 404

    tried = http.post("/docs/tracker/create_issue", data={"arguments": '{"project": "SHOP", "title": "<b>Tried</b>"}'})
    assert "SHOP-4" in tried.text and "<b>" not in tried.text
    project = {"arguments": '{"key": "NEW", "name": "New"}'}
    assert "<pre>403" in http.post("/docs/tracker/create_project", data=project).text
    assert "<pre>200" in http.post("/docs/tracker/create_project", data=project | {"author": "yes"}).text


def test_a_port_that_is_taken_is_an_error():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(OSError, match="in use"):
        serve_samples(["mail"], taken.getsockname()[1])
