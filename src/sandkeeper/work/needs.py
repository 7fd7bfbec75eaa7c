"""What `work` needs from the outside world. These are private, and may change at any time."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from sandkeeper.checkpoints.checkpoint import Snapshot
from sandkeeper.checkpoints.merging import Commit
from sandkeeper.checkpoints.needs import HeadMover
from sandkeeper.checkpoints.operation import Operation
from sandkeeper.domain.sandbox import SandboxRecord
from sandkeeper.domain.workspace import OpenWorkspace, WorkspaceLocation
from sandkeeper.work.requests import CreateRequest
from sandkeeper.work.work import Fetched, WorkHolder


class Heads(HeadMover, Protocol):
    def head_of(self, workspace: OpenWorkspace, other: WorkspaceLocation) -> str | None:
        """Read the HEAD of another checkout of the same repository, which may have gone."""

    def commit_of(self, workspace: OpenWorkspace, ref: str) -> str | None: ...
    def full_name(self, workspace: OpenWorkspace, name: str) -> str | None:
        """Give the ref of a branch, or of a remote's branch, by any name that git knows it by."""

    def spelling(self, workspace: OpenWorkspace, branch: str) -> str:
        """On a disk that ignores case, give the name that a branch has, however it was typed."""

    def on_remotes(self, workspace: OpenWorkspace, branch: str) -> list[str]: ...
    def checked_out_at(self, workspace: OpenWorkspace, branch: str) -> str | None: ...
    def check_new_branch(self, workspace: OpenWorkspace, branch: str) -> None: ...
    def unreached(self, workspace: OpenWorkspace, commits: Collection[str]) -> set[str]:
        """Choose the commits that are on no branch and under no tag."""

    def moves_since(self, workspace: OpenWorkspace, commit: str) -> list[str]:
        """Give the reflog's subject for each move of HEAD since it was last at `commit`."""

    def resets(self, workspace: OpenWorkspace) -> list[tuple[str, str]]:
        """Give the commits that HEAD left and went to, for each reset or checkout in its reflog."""

    def shared_state(self, workspace: OpenWorkspace, but_branch: str | None) -> Mapping[str, str]:
        """Describe the branches, settings and stash that a checkout shares with its sandboxes, each by its name."""

    def left_out_by_sparse(self, workspace: OpenWorkspace, operation_id: str, paths: Collection[str]) -> set[str]:
        """Choose the paths that have no file, and that a sparse checkout's rules say should have none."""

    def uncommitted(self, workspace: OpenWorkspace) -> list[str]: ...


class CommitHooks(Protocol):
    def exist(self, source: OpenWorkspace) -> bool: ...
    def run(self, scratch: "Scratch", draft: Commit) -> Commit:
        """Run the source's hooks on a draft, which is staged in `scratch`. Gives the draft as they leave it."""


class Scratch(Protocol):
    """A sandbox of the merged result, whose branches are its own. Commands in it need its `variables`."""

    @property
    def record(self) -> SandboxRecord: ...
    @property
    def workspace(self) -> OpenWorkspace: ...
    @property
    def variables(self) -> Mapping[str, str]: ...

    def check_out(self, branch: str, commit: str | None, tree: str) -> None:
        """Be on `branch` at `commit`, with `tree` staged and in the files."""

    def hooks(self) -> Path:
        """Give the folder from which the source's hooks are to run here."""

    def clean(self) -> None:
        """Delete the untracked files that are not ignored, and any copies of hooks."""

    def staged(self, before: str) -> str:
        """Give the index's tree. The source's repository gets what that has beyond the tree `before`."""

    def check_fit_for(self, line: str, cwd: Path) -> None:
        """Refuse a check that could not start in `cwd`, or is known not to test the merged code."""


class Furnisher(Protocol):
    def furnish(
        self, record: SandboxRecord, box: OpenWorkspace, source: OpenWorkspace, holder: WorkHolder, changed: set[str]
    ) -> AbstractContextManager[Scratch]:
        """Give a new sandbox the holder's ignored files, and otherwise the source's.

        It has the paths that the work has `changed`, even if it is a sparse checkout.
        """


class IgnoredFileStore(Protocol):
    """Ignored files that were given to a sandbox and then edited. They may be secrets, so git never has them."""

    def edited(self, sandbox: OpenWorkspace, source: WorkspaceLocation, now: Snapshot) -> list[str]: ...

    def put(self, operation: Operation, rescue: str, paths: Sequence[str]) -> Path: ...

    def of(self, rescue: str) -> Path | None: ...

    def bring(self, rescue: str, sandbox: OpenWorkspace) -> None: ...


class ChangeFinder(Protocol):
    """Watches the `paths` in the sandbox at `root` that no snapshot holds."""

    def fingerprints(self, root: Path, source: Path, paths: Collection[str]) -> dict[str, str]:
        """Describe them as they are now, for the sandbox's start."""

    def changed(self, root: Path, source: Path, paths: Collection[str], at_start: Mapping[str, str]) -> list[str]:
        """Choose those that changed since the start, and have a file that the source lacks and that is no cache."""


class Room(Protocol):
    """The space on the disks that a sandbox's rescue writes to."""

    def is_on_fullest_disk(self, record: SandboxRecord) -> bool: ...
    def drop_spares(self, record: SandboxRecord) -> bool:
        """Delete the spares on the fullest disk. True if there were any."""

    def shed(self, root: Path, paths: Sequence[str], needed: Collection[str]) -> list[str]:
        """Delete `paths`, except for what is `needed` at or under them. Gives what it deleted."""


class KindContents(Protocol):
    """What a kind of sandbox knows about the files in one. The rest of a kind is `domain.needs.Kind`."""

    def accept(self, request: CreateRequest) -> CreateRequest | None:
        """Give the request as this kind will carry it out, or None if it is for another kind."""

    def populate(self, operation: Operation, request: CreateRequest) -> Snapshot: ...
    def bring_ignored_files(self, request: CreateRequest) -> bool:
        """Bring the ignored files that the project needs. True if there were any."""

    def describe_start(self, sandbox: OpenWorkspace, snapshot: Snapshot, *, pristine: bool) -> tuple[Snapshot, str]:
        """Add to a start what tells it from later work. Also gives the record's `staging`."""

    def left_out(self, sandbox: OpenWorkspace) -> Snapshot:
        """Find what a snapshot would ignore or skip, without reading a file or writing anything. It has no tree."""

    def unsaved(self, sandbox: OpenWorkspace, now: Snapshot, start: Snapshot | None, *, applying: bool) -> list[str]:
        """Find the skipped paths, and unless `applying` the ignored repositories, that hold work."""

    def fetched(self, record: SandboxRecord, sandbox: OpenWorkspace, floors: Collection[str]) -> Fetched:
        """Find the published commits under HEAD, and above `floors`, that the agent did not make."""

    def made(self, record: SandboxRecord, sandbox: OpenWorkspace) -> list[str]:
        """List the commits that HEAD's reflog says were made in the sandbox, newest first."""

    def paths_in_view(self, record: SandboxRecord, sandbox: OpenWorkspace, commits: Sequence[str]) -> set[str]:
        """Name what `commits` have, and whatever else is saved though `left_out` may call it ignored."""

    def check_git(self, record: SandboxRecord, sandbox: OpenWorkspace, start: Snapshot | None) -> None:
        """Refuse if git has work there that a rescue cannot hold."""

    def work_in_git(
        self, operation: Operation, record: SandboxRecord, start: Snapshot | None
    ) -> tuple[str | None, tuple[str, ...]]:
        """Commit the index if it has content that nothing else does, and find the commits that only it reaches."""
