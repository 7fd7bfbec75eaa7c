"""Commits that the user has cherry-picked from a sandbox. As in a rebase, they are not work any more."""

from sandkeeper.checkpoints.operation import Operation
from sandkeeper.work.arrival import presence, reverted_paths
from sandkeeper.work.baseline import Anchor, Mark
from sandkeeper.work.work import WorkHolder


def with_picked(
    operation: Operation, holder: WorkHolder, anchor: Anchor, base: str, foundation: str | None, head: str | None
) -> str:
    """Add to the baseline each of the agent's commits that has a copy under the source's `head`.

    A copy has the same author, date and subject, and the whole change.
    """
    commits = operation.commits
    if head == foundation or not (own := commits.between(holder.head, None, foundation, anchor.head)):
        return base
    copies = {(each.author, each.subject): each for each in commits.between(head, None, foundation)}
    for commit in own:
        if not (copy := copies.get((commit.author, commit.subject))):
            continue
        before = commits.tree_of(commit.parent)
        paths = operation.changed_paths(before, commit.tree)
        if paths != presence(operation, before, commit.tree, copy.tree).present:
            continue
        del copies[commit.author, commit.subject]
        if not paths & _carried(operation, holder) and not reverted_paths(
            operation, before, commit.tree, copy.id, head
        ):
            merged, conflicts = operation.merging.attempt(before, base, commit.tree)
            base = base if conflicts else merged
    return base


def _carried(operation: Operation, holder: WorkHolder) -> set[str]:
    """For the paths that an apply or a land has carried, the marks know better what has arrived."""
    marks = (mark for mark in holder.marks if mark.label != Mark.SYNCED and mark.previous)
    return {path for mark in marks for path in operation.changed_paths(str(mark.previous), mark.commit)}
