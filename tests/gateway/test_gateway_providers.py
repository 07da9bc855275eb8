import subprocess
import sys

import pytest

from pytest_cle.errors import SetupError
from pytest_cle.gateway.providers import Provider, find_providers, sdk_variables
from pytest_cle.serving import Endpoint

LOCAL, OPENAI, ANTHROPIC = "http://localhost:1", "https://api.openai.com", "https://api.anthropic.com"
KEYS = {"OPENAI_API_KEY": "o", "ANTHROPIC_API_KEY": "a"}


@pytest.mark.parametrize(
    ("needs", "url", "environ", "expected"),
    [
        (None, None, {}, []),
        (None, None, {"OPENAI_API_KEY": " ", "OPENAI_BASE_URL": ""}, []),
        ("openai", None, {"CODEX_API_KEY": "c\n"}, [("openai", OPENAI, "c")]),
        ("openai", LOCAL + "/", {"OPENAI_BASE_URL": "http://localhost:2"}, [("openai", LOCAL, None)]),
        ("anthropic", None, {"ANTHROPIC_BASE_URL": LOCAL}, [("anthropic", LOCAL, None)]),
        ("anthropic", LOCAL, KEYS, [("anthropic", LOCAL, "a"), ("openai", OPENAI, "o")]),
        (None, LOCAL, {"OPENAI_API_KEY": "o"}, [("openai", LOCAL, "o"), ("anthropic", LOCAL, None)]),
        (None, LOCAL, dict.fromkeys(KEYS, "k"), [("openai", LOCAL, "k"), ("anthropic", LOCAL, "k")]),
        (None, OPENAI, KEYS, [("openai", OPENAI, "o"), ("anthropic", ANTHROPIC, "a")]),
    ],
)
def test_providers_found(needs, url, environ, expected):
    assert find_providers(needs, url, environ) == [Provider(*fields) for fields in expected]


@pytest.mark.parametrize(
    ("needs", "url", "environ", "message"),
    [
        ("openai", None, {"ANTHROPIC_API_KEY": "a"}, "Set OPENAI_API_KEY"),
        ("anthropic", ANTHROPIC + "/v1", {}, "Set ANTHROPIC_API_KEY"),
        (None, LOCAL, KEYS, "Set OPENAI_BASE_URL or ANTHROPIC_BASE_URL"),
        ("anthropic", OPENAI, KEYS, "openai's server"),
        (None, None, {**KEYS, "OPENAI_BASE_URL": ANTHROPIC}, "another provider's server"),
        ("openai", "localhost:8080", {}, "must look like"),
        ("openai", "http://localhost:port", {}, "must look like"),
        ("openai", "http://me:hunter2@localhost", {}, "must look like"),
        ("openai", None, {"OPENAI_BASE_URL": "http://localhost?key=hunter2"}, "OPENAI_BASE_URL must look like"),
        ("openai", None, {"OPENAI_API_KEY": "hunter2\nmore"}, "line break"),
    ],
)
def test_bad_settings_name_the_fix_and_no_secret(needs, url, environ, message):
    with pytest.raises(SetupError, match=message) as raised:
        find_providers(needs, url, environ)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "base", "expected"),
    [
        ("openai", "http://v1host", "http://v1host/v1/x"),
        ("openai", "http://h/v1/", "http://h/v1/x"),
        ("openai", "http://h/api", "http://h/api/v1/x"),
        ("openai", "http://h/v1beta/openai", "http://h/v1beta/openai/x"),
        ("anthropic", "http://h/v1", "http://h/v1/x"),
        ("anthropic", "http://h/v1/team/anthropic", "http://h/v1/team/anthropic/v1/x"),
    ],
)
def test_base_urls(name, base, expected):
    assert Provider(name, base, None).url("/v1/x") == expected


def test_each_kind_of_key_goes_in_its_own_header_and_not_in_the_repr():
    (key,) = find_providers("anthropic", None, {"ANTHROPIC_API_KEY": "hunter2"})
    (token,) = find_providers("anthropic", None, {"ANTHROPIC_AUTH_TOKEN": "hunter2"})
    assert key.credentials() == {"x-api-key": "hunter2"}
    assert token.credentials() == {"authorization": "Bearer hunter2"}
    assert "hunter2" not in repr(key)


def test_sdk_variables_allow_for_the_v1_that_only_anthropics_sdk_adds():
    variables = sdk_variables(Endpoint(7, "t"))
    assert variables["OPENAI_BASE_URL"] == "http://127.0.0.1:7/v1"
    assert variables["ANTHROPIC_BASE_URL"] == "http://127.0.0.1:7"
    assert variables["OPENAI_API_KEY"] == variables["ANTHROPIC_API_KEY"] == "t"


def test_finding_providers_imports_nothing_heavy():
    code = "import sys, pytest_cle.gateway.providers; print({'httpx', 'pydantic', 'uvicorn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
