"""Listing turns, showing one, and taking one back."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from sandkeeper.checkpoints.changes import Diff, Edit, Turn, Undone
from sandkeeper.checkpoints.checkpoint import Skipped, SkipReason, Snapshot
from sandkeeper.checkpoints.choosing import choose_step, nothing_to_undo
from sandkeeper.checkpoints.edits import chosen_paths
from sandkeeper.checkpoints.heads import move_head, plan_way_back
from sandkeeper.checkpoints.history import compare
from sandkeeper.checkpoints.left_out import LeftOutFiles
from sandkeeper.checkpoints.needs import HeadMover
from sandkeeper.checkpoints.private import reversal_of
from sandkeeper.checkpoints.rewriter import RewritePlan, Rewriter
from sandkeeper.checkpoints.spelling import in_any_spelling
from sandkeeper.checkpoints.staged import warn_of_git
from sandkeeper.checkpoints.steps import Span, Step
from sandkeeper.checkpoints.timeline import Timeline
from sandkeeper.checkpoints.unit import Operations
from sandkeeper.domain.errors import ConflictError
from sandkeeper.domain.interruption import log, shielded
from sandkeeper.domain.parts import part
from sandkeeper.domain.workspace import WorkspaceLocation, digest


@part
class Undoing:
    heads: HeadMover
    left_out: LeftOutFiles
    operations: Operations
    rewriter: Rewriter

    def turns(self, location: WorkspaceLocation) -> list[Turn]:
        with self.operations.unit() as unit:
            workspace = unit.open(location)
            if not (entries := unit.refs.log(workspace)):
                return []
            timeline = Timeline(unit.begin(workspace), self.left_out, entries)
            timeline.read_ahead()
            return [timeline.describe(step) for step in timeline.steps]

    def show(self, location: WorkspaceLocation, name: str, stat: bool) -> Diff:
        with self.operations.unit() as unit:
            workspace = unit.open(location, having=name)
            checkpoint, _ = unit.find(workspace, name)
            operation = unit.begin(workspace)
            timeline = Timeline(operation, self.left_out)
            step = timeline.step_of(checkpoint)
            if not step.has_start:
                log.warning("Its start is missing, so this is all that changed since the checkpoint before.")
            end = timeline.files(step.spans[-1].new)
            before = end.tree if step.spans[0].old else operation.commits.tree_of(None)
            for span in reversed(step.spans):
                if span.old:
                    before = operation.merging.merge_preferring_theirs(*_reversal(timeline, span, (), before))
            diff = compare(operation.transaction, Snapshot(before), Snapshot(end.tree), stat)
            private = reversal_of(edit for span in step.spans for edit in timeline.edits(span))
            unshown = _skipped((edit.path for edit in private), SkipReason.PRIVATE)
            unshown += _skipped(timeline.unsaved(step), SkipReason.UNSAVED)
            return replace(diff, skipped=tuple({each.path: each for each in (*unshown, *end.skipped)}.values()))

    def undo(self, location: WorkspaceLocation, name: str | None, paths: Sequence[str] | None, dry_run: bool) -> Undone:
        chosen = chosen_paths(location.root, paths or ())
        with self.operations.unit() as unit:
            workspace = unit.open(location, exclusive=True, having=name)
            if name is None and not unit.refs.log(workspace):
                raise nothing_to_undo(chosen)
            named = None if name is None else unit.find(workspace, name)[0]
            operation = unit.begin(workspace)
            chosen = in_any_spelling(operation, chosen)
            timeline = Timeline(operation, self.left_out)
            step, spans = choose_step(timeline, named, chosen, paths_given=paths is not None)
            turn = timeline.describe(step)
            unsaved = _skipped(timeline.unsaved(step, chosen), SkipReason.UNSAVED)
            move = plan_way_back(operation, self.heads, step.entries[0]) if step.moved_head and not chosen else None
            _warn(step, turn, None if move else workspace.head)
            if move and not dry_run:
                self.heads.wait_for_git(workspace, move.branch)
            plan = replace(_plan(timeline, step, spans, chosen), move=move)
            result = self.rewriter.run(operation, plan, dry_run=dry_run)
            if move and not dry_run:
                with shielded():
                    move_head(operation, self.heads, move, f"sandkeeper: undo {step.id:.12}")
            if result.changes and not (step.moved_head or workspace.location.plain):
                changed = {change.path for change in result.changes}
                in_progress = unit.workspaces.operation_in_progress(workspace)
                warn_of_git(operation, self.heads, step, plan, changed, in_progress)
        skipped = (*unsaved, *result.skipped)
        is_undone = not skipped and (turn.undone or (bool(spans or step.moved_head) and not (dry_run or chosen)))
        return Undone(result.undo, result.changes, skipped, turn=replace(turn, undone=is_undone))


def _reversal(timeline: Timeline, span: Span, paths: Collection[str], tree: str) -> tuple[str, str, str]:
    """Give the base and the two sides of the merge that takes a span's edits out of `tree`."""
    after = timeline.files(span.new).tree
    edited = [edit.path for edit in timeline.saved_edits(span, paths)]
    return (
        after,
        tree,
        timeline.operation.merging.with_paths_from(after, timeline.files(span.old).tree, edited),
    )


def _plan(timeline: Timeline, step: Step, spans: Sequence[Span], paths: Collection[str]) -> RewritePlan:
    transaction = timeline.operation.transaction

    def edits_for(now: Snapshot) -> list[Edit]:
        tree = now.tree
        if step.moved_head:
            # A submodule that came with the move of HEAD goes with it too, and may be in the place of a folder.
            after = timeline.files(step.spans[0].new).tree
            added = [edit.path for edit in transaction.edits(after, tree) if edit.is_submodule and not edit.old]
            tree = timeline.operation.merging.with_paths_from(tree, after, added)
        try:
            for span in reversed(spans):
                tree = transaction.merge(*_reversal(timeline, span, paths, tree))
        except ConflictError as error:
            advice = f"Undo what came later first, or see what it did: sandkeeper show {step.name}"
            raise ConflictError(error.conflicts, advice) from None
        return [edit for edit in transaction.edits(now.tree, tree) if not edit.is_submodule]

    origins = [timeline.files(span.old) for span in spans] or [Snapshot("")]
    origin = replace(origins[0], filters={blob: each.filters[blob] for each in origins for blob in each.filters})
    edits = [edit for span in spans for edit in timeline.edits(span, paths)]
    involved = {edit.path for edit in edits if not edit.is_private}
    return RewritePlan(
        key=digest("undo", step.id, *sorted(paths)),
        label=f"before undoing {step.name}",
        edits_for=edits_for,
        origin=origin,
        involves=involved,
        undoes=step.id,
        paths=tuple(sorted(paths)),
        goes_back_to=spans[0].old if spans and step.kind != "undo" else None,
        private=reversal_of(edit for edit in edits if edit.path not in involved),
    )


def _warn(step: Step, turn: Turn, head: str | None) -> None:
    if step.had_background:
        log.warning("That turn had work in the background, so any edits of yours in that time count as its own.")
    elif not turn.ended:
        log.warning("That turn did not report its end, so any edits of yours just after it count as its own.")
    if step.entries[-1].turn and step.entries[-1].turn.left:
        log.warning("That turn went on in another checkout. What it did there stays, until you undo it there.")
    if step.entries[0].head not in (None, head) and head:
        log.warning("HEAD has moved since %.12s began. Commits stay; only the files go back.", turn.commit)


def _skipped(paths: Iterable[str], reason: SkipReason) -> tuple[Skipped, ...]:
    return tuple(Skipped(path, reason.value) for path in paths)
