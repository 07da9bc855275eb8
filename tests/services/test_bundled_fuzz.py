"""Schemathesis finds no 5xx and no schema violation. CLE_FUZZ_EXAMPLES=50 makes the run longer."""

import gc
import os

import pytest
from hypothesis.internal.conjecture import providers
from schemathesis import GenerationMode

from cle_services import bundled_app_names, load_app
from cle_services.samples import sample_world
from support.apps_fuzzing import fuzz

SHORT = 4
EXAMPLES = int(os.environ.get("CLE_FUZZ_EXAMPLES", SHORT))
# Requests that break the schema cost nearly twice as much to make, and stop in the kit, before any app's code.
MODES = list(GenerationMode) if EXAMPLES > SHORT else [GenerationMode.POSITIVE]


@pytest.fixture(autouse=True)
def same_cases_in_any_company(monkeypatch):
    # Hypothesis mixes in constants from every local module that is loaded, so a seed alone does not fix the cases.
    monkeypatch.setattr(providers, "_get_local_constants", providers.Constants)


@pytest.fixture(autouse=True)
def rare_garbage_collection():
    # Strategies make a great many long-lived objects, which the collector would walk again and again.
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    yield
    gc.set_threshold(*usual)


@pytest.mark.parametrize("name", bundled_app_names())
def test_no_fault_and_no_schema_violation(name, tmp_path):
    app, data = load_app(name), tmp_path / "sample.sqlite"
    sample_world([name], data).close()
    replies = fuzz(app, data, EXAMPLES, MODES)
    assert {operation for operation, _ in replies} == set(app.operations)
    reached = {operation for operation, status in replies if status in (200, 409)}
    assert 2 * len(reached) >= len(app.operations), "Most calls never got past the lookups: the sample is too thin."
