"""Work is what the agent did: the one definition for `diff`, `status`, `apply`, `sync`, `land` and the rescue.

The agent's commits are the truth about what it committed, and its own `git status` about the rest.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from sandkeeper.checkpoints.changes import SYMLINK, Edit
from sandkeeper.checkpoints.checkpoint import Checkpoint, Skipped, SkipReason, Snapshot, is_under
from sandkeeper.checkpoints.operation import Operation
from sandkeeper.domain.errors import NotFoundError
from sandkeeper.domain.needs import Disk
from sandkeeper.domain.parts import part
from sandkeeper.domain.sandbox import SandboxRecord
from sandkeeper.domain.workspace import OpenWorkspace, to_text
from sandkeeper.work.arrival import (
    Arrived,
    as_committed,
    baseline_on,
    below_dropped_lands,
    files_of,
    find_arrived,
    find_merged,
    presence,
    with_landed_modes,
)
from sandkeeper.work.baseline import Anchor, Mark, choose_anchor, undone, was_rewritten
from sandkeeper.work.merged import are_superseded, is_merged
from sandkeeper.work.needs import Heads, KindContents
from sandkeeper.work.origins import short_name
from sandkeeper.work.picked import with_picked
from sandkeeper.work.untracked import without_untracked
from sandkeeper.work.work import Fetched, Work, WorkHolder


@part
class WorkMeasurer:
    disk: Disk
    heads: Heads
    kinds: Mapping[str, KindContents]

    def aim(self, holder: WorkHolder, source: OpenWorkspace) -> OpenWorkspace:
        """Give the source, with the sandbox's target in place of its HEAD if it has one."""
        if not (holder.record and holder.record.target):
            return source
        commit = self.target_of(holder.record, holder.workspace)
        if not commit:
            hint = f"Fetch it, or choose another: sandkeeper sync {holder.name} --target BRANCH"
            raise NotFoundError(f"The target {short_name(holder.record.target)!r} is gone.", hint)
        return replace(source, head=commit)

    def target_of(self, record: SandboxRecord | None, workspace: OpenWorkspace) -> str | None:
        """Give the commit that the sandbox's target is at now."""
        return self.heads.commit_of(workspace, record.target) if record and record.target else None

    def is_merged(self, operation: Operation, holder: WorkHolder, work: Work, aim: OpenWorkspace) -> bool:
        """Whether the sandbox had work, and has none left."""
        if not holder.record or holder.workspace.location.plain:
            return False
        kind = self.kinds[holder.record.kind]
        if not is_merged(operation, holder, work, aim.head, partial(kind.made, holder.record, holder.workspace)):
            return False
        _, start = operation.refs.start(holder.workspace)
        staged, lone = kind.work_in_git(operation.at(holder.workspace), holder.record, start)
        return not staged and are_superseded(operation, holder, work, aim.head, lone)

    def unlanded(
        self, operation: Operation, holder: WorkHolder, source: OpenWorkspace, elsewhere: Collection[str] = ()
    ) -> Work:
        """Find the work that the source's commits lack, and the commits that are on branches `elsewhere`."""
        return self._work(operation, holder, source, find_arrived(operation, holder, source.head, elsewhere))

    def unapplied(
        self, operation: Operation, holder: WorkHolder, source: OpenWorkspace, now: Snapshot | None = None
    ) -> Work:
        """Find the work that the source's files lack. They are read if need be, unless given as they are `now`."""
        arrived = find_arrived(operation, holder, source.head, ())
        taken_back = undone(operation.refs.log(source)) if holder.marks else set()

        @cache
        def files() -> str:
            snapshot = now or operation.at(source).look()
            return operation.merging.as_committed(snapshot.tree, source.head)

        def is_in_the_files(mark: Checkpoint) -> bool:
            if mark.operation in taken_back:
                return False
            if mark in arrived.marks:
                return True
            # The user may have taken it back in some other way, as with `git checkout .`.
            before = as_committed(operation, mark.previous, mark.head)
            after = as_committed(operation, mark.commit, mark.head)
            found = presence(operation, before, after, files())
            if mark.label == Mark.LANDED:
                return bool(found.present) and not (found.absent or found.unclear)
            return found.remains

        newest = next((mark for mark in holder.marks if is_in_the_files(mark) or mark.label == Mark.SYNCED), None)
        if newest and newest.label != Mark.SYNCED and newest not in arrived.marks:
            arrived = replace(arrived, parts=[])
        return self._work(operation, holder, source, replace(arrived, marks=[newest] if newest else []))

    def _work(self, operation: Operation, holder: WorkHolder, source: OpenWorkspace, arrived: Arrived) -> Work:
        merging = operation.merging
        anchor = choose_anchor(holder.start, holder.marks, holder.undone, arrived.marks.__contains__)
        settled = tuple(mark.head for mark in arrived.marks if mark.label in (Mark.APPLIED, Mark.LANDED))
        target = self.target_of(holder.record, holder.workspace)
        fetched = self._fetched(operation, holder, source, target)
        upstreams = [_upstream(operation, holder, source.head, arrived), target, *fetched.under]
        if target:
            # All that the branch has over its target is work, whoever made it.
            origin, foundation = anchor.foundation, _join(operation, operation.commits.bases(holder.head, *upstreams))
        else:
            origin, foundation = self._follow(operation, holder, anchor, upstreams)
            lands = [mark for mark in holder.marks if mark.label == Mark.LANDED and mark not in arrived.marks]
            foundation = below_dropped_lands(operation, lands, foundation, source.head)
        if merged := find_merged(operation, holder.head, foundation, settled, source.head):
            foundation = merged
            settled += (merged,)
        if anchor.head in settled and origin != foundation:
            origin = _past_own_commits(operation, anchor, origin, foundation)
        base = baseline_on(operation, anchor._replace(foundation=origin), foundation)
        base = with_picked(operation, holder, anchor, base, foundation, source.head)
        for before, after in arrived.parts:
            base = merging.merge_preferring_theirs(before, base, after)
        base, recased = _as_the_index_spells(operation, holder, foundation, base)
        base = self._without_put_away(operation, holder, foundation, base)
        tip, skipped = self._tip(operation, holder, source, foundation, base)
        base = with_landed_modes(operation, holder, base, tip, source.head)
        unmoved = anchor == holder.start and base == files_of(operation, anchor)
        return Work(base, tip, foundation, unmoved, settled, (*skipped, *recased), fetched)

    def _fetched(self, operation: Operation, holder: WorkHolder, source: OpenWorkspace, target: str | None) -> Fetched:
        if not holder.record:
            return Fetched()
        floors = [commit for commit in (target or holder.start.foundation, source.head) if commit]
        found = self.kinds[holder.record.kind].fetched(holder.record, holder.workspace, floors)
        if not target:
            return found
        forks = operation.commits.bases(holder.head, target)
        lacking = tuple(fork for fork in forks if not operation.commits.is_ancestor(fork, source.head))
        return Fetched(under=lacking, among=(*found.under, *found.among))

    def _tip(
        self, operation: Operation, holder: WorkHolder, source: OpenWorkspace, foundation: str | None, base: str
    ) -> tuple[str, tuple[Skipped, ...]]:
        """Give the tree that the work leads to, and name what is on the disk but is left out of it."""
        merging = operation.merging
        tree_of = operation.commits.tree_of
        tip = holder.seen.tree
        uncaptured = [each.path for each in holder.files.skipped if each.reason != SkipReason.SUBMODULE]
        if unseen := [*uncaptured, *holder.seen.hidden, *holder.seen.shadowed]:
            committed = merging.merge_preferring_theirs(tree_of(foundation), base, tree_of(holder.head))
            tip = merging.with_paths_from(tip, committed, unseen)
        hidden = operation.changed_paths(holder.seen.tree, tip).intersection(holder.seen.hidden)
        links = self._borrowed(operation, holder, source.location.root, operation.transaction.edits(base, tip))
        tip = merging.with_paths_from(tip, base, links)
        tip, edited = without_untracked(operation, holder, foundation, base, tip)
        hidden |= edited
        reasons = {SkipReason.BORROWED: links, SkipReason.HIDDEN: sorted(hidden), SkipReason.BEHIND: holder.seen.behind}
        return tip, tuple(Skipped(path, reason.value) for reason, paths in reasons.items() for path in paths)

    def _without_put_away(self, operation: Operation, holder: WorkHolder, foundation: str | None, base: str) -> str:
        """Drop from the baseline any --dirty file that the agent has stashed, or that went with a commit it took back.

        Otherwise that would look like a deletion, and `apply` would delete the user's own uncommitted work.
        """
        ground = operation.commits.tree_of(foundation)
        if not foundation or base == ground:
            return base
        touched = operation.changed_paths(ground, base) & operation.changed_paths(base, holder.seen.tree)
        if not touched:
            return base
        put_away = touched & operation.commits.stashed()
        resets = self.heads.resets(holder.workspace) if holder.record else []
        left = {path for move in resets for path in operation.changed_paths(*move)}
        left |= operation.commits.paths_reverted(holder.head, foundation)
        if left:
            # What the agent itself wrote, and applied or landed, is its own to take back.
            own = (mark for mark in holder.marks if mark.label != Mark.SYNCED and mark.previous)
            left.difference_update(*(operation.changed_paths(str(mark.previous), mark.commit) for mark in own))
            put_away |= touched & left
        if not put_away:
            return base
        put_away.difference_update(presence(operation, ground, base, holder.seen.tree).present)
        if resolved := put_away.intersection(holder.unresolved):
            # A sync has shown the agent these lines in a conflict. It may replace them, but not merely lack them.
            answer = operation.merging.merge_preferring_theirs(ground, base, holder.seen.tree)
            put_away -= resolved - operation.changed_paths(answer, holder.seen.tree)
        return operation.merging.with_paths_from(base, ground, put_away)

    def _follow(
        self, operation: Operation, holder: WorkHolder, anchor: Anchor, upstreams: Sequence[str | None]
    ) -> tuple[str | None, str | None]:
        """Find the commit from which the anchor's files are to be moved, and the foundation to move them to."""
        commits = operation.commits
        head = holder.head
        if head == anchor.head == anchor.foundation:
            return head, head
        if self._took_along(operation, holder, anchor):
            tips = commits.newest([anchor.foundation, *commits.bases(head, *upstreams)])
            return anchor.foundation, _join(operation, tips)
        return anchor.head, _join(operation, commits.bases(head, anchor.head, *upstreams))

    def _took_along(self, operation: Operation, holder: WorkHolder, anchor: Anchor) -> bool:
        """Whether the agent built on, amended or rebased the anchor's HEAD, and did not just leave it for another."""
        commits = operation.commits
        if not anchor.head or anchor.head == holder.head:
            return True
        forks = commits.bases(holder.head, anchor.head)
        if forks in ([], [anchor.head]):
            return True
        told = was_rewritten(self.heads.moves_since(holder.workspace, anchor.head)) if holder.record else None
        if told is not None:
            return told
        return presence(operation, commits.tree_of(forks[0]), commits.tree_of(anchor.head), holder.seen.tree).remains

    def _borrowed(self, operation: Operation, holder: WorkHolder, source: Path, edits: Sequence[Edit]) -> list[str]:
        """Find the new links that lead into the source, where they would lead to themselves."""
        links = {edit.path: edit.new.blob for edit in edits if edit.new and edit.new.mode == SYMLINK}
        targets = map(to_text, operation.merging.contents([*links.values()]))
        root = holder.workspace.location.root
        found = []
        for path, target in zip(links, targets, strict=True):
            if not (target.startswith("/") or holder.record):
                continue
            real = self.disk.resolve((root / path).parent, target)
            stays_inside = holder.record and real.is_relative_to(root)
            if not stays_inside and (real.is_relative_to(source) or Path(target).is_relative_to(source)):
                found.append(path)
        return found


def as_bytes(operation: Operation, holder: WorkHolder, tip: str) -> str:
    """Give a tree of the work with the files' own bytes, where git would convert them."""
    cleaned = operation.merging.as_committed(holder.files.tree, holder.head)
    return operation.merging.with_paths_from(holder.files.tree, tip, operation.changed_paths(cleaned, tip))


def _as_the_index_spells(
    operation: Operation, holder: WorkHolder, foundation: str | None, base: str
) -> tuple[str, list[Skipped]]:
    """A spelling that the sandbox was given is not work. Also name the agent's own renames that git does not see."""
    seen = holder.seen
    if not seen.respelled:
        return base, []
    given = operation.changed_paths(operation.commits.tree_of(foundation), base).intersection(seen.respelled)
    own = [part for part in seen.recased if not any(is_under(path, {part}) for path in given)]
    base = operation.merging.renamed(base, {path: seen.respelled[path] for path in given})
    return base, [Skipped(part, SkipReason.RECASED.value) for part in own]


def _past_own_commits(operation: Operation, anchor: Anchor, origin: str | None, foundation: str | None) -> str | None:
    """Some or all of the anchor's commits may have landed as they are. Its files have those already."""
    commits = operation.commits
    if commits.is_ancestor(anchor.head, foundation):
        return anchor.head
    return next((fork for fork in commits.bases(anchor.head, foundation) if commits.is_ancestor(origin, fork)), origin)


def _upstream(operation: Operation, holder: WorkHolder, head: str | None, arrived: Arrived) -> str | None:
    """Commits that landed as they are stay under the source's HEAD when they are reverted, but are work again."""
    commits = operation.commits
    for mark in arrived.reverted:
        if mark.commits and all(commits.is_ancestor(fork, mark.tip) for fork in commits.bases(holder.head, head)):
            head = mark.commits[0]
    return head


def _join(operation: Operation, tips: Sequence[str]) -> str | None:
    """Give one commit that stands for several, as git does when a merge has several bases."""
    commits = operation.commits
    joined = next(iter(tips), None)
    for other in tips[1:]:
        fork = _join(operation, commits.bases(joined, other))
        tree = operation.merging.merge_preferring_theirs(*map(commits.tree_of, (fork, joined, other)))
        joined = commits.temporary_commit(tree, joined, other)
    return joined
