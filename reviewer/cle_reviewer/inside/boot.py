"""The script that a sandbox starts. It imports this package by location, so its neighbours stay off sys.path."""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    spec = importlib.util.spec_from_file_location("cle_reviewer", Path(__file__).parents[1] / "__init__.py")
    assert spec and spec.loader
    sys.modules["cle_reviewer"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)

    module = "readers.child" if sys.argv[1:] == ["read"] else "runner"
    importlib.import_module(f"cle_reviewer.inside.{module}").main()
