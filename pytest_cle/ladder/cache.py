"""The cache of sources, tool environments and what ladders build."""

import os
from collections.abc import Callable
from pathlib import Path

from pytest_cle.files import fresh_folder


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("CLE_CACHE_DIR") or user_cache_path("pytest-cle")).resolve()


def filled_once(folder: Path, fill: Callable[[Path], None]) -> Path:
    """Filled in place, since an environment cannot be moved. A stamp beside it says that it is whole."""
    stamp = Path(f"{folder}.done")
    if not (stamp.exists() and folder.is_dir()):
        from filelock import FileLock

        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not (stamp.exists() and folder.is_dir()):
                stamp.unlink(missing_ok=True)
                fill(fresh_folder(folder))
                stamp.touch()
    return folder
