"""A source and a kept sandbox, for the tests that need no disk."""

from pathlib import Path

from sandkeeper.domain.sandbox import SandboxRecord, SandboxStatus
from sandkeeper.domain.workspace import WorkspaceLocation

SOURCE = WorkspaceLocation(Path("/r"), Path("/r/.git"), Path("/r/.git"))
KEPT = SandboxRecord("id", "box", "worktree", Path("/s/id/box"), SOURCE, False, 0, 100, SandboxStatus.ACTIVE)
