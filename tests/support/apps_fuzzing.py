"""Runs Schemathesis over an app's own OpenAPI document, on a world that has data."""

import random
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings, strategies
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from cle_services import App, World, mount_for_requests
from cle_services.samples import SAMPLE_TIME
from cle_services.serving.openapi import openapi_document

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
# The rest keep their generated values, which name nothing.
SHARE_OF_REAL_KEYS = 0.9


def fuzz(app: App, data: Path, examples: int, modes=(GenerationMode.POSITIVE,)) -> Counter:
    """Raises at the first fault. Returns the number of replies by (operation, status)."""
    schema = schemathesis.openapi.from_dict(_without_headers(openapi_document(app)))
    keys, replies = _keys_by_resource(app, data), Counter()
    for number, found in enumerate(schema.get_all_operations()):
        described = found.ok()
        operation = app.operations[described.definition.raw["operationId"].partition(".")[2]]
        names = _names_of_keys(app, operation)
        chance = random.Random(operation.name)
        # A copy for each operation, so that a deletion does not leave the next one with nothing to act on.
        copy = Path(shutil.copy(data, data.with_suffix(".copy")))
        with closing(World([app], copy, SAMPLE_TIME)) as world, mount_for_requests(world) as url:
            world.client(app.name, author=True).set_quirk("role", app.roles[-1])
            for case in _generate(strategies.one_of(*map(described.as_strategy, modes)), examples, number):
                for part in (case.path_parameters, case.query, case.body):
                    _use_real_keys(part, {name: keys[resource] for name, resource in names.items()}, chance)
                replies[operation.name, _send(case, world, url)] += 1
    return replies


def _without_headers(document: dict) -> dict:
    """Making up tokens and idempotency keys takes time, and no app's code sees them."""
    del document["security"]
    for methods in document["paths"].values():
        for described in methods.values():
            described["parameters"] = [each for each in described["parameters"] if each["in"] != "header"]
    return document


def _generate(strategy, examples: int, number: int) -> list:
    cases = []

    @seed(number)
    @settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def collect(case):
        cases.append(case)

    collect()
    return cases


def _send(case, world: World, url: str) -> int:
    arguments = case.as_transport_kwargs(base_url=url, headers={"Authorization": f"Bearer {world.agent_token}"})
    with requests.Session() as session:
        session.trust_env = False
        response = session.request(**arguments)
    assert not world.faults, f"{case.method} {response.url} {case.body!r}\n{world.faults[0]}"
    case.validate_response(response, checks=CHECKS)
    return response.status_code


def _keys_by_resource(app: App, data: Path) -> dict[str, list]:
    with closing(sqlite3.connect(data)) as connection:
        return {
            name: [key for (key,) in connection.execute(f'SELECT "{resource.key}" FROM {resource.table} ORDER BY id')]
            for name, resource in app.resources.items()
        }


def _names_of_keys(app: App, operation) -> dict[str, str]:
    """The resource whose key an argument probably holds, going by its name. A random key would only ever meet a 404."""
    names = {name: resource.name for resource in app.resources.values() for name in (resource.singular, resource.name)}
    for resource in app.resources.values():
        names |= {name: column.ref.resource for name, column in resource.columns.items() if column.ref}
    return names | {name: app.resource_of(model).name for name, model in operation.record_parameters.items()}


def _use_real_keys(part: object, keys: dict[str, list], chance: random.Random) -> None:
    if isinstance(part, list):
        for member in part:
            _use_real_keys(member, keys, chance)
    elif isinstance(part, dict):
        for name, value in part.items():
            members = value if isinstance(value, list) else [value]
            if not all(type(member) in (str, int) for member in members):
                _use_real_keys(value, keys, chance)
            elif keys.get(name) and chance.random() < SHARE_OF_REAL_KEYS:
                real = [chance.choice(keys[name]) for _ in members]
                part[name] = real if isinstance(value, list) else real[0]
