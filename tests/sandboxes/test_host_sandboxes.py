import pytest

from pytest_cle.sandboxes.bubblewrap import Bubblewrap
from pytest_cle.sandboxes.local import Local
from support.project import require_bubblewrap
from support.sandbox_conformance import Conformance, IsolatedConformance


class TestLocal(Conformance):
    @pytest.fixture
    def sandbox(self):
        return Local()


class TestBubblewrap(IsolatedConformance):
    @pytest.fixture
    def sandbox(self):
        require_bubblewrap()
        return Bubblewrap()
