"""A sandbox whose commands see it at the source's own path, and cannot reach the source. See `adapters/isolation`."""

import errno
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any, Unpack

from sandkeeper.adapters.formats.isolation import About
from sandkeeper.adapters.git.fetched import find_fetched, find_made
from sandkeeper.adapters.git.inspector import GitInspector
from sandkeeper.adapters.git.runner import fields
from sandkeeper.adapters.isolation import bubblewrap
from sandkeeper.adapters.isolation.belongings import rescued_branches, worktrees_with_work
from sandkeeper.adapters.isolation.exchange import Exchange
from sandkeeper.adapters.isolation.layers import Layers
from sandkeeper.adapters.isolation.layout import FOLDER, Inside
from sandkeeper.adapters.isolation.repository import InnerRepository
from sandkeeper.adapters.isolation.rules import check_same_rules
from sandkeeper.adapters.isolation.running import Runner
from sandkeeper.adapters.isolation.sharing import plan_sharing
from sandkeeper.adapters.kinds.base import SUBMODULE_COMMITS, BaseKind
from sandkeeper.adapters.kinds.copy import CopyKind
from sandkeeper.adapters.kinds.submodules import bring_submodules
from sandkeeper.adapters.kinds.worktree import WorktreeKind
from sandkeeper.adapters.merging.heads import GitHeads
from sandkeeper.checkpoints.checkpoint import Snapshot
from sandkeeper.checkpoints.operation import Operation
from sandkeeper.domain.errors import UnsupportedError
from sandkeeper.domain.interruption import best_effort, log
from sandkeeper.domain.sandbox import RunOptions, SandboxKind, SandboxRecord
from sandkeeper.domain.workspace import Lease, OpenWorkspace
from sandkeeper.work.requests import CreateRequest
from sandkeeper.work.work import Fetched, cannot_save


class IsolatedKind(BaseKind):
    name = SandboxKind.ISOLATED
    contents = (FOLDER,)

    def suits(self, request: CreateRequest) -> bool:
        return bool(request.options.get("isolate") or request.options.get("offline"))

    def accept(self, request: CreateRequest) -> CreateRequest | None:
        if not self.suits(request):
            return None
        bubblewrap.find_program()
        if self.home.path.is_relative_to(request.source.location.root):
            hint = "Set SANDKEEPER_HOME to a directory outside the source."
            raise UnsupportedError("The state directory is inside the source, so isolation would hide it.", hint)
        accepted = self._plain_kind(request).accept(request)
        return accepted and replace(accepted, record=replace(accepted.record, kind=self.name))

    def populate(self, operation: Operation, request: CreateRequest) -> Snapshot:
        return self._plain_kind(request).populate(operation, request)

    def bring_ignored_files(self, request: CreateRequest) -> bool:
        """The last step is to try it, so that a sandbox that cannot work is never made."""
        record, about = request.record, About(offline=bool(request.options.get("offline")))
        inside = Inside(record=record, disk=self.ports.disk)
        layers = Layers(git=self.ports.git, inside=inside)
        self.ports.disk.make_directory(inside.state, parents=True)
        if isinstance(plain_kind := self._plain_kind(request), WorktreeKind):
            sharing = plan_sharing(self.ports.git, request.source, layers.filler.can_clone)
            self.copy_files(request, sharing.files)
            for path in sharing.directories:
                layers.copy(path)
            bring_submodules(self.ports.git, request, linking=False)
            lent = [path for path in sharing.lent if self._make_place(record, path)]
            about = replace(about, layers=sharing.layers, lent=lent)
        else:
            plain_kind.bring_ignored_files(request)
        inside.write(about)
        if not self._takes_overlays(request, layers):
            for path in inside.read().layers:
                layers.make_whole(path)
            self._runner(record).try_out(request.source.leases)
        return True

    def describe_start(self, sandbox: OpenWorkspace, files: Snapshot, *, pristine: bool) -> tuple[Snapshot, str]:
        return super().describe_start(sandbox, files, pristine=False)

    def unsaved(self, sandbox: OpenWorkspace, now: Snapshot, start: Snapshot | None, *, applying: bool) -> list[str]:
        found = super().unsaved(sandbox, now, start, applying=applying)
        record = self.ports.records.get(sandbox.location.ref_namespace)
        if not isinstance(record, SandboxRecord):
            return found
        inner = self._inner(record, sandbox)
        if not applying:
            return sorted({*found, *worktrees_with_work(inner)})
        if not record.source.plain and inner.exists():
            check_same_rules(inner)
        return found

    def fetched(self, record: SandboxRecord, sandbox: OpenWorkspace, floors: Collection[str]) -> Fetched:
        inner = Inside(record=record, disk=self.ports.disk).repository
        return find_fetched(self.ports.git, sandbox, sandbox.at(inner), floors)

    def made(self, record: SandboxRecord, sandbox: OpenWorkspace) -> list[str]:
        inner = Inside(record=record, disk=self.ports.disk).repository
        return find_made(self.ports.git, sandbox, sandbox.at(inner))

    def paths_in_view(self, record: SandboxRecord, sandbox: OpenWorkspace, commits: Sequence[str]) -> set[str]:
        """There may have been no room to bring the index out."""
        inner = self._inner(record, sandbox)
        tracked = fields(inner.run("ls-files", "-z")) if inner.exists() else []
        return super().paths_in_view(record, sandbox, commits) | set(map(os.fsdecode, tracked))

    def check_git(self, record: SandboxRecord, sandbox: OpenWorkspace, start: Snapshot | None) -> None:
        super().check_git(record, sandbox, start)
        inside = Inside(record=record, disk=self.ports.disk)
        modules = inside.repository.git_dir / "modules"
        if GitInspector(self.ports.git).commits_in_modules(sandbox, modules, start.tree if start else None):
            raise cannot_save(SUBMODULE_COMMITS)
        if any(inside.state.glob("sandboxes/*/.sandkeeper-*")):
            raise cannot_save("It holds other sandboxes, which were made inside it.")

    def work_in_git(
        self, operation: Operation, record: SandboxRecord, start: Snapshot | None
    ) -> tuple[str | None, tuple[str, ...]]:
        (staged, commits), inside = (
            super().work_in_git(operation, record, start),
            Inside(record=record, disk=self.ports.disk),
        )
        tips = {*inside.read().tips} - {record.base} if inside.file.exists() else set()
        own = GitHeads(git=self.ports.git, disk=self.ports.disk).unreached(operation.workspace, tips)
        if not (own := {tip for tip in own if not operation.transaction.commits.is_ancestor(tip, record.base)}):
            return staged, commits
        return staged, tuple(operation.transaction.commits.newest([*commits, *sorted(own)]))

    def run(
        self,
        record: SandboxRecord,
        command: Sequence[str],
        cwd: Path,
        env: Mapping[str, str | None],
        leases: Sequence[Lease],
        **options: Unpack[RunOptions],
    ) -> "CompletedProcess[Any]":
        return self._runner(record).run(command, cwd, env, leases, options)

    def release(
        self, record: SandboxRecord, workspace: OpenWorkspace, retired: Path | None, dropped: Sequence[str] | None
    ) -> None:
        if self.ports.disk.is_claimed(record.claim, record.marker_name):
            with best_effort("name the branches that were made in the sandbox"):
                self._name_branches(record, workspace)
            self._exchange(record).close()
        super().release(record, workspace, retired, dropped)

    def _takes_overlays(self, request: CreateRequest, layers: Layers) -> bool:
        """Try it with its layers. An old bubblewrap cannot mount them, and nor can every file system hold them."""
        try:
            for path in layers.inside.read().layers:
                layers.prepare(path)
            self._runner(request.record).try_out(request.source.leases)
        except UnsupportedError as error:
            if "overlay" not in str(error):
                raise
            return False
        except OSError as error:
            if error.errno != errno.ENOTSUP:
                raise
            return False
        return True

    def _name_branches(self, record: SandboxRecord, workspace: OpenWorkspace) -> None:
        inner = self._inner(record, workspace)
        if record.rescue and inner.exists() and inner.inside.file.exists():
            for name, command in rescued_branches(inner, record.rescue):
                log.warning("The branch %s was deleted with the sandbox. To get it back: %s", name, command)

    def _inner(self, record: SandboxRecord, sandbox: OpenWorkspace) -> InnerRepository:
        return InnerRepository(git=self.ports.git, inside=Inside(record=record, disk=self.ports.disk), box=sandbox)

    def _runner(self, record: SandboxRecord) -> Runner:
        return Runner(
            ports=self.ports,
            home=self.home,
            journal=self.journal,
            exchange=self._exchange(record),
            variables=partial(self.variables, record),
        )

    def _exchange(self, record: SandboxRecord) -> Exchange:
        return Exchange(ports=self.ports, journal=self.journal, inside=Inside(record=record, disk=self.ports.disk))

    def _plain_kind(self, request: CreateRequest) -> BaseKind:
        """The kind that the request would have without isolation."""
        kinds = (kind(self.ports, self.home, self.journal) for kind in (WorktreeKind, CopyKind))
        return next(kind for kind in kinds if kind.suits(request))

    def _make_place(self, record: SandboxRecord, path: str) -> bool:
        """Make an empty file for a large one to be mounted on, unless the checkout has something in the way."""
        if (file := record.path / path).resolve() != file or file.exists() or file.parent.is_file():
            return False
        log.warning("%r is too large to copy, so it is read-only in the sandbox.", path)
        self.ports.disk.make_directory(file.parent, parents=True)
        self.ports.disk.write(file, b"")
        return True
