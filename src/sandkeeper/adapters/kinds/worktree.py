"""A sandbox that is a checkout of a commit."""

import os

from sandkeeper.adapters.git.hooks import hooks_among_files, mention_post_checkout
from sandkeeper.adapters.git.ignoring import ask_ignored
from sandkeeper.adapters.kinds.base import BaseKind
from sandkeeper.adapters.kinds.submodules import bring_submodules
from sandkeeper.checkpoints.checkpoint import Snapshot
from sandkeeper.checkpoints.operation import Operation
from sandkeeper.domain.sandbox import SandboxKind
from sandkeeper.work.requests import CreateRequest


class WorktreeKind(BaseKind):
    name = SandboxKind.WORKTREE

    def suits(self, request: CreateRequest) -> bool:
        return bool(request.record.base) and not request.options.get("copy")

    def populate(self, operation: Operation, request: CreateRequest) -> Snapshot:
        self.ports.worktrees.register(request.source, request.record)
        self.ports.worktrees.check_out(operation.workspace, request.staged or str(request.record.base))
        return operation.transaction.snapshot_of_new(operation.workspace, None, None)

    def bring_ignored_files(self, request: CreateRequest) -> bool:
        git, source = self.ports.git, request.source
        hooks = ask_ignored(git, source, map(os.fsencode, hooks_among_files(source)))
        if included := [*self.ports.repositories.included(source), *map(os.fsdecode, hooks)]:
            self.copy_files(request, included)
        mention_post_checkout(source)
        return bring_submodules(git, request, linking=True) or bool(included)
