"""Which of a sandbox's marks have reached the source's commits.

The user may amend, rebase or squash what landed, or commit what was applied. So a mark is known by its change.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import islice

from sandkeeper.checkpoints.checkpoint import Checkpoint
from sandkeeper.checkpoints.merging import trusts_modes
from sandkeeper.checkpoints.operation import Operation
from sandkeeper.work.baseline import Anchor, Mark, Presence, anchor_of, choose_anchor
from sandkeeper.work.work import WorkHolder

_MOST_TRIES = 5
_MOST_STEPS = 20


@dataclass(frozen=True)
class Arrived:
    """`marks` have arrived whole. Of others only some paths have: `parts` has the trees before and after each of those.

    `reverted` are the lands that the user has taken back, whole or in part, with `git revert`.
    """

    marks: list[Checkpoint] = field(default_factory=list)
    parts: list[tuple[str, str]] = field(default_factory=list)
    reverted: list[Checkpoint] = field(default_factory=list)


def find_arrived(operation: Operation, holder: WorkHolder, head: str | None, elsewhere: Collection[str]) -> Arrived:
    """Look under the source's `head`. The commits that are `elsewhere` are on some other branch, which counts too."""
    arrived = Arrived()
    doubtful: list[Checkpoint] = []
    sure = False
    for mark in holder.marks:
        if mark.tip and operation.commits.is_ancestor(mark.tip, head):
            standing = _left_by_revert(operation, mark, head)
            (arrived.marks if standing is None else arrived.reverted).append(mark)
            arrived.parts[:0] = [standing] if standing and not sure else []
            sure = sure or standing is None
        elif mark.tip in elsewhere:
            arrived.marks.append(mark)
            sure = True
        elif mark.label in (Mark.SYNCED, Mark.RESUMED):
            sure = True
        elif not sure and mark.operation not in holder.undone:
            doubtful.append(mark)
    older = [mark for mark in holder.marks if mark not in doubtful]
    anchor = choose_anchor(holder.start, older, holder.undone, arrived.marks.__contains__)
    # Each is measured from the last that arrived, so that none can arrive without those that it builds on.
    follows_on = True
    for mark in reversed(doubtful):
        then = anchor_of(mark, holder.start)
        if head in (None, then.foundation):
            follows_on = False
            continue
        before = baseline_on(operation, anchor, then.foundation)
        after = as_committed(operation, mark.commit, mark.head)
        commit = find_change(operation, before, after, head, then.foundation)
        if not commit and follows_on:
            commit = _find_amended(operation, mark, before, after, head, then.foundation)
        follows_on = bool(commit) and not reverted_paths(operation, before, after, commit, head)
        if follows_on:
            anchor = then
            arrived.marks.append(mark)
            arrived.parts.clear()
            continue
        if commit:
            arrived.reverted.insert(0, mark)
        if present := presence(operation, before, after, operation.commits.tree_of(head)).present:
            arrived.parts.append((before, operation.merging.with_paths_from(before, after, present)))
    return arrived


def find_merged(
    operation: Operation, tip: str | None, foundation: str | None, settled: Sequence[str | None], head: str | None
) -> str | None:
    """Find the newest of the agent's commits that the source's `head` has, with all before it, squashed or rebased."""
    commits = operation.commits
    if not (tip and foundation and head) or foundation in (tip, head) or tip in settled:
        return None
    touched = commits.paths_touched(head, foundation)
    before = commits.tree_of(foundation)
    own = [each.id for each in reversed(commits.between(tip, foundation, *settled))] if touched else []
    changes = (
        (each, operation.changed_paths(before, commits.tree_of(each))) for each in dict.fromkeys(own and [tip, *own])
    )
    for candidate in islice((each for each, paths in changes if paths and paths <= touched), _MOST_TRIES):
        after = commits.tree_of(candidate)
        commit = commits.is_ancestor(foundation, candidate) and find_change(operation, before, after, head, foundation)
        if not commit or reverted_paths(operation, before, after, commit, head):
            continue
        earlier = [each.id for each in commits.between(candidate, foundation)][-_MOST_STEPS:]
        steps = [each for each in earlier if each != candidate and commits.is_ancestor(foundation, each)]
        if any(_has_each_step(operation, before, steps, after, each) for each in dict.fromkeys([commit, head])):
            return candidate
    return None


def below_dropped_lands(
    operation: Operation, marks: Sequence[Checkpoint], foundation: str | None, head: str | None
) -> str | None:
    """After a sync, a sandbox stands on what it has landed. If the source's `head` has lost that, it is work again."""
    for mark in marks:
        if mark.commits and mark.tip == foundation and _was_dropped(operation, mark, head):
            foundation = mark.commits[0]
    return foundation


def _was_dropped(operation: Operation, mark: Checkpoint, head: str | None) -> bool:
    if operation.commits.is_ancestor(mark.tip, head):
        return False
    onto = mark.commits[0]
    before, after, now = map(operation.commits.tree_of, (onto, mark.tip, head))
    found = presence(operation, before, after, now)
    if not found.absent or found.present or found.unclear:
        return False
    # The land may only have been rewritten, and its files since renamed or deleted.
    copy = find_change(operation, before, after, head, onto)
    copy = copy or _find_amended(operation, mark, before, after, head, onto)
    return not copy or bool(reverted_paths(operation, before, after, copy, head))


def with_landed_modes(operation: Operation, holder: WorkHolder, base: str, tip: str, head: str | None) -> str:
    """Without `core.fileMode`, a mark lacks a mode that was only staged. The source's `head` tells if it has landed."""
    if trusts_modes(holder.workspace) or not any(mark.label == Mark.LANDED for mark in holder.marks):
        return base
    edits = operation.transaction.edits
    modes = {edit.path for edit in edits(base, tip) if edit.old and edit.new and edit.old.blob == edit.new.blob}
    for edit in edits(operation.commits.tree_of(head), tip) if modes else ():
        if not (edit.old and edit.new and edit.old.mode == edit.new.mode):
            modes.discard(edit.path)
    return operation.merging.with_paths_from(base, tip, modes)


def _has_each_step(operation: Operation, before: str, steps: Sequence[str], after: str, commit: str) -> bool:
    """A later commit may take back part of what was merged. What is left is all there, but that commit is not."""
    tree_of = operation.commits.tree_of
    changed = operation.changed_paths(before, after)
    found = (presence(operation, tree_of(step), after, tree_of(commit)) for step in steps)
    return not any(each.absent or set(each.unclear) - changed for each in found)


def find_change(operation: Operation, before: str, after: str, head: str | None, since: str | None) -> str | None:
    """Find a commit that has the whole change, though a later one may have changed the same lines again."""
    paths = operation.changed_paths(before, after)
    for commit in operation.commits.touching(head, since, paths) if paths else ():
        if paths == presence(operation, before, after, operation.commits.tree_of(commit)).present:
            return commit
    return None


def presence(operation: Operation, before: str, after: str, tree: str) -> Presence:
    """Sort the paths of a change by whether `tree` still has it."""
    merged, conflicts = operation.merging.attempt(before, tree, after)
    differing = {edit.path: edit for edit in operation.transaction.edits(tree, after)}
    unclear = {path for path in conflicts if path in differing and differing[path].old}
    lacking = operation.changed_paths(tree, merged).union(conflicts)
    paths = operation.changed_paths(before, after)
    # If the tree has renamed a file, what the file lacks shows under another name.
    renamed = {path for path in paths if path in differing and not differing[path].old} if lacking - paths else set()
    absent = (lacking | renamed) - unclear
    return Presence(paths - absent - unclear, paths & absent, paths & unclear)


def as_committed(operation: Operation, checkpoint: str | None, head: str | None) -> str:
    return operation.merging.as_committed(operation.commits.tree_of(checkpoint), head)


def files_of(operation: Operation, anchor: Anchor) -> str:
    return as_committed(operation, anchor.files, anchor.basis or anchor.head)


def baseline_on(operation: Operation, anchor: Anchor, foundation: str | None) -> str:
    """Give the anchor's files, moved from its own foundation to another."""
    tree = files_of(operation, anchor)
    if anchor.foundation == foundation:
        return tree
    tree_of = operation.commits.tree_of
    return operation.merging.merge_preferring_theirs(tree_of(anchor.foundation), tree, tree_of(foundation))


def _find_amended(
    operation: Operation, mark: Checkpoint, before: str, after: str, head: str | None, since: str | None
) -> str | None:
    """Find the last of a land's commits by its author, date and subject, if all of them are there."""
    if not mark.tip:
        return None
    there = {(each.author, each.subject): each for each in operation.commits.between(head, None, since)}
    twins = [
        there.get((each.author, each.subject))
        for each in operation.commits.between(mark.tip, None, since, *mark.commits)
    ]
    last = twins[-1] if twins and all(twins) else None
    return last.id if last and presence(operation, before, after, last.tree).remains else None


def _left_by_revert(operation: Operation, mark: Checkpoint, head: str | None) -> tuple[str, str] | None:
    """Give the trees before and after the part of a land that still stands. None if none of it was reverted."""
    # A sandbox may have landed many times, so a land's trees are worked out only if need be.
    if not operation.commits.paths_reverted(head, mark.tip):
        return None
    before, after = (as_committed(operation, each, mark.head) for each in (mark.previous, mark.commit))
    paths = reverted_paths(operation, before, after, mark.tip, head)
    return (before, operation.merging.with_paths_from(after, before, paths)) if paths else None


def reverted_paths(operation: Operation, before: str, after: str, commit: str | None, head: str | None) -> set[str]:
    """Find the paths of a change that a `git revert` since `commit` has taken it out of."""
    touched = operation.commits.paths_reverted(head, commit)
    return touched and touched.intersection(presence(operation, before, after, operation.commits.tree_of(head)).absent)
