"""Taking checkpoints, and comparing them."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from sandkeeper.checkpoints.checkpoint import Checkpoint, SkipReason, Snapshot, TurnNote, check_label, is_under
from sandkeeper.checkpoints.edits import seen_by
from sandkeeper.checkpoints.left_out import LeftOutFiles
from sandkeeper.checkpoints.needs import Trees
from sandkeeper.checkpoints.operation import Operation
from sandkeeper.checkpoints.turns import AFTER_TURN, BEFORE_TURN, is_within_turn, start_of
from sandkeeper.checkpoints.unit import Operations, UnitOfWork
from sandkeeper.domain.errors import CaptureError, NotFoundError, failing_as, some
from sandkeeper.domain.interruption import log
from sandkeeper.domain.parts import part
from sandkeeper.domain.workspace import OpenWorkspace, WorkspaceLocation

if TYPE_CHECKING:
    from sandkeeper.checkpoints.changes import Diff
    from sandkeeper.checkpoints.conversations import Conversation

# Under SHA-1 and SHA-256.
_EMPTY_TREES = (
    "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
)


@part
class CheckpointHistory:
    left_out: LeftOutFiles
    operations: Operations

    def take(self, location: WorkspaceLocation, label: str, turn: TurnNote | None = None) -> Checkpoint:
        """If a host tells of one edge of a `turn` twice, there is one checkpoint."""
        check_label(label)
        with failing_as(CaptureError, "The checkpoint could not be taken."), self.operations.unit() as unit:
            workspace = unit.open(location, exclusive=True)
            operation = unit.begin(workspace)
            workspace.check_has_files()
            last, previous = unit.refs.latest(workspace)
            if turn:
                turn = replace(turn, prompt=start_of(turn.prompt) if workspace.settings.record_prompts else "")
            is_unique = turn and turn.id and not turn.continued
            told = _last_told(unit, workspace, last, turn) if turn and is_unique and label == AFTER_TURN else last
            repeated = told if turn and told and (told.label, told.turn) == (label, turn) else None
            if repeated and is_unique:
                return repeated
            now = operation.capture(previous)
            in_turn = is_within_turn(last, label)
            now, left_out = self.left_out.observe(
                operation, now, (last, previous), in_turn=in_turn, for_turn=bool(turn)
            )
            if repeated and now == previous and not (left_out.edits or left_out.unsaved):
                return repeated
            if last and previous:
                _warn_of_exposure(operation, last, previous, now)
            if turn and label == BEFORE_TURN:
                goes_on = last and last.turn and last.turn.conversation == turn.conversation
                _warn_of_gaps(operation, now, is_new_conversation=not goes_on)
            note = Checkpoint(
                label=label, head=workspace.head, sandbox=location.sandbox_name, turn=turn, left_out=left_out
            )
            checkpoint = operation.commit(now, (last and last.after) or previous, note)
            checkpoint = operation.publish(checkpoint, last)
            operation.remember()
            return checkpoint

    def conversation(self, location: WorkspaceLocation, id: str) -> Conversation:
        # Most checkpoints do without this module.
        from sandkeeper.checkpoints.conversations import oldest_first, read_conversations

        with self.operations.unit() as unit:
            return read_conversations(oldest_first(unit.refs.log(unit.open(location))))[id]

    def diff(
        self, location: WorkspaceLocation, old: str | None, new: str | None, stat: bool, paths: Collection[str]
    ) -> Diff:
        with self.operations.unit() as unit:
            workspace = unit.open(location, having=old)
            last, previous = unit.refs.latest(workspace)
            before = _turns_start(unit, workspace, last, previous) if old is None else unit.find(workspace, old)[1]
            after = None if new is None else unit.find(workspace, new)[1]
            operation = unit.begin(workspace)
            return compare(operation.transaction, before, after or operation.capture(previous), stat, paths)


def compare(trees: Trees, before: Snapshot, after: Snapshot, stat: bool, paths: Collection[str] = ()) -> Diff:
    from sandkeeper.checkpoints.changes import Diff

    edits = trees.edits(before.tree, after.tree)
    shown = [edit for edit in seen_by(after, edits) if not paths or is_under(edit.path, paths)]
    unseen = [edit.path for edit in set(edits) - set(shown)]
    patch = trees.patch(before.tree, after.tree, without=unseen, stat=stat)
    return Diff(tuple(edit.change for edit in shown), patch, after.skipped)


def _last_told(
    unit: UnitOfWork, workspace: OpenWorkspace, last: Checkpoint | None, turn: TurnNote
) -> Checkpoint | None:
    """Find the newest edge of the same conversation. It is usually the `last` checkpoint, which spares the log."""

    def is_its_own(entry: Checkpoint | None) -> bool:
        return bool(entry and entry.turn and entry.turn.conversation == turn.conversation)

    return last if is_its_own(last) else next(filter(is_its_own, unit.refs.log(workspace)), None)


def _turns_start(
    unit: UnitOfWork, workspace: OpenWorkspace, last: Checkpoint | None, snapshot: Snapshot | None
) -> Snapshot:
    if workspace.location.is_sandbox:
        _, snapshot = unit.refs.start(workspace)
    elif last and last.after:
        snapshot = unit.refs.files(workspace, last.after)
    if not snapshot:
        raise NotFoundError("There is no checkpoint to compare with.", "Take one: sandkeeper checkpoint")
    return snapshot


def _warn_of_exposure(operation: Operation, last: Checkpoint, previous: Snapshot, now: Snapshot) -> None:
    """A file that had private copies may be a secret."""
    was_left_out, left_out = previous.left_out(), now.left_out()
    private = (path for path, _ in last.left_out.copies if is_under(path, was_left_out))
    if exposed := [path for path in private if not is_under(path, left_out) and operation.exists(path)]:
        log.warning("Git no longer ignores %s, so checkpoints now save that in git.", some(exposed, 3))


def _warn_of_gaps(operation: Operation, snapshot: Snapshot, is_new_conversation: bool) -> None:
    """Say what a turn may change beyond undoing: once for a conversation, or each time if little is saved."""
    location = operation.workspace.location
    root = str(location.root)
    nested = [each.path for each in snapshot.skipped if each.reason == SkipReason.NESTED]
    skipped = [each for each in snapshot.skipped if each.reason != SkipReason.SUBMODULE]
    if nested and (location.plain or is_new_conversation):
        advice = "Changes there cannot be undone. Start the agent in the repository itself."
        log.warning("%s in %r is not saved, being a repository of its own. %s", some(nested, 3), root, advice)
    elif snapshot.tree in _EMPTY_TREES and snapshot.left_out():
        log.warning("No file in %r is saved: each is ignored or skipped. Changes to them cannot be undone.", root)
    elif is_new_conversation and skipped:
        log.warning("Changes to %s cannot be undone: %s.", some((each.path for each in skipped), 3), skipped[0].reason)
