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

from sandkeeper.domain.checkpoint import Skipped, SkipReason
from sandkeeper.domain.interruption import check_interruption

log = logging.getLogger("sandkeeper")

# What `restore`, `revert` and `apply` call a new file until they move it into place.
PREPARED = re.compile(r"\.sandkeeper-[0-9a-f]{16}-\d+")
_FICLONE = 0x40049409
_READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL


class TreeCopy:
    """On one thread, and with few system calls for each file: more threads only fight over the interpreter's lock."""

    def __init__(self, source: Path, target: Path, hash_name: str, avoid: Path) -> None:
        self._source, self._target, self._avoid = f"{source}/", f"{target}/", str(avoid)
        self._hash = getattr(hashlib, hash_name)
        self._skipped: list[Skipped] = []
        self._blobs: dict[bytes, bytes] = {}
        self._clones = True
        # The modes that the umask has been seen to let through.
        self._unmasked: set[int] = set()

    def run(self, only: Sequence[str] | None) -> tuple[list[Skipped], dict[bytes, bytes]]:
        if only is None:
            self._copy_tree()
        for path in only or ():
            # What the checkout put there wins, and a link that it made is never written through.
            parent = os.path.dirname(self._target + path)
            if os.path.realpath(parent) == parent and not os.path.lexists(self._target + path):
                os.makedirs(parent, exist_ok=True)
                folder, slash, name = path.rpartition("/")
                self._copy_all(folder + slash, [(name, False)])
        return sorted(self._skipped), self._blobs

    def _copy_tree(self) -> None:
        pending: list[tuple[str, os.stat_result | None]] = [("", None)]
        while pending:
            check_interruption()
            folder, status = pending.pop()
            if status:
                # After all that is in it: a read-only directory could not have been filled.
                os.utime(self._target + folder, ns=(status.st_atime_ns, status.st_mtime_ns))
                os.chmod(self._target + folder, status.st_mode & 0o3777)
                continue
            try:
                status, entries = os.lstat(self._source + folder), list(os.scandir(self._source + folder))
            except OSError as error:
                if not folder:
                    raise
                self._tolerate(error, folder)
                continue
            if folder:
                os.mkdir(self._target + folder, 0o700)
                pending.append((folder, status))
            files = []
            for each in entries:
                if not each.is_dir(follow_symlinks=False):
                    files.append((each.name, each.is_file(follow_symlinks=False)))
                elif each.path != self._avoid and (folder or each.name != ".git"):
                    pending.append((f"{folder}{each.name}/", None))
            self._copy_all(folder, files)

    def _copy_all(self, folder: str, files: list[tuple[str, bool]]) -> None:
        """With each name, whether it is already known to be a regular file."""
        target = os.open(self._target + folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for name, is_regular in files:
                # A `.git` that is no directory points at the source's metadata, which git would then change.
                if name[0] == "." and (name == ".git" or PREPARED.fullmatch(name)):
                    continue
                source = self._source + (path := folder + name)
                try:
                    mode = stat.S_IFREG if is_regular else os.lstat(source).st_mode
                    if stat.S_ISLNK(mode):
                        os.symlink(os.readlink(source), name, dir_fd=target)
                    elif not (stat.S_ISREG(mode) and self._copy_file(path, name, target)):
                        self._skipped.append(Skipped(path, SkipReason.SPECIAL))
                except OSError as error:
                    self._tolerate(error, path)
                if name == "pyvenv.cfg":
                    self._check_virtualenv(folder.rstrip("/"))
        finally:
            os.close(target)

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

    def _copy_file(self, path: str, name: str, folder: int) -> bool:
        """False if it is no longer a regular file."""
        if sys.platform == "darwin" and _clonefile(self._source + path, self._target + path):  # pragma: no cover
            return True
        reader = os.open(self._source + path, _READ)
        try:
            if not stat.S_ISREG((status := os.fstat(reader)).st_mode):
                return False
            writer = os.open(name, _CREATE, mode := status.st_mode & 0o777, dir_fd=folder)
            try:
                if not (self._clones and status.st_size and self._clone(reader, writer)):
                    self._blobs[os.fsencode(path)] = self._copy_bytes(reader, writer, status)
                if mode not in self._unmasked:
                    self._set_mode(writer, mode)
                os.utime(writer, ns=(status.st_atime_ns, status.st_mtime_ns))
            finally:
                os.close(writer)
        finally:
            os.close(reader)
        return True

    def _set_mode(self, fd: int, mode: int) -> None:
        if os.fstat(fd).st_mode & 0o777 == mode:
            self._unmasked.add(mode)
        else:
            os.fchmod(fd, mode)

    def _clone(self, reader: int, writer: int) -> bool:
        try:
            fcntl.ioctl(writer, _FICLONE, reader)
        except OSError:
            self._clones = False
        return self._clones

    def _copy_bytes(self, reader: int, writer: int, status: os.stat_result) -> bytes:
        """Gives the file's blob id, which spares the capture that follows from reading it again."""
        size, offset = status.st_size, 0
        digest, sparse = self._hash(b"blob %d\0" % size, usedforsecurity=False), status.st_blocks * 512 < size
        while offset < size and (chunk := os.pread(reader, min(1 << 20, size - offset), offset)):
            if sparse and not chunk.strip(b"\0"):
                os.ftruncate(writer, offset + len(chunk))
            else:
                chunk = chunk[: os.pwrite(writer, chunk, offset)]
            digest.update(chunk)
            offset += len(chunk)
            check_interruption()
        return bytes(digest.digest())


def _clonefile(source: str, target: str) -> bool:  # pragma: no cover
    import ctypes

    no_follow = 1
    return not ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(target), no_follow)
