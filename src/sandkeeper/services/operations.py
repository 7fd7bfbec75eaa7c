"""The frame round every operation: lease first, then a record, and only then anything else."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace

from sandkeeper.domain.checkpoint import REFS
from sandkeeper.domain.errors import NotFoundError, RefusedError, SandkeeperError, explain
from sandkeeper.domain.interruption import shielded
from sandkeeper.domain.ports import Ports, Stage
from sandkeeper.domain.records import OperationRecord
from sandkeeper.domain.sandbox import SandboxRecord, SandboxStatus
from sandkeeper.domain.workspace import Address, Lease, Site, digest

log = logging.getLogger("sandkeeper")

# A scan's probe, or another thread's fork, can hold a lease for an instant. This outlasts them.
GRACE = 0.5
_PATIENCE = 600.0


@contextmanager
def tidying(what: str) -> Iterator[None]:
    """Cleanup is never interrupted, and never hides the result or the error of the work before it."""
    try:
        with shielded():
            yield
    except (OSError, SandkeeperError) as error:
        log.warning("Could not %s; `sandkeeper purge` will try again. %s", what, explain(error))


@dataclass(frozen=True)
class Operation:
    record: OperationRecord
    site: Site
    stage: Stage

    @property
    def id(self) -> str:
        return self.record.id


class Operations:
    def __init__(self, ports: Ports) -> None:
        self._ports = ports

    @contextmanager
    def lease(self, name: str, busy: str, *, shared: bool = False, wait: float = _PATIENCE) -> Iterator[Lease]:
        """Hold a lease, or refuse with `busy`."""
        if not (lease := self._ports.leases.take(name, shared=shared, wait=wait)):
            raise RefusedError(busy, "Try again when that has ended.")
        try:
            yield lease
        finally:
            try:
                with tidying("remove a lock file"):
                    self._ports.leases.release(lease)
            finally:
                lease.close()

    @contextmanager
    def visiting(self, id: str) -> Iterator[Lease]:
        """Keep a sandbox from being removed, and count this as use."""
        self._check_active(id)
        with self.lease(f"{id}-users", "The sandbox is being removed.", shared=True) as lease:
            self._check_active(id)
            self._ports.records.touch(id, self._ports.clock.now())
            yield lease

    @contextmanager
    def using(self, address: Address) -> Iterator[Site]:
        """Open a workspace, and keep it and its repository from being reclaimed."""
        with ExitStack() as stack:
            leases = [stack.enter_context(self.visiting(address.space))] if address.is_sandbox else []
            if not self._ports.disk.exists(address.root):
                raise NotFoundError(f"There is no directory {str(address.root)!r}.", "It was moved or deleted.")
            leases += stack.enter_context(self.sharing_store(address))
            yield self._ports.repositories.open(address).holding(*leases)

    @contextmanager
    def sharing_store(self, address: Address) -> Iterator[list[Lease]]:
        if not address.plain:
            yield []
            return
        try:
            with self._store_lease(address, shared=True, wait=_PATIENCE) as lease:
                yield [lease]
        except BaseException:
            with tidying("remove an empty store"):
                self.drop_store_if_unused(address)
            raise

    @contextmanager
    def locking(self, address: Address) -> Iterator[Site]:
        """Open a workspace, as the only one who captures or rewrites it."""
        busy = "Another sandkeeper is working on these files."
        # The lock comes first, so that HEAD is read after any wait.
        with self.lease(f"{address.key}-files", busy) as lease, self.using(address) as site:
            yield site.holding(lease)

    @contextmanager
    def recorded(self, address: Address) -> Iterator[tuple[OperationRecord, Lease]]:
        ports = self._ports
        record = OperationRecord(ports.ids.new(), address, ports.clock.now())
        with self.lease(record.id, "That id is in use.") as lease:
            clean = False
            try:
                ports.records.put(record)
                yield record, lease
                clean = True
            finally:
                with tidying("remove temporary files"):
                    latest = ports.records.get(record.id)
                    self.clear(latest if isinstance(latest, OperationRecord) else record, clean=clean)

    @contextmanager
    def begin(self, site: Site) -> Iterator[Operation]:
        with self.recorded(site.address) as (record, lease):
            site = site.holding(lease)
            self._ports.registry.enrol(site.address, record.id)
            stage = self._ports.stages.open(site, record.id)
            try:
                yield Operation(record, site, stage)
            finally:
                stage.close()

    def announce(self, operation: Operation, directories: tuple[str, ...]) -> None:
        """Note where temporary files are about to be made."""
        self._ports.records.put(replace(operation.record, directories=directories))

    def clear(self, record: OperationRecord, *, clean: bool = False) -> None:
        """Remove all that an operation may have left, its record last. `clean` says that no git was cut short."""
        ports = self._ports
        ports.stages.clear(record)
        ports.registry.clear(record.id)
        if not clean:
            ports.history.clear(record.address, record.id)
        ports.records.delete(record.id)

    def clear_abandoned(self, id: str) -> None:
        with self.lease(id, "It is in progress.", wait=GRACE):
            if isinstance(record := self._ports.records.get(id), OperationRecord):
                self.clear(record)

    def drop_store_if_unused(self, address: Address, *, tidy: bool = False) -> bool:
        """Delete a private repository with no ref, or `tidy` one that has some. False if it is in use."""
        ports, address = self._ports, address.repository()
        if not address.plain or not ports.disk.exists(address.common_dir):
            return True
        with ExitStack() as stack:
            try:
                lease = stack.enter_context(self._store_lease(address, shared=False, wait=0))
            except RefusedError:
                return False
            site = ports.repositories.open(address).holding(lease)
            if ports.history.refs(site, REFS):
                if tidy:
                    ports.registry.tidy(site)
            elif ports.disk.exists(address.common_dir):
                with self.recorded(address) as (record, _):
                    ports.stages.drop_cache(address.key)
                    ports.registry.forget(address, record.id)
        return True

    def _store_lease(self, address: Address, *, shared: bool, wait: float) -> AbstractContextManager[Lease]:
        busy = "This directory's checkpoints are being compacted."
        return self.lease(f"{digest(address.common_dir)}-store", busy, shared=shared, wait=wait)

    def _check_active(self, id: str) -> None:
        record = self._ports.records.get(id)
        if not isinstance(record, SandboxRecord) or record.status is not SandboxStatus.ACTIVE:
            raise NotFoundError("That sandbox is gone, or is not ready.", "See `sandkeeper list`.")
