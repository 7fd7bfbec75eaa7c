"""Working with the files of a git directory, without starting git."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sandkeeper.domain.ports import Disk
from sandkeeper.domain.workspace import Site

OBJECT_LINE = re.compile(rb"[0-9a-f]{40,64}\n")


def read_pointer(file: Path, prefix: bytes = b"") -> Path | None:
    """The path that `file` holds, which may be relative to the file."""
    try:
        text = file.read_bytes() if file.is_file() else b""
    except OSError:
        return None
    if not text.strip() or not text.startswith(prefix) or b"\0" in text:
        return None
    return Path(os.path.realpath(file.parent / os.fsdecode(text.removeprefix(prefix).rstrip(b"\r\n"))))


def git_dir_of(root: Path) -> Path | None:
    dot_git = root / ".git"
    if os.path.lexists(dot_git / "HEAD"):
        return Path(os.path.realpath(dot_git))
    return read_pointer(dot_git, b"gitdir: ")


def common_dir_of(git_dir: Path) -> Path:
    return read_pointer(git_dir / "commondir") or git_dir


def is_git_dir(path: Path) -> bool:
    return all(os.path.exists(path / name) for name in ("HEAD", "objects", "refs"))


def user_file(site: Site, key: str, default: str) -> Path:
    """The user's own ignore or attributes file."""
    folder = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    return site.address.root / os.path.expanduser(site.config.get(key, f"{folder}/git/{default}"))


def is_packed(common_dir: Path, refs: list[str]) -> bool:
    """Whether any of `refs` is in `packed-refs`, or may be on its way there."""
    # In this order: `git pack-refs` holds the lock from before it reads loose refs until it has written them.
    if (common_dir / "packed-refs.lock").exists():
        return True
    try:
        packed = (common_dir / "packed-refs").read_bytes()
    except FileNotFoundError:
        return False
    names = [os.fsencode(ref) for ref in refs]
    if len(names) < 10:
        return any(b" %s\n" % name in packed for name in names)
    return not set(packed.split()).isdisjoint(names)


def retry_in(disk: Disk, folder: Path, put: Callable[[], None]) -> None:
    """Make `folder` and `put` something in it. Any git may remove the folder while it is still empty."""
    for _ in range(10):
        with suppress(FileNotFoundError):
            return put()
        with suppress(FileNotFoundError, FileExistsError):
            disk.make_directory(folder, parents=True)
    return put()


def index_checksum(git_dir: Path) -> bytes:
    """The hash of its own contents with which the index ends. Empty if there is none, as under `index.skipHash`."""
    with suppress(OSError), open(git_dir / "index", "rb", buffering=0) as index:
        index.seek(-20, os.SEEK_END)
        return checksum if any(checksum := index.read()) else b""
    return b""


def plain_head(git_dir: Path, common_dir: Path) -> str | None:
    """HEAD's commit, where that is one or two plain files away. Otherwise git must be asked."""
    with suppress(OSError):
        text = (git_dir / "HEAD").read_bytes()
        if text.startswith(b"ref: refs/heads/"):
            text = (common_dir / os.fsdecode(text[5:-1])).read_bytes()
        if OBJECT_LINE.fullmatch(text):
            return text.decode().strip()
    return None
