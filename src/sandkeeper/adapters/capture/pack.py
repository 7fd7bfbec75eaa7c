"""Streaming new objects into one pack file, for git to check and store."""

import hashlib
import os
import struct
import zlib
from bisect import bisect
from collections.abc import Iterator, Mapping
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO

from sandkeeper.domain.interruption import check_interruption

CHUNK = 1 << 20
# As in git itself, fewer objects than this are kept loose.
PACK_FROM = 100
_SIGNATURE = b"PACK\0\0\0\2"
_TYPES = {b"commit": 1, b"tree": 2, b"blob": 3}


class ShrankError(Exception):
    """A file ended before the size that it had a moment ago."""


def object_id(hash_name: str, kind: bytes, data: bytes) -> bytes:
    return hashlib.new(hash_name, b"%s %d\0%s" % (kind, len(data), data), usedforsecurity=False).digest()


def blob_id(hash_name: str, fd: int, size: int) -> bytes:
    digest = hashlib.new(hash_name, b"blob %d\0" % size, usedforsecurity=False)
    for chunk in chunks(fd, 0, size):
        digest.update(chunk)
    return digest.digest()


def chunks(fd: int, offset: int, size: int) -> Iterator[bytes]:
    end = offset + size
    while offset < end:
        check_interruption()
        if not (chunk := os.pread(fd, min(CHUNK, end - offset), offset)):
            raise ShrankError
        offset += len(chunk)
        yield chunk


def small_pack(hash_name: str, objects: Mapping[bytes, tuple[bytes, bytes]]) -> tuple[bytes, bytes]:
    """An uncompressed pack and its index, both of version 2, as gitformat-pack(5) describes them."""

    def sealed(*parts: bytes) -> tuple[bytes, bytes]:
        return (data := b"".join(parts)), hashlib.new(hash_name, data, usedforsecurity=False).digest()

    ids = sorted(objects)
    entries = [_header(kind, len(data)) + zlib.compress(data, 0) for kind, data in map(objects.__getitem__, ids)]
    pack, checksum = sealed(_SIGNATURE, len(ids).to_bytes(4), *entries)
    first_bytes = [id[0] for id in ids]
    fanout = struct.pack(">256I", *(bisect(first_bytes, byte) for byte in range(256)))
    offsets = accumulate(map(len, entries[:-1]), initial=len(_SIGNATURE) + 4)
    tables = struct.pack(f">{2 * len(ids)}I", *map(zlib.crc32, entries), *offsets)
    return pack + checksum, b"".join(sealed(b"\377tOc\0\0\0\2", fanout, *ids, tables, checksum))


def _header(kind: bytes, size: int) -> bytes:
    header = bytearray([_TYPES[kind] << 4 | size & 15])
    size >>= 4
    while size:
        header[-1] |= 128
        header.append(size & 127)
        size >>= 7
    return bytes(header)


class Pack:
    """`known` are the objects that need no storing: those that a ref reaches, and those already added.

    While they are few and small, new objects are only `held` in memory.
    """

    def __init__(self, path: Path, hash_name: str) -> None:
        self.path, self.hash_name = path, hash_name
        self.known: set[bytes] = set()
        self.count = self.largest = 0
        self.held: dict[bytes, tuple[bytes, bytes]] = {}
        self._held_size = 0
        self._file: BinaryIO | None = None

    def add(self, kind: bytes, data: bytes) -> bytes:
        id = object_id(self.hash_name, kind, data)
        if id not in self.known:
            self.known.add(id)
            self.held[id] = kind, data
            self._held_size += len(data)
            if self.count or len(self.held) >= PACK_FROM or self._held_size > 4 * CHUNK:
                self.spill()
        return id

    def spill(self) -> None:
        for id, (kind, data) in self.held.items():
            self._begin(kind, len(data)).write(zlib.compress(data, 1))
            self._end(id, len(data) if kind == b"blob" else 0)
        self.held, self._held_size = {}, 0

    def add_file(self, fd: int, size: int) -> bytes:
        if size <= CHUNK:
            data = os.pread(fd, size, 0)
            return self.add(b"blob", data if len(data) == size else b"".join(chunks(fd, 0, size)))
        if (id := blob_id(self.hash_name, fd, size)) in self.known:
            return id
        # Hashed again as it is stored, since it may have changed in between.
        digest = hashlib.new(self.hash_name, b"blob %d\0" % size, usedforsecurity=False)
        compressor, start = zlib.compressobj(1), self._open().tell()
        file = self._begin(b"blob", size)
        try:
            for chunk in chunks(fd, 0, size):
                digest.update(chunk)
                file.write(compressor.compress(chunk))
            file.write(compressor.flush())
        except ShrankError:
            file.truncate(file.seek(start))
            raise
        self._end(digest.digest(), size)
        return digest.digest()

    def seal(self) -> None:
        """Finish the file. The next object starts a new one."""
        file = self._open()
        file.seek(8)
        file.write(self.count.to_bytes(4))
        file.seek(0)
        digest = hashlib.new(self.hash_name, usedforsecurity=False)
        while chunk := file.read(CHUNK):
            digest.update(chunk)
        file.write(digest.digest())
        self.close()
        self.count = self.largest = 0

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()

    def _open(self) -> BinaryIO:
        if not self._file:
            self._file = self.path.open("w+b", buffering=CHUNK)
            self._file.write(_SIGNATURE + bytes(4))
        return self._file

    def _begin(self, kind: bytes, size: int) -> BinaryIO:
        file = self._open()
        file.write(_header(kind, size))
        return file

    def _end(self, id: bytes, size: int) -> None:
        self.known.add(id)
        self.count += 1
        self.largest = max(self.largest, size)
