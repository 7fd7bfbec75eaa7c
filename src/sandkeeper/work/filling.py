"""Filling a new sandbox, up to its start. What it is made with is not work, unless that is a rescue."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from sandkeeper.checkpoints.checkpoint import Checkpoint, CheckpointKind, Snapshot
from sandkeeper.checkpoints.operation import Operation
from sandkeeper.checkpoints.rewriter import plan_restore
from sandkeeper.checkpoints.spelling import fitted, ignores_case
from sandkeeper.checkpoints.unit import Operations
from sandkeeper.domain.commands import Commands
from sandkeeper.domain.errors import RefusedError
from sandkeeper.domain.interruption import log
from sandkeeper.domain.parts import part
from sandkeeper.work.baseline import Mark
from sandkeeper.work.holders import add_mark, read_rescue
from sandkeeper.work.measuring import WorkMeasurer
from sandkeeper.work.needs import ChangeFinder, IgnoredFileStore, KindContents
from sandkeeper.work.requests import CreateRequest


@part
class Filler:
    changes: ChangeFinder
    ignored_files: IgnoredFileStore
    kinds: Mapping[str, KindContents]
    operations: Operations
    commands: Commands
    measurer: WorkMeasurer

    def fill(self, request: CreateRequest) -> str:
        """Fill the sandbox, set it up, and publish its start. Gives the record's `staging`."""
        record = request.record
        with self.operations.unit() as unit:
            in_source = unit.begin(request.source)
            request = replace(request, source=in_source.workspace)
            operation = in_source.at(replace(request.source, location=record.location, head=record.base))
            given, brought = self._bring_files(operation, request)

            files = given
            setup = "" if request.bare else request.source.settings.setup
            if setup:
                self.commands.run_setting(record, operation.workspace, "setup", setup, None)
                operation = operation.at(unit.workspaces.refresh(operation.workspace))
                files = operation.including(operation.transaction.snapshot(operation.workspace, given), brought)
            pristine = not setup and not request.staged
            files, staging = self.kinds[record.kind].describe_start(operation.workspace, files, pristine=pristine)
            watched = self.changes.fingerprints(record.path, record.source.root, files.left_out())
            files = replace(files, fingerprints={**files.fingerprints, **watched})

            origin = request.checkpoint
            tip = origin.commit if origin else None
            note = Checkpoint(label="start", kind=CheckpointKind.START, head=operation.workspace.head, tip=tip)
            if record.keeps_branch or (request.options.get("from_") and record.branch and not origin):
                # This tells later whether the branch began with commits of its own.
                aim = self.measurer.target_of(record, request.source) or request.source.head
                note = replace(note, foundation=next(iter(operation.commits.bases(record.base, aim)), ""))
            # The files before the setup let a sync tell what that made.
            operation.publish(operation.commit(files, given if given.tree != files.tree else None, note))
            if origin and origin.kind is CheckpointKind.RESCUE:
                # One that does not say what it started from is only a set of files.
                with suppress(RefusedError):
                    self._resume(operation, in_source, origin, given, files)
            operation.remember()
            return staging

    def _bring_files(self, operation: Operation, request: CreateRequest) -> tuple[Snapshot, list[str]]:
        """Give the files, and the paths that were written over what the kind put there."""
        kind = self.kinds[request.record.kind]
        files = kind.populate(operation, request)
        target = None
        if request.dirty:
            target = operation.at(request.source).look()
        elif request.checkpoint:
            target = operation.at(request.source).saved(request.checkpoint.commit)
        brought = _overlay(operation, files, target) if target else []
        # What the sandbox had edited comes first, so that the source's own copy does not.
        if request.checkpoint:
            self.ignored_files.bring(request.checkpoint.commit, operation.workspace)
        has_ignored_files = not request.bare and kind.bring_ignored_files(request)
        if target or has_ignored_files:
            files = operation.including(operation.transaction.snapshot(operation.workspace, files), brought)
        return files, brought

    def _resume(
        self, operation: Operation, in_source: Operation, rescue: Checkpoint, given: Snapshot, set_up: Snapshot
    ) -> None:
        """Give the sandbox the rescue's baseline, so that the rescued work is its work."""
        merging = operation.merging
        holder = read_rescue(in_source, rescue)
        work = self.measurer.unlanded(in_source, holder, in_source.workspace)
        before_setup = merging.as_committed(given.tree, rescue.head)
        after_setup = merging.as_committed(set_up.tree, rescue.head)
        # A file that the rescue holds beside its work, such as one that git has forgotten, is not work here either.
        beside = {edit.path for edit in operation.transaction.edits(work.tip, before_setup) if not edit.old}
        base = merging.with_paths_from(work.base, before_setup, beside - operation.changed_paths(work.base, work.tip))
        base = merging.merge_preferring_theirs(before_setup, base, after_setup)
        note = holder.mark(Mark.RESUMED, rescue.commit)
        note = replace(note, sandbox=None, foundation=work.foundation or "", unresolved=rescue.unresolved)
        add_mark(operation, note, before=base, after=base)


def _overlay(operation: Operation, files: Snapshot, target: Snapshot) -> list[str]:
    """Make the files match `target`. Gives the paths that it wrote."""
    box = operation.workspace
    transaction = operation.transaction
    for each in target.skipped:
        log.warning("%r was not brought along: %s.", each.path, each.reason)
    # A kind may know its files without reading them, and then nobody has the raw hash of a filtered one.
    # Nor does anybody know how a disk that ignores case has spelled them.
    if files.filters or ignores_case(operation):
        files = transaction.snapshot(box, files)
    edits = fitted(operation, files, plan_restore(transaction, files, target))
    # The temporary files need no note in the record: they are in the sandbox, and would go with it.
    transaction.restrict(box, target.masks)
    transaction.prepare(box, edits, target.filters)
    operation.write(edits)
    return [edit.path for edit in edits if edit.new]
