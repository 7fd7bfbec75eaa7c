"""Commits first: the agent's commits are made again as `git rebase` would, and what is uncommitted comes last.

Each commit is played on the baseline, and that change on the source. So what the sandbox was given is in no commit.
"""

import shlex
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from sandkeeper.checkpoints.checkpoint import SkipReason
from sandkeeper.checkpoints.merging import Commit
from sandkeeper.checkpoints.operation import Operation
from sandkeeper.domain.errors import RefusedError
from sandkeeper.domain.workspace import OpenWorkspace
from sandkeeper.work.pending import PendingMerge
from sandkeeper.work.requests import LandRequest
from sandkeeper.work.work import Work, WorkHolder


@dataclass(frozen=True)
class Replayed:
    """`reached` is the sandbox's own tree after the last commit. Some commit had a conflict in each of `conflicts`."""

    drafts: list[Commit]
    tree: str
    reached: str
    conflicts: set[str]


def find_onto(operation: Operation, holder: WorkHolder, work: Work, source: OpenWorkspace) -> str | None:
    """Choose the commit that the work is to stand on. Published commits are never copied: HEAD moves over them."""
    git = f"git -C {shlex.quote(str(source.location.root))}"
    if work.fetched.among:
        raise RefusedError(
            f"The work is mixed with somebody else's published commit {work.fetched.among[0]:.12}.",
            f"Nothing was changed. Merge the commits as they are: {git} merge --no-edit {holder.head:.12}",
        )
    if not work.fetched.under:
        return source.head
    if work.foundation in work.fetched.under and operation.commits.is_ancestor(source.head, work.foundation):
        return work.foundation
    theirs = " ".join(commit[:12] for commit in work.fetched.under)
    raise RefusedError(
        "The work builds on published commits that the agent fetched, and that the source's branch lacks.",
        f"Nothing was changed. Bring those in first: {git} merge --no-edit {theirs}",
    )


def replay(
    operation: Operation,
    holder: WorkHolder,
    work: Work,
    source: OpenWorkspace,
    onto: str | None,
    resolve: Callable[[str, str, Collection[str]], str],
) -> Replayed:
    """Draft the commits on `onto`. One that has nothing left to change is dropped.

    At a conflict, `resolve` is given the tree before the commit, the tree with the agent's side, and the paths.
    """
    merging = operation.merging
    tree_of = operation.commits.tree_of
    tree = tree_of(onto)
    reached = work.base
    drafts = []
    conflicts: set[str] = set()
    for commit in operation.commits.between(holder.head, work.foundation, *work.settled):
        before = reached
        reached = _play(operation, holder, work, commit, before)
        merged, paths = merging.attempt(before, tree, reached, source)
        if paths:
            conflicts.update(paths)
            merged = resolve(tree, merging.merge_preferring_theirs(before, tree, reached), paths)
        if merged != tree or commit.tree == tree_of(commit.parent):
            tree = merged
            drafts.append(replace(commit, tree=tree))
    return Replayed(drafts, tree, reached, conflicts)


def draft_land(merge: PendingMerge, onto: str | None, request: LandRequest) -> list[Commit]:
    """Draft the commits of a land, or raise `ConflictError`.

    Where a rebase would stop, the work still lands if it merges as a whole: the agent has resolved that conflict.
    """
    operation = merge.operation
    source = operation.workspace
    holder = merge.holder
    work = merge.work
    start = operation.commits.tree_of(onto)

    def as_in_the_whole(_: str, tree: str, paths: Collection[str]) -> str:
        return operation.merging.with_paths_from(tree, merge.onto(start), paths)

    replayed = replay(operation, holder, work, source, onto, as_in_the_whole)
    final, conflicts = operation.merging.attempt(replayed.reached, replayed.tree, work.tip, source)
    if conflicts or replayed.conflicts:
        final = merge.onto(start)
    merge.note_dropped(start, final)
    if final == start and (request.squash or replayed.conflicts):
        return []

    drafts = replayed.drafts
    message = request.message or f"Work from the sandbox {holder.name}"
    if request.squash:
        message = request.message or "\n".join(draft.message for draft in drafts) or message
        return [Commit(final, message.strip() + "\n")]
    if final == replayed.tree:
        return drafts
    uncommitted = operation.changed_paths(operation.commits.tree_of(holder.head), holder.seen.tree)
    if not uncommitted & operation.changed_paths(replayed.reached, work.tip):
        # The agent did the rest in a merge or an amend. Git's status is clean, so it gets no commit of its own.
        if drafts:
            *earlier, last = drafts
            is_emptied = final == (earlier[-1].tree if earlier else start)
            return earlier if is_emptied else [*earlier, replace(last, tree=final)]
        if joining := operation.commits.last_merge(holder.head, work.foundation, *work.settled):
            return [Commit(final, joining.message, joining.author)]
    return [*drafts, Commit(final, message.strip() + "\n")]


def _play(operation: Operation, holder: WorkHolder, work: Work, commit: Commit, tree: str) -> str:
    merging = operation.merging
    commits = operation.commits
    parent = commits.tree_of(commit.parent)
    played, conflicts = merging.attempt(parent, tree, commit.tree)
    if conflicts:
        played = merging.merge_preferring_theirs(parent, tree, commit.tree)
        if commits.is_ancestor(work.foundation, holder.head) and not commits.is_ancestor(work.foundation, commit.id):
            # The agent met this conflict itself, when it merged the foundation.
            played = merging.with_paths_from(played, commits.tree_of(holder.head), conflicts)
    links = [each.path for each in work.skipped if each.reason == SkipReason.BORROWED]
    return merging.with_paths_from(played, work.base, links)
