"""A hook may find the project from its own path. So it runs from the scratch, at the depth that it has in the source.

It is always the user's hook that runs. If the work has changed that, a copy of the source's stands beside it.
"""

import filecmp
import os
from pathlib import Path

from sandkeeper.adapters.git.hooks import hooks_of
from sandkeeper.adapters.scratch.copying import Copier
from sandkeeper.domain.errors import RefusedError
from sandkeeper.domain.workspace import OpenWorkspace
from sandkeeper.ports import Disk

SUFFIX = ".sandkeeper-hooks"


class HookStandIns:
    def __init__(self, disk: Disk, copier: Copier, source: OpenWorkspace, scratch: Path) -> None:
        self._disk = disk
        self._copier = copier
        self._scratch = scratch
        self._root = source.location.root
        self._common_dir = source.location.common_dir
        self._folder = Path(os.path.normpath(hooks_of(source)))
        self._made: list[Path] = []

    def folder(self) -> Path:
        """Give the folder from which to run the hooks, for the files that the scratch has now."""
        self.clear()
        # Husky's stubs run the files beside their folder.
        top = self._folder.parent if self._folder.name == "_" else self._folder
        return self._stand_in(top) / self._folder.relative_to(top)

    def clear(self) -> None:
        while self._made:
            self._disk.delete(self._made.pop())

    def _stand_in(self, path: Path) -> Path:
        if path.is_relative_to(self._common_dir):
            top = self._scratch / f".git{SUFFIX}"
            copy = top / path.relative_to(self._common_dir)
        elif not (twin := self._twin(path)):
            return path
        elif _is_same(path, twin):
            return twin
        else:
            top = copy = twin.with_name(twin.name + SUFFIX)
        if not copy.resolve().is_relative_to(self._scratch):
            hint = "Nothing was changed. Take that link out of the work, or skip the hooks with --no-verify."
            raise RefusedError(f"In the merged result, the way to your hooks in {str(path)!r} leads outside it.", hint)
        self._made.append(top)
        self._copy(path, copy)
        if top.is_dir() and not top.is_symlink() and not os.path.lexists(top / ".gitignore"):
            # Or after a kill it would be rescued as work.
            self._disk.write(top / ".gitignore", b"*\n")
        return copy

    def _twin(self, path: Path) -> Path | None:
        """A linked worktree's hooks may be links into the main one."""
        roots = [self._root, *[self._common_dir.parent] * (self._common_dir.name == ".git")]
        return next((self._scratch / path.relative_to(root) for root in roots if root in path.parents), None)

    def _copy(self, path: Path, copy: Path) -> None:
        if os.path.lexists(copy):
            return
        self._disk.make_directory(copy.parent, parents=True)
        if path.is_symlink():
            os.symlink(self._stand_in(Path(os.path.realpath(path))) if path.exists() else path, copy)
        elif path.is_dir():
            self._disk.make_directory(copy, parents=True)
            for name in self._disk.names(path):
                if not name.endswith(".sample"):
                    self._copy(path / name, copy / name)
        elif path.is_file():
            self._copier.script(path, copy)


def _is_same(path: Path, twin: Path) -> bool:
    """A link is never the same, since it may lead to the source."""
    if path.is_symlink() or twin.resolve() != twin:
        return False
    if path.is_dir():
        return twin.is_dir() and all(
            _is_same(path / name, twin / name) for name in {*os.listdir(path), *os.listdir(twin)}
        )
    if not (path.is_file() and twin.is_file()):
        return False
    return os.access(path, os.X_OK) == os.access(twin, os.X_OK) and filecmp.cmp(path, twin, shallow=False)
