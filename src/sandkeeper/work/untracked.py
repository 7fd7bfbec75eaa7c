"""Files that git was told to forget, and now ignores. They are still on the disk, and a snapshot keeps them in view."""

from sandkeeper.checkpoints.operation import Operation
from sandkeeper.work.arrival import files_of
from sandkeeper.work.baseline import Mark
from sandkeeper.work.work import WorkHolder


def without_untracked(
    operation: Operation, holder: WorkHolder, foundation: str | None, base: str, tip: str
) -> tuple[str, set[str]]:
    """Take such files out of `tip`, and name those that have been edited.

    One that was forgotten since the foundation is deleted by the work. One that was forgotten earlier is no work.
    """
    resumed_on = (mark.foundation or None for mark in holder.marks if mark.label == Mark.RESUMED)
    heads = {holder.start.head, *(mark.head for mark in holder.marks[:1]), *resumed_on} - {foundation}
    earlier = {path for head in heads for path in _lingering(operation, holder, head, tip)}
    lately = {*holder.seen.untracked, *_lingering(operation, holder, foundation, tip)}
    if not (earlier or lately):
        return tip, set()

    ignored = operation.transaction.ignored_by(tip, sorted(earlier | lately))
    tree_of = operation.commits.tree_of
    known = (base, files_of(operation, holder.start), *map(tree_of, {foundation, holder.head, *heads}))
    edited = ignored.intersection(*(operation.changed_paths(tree, tip) for tree in known))
    tip = operation.merging.with_paths_from(tip, base, ignored)
    return operation.merging.with_paths_from(tip, tree_of(None), ignored & lately), edited


def _lingering(operation: Operation, holder: WorkHolder, earlier: str | None, tip: str) -> set[str]:
    """Find the files of `tip` that an `earlier` commit had, and that neither HEAD nor the index has."""
    if earlier in (None, holder.head):
        return set()
    head = operation.commits.tree_of(holder.head)
    edits = operation.transaction.edits(operation.commits.tree_of(earlier), head)
    deleted = {edit.path for edit in edits if not edit.new}.difference(holder.seen.added)
    return deleted & operation.changed_paths(head, tip) if deleted else set()
