"""What holds for every bundled app."""

from contextlib import closing
from pathlib import Path

import pytest

from cle_services import App, bundled_app_names, load_app
from cle_services.explorer.reference import own_operations
from cle_services.samples import sample_world
from cle_services.serving.openapi import openapi_document

HERE = Path(__file__).parent
# An operation that is written by hand may still be plain; its name gives it away.
PLAIN_VERBS = {"list", "get", "read", "create", "update", "set", "delete", "add", "remove"}
FILE_VERBS = {"upload", "download", "attach", "detach"}


@pytest.fixture(params=bundled_app_names())
def app(request):
    return load_app(request.param)


def test_a_third_of_the_operations_are_actions_or_reports(app):
    own = own_operations(app)
    actions = [o.name for o in own if not o.is_standard and o.name.split("_")[0] not in PLAIN_VERBS | FILE_VERBS]
    assert 3 * len(actions) >= len(own), f"Only {len(actions)} of {len(own)}: {actions}"


def test_it_has_the_file_of_tests_that_must_call_every_operation(app):
    assert (HERE / f"test_{app.name}.py").is_file()


def test_its_page_names_each_quirk_of_its_own(app):
    page = (HERE.parents[1] / "docs" / "apps" / f"{app.name}.md").read_text()
    own = set(app.quirks) - set(App("blank", "An app with only the kit's quirks.").quirks)
    assert {name for name in own if f"`{name}`" not in page} == set()


def test_openapi_describes_every_operation(app):
    described = {method["operationId"] for path in openapi_document(app)["paths"].values() for method in path.values()}
    assert described == {operation.full_name for operation in app.operations.values()}


def test_sample_data_is_visible_to_the_agent_singly_and_in_a_batch(app, tmp_path):
    lists = [o.name for o in app.operations.values() if o.is_standard and o.method == "GET" and not o.path_names]
    with closing(sample_world([app.name], tmp_path / "apps.sqlite")) as world:
        world.client(app.name, author=True).set_quirk("role", app.roles[-1])
        api = world.client(app.name)
        pages = [getattr(api, name)() for name in lists]
        assert api.batch(calls=[{"operation": name} for name in lists]) == {"results": pages}
    empty = [name for name, page in zip(lists, pages, strict=True) if not page["items"]]
    assert 2 * len(empty) <= len(lists), f"The sample leaves most lists empty: {empty}"
