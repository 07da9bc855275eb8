"""Put the ladders in the wheel. An editable install reads them from the checkout, so it gets no stale copy."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleLadders(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            build_data["force_include"]["ladders"] = "pytest_cle/bundled"
