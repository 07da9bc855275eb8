"""Under pytest-xdist: the controller makes the plan, and each worker gets whole lanes."""

from collections import deque
from collections.abc import Generator, Sequence
from typing import Any

import pytest

from pytest_cle.exam.gating import settle_unfinished
from pytest_cle.runs import live
from pytest_cle.runs.plan import Step
from pytest_cle.runs.results import LevelResult
from pytest_cle.runs.spending import with_what_was_paid_for
from pytest_cle.testing.context import STEP, Context
from pytest_cle.testing.reports import publish, reports_for

RUN_FOLDER_KEY = "cle_run_folder"
Worker = Any


class Distribution:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._session: pytest.Session | None = None

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Worker) -> None:
        node.workerinput[RUN_FOLDER_KEY] = str(self._context.folder.path)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool | None:
        if not session.config.pluginmanager.has_plugin("dsession"):
            return None
        if session.config.getoption("dist") == "each":
            raise pytest.UsageError("--dist each would pay for every level once a worker. Use --cle-repeats.")
        if self._context.settings.harness == "external":
            raise pytest.UsageError("--cle-harness external serves one player, a turn at a time. Leave out -n.")
        self._session = session
        session.perform_collect()
        return True

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config) -> "LaneScheduling | None":
        if not (self._session and self._context.items):
            return None
        return LaneScheduling(self._session.items, len(config.getoption("tx")), self)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, Any]:
        """A signal to this process alone must stop the workers' spending too, before the results are settled."""
        try:
            return (yield)
        except KeyboardInterrupt:
            if distributed := session.config.pluginmanager.get_plugin("dsession"):
                for gateway in distributed.nodemanager.group:
                    if gateway.spec.popen and not gateway.spec.via:
                        gateway._io.popen.terminate()
                distributed.nodemanager.teardown_nodes()
            raise

    def abandon_lane(self, step: Step, worker: Worker) -> None:
        """The lane's state died with its worker, and running its levels again would pay for them twice."""
        folder = self._context.folder
        if folder.result(step) is None:
            reason = f"worker {worker.gateway.id} ended without finishing the level"
            crashed = LevelResult.of(step, "error", blame="worker", reason=reason)
            folder.save_result(with_what_was_paid_for(crashed, step, folder))
        live.LiveStatus(folder, step).end()
        for result in settle_unfinished(folder, folder.plan.lanes[step.lane], "its stream's worker ended"):
            if result.key not in self._context.reported:
                item = self._context.items[result.key]
                publish(item, reports_for(item, result, folder))


class LaneScheduling:
    """xdist's Scheduling protocol. A unit of work is a lane, or the ordinary tests of one file."""

    def __init__(self, items: Sequence[pytest.Item], expected_workers: int, distribution: Distribution) -> None:
        self._expected_workers, self._distribution = expected_workers, distribution
        self._steps = {item.nodeid: item.stash[STEP] for item in items if STEP in item.stash}
        units: dict[object, list[str]] = {}
        for item in items:
            units.setdefault(item.stash[STEP].lane if STEP in item.stash else item.path, []).append(item.nodeid)
        self._queue = deque(units.values())
        self._pending: dict[Worker, list[str]] = {}
        self._collections: dict[Worker, Sequence[str]] = {}
        self._positions: dict[Worker, dict[str, int]] = {}

    @property
    def nodes(self) -> list[Worker]:
        return list(self._pending)

    @property
    def collection_is_completed(self) -> bool:
        return len(self._collections) >= self._expected_workers

    @property
    def tests_finished(self) -> bool:
        # A worker holds back its last test until it is told to shut down.
        return self.collection_is_completed and not self._queue and all(len(ids) < 2 for ids in self._pending.values())

    @property
    def has_pending(self) -> bool:
        return bool(self._queue) or any(self._pending.values())

    def add_node(self, node: Worker) -> None:
        self._pending[node] = []

    def add_node_collection(self, node: Worker, collection: Sequence[str], group_names: object = None) -> None:
        self._collections[node] = collection
        self._positions[node] = {nodeid: index for index, nodeid in enumerate(collection)}
        if missing := [nodeid for unit in self._queue for nodeid in unit if nodeid not in self._positions[node]]:
            raise pytest.UsageError(
                f"worker {node.gateway.id} did not collect {missing[0]}. Run without -n to see why."
            )

    def schedule(self) -> None:
        ready = [node for node in self.nodes if node in self._collections]
        for node in ready:
            if self._queue and not self._pending[node] and not node.shutting_down:
                self._give(node)
        for node in ready:
            self._top_up(node)

    def mark_test_complete(self, node: Worker, item_index: int, duration: float = 0) -> None:
        self._pending[node].remove(self._collections[node][item_index])
        self._top_up(node)

    def mark_test_pending(self, item: str) -> None:
        self._queue.append([item])

    def remove_pending_tests_from_node(self, node: Worker, indices: Sequence[int]) -> None:
        raise NotImplementedError("a lane is never taken from its worker")

    def remove_node(self, node: Worker) -> str | None:
        """Returns the test that xdist should report as crashed, unless that is a level."""
        pending = self._pending.pop(node)
        if not pending:
            return None
        step = self._steps.get(pending[0])
        if step:
            self._distribution.abandon_lane(step, node)
        untouched: dict[int | None, list[str]] = {}
        for nodeid in pending[1:]:
            lane = self._steps[nodeid].lane if nodeid in self._steps else None
            if step is None or lane != step.lane:
                untouched.setdefault(lane, []).append(nodeid)
        self._queue.extendleft(untouched.values())
        return None if step else pending[0]

    def _top_up(self, node: Worker) -> None:
        while len(self._pending[node]) < 2 and not node.shutting_down:
            if not self._queue:
                node.shutdown()
                return
            self._give(node)

    def _give(self, node: Worker) -> None:
        unit = self._queue.popleft()
        self._pending[node] += unit
        node.send_runtest_some([self._positions[node][nodeid] for nodeid in unit])
