import pytest

from cle_reviewer import Work


@pytest.fixture
def make_work(tmp_path):
    def make(**given):
        facts = {"level": 1, "lessons": {}, "superseded": {}, "values": {}, "now": "2026-03-02T09:00:00+00:00"}
        return Work(facts | dict.fromkeys(("ladder", "workspace", "snapshots"), str(tmp_path)) | given, host=None)

    return make


@pytest.fixture
def work(make_work):
    return make_work()
