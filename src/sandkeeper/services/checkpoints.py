"""Taking checkpoints, finding them, and comparing them."""

import heapq
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sandkeeper.domain.changes import Diff
from sandkeeper.domain.checkpoint import (
    REFS,
    RESCUES,
    Checkpoint,
    CheckpointKind,
    Series,
    Snapshot,
    check_label,
    choose,
    is_under,
    space_of,
)
from sandkeeper.domain.errors import CaptureError, NotFoundError, failing_as
from sandkeeper.domain.interruption import check_interruption, shielded
from sandkeeper.domain.ports import Ports, Stage
from sandkeeper.domain.sandbox import SandboxRecord
from sandkeeper.domain.workspace import MAIN, Address, Site
from sandkeeper.services.operations import Operation, Operations, tidying


class CheckpointService:
    def __init__(self, ports: Ports, operations: Operations) -> None:
        self._ports = ports
        self._operations = operations

    def take(self, address: Address, label: str) -> Checkpoint:
        check_label(label)
        with (
            failing_as(CaptureError, "The checkpoint could not be taken."),
            self._operations.locking(address) as site,
            self._operations.begin(site) as operation,
        ):
            last, previous = self.latest(site)
            now = self.capture(operation.stage, operation.site, previous)
            checkpoint = self.commit(
                operation, now, (last and last.after) or previous, CheckpointKind.CHECKPOINT, label, head=site.head
            )
            checkpoint = self.publish(operation, checkpoint, Series(address.space).after(last, operation.id))
            self.remember(operation, site)
            return checkpoint

    def log(self, address: Address) -> list[Checkpoint]:
        with self._operations.using(address) as site:
            found = [each for each in self._own(site) if each.kind is not CheckpointKind.START]
        former = self._ports.repositories.former(address)
        return sorted(found + self.log(former), key=lambda each: each.created, reverse=True) if former else found

    def home_of(self, address: Address, name: str | None) -> Address:
        """A directory that has had `git init` keeps its earlier checkpoints in a private repository."""
        if name is not None and (former := self._ports.repositories.former(address)):
            for each in (address, former):
                with self._operations.using(each) as site:
                    if self.lookup(site, name):
                        return each
        return address

    def capture(self, stage: Stage, site: Site, previous: Snapshot | None, *, limited: bool = True) -> Snapshot:
        """The files now. In a sandbox, one that it started with stays in view even if it is ignored."""
        now = stage.snapshot(site, previous, limit=site.settings.max_capture_size if limited else None)
        if site.address.is_sandbox and now.ignored and (start := self.start_of(site)):
            return self.including(stage, site, now, [edit.path for edit in stage.edits(start.tree, now.tree)])
        return now

    def including(
        self, stage: Stage, site: Site, now: Snapshot, paths: Iterable[str], even_skipped: Iterable[str] = ()
    ) -> Snapshot:
        """The snapshot just taken, with those of `paths` that it ignored, if they exist."""
        ignored, left_out = set(now.ignored), now.left_out()
        hidden = [path for path in paths if is_under(path, ignored)]
        hidden += [path for path in even_skipped if is_under(path, left_out)]
        also = [path for path in hidden if self._ports.disk.exists(site.address.root / path)]
        return stage.snapshot(site, now, also=also) if also else now

    def diff(self, address: Address, old: str | None, new: str | None, stat: bool) -> Diff:
        with self._operations.using(self.home_of(address, old)) as site:
            last, previous = self.latest(site)
            if old is not None:
                before = self.files_of(site, self.find(site, old))
            elif last and last.after and not address.is_sandbox:
                before = self._ports.history.snapshot(site, last.after)
            elif not (default := self.start_of(site) if address.is_sandbox else previous):
                raise NotFoundError("There is no checkpoint to compare with.", "Take one: sandkeeper checkpoint")
            else:
                before = default
            after = None if new is None else self.files_of(site, self.find(site, new))
            with self._operations.begin(site) as operation:
                stage = operation.stage
                after = after or self.capture(stage, operation.site, previous)
                # A file that is there but was left out has not been deleted.
                left_out, edits = after.left_out(), stage.edits(before.tree, after.tree)
                unseen = {edit.path for edit in edits if not edit.new and is_under(edit.path, left_out)}
                roots = [root for root in left_out if any(is_under(path, {root}) for path in unseen)]
                patch = stage.patch(before.tree, after.tree, without=roots, stat=stat)
                return Diff(tuple(edit.change for edit in edits if edit.path not in unseen), patch, after.skipped)

    def find(self, site: Site, name: str) -> Checkpoint:
        """A label names a checkpoint of this workspace; a hash, one of any workspace of the repository."""
        if not (found := self.lookup(site, name)):
            raise NotFoundError(f"There is no checkpoint {name[:80]!r}.", "`sandkeeper log` lists them.")
        return found

    def lookup(self, site: Site, name: str) -> Checkpoint | None:
        history = self._ports.history
        if len(name) >= 40 and (exact := history.list(site, REFS, commit=name)):
            return exact[0]
        own = self._own(site)
        labelled = next((each for each in own if name and each.label == name), None)
        # A prefix as short as a turn's number must not find some other workspace's checkpoint.
        return labelled or choose(name, own if len(name) < 4 else history.list(site, REFS))

    def latest(self, site: Site) -> tuple[Checkpoint | None, Snapshot | None]:
        """The workspace's last checkpoint, or a sandbox's start, and its files."""
        return self._ports.history.newest(site, Series(site.address.space).pattern) or (None, None)

    def start_and_latest(self, site: Site) -> tuple[Snapshot | None, Snapshot | None]:
        last, files = self.latest(site)
        return files if last and last.kind is CheckpointKind.START else self.start_of(site), files

    def series(self, site: Site) -> Sequence[Checkpoint]:
        return self._ports.history.list(site, Series(site.address.space).pattern)

    def start_of(self, site: Site) -> Snapshot | None:
        found = self._ports.history.newest(site, Series(site.address.space).ref(0, "*"))
        return found[1] if found else None

    def files_of(self, site: Site, checkpoint: Checkpoint) -> Snapshot:
        return self._ports.history.snapshot(site, checkpoint.commit)

    def commit(
        self,
        operation: Operation,
        files: Snapshot,
        previous: Snapshot | str | None,
        kind: CheckpointKind,
        label: str,
        /,
        **notes: Any,
    ) -> Checkpoint:
        """A private commit. It holds the previous files but not their commit, so that history can expire."""
        before = operation.stage.commit(replace(previous, facts={})) if isinstance(previous, Snapshot) else previous
        note = Checkpoint("", label, kind, self._ports.clock.now(), skipped=files.skipped, previous=before, **notes)
        return replace(note, commit=operation.stage.commit(files, note))

    def publish(self, operation: Operation, checkpoint: Checkpoint, *refs: str) -> Checkpoint:
        """Objects first, flushed, and only then refs. If that fails, no ref stays."""
        history = self._ports.history
        check_interruption()
        with shielded():
            operation.stage.publish()
            try:
                for ref in refs:
                    history.add(operation.site, ref, checkpoint.commit)
            except BaseException:
                with tidying("withdraw a ref"):
                    history.delete(operation.site, refs)
                raise
        return replace(checkpoint, ref=refs[-1])

    def remember(self, operation: Operation, site: Site) -> None:
        """The checkpoint is published. Without its stat cache, the next one is only slower."""
        with suppress(OSError):
            operation.stage.remember(site)

    def _own(self, site: Site) -> Sequence[Checkpoint]:
        """Newest first. The main checkout also shows the rescues of workspaces that are gone."""
        address, history = site.address, self._ports.history
        rescues = history.list(site, Series("*" if address.space == MAIN else address.space, RESCUES).pattern)
        if any(space_of(each.ref) != address.space for each in rescues):
            others = {record.id for record in self._ports.records.all() if isinstance(record, SandboxRecord)}
            others |= self._ports.repositories.living_spaces(address) - {MAIN}
            rescues = [each for each in rescues if space_of(each.ref) not in others]
        return list(
            heapq.merge(
                self.series(site),
                sorted(rescues, key=lambda each: each.created, reverse=True),
                key=lambda each: each.created,
                reverse=True,
            )
        )
