"""Copying working files, by reflink where the file system can."""

import errno
import fcntl
import logging
import os
import re
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sandkeeper.domain.checkpoint import Skipped, SkipReason
from sandkeeper.domain.interruption import check_interruption

log = logging.getLogger("sandkeeper")

# What `restore`, `revert` and `apply` call a new file until they move it into place.
PREPARED = re.compile(r"\.sandkeeper-[0-9a-f]{16}-\d+")
_FICLONE = 0x40049409


class TreeCopy:
    def __init__(self, source: Path, target: Path, avoid: Path) -> None:
        self._source, self._target, self._avoid = f"{source}/", f"{target}/", str(avoid)
        self._skipped: list[Skipped] = []
        self._clones = True

    def run(self, only: Sequence[str] | None) -> list[Skipped]:
        if only is None:
            self._copy_tree()
        for path in only or ():
            # What the checkout put there wins, and a link that it made is never written through.
            parent = os.path.dirname(self._target + path)
            if os.path.realpath(parent) == parent and not os.path.lexists(self._target + path):
                os.makedirs(parent, exist_ok=True)
                self._copy(path)
        return sorted(self._skipped)

    def _copy_tree(self) -> None:
        pending = [name for name in os.listdir(self._source) if name != ".git"]
        directories = []
        while pending:
            path = pending.pop()
            if found := self._copy(path):
                directories.append((path, found[0]))
                pending += [f"{path}/{name}" for name in found[1]]
        # Children first, and last of all: a read-only directory could not have been filled.
        for path, status in reversed(directories):
            os.utime(self._target + path, ns=(status.st_atime_ns, status.st_mtime_ns))
            os.chmod(self._target + path, status.st_mode & 0o3777)

    def _copy(self, path: str) -> tuple[os.stat_result, list[str]] | None:
        """Copy one entry. For a directory, give its status and names."""
        check_interruption()
        source, target, name = self._source + path, self._target + path, path.rpartition("/")[2]
        try:
            status = os.lstat(source)
            if stat.S_ISDIR(status.st_mode):
                if source == self._avoid:
                    return None
                names = os.listdir(source)
                os.mkdir(target, 0o700)
                return status, names
            # A `.git` that is no directory points at the source's metadata, which git would then change.
            if name == ".git" or PREPARED.fullmatch(name):
                return None
            if stat.S_ISLNK(status.st_mode):
                os.symlink(os.readlink(source), target)
            elif stat.S_ISREG(status.st_mode):
                self._copy_file(source, target, status)
                if name == "pyvenv.cfg":
                    self._check_virtualenv(os.path.dirname(path))
            else:
                self._skipped.append(Skipped(path, SkipReason.SPECIAL))
        except (FileNotFoundError, PermissionError) as error:
            if error.filename != source or error.filename2:
                raise
            if isinstance(error, PermissionError):
                self._skipped.append(Skipped(path, SkipReason.UNREADABLE))
        return None

    def _check_virtualenv(self, folder: str) -> None:
        with suppress(OSError):
            activate = Path(self._source, folder, "bin/activate")
            if activate.is_file() and os.fsencode(self._source) in activate.read_bytes():
                log.warning(
                    "The copied virtualenv %r still points at the source, so its scripts run and install there. "
                    "Make a new one, for instance in sandkeeper.setup.",
                    folder,
                )

    def _copy_file(self, source: str, target: str, status: os.stat_result) -> None:
        if sys.platform == "darwin" and _clonefile(source, target):  # pragma: no cover
            return
        reader = os.open(source, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            writer = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            try:
                if status.st_size and not self._clone(reader, writer):
                    _copy_bytes(reader, writer, status)
                os.fchmod(writer, status.st_mode & 0o777)
                os.utime(writer, ns=(status.st_atime_ns, status.st_mtime_ns))
            finally:
                os.close(writer)
        finally:
            os.close(reader)

    def _clone(self, reader: int, writer: int) -> bool:
        if self._clones:
            try:
                fcntl.ioctl(writer, _FICLONE, reader)
            except OSError:
                self._clones = False
        return self._clones


def _copy_bytes(reader: int, writer: int, status: os.stat_result) -> None:
    sparse = status.st_blocks * 512 < status.st_size
    offset = 0
    while offset < status.st_size and (chunk := os.pread(reader, min(1 << 20, status.st_size), offset)):
        if sparse and not chunk.strip(b"\0"):
            offset += len(chunk)
            os.ftruncate(writer, offset)
        elif not (written := os.pwrite(writer, chunk, offset)):  # pragma: no cover
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        else:
            offset += written
        check_interruption()


def _clonefile(source: str, target: str) -> bool:  # pragma: no cover
    import ctypes

    no_follow = 1
    return not ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(target), no_follow)
