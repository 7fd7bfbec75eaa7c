"""Records are JSON files, written by rename, that carry a format version."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sandkeeper.adapters.home import Home
from sandkeeper.domain.ports import Disk
from sandkeeper.domain.records import OperationRecord, Record, UnreadableRecord
from sandkeeper.domain.sandbox import SandboxKind, SandboxRecord, SandboxStatus, is_name
from sandkeeper.domain.workspace import Address

FORMAT = 1
ID = re.compile(r"[0-9a-f]{16}")


class JsonRecords:
    def __init__(self, home: Home, disk: Disk) -> None:
        self._home = home
        self._disk = disk

    def put(self, record: Record) -> None:
        kind = "sandbox" if isinstance(record, SandboxRecord) else "operation"
        text = json.dumps({"format": FORMAT, "type": kind, **asdict(record)}, default=str)
        draft = self._home.make(self._home.records) / f"{record.id}.tmp"
        try:
            self._disk.write(draft, text.encode(), flush=True)
            self._disk.rename(draft, self._path(record.id))
        except BaseException:
            self._disk.delete(draft)
            raise
        self._disk.flush(self._home.records)

    def get(self, id: str) -> Record | UnreadableRecord | None:
        self._home.check()
        return self._read(id)

    def all(self) -> list[Record | UnreadableRecord]:
        return [record for id in self._home.list(self._home.records, ".json") if (record := self._read(id))]

    def delete(self, id: str) -> None:
        self._disk.delete(self._path(id))

    def touch(self, id: str, now: float) -> None:
        # Use is the record's own time stamp, so that noting it needs no lock and no space.
        with suppress(FileNotFoundError):
            os.utime(self._path(id), (now, now))

    def last_used(self, id: str) -> float:
        try:
            return self._path(id).stat().st_mtime
        except FileNotFoundError:
            return 0.0

    def drafts(self) -> dict[str, Path]:
        return {id: path for id, path in self._home.list(self._home.records, ".tmp").items() if ID.fullmatch(id)}

    def claim_for(self, id: str) -> Path:
        return self._home.sandboxes / id

    def claims(self) -> list[Path]:
        return list(self._home.list(self._home.sandboxes).values())

    def _path(self, id: str) -> Path:
        return self._home.records / f"{id}.json"

    def _read(self, id: str) -> Record | UnreadableRecord | None:
        path = self._path(id)
        try:
            fields = json.loads(path.read_bytes())
            if (version := fields.pop("format")) != FORMAT:
                return UnreadableRecord(id, path, f"its format, {version!r}, needs a newer sandkeeper")
            record = _decode(fields)
            if record.id == id and self._stays_inside(record):
                return record
            return UnreadableRecord(id, path, "it points outside sandkeeper's directories")
        except FileNotFoundError:
            return None
        except (OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
            return UnreadableRecord(id, path, "it cannot be read")

    def _stays_inside(self, record: Record) -> bool:
        if isinstance(record, SandboxRecord):
            address, relative = record.source, [record.branch or ""]
            if record.claim != self.claim_for(record.id) or not is_name(record.path.name):
                return False
        else:
            address, relative = record.address, list(record.directories)
        return bool(
            ID.fullmatch(record.id)
            and re.fullmatch(r"[\w-]+", address.space)
            and all(path.is_absolute() for path in (address.root, address.git_dir, address.common_dir))
            and (not address.plain or self._home.stores / address.common_dir.name == address.common_dir)
            and (not address.plain or ID.fullmatch(address.common_dir.name))
            and not any(path.startswith("/") or ".." in path.split("/") for path in relative)
        )


_TYPES: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("path", "root", "git_dir", "common_dir"), Path),
    **dict.fromkeys(("source", "address"), lambda fields: Address(**_typed(fields))),
    **dict.fromkeys(("created", "ttl"), float),
    "name": str,
    "kind": SandboxKind,
    "status": SandboxStatus,
    "directories": tuple,
}


def _typed(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: _TYPES[key](value) if key in _TYPES else value for key, value in fields.items()}


def _decode(fields: dict[str, Any]) -> Record:
    return OperationRecord(**_typed(fields)) if fields.pop("type") == "operation" else SandboxRecord(**_typed(fields))
