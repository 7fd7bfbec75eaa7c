"""The repositories that we have touched, and the private ones behind plain directories."""

import json
import os
from contextlib import suppress
from pathlib import Path

from sandkeeper.adapters.home import Home
from sandkeeper.adapters.records import ID
from sandkeeper.domain.ports import Disk, Git
from sandkeeper.domain.workspace import Address, Site, digest

FORMAT = 1
_CONFIG = f"[core]\n\trepositoryformatversion = 0\n[sandkeeper]\n\tstoreFormat = {FORMAT}\n"


class FileRegistry:
    def __init__(self, home: Home, git: Git, disk: Disk) -> None:
        self._home = home
        self._git = git
        self._disk = disk

    def enrol(self, address: Address, maker: str) -> None:
        if (entry := self._entry(address)).exists():
            return
        draft = self._home.draft(maker)
        self._home.make(draft.parent)
        if address.plain:
            self._build_store(draft, address.root)
        else:
            text = json.dumps({"format": FORMAT, "path": str(address.common_dir)})
            self._disk.write(draft, text.encode(), flush=True)
        self._home.make(entry.parent)
        try:
            self._disk.rename(draft, entry)
        except OSError:
            if not entry.exists():
                raise
        self._disk.flush(entry.parent)

    def known(self) -> list[Address]:
        stores = [path for name, path in self._home.list(self._home.stores).items() if ID.fullmatch(name)]
        found = [Address(path, path, path, plain=True) for path in stores]
        for entry in self._home.list(self._home.repositories, ".json").values():
            # The next use of a repository cannot mend its entry, but scan still covers the current one.
            with suppress(OSError, ValueError, KeyError, TypeError):
                fields = json.loads(entry.read_bytes())
                if fields["format"] == FORMAT:
                    path = Path(fields["path"])
                    found.append(Address(path, path, path))
        return found

    def forget(self, address: Address, maker: str) -> None:
        if address.plain:
            self._home.make(self._home.repositories)
            self._disk.rename(address.common_dir, self._home.draft(maker))
        else:
            self._disk.delete(self._entry(address))

    def is_untidy(self, address: Address) -> bool:
        return (address.common_dir / "untidy").exists()

    def mark_untidy(self, address: Address) -> None:
        if address.plain and address.common_dir.exists():
            self._disk.write(address.common_dir / "untidy", b"")

    def tidy(self, site: Site) -> None:
        objects = site.address.common_dir / "objects"
        for stale in (*objects.glob("pack/.tmp-*"), *objects.glob("info/packs_*")):
            self._disk.delete(stale)
        self._git.run(site, "repack", "-a", "-d", "-q", "-n", "--window=0", "--no-write-bitmap-index")
        self._git.run(site, "prune", "--expire=now")
        for part in objects.glob("pack/pack-*"):
            if not (part.with_suffix(".idx").exists() and part.with_suffix(".pack").exists()):
                self._disk.delete(part)
        self._disk.delete(site.address.common_dir / "untidy")

    def clear(self, maker: str) -> None:
        self._disk.delete(self._home.draft(maker))

    def _entry(self, address: Address) -> Path:
        return address.common_dir if address.plain else self._home.repositories / f"{digest(address.common_dir)}.json"

    def _build_store(self, store: Path, directory: Path) -> None:
        # By hand, because `git init` would follow the user's templates and default formats.
        for name in ("objects/pack", "refs"):
            self._disk.make_directory(store / name, parents=True)
        self._disk.write(store / "HEAD", b"ref: refs/heads/main\n", flush=True)
        self._disk.write(store / "config", _CONFIG.encode(), flush=True)
        self._disk.write(store / "directory", os.fsencode(directory) + b"\n", flush=True)
        self._disk.flush(store)
