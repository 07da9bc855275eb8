# Importing these modules adds their operations to the app.
from cle_services.apps.code import (  # noqa: F401
    branches,
    ci,
    contents,
    deployments,
    pull_requests,
    releases,
    reports,
    reviews,
)
from cle_services.apps.code.records import app

__all__ = ["app"]
