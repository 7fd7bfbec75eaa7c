"""Copying working files, by reflink where the file system can."""

import errno
import fcntl
import hashlib
import logging
import os
import re
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sandkeeper.adapters.parallel import for_each
from sandkeeper.domain.checkpoint import Skipped, SkipReason
from sandkeeper.domain.interruption import check_interruption

log = logging.getLogger("sandkeeper")

# What `restore`, `revert` and `apply` call a new file until they move it into place.
PREPARED = re.compile(r"\.sandkeeper-[0-9a-f]{16}-\d+")
_FICLONE = 0x40049409


class TreeCopy:
    def __init__(self, source: Path, target: Path, hash_name: str, avoid: Path) -> None:
        self._source, self._target, self._avoid = f"{source}/", f"{target}/", str(avoid)
        self._hash_name = hash_name
        self._skipped: list[Skipped] = []
        self._blobs: dict[bytes, bytes] = {}
        self._clones = True

    def run(self, only: Sequence[str] | None) -> tuple[list[Skipped], dict[bytes, bytes]]:
        if only is None:
            self._copy_tree()
        for path in only or ():
            # What the checkout put there wins, and a link that it made is never written through.
            parent = os.path.dirname(self._target + path)
            if os.path.realpath(parent) == parent and not os.path.lexists(self._target + path):
                os.makedirs(parent, exist_ok=True)
                self._copy_all([path])
        return sorted(self._skipped), self._blobs

    def _copy_tree(self) -> None:
        pending, made, batches = [""], [], []
        while pending:
            check_interruption()
            folder = pending.pop()
            try:
                status, entries = os.lstat(self._source + folder), list(os.scandir(self._source + folder))
            except OSError as error:
                self._tolerate(error if folder else OSError(*error.args), folder)
                continue
            if folder:
                os.mkdir(self._target + folder, 0o700)
                made.append((folder, status))
            entries = [each for each in entries if each.path != self._avoid and (folder or each.name != ".git")]
            pending += [f"{folder}{each.name}/" for each in entries if each.is_dir(follow_symlinks=False)]
            batches.append([folder + each.name for each in entries if not each.is_dir(follow_symlinks=False)])
        # More threads would only fight over the interpreter's lock.
        for_each(self._copy_all, batches, threads=2 if len(batches) > 20 else 1)
        # Children first, and last of all: a read-only directory could not have been filled.
        for folder, status in reversed(made):
            os.utime(self._target + folder, ns=(status.st_atime_ns, status.st_mtime_ns))
            os.chmod(self._target + folder, status.st_mode & 0o3777)

    def _copy_all(self, paths: list[str]) -> None:
        for path in paths:
            check_interruption()
            source, name = self._source + path, path.rpartition("/")[2]
            # A `.git` that is no directory points at the source's metadata, which git would then change.
            if name == ".git" or PREPARED.fullmatch(name):
                continue
            try:
                if stat.S_ISREG((status := os.lstat(source)).st_mode):
                    self._copy_file(path, status)
                elif stat.S_ISLNK(status.st_mode):
                    os.symlink(os.readlink(source), self._target + path)
                else:
                    self._skipped.append(Skipped(path, SkipReason.SPECIAL))
            except OSError as error:
                self._tolerate(error, path)
            if name == "pyvenv.cfg":
                self._check_virtualenv(os.path.dirname(path))

    def _tolerate(self, error: OSError, path: str) -> None:
        """What has vanished from the source, or cannot be read there, does not fail the copy."""
        if error.filename != self._source + path or error.filename2 or error.errno not in (errno.ENOENT, errno.EACCES):
            raise error
        if error.errno == errno.EACCES:
            self._skipped.append(Skipped(path.rstrip("/"), SkipReason.UNREADABLE))

    def _check_virtualenv(self, folder: str) -> None:
        with suppress(OSError):
            activate = Path(self._source, folder, "bin/activate")
            if activate.is_file() and os.fsencode(self._source) in activate.read_bytes():
                log.warning(
                    "The copied virtualenv %r still points at the source, so its scripts run and install there. "
                    "Make a new one, for instance in sandkeeper.setup.",
                    folder,
                )

    def _copy_file(self, path: str, status: os.stat_result) -> None:
        source, target = self._source + path, self._target + path
        if sys.platform == "darwin" and _clonefile(source, target):  # pragma: no cover
            return
        reader = os.open(source, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            writer = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            try:
                if not (status.st_size and self._clone(reader, writer)):
                    self._blobs[os.fsencode(path)] = _copy_bytes(reader, writer, status, self._hash_name)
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


def _copy_bytes(reader: int, writer: int, status: os.stat_result, hash_name: str) -> bytes:
    """Gives the file's blob id, which spares the capture that follows from reading it again."""
    digest = hashlib.new(hash_name, b"blob %d\0" % status.st_size, usedforsecurity=False)
    sparse, offset = status.st_blocks * 512 < status.st_size, 0
    while offset < status.st_size and (chunk := os.pread(reader, min(1 << 20, status.st_size - offset), offset)):
        if sparse and not chunk.strip(b"\0"):
            os.ftruncate(writer, offset + len(chunk))
        else:
            chunk = chunk[: os.pwrite(writer, chunk, offset)]
        digest.update(chunk)
        offset += len(chunk)
        check_interruption()
    return digest.digest()


def _clonefile(source: str, target: str) -> bool:  # pragma: no cover
    import ctypes

    no_follow = 1
    return not ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(target), no_follow)
