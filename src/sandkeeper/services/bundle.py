"""The services, put together over one set of ports."""

from sandkeeper.domain.ports import Ports
from sandkeeper.services.checkpoints import CheckpointService
from sandkeeper.services.cleanup import CleanupService
from sandkeeper.services.commands import CommandService
from sandkeeper.services.creation import CreationService
from sandkeeper.services.disposal import DisposalService
from sandkeeper.services.expiry import ExpiryService
from sandkeeper.services.filling import FillingService
from sandkeeper.services.lookup import LookupService
from sandkeeper.services.merging import MergeService
from sandkeeper.services.operations import Operations
from sandkeeper.services.rewriting import Rewriter
from sandkeeper.services.work import WorkService


class Services:
    def __init__(self, ports: Ports) -> None:
        self.operations = operations = Operations(ports)
        self.checkpoints = checkpoints = CheckpointService(ports, operations)
        self.commands = commands = CommandService(ports, operations)
        rewriter = Rewriter(ports, operations, checkpoints)
        work = WorkService(ports, operations, checkpoints)
        self.disposal = disposal = DisposalService(ports, operations, work, commands)
        filling = FillingService(ports, checkpoints, rewriter, work, commands)
        self.creation = CreationService(ports, operations, checkpoints, filling, disposal)
        self.merging = MergeService(ports, operations, checkpoints, rewriter, work)
        self.cleanup = CleanupService(ports, operations, disposal, ExpiryService(ports, operations))
        self.lookup = LookupService(ports)
