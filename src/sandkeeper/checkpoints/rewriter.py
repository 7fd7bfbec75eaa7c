"""Nothing lost: files are changed only once their undo is published, and a killed change can be finished.

The whole change is worked out from snapshots, and the new contents are written aside, before any file is touched.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from sandkeeper.checkpoints.changes import Change, Edit, Rewrite
from sandkeeper.checkpoints.checkpoint import (
    Checkpoint,
    CheckpointKind,
    LeftOutNote,
    PrivateEdit,
    Skipped,
    SkipReason,
    Snapshot,
)
from sandkeeper.checkpoints.edits import in_doubt, still_to_do, to_merge, to_restore
from sandkeeper.checkpoints.heads import HeadMove
from sandkeeper.checkpoints.left_out import LeftOutFiles, Observed
from sandkeeper.checkpoints.moved import MovedFiles
from sandkeeper.checkpoints.needs import Trees
from sandkeeper.checkpoints.operation import Operation
from sandkeeper.checkpoints.permissions import after_writing
from sandkeeper.checkpoints.private import from_now, left_to_write
from sandkeeper.checkpoints.spelling import fitted
from sandkeeper.domain.errors import RefusedError, SandkeeperError, some
from sandkeeper.domain.interruption import best_effort, check_interruption, shielded
from sandkeeper.domain.journal import Journal
from sandkeeper.domain.needs import OtherProcesses, Records
from sandkeeper.domain.parts import part
from sandkeeper.domain.records import OperationRecord
from sandkeeper.domain.workspace import OpenWorkspace, WorkspaceLocation


def plan_restore(trees: Trees, now: Snapshot, target: Snapshot, paths: Collection[str] = ()) -> list[Edit]:
    edits = trees.edits(now.tree, target.tree)
    doubtful = in_doubt(edits)
    ignored = trees.ignored_by(target.tree, doubtful) if doubtful else set()
    return to_restore(edits, target, ignored, paths)


def plan_merge(trees: Trees, now: Snapshot, base: Snapshot, theirs: Snapshot) -> list[Edit]:
    merged = trees.merge(base.tree, now.tree, theirs.tree)
    return to_merge(trees.edits(now.tree, merged), theirs)


@dataclass(frozen=True)
class RewritePlan:
    """`edits_for` gives the edits for the files as they are. The same command gives the same `key`.

    The new contents come from the snapshot `origin`, which says how they were filtered and who could read them.
    The paths that it `involves` are brought into view, even if they are ignored or skipped.
    A `move` is only noted in the undo. The caller makes it, once the files have changed.
    If it `goes_back_to` a commit, which is that of `origin`, it spares any left-out file that has only moved since.
    The `private` edits are made from copies outside git.
    """

    key: str
    label: str
    edits_for: Callable[[Snapshot], Sequence[Edit]]
    origin: Snapshot
    involves: Collection[str] = ()
    undoes: str | None = None
    paths: tuple[str, ...] = ()
    move: HeadMove | None = None
    goes_back_to: str | None = None
    private: Sequence[PrivateEdit] = ()


@part
class Rewriter:
    left_out: LeftOutFiles
    processes: OtherProcesses
    records: Records
    journal: Journal

    def run(self, operation: Operation, plan: RewritePlan, *, dry_run: bool) -> Rewrite:
        """Change the files. The undo is listed as unfinished until the unit of work has ended."""
        workspace = operation.workspace
        workspace.check_has_files()
        operation.transaction.restrict(workspace, plan.origin.masks)
        if not dry_run:
            self._clear_killed_rewrites(workspace.location)
        latest = operation.refs.latest(workspace)
        unfinished = list(operation.refs.unfinished(workspace))
        attempts = (undo for undo in unfinished if undo.operation == plan.key)
        resumed = (self._resume(operation, plan, undo, latest, dry_run) for undo in attempts)
        result = next(filter(None, resumed), None)
        if not result:
            result, undo = self._start(operation, plan, latest, dry_run)
            unfinished += [undo] if undo and (result.changes or plan.move) else []
        if unfinished and not dry_run:
            operation.finishing.append((workspace, unfinished))
        return result

    def _start(
        self, operation: Operation, plan: RewritePlan, latest: tuple[Checkpoint | None, Snapshot | None], dry_run: bool
    ) -> tuple[Rewrite, Checkpoint | None]:
        last, previous = latest
        now, note = self._look(operation, plan, latest, dry_run)
        now, edits = _planned(operation, plan, now)
        private = from_now(self.left_out.copies, operation.workspace, plan.private, note)

        moved = self._moved(operation, plan, edits, private)
        edits = [edit for edit in edits if edit.path not in moved]
        private = [edit for edit in private if edit.path not in moved]
        changes = _changes(edits, private)
        skipped = tuple(Skipped(path, SkipReason.MOVED.value) for path in sorted(moved))
        if dry_run:
            self._check(operation, edits)
            return Rewrite(None, changes, skipped), None

        self._prepare(operation, edits, private, {**now.filters, **plan.origin.filters})
        before = (last and last.after) or previous
        undo = _commit_undo(operation, plan, now, edits, before, note.after_writing(private))
        undo = operation.publish(undo, last, unfinished=bool(changes or plan.move))
        operation.remember()
        self._write(operation, edits, private, undo)
        return Rewrite(undo.commit, changes, skipped), undo

    def _look(
        self, operation: Operation, plan: RewritePlan, latest: tuple[Checkpoint | None, Snapshot | None], dry_run: bool
    ) -> Observed:
        """Take a snapshot, and a private copy of each ignored file that the plan may replace."""
        workspace = operation.workspace
        now = operation.transaction.snapshot(workspace, latest[1], limit=workspace.settings.max_capture_size)
        also = [edit.path for edit in plan.private]
        return self.left_out.observe(operation, now, latest, keep=not dry_run, also=also)

    def _moved(
        self, operation: Operation, plan: RewritePlan, edits: Sequence[Edit], private: Sequence[PrivateEdit]
    ) -> set[str]:
        if not plan.goes_back_to:
            return set()
        given_back = {edit.path for edit in plan.private if edit.new}
        moved = MovedFiles(operation, self.left_out.stamps, plan.goes_back_to, plan.origin, given_back)
        return moved.among([*edits, *map(Edit.of_copies, private)])

    def _resume(
        self,
        operation: Operation,
        plan: RewritePlan,
        undo: Checkpoint,
        latest: tuple[Checkpoint | None, Snapshot | None],
        dry_run: bool,
    ) -> Rewrite | None:
        """Finish what a killed run began, unless something else has changed the files since."""
        transaction = operation.transaction
        last, previous = latest
        before = operation.saved(undo.commit)
        planned = transaction.edits(before.tree, str(undo.after))
        now = transaction.snapshot(operation.workspace, previous, also=[edit.path for edit in planned])
        # The plan may have changed the ignore rules, which brings files into view and takes others out of it.
        edits = still_to_do(planned, transaction.edits(before.tree, now.tree), before.left_out() | now.left_out())
        private = left_to_write(self.left_out.copies, operation.workspace, undo.left_out.written)
        if edits is None or private is None:
            return None
        if not dry_run:
            self._prepare(operation, edits, private, plan.origin.filters)
            if undo.commit not in (each.commit for each in operation.refs.log(operation.workspace)):
                operation.publish(undo, last)
            self._write(operation, edits, private, undo)
        return Rewrite(None if dry_run else undo.commit, _changes(planned, undo.left_out.written))

    def _clear_killed_rewrites(self, location: WorkspaceLocation) -> None:
        """Their temporary files are among the user's, who should not have to wait for a purge."""
        for record in self.records.all():
            if isinstance(record, OperationRecord) and record.directories and record.location == location:
                with best_effort("remove an earlier run's temporary files"):
                    self.journal.clear_abandoned(record.id)

    def _prepare(
        self, operation: Operation, edits: Sequence[Edit], private: Sequence[PrivateEdit], filters: Mapping[str, str]
    ) -> None:
        self._check(operation, edits)
        if edits or private:
            # The record says where temporary files are about to be made.
            directories = operation.transaction.directories_for(operation.workspace, edits)
            self.records.put(replace(operation.record, directories=(*directories, ".") if private else directories))
            operation.transaction.prepare(operation.workspace, edits, filters)
        check_interruption()

    def _write(
        self, operation: Operation, edits: Sequence[Edit], private: Sequence[PrivateEdit], undo: Checkpoint
    ) -> None:
        message = "Only some of the files were changed."
        hint = f"Run the command again to finish, or go back: sandkeeper restore {undo.commit[:12]}"
        try:
            with shielded():
                operation.write(edits)
                self.left_out.copies.write(operation.workspace, operation.record.id, private)
        except OSError as error:
            raise SandkeeperError(message, hint) from error
        except RefusedError as error:
            writers = self._writers(operation.workspace, [edit.path for edit in edits])
            raise RefusedError(f"{message} {writers}".strip(), hint) from error

    def _check(self, operation: Operation, edits: Sequence[Edit]) -> None:
        blocked = operation.transaction.obstacles(operation.workspace, edits)
        if not blocked:
            return
        if writers := self._writers(operation.workspace, blocked):
            raise RefusedError(writers, "Nothing was changed. End that process, then try again.")
        raise RefusedError(
            f"Changing {some(blocked)} would destroy something that cannot be saved, or is not permitted.",
            "Nothing was changed. Move what is in the way, stop what is changing it, or fix its permissions.",
        )

    def _writers(self, workspace: OpenWorkspace, paths: Sequence[str]) -> str:
        root = workspace.location.root
        writers = self.processes.writing([root / path for path in paths])
        return " ".join(each.describe(root) for each in writers[:3])


def _planned(operation: Operation, plan: RewritePlan, stamped: Snapshot) -> tuple[Snapshot, Sequence[Edit]]:
    """Work out the edits, and give them with a snapshot that holds every file that they touch."""
    seen = operation.including(stamped, (), plan.involves)
    edits = plan.edits_for(seen)
    # A file that is out of view must be in the undo before it can be replaced or deleted.
    now = operation.including(seen, [edit.path for edit in edits], plan.involves)
    if now is not seen:
        edits = plan.edits_for(now)
    return replace(now, stamps=stamped.stamps), fitted(operation, now, edits)


def _changes(edits: Sequence[Edit], private: Sequence[PrivateEdit]) -> tuple[Change, ...]:
    return tuple(edit.change for edit in (*edits, *map(Edit.of_copies, private)))


def _commit_undo(
    operation: Operation,
    plan: RewritePlan,
    now: Snapshot,
    edits: Sequence[Edit],
    previous: Snapshot | str | None,
    left_out: LeftOutNote,
) -> Checkpoint:
    """Commit the files as they are, with a note of what they will be once `edits` are made."""
    workspace = operation.workspace
    after = replace(
        now,
        tree=operation.transaction.tree_after(workspace, edits),
        filters={**now.filters, **plan.origin.filters},
        masks=after_writing(now.masks, plan.origin.masks, [edit.path for edit in edits if edit.new]),
    )
    note = Checkpoint(
        label=plan.label,
        kind=CheckpointKind.UNDO,
        head=workspace.head,
        operation=plan.key,
        after=operation.transaction.commit(after),
        sandbox=workspace.location.sandbox_name,
        undoes=plan.undoes,
        paths=plan.paths,
        left_out=left_out,
        branch=plan.move.branch if plan.move else None,
        tip=plan.move.new if plan.move else None,
        foundation=plan.move.onto if plan.move else None,
    )
    planned = {edit.path: edit.change.status for edit in edits}
    return operation.commit(replace(now, planned=planned), previous, note)
