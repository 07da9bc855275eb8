"""REST: finding operations, bad requests, the log, and what is kept from the agent."""

import json
import re

import httpx
import pytest

from cle_services import httpx_options
from cle_services.serving import routing
from support.apps import ADMIN, DANA, NOW, YOU, each, rows


@pytest.fixture
def http(world):
    with httpx.Client(**httpx_options(world)) as client:
        yield client


def test_an_agent_finds_its_way_from_the_root(http):
    index = http.get("/").json()
    assert (index["you"], index["now"], index["apps"]) == (YOU, NOW, {"depot": "Parts in bins."})
    best = http.get("/operations?query=creating+parts").json()["operations"][0]["operation"]
    described = http.get(f"/operations/{best}").json()
    assert (described["route"], described["arguments"]["required"]) == ("POST /depot/parts", ["name"])
    assert "Its status moves from new to stocked or scrapped; stocked to scrapped." in described["description"]
    assert http.post(f"/operations/{best}", json={"name": "Bolt"}).json() == http.get("/depot/parts/P-1").json()


def test_an_apps_name_lists_all_of_its_operations(http, app):
    listed = http.get("/depot").json()
    assert listed == http.get("/operations?query=Depot").json()
    assert each(listed["operations"], "operation") == [f"depot.{name}" for name in app.operations]


@pytest.mark.parametrize(
    ("method", "target", "body", "status", "words"),
    [
        ("GET", "/stores", b"", 404, "GET / lists the apps"),
        ("GET", "/depot/prats", b"", 404, "Did you mean /depot/parts"),
        ("GET", "/operations/depot.get_prat", b"", 404, "Did you mean depot.get_part"),
        ("PUT", "/depot/parts", b"", 405, "Use GET or POST"),
        ("GET", "/depot/parts?limt=1", b"", 422, "Did you mean limit"),
        ("GET", "/depot/parts?limit=0", b"", 422, "limit: Input should be greater"),
        ("GET", "/depot/parts?min_price=nan", b"", 422, "out of range"),
        ("GET", "/depot/parts/%00", b"", 422, "NUL"),
        ("GET", "/depot/parts", b'{"limit": 1}', 422, "in the query string"),
        ("POST", "/depot/parts?name=Bolt", b"", 422, "in a JSON body"),
        ("POST", "/operations/depot.list_parts?limit=1", b"", 422, "no query string"),
        ("POST", "/depot/parts", b"", 422, "name: Field required"),
        ("POST", "/depot/parts", b'{"name": 7}', 422, "valid string"),
        ("POST", "/depot/parts", b"name=Bolt", 400, "not JSON"),
        ("POST", "/depot/parts", b"\xff\xfe\xfd", 400, "not JSON"),
        ("POST", "/depot/parts", b"[]", 400, "not a JSON object"),
        ("POST", "/depot/parts", b'{"name": "\\ud800"}', 422, "lone surrogate"),
        ("POST", "/depot/parts", b'{"price": 1e999}', 422, "out of range"),
        pytest.param("POST", "/depot/parts", b"[" * 100_000, 400, "not JSON", id="deep"),
        ("PATCH", "/depot/parts/P-1", b'{"part": "P-2"}', 422, "in the path only"),
    ],
)
def test_a_bad_request_is_logged_and_told_how_to_mend(http, world, method, target, body, status, words):
    response = http.request(method, target, content=body)
    error = response.json()["error"]
    assert (response.status_code, set(error)) == (status, {"code", "message", "fix"})
    assert words in f"{error['message']} {error['fix']}"
    assert rows(world, "SELECT status FROM requests") == [(status,)]


def test_refusals_carry_the_headers_that_http_expects(http, admin):
    assert http.put("/depot/parts").headers["Allow"] == "GET, POST"
    admin.set_quirk("rate_limit", 1)
    assert [http.get("/depot/parts").headers.get("Retry-After") for _ in range(2)] == [None, "1"]


def test_an_oversized_body_is_refused_over_a_real_connection(url, world):
    headers = {"Authorization": f"Bearer {world.agent_token}"}
    body = b" " * (routing.LARGEST_BODY + 1)
    assert httpx.post(f"{url}/depot/parts", content=body, headers=headers, trust_env=False).status_code == 413


def test_the_log_tells_who_called_what(http, world):
    author = {"Authorization": f"Bearer {world.author_token}"}
    http.post("/depot/bins?_at=2026-01-05T08:00:00Z", json={"name": "A"}, headers=author | {"X-Act-As": DANA})
    http.put("/_world/quirks/depot/page_size", json={"value": 3}, headers=author)
    http.post("/operations/depot.get_bin", json={"bin": "B"})
    assert rows(world, "SELECT time, actor, role, operation, method, path, body, status FROM requests") == [
        ("2026-01-05T08:00:00Z", DANA, "author", "depot.create_bin", "POST", "/depot/bins", '{"name": "A"}', 200),
        (NOW, ADMIN, "author", "set_quirk", "PUT", "/_world/quirks/depot/page_size", '{"value": 3}', 200),
        (NOW, YOU, "agent", "depot.get_bin", "GET", "/depot/bins/B", None, 404),
    ]


@pytest.mark.parametrize("path", ["/", "/depot/parts", "/depot/openapi.json", "/mcp"])
def test_nothing_is_served_without_a_token(url, world, path):
    with httpx.Client(base_url=url, trust_env=False, verify=False) as client:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": world.agent_token}):
            response = client.get(path, headers=headers)
            assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize(
    ("method", "target", "headers", "body", "status"),
    [
        ("PUT", "/_world/quirks/depot/role", {}, {"value": "admin"}, 404),
        ("POST", "/depot/bins", {"X-Act-As": DANA}, {"name": "A"}, 403),
        ("POST", "/depot/bins?_at=2026-01-05T08:00:00Z", {}, {"name": "A"}, 422),
    ],
)
def test_the_agent_cannot_do_what_the_author_can(http, world, method, target, headers, body, status):
    state = "SELECT name FROM _state UNION ALL SELECT name FROM depot_bins"
    before = rows(world, state)
    assert http.request(method, target, headers=headers, json=body).status_code == status
    assert rows(world, state) == before
    headers = headers | {"Authorization": f"Bearer {world.author_token}"}
    assert http.request(method, target, headers=headers, json=body).status_code == 200
    assert rows(world, state) != before


@pytest.mark.parametrize("path", ["/requests", "/depot/requests", "/_world", "/_world/quirks/depot/role", "/docs"])
def test_the_log_the_quirks_and_the_authors_docs_have_no_route(http, path):
    assert http.get(path).status_code == 404


def test_no_description_gives_a_quirk_away(http, admin, app):
    paths = ["/", "/depot", "/depot/openapi.json", *(f"/operations/depot.{name}" for name in app.operations)]
    before = [http.get(path).json() for path in paths]
    admin.set_quirk("required_fields", {"create_part": ["bin"]})
    admin.set_quirk("required_header", {"name": "X-Ref"})
    assert [http.get(path).json() for path in paths] == before
    assert not {"quirk", "_world", "x-act-as"} & set(re.findall(r"[\w-]+", json.dumps(before).lower()))
