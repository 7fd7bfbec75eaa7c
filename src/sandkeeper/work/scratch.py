"""The sandbox in which a land tries the merged result. It lasts no longer than that."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from sandkeeper.checkpoints.operation import Operation
from sandkeeper.checkpoints.unit import Operations
from sandkeeper.domain.interruption import log, shielded
from sandkeeper.domain.parts import part
from sandkeeper.domain.removal import Removal
from sandkeeper.work.making import Maker
from sandkeeper.work.needs import Furnisher, Scratch
from sandkeeper.work.planning import Planner
from sandkeeper.work.work import WorkHolder


@part
class Scratches:
    furnisher: Furnisher
    operations: Operations
    maker: Maker
    planner: Planner
    removal: Removal

    @contextmanager
    def open(self, operation: Operation, holder: WorkHolder, commit: str, *, isolate: bool) -> Iterator[Scratch]:
        """Make a sandbox of `commit`, with the dependencies of the work."""
        source = operation.workspace
        changed = operation.changed_paths(*map(operation.commits.tree_of, (source.head, commit)))
        operation.transaction.publish()
        request = self.planner.plan(source.location.root, {"from_": commit, "isolate": isolate}, held=True)
        request = replace(request, lender=holder.workspace)
        with self.maker.owning(request) as owner:
            record = self.maker.create(request, owner)
            try:
                with self.operations.unit() as unit:
                    # Shared with nothing, so it needs no lock of its own: a check may take a checkpoint there.
                    workspace = unit.workspaces.open(record.location).holding(owner)
                    with self.furnisher.furnish(record, workspace, source, holder, changed) as scratch:
                        yield scratch
            finally:
                with shielded():
                    outcome = self.removal.remove(record, discard=True, owner=owner)
                if not outcome.removed:
                    log.warning("The sandbox %s stays until the next purge. %s", record.name, outcome.reason)
