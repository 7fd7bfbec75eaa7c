"""Landing work as commits. This alone moves a user's branch forward.

Everything is worked out, committed and checked in private. Then the files change as in an apply, then the index, and
last the branch. So after a kill the work is at worst uncommitted in the source, and landing again commits it once.
"""

import math
from dataclasses import replace

from sandkeeper.checkpoints.changes import Edit
from sandkeeper.checkpoints.checkpoint import Checkpoint, Snapshot
from sandkeeper.checkpoints.heads import HeadMove, move_head, staged_after
from sandkeeper.checkpoints.merging import Commit
from sandkeeper.checkpoints.rewriter import RewritePlan, Rewriter
from sandkeeper.checkpoints.spelling import spelled_like
from sandkeeper.checkpoints.unit import Operations, UnitOfWork
from sandkeeper.domain.errors import ConflictError, RefusedError, SandkeeperError, UsageError, some
from sandkeeper.domain.interruption import check_interruption, log, shielded
from sandkeeper.domain.parts import part
from sandkeeper.domain.sandbox import SandboxRecord
from sandkeeper.domain.workspace import digest
from sandkeeper.work.baseline import Mark
from sandkeeper.work.checks import LandChecks
from sandkeeper.work.measuring import WorkMeasurer
from sandkeeper.work.needs import Heads
from sandkeeper.work.pending import PendingMerge
from sandkeeper.work.reading import WorkReader
from sandkeeper.work.replaying import draft_land, find_onto
from sandkeeper.work.requests import LandRequest
from sandkeeper.work.results import Landing
from sandkeeper.work.work import RescueLocation, Work, WorkHolder

_STAGED = "Commit or unstage that first, or land on a new branch with --branch."


@part
class Lander:
    heads: Heads
    operations: Operations
    checks: LandChecks
    measurer: WorkMeasurer
    reader: WorkReader
    rewriter: Rewriter

    def land(self, origin: SandboxRecord | RescueLocation, request: LandRequest) -> Landing:
        if origin.source.plain:
            raise UsageError("A plain directory has no branch to land on.", "Use `apply`.")
        with self.operations.unit() as unit:
            # Lands queue, so that each is checked on top of the last. The files are locked only at the end.
            unit.lock(f"{origin.source.key}-land", "Another land is under way.", wait=math.inf)
            operation, holder = self.reader.open(unit, origin, exclusive=False)
            work = self.measurer.unlanded(operation, holder, operation.workspace)
            self.reader.check_ready(operation, holder, work)
            merge = PendingMerge(operation, holder, work)
            if request.branch:
                branch = self.heads.spelling(operation.workspace, request.branch)
                return self._on_other_branch(merge, request, branch)
            return self._on_own_branch(unit, merge, request)

    def _on_other_branch(self, merge: PendingMerge, request: LandRequest, branch: str) -> Landing:
        """Make the branch, or add to one that an earlier land of this work made."""
        operation = merge.operation
        source = operation.workspace
        holder = merge.holder
        key = _key(holder, branch)
        tip = self.heads.tip_of(source, branch)
        # A run that was killed may have got as far as moving the branch.
        if done := next((mark for mark in holder.marks if tip and (mark.operation, mark.tip) == (key, tip)), None):
            onto = next(iter(done.commits), source.head)
            return _landing(merge, branch, onto, operation.commits.between(tip, None, onto))
        if tip and any(mark.branch == branch or mark.tip == tip for mark in holder.marks):
            if place := self.heads.checked_out_at(source, branch):
                raise RefusedError(f"The branch {branch!r} is checked out at {place}.", "Switch away from it there.")
            operation = operation.at(replace(source, head=tip))
            merge = PendingMerge(operation, holder, self.measurer.unlanded(operation, holder, operation.workspace))
        else:
            self.heads.check_new_branch(source, branch)
        onto = find_onto(operation, holder, merge.work, operation.workspace)
        drafts = draft_land(merge, onto, request)
        made = self._commit(merge, drafts, request, onto, branch) if drafts else []
        if made and not request.dry_run:
            check_interruption()
            with shielded():
                merge.mark(replace(_mark(holder, key, onto, made), branch=branch))
                self.heads.move(source, operation.record.id, branch, tip, made[-1].id, _why(holder))
        return _landing(merge, branch, onto, made)

    def _on_own_branch(self, unit: UnitOfWork, merge: PendingMerge, request: LandRequest) -> Landing:
        operation = merge.operation
        source = operation.workspace
        holder = merge.holder
        branch = self.heads.branch(source)
        if not branch:
            raise RefusedError("The source is on no branch.", "Switch to one, or land on a new one with --branch.")
        self.checks.check_branch(holder, branch, request)
        onto = find_onto(operation, holder, merge.work, source)
        unapplied = self.measurer.unapplied(operation, holder, source)
        try:
            drafts = draft_land(merge, onto, request)
        except ConflictError as error:
            self._explain(merge, unapplied, error)
            raise
        if not drafts:
            undo = None if request.dry_run else self._finish_killed(unit, merge)
            return replace(_landing(merge, branch, onto, []), undo=undo)
        # What would refuse at the end does so before any hook or check has run.
        self.rewriter.run(operation, self._plan(merge, unapplied, drafts[-1].tree), dry_run=True)
        staged_after(operation, self.heads, source.head, drafts[-1].tree, _STAGED)
        made = self._commit(merge, drafts, request, onto, branch)
        result = _landing(merge, branch, onto, made)
        if request.dry_run:
            return result

        now = unit.open(source.location, exclusive=True)
        self.reader.check_calm(now)
        if (now.head, self.heads.branch(now)) != (source.head, branch):
            raise RefusedError("The source's HEAD moved meanwhile.", "Nothing was changed. Land it again.")
        operation = merge.operation = operation.holding(*now.leases)
        self.heads.wait_for_git(operation.workspace, branch)
        tip = made[-1]
        index = staged_after(operation, self.heads, source.head, tip.tree, _STAGED)
        move = HeadMove(branch, source.head, tip.id, index, onto)
        plan = replace(self._plan(merge, unapplied, tip.tree), move=move)
        done = self.rewriter.run(operation, plan, dry_run=False)
        try:
            with shielded():
                merge.mark(_mark(holder, plan.key, onto, made))
                move_head(operation, self.heads, move, _why(holder))
        except (OSError, SandkeeperError) as error:
            raise SandkeeperError("The work is in your files, but may not be committed.", "Land it again.") from error
        return replace(result, undo=done.undo)

    def _commit(
        self, merge: PendingMerge, drafts: list[Commit], request: LandRequest, onto: str | None, branch: str
    ) -> list[Commit]:
        made = self.checks.commit(merge.operation, merge.holder, drafts, request, onto=onto, branch=branch)
        merge.note_unstaged(onto, drafts[-1].tree, made[-1].tree)
        return made

    def _plan(self, merge: PendingMerge, unapplied: Work, final: str) -> RewritePlan:
        """The files change as in a fast-forward, but those that an apply has changed already go on from there."""
        operation = merge.operation
        source = operation.workspace
        merging = operation.merging
        head = operation.commits.tree_of(source.head)
        with_applied = merging.merge_preferring_theirs(merge.work.base, head, unapplied.base)

        def edits_for(now: Snapshot) -> list[Edit]:
            clean = merge.cleaned(now, with_applied)
            base, theirs = spelled_like(operation, clean, with_applied, final)
            try:
                merged = operation.transaction.merge(base, clean, theirs)
            except ConflictError as error:
                raise ConflictError(error.conflicts, merge.holder.way_to_resolve) from None
            edits = [edit for edit in merging.as_files(now.tree, clean, merged) if not edit.is_submodule]
            absent = self.heads.left_out_by_sparse(source, operation.record.id, [edit.path for edit in edits])
            return [edit for edit in edits if edit.path not in absent]

        return RewritePlan(_key(merge.holder), f"before landing {merge.holder.name}", edits_for, merge.holder.files)

    def _finish_killed(self, unit: UnitOfWork, merge: PendingMerge) -> str | None:
        """Give the undo of a land that was killed at its very end. Otherwise nothing is written."""
        operation = merge.operation
        source = operation.workspace
        killed = [undo for undo in operation.refs.unfinished(source) if undo.operation == _key(merge.holder)]
        if not killed:
            return None
        unit.finishing.append((source, killed))
        return killed[0].commit

    def _explain(self, merge: PendingMerge, unapplied: Work, error: ConflictError) -> None:
        """A conflict with the commits may only be for want of what the user has not committed."""
        operation = merge.operation
        uncommitted_at_start = operation.changed_paths(
            operation.commits.tree_of(merge.work.foundation), merge.work.base
        )
        if paths := sorted(uncommitted_at_start.intersection(error.conflicts)):
            # This raises a conflict of its own, if the work does not fit the files either.
            PendingMerge(operation, merge.holder, unapplied).edits_for(operation.look())
            raise RefusedError(
                f"The work builds on changes to {some(paths)} that are not committed in the source.",
                "Nothing was changed. Commit those first, or use `apply`.",
            ) from None


def _key(holder: WorkHolder, *more: str) -> str:
    return digest("land", holder.id, holder.files.tree, *more)


def _why(holder: WorkHolder) -> str:
    return f"sandkeeper: land {holder.name}"


def _mark(holder: WorkHolder, key: str, onto: str | None, made: list[Commit]) -> Checkpoint:
    return replace(holder.mark(Mark.LANDED, key), tip=made[-1].id, commits=(onto,) if onto else ())


def _landing(merge: PendingMerge, branch: str, onto: str | None, made: list[Commit]) -> Landing:
    operation = merge.operation
    head = operation.workspace.head
    edits = operation.transaction.edits(operation.commits.tree_of(head), made[-1].tree) if made else []
    if made and onto != head:
        log.warning("%s also gains the published commits that the agent fetched, up to %.12s.", branch, onto)
    return Landing(
        undo=None,
        changes=tuple(edit.change for edit in edits),
        skipped=merge.skipped,
        branch=branch,
        onto=onto,
        commits=tuple(each.id for each in made),
        subjects=tuple(each.subject for each in made),
    )
