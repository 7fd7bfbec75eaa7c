"""The commit to which a sync moves a sandbox's HEAD: its own commits rebased, or a merge."""

import shlex
from collections.abc import Collection

from sandkeeper.checkpoints.operation import Operation
from sandkeeper.domain.errors import RefusedError
from sandkeeper.domain.workspace import OpenWorkspace
from sandkeeper.work.replaying import replay
from sandkeeper.work.work import Work, WorkHolder


def rebase(
    operation: Operation, holder: WorkHolder, source: OpenWorkspace, onto: str | None, work: Work, unapplied: str
) -> str | None:
    """Make the sandbox's commits again on `onto`. `unapplied` is the baseline of what the source's files lack."""
    if not onto or work.foundation == onto:
        return holder.head
    applied = operation.changed_paths(work.base, work.tip) - operation.changed_paths(unapplied, work.tip)

    def resolve(before: str, agents: str, conflicts: Collection[str]) -> str:
        """Where the source has had the edit, and gone on from it, it keeps its own."""
        return operation.merging.with_paths_from(agents, before, applied.intersection(conflicts))

    head = onto
    for draft in replay(operation, holder, work, source, onto, resolve).drafts:
        head = operation.commits.make(draft, head, signed_as=operation.workspace)
    return head


def merge_commit(
    operation: Operation, holder: WorkHolder, source: OpenWorkspace, onto: str | None, work: Work, name: str | None
) -> str | None:
    """Merge `onto` into HEAD. As in a rebase, a conflict is committed with the agent's side, and marked in the file."""
    commits = operation.commits
    if not onto or commits.is_ancestor(onto, holder.head):
        return holder.head
    if not holder.head or commits.is_ancestor(holder.head, onto):
        return onto
    sides = [commits.tree_of(each) for each in (work.foundation, onto, holder.head)]
    tree, conflicts = operation.merging.attempt(sides[0], sides[1], sides[2], source)
    if conflicts:
        tree = operation.merging.merge_preferring_theirs(*sides)
    message = f"Merge {name or onto[:12]}\n"
    return commits.make_merge(tree, message, holder.head, onto, operation.workspace)


def check_keeps_commits(
    operation: Operation, holder: WorkHolder, work: Work, onto: str | None, name: str | None
) -> None:
    """The commits of `--from` are not work, so without a target a sync would take them off the sandbox's branch."""
    commits = operation.commits
    start, _ = operation.refs.start(holder.workspace)
    if not start or start.foundation in (None, start.head) or (holder.record and holder.record.target):
        return
    if commits.is_ancestor(start.head, onto) or not commits.is_ancestor(start.head, work.foundation):
        return
    raise RefusedError(
        f"The sandbox's branch began with commits that {name or 'the source'} lacks, and a sync would drop them.",
        f"Nothing was changed. To keep them: sandkeeper sync {holder.name} --target {shlex.quote(name or 'BRANCH')}",
    )
