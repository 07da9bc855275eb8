"""File operations that are safe in folders that an agent has written to: they follow no link and mind no mode."""

import os
import shutil
import stat
import subprocess
from collections.abc import Iterator
from pathlib import Path

MAX_NAME_BYTES = 600
"""A walk does not enter a folder whose relative name is longer, so that every path stays within the system's limit."""


def write_atomically(path: Path, data: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.part")
    unfinished.write_bytes(data.encode("utf-8", "replace") if isinstance(data, str) else data)
    unfinished.replace(path)


def walk(root: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Every entry below root by its relative name, parents first. Locked folders are opened only for the visit."""
    pending = [("", root.lstat())]
    locked: list[tuple[Path, int]] = []
    try:
        while pending:
            name, status = pending.pop()
            if name:
                yield name, status
            if not stat.S_ISDIR(status.st_mode) or too_deep(name):
                continue
            folder = root / name
            if status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
                locked.append((folder, stat.S_IMODE(status.st_mode)))
                folder.chmod(status.st_mode | stat.S_IRWXU)
            with os.scandir(folder) as entries:
                for entry in sorted(entries, key=lambda entry: entry.name, reverse=True):
                    pending.append((f"{name}/{entry.name}" if name else entry.name, entry.stat(follow_symlinks=False)))
    finally:
        for folder, mode in reversed(locked):
            folder.chmod(mode)


def too_deep(name: str) -> bool:
    return len(os.fsencode(name)) > MAX_NAME_BYTES


def remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):
        # The system's own tools cope with locked folders at any depth.
        script = 'chmod -R u+rwx "$0"; rm -rf "$0"'
        done = subprocess.run(["/bin/sh", "-c", script, path.absolute()], env={"PATH": os.defpath}, capture_output=True)
        if done.returncode:
            raise OSError(f"cannot remove {path}: {done.stderr.decode(errors='replace')[-300:]}") from None


def fresh_folder(path: Path) -> Path:
    remove(path)
    path.mkdir(parents=True)
    return path


def make_way(root: Path, name: str | Path) -> Path:
    """The place for a new file at root/name, with real folders above it and nothing at it."""
    make_folder(root, Path(name).parent)
    remove(root / name)
    return root / name


def make_folder(root: Path, name: Path = Path()) -> None:
    """A real, open folder at root/name, whatever is there now."""
    folder = root
    for part in ("", *name.parts):
        folder = folder / part
        if folder.is_symlink() or not folder.is_dir():
            remove(folder)
            folder.mkdir()
        elif not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
            folder.chmod(0o755)


def copy_files(source: Path, root: Path, below: str = "") -> None:
    """Copy the folders and regular files of source to root/below, replacing whatever is in the way."""
    for name, status in walk(source):
        if stat.S_ISDIR(status.st_mode):
            make_folder(root, Path(below, name))
        elif stat.S_ISREG(status.st_mode):
            target = make_way(root, Path(below, name))
            shutil.copyfile(source / name, target)
            target.chmod(plain_mode(status.st_mode))


def plain_mode(mode: int) -> int:
    return 0o755 if mode & stat.S_IXUSR else 0o644


def keep_only_regular_files(root: Path) -> None:
    for name, status in walk(root):
        if too_deep(name) or not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            remove(root / name)
