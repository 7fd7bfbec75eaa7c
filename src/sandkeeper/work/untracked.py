"""Files that git was told to forget, and now ignores. They are still on the disk, and a snapshot keeps them in view."""

from sandkeeper.checkpoints.operation import Operation
from sandkeeper.work.arrival import files_of
from sandkeeper.work.work import WorkHolder


def without_untracked(operation: Operation, holder: WorkHolder, foundation: str | None, tip: str) -> str:
    """Such a file is deleted by the work, if it was forgotten since the foundation."""
    forgotten = {*holder.seen.untracked, *_lingering(operation, holder, foundation, tip)}
    return operation.merging.with_paths_from(tip, operation.commits.tree_of(None), _ignored(operation, tip, forgotten))


def untracked_earlier(
    operation: Operation, holder: WorkHolder, foundation: str | None, base: str, tip: str
) -> tuple[str, set[str]]:
    """One that was forgotten before that is no work at all. Also name those that have been edited."""
    heads = {holder.start.head, *(mark.head for mark in holder.marks[:1])} - {foundation}
    paths = _ignored(operation, tip, {path for head in heads for path in _lingering(operation, holder, head, tip)})
    if not paths:
        return tip, set()
    edited = (
        paths & operation.changed_paths(base, tip) & operation.changed_paths(files_of(operation, holder.start), tip)
    )
    return operation.merging.with_paths_from(tip, base, paths), edited


def _lingering(operation: Operation, holder: WorkHolder, earlier: str | None, tip: str) -> set[str]:
    """Find the files of `tip` that an `earlier` commit had, and that neither HEAD nor the index has."""
    if earlier in (None, holder.head):
        return set()
    head = operation.commits.tree_of(holder.head)
    edits = operation.transaction.edits(operation.commits.tree_of(earlier), head)
    deleted = {edit.path for edit in edits if not edit.new}.difference(holder.seen.added)
    return deleted & operation.changed_paths(head, tip) if deleted else set()


def _ignored(operation: Operation, tip: str, paths: set[str]) -> set[str]:
    return operation.transaction.ignored_by(tip, sorted(paths)) if paths else set()
