"""Our refs. Each has a unique name, is made once, and never moves."""

import glob
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sandkeeper.adapters.git import loose, notes
from sandkeeper.adapters.git.layout import OBJECT_LINE, is_packed, retry_in
from sandkeeper.domain.checkpoint import REFS, Checkpoint, Snapshot
from sandkeeper.domain.errors import UnsupportedError
from sandkeeper.domain.ports import Disk, Git
from sandkeeper.domain.workspace import Address, Site, to_text

_LISTING = f"--format=%(refname) %(objectname) %(trailers:key={notes.TRAILER},valueonly,separator=%x20)"
# Users' trailer settings could otherwise change what counts as a trailer.
_STOCK_TRAILERS = ("-c", "trailer.separators=:", "-c", "core.commentChar=#")
# Git reads more commits than this more quickly than we do.
_FEW = 20


class GitHistory:
    def __init__(self, git: Git, disk: Disk) -> None:
        self._git = git
        self._disk = disk

    def list(self, site: Site, *patterns: str, commit: str = "") -> Sequence[Checkpoint]:
        if commit and not re.fullmatch(f"[0-9a-f]{{{64 if site.hash_name == 'sha256' else 40}}}", commit):
            return []
        if not commit and (found := _read_loose(site, patterns)) is not None:
            return [checkpoint for checkpoint, _ in found]
        at = [f"--points-at={commit}"] if commit else []
        lines = self._each(site, _LISTING, "--sort=-refname", *at, *patterns)
        return [checkpoint for checkpoint in map(_decode, lines) if checkpoint]

    def newest(self, site: Site, pattern: str) -> tuple[Checkpoint, Snapshot] | None:
        if (found := _read_loose(site, [pattern], 1)) is not None:
            return (found[0][0], notes.decode_snapshot(found[0][1])) if found else None
        lines = self._each(site, f"{_LISTING}%0a%(raw)", "--sort=-refname", "--count=1", pattern)
        if not lines:
            return None
        if not (checkpoint := _decode(lines[0])):
            raise UnsupportedError("A newer sandkeeper made the last checkpoint here.", "Upgrade sandkeeper.")
        return checkpoint, notes.decode_snapshot(b"\n".join(lines[1:]))

    def refs(self, site: Site, *patterns: str) -> Sequence[str]:
        if (found := _loose_refs(site, patterns)) is not None:
            return [ref for ref, _ in reversed(found)]
        return [to_text(line) for line in self._each(site, "--format=%(refname)", *patterns)]

    def snapshot(self, site: Site, commit: str) -> Snapshot:
        raw = loose.commit(site.address.common_dir, commit)
        return notes.decode_snapshot(raw or self._git.run(_repository(site), "cat-file", "commit", commit))

    def add(self, site: Site, ref: str, commit: str) -> None:
        file = site.address.common_dir / ref
        if site.reftable or site.enabled("core.sharedrepository"):
            # Under reftable every write takes a lock that the whole repository shares.
            self._git.run(_repository(site), *PATIENT, "update-ref", ref, commit, "", unstoppable=site.reftable)
        else:
            # Git's own protocol, without the cost of starting it. Nobody else has this name to lock.
            lock = file.with_name(f"{file.name}.lock")
            retry_in(self._disk, file.parent, lambda: self._disk.write(lock, f"{commit}\n".encode(), flush=True))
            self._disk.rename(lock, file)
        self._disk.flush(*([site.address.common_dir / "reftable"] if site.reftable else file.parents[:3]))

    def delete(self, site: Site, refs: Sequence[str]) -> None:
        """Git takes `packed-refs.lock` to delete any ref, and leaves it if killed. A loose ref needs no lock."""
        common_dir = site.address.common_dir
        if not site.reftable:
            for ref in refs:
                self._disk.delete(common_dir / ref)
        if refs and (site.reftable or is_packed(common_dir, [*refs])):
            commands = "".join(f"delete {ref}\n" for ref in refs).encode()
            self._git.run(_repository(site), *PATIENT, "update-ref", "--stdin", stdin=commands, unstoppable=True)
        for folder in sorted({(common_dir / ref).parent for ref in refs}):
            self._prune(folder)

    def broken(self, address: Address) -> Sequence[str]:
        found = []
        for file in _files(address, "*"):
            with suppress(OSError):
                if file.suffix != ".lock" and not OBJECT_LINE.fullmatch(file.read_bytes()):
                    found.append(str(file.relative_to(address.common_dir)))
        return found

    def clear(self, address: Address, maker: str) -> None:
        for lock in _files(address, f"*-{maker}.lock"):
            self._disk.delete(lock)
        self.prune(address)

    def empty_spaces(self, address: Address) -> Sequence[Address]:
        folder = address.common_dir / REFS
        spaces = set(glob.glob("*", root_dir=folder)) - {file.parent.name for file in _files(address, "*")}
        return [replace(address, space=space) for space in sorted(spaces)]

    def prune(self, address: Address) -> None:
        self._prune(address.common_dir / REFS / address.space)

    def _prune(self, folder: Path) -> None:
        if folder.parent.is_dir():
            self._disk.delete_if_empty(folder)
            self._disk.delete_if_empty(folder.parent)

    def _each(self, site: Site, *args: str) -> Sequence[bytes]:
        if site.address.plain and not site.address.common_dir.exists():
            return []
        return self._git.run(_repository(site), *_STOCK_TRAILERS, "for-each-ref", *args).splitlines()


# Wait for the user's `git gc` rather than fail.
PATIENT = (
    *("-c", "core.packedRefsTimeout=10000"),
    *("-c", "core.filesRefLockTimeout=10000"),
    *("-c", "reftable.lockTimeout=10000"),
)


def _loose_refs(site: Site, patterns: Sequence[str], count: int | None = None) -> list[tuple[str, str]] | None:
    found = []
    for pattern in patterns:
        if site.reftable or (more := loose.refs(site.address.common_dir, pattern, count)) is None:
            return None
        found += more
    return sorted(found, reverse=True)


def _read_loose(site: Site, patterns: Sequence[str], count: int | None = None) -> list[tuple[Checkpoint, bytes]] | None:
    """Each checkpoint with its raw commit, or None if git must be asked."""
    if (refs := _loose_refs(site, patterns, count)) is None or len(refs) > _FEW:
        return None
    found = []
    for ref, commit in refs:
        raw = loose.commit(site.address.common_dir, commit) or b""
        if not (checkpoint := notes.decode_checkpoint(ref, commit, notes.trailer_of(raw))):
            return None
        found.append((checkpoint, raw))
    return found


def _decode(line: bytes) -> Checkpoint | None:
    ref, commit, trailer = line.split(b" ", 2)
    return notes.decode_checkpoint(to_text(ref), commit.decode(), trailer)


def _repository(site: Site) -> Site:
    return site.at(site.address.repository())


def _files(address: Address, pattern: str) -> list[Path]:
    # Unlike pathlib's, this glob goes on when another process prunes a folder under it.
    folder = address.common_dir / REFS
    return [folder / name for name in sorted(glob.glob(f"*/{pattern}", root_dir=folder))]
