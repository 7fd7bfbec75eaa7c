"""The private object directory, and publishing from it.

It lies inside the real object store, so that publishing is a rename. Its name does not start with `tmp_`,
because `git prune` deletes such a directory whether or not it is in use.
"""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sandkeeper.adapters.capture.pack import Pack, chunks
from sandkeeper.adapters.git.runner import quote
from sandkeeper.domain.errors import GitError
from sandkeeper.domain.ports import Disk, Git
from sandkeeper.domain.settings import parse_size
from sandkeeper.domain.workspace import Address, Site

# As in git itself, fewer objects than this are kept loose.
PACK_FROM = 100
_ALTERNATES = "GIT_ALTERNATE_OBJECT_DIRECTORIES"


def private_directory(address: Address, maker: str) -> Path:
    return address.common_dir / "objects" / f"sandkeeper-{maker}"


class PrivateObjects:
    def __init__(self, git: Git, disk: Disk, site: Site, maker: str) -> None:
        self._git, self._disk, self.site = git, disk, site
        self.path = private_directory(site.address, maker)
        self.pack = Pack(self.path / "incoming", site.hash_name)
        alternates = (os.fsdecode(quote(os.fsencode(self.path.parent))), os.environ.get(_ALTERNATES))
        self._env = {
            "GIT_OBJECT_DIRECTORY": str(self.path),
            _ALTERNATES: ":".join(filter(None, alternates)),
            "GIT_NO_REPLACE_OBJECTS": "1",
            "GIT_INDEX_FILE": str(self.path / "index"),
        }
        disk.make_directory(self.path)

    def run(self, *args: str, root: Path | None = None, **options: Any) -> bytes:
        """Run git on both private and public objects, with no index, and no working files but those in `root`."""
        self._store_pack()
        return self._run(*args, root=root, **options)

    def learn(self, *trees: str | None) -> None:
        """Note the objects of trees that a ref holds, so that they are not stored again."""
        if roots := [f"{tree}^{{tree}}" for tree in trees if tree]:
            listing = self.run("rev-list", "--objects", "--no-object-names", "--missing=allow-any", *roots)
            self.pack.known.update(map(bytes.fromhex, listing.decode().split()))

    @contextmanager
    def reading(self, blobs: Iterable[str]) -> Iterator[Iterator[Iterator[bytes]]]:
        """Each blob's contents in turn, in chunks, so that memory does not grow with a file's size."""
        spool = self.path / "outgoing"
        self.run("cat-file", "--batch", "--buffer", stdin="".join(f"{b}\n" for b in blobs).encode(), stdout=spool)
        with spool.open("rb") as file:

            def contents() -> Iterator[Iterator[bytes]]:
                while header := file.readline().split():
                    if header[1] != b"blob":
                        raise GitError(f"The object {header[0].decode()} is missing.", "Run `git fsck`.")
                    start, size = file.tell(), int(header[2])
                    file.seek(start + size + 1)
                    yield chunks(file.fileno(), start, size)

            yield contents()

    def publish(self) -> None:
        self._store_pack()
        store, touched = self.path.parent, []
        for name in sorted(os.listdir(self.path)):
            if len(name) == 2:
                self._publish_loose(self.path / name, store / name)
                touched.append(store / name)
        # Git treats a pack as present once its index is, so the index moves last.
        for index in sorted(self.path.glob("pack/pack-*.idx")):
            self._disk.make_directory(store / "pack", parents=True)
            for part in sorted(index.parent.glob(f"{index.stem}.*"), key=lambda part: (part.suffix == ".idx", part)):
                self._disk.rename(part, store / "pack" / part.name)
            touched.append(store / "pack")
        # Git flushed the objects' contents as it wrote them. This flushes their names.
        self._disk.flush(*touched, store)

    def _publish_loose(self, private: Path, public: Path) -> None:
        # Moving the whole directory keeps the permissions that git gave it for core.sharedRepository.
        while private.exists():
            try:
                if not public.exists():
                    return self._disk.rename(private, public)
                for name in os.listdir(private):
                    if not (public / name).exists() or not (public / name).stat().st_size:
                        self._disk.rename(private / name, public / name)
                return self._disk.delete(private)
            except OSError as error:
                # Another git has just made the public directory, or pruned it.
                if error.errno not in (errno.ENOENT, errno.ENOTEMPTY, errno.EEXIST):
                    raise
        raise FileNotFoundError(errno.ENOENT, "Our private objects were deleted", str(private))

    def _store_pack(self) -> None:
        if not self.pack.count:
            return
        threshold = parse_size(self.site.config.get("core.bigfilethreshold", "512m"), "core.bigFileThreshold")
        whole = self.pack.count >= PACK_FROM or self.pack.largest > threshold
        self.pack.seal()
        self._run(*(("index-pack", "--stdin") if whole else ("unpack-objects", "-q")), stdin=self.pack.path)

    def _run(self, *args: str, root: Path | None = None, **options: Any) -> bytes:
        address = self.site.address
        site = self.site.at(Address(root or self.path, address.common_dir, address.common_dir))
        # Git streams a blob above the threshold instead of holding it in memory.
        streaming = ("-c", "core.bigFileThreshold=8m") if args[0].endswith(("-pack", "-objects")) else ()
        env = self._env | options.pop("env", {})
        return self._git.run(site, *streaming, *args, env=env, **options)


def clear(disk: Disk, private: Path) -> None:
    # A pack that was published without its index would be garbage that even `git gc` leaves.
    for index in private.glob("pack/pack-*.idx"):
        public = private.parent / "pack" / index.name
        if not index.with_suffix(".pack").exists() and public.with_suffix(".pack").exists():
            disk.rename(index, public)
    disk.delete(private)
