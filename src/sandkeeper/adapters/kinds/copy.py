"""A sandbox that is a copy of the files as they are."""

from dataclasses import replace

from sandkeeper.adapters.kinds.base import BaseKind
from sandkeeper.adapters.kinds.submodules import bring_submodules, revive_submodules
from sandkeeper.checkpoints.checkpoint import Snapshot
from sandkeeper.checkpoints.operation import Operation
from sandkeeper.domain.sandbox import SandboxKind
from sandkeeper.domain.workspace import OpenWorkspace
from sandkeeper.work.requests import CreateRequest


class CopyKind(BaseKind):
    """It suits any request, and so comes last."""

    name = SandboxKind.COPY

    def suits(self, request: CreateRequest) -> bool:
        return True

    def accept(self, request: CreateRequest) -> CreateRequest | None:
        request.source.check_has_files()
        # A copy has the uncommitted files anyway.
        return super().accept(replace(request, dirty=False))

    def populate(self, operation: Operation, request: CreateRequest) -> Snapshot:
        """For a checkpoint that has no HEAD, the sandbox starts empty."""
        worktrees, blobs = self.ports.worktrees, {}
        if not request.source.location.plain:
            worktrees.register(request.source, request.record)
        if not request.checkpoint:
            blobs = self.copy_files(request)
            worktrees.copy_index(request.source.location, request.record.location)
            revive_submodules(self.ports, request.source, request.record.path)
        elif request.staged:
            worktrees.check_out(operation.workspace, request.staged)
        return operation.transaction.snapshot_of_new(operation.workspace, blobs, None)

    def bring_ignored_files(self, request: CreateRequest) -> bool:
        """A copy has them already, and its submodules too, unless it is of a checkpoint."""
        if not request.checkpoint:
            return False
        return bring_submodules(self.ports.git, request, linking=False)

    def describe_start(self, sandbox: OpenWorkspace, snapshot: Snapshot, *, pristine: bool) -> tuple[Snapshot, str]:
        # Its index is the source's, with whatever the user had staged.
        return super().describe_start(sandbox, snapshot, pristine=False)
