"""Making a sandbox: all of it, or none."""

import logging
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from sandkeeper.domain.checkpoint import Checkpoint, Snapshot
from sandkeeper.domain.errors import (
    InterruptError,
    NotFoundError,
    RefusedError,
    SandboxCreationError,
    SandkeeperError,
    UsageError,
)
from sandkeeper.domain.interruption import check_interruption
from sandkeeper.domain.ports import Ports
from sandkeeper.domain.sandbox import SandboxKind, SandboxOptions, SandboxRecord, SandboxStatus, check_options
from sandkeeper.domain.settings import parse_duration
from sandkeeper.domain.workspace import Lease, Site, digest
from sandkeeper.services import plans
from sandkeeper.services.checkpoints import CheckpointService
from sandkeeper.services.commands import CommandService
from sandkeeper.services.disposal import DisposalService
from sandkeeper.services.operations import Operation, Operations, tidying
from sandkeeper.services.rewriting import Rewriter
from sandkeeper.services.work import WorkService

log = logging.getLogger("sandkeeper")


@dataclass(frozen=True)
class Blueprint:
    """A request that has been checked. Nothing exists yet."""

    record: SandboxRecord
    source: Site
    checkpoint: Checkpoint | None
    dirty: bool
    named: bool


@dataclass(frozen=True)
class CreationService:
    ports: Ports
    operations: Operations
    checkpoints: CheckpointService
    rewriter: Rewriter
    work: WorkService
    commands: CommandService
    disposal: DisposalService

    def plan(self, directory: Path, options: SandboxOptions, *, held: bool) -> Blueprint:
        check_options(options)
        ports, name, branch, ttl = self.ports, options.get("name"), options.get("branch"), options.get("ttl")
        source = ports.repositories.open(ports.repositories.find(directory))
        revision = options.get("from_")
        base, checkpoint = (source.head, None) if revision is None else self._origin(source, revision)
        if branch and source.address.plain:
            raise UsageError("A plain directory has no branches.", "Leave out --branch, or run `git init` there.")
        if branch:
            ports.worktrees.check_branch(source, branch)
        id = ports.ids.new()
        record = SandboxRecord(
            id=id,
            name=name or id[:8],
            kind=SandboxKind.COPY if options.get("copy") or not base else SandboxKind.WORKTREE,
            path=ports.records.claim_for(id) / (name or id[:8]),
            source=source.address,
            held=held,
            created=ports.clock.now(),
            ttl=source.settings.ttl if ttl is None else parse_duration(ttl, "--ttl"),
            status=SandboxStatus.PENDING,
            base=base,
            branch=branch,
        )
        return Blueprint(record, source, checkpoint, bool(options.get("dirty")), named=bool(name))

    def create(self, blueprint: Blueprint, owner: Lease) -> SandboxRecord:
        record, address = blueprint.record.to(SandboxStatus.CREATING), blueprint.source.address
        try:
            with ExitStack() as stack:
                leases = [owner, *stack.enter_context(self.operations.sharing_store(address))]
                if address.is_sandbox:
                    leases.append(stack.enter_context(self.operations.visiting(address.space)))
                source = blueprint.source.holding(*leases)
                try:
                    self._reserve(record, blueprint.named)
                    return self._build(record, blueprint, source)
                except BaseException:
                    with tidying("remove the half-made sandbox"):
                        if self.ports.records.get(record.id):
                            self.disposal.demolish(record, source)
                    raise
        except (RefusedError, InterruptError):
            raise
        except (OSError, SandkeeperError) as cause:
            hint = cause.hint if isinstance(cause, SandkeeperError) else "Check free space and permissions."
            raise SandboxCreationError("The sandbox could not be made.", hint) from cause

    def _origin(self, source: Site, revision: str) -> tuple[str | None, Checkpoint | None]:
        """The commit to check out, and the checkpoint to restore over it."""
        has_objects = self.ports.disk.exists(source.address.common_dir)
        commit = self.ports.repositories.resolve(source, revision) if has_objects else None
        if checkpoint := self.checkpoints.lookup(source, commit or revision):
            return checkpoint.head, checkpoint
        if not commit or source.address.plain:
            raise NotFoundError(
                f"There is no revision or checkpoint {revision!r}.", "See `git log --all` and `sandkeeper log`."
            )
        return commit, None

    def _reserve(self, record: SandboxRecord, named: bool) -> None:
        ports = self.ports
        with ExitStack() as stack:
            if named:
                lock = f"{digest(record.source.root, record.name)}-name"
                stack.enter_context(self.operations.lease(lock, "That name is being taken."))
                for other in ports.records.all():
                    if isinstance(other, SandboxRecord) and (other.source.root, other.name) == (
                        record.source.root,
                        record.name,
                    ):
                        raise RefusedError(
                            f"There is already a sandbox named {record.name!r}.",
                            f"Choose another name, or run `sandkeeper remove {record.name}`.",
                        )
            ports.records.put(record)
        try:
            ports.disk.claim(record.claim, record.mark)
            ports.disk.make_directory(record.path)
        except FileExistsError:
            # Somebody else's: with no mark and no record, nothing will ever delete it.
            ports.disk.delete(record.claim / record.mark)
            ports.records.delete(record.id)
            raise

    def _build(self, record: SandboxRecord, blueprint: Blueprint, source: Site) -> SandboxRecord:
        ports, checkpoint, setup = self.ports, blueprint.checkpoint, source.settings.setup
        with self.operations.begin(source) as operation:
            source = operation.site.at(source.address)
            site = replace(operation.site, address=record.address, head=record.base)
            operation = replace(operation, site=site)
            if not source.address.plain:
                ports.worktrees.register(source, record)
            self._fill(operation, record, source, checkpoint)
            if record.kind is SandboxKind.WORKTREE and blueprint.dirty:
                self._overlay(operation, operation.stage.snapshot(source, self.checkpoints.latest(source)[1]))
            if checkpoint:
                self._overlay(operation, self.checkpoints.files_of(source, checkpoint))
            if record.kind is SandboxKind.WORKTREE and (included := ports.repositories.included(source)):
                self._copy(record, included)
            if setup:
                self.commands.run_setting(record, site, "setup", setup, None)
                site = ports.repositories.open(record.address).holding(*site.leases)
            untouched = record.kind is SandboxKind.WORKTREE and not setup and not checkpoint
            self.work.note_start(operation, site, pristine_index=untouched)
        check_interruption()
        record = replace(record.to(SandboxStatus.ACTIVE), identity=ports.disk.identity(record.path))
        ports.records.put(record)
        ports.records.touch(record.id, ports.clock.now())
        return record

    def _fill(self, operation: Operation, record: SandboxRecord, source: Site, checkpoint: Checkpoint | None) -> None:
        commit = (checkpoint and checkpoint.staged) or record.base
        if commit and (checkpoint or record.kind is SandboxKind.WORKTREE):
            self.ports.worktrees.check_out(operation.site, commit)
        elif not checkpoint:
            self._copy(record, None)
            self.ports.worktrees.copy_index(source.address, record.address)

    def _copy(self, record: SandboxRecord, only: list[str] | None) -> None:
        for each in self.ports.disk.copy(record.source.root, record.path, only):
            log.warning("%r was not copied: %s.", each.path, each.reason)

    def _overlay(self, operation: Operation, target: Snapshot) -> None:
        for each in target.skipped:
            log.warning("%r was not brought along: %s.", each.path, each.reason)
        edits = plans.restoring(operation.stage, operation.stage.snapshot(operation.site, None), target)
        # The temporary files need no note in the record: they are in the sandbox, and would go with it.
        operation.stage.prepare(operation.site, edits, target.filters)
        self.rewriter.perform(operation, edits)
