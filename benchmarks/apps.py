"""How the mock apps' start and reads scale. Run `python benchmarks/apps.py`; it exits 1 if a target is missed.

Every figure is CPU time, and every target is a ratio within one run, so that a busy machine changes little.
"""

import json
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from cle_services import World, list_apps, load_app
from cle_services.samples import SAMPLE_TIME

SIZES = (10_000, 100_000)
START_ROUNDS, READ_ROUNDS = 5, 100

# Ready: from the first import to a World with its tables and its ASGI app, which has answered a request.
START = """
import json, pathlib, sys, tempfile, time
began = time.process_time()
from cle_services import World, load_app
from cle_services.samples import SAMPLE_TIME
with tempfile.TemporaryDirectory() as folder:
    world = World([load_app(name) for name in sys.argv[1:]], pathlib.Path(folder, "apps.sqlite"), SAMPLE_TIME)
    assert world.asgi and world.respond("GET", "/", {"Authorization": f"Bearer {world.agent_token}"}, b"")[0] == 200
    seconds = time.process_time() - began
loaded = {name.split(".")[2] for name in sys.modules if name.startswith("cle_services.apps.")}
print(json.dumps([seconds, sorted(loaded)]))
"""

# Rare values come last, where a scan would be slowest to find them.
FILL = """
WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < :rows)
INSERT INTO tracker_issues (id, version, created_by, created_at, updated_at, key, project, title, description, type,
                            priority, status, reporter, assignee, labels, custom_fields, watchers)
SELECT n, 1, created_by, created_at, strftime('%Y-%m-%dT%H:%M:%SZ', created_at, (n * 7919 % 100003) || ' seconds'),
       'CORE-' || n, project, 'Issue ' || n, '', type, json_extract('["low","medium","high"]', '$[' || (n % 3) || ']'),
       iif(n > :rows - 30, 'in_review', 'open'), reporter, 'p' || (n % 50) || '@company.example', '[]', '{}', '[]'
FROM numbers, (SELECT * FROM tracker_issues WHERE id = 1)
"""


def start(names: list[str]) -> float:
    done = subprocess.run([sys.executable, "-c", START, *names], capture_output=True, check=True)
    seconds, loaded = json.loads(done.stdout)
    if loaded != sorted(names):
        sys.exit(f"Asked for {names}, but loaded {loaded}.")
    return float(seconds)


def measure_start() -> bool:
    names = [app["name"] for app in sorted(list_apps(), key=lambda app: -app["operations"])]
    rounds = [(start(names[:3]), start(names)) for _ in range(START_ROUNDS)]
    three, every = map(statistics.median, zip(*rounds, strict=True))
    print(f"Ready, with only these loaded: the three largest ({', '.join(names[:3])}) in {three:.2f} s")
    print(f"Ready: all {len(names)} in {every:.2f} s. Ratio {three / every:.2f} (target: under 0.5)\n")
    return bool(three / every < 0.5)


def filled_world(folder: Path, rows: int) -> World:
    path = folder / f"{rows}.sqlite"
    world = World([load_app("tracker")], path, SAMPLE_TIME)
    admin = world.client("tracker", author=True)
    admin.create_project(key="CORE", name="Core")
    admin.create_issue(project="CORE", title="Issue 1")
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(FILL, {"rows": rows})
    return world


def get(world: World, target: str) -> tuple[float, Any]:
    began = time.process_time()
    status, _, body = world.respond("GET", target, {"Authorization": f"Bearer {world.agent_token}"}, b"")
    seconds = time.process_time() - began
    if status != 200:
        sys.exit(f"{target}: {body.decode()}")
    return seconds * 1000, json.loads(body)


def reads(world: World, rows: int) -> dict[str, str]:
    def half_way(query: str) -> str:
        target = f"/tracker/issues?{query}"
        cursor = ""
        for _ in range(rows // 2 // 200):
            cursor = "&cursor=" + get(world, f"{target}&limit=200{cursor}")[1]["next_cursor"]
        return target + cursor

    return {
        "lookup by key": f"/tracker/issues/CORE-{rows - 1}",
        "first page": "/tracker/issues",
        "page half way": half_way("sort=id"),
        "page half way, by priority": half_way("sort=-priority"),
        "last updated, of one assignee": "/tracker/issues?assignee=p7@company.example&sort=-updated_at",
        "page of a rare status": "/tracker/issues?status=in_review",
        "text search with no match (scans)": "/tracker/issues?q=zebra",
    }


def measure_reads() -> bool:
    holds = True
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        worlds = [stack.enter_context(closing(filled_world(Path(folder), rows))) for rows in SIZES]
        targets = [reads(world, rows) for world, rows in zip(worlds, SIZES, strict=True)]
        print(f"{'Median, ms':36}{SIZES[0]:>9,}{SIZES[1]:>9,}    ratio (target: at most 2, except for scans)")
        for name in targets[0]:
            scans = name.endswith("(scans)")
            rounds = [
                [get(world, target[name])[0] for world, target in zip(worlds, targets, strict=True)]
                for _ in range(3 if scans else READ_ROUNDS)
            ]
            small, large = map(statistics.median, zip(*rounds, strict=True))
            print(f"{name:36}{small:9.2f}{large:9.2f}{large / small:9.2f}")
            holds &= scans or large / small <= 2
        small, large = (get(world, "/tracker/issues?sort=due_date")[0] for world in worlds)
        print(f"{'first use of an order (scans once)':36}{small:9.2f}{large:9.2f}{large / small:9.2f}")
    return holds


if __name__ == "__main__":
    sys.exit(0 if all([measure_start(), measure_reads()]) else 1)
