"""Reading our own refs and commits straight from their files, which is quicker than starting git.

Each function gives None for anything but the plain case, and git is then asked.
"""

import os
import re
import zlib
from fnmatch import fnmatchcase
from pathlib import Path

from sandkeeper.adapters.git.layout import OBJECT_LINE
from sandkeeper.domain.checkpoint import REFS

_IN_ONE_SPACE = re.compile(rf"{REFS}/[\w-]+/[^/]*\*")
_OURS = re.compile(r"[\w/-]+", re.ASCII)
# Git finds its way in a large packed-refs without reading it all.
_LARGE = 1 << 20


def refs(common_dir: Path, pattern: str, count: int | None = None) -> list[tuple[str, str]] | None:
    """The last `count` refs that match, each with its commit, by descending name."""
    if not _IN_ONE_SPACE.fullmatch(pattern):
        return None
    folder = pattern.rpartition("/")[0]
    try:
        # Loose refs first: `git pack-refs` deletes one only after it has written it to packed-refs.
        names = os.listdir(common_dir / folder) if (common_dir / folder).exists() else []
        loose = {f"{folder}/{name}" for name in names if not name.endswith(".lock")}
        packed = _packed(common_dir, folder)
        chosen = sorted((ref for ref in {*loose, *packed} if fnmatchcase(ref, pattern)), reverse=True)[:count]
        return [(ref, _commit_of(common_dir, ref) if ref in loose else packed[ref]) for ref in chosen]
    except (OSError, ValueError):
        return None


def commit(common_dir: Path, id: str) -> bytes | None:
    try:
        header, _, body = zlib.decompress((common_dir / "objects" / id[:2] / id[2:]).read_bytes()).partition(b"\0")
    except (OSError, zlib.error):
        return None
    return body if header == b"commit %d" % len(body) else None


def _commit_of(common_dir: Path, ref: str) -> str:
    if not _OURS.fullmatch(ref) or not OBJECT_LINE.fullmatch(line := (common_dir / ref).read_bytes()):
        raise ValueError(ref)
    return line.decode().strip()


def _packed(common_dir: Path, folder: str) -> dict[str, str]:
    try:
        with (common_dir / "packed-refs").open("rb") as file:
            if os.fstat(file.fileno()).st_size > _LARGE:
                raise ValueError(file.name)
            text = file.read()
    except FileNotFoundError:
        return {}
    start, end = (find(f" {folder}/".encode()) for find in (text.find, text.rfind))
    rows = text[text.rfind(b"\n", 0, start) + 1 : text.index(b"\n", end)].decode() if start >= 0 else ""
    return {ref: id for id, _, ref in (row.partition(" ") for row in rows.split("\n")) if ref}
