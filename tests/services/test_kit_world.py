"""Worlds: isolation, concurrency, snapshots, and access with no server."""

import asyncio
import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import httpx
import pytest
import requests

from cle_services import World, bundled_app_names, httpx_options, load_app, mount_for_requests
from cle_services.samples import SAMPLE_TIME, sample_world
from support.apps import NOW, assert_has, each, rows


def bearer(world):
    return {"Authorization": f"Bearer {world.agent_token}"}


@pytest.fixture
def restless_threads():
    """Switch threads often enough that a missing lock shows."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def test_two_worlds_of_one_app_share_nothing(app, world, api, admin, tmp_path):
    with closing(World([app], tmp_path / "other.sqlite", SAMPLE_TIME)) as other:
        api.with_headers({"Idempotency-Key": "k"}).create_part(name="Bolt")
        admin.set_quirk("role", "viewer")
        world.set_time(SAMPLE_TIME + timedelta(days=1))

        nut = other.client("depot").with_headers({"Idempotency-Key": "k"}).create_part(name="Nut")
        assert_has(nut, code="P-1", name="Nut", created_at=NOW)
        assert each(api.list_parts(), "name") == ["Bolt"]
        assert rows(other, "SELECT count(*) FROM requests") == [(1,)]
        assert other.respond("GET", "/", bearer(world), b"")[0] == 401


def test_concurrent_writes_by_every_way_in_lose_nothing(api, world, url, restless_threads):
    api.create_part(name="Bolt")
    with httpx.Client(base_url=url, headers=bearer(world), trust_env=False) as http, ThreadPoolExecutor(8) as pool:
        writes = [
            lambda: api.count_in(part="P-1", quantity=1),
            lambda: http.post("/depot/parts/P-1/count", json={"quantity": 1}).raise_for_status(),
            lambda: api.create_part(name="Nut"),
        ]
        list(pool.map(lambda write: write(), writes * 80))
    assert_has(api.get_part(part="P-1"), stock="160", version=161)
    assert rows(world, "SELECT code FROM depot_parts ORDER BY id") == [(f"P-{n}",) for n in range(1, 82)]
    assert rows(world, "SELECT count(*) FROM requests WHERE method = 'POST'") == [(241,)]


def test_of_racing_writes_to_one_version_exactly_one_wins(api, world, restless_threads):
    api.create_part(name="Bolt")
    with httpx.Client(**httpx_options(world)) as http, ThreadPoolExecutor(8) as pool:
        bodies = [{"name": f"Bolt {n}", "expected_version": 1} for n in range(16)]
        statuses = pool.map(lambda body: http.patch("/depot/parts/P-1", json=body).status_code, bodies)
        assert sorted(statuses) == [200] + [409] * 15


def test_a_snapshot_never_shows_half_a_call(api, world, restless_threads):
    api.create_part(name="From", stock=1000)
    api.create_part(name="To")
    moves = [("P-1", -1), ("P-2", 1)]
    calls = [{"operation": "count_in", "arguments": {"part": part, "quantity": change}} for part, change in moves]
    sums = set()
    with ThreadPoolExecutor(2) as pool:
        transfers = [pool.submit(api.batch, calls=calls) for _ in range(60)]
        while not sums or not all(transfer.done() for transfer in transfers):
            sums.update(rows(world, "SELECT sum(stock) FROM depot_parts"))
    assert sums == {(1000,)}
    assert api.get_part(part="P-2")["stock"] == "60"


def test_a_world_carries_on_from_a_snapshot_that_holds_no_token(app, world, api, admin, tmp_path):
    api.create_part(name="Bolt")
    admin.set_quirk("page_size", 1)
    world.snapshot(copy := tmp_path / "checkpoint" / "apps.sqlite")
    api.create_part(name="After the snapshot")
    assert not any(token.encode() in copy.read_bytes() for token in (world.agent_token, world.author_token))
    with closing(World([app], copy, SAMPLE_TIME + timedelta(days=9))) as resumed:
        assert_has(resumed.client("depot").create_part(name="Nut"), code="P-2", created_at=NOW)
        assert each(resumed.client("depot").list_parts(), "name") == ["Bolt"]


def test_the_same_calls_give_the_same_bytes(tmp_path):
    for name in ("one", "two"):
        sample_world(["tracker", "mail"], tmp_path / name).close()
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()


def test_an_async_httpx_client_needs_no_server(api, world):
    async def create():
        async with httpx.AsyncClient(**httpx_options(world)) as http:
            await http.post("/depot/bins", json={"name": "A/1 é"})
            return (await http.get("/depot/bins/A%2F1%20%C3%A9")).json()

    assert asyncio.run(create()) == api.get_bin(bin="A/1 é")


def test_requests_reaches_the_apps_while_they_are_mounted_and_other_urls_as_usual(api, world, url):
    unpatched = requests.adapters.HTTPAdapter.send
    with requests.Session() as session, mount_for_requests(world) as base:
        session.trust_env = False
        assert session.get(f"{base}/").status_code == 401
        session.headers.update(bearer(world))
        session.post(f"{base}/depot/parts", json={"name": "Bolt"})
        session.post(f"{base}/depot/parts", data='{"name": "Große"}')
        session.post(f"{base}/depot/parts", data=io.BytesIO(b'{\n"name": "Nut"}'))
        assert each(session.get(f"{base}/depot/parts", params={"q": "nut"}).json(), "code") == ["P-3"]
        assert session.get(f"{url}/").headers["Server"] == "uvicorn"
    assert requests.adapters.HTTPAdapter.send is unpatched
    assert each(api.list_parts(), "name") == ["Bolt", "Große", "Nut"]


def test_loading_an_app_imports_no_other_and_nothing_heavy():
    code = "import sys, cle_services; cle_services.load_app('mail'); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert [name for name in bundled_app_names() if f"cle_services.apps.{name}" in modules] == ["mail"]
    assert not modules & {"pytest_cle", "cle_reviewer", "mcp", "fastapi", "uvicorn", "httpx", "requests", "jinja2"}


def test_an_unknown_app_is_answered_with_the_known_ones():
    with pytest.raises(LookupError, match=r"no bundled app 'trakcer'.*tracker"):
        load_app("trakcer")
