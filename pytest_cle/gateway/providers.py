"""Which model servers a run may use, and with which keys."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pytest_cle.errors import SetupError
from pytest_cle.serving import Endpoint

KEY_VARIABLES = {
    "openai": ("OPENAI_API_KEY", "CODEX_API_KEY"),
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
}
URL_VARIABLES = {"openai": "OPENAI_BASE_URL", "anthropic": "ANTHROPIC_BASE_URL"}
PUBLIC_URLS = {"openai": "https://api.openai.com", "anthropic": "https://api.anthropic.com"}


@dataclass(frozen=True)
class Provider:
    name: str
    base_url: str
    key: str | None = field(repr=False)
    bearer: bool = False
    """An Anthropic key that is sent as a bearer token, as ANTHROPIC_AUTH_TOKEN is."""

    def url(self, path: str) -> str:
        """Where a path that starts with /v1 is on this server."""
        root = self.base_url.rstrip("/")
        # Servers that imitate OpenAI put other versions in their base URLs: /v1beta/openai, /api/paas/v4.
        if self.name == "openai" and re.search(r"/v\d", urlsplit(root).path):
            return root + path.removeprefix("/v1")
        return root.removesuffix("/v1") + path

    def credentials(self) -> dict[str, str]:
        if self.key is None:
            return {}
        if self.name == "anthropic" and not self.bearer:
            return {"x-api-key": self.key}
        return {"authorization": f"Bearer {self.key}"}


def find_providers(needs: str | None, base_url: str | None, environ: Mapping[str, str]) -> list[Provider]:
    """Every provider that has a key or a URL of its own, the needed one first."""
    given = _checked_url(base_url, "--cle-base-url") if base_url else None
    applies_to = _providers_at(given, needs) if given else []
    found = []
    for name in sorted(PUBLIC_URLS, key=lambda name: name != needs):
        variable, key = _key(name, environ)
        url = given if name in applies_to else None
        if url is None and environ.get(URL_VARIABLES[name], "").strip():
            url = _checked_url(environ[URL_VARIABLES[name]], URL_VARIABLES[name])
            if _owner(url) not in (None, name):
                raise SetupError(f"{URL_VARIABLES[name]} names another provider's server, {url}. Correct or unset it.")
        if key or (url and not _owner(url)):
            found.append(Provider(name, url or PUBLIC_URLS[name], key, variable == "ANTHROPIC_AUTH_TOKEN"))
        elif name == needs:
            raise SetupError(f"The harness needs a key for {name}. {how_to_configure(name)}")
    if len({provider.key for provider in found if provider.name in applies_to and provider.key}) > 1:
        raise SetupError(
            "There are keys for both openai and anthropic, and --cle-base-url does not say which of them its server "
            "may see. Set OPENAI_BASE_URL or ANTHROPIC_BASE_URL instead, or unset one key."
        )
    return found


def how_to_configure(name: str) -> str:
    return f"Set {KEY_VARIABLES[name][0]}, or name a server that needs no key with --cle-base-url."


def sdk_variables(endpoint: Endpoint) -> dict[str, str]:
    return {
        "OPENAI_BASE_URL": f"{endpoint.url}/v1",
        # The older name, which LangChain and LlamaIndex read.
        "OPENAI_API_BASE": f"{endpoint.url}/v1",
        "OPENAI_API_KEY": endpoint.token,
        "ANTHROPIC_BASE_URL": endpoint.url,
        "ANTHROPIC_API_KEY": endpoint.token,
    }


def _key(name: str, environ: Mapping[str, str]) -> tuple[str | None, str | None]:
    for variable in KEY_VARIABLES[name]:
        if key := environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise SetupError(f"{variable} has a character that no key has, such as a line break. Set it again.")
            return variable, key
    return None, None


def _checked_url(url: str, source: str) -> str:
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    # The value is not shown, because a password or a query may hold a key.
    if not usable or parts.username is not None or re.search(r"[?#\s]", url):
        raise SetupError(f"{source} must look like http://localhost:8080/v1, with no user name, password or query.")
    return url


def _owner(url: str) -> str | None:
    """The provider whose public server this is."""
    host = urlsplit(url).hostname
    return next((name for name, public in PUBLIC_URLS.items() if urlsplit(public).hostname == host), None)


def _providers_at(url: str, needs: str | None) -> list[str]:
    owner = _owner(url)
    if needs and owner not in (None, needs):
        raise SetupError(f"--cle-base-url is {owner}'s server, but the harness speaks {needs}'s API. Change either.")
    only = needs or owner
    return [only] if only else list(PUBLIC_URLS)
