"""The bundled apps: one package each, which exports `app`."""

import importlib
import pkgutil

from cle_services.kit import App


def bundled_app_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__) if module.ispkg)


def load_app(name: str) -> App:
    names = bundled_app_names()
    if name not in names:
        raise LookupError(f"There is no bundled app {name!r}. The bundled apps are: {', '.join(names)}.")
    app: App = importlib.import_module(f"{__name__}.{name}").app
    return app
