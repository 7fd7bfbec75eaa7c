"""Turning a new sandbox into one that hooks and a check can be trusted in."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from sandkeeper.adapters.scratch.copying import Copier
from sandkeeper.adapters.scratch.dependencies import Dependencies, Side
from sandkeeper.adapters.scratch.hooks import HookStandIns
from sandkeeper.adapters.scratch.moves import Moves
from sandkeeper.adapters.scratch.repository import make_repository
from sandkeeper.adapters.scratch.variables import (
    check_no_virtualenv_leads_back,
    check_python_is_redirected,
    moved_variables,
    redirecting,
    with_stand_ins,
)
from sandkeeper.domain.errors import RefusedError
from sandkeeper.domain.parts import part
from sandkeeper.domain.sandbox import SandboxKind, SandboxRecord
from sandkeeper.domain.workspace import OpenWorkspace
from sandkeeper.ports import Git, Ports
from sandkeeper.work.work import WorkHolder


@part
class GitScratch:
    """See `work.needs.Scratch`. `outside` is the same sandbox, as a checkout of the source's repository."""

    git: Git
    record: SandboxRecord
    workspace: OpenWorkspace
    outside: OpenWorkspace
    moves: Moves
    variables: Mapping[str, str]
    stand_ins: HookStandIns
    changed: set[str]

    def check_out(self, branch: str, commit: str | None, tree: str) -> None:
        ref = f"refs/heads/{branch}"
        self.git.run(self.workspace, "update-ref", "--no-deref", *([ref, commit] if commit else ["-d", ref]))
        self.git.run(self.workspace, "symbolic-ref", "HEAD", ref)
        self.git.run(self.workspace, "update-index", "-q", "--unmerged", "--refresh", ok=(0, 1))
        self.git.run(self.workspace, "read-tree", "-u", "--reset", "--no-recurse-submodules", tree)
        _show(self.git, self.workspace, self.changed)

    def hooks(self) -> Path:
        return self.stand_ins.folder()

    def clean(self) -> None:
        self.stand_ins.clear()
        self.git.run(self.workspace, "clean", "-ffdq")

    def staged(self, before: str) -> str:
        tree = self.git.run(self.workspace, "write-tree").decode().strip()
        if tree != before:
            wanted = f"{tree}\n^{before}\n".encode()
            pack = self.git.run(self.workspace, "pack-objects", "-q", "--revs", "--local", "--stdout", stdin=wanted)
            self.git.run(self.outside, "unpack-objects", "-q", stdin=pack)
        return tree

    def check_fit_for(self, line: str, cwd: Path) -> None:
        folder = self.record.path / cwd
        if not folder.is_dir() or not folder.resolve().is_relative_to(self.record.path):
            raise RefusedError(
                f"The merged result has no folder {str(cwd)!r} for the check to start in.",
                "Nothing was changed. Run `land` from the top of the checkout.",
            )
        check_python_is_redirected(self.moves, line)


@part
class ScratchFurnisher:
    ports: Ports
    home: Path

    @contextmanager
    def furnish(
        self, record: SandboxRecord, box: OpenWorkspace, source: OpenWorkspace, holder: WorkHolder, changed: set[str]
    ) -> Iterator[GitScratch]:
        disk, git = self.ports.disk, self.ports.git
        _show(git, box, changed)
        is_isolated = record.kind == SandboxKind.ISOLATED
        sides = [Side(self.ports, holder.workspace, holder.record)] if holder.record else []
        sides.append(Side(self.ports, source))
        # An isolated command sees the merged result at the source's path.
        merged = source.location.root if is_isolated else record.path
        staying = {path: path for path in (self.home, source.location.common_dir)}
        moves = Moves(staying | {side.root: merged for side in sides})
        dependencies = Dependencies(self.ports, Copier(disk=disk, moves=moves), record, box, sides, self.home)
        dependencies.bring()
        left_out = [side.root / path for side in sides for path in dependencies.left_out]
        moves = Moves(moves.folders | {path: path for path in left_out})
        stand_ins = HookStandIns(disk, Copier(disk=disk, moves=moves), source, record.path)
        scratch = partial(GitScratch, git=git, record=record, outside=box, stand_ins=stand_ins, changed=changed)

        if is_isolated:
            check_no_virtualenv_leads_back(moves)
            yield scratch(workspace=box, moves=moves, variables=moved_variables(moves))
            return
        # What is in the sandbox's entry goes with it, even after a kill.
        folder = box.location.git_dir / "land"
        moves = with_stand_ins(disk, moves, folder)
        variables = redirecting(disk, moves, folder / "python")
        own = make_repository(self.ports, box, folder / "git", dependencies.brought)
        self._point(record, own)
        try:
            yield scratch(workspace=own, moves=moves, variables=variables)
        finally:
            with suppress(OSError):
                self._point(record, box)

    def _point(self, record: SandboxRecord, at: OpenWorkspace) -> None:
        self.ports.disk.delete(record.path / ".git")
        self.ports.disk.write(record.path / ".git", b"gitdir: %s\n" % os.fsencode(at.location.git_dir))


def _show(git: Git, scratch: OpenWorkspace, paths: set[str]) -> None:
    """Write those of `paths` that a sparse checkout leaves out. Git passes over any that the index lacks."""
    if scratch.enabled("core.sparsecheckout"):
        absent = (path for path in paths if not os.path.lexists(scratch.location.root / path))
        args = ("checkout-index", "-q", "--ignore-skip-worktree-bits", "-z", "--stdin")
        git.run(scratch, *args, stdin=b"".join(os.fsencode(path) + b"\0" for path in absent), ok=(0, 1))
