"""Leftovers in the repositories that we know: expired and broken refs, private repositories, spares, caches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sandkeeper.domain.checkpoint import REFS
from sandkeeper.domain.errors import InterruptError, RefusedError, SandkeeperError, UnsupportedError, explain
from sandkeeper.domain.leftovers import Finding, Item
from sandkeeper.domain.ports import Ports
from sandkeeper.domain.retention import expired
from sandkeeper.domain.sandbox import SandboxRecord, Spare
from sandkeeper.domain.settings import Settings, format_duration
from sandkeeper.domain.workspace import Address, Site
from sandkeeper.services.operations import Operations


@dataclass(frozen=True)
class ExpiryService:
    ports: Ports
    operations: Operations

    def survey(self) -> Iterator[Item]:
        ports = self.ports
        records = ports.records.all()
        sources = {record.source.common_dir for record in records if isinstance(record, SandboxRecord)}
        for address in ports.registry.known():
            try:
                if address.plain or ports.disk.exists(address.common_dir / "HEAD"):
                    yield from self._repository(address)
                elif address.common_dir not in sources:
                    finding = Finding(address.common_dir, "record", "This repository was moved or deleted.")
                    yield Item(finding, partial(self._forget, address))
            except (InterruptError, UnsupportedError):
                raise
            except (OSError, SandkeeperError) as error:
                if ports.disk.exists(address.common_dir):
                    yield Item(Finding(address.common_dir, "checkpoints", explain(error)), faulty=True)
        yield from map(self._spare, ports.pool.list())
        live = {record.id for record in records}
        for key, path in ports.stages.caches().items():
            size, changed = ports.disk.measure(path)
            if changed and key not in live and (idle := ports.clock.now() - changed) >= Settings.ttl:
                finding = Finding(path, "cache", f"It has not been used for {format_duration(idle)}.", size, idle)
                yield Item(finding, partial(ports.stages.drop_cache, key))

    def _repository(self, address: Address) -> Iterator[Item]:
        ports, now = self.ports, self.ports.clock.now()
        site = ports.repositories.open(address)
        for ref in ports.history.broken(address):
            finding = Finding(address.common_dir / ref, "ref", "It is damaged, which breaks `git fetch`.")
            yield Item(finding, partial(self._delete, site, [ref]))
        checkpoints = ports.history.list(site, REFS)
        if doomed := expired(checkpoints, ports.repositories.living_spaces(address), site.settings, now):
            reason = f"{len(doomed)} past sandkeeper.keepCheckpoints or sandkeeper.keepRescues."
            age = now - min(each.created for each in doomed)
            finding = Finding(address.common_dir / REFS, "checkpoints", reason, age=age)
            yield Item(finding, partial(self._delete, site, [each.ref for each in doomed]))
        for folder in ports.history.empty_spaces(address):
            finding = Finding(address.common_dir / REFS / folder.space, "ref", "It is an empty directory.")
            yield Item(finding, partial(ports.history.prune, folder))
        if address.plain and ((empty := not ports.history.refs(site, REFS)) or ports.registry.is_untidy(address)):
            size = ports.disk.measure(address.common_dir)[0] if empty else 0
            finding = Finding(address.common_dir, "store", "It holds objects that no checkpoint needs.", size)
            yield Item(finding, partial(self._tidy, address))

    def _spare(self, spare: Spare) -> Item:
        size, changed = self.ports.disk.measure(spare.path)
        idle = self.ports.clock.now() - changed
        reason = f"It has been idle for {format_duration(idle)} of its {format_duration(spare.ttl)}."
        finding = Finding(spare.path, "spare", reason, size, idle, source=spare.repository)
        if not self.ports.disk.exists(spare.repository):
            return Item(replace(finding, reason="Its repository was moved or deleted."), partial(self._discard, spare))
        return Item(finding, partial(self._discard, spare) if changed and idle >= spare.ttl else None)

    def _discard(self, spare: Spare) -> None:
        with self.operations.recorded(Address(spare.path, spare.path, spare.path)) as (record, _):
            self.ports.pool.discard(spare, record.id)

    def _delete(self, site: Site, refs: Sequence[str]) -> None:
        with self.operations.sharing_store(site.address) as leases:
            self.ports.registry.mark_untidy(site.address)
            self.ports.history.delete(site.holding(*leases), refs)

    def _tidy(self, address: Address) -> None:
        if not self.operations.drop_store_if_unused(address, tidy=True):
            raise RefusedError("It is in use.")

    def _forget(self, address: Address) -> None:
        self.ports.stages.drop_cache(address.key)
        self.ports.registry.forget(address, "")
