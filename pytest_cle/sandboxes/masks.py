"""Where hidden paths would show through the paths that a sandbox shares."""

from collections.abc import Sequence
from pathlib import Path


def masks(shown: Sequence[Path], hidden: Sequence[Path]) -> dict[Path, bool]:
    """The places to cover, outermost only, and whether each is a folder."""
    places: dict[Path, bool] = {}
    for path in shown:
        real = path.resolve()
        for secret in hidden:
            if real.is_relative_to(secret):
                places[path] = real.is_dir()
            elif secret.is_relative_to(real) and secret.exists():
                places[path / secret.relative_to(real)] = secret.is_dir()
    return {place: is_folder for place, is_folder in places.items() if places.keys().isdisjoint(place.parents)}
