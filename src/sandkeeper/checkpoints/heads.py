"""Moving a checkout's HEAD with its index, as a land and a sync do, and moving it back for their undo."""

import shlex
from dataclasses import dataclass

from sandkeeper.checkpoints.checkpoint import Checkpoint
from sandkeeper.checkpoints.merging import Merged
from sandkeeper.checkpoints.needs import HeadMover
from sandkeeper.checkpoints.operation import Operation
from sandkeeper.domain.errors import RefusedError, some
from sandkeeper.domain.workspace import OpenWorkspace


@dataclass(frozen=True)
class HeadMove:
    """`branch`, or a detached HEAD, goes from `old` to `new`. `index` has the index's tree before and after.

    The commits that the operation made stand `onto` a commit. Any between `old` and that are other people's.
    """

    branch: str | None
    old: str | None
    new: str
    index: tuple[str, str]
    onto: str | None = None


def staged_after(operation: Operation, heads: HeadMover, old: str | None, tree: str, hint: str) -> tuple[str, str]:
    """Give the index's tree, and the tree that keeps the same changes staged once HEAD has `tree` in place of `old`."""
    index = operation.commits.tree_of(operation.transaction.index_commit(operation.workspace))
    merged, conflicts = operation.merging.attempt(operation.commits.tree_of(old), index, tree)
    if blocked := sorted({*conflicts, *heads.unmerged(operation.workspace)}):
        raise RefusedError(
            f"What you staged in {some(blocked)} conflicts with this change.", f"Nothing was changed. {hint}"
        )
    return index, merged


def move_head(operation: Operation, heads: HeadMover, move: HeadMove, why: str) -> None:
    """The index goes first, so that after a kill the change is at worst staged."""
    workspace = operation.workspace
    id = operation.record.id
    heads.move_index(workspace, id, *move.index, operation.transaction.edits(*move.index))
    if move.old != move.new:
        heads.move(workspace, id, move.branch, move.old, move.new, why)


def plan_way_back(operation: Operation, heads: HeadMover, undo: Checkpoint) -> HeadMove | None:
    """Plan to take back the move of HEAD that came with `undo`, or refuse. None if there is only its files to undo."""
    workspace = operation.workspace
    commits = operation.commits
    if not undo.tip:
        return None
    on_its_branch = heads.branch(workspace) == undo.branch
    moved = workspace.head != undo.head and _is_at(operation, undo, workspace.head)
    if not on_its_branch and (moved or (undo.branch and _is_at(operation, undo, heads.tip_of(workspace, undo.branch)))):
        hint = f"Go back to it first: {_git(workspace)} switch {shlex.quote(undo.branch or '--detach')}"
        raise RefusedError(
            f"That operation moved {undo.branch or 'a detached HEAD'}, which is not checked out now.", hint
        )
    if not undo.head:
        hint = f"To take the branch's commits away, and keep their files: {_git(workspace)} update-ref -d HEAD"
        raise RefusedError("That operation made the branch's first commit, so there is no earlier commit.", hint)
    if not moved and workspace.head != undo.head:
        _check_gone(operation, undo)
        return None
    drops_commits = moved and not commits.is_ancestor(undo.tip, undo.head)
    if drops_commits and undo.branch:
        tip = str(workspace.head)
        oldest = next((each.id for each in commits.between(tip, None, undo.head, undo.foundation)), tip)
        if heads.is_pushed(workspace, oldest, undo.branch):
            message = f"A commit that the operation put on {undo.branch} has been pushed."
            raise RefusedError(message, _way_to_revert(operation, undo, tip))
    index = staged_after(operation, heads, undo.tip, commits.tree_of(undo.head), "Commit or unstage that first.")
    return HeadMove(undo.branch, workspace.head, undo.head, index)


def _is_at(operation: Operation, undo: Checkpoint, head: str | None) -> bool:
    """A land that was killed and finished has made the same commits again, with later dates."""
    commits = operation.commits
    if head == undo.tip or commits.tree_of(head) != commits.tree_of(undo.tip):
        return head == undo.tip
    now, then = ([each.tree for each in commits.between(tip, None, undo.head)] for tip in (head, undo.tip))
    return bool(now) and now == then and commits.is_ancestor(undo.head, head)


def _check_gone(operation: Operation, undo: Checkpoint) -> None:
    """Refuse, unless the user has already taken the commits back in some other way."""
    workspace = operation.workspace
    now, before, after = map(operation.commits.tree_of, (workspace.head, undo.head, undo.tip))
    if operation.merging.attempt(after, now, before) != Merged(now):
        what = undo.branch or "HEAD"
        raise RefusedError(f"{what} has moved on since that operation.", _way_to_revert(operation, undo, str(undo.tip)))


def _way_to_revert(operation: Operation, undo: Checkpoint, tip: str) -> str:
    git = _git(operation.workspace)
    if not operation.commits.is_ancestor(undo.head, tip):
        return (
            f"Nothing was changed. To go back, dropping all the later commits too: {git} reset --keep {undo.head:.12}"
        )
    onto = undo.foundation or undo.head
    own = operation.commits.between(tip, None, onto)
    # Git stops at an empty commit.
    filled = [each.id[:12] for each in reversed(own) if each.tree != operation.commits.tree_of(each.parent)]
    named = " ".join(filled) if 0 < len(filled) < len(own) else f"{onto if own else undo.head:.12}..{tip:.12}"
    return f"Nothing was changed. Take it back with new commits: {git} revert --no-edit {named}"


def _git(workspace: OpenWorkspace) -> str:
    return f"git -C {shlex.quote(str(workspace.location.root))}"
