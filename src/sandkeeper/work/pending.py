"""Work on its way into the source."""

from dataclasses import replace
from functools import partial

from sandkeeper.checkpoints.changes import Edit, Entry
from sandkeeper.checkpoints.checkpoint import Checkpoint, Skipped, SkipReason, Snapshot
from sandkeeper.checkpoints.operation import Operation
from sandkeeper.checkpoints.spelling import spelled_like
from sandkeeper.domain.errors import ConflictError, RefusedError, some
from sandkeeper.work.baseline import Mark
from sandkeeper.work.holders import add_mark
from sandkeeper.work.measuring import as_bytes
from sandkeeper.work.work import Work, WorkHolder


class PendingMerge:
    """The operation is on the source. After a merge, `skipped` has all that was left out."""

    def __init__(self, operation: Operation, holder: WorkHolder, work: Work) -> None:
        self.operation = operation
        self.holder = holder
        self.work = work
        self.skipped = work.skipped

    def onto(self, tree: str) -> str:
        source = self.operation.workspace
        base, tip = spelled_like(self.operation, tree, self.work.base, self.work.tip)
        try:
            merged = self.operation.transaction.merge(base, tree, tip, source)
        except ConflictError as error:
            raise ConflictError(error.conflicts, self.holder.way_to_resolve) from None
        self.note_dropped(tree, merged)
        return merged

    def note_dropped(self, tree: str, merged: str) -> None:
        work = self.work
        dropped = self.operation.merging.dropped(work.base, tree, work.tip, merged, self.operation.workspace)
        self.skipped = (*work.skipped, *dropped)

    def note_unstaged(self, onto: str | None, drafted: str, made: str) -> None:
        """Name the paths whose change was `drafted`, but is not in the tree that the hooks `made`."""
        if drafted == made:
            return
        changed_paths = partial(self.operation.changed_paths, self.operation.commits.tree_of(onto))
        unstaged = sorted(changed_paths(drafted) - changed_paths(made))
        if unstaged and not changed_paths(made):
            hint = "Nothing was changed. To land it as it is, skip the hooks with --no-verify."
            raise RefusedError(f"The hooks took all of the work out of the commit: {some(unstaged)}.", hint)
        self.skipped += tuple(Skipped(path, SkipReason.UNSTAGED.value) for path in unstaged)

    def edits_for(self, now: Snapshot) -> list[Edit]:
        merging = self.operation.merging
        clean = self.cleaned(now, self.work.base)
        return [edit for edit in merging.as_files(now.tree, clean, self.onto(clean)) if not edit.is_submodule]

    def cleaned(self, now: Snapshot, base: str) -> str:
        """Give the source's files as git would commit them, but with any mode that an apply of `base` gave them."""
        operation = self.operation
        clean = operation.merging.as_committed(now.tree, operation.workspace.head)
        edits = operation.transaction.edits(now.tree, clean)
        unseen = {e.path: Entry(e.old.mode, e.new.blob) for e in edits if e.old and e.new and e.old.mode != e.new.mode}
        if not unseen:
            return clean
        applied = [
            edit.path
            for edit in operation.transaction.edits(clean, base)
            if edit.new and edit.new == unseen.get(edit.path)
        ]
        return operation.merging.with_paths_from(clean, base, applied)

    def mark(self, note: Checkpoint) -> None:
        """Move the baseline on. An edit that a merge driver or a hook dropped stays work, so that it is rescued."""
        work = self.work
        dropped = [each.path for each in self.skipped if each.reason in (SkipReason.DROPPED, SkipReason.UNSTAGED)]
        tree = work.tip if note.label == Mark.PARTLY_APPLIED else as_bytes(self.operation, self.holder, work.tip)
        tree = self.operation.merging.with_paths_from(tree, work.base, dropped)
        note = replace(note, foundation=work.foundation or "")
        add_mark(self.operation.at(self.holder.workspace), note, before=work.base, after=tree)
